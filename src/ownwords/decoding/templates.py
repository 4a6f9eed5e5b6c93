"""Scoring a template with a model, which fills its open slots from left to right."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ownwords.corpus.vocabulary import END, OWN
from ownwords.decoding.beam import Step
from ownwords.models.base import State


class Slot(NamedTuple):
    options: Tensor  # [K, words] the values, all of one length
    allowed: Tensor  # [T, K] the ones that each turn may take


def fill(
    step: Step, context: State, state: State, template: Sequence[int | Slot]
) -> tuple[Tensor, list[Tensor]]:
    """The log-probability [T] of the template's own words, and each slot's likeliest value [T].

    The values are read but not counted. Otherwise a template would lose to others merely for
    repeating a rare value that the customer has asked for.
    """
    rows = torch.arange(len(state[0]), device=state[0].device)
    words, score, chosen = torch.full_like(rows, OWN)[:, None], torch.zeros_like(rows).float(), []
    for piece in [*template, END]:
        log_probabilities, state = step(context, state, words)
        if not isinstance(piece, Slot):
            score, words = score + log_probabilities[:, 0, piece], torch.full_like(words, piece)
            continue
        options = piece.options.expand(len(rows), -1, -1)
        odds = log_probabilities[:, 0].gather(1, options[..., 0])
        state = tuple(part.expand(-1, options.shape[1], *part.shape[2:]) for part in state)
        for at in range(1, options.shape[2]):
            log_probabilities, state = step(context, state, options[..., at - 1])
            odds = odds + log_probabilities.gather(2, options[..., at, None])[..., 0]
        best = odds.masked_fill(~piece.allowed, -torch.inf).argmax(1)
        state = tuple(part[rows, best][:, None] for part in state)
        words = piece.options[best, -1:]
        chosen.append(best)
    return score, chosen
