"""Which words of a reply the personal part wrote."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ownwords.corpus.dialogue import Message
from ownwords.corpus.vocabulary import END, OWN, Vocabulary
from ownwords.models.base import DialogueModel, State


def with_gates(
    model: DialogueModel,
    context: State,
    state: State,
    replies: Sequence[Sequence[int]],
    vocabulary: Vocabulary,
) -> list[Message]:
    """One reply for each turn as text, with the gates that the model gives its words."""
    rows = [torch.tensor([OWN, *reply]) for reply in replies]
    words = pad_sequence(rows, batch_first=True, padding_value=END)
    columns, gates = words.to(state[0].device).split(1, dim=1), []
    for previous, word in pairwise(columns):
        _, state = model.step(context, state, previous)
        gates.append(model.gates_of(state, word))
    return as_messages(words[:, 1:], torch.cat(gates, 1), vocabulary)


def as_messages(words: Tensor, gates: Tensor, vocabulary: Vocabulary) -> list[Message]:
    """From `words` [T, L], padded with END, and their `gates`."""
    replies = ([word for word in row if word != END] for row in words.tolist())
    return [
        Message(vocabulary.decode(reply), True, tuple(flags[: len(reply)]))
        for reply, flags in zip(replies, gates.tolist(), strict=True)
    ]
