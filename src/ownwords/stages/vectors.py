"""Look up pretrained vectors for the vocabulary."""

from pathlib import Path

import numpy as np

from ownwords.corpus.prepared import load_vocabulary
from ownwords.corpus.sources import locate
from ownwords.corpus.vectors import read_glove, read_hugging_face, standardise
from ownwords.corpus.vocabulary import SPECIAL
from ownwords.progress import log
from ownwords.stages.workspace import Workspace


def run(
    space: Workspace, *, corpus: Path, source: str, checksums: dict[str, str], width: int
) -> None:
    words = load_vocabulary(corpus).words
    if source == "glove":
        table = read_glove(locate("glove")["vectors"], words)
    else:
        table = read_hugging_face(source, words)
    table = standardise(table, width)
    log.info("%s covers %d of %d words", source, np.isfinite(table[:, 0]).sum(), len(words))
    symbols = np.full((len(SPECIAL), width), np.nan, dtype=np.float32)
    np.save(space.out / "vectors.npy", np.vstack([symbols, table]))
