"""Persona-Chat (Zhang et al. 2018) in the meta split of PAML (Madotto et al. 2019).

PAML's persona maps cluster the variants of each persona. A user is a cluster with at least two
dialogues: one to adapt to and one to be tested on.
"""

import hashlib
import io
import pickle
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ownwords.corpus.dialogue import SPLITS, Corpus, Dialogue, Split
from ownwords.corpus.parlai import read_parlai
from ownwords.corpus.sources import DATA_SETS, MAP_CHECKSUMS
from ownwords.errors import OwnwordsError

OFFICIAL_DIALOGUES: dict[Split, int] = {"train": 8939, "valid": 1000, "test": 968}
OFFICIAL_USERS: dict[Split, int] = {"train": 1137, "valid": 99, "test": 100}


def read_personachat(files: Mapping[str, Path]) -> tuple[Corpus, dict[Split, int]]:
    """Return the corpus, and how many dialogues each file held before any were left out.

    `files` is what `sources.locate("personachat")` returns.
    """
    corpus: Corpus = {}
    held: dict[Split, int] = {}
    for split in SPLITS:
        dialogues = _with_users(split, files[split], files[f"{split}_map"])
        counts = Counter(dialogue.user for dialogue in dialogues)
        corpus[split] = [dialogue for dialogue in dialogues if counts[dialogue.user] > 1]
        if not corpus[split]:
            raise OwnwordsError(
                f"No user in {files[split]} has two dialogues, one to adapt to and one to be "
                "tested on. Use the whole file, or a larger part of it."
            )
        held[split] = len(dialogues)
    return corpus, held


def _with_users(split: Split, text: Path, persona_map: Path) -> list[Dialogue]:
    clusters = _read_clusters(split, persona_map)
    dialogues = []
    for position, dialogue in enumerate(read_parlai(text), start=1):
        # PAML drops each sentence's full stop and only then sorts; the other order misses some.
        persona = tuple(sorted(sentence[:-1] for sentence in dialogue.persona))
        if persona not in clusters:
            raise OwnwordsError(
                f"{text}: the persona of dialogue {position} is in no cluster of {persona_map}. "
                f"Use Persona-Chat's {split}_self_original.txt; the revised personas and those of "
                "ConvAI2 are worded differently."
            )
        dialogues.append(replace(dialogue, user=f"{split}-{clusters[persona]:04d}"))
    return dialogues


def _read_clusters(split: Split, path: Path) -> dict[tuple[str, ...], int]:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != MAP_CHECKSUMS[split]:
        url = DATA_SETS["personachat"][f"{split}_map"].download.url
        raise OwnwordsError(
            f"{path} does not have the checksum of PAML's persona map, and was not opened because "
            f"a pickle can run code. Replace it with {url} and run again."
        )
    clusters = _MapUnpickler(io.BytesIO(content)).load()
    return {
        tuple(persona): int(cluster)
        for cluster, personas in clusters.items()
        for persona in personas
    }


class _MapUnpickler(pickle.Unpickler):
    """Admits NumPy scalars, which the maps use as keys, and no other class or function."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("numpy", "dtype"):
            return np.dtype
        if (module, name) == ("numpy.core.multiarray", "scalar"):
            # NumPy 2 has moved this function to a private module, but a scalar knows where.
            return np.int32(0).__reduce__()[0]
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a persona map")
