"""The first-order meta-step with all its users at once, which is what keeps a GPU busy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ownwords.corpus.batches import Batch, make_batch
from ownwords.corpus.stacks import DIMENSIONS, stack_batches
from ownwords.learning.descent import Structure, gradients_of, support_batches, tracked
from ownwords.learning.meta import Episode, MetaObjective
from ownwords.learning.training import Contribution, Objective
from ownwords.learning.workers import Workers
from ownwords.models.base import Dropout
from ownwords.models.modes import Mode, computing
from ownwords.models.network import Weights, device_of


@dataclass(frozen=True)
class Together:
    """Equal to `loop`, except for the draws of dropout. Its one task is the whole step."""

    loop: MetaObjective

    def steps(self, epoch: int) -> list[list[list[Episode]]]:
        return [[episodes] for episodes in self.loop.steps(epoch)]

    def validate(self, weights: Weights, workers: Workers) -> float:
        return self.loop.validate(weights, workers)

    def contribution(self, weights: Weights, task: Sequence[Episode]) -> Contribution:
        loop, device, inner = self.loop, device_of(weights), self.loop.options.inner
        # Those who still have support left are then always the first few.
        episodes = sorted(task, key=lambda episode: -len(episode.support))
        structures = [loop.structure_of(episode.user) for episode in episodes]
        masks = {k: torch.stack([each.mask[k] for each in structures]) for k in structures[0].mask}
        whole = Structure(masks, structures[0].dense_forward)
        dropout = loop.network.dropout(episodes[0].seed, device)
        own = {name: torch.stack([weight] * len(episodes)) for name, weight in weights.items()}

        size, cpu = inner.dialogues_per_step, torch.device("cpu")
        supports = [support_batches(episode.support, size, cpu) for episode in episodes]
        for step in range(len(supports[0])):
            batches = [support[step] for support in supports if step < len(support)]
            active = {name: each[: len(batches)] for name, each in own.items()}
            structure = Structure(
                {k: m[: len(batches)] for k, m in masks.items()}, whole.dense_forward
            )
            moving = tracked({k: each for k, each in active.items() if k.startswith(loop.adapts)})
            loss = self._losses(structure.apply(active | moving), batches, dropout).sum()
            for name, gradient in structure.zeroed(gradients_of(loss, moving)).items():
                active[name].sub_(gradient, alpha=inner.learning_rate)

        own, queries = tracked(own), [make_batch([episode.query]) for episode in episodes]
        loss = episodes[0].share * self._losses(whole.apply(own), queries, dropout).sum()
        gradients = {name: each.sum(0) for name, each in gradients_of(loss, own).items()}
        return Contribution(loss.detach(), gradients, {k: m.any(0) for k, m in whole.owned.items()})

    def _losses(self, weights: Weights, batches: Sequence[Batch], dropout: Dropout) -> Tensor:
        """[U] each user's mean loss, under `weights` [U, ...]."""
        stacked, shares = stack_batches(batches, device_of(weights))
        of_one = partial(self.loop.network.losses, dropout=dropout)
        with computing(Mode.STACKED):
            losses = torch.vmap(of_one, (0, DIMENSIONS), randomness="different")(weights, stacked)
        return (losses * shares.to(losses.dtype)).sum(1)


def fastest(loop: MetaObjective, device: torch.device) -> Objective[Any]:
    suits = device.type == "cuda" and loop.network.stackable and loop.options.order == "first"
    return Together(loop) if suits else loop
