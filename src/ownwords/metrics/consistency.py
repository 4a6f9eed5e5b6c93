"""The C score, and how far its judge can be trusted."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from sys import intern

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from ownwords.corpus.nli import VERDICTS
from ownwords.metrics.measure import Measure, by_user, mean
from ownwords.metrics.rows import JUDGED

Verdicts = Mapping[tuple[str, str], int]


def load_verdicts(folder: Path) -> Verdicts:
    """Each text is held once, however many pairs it is in."""
    parts = pq.ParquetFile(folder / JUDGED.file).iter_batches()
    rows = (row for part in parts for row in zip(*part.to_pydict().values(), strict=True))
    return {(intern(premise), intern(hypothesis)): verdict for premise, hypothesis, verdict in rows}


def c_score(rows: pd.DataFrame, verdicts: Verdicts, column: str = "reply") -> Measure:
    """The mean over replies of the sum of verdicts over the dialogue's persona sentences."""
    sums = [
        sum(verdicts[reply, sentence] for sentence in persona)
        for reply, persona in zip(rows[column], rows["persona"], strict=True)
    ]
    return by_user(rows, sums)


def judged(
    rows: pd.DataFrame, verdicts: Verdicts | None, column: str = "reply"
) -> dict[str, Measure]:
    """The C score, where there was a judge."""
    return {} if verdicts is None else {"c_score": c_score(rows, verdicts, column)}


def accuracy(true: Sequence[int], found: Sequence[int]) -> Measure:
    """Over pairs, which here stand in the place of users."""
    return mean(np.equal(true, found))


def confusion(true: Sequence[int], found: Sequence[int]) -> list[list[int]]:
    """A row for each true verdict, and a column for each one found, in the order of `VERDICTS`."""
    pairs = list(zip(true, found, strict=True))
    return [[pairs.count((a, b)) for b in VERDICTS.values()] for a in VERDICTS.values()]
