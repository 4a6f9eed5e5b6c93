"""What planning must know about a chat log, to leave out what it cannot support."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ownwords.corpus.chats.log import ChatLog
from ownwords.files import read_json, write_json


class Survey(NamedTuple):
    dialogues: dict[str, list[int]]  # of each user, by split
    personas: dict[str, bool]  # whether every dialogue of the split has one

    @classmethod
    def of(cls, log: ChatLog, cache: Path) -> Survey:
        """Cached, since a run is planned several times."""
        with suppress(OSError, ValueError):
            return cls(*read_json(cache))
        corpus, _ = log.read()
        found = cls(
            {split: [*Counter(d.user for d in each).values()] for split, each in corpus.items()},
            {split: all(d.persona for d in each) for split, each in corpus.items()},
        )
        write_json(cache, found)
        return found
