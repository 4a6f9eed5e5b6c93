"""The methods and settings of the phrase study, in the order of the paper's Table 2."""

from typing import NamedTuple

from ownwords.methods.method import Method

_MODELS = "ownwords.models.phrase"

METHODS = {
    "s2s": Method("A seq2seq model for each user; no transfer", f"{_MODELS}:S2S"),
    "st-s2s": Method("One seq2seq model for everyone", f"{_MODELS}:StS2S"),
    "st-e-s2s": Method("A shared encoder, and a decoder for each user", f"{_MODELS}:StES2S"),
    "pt-s2s": Method("Seq2seq with the personalized decoder", f"{_MODELS}:PtS2S"),
    "hred": Method("An HRED model for each user; no transfer", f"{_MODELS}:Hred"),
    "st-hred": Method("One HRED model for everyone", f"{_MODELS}:StHred"),
    "pt-hred": Method("HRED with the personalized decoder", f"{_MODELS}:PtHred"),
}


class Yardstick(NamedTuple):
    summary: str
    best: float  # the chance that it gives the best reply


YARDSTICKS = {
    "rule-agent": Yardstick("Ceiling on success: the shortest way, knowing each favourite", 1.0),
    "random-agent": Yardstick("Floor: any template, with any values", 0.0),
}

OPEN, REAL = "simulation-open", "real"
SETTINGS = ("simulation", OPEN, REAL)
