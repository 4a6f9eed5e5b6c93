"""Every metric of the persona study, for one method, setting and seed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

from ownwords.corpus.dialogue import Dialogue
from ownwords.metrics.likelihood import perplexity, swap_gap
from ownwords.metrics.measure import Floats, Measure
from ownwords.metrics.rows import CHANGES, SWAPS, TURNS
from ownwords.metrics.structure import delta_score, diff_score, mask_metrics
from ownwords.metrics.text import bleu, distinct, reply_length
from ownwords.models.masks import load_masks


def load_turns(shards: Sequence[Path], dialogues: Mapping[str, list[Dialogue]]) -> pd.DataFrame:
    """The held-out turns, each with its true reply as `reference`."""
    rows = TURNS.load(shards)
    places = zip(rows["user"], rows["dialogue"], rows["turn"], strict=True)
    return rows.assign(reference=[dialogues[user][at].replies[turn] for user, at, turn in places])


def measure_run(shards: Sequence[Path], rows: pd.DataFrame) -> dict[str, Measure]:
    measures = {
        "perplexity": perplexity(rows),
        **bleu(rows),
        "distinct_1": distinct(rows, 1),
        "distinct_2": distinct(rows, 2),
        "reply_length": reply_length(rows),
        "swap_gap": swap_gap(rows, SWAPS.load(shards)),
    }
    sums: dict[str, Floats] = {}
    for shard in shards:
        for version, part in load_file(shard / "change_sums.safetensors").items():
            sums[version] = part + sums.get(version, 0)
    for name, distances in CHANGES.load(shards).groupby("version")["distance"]:
        suffix = "" if name == "stored" else f"_{name}"
        measures[f"diff_score{suffix}"] = diff_score(distances, sums.get(str(name), np.zeros(1)))
        measures[f"delta_score{suffix}"] = delta_score(distances)
    if masks := load_masks(shards):
        measures |= mask_metrics(list(masks.values()))
    return measures
