"""A trained model as the coffee shop's agent. It is told no customer's favourite."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from ownwords.config import Decode
from ownwords.corpus.batches import make_batch
from ownwords.corpus.dialogue import Message
from ownwords.corpus.episodes import chunks
from ownwords.corpus.vocabulary import Vocabulary
from ownwords.decoding.beam import beam_search
from ownwords.decoding.gates import with_gates
from ownwords.decoding.templates import Slot, fill
from ownwords.models.base import DialogueModel, State
from ownwords.models.network import Network, Weights, device_of
from ownwords.simulation.coffee.customer import View
from ownwords.simulation.coffee.language import REPLIES, pieces, say
from ownwords.simulation.coffee.shop import Agent

BATCH = 256

Choices = Mapping[str, Sequence[str]]
Writer = Callable[[DialogueModel, Sequence[View], State, State], list[Message]]


@dataclass(frozen=True)
class Barista:
    network: Network
    weights: Weights
    vocabulary: Vocabulary
    users: Sequence[str]

    def picking_templates(self, choices: Choices) -> Agent:
        """The paper's protocol: the likeliest template, with the settled values filled in."""
        return partial(self._answer, partial(self._pick, choices))

    def writing_freely(self, decode: Decode) -> Agent:
        return partial(self._answer, partial(self._write, decode))

    @torch.no_grad()
    def _answer(self, write: Writer, views: Sequence[View]) -> list[Message]:
        """Many orders go alike: each distinct one is answered once, among others of its length."""
        asked = Message("", True)
        streams = {
            view: self.vocabulary.encode([*view.messages, asked]) for view in dict.fromkeys(views)
        }
        replies: dict[View, Message] = {}

        def answer_all(model: DialogueModel) -> None:
            for part in chunks(sorted(streams, key=lambda view: len(streams[view])), BATCH):
                users = [self.users.index(view.user) for view in part]
                batch = make_batch([streams[view] for view in part], device_of(self.weights), users)
                last = batch.turn_dialogue.bincount().cumsum(0) - 1
                context, state = (tuple(each[last] for each in both) for both in model.start(batch))
                replies.update(zip(part, write(model, part, context, state), strict=True))

        self.network.run(self.weights, answer_all)
        return [replies[view] for view in views]

    def _write(
        self, decode: Decode, model: DialogueModel, _: Sequence[View], context: State, state: State
    ) -> list[Message]:
        replies = beam_search(model.step, context, state, decode)
        return with_gates(model, context, state, replies, self.vocabulary)

    def _pick(
        self,
        choices: Choices,
        model: DialogueModel,
        views: Sequence[View],
        context: State,
        state: State,
    ) -> list[Message]:
        slots = {name: self._slot(name, options, views) for name, options in choices.items()}
        scores: list[Tensor] = []
        values: list[dict[str, list[int]]] = []
        for act in REPLIES:
            template = [
                slots[p] if is_slot else self.vocabulary.numbers(p)[0] for p, is_slot in pieces(act)
            ]
            score, chosen = fill(model.step, context, state, template)
            names = [piece for piece, is_slot in pieces(act) if is_slot]
            scores.append(score)
            values.append({name: each.tolist() for name, each in zip(names, chosen, strict=True)})
        return [
            say(list(REPLIES)[best], {k: choices[k][v[row]] for k, v in values[best].items()})
            for row, best in enumerate(torch.stack(scores).argmax(0).tolist())
        ]

    def _slot(self, name: str, options: Sequence[str], views: Sequence[View]) -> Slot:
        device = device_of(self.weights)
        settled = [dict(view.settled).get(name) for view in views]
        return Slot(
            torch.tensor([self.vocabulary.numbers(option) for option in options], device=device),
            torch.tensor(
                [[value in (None, o) for o in options] for value in settled], device=device
            ),
        )
