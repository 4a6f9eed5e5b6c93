"""Gradient descent on one user's dialogues: the inner loop, retraining and adaptation alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from ownwords.corpus.batches import Batch, make_batch, send
from ownwords.corpus.episodes import chunks
from ownwords.corpus.vocabulary import Stream
from ownwords.models.base import NO_DROPOUT, Dropout
from ownwords.models.masks import Packed, pack, unpack
from ownwords.models.modes import Mode, computing
from ownwords.models.network import Network, Weights, device_of, for_training

EVERYTHING = ("",)
"""Parts of a model are given as prefixes of its weights' names; this one matches all."""


@dataclass(frozen=True)
class Structure:
    """One user's private network: for each pruned matrix, a boolean mask of the edges kept."""

    mask: Weights = field(default_factory=dict)
    dense_forward: bool = False  # the authors' variant: pruned edges work, but do not adapt

    @classmethod
    def unpack(cls, packed: Packed, dense_forward: bool, device: torch.device) -> "Structure":
        mask = {name: send(torch.from_numpy(kept), device) for name, kept in unpack(packed).items()}
        return cls(mask, dense_forward)

    def pack(self) -> Packed:
        return pack({name: kept.cpu().numpy() for name, kept in self.mask.items()})

    @property
    def owned(self) -> Weights:
        """The masks outside which this user's loss moves nothing."""
        return {} if self.dense_forward else self.mask

    def apply(self, weights: Weights) -> Weights:
        """The weights that this user's forward pass sees."""
        return weights if self.dense_forward else self.zeroed(weights)

    def zeroed(self, tensors: Weights) -> Weights:
        return {k: t * self.mask[k] if k in self.mask else t for k, t in tensors.items()}


UNPRUNED = Structure()


def support_batches(support: Sequence[Stream], size: int, device: torch.device) -> list[Batch]:
    return [make_batch(part, device) for part in chunks(support, size)]


def tracked(weights: Weights) -> Weights:
    """The same tensors, as leaves to differentiate by."""
    return {name: weight.detach().requires_grad_() for name, weight in weights.items()}


def gradients_of(loss: Tensor, weights: Weights, create_graph: bool = False) -> Weights:
    found = torch.autograd.grad(
        loss, list(weights.values()), create_graph=create_graph, materialize_grads=True
    )
    # Autograd gives the terms of a sum one gradient between them, and callers change it in place.
    taken: set[int] = set()
    own = {}
    for name, gradient in zip(weights, found, strict=True):
        own[name] = gradient.clone() if gradient.data_ptr() in taken else gradient
        taken.add(gradient.data_ptr())
    return own


def clip_factor(gradients: Weights, limit: float) -> Tensor:
    norm = torch.nn.utils.get_total_norm(gradients.values())
    return (limit / (norm + 1e-6)).clamp(max=1)


def clip_in_place(gradients: Weights, limit: float) -> None:
    factor = clip_factor(gradients, limit)
    for gradient in gradients.values():
        gradient.mul_(factor)


def descend(
    network: Network,
    weights: Weights,
    batches: Sequence[Batch],
    learning_rate: float,
    *,
    adapts: tuple[str, ...] = EVERYTHING,
    structure: Structure = UNPRUNED,
    dropout: Dropout = NO_DROPOUT,
    l1: dict[str, float] | None = None,
    clip: float | None = None,
    differentiable: bool = False,
) -> Weights:
    """Eq. 1 and 4: one plain gradient step a batch. `weights` is left as it was.

    With `differentiable`, the result stays a function of `weights`, which must be tracked.
    """
    if batches:
        weights = for_training(weights)
        # Multiplying by booleans would convert them in every step.
        factors = {name: mask.to(weights[name].dtype) for name, mask in structure.mask.items()}
        structure = Structure(factors, structure.dense_forward)
    for number, batch in enumerate(batches):
        moving = {name: weight for name, weight in weights.items() if name.startswith(adapts)}
        if not differentiable:
            moving = tracked(moving)
        with computing(Mode.PLAIN if differentiable else Mode.FAST):
            loss = network.losses(structure.apply(weights | moving), batch, dropout).mean()
        for name, strength in (l1 or {}).items():
            loss = loss + strength * moving[name].abs().sum()
        gradients = gradients_of(loss, moving, create_graph=differentiable)
        if structure.dense_forward:
            gradients = structure.zeroed(gradients)
        rate = learning_rate
        if clip is not None and device_of(weights).type == "cpu":
            rate *= clip_factor(gradients, clip).item()  # saves a pass, but would stall a GPU
        elif clip is not None:
            clip_in_place(gradients, clip)
        # After the first step, the weights are this function's own.
        step = Tensor.add_ if number and not differentiable else Tensor.add
        with torch.set_grad_enabled(differentiable):
            weights = weights | {k: step(weights[k], g, alpha=-rate) for k, g in gradients.items()}
    return weights


@torch.no_grad()
def total_loss(network: Network, weights: Weights, batch: Batch) -> tuple[float, int]:
    """The summed negative log-likelihood of a batch, and the number of its targets."""
    return network.losses(weights, batch).double().sum().item(), len(batch.targets)
