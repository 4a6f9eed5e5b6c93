"""Drawing replies from a model, over the same step interface as beam search."""

import torch

from ownwords.corpus.dialogue import Message
from ownwords.corpus.vocabulary import END, OWN, Vocabulary
from ownwords.decoding.beam import forbid
from ownwords.decoding.gates import as_messages
from ownwords.models.base import DialogueModel, State


def sample(
    model: DialogueModel,
    context: State,
    state: State,
    count: int,
    max_words: int,
    generator: torch.Generator,
    vocabulary: Vocabulary,
) -> list[list[Message]]:
    """`count` times, a reply for each of T turns."""
    state = tuple(part.expand(-1, count, *part.shape[2:]) for part in state)
    words, gates = [torch.full(state[0].shape[:2], OWN, device=state[0].device)], []
    for length in range(max_words):
        log_probabilities, state = model.drawing_step(context, state, words[-1], generator)
        forbid(log_probabilities, length, max_words)
        # By the inverse of the distribution function: one random number for a word, not V.
        totals = log_probabilities.softmax(-1).cumsum(-1)
        points = torch.rand(*words[0].shape, 1, generator=generator, device=totals.device)
        drawn = torch.searchsorted(totals, (1 - points) * totals[..., -1:])[..., 0]
        words.append(drawn.masked_fill(words[-1] == END, END))
        gates.append(model.gates_of(state, drawn))
        if (words[-1] == END).all():
            break
    replies, flags = torch.stack(words[1:], -1), torch.stack(gates, -1)
    return [as_messages(replies[:, k], flags[:, k], vocabulary) for k in range(count)]
