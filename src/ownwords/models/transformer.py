"""The plain Transformer encoder and decoder. Layers normalise their inputs.

Stored models name this class, so what it computes must not change.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ownwords.corpus.batches import Batch
from ownwords.corpus.vocabulary import OWN, PARTNER
from ownwords.models.base import EMBEDDING_SCALE, NO_DROPOUT, Dropout, Shape, State, TiedModel

HEADS = 4


def message_numbers(stream: Tensor) -> Tensor:
    """A mark counts with the message before it, as it is the end of its own reply's context."""
    marks = ((stream == OWN) | (stream == PARTNER)).long()
    return marks.cumsum(1) - marks


class Attention(nn.Module):
    """Spelled out, as torch's fused attention has no second derivative."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.entries = nn.Linear(width, 2 * width)  # keys and values
        self.output = nn.Linear(width, width)

    def forward(self, inputs: Tensor, entries: Tensor, unseen: Tensor | None = None) -> Tensor:
        """`inputs` [..., Q, W] read `entries` [..., S, 2W], except where `unseen` [..., Q, S]."""
        queries, keys, values = (
            part.unflatten(-1, (HEADS, -1)).transpose(-2, -3)
            for part in (self.query(inputs), *entries.chunk(2, -1))
        )
        scores = self._compare(queries, keys)
        if unseen is not None:
            scores = self._hide(scores, unseen.unsqueeze(-3))
        output: Tensor = self.output((scores.softmax(-1) @ values).transpose(-2, -3).flatten(-2))
        return output

    def _compare(self, queries: Tensor, keys: Tensor) -> Tensor:
        scale: float = queries.shape[-1] ** -0.5
        return (queries * scale) @ keys.mT

    def _hide(self, scores: Tensor, unseen: Tensor) -> Tensor:
        return scores.masked_fill(unseen, -torch.inf)


Reader = Callable[[Attention, Tensor], Tensor]
"""Applies an attention to its inputs, and so decides what they may read."""


class Layer(nn.Module):
    """An encoder layer has one attention. A decoder layer has a second, over the dialogue."""

    def __init__(self, width: int, attentions: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(attentions + 1))
        self.attentions = nn.ModuleList(Attention(width) for _ in range(attentions))
        self.feed = nn.Sequential(
            nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, values: Tensor, dropout: Dropout, *readers: Reader) -> Tensor:
        for norm, attention, read in zip(self.norms, self.attentions, readers, strict=False):
            values = values + dropout(read(attention, norm(values)))  # type: ignore[arg-type]
        return values + dropout(self.feed(self.norms[-1](values)))


class Stack(nn.Module):
    def __init__(self, shape: Shape, attentions: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(shape.width, attentions) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)


class Transformer(TiedModel):
    stackable = True

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.encoder, self.decoder = Stack(shape, attentions=1), Stack(shape, attentions=2)
        # Outputs of variance 1 would start the tied output layer far from the unigram model.
        nn.init.constant_(self.decoder.norm.weight, EMBEDDING_SCALE)

    def outputs(self, batch: Batch, dropout: Dropout) -> Tensor:
        memory, turn, group = self._encode(batch, dropout), batch.by_turn, batch.by_dialogue
        unseen = self._unseen(batch)[group.pad(batch.turn)]
        steps = torch.arange(turn.source.shape[1], device=memory.device)

        def read_reply(attention: Attention, inputs: Tensor) -> Tensor:
            entries = turn.pad(attention.entries(inputs))
            return turn.unpad(attention(turn.pad(inputs), entries, steps > steps[:, None]))

        def read_dialogue(attention: Attention, inputs: Tensor) -> Tensor:
            return group.unpad(attention(group.pad(inputs), attention.entries(memory), unseen))

        words = batch.stream.flatten()[batch.previous]
        values = dropout(self._embed(words, turn.cells % len(steps)))
        for layer in self.decoder.layers:
            values = layer(values, dropout, read_reply, read_dialogue)
        outputs: Tensor = self.decoder.norm(values)
        return outputs

    def start(self, batch: Batch) -> tuple[State, State]:
        """Each layer's entries for the dialogue [T, S, 2W], and for the reply [T, 1, 0, 2W]."""
        memory = self._encode(batch, NO_DROPOUT)
        dialogue = [
            layer.get_submodule("attentions.1.entries")(memory)[batch.turn_dialogue]
            for layer in self.decoder.layers
        ]
        context = self._unseen(batch)[:, None], *dialogue
        return context, tuple(each[:, None, :0] for each in dialogue)

    def advance(self, context: State, state: State, words: Tensor) -> tuple[Tensor, State]:
        unseen, *dialogue = context
        grown: list[Tensor] = []

        def read_reply(attention: Attention, inputs: Tensor) -> Tensor:
            grown.append(torch.cat([state[len(grown)], attention.entries(inputs)[:, :, None]], 2))
            read: Tensor = attention(inputs[:, :, None], grown[-1])
            return read[:, :, 0]

        def read_dialogue(attention: Attention, inputs: Tensor) -> Tensor:
            read: Tensor = attention(inputs, dialogue[len(grown) - 1], unseen)
            return read

        values = self._embed(words, words.new_tensor(state[0].shape[2]))
        for layer in self.decoder.layers:
            values = layer(values, NO_DROPOUT, read_reply, read_dialogue)
        return self.decoder.norm(values), tuple(grown)

    def _unseen(self, batch: Batch) -> Tensor:
        """[T, S] for the decoder's attention over the dialogue."""
        return batch.future()

    def _encode(self, batch: Batch, dropout: Dropout) -> Tensor:
        """[D, S, W] A message sees itself and earlier ones, so one pass serves every turn."""
        message = message_numbers(batch.stream)
        later = message[:, None, :] > message[:, :, None]

        def read(attention: Attention, inputs: Tensor) -> Tensor:
            result: Tensor = attention(inputs, attention.entries(inputs), later)
            return result

        positions = torch.arange(batch.stream.shape[1], device=message.device)
        values = dropout(self._embed(batch.stream, positions))
        for layer in self.encoder.layers:
            values = layer(values, dropout, read)
        memory: Tensor = self.encoder.norm(values)
        return memory

    def _embed(self, words: Tensor, positions: Tensor) -> Tensor:
        embedded = self.words.embed(words) / EMBEDDING_SCALE
        shares = torch.linspace(0, 1, embedded.shape[-1] // 2, device=words.device)
        angles = positions[..., None] * 1e-4**shares
        return embedded + torch.cat([angles.sin(), angles.cos()], -1)
