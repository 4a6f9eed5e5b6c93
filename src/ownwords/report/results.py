"""The scores of one study, as the report reads and prints them."""

import math
from pathlib import Path
from typing import NamedTuple

import pandas as pd


class Style(NamedTuple):
    title: str
    digits: str

    def show(self, value: float) -> str:
        return format(value, self.digits).replace("-", "−")


STYLES = {
    "perplexity": Style("Perplexity", ".2f"),
    "bleu": Style("BLEU", ".2f"),
    "bleu_per_dialogue": Style("BLEU per dialogue", ".2f"),
    "distinct_1": Style("Distinct-1", ".4f"),
    "distinct_2": Style("Distinct-2", ".4f"),
    "reply_length": Style("Words a reply", ".1f"),
    "swap_gap": Style("Swap gap", ".3f"),
    "diff_score": Style("Diff score", ",.1f"),
    "delta_score": Style("Δ score", ",.1f"),
    "diff_score_zeroed": Style("Diff score, zeroed", ",.1f"),
    "delta_score_zeroed": Style("Δ score, zeroed", ",.1f"),
    "mask_density": Style("Mask density", ".3f"),
    "mask_overlap": Style("Mask overlap", ".4f"),
}


class Score(NamedTuple):
    value: float
    low: float
    high: float
    users: int
    seeds: int

    def interval(self, style: Style) -> str:
        """Empty where there is none to give."""
        low, high = style.show(self.low), style.show(self.high)
        return "" if math.isnan(self.low) or self.low == self.high else f"{low} to {high}"


class Results:
    def __init__(self, folder: Path, study: str) -> None:
        table = pd.read_csv(folder / "results.csv").query("study == @study")
        self._scores = {
            (row["setting"], row["method"], row["metric"]): Score(*(row[f] for f in Score._fields))
            for row in table.to_dict("records")
        }

    def get(self, setting: str, method: str, metric: str) -> Score | None:
        return self._scores.get((setting, method, metric))

    def __getitem__(self, where: tuple[str, str, str]) -> Score:
        return self._scores[where]

    def degenerate(self, setting: str, method: str) -> bool:
        """Whether pruning left some user a layer without edges."""
        rate = self.get(setting, method, "empty_layer_rate")
        return rate is not None and rate.value > 0
