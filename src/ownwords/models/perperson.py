"""Layers whose weights are either shared, or one set for each user.

A batch's G dialogues may belong to any mix of users. `bind` gathers their weights once, and returns
the layer as a function of [G, ..., inputs].
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

Bound = Callable[[Tensor], Tensor]


def is_personal(name: str) -> bool:
    """Whether the weight of this name has a row for each user."""
    return name.rpartition(".")[2].startswith("personal_")


class _Weighted(nn.Module):
    def __init__(self, users: int | None, **weights: Tensor) -> None:
        """Shared if `users` is None. Otherwise all users start from the same `weights`."""
        super().__init__()
        self._prefix = "" if users is None else "personal_"
        for name, weight in weights.items():
            rows = weight if users is None else weight.expand(users, *weight.shape).clone()
            self.register_parameter(self._prefix + name, nn.Parameter(rows))

    def _get(self, name: str) -> Tensor:
        weight: Tensor = getattr(self, self._prefix + name)
        return weight


class Affine(_Weighted):
    def __init__(self, inputs: int, outputs: int, users: int | None) -> None:
        weight = torch.empty(inputs, outputs).uniform_(-1, 1) * (3 / inputs) ** 0.5
        super().__init__(users, weight=weight, bias=torch.zeros(1, outputs))

    def bind(self, user: Tensor) -> Bound:
        weight, bias = self._get("weight"), self._get("bias")
        if not self._prefix:
            return lambda inputs: functional.linear(inputs, weight.T, bias[0])
        weight, bias = weight.index_select(0, user), bias.index_select(0, user)

        def apply(inputs: Tensor) -> Tensor:
            rows = inputs.reshape(len(inputs), -1, inputs.shape[-1])
            return bias.baddbmm(rows, weight).view(*inputs.shape[:-1], -1)

        return apply


class Embedding(_Weighted):
    def __init__(self, words: int, width: int, users: int | None) -> None:
        super().__init__(users, weight=torch.randn(words, width) * 0.3)

    def bind(self, user: Tensor) -> Bound:
        table = self._get("weight")
        if not self._prefix:
            return lambda words: functional.embedding(words, table)
        firsts = user * table.shape[1]
        return lambda words: functional.embedding(
            words + firsts.view(-1, *[1] * (words.ndim - 1)), table.flatten(0, 1)
        )


class Gru(nn.Module):
    """The GRU as the paper writes it, except for tanh in the candidate state."""

    def __init__(self, inputs: int, width: int, users: int | None) -> None:
        super().__init__()
        self.inputs = Affine(inputs, 3 * width, users)
        self.gates = Affine(width, 2 * width, users)
        self.candidate = Affine(width, width, users)

    def bind(self, user: Tensor) -> tuple[Bound, Callable[[Tensor, Tensor], Tensor]]:
        """The projection of the inputs, and the step from a projected input and a state."""
        gates, candidate = self.gates.bind(user), self.candidate.bind(user)

        def step(projected: Tensor, state: Tensor) -> Tensor:
            for_gates, for_candidate = projected.split(2 * state.shape[-1], -1)
            update, reset = torch.sigmoid(for_gates + gates(state)).chunk(2, -1)
            return torch.lerp(torch.tanh(for_candidate + candidate(reset * state)), state, update)

        return self.inputs.bind(user), step

    def forward(self, inputs: Tensor, user: Tensor) -> Tensor:
        """[G, ..., steps, inputs] -> [G, ..., steps, W], from a state of zero."""
        project, step = self.bind(user)
        projected = project(inputs).unbind(-2)
        states = [torch.zeros_like(projected[0].chunk(3, -1)[0])]
        for each in projected:
            states.append(step(each, states[-1]))
        return torch.stack(states[1:], -2)
