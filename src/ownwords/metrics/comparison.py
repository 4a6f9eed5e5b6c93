"""Paired comparisons between scores, corrected for how many are made."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from ownwords.metrics.measure import Floats

LEVEL = 0.05


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p: float
    seeds: int


def difference(draws: Floats, by_seed: Floats, users: int) -> Difference:
    """A two-sided test of a difference against zero, with its 95% interval.

    `draws` is the difference in each resample of the users, and `by_seed` under each seed. The two
    variances add, with Satterthwaite's degrees of freedom; a single seed adds none.
    """
    seeds, value = len(by_seed), float(np.mean(by_seed))
    of_seeds = float(np.var(by_seed, ddof=1)) / seeds if seeds > 1 else 0.0
    of_users = float(np.var(draws, ddof=1)) * users / (users - 1)
    variance = of_users + of_seeds
    if variance < 1e-24:
        return Difference(value, value, value, float(abs(value) < 1e-12), seeds)
    freedom = variance**2 / (of_users**2 / (users - 1) + of_seeds**2 / max(seeds - 1, 1))
    spread = stats.t(freedom, scale=math.sqrt(variance))
    margin = float(spread.isf(LEVEL / 2))
    return Difference(
        value, value - margin, value + margin, 2 * float(spread.sf(abs(value))), seeds
    )


def corrected(differences: Sequence[Difference]) -> list[Difference]:
    """With Benjamini and Hochberg's adjusted p-values. The intervals stay as they are."""
    adjusted = (
        stats.false_discovery_control([each.p for each in differences]) if differences else []
    )
    return [each._replace(p=float(p)) for each, p in zip(differences, adjusted, strict=True)]
