"""Dialogue NLI (Welleck et al. 2019): pairs of an utterance and a persona sentence."""

import json
from pathlib import Path
from typing import NamedTuple

from ownwords.errors import OwnwordsError

ENTAILMENT, NEUTRAL, CONTRADICTION = 1, 0, -1
"""Verdicts, as the C score counts them."""

VERDICTS = {"entailment": ENTAILMENT, "neutral": NEUTRAL, "contradiction": CONTRADICTION}
_LABELS = VERDICTS | {"positive": ENTAILMENT, "negative": CONTRADICTION}


class Pair(NamedTuple):
    premise: str
    hypothesis: str


class Labelled(NamedTuple):
    pair: Pair
    verdict: int


def read_nli(path: Path) -> list[Labelled]:
    """The file is one JSON array, although its name ends in `.jsonl`."""

    def refuse(problem: str) -> OwnwordsError:
        return OwnwordsError(
            f"{path}{problem}. It should be one JSON array of objects with `sentence1`, "
            f"`sentence2` and a `label` ({', '.join(_LABELS)}). Use a whole copy of Dialogue NLI."
        )

    try:
        items = json.loads(path.read_bytes())
    except ValueError as error:
        raise refuse(f" is not JSON: {error}") from None
    if not isinstance(items, list) or not items:
        raise refuse(" holds no array of pairs")
    examples = []
    for number, item in enumerate(items, 1):
        match item:
            case {"sentence1": str(first), "sentence2": str(second), "label": str(label)}:
                if (verdict := _LABELS.get(label.strip().lower())) is None:
                    raise refuse(f", pair {number}, has the label {label!r}")
                examples.append(Labelled(Pair(first, second), verdict))
            case _:
                raise refuse(f", pair {number}, lacks the text of a field")
    return examples
