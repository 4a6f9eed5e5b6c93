"""Random dialogues of Persona-Chat's shape."""

import json
from pathlib import Path

import numpy as np

WORDS = [f"w{number}" for number in range(17_800)]
DIALOGUES = 7_800  # in the corpus


def write_log(path: Path, users: int, dialogues: int, turns: float) -> None:
    """As JSONL. Words follow Zipf's law; a reply has 7 to 17, and the partner's message 6 to 14."""
    random = np.random.default_rng(0)
    chances = np.cumsum(1 / np.arange(1, len(WORDS) + 1))

    def message(role: str, fewest: int, most: int) -> dict[str, str]:
        drawn = chances.searchsorted(random.random(random.integers(fewest, most + 1)) * chances[-1])
        return {"role": role, "content": " ".join(WORDS[number] for number in drawn)}

    with path.open("w") as file:
        for number in range(users * dialogues):
            messages = [
                each
                for _ in range(int((number + 1) * turns) - int(number * turns))
                for each in (message("user", 6, 14), message("assistant", 7, 17))
            ]
            record = {"user_id": str(number // dialogues), "messages": messages}
            print(json.dumps(record), file=file)
