"""The word table's two uses, for training on a CPU. Its gradient is written only once."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

WORDS_AT_ONCE = 2048  # a product over the whole table falls out of the cache


class OutputLoss(torch.autograd.Function):
    """The output layer and its cross-entropy, in one [N, V] array."""

    @staticmethod
    def forward(ctx: Any, outputs: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        values, rows = project(outputs, weight, bias), torch.arange(len(targets))
        # By way of the likeliest word, as the target's own probability may round to zero.
        behind = values.amax(1) - values[rows, targets]
        torch.softmax(values, 1, out=values)
        losses = behind - values.amax(1).log()
        values[rows, targets] -= 1  # now the gradient by the logits
        ctx.save_for_backward(outputs, weight, values)
        return losses

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_losses: Tensor) -> tuple[Tensor | None, ...]:
        outputs, weight, by_logits = ctx.saved_tensors
        by_outputs = (by_logits @ weight).mul_(by_losses[:, None])
        if not any(ctx.needs_input_grad[1:]):
            return by_outputs, None, None, None
        by_weight, scaled = torch.empty_like(weight), outputs * by_losses[:, None]
        for words, into in _parts(by_logits.T, by_weight):
            torch.mm(words, scaled, out=into)
        return by_outputs, by_weight, by_losses.contiguous() @ by_logits, None


def project(outputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """[N, W] -> [N, V] logits, without a gradient."""
    logits = outputs.new_empty(len(outputs), len(weight))
    for words, into in _parts(weight, logits.T):
        torch.mm(outputs, words.T, out=into.T)
    return logits.add_(bias)


def _parts(*tables: Tensor) -> Iterator[tuple[Tensor, ...]]:
    return zip(*(table.split(WORDS_AT_ONCE) for table in tables), strict=True)


class Tied:
    """The table for one forward pass. Rows that are looked up add their gradients in place.

    torch would make a whole table of zeros for each lookup, and then add that.
    """

    def __init__(self, weight: Tensor) -> None:
        self._rows: list[tuple[Tensor, Tensor]] = []
        self.weight: Tensor = _Gather.apply(weight, self._rows)

    def embed(self, words: Tensor) -> Tensor:
        return _Lookup.apply(self.weight, words, self._rows)  # type: ignore[no-any-return]


class _Lookup(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, words: Tensor, rows: list[Any]) -> Tensor:
        ctx.words, ctx.rows = words.flatten(), rows
        return torch.nn.functional.embedding(words, weight)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, None, None]:
        ctx.rows.append((ctx.words, gradient.flatten(0, -2)))
        return None, None, None


class _Gather(torch.autograd.Function):
    """Its backward pass follows those of all uses, with the output layer's gradient or zeros."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, rows: list[Any]) -> Tensor:
        ctx.rows = rows
        return weight.view_as(weight)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        while ctx.rows:
            gradient.index_add_(0, *ctx.rows.pop())
        return gradient, None
