"""The personalized decoder, and the basic one that it is compared with.

Each reads a word and proposes the states from which the next one may be written: the shared state,
and in the personalized decoder also the personal one, with the odds of the gate that chooses.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ownwords.models.base import State
from ownwords.models.perperson import Affine, Gru

Advance = Callable[[State, Tensor, Tensor], tuple[State, Tensor | None]]
"""From the state, the last word's embedding and its gate, to a new state and the gate's logit."""


class BasicDecoder(nn.Module):
    def __init__(self, width: int, users: int | None) -> None:
        super().__init__()
        self.shared = Gru(2 * width, width, users)

    def first(self, state: Tensor) -> State:
        return (state,)

    def bind(self, user: Tensor, context: Tensor) -> Advance:
        project, gru = self.shared.bind(user)

        def advance(state: State, word: Tensor, on: Tensor) -> tuple[State, None]:
            return (gru(project(torch.cat([word, context.expand_as(word)], -1)), state[0]),), None

        return advance


class Proposal(NamedTuple):
    shared: Tensor  # ĥᵍ, which becomes the shared state if the next word is a shared one
    personal: Tensor  # ĥᵘ
    frozen: Tensor  # hᵍ, which stays the shared state if it is a personal one
    last_shared_word: Tensor


class PersonalizedDecoder(nn.Module):
    def __init__(self, width: int, users: int) -> None:
        super().__init__()
        self.shared = Gru(2 * width, width, None)
        self.personal = Affine(3 * width, width, users)
        self.opens = Affine(2 * width, 1, None)
        self.stays = Affine(2 * width, 1, users)

    def first(self, state: Tensor) -> State:
        return Proposal(state, state, state, torch.zeros_like(state))

    def bind(self, user: Tensor, context: Tensor) -> Advance:
        project, gru = self.shared.bind(user)
        rnn, opens, stays = (each.bind(user) for each in (self.personal, self.opens, self.stays))

        def advance(state: State, word: Tensor, on: Tensor) -> tuple[State, Tensor]:
            last = Proposal(*state)
            shared = torch.where(on, last.frozen, last.shared)
            personal = torch.where(on, last.personal, shared)
            shared_word = torch.where(on, last.last_shared_word, word)
            read = torch.cat([personal, word], -1)  # with the gate off, `personal` is `shared`
            gate = torch.where(on, stays(read), opens(read))  # Eq. 4
            proposal = Proposal(
                gru(project(torch.cat([shared_word, context.expand_as(word)], -1)), shared),
                torch.sigmoid(rnn(torch.cat([read, shared], -1))),
                shared,
                shared_word,
            )
            return proposal, gate

        return advance
