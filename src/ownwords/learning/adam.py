"""Adam with decoupled weight decay, in which only owned entries move.

torch's optimisers keep moving a weight on its momentum after its gradient has become zero.
"""

from typing import TypedDict

import torch

from ownwords.models.network import Weights

BETAS = (0.9, 0.999)
EPSILON = 1e-8


class Moments(TypedDict):
    steps: int
    mean: Weights
    square: Weights


def zero_moments(weights: Weights) -> Moments:
    mean, square = ({name: torch.zeros_like(w) for name, w in weights.items()} for _ in range(2))
    return Moments(steps=0, mean=mean, square=square)


@torch.no_grad()
def adam_step(
    weights: Weights,
    gradients: Weights,
    moments: Moments,
    learning_rate: float,
    weight_decay: float,
    owned: Weights,
) -> None:
    """Update in place. Where `owned` has a mask, entries outside it keep weight and moments."""
    moments["steps"] += 1
    mean_bias, square_bias = (1 - beta ** moments["steps"] for beta in BETAS)
    for name, gradient in gradients.items():
        weight, mean, square = state = weights[name], moments["mean"][name], moments["square"][name]
        before = [each.clone() for each in state] if name in owned else []
        mean.lerp_(gradient, 1 - BETAS[0])
        square.mul_(BETAS[1]).addcmul_(gradient, gradient, value=1 - BETAS[1])
        spread = square.sqrt().div_(square_bias**0.5).add_(EPSILON)
        weight.mul_(1 - learning_rate * weight_decay)
        weight.addcdiv_(mean, spread, value=-learning_rate / mean_bias)
        for new, old in zip(state, before, strict=False):
            torch.where(owned[name], new, old, out=new)
