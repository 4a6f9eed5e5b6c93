"""Metrics of the replies that a model writes. Rows hold `user`, `reply` and the `reference`."""

import numpy as np
import pandas as pd
from sacrebleu.metrics.bleu import BLEU

from ownwords.metrics.measure import Floats, Measure, ratio

ORDER = 4


def bleu_signature() -> str:
    metric = BLEU()
    metric.corpus_score(["a"], [["a"]])  # the signature states the number of references
    return str(metric.get_signature())


def _bleu_statistics(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group: both lengths, then the matches and the totals of each order."""
    metric = BLEU(force=True)  # the text is split into words already, which sacrebleu warns of
    statistics = {}
    for key, group in rows.groupby(by):
        score = metric.corpus_score(group["reply"].tolist(), [group["reference"].tolist()])
        statistics[key] = [score.sys_len, score.ref_len, *score.counts, *score.totals]
    return pd.DataFrame(statistics.values(), pd.MultiIndex.from_tuples(statistics, names=by))


def _bleu_of(statistics: Floats, smoothing: str) -> Floats:
    return np.array(
        [
            BLEU.compute_bleu(rest[:ORDER], rest[ORDER:], written, wanted, smoothing).score
            for written, wanted, *rest in statistics.astype(int).tolist()
        ]
    )


def bleu(rows: pd.DataFrame) -> dict[str, Measure]:
    """Corpus BLEU, and the paper's kind: the mean of each dialogue's unsmoothed BLEU."""
    dialogues = _bleu_statistics(rows, ["user", "dialogue"])
    users = dialogues.groupby("user").sum().to_numpy()
    each = pd.Series(_bleu_of(dialogues.to_numpy(), "none"), dialogues.index).groupby("user")
    return {
        "bleu": Measure(len(users), lambda counts: _bleu_of(counts @ users, "exp")),
        "bleu_per_dialogue": ratio(each.sum(), each.size()),
    }


def distinct(rows: pd.DataFrame, order: int) -> Measure:
    """Different n-grams over all n-grams, in the whole set of replies."""
    columns: dict[tuple[str, ...], int] = {}
    used = [
        [
            columns.setdefault(tuple(words[first : first + order]), len(columns))
            for words in map(str.split, replies)
            for first in range(len(words) - order + 1)
        ]
        for _, replies in rows.groupby("user")["reply"]
    ]
    uses = np.stack([np.bincount(np.array(each, int), minlength=len(columns)) for each in used])
    uses = uses.astype(np.float32)

    def of(counts: Floats) -> Floats:
        found = counts.astype(np.float32) @ uses
        share: Floats = (found > 0).sum(1) / np.maximum(found.sum(1, dtype=float), 1)
        return share

    return Measure(len(used), of, "set")


def reply_length(rows: pd.DataFrame) -> Measure:
    words = rows["reply"].map(lambda reply: len(reply.split())).groupby(rows["user"])
    return ratio(words.sum(), words.size())
