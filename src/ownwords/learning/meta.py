"""Algorithm 2's meta loop: pretraining without structures, partial joint training with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch

from ownwords.config import Meta
from ownwords.corpus.batches import make_batch
from ownwords.corpus.episodes import chunks, hold_out
from ownwords.corpus.prepared import Users
from ownwords.corpus.vocabulary import Stream
from ownwords.learning.descent import (
    Structure,
    descend,
    gradients_of,
    support_batches,
    total_loss,
    tracked,
)
from ownwords.learning.training import Contribution, perplexity
from ownwords.learning.workers import Workers
from ownwords.models.base import NO_DROPOUT, Dropout
from ownwords.models.network import Network, Weights, device_of
from ownwords.seeds import derive_seed, seeded


class Episode(NamedTuple):
    user: str
    support: Sequence[Stream]
    query: Stream
    share: float  # of the step's loss
    seed: int


@dataclass(frozen=True)
class MetaObjective:
    network: Network
    train: Users
    valid: Users
    structure_of: Callable[[str], Structure]
    adapts: tuple[str, ...]
    options: Meta
    shots: int | None
    seed: int

    def steps(self, epoch: int) -> list[list[Episode]]:
        random = seeded(self.seed, "meta", epoch)
        users = random.sample(list(self.train), len(self.train))
        steps = []
        for group in chunks(users, self.options.users_per_step):
            episodes = []
            # Longest first, so that the threads finish the step together.
            for user in sorted(group, key=lambda user: -sum(map(len, self.train[user]))):
                query, *support = random.sample(self.train[user], len(self.train[user]))
                seed = derive_seed(self.seed, "dropout", epoch, user)
                episodes.append(Episode(user, support, query, 1 / len(group), seed))
            steps.append(episodes)
        return steps

    def contribution(self, weights: Weights, task: Episode) -> Contribution:
        """Eq. 2 and 5: the gradient of the query's loss, after adapting to the support."""
        device, structure = device_of(weights), self.structure_of(task.user)
        dropout = self.network.dropout(task.seed, device)
        exact = self.options.order == "second"
        # cuDNN's LSTM cannot be differentiated twice. One thread drives a GPU, so this is safe.
        torch.backends.cudnn.enabled = not exact
        start = tracked(weights) if exact else weights
        adapted = self._adapt(start, task.support, structure, dropout, exact)
        if not exact:
            # First order: the adapted weights' gradient stands in for that of the start.
            start = adapted = tracked(adapted)
        query = make_batch([task.query], device)
        loss = task.share * self.network.losses(structure.apply(adapted), query, dropout).mean()
        return Contribution(loss.detach(), gradients_of(loss, start), structure.owned)

    def validate(self, weights: Weights, workers: Workers) -> float:
        return perplexity(workers.map(partial(self._validate_user, weights), self.valid))

    def _validate_user(self, weights: Weights, user: str) -> tuple[float, int]:
        support, query = hold_out(self.valid[user], 0, self.shots)
        structure = self.structure_of(user)
        adapted = structure.apply(self._adapt(weights, support, structure, NO_DROPOUT, False))
        return total_loss(self.network, adapted, make_batch([query], device_of(weights)))

    def _adapt(
        self,
        weights: Weights,
        support: Sequence[Stream],
        structure: Structure,
        dropout: Dropout,
        differentiable: bool,
    ) -> Weights:
        inner = self.options.inner
        return descend(
            self.network,
            weights,
            support_batches(support, inner.dialogues_per_step, device_of(weights)),
            inner.learning_rate,
            adapts=self.adapts,
            structure=structure,
            dropout=dropout,
            differentiable=differentiable,
        )
