"""Pretrained word vectors, brought to the model's width and scale.

A reader returns one row for each word, and a row of NaN for a word that it does not know.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ownwords.corpus.hub import load_pretrained
from ownwords.errors import OwnwordsError

Vectors = NDArray[np.float32]


def read_glove(path: Path, words: Sequence[str]) -> Vectors:
    rows = {word.encode(): row for row, word in enumerate(words)}
    with path.open("rb") as file:
        width = max(len(file.readline().split()) - 1, 1)
        file.seek(0)
        table = np.full((len(words), width), np.nan, dtype=np.float32)
        for number, line in enumerate(file, 1):
            word, _, values = line.partition(b" ")
            if word in rows:
                try:
                    table[rows[word]] = np.array(values.split(), dtype=np.float32).reshape(width)
                except ValueError:
                    raise OwnwordsError(
                        f"{path}, line {number}: expected a word and {width} numbers, as in line "
                        "1. Replace the file with a whole copy of the GloVe vectors."
                    ) from None
    return table


def read_hugging_face(name: str, words: Sequence[str]) -> Vectors:
    """From a model's input embeddings. A word of several pieces gets their mean."""
    tokenizer = load_pretrained("AutoTokenizer", name)
    embeddings = load_pretrained("AutoModel", name).get_input_embeddings()
    known = embeddings.weight.detach().float().numpy()
    table = np.full((len(words), known.shape[1]), np.nan, dtype=np.float32)
    # With a space before it, a byte-level tokenizer reads a word as it would inside a sentence.
    encoded = tokenizer([f" {word}" for word in words], add_special_tokens=False)
    for row, pieces in enumerate(encoded["input_ids"]):
        if pieces and tokenizer.unk_token_id not in pieces:
            table[row] = known[pieces].mean(0)
    return table


def standardise(table: Vectors, width: int) -> Vectors:
    """Centre the known rows, keep their `width` principal components, and scale to variance 1."""
    known = ~np.isnan(table).any(1)
    if known.sum() < 2 or table.shape[1] < width:
        raise OwnwordsError(
            f"The word vectors have {table.shape[1]} dimensions and cover {known.sum()} words of "
            f"the corpus, which is too few for a model of width {width}. Choose other `vectors` "
            "or a smaller `model.width` in params.yaml."
        )
    rows = table[known].astype(np.float64)
    rows -= rows.mean(0)
    if rows.shape[1] > width:
        _, axes = np.linalg.eigh(rows.T @ rows)
        rows = rows @ axes[:, -width:]
    result = np.full((len(table), width), np.nan, dtype=np.float32)
    result[known] = rows / rows.std()
    return result
