"""The recurrent part of an LSTM for U users at once, each with their own weights.

A GPU would spend its time launching each word's small kernels. So the words go by in spans of a
fixed shape, and each span is one CUDA graph. Tensors are [steps, U, rows, ...].
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

SPAN = 16

Span = Callable[..., tuple[Tensor, ...]]


class StackedRecurrence(torch.autograd.Function):
    """To be called under `vmap`, with a user's gates [rows, steps, 4W], weight and first states."""

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        """`vmap` below is all that runs."""

    @staticmethod
    def vmap(info: Any, in_dims: tuple[int | None, ...], *inputs: Tensor) -> tuple[Tensor, int]:
        gates, weight, hidden = (
            each.expand(info.batch_size, *each.shape) if dim is None else each.movedim(dim, 0)
            for each, dim in zip(inputs, in_dims, strict=True)
        )
        users, rows, steps = gates.shape[:3]
        # Padded to powers of two, so that few shapes occur.
        more_users, more_rows = ((1 << (n - 1).bit_length()) - n for n in (users, rows))
        sides = (0, 0, 0, more_rows, 0, more_users)
        outputs = _Recurrence.apply(
            pad(gates.permute(2, 0, 1, 3), (*sides, 0, -steps % SPAN)),
            pad(weight, (0, 0, 0, 0, 0, more_users)),
            pad(hidden, sides),
        )[0]
        return outputs[:steps, :users, :rows].permute(1, 2, 0, 3), 0


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(sums: Tensor, weight: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        spans, state = [], (hidden, torch.zeros_like(hidden))
        for part in sums.split(SPAN):
            spans.append(_run(_forward_span, part, weight, *state))
            state = spans[-1][0][-1], spans[-1][1][-1]
        outputs, cells, gates = map(torch.cat, zip(*spans, strict=True))
        return outputs, cells, gates

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(*inputs[1:], *output)
        ctx.mark_non_differentiable(*output[1:])

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_outputs: Tensor, *_: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weight, hidden, outputs, cells, gates = ctx.saved_tensors
        enter, forget, candidate, leave = gates.chunk(4, -1)
        shown, earlier = cells.tanh(), torch.cat([torch.zeros_like(cells[:1]), cells[:-1]])
        slopes = [
            candidate * enter * (1 - enter),
            earlier * forget * (1 - forget),
            enter * (1 - candidate**2),
            shown * leave * (1 - leave),
        ]
        given = by_outputs, torch.cat(slopes, -1), leave * (1 - shown**2), forget
        spans, carried = [], [torch.zeros_like(hidden)] * 2
        for parts in reversed(list(zip(*(each.split(SPAN) for each in given), strict=True))):
            span, *carried = _run(_backward_span, *parts, weight, *carried)
            spans.append(span)
        by_sums, before = torch.cat(spans[::-1]), torch.cat([hidden[None], outputs[:-1]])
        return by_sums, torch.einsum("surg,surw->ugw", by_sums, before), carried[0]


def _forward_span(sums: Tensor, weight: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, ...]:
    steps = []
    for share in sums:
        gates = torch.baddbmm(share, hidden, weight.mT)
        enter, forget, candidate, leave = gates.chunk(4, -1)
        gates[..., : 2 * cell.shape[-1]].sigmoid_()
        cell = torch.addcmul(forget * cell, enter, candidate.tanh_())
        hidden = leave.sigmoid_() * cell.tanh()
        steps.append((hidden, cell, gates))
    return tuple(map(torch.stack, zip(*steps, strict=True)))


def _backward_span(
    by_outputs: Tensor,
    slopes: Tensor,
    into_cell: Tensor,
    forget: Tensor,
    weight: Tensor,
    by_hidden: Tensor,
    by_cell: Tensor,
) -> tuple[Tensor, ...]:
    steps = []
    for step in reversed(range(SPAN)):
        by_hidden = by_hidden + by_outputs[step]
        by_cell = torch.addcmul(by_cell, by_hidden, into_cell[step])
        steps.append(torch.cat([by_cell, by_cell, by_cell, by_hidden], -1) * slopes[step])
        by_hidden, by_cell = steps[-1] @ weight, by_cell * forget[step]
    return torch.stack(steps[::-1]), by_hidden, by_cell


def _run(span: Span, *inputs: Tensor) -> tuple[Tensor, ...]:
    if not inputs[0].is_cuda:
        return span(*inputs)
    graph, slots, outputs = _captured(span, inputs[0].dtype, *(each.shape for each in inputs))
    for slot, each in zip(slots, inputs, strict=True):
        slot.copy_(each)
    graph.replay()
    return tuple(each.clone() for each in outputs)


@cache
def _stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()


@cache  # for good: destroying a graph frees a workspace that the others still use
def _captured(
    span: Span, dtype: torch.dtype, *shapes: torch.Size
) -> tuple[torch.cuda.CUDAGraph, list[Tensor], tuple[Tensor, ...]]:
    """The graph, and the tensors that it reads and writes."""
    slots = [torch.zeros(shape, dtype=dtype, device="cuda") for shape in shapes]
    graph, stream = torch.cuda.CUDAGraph(), _stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        span(*slots)  # libraries set themselves up on first use, which cannot be captured
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph, stream=stream):
        outputs = span(*slots)
    return graph, slots, outputs
