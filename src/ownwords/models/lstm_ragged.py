"""The recurrent part of an LSTM over rows of any lengths, for training on a CPU."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from ownwords.models import lstm_kernels


class RaggedRecurrence(torch.autograd.Function):
    """From the inputs' share of the gates [N, 4W], which is used up, to the outputs [N, W]."""

    @staticmethod
    def forward(ctx: Any, gates: Tensor, weight: Tensor, hidden: Tensor, lengths: Tensor) -> Tensor:
        starts, order = lengths.cumsum(0) - lengths, lengths.argsort(descending=True, stable=True)
        before, cells, outputs = (gates.new_empty(len(gates), weight.shape[1]) for _ in range(3))
        before[starts] = hidden
        ctx.given = starts[order], lengths[order], weight.T.contiguous(), gates.detach()
        ctx.before, ctx.cells, ctx.order = before, cells, order
        lstm_kernels.forward(*_arrays(*ctx.given, before, cells, outputs))
        return outputs

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_outputs: Tensor) -> tuple[Tensor | None, ...]:
        by_gates = torch.empty_like(ctx.given[-1])
        by_states = by_outputs.new_zeros(len(ctx.order), by_outputs.shape[1])
        found = by_outputs.contiguous(), by_gates, by_states
        lstm_kernels.backward(*_arrays(*ctx.given, ctx.cells, *found))
        by_weight = (ctx.before.T @ by_gates).T if ctx.needs_input_grad[1] else None
        return by_gates, by_weight, by_states[ctx.order.argsort()], None


def _arrays(*tensors: Tensor) -> list[Any]:
    return [tensor.detach().numpy() for tensor in tensors]
