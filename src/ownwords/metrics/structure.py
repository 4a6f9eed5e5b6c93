"""Metrics of how users' models differ, from the shared one and from each other."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ownwords.metrics.measure import Floats, Measure, mean
from ownwords.models.masks import Packed, unpack

UNIT = 1e-10  # in which the paper gives Eq. 8


def delta_score(distances: ArrayLike) -> Measure:
    return mean(np.asarray(distances) / UNIT)


def diff_score(distances: ArrayLike, change_sum: Floats) -> Measure:
    """The mean of Eq. 8 over all pairs of users, without holding two models at once.

    Over pairs, the mean squared distance is twice the sample variance. `distances` are Eq. 8 from
    the shared weights, and `change_sum` is the sum of the users' differences from those.
    """
    users = np.size(distances)
    variance = np.mean(np.asarray(distances)) - np.mean(np.square(change_sum / users))
    score = max(2 * users / (users - 1) * float(variance), 0) / UNIT
    return Measure(users, lambda counts: np.full(len(counts), score), "fixed")


def _prunable(masks: Sequence[Packed]) -> Floats:
    """[users, edges], without the output layer, which everyone keeps whole."""
    rows = [[kept.ravel() for kept in unpack(mask).values()][:-1] for mask in masks]
    return np.stack([np.concatenate(row) for row in rows]).astype(np.float32)


def overlaps(masks: Sequence[Packed]) -> Floats:
    """[users, users] the Jaccard index of the edges kept; 1 between two empty masks."""
    edges = _prunable(masks)
    both = (edges @ edges.T).astype(float)
    either = both.diagonal() + both.diagonal()[:, None] - both
    shares: Floats = np.divide(both, either, out=np.ones_like(both), where=either > 0)
    return shares


def mask_metrics(masks: Sequence[Packed]) -> dict[str, Measure]:
    others = 1 - np.eye(len(masks))
    jaccard = overlaps(masks) * others

    def overlap(counts: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            share: Floats = (counts @ jaccard * counts).sum(1) / (counts @ others * counts).sum(1)
        return share

    emptied = [not all(kept.any() for kept in unpack(mask).values()) for mask in masks]
    return {
        "mask_density": mean(_prunable(masks).mean(1, dtype=float)),
        "mask_overlap": Measure(len(masks), overlap, "pairwise"),
        "empty_layer_rate": mean(emptied),
    }
