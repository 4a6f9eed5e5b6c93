"""What every dialogue model offers, and the word table that most use.

Shapes are those of `corpus.batches`, with W the width, V the vocabulary and K the beam.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ownwords.corpus.batches import Batch, Shortlist
from ownwords.models.modes import kernels_apply
from ownwords.models.table import OutputLoss, Tied, project

State = tuple[Tensor, ...]

EMBEDDING_SCALE = 0.3
FEW_ROWS = 8


@dataclass(frozen=True)
class Shape:
    words: int
    users: int
    width: int
    layers: int
    dropout: float


class Dropout:
    """Dropout with a random stream of its own, so that threads do not disturb each other's."""

    def __init__(self, rate: float, generator: torch.Generator | None) -> None:
        self._keep, self._generator = 1 - rate, generator

    def __call__(self, values: Tensor) -> Tensor:
        if self._keep == 1:
            return values
        draws = torch.rand(values.shape, generator=self._generator, device=values.device)
        return values * draws.add_(self._keep).floor_().div_(self._keep)


NO_DROPOUT = Dropout(0, None)


def _cross_entropy(outputs: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    if kernels_apply(weight):
        losses: Tensor = OutputLoss.apply(outputs, weight, bias, targets)
        return losses
    logits = functional.linear(outputs, weight, bias)
    return functional.cross_entropy(logits, targets, reduction="none")


class Words(nn.Module):
    """Embeddings, tied to the output layer."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(words, width) * EMBEDDING_SCALE)
        # Words are numbered by frequency, so Zipf's law starts the model near the unigram one.
        self.bias = nn.Parameter(-torch.arange(3.0, words + 3).log())
        self._tied: Tied | None = None

    @contextmanager
    def one_pass(self) -> Iterator[None]:
        """Within it, all uses of the table share one gradient."""
        self._tied = Tied(self.weight) if kernels_apply(self.weight) else None
        try:
            yield
        finally:
            self._tied = None

    def embed(self, words: Tensor) -> Tensor:
        return self._tied.embed(words) if self._tied else functional.embedding(words, self.weight)

    def logits(self, outputs: Tensor) -> Tensor:
        if torch.is_grad_enabled() or not outputs.is_cpu:
            return functional.linear(outputs, self.weight, self.bias)
        if len(rows := outputs.flatten(0, -2)) > FEW_ROWS:
            return project(rows, self.weight, self.bias).view(*outputs.shape[:-1], -1)
        # One reply's beam. With so few rows, the CPU's kernels are faster this way round.
        columns = torch.addmm(self.bias[:, None], self.weight, rows.T)
        return columns.T.contiguous().view(*outputs.shape[:-1], -1)

    def losses(self, outputs: Tensor, targets: Tensor, shortlist: Shortlist | None) -> Tensor:
        if shortlist is None:
            return _cross_entropy(outputs, (self._tied or self).weight, self.bias, targets)
        # Each word counts for one over its chance, so the softmax's denominator is unbiased.
        bias = self.bias[shortlist.words] - shortlist.log_chance
        places = torch.searchsorted(shortlist.words, targets)
        return _cross_entropy(outputs, self.embed(shortlist.words), bias, places)

    @torch.no_grad()
    def adopt(self, vectors: Tensor) -> None:
        """Take pretrained `vectors` [V, W] of variance 1, except for their rows of NaN."""
        self.weight.copy_(torch.where(vectors.isnan(), self.weight, vectors * EMBEDDING_SCALE))


class DialogueModel(nn.Module, ABC):
    """Built from a `Shape`."""

    stackable = False
    """Whether `forward` runs under `vmap`, so that a GPU can take several users at once."""

    @abstractmethod
    def forward(self, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """[N] the negative log-likelihood of each target."""

    @abstractmethod
    def start(self, batch: Batch) -> tuple[State, State]:
        """To write each turn: its fixed context [T, ...], and the decoder's state [T, 1, ...]."""

    @abstractmethod
    def step(self, context: State, state: State, words: Tensor) -> tuple[Tensor, State]:
        """Read `words` [T, K]; give the next word's log-probabilities [T, K, V], and the state."""

    def drawing_step(
        self, context: State, state: State, words: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, State]:
        """`step` for sampling. A model with a hidden choice draws that first."""
        return self.step(context, state, words)

    @staticmethod
    def gates_of(state: State, words: Tensor) -> Tensor:
        """[T, K] whether each of the `words` that follow `state` comes from a personal part."""
        return torch.zeros_like(words, dtype=torch.bool)


class TiedModel(DialogueModel):
    """One whose embeddings are its output layer too."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.words = Words(shape.words, shape.width)

    def forward(self, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """[N] the negative log-likelihood of each target (CMAML's Eq. 7)."""
        with self.words.one_pass():
            outputs = dropout(self.outputs(batch, dropout))
            return self.words.losses(outputs, batch.targets, batch.shortlist)

    def step(self, context: State, state: State, words: Tensor) -> tuple[Tensor, State]:
        outputs, state = self.advance(context, state, words)
        return self.words.logits(outputs).log_softmax(-1), state

    @abstractmethod
    def outputs(self, batch: Batch, dropout: Dropout) -> Tensor:
        """[N, W] what the output layer reads to predict each target."""

    def encode(self, batch: Batch) -> Tensor | None:
        """What may be set as `encoded` in later batches of this dialogue, to save the work."""
        return None

    def advance(self, context: State, state: State, words: Tensor) -> tuple[Tensor, State]:
        """`step` up to the outputs [T, K, W]. A model may define `step` itself instead."""
        raise NotImplementedError
