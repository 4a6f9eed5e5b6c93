"""Adam with decoupled weight decay, in which only owned entries move.

torch's optimisers keep moving a weight on its momentum after its gradient has become zero.
"""

from collections.abc import Sequence
from typing import TypedDict

import torch
from torch import Tensor

from ownwords.learning.workers import Workers
from ownwords.models.network import Weights

BETAS = (0.9, 0.999)
EPSILON = 1e-8
PIECE = 1 << 18  # entries that one core updates at a time, within its cache


class Moments(TypedDict):
    steps: int
    mean: Weights
    square: Weights


def zero_moments(weights: Weights) -> Moments:
    mean, square = ({name: torch.zeros_like(w) for name, w in weights.items()} for _ in range(2))
    return Moments(steps=0, mean=mean, square=square)


def adam_step(
    weights: Weights,
    gradients: Weights,
    moments: Moments,
    learning_rate: float,
    weight_decay: float,
    owned: Weights,
    workers: Workers,
) -> None:
    """Update in place. Where `owned` has a mask, entries outside it keep weight and moments."""
    moments["steps"] += 1
    mean_bias, square_bias = (1 - beta ** moments["steps"] for beta in BETAS)

    @torch.no_grad()
    def update(piece: Sequence[Tensor]) -> None:
        gradient, weight, mean, square, *mask = piece
        before = [each.clone() for each in (weight, mean, square) if mask]
        mean.lerp_(gradient, 1 - BETAS[0])
        square.mul_(BETAS[1]).addcmul_(gradient, gradient, value=1 - BETAS[1])
        spread = square.sqrt().add_(EPSILON * square_bias**0.5)
        if weight_decay:
            weight.mul_(1 - learning_rate * weight_decay)
        weight.addcdiv_(mean, spread, value=-learning_rate * square_bias**0.5 / mean_bias)
        for new, old in zip((weight, mean, square), before, strict=False):
            torch.where(mask[0], new, old, out=new)

    large: list[Sequence[Tensor]] = []
    for name, gradient in gradients.items():
        whole = [gradient, weights[name].detach(), moments["mean"][name], moments["square"][name]]
        whole += [owned[name].expand_as(gradient)] if name in owned else []
        if gradient.is_cpu and gradient.numel() > PIECE // 4:
            pieces, along = max(gradient.numel() // PIECE, 1), int(not whole[1].is_contiguous())
            large += zip(*(each.chunk(pieces, along) for each in whole), strict=True)
        else:
            update(whole)
    list(workers.map(update, large))
