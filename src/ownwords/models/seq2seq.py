"""The LSTM encoder and decoder with attention: the baseline, and CMAML's shared structure."""

import torch
from torch import Tensor, nn

from ownwords.corpus.batches import Batch
from ownwords.models.base import NO_DROPOUT, Dropout, Shape, State, TiedModel
from ownwords.models.lstm import Lstm


class Attention(nn.Module):
    """Bilinear attention, joined to the decoder's state to give the shared output."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.join = nn.Linear(2 * width, width)

    def forward(self, hidden: Tensor, memory: Tensor, future: Tensor) -> Tensor:
        """`hidden` [rows, Q, W] reads `memory` [rows, S, W], except where `future` [rows, Q, S]."""
        scores = (self.query(hidden) @ memory.mT).masked_fill(future, -torch.inf)
        return torch.tanh(self.join(torch.cat([hidden, scores.softmax(-1) @ memory], -1)))


class Seq2Seq(TiedModel):
    stackable = True

    def __init__(self, shape: Shape, extra_inputs: int = 0) -> None:
        super().__init__(shape)
        width = shape.width
        self.encoder = nn.ModuleList(Lstm(width, width) for _ in range(shape.layers))
        self.decoder = Lstm(width + extra_inputs, width)
        self.attention = Attention(width)

    def condition(self, batch: Batch) -> Tensor:
        """[T, extra_inputs] what the decoder reads beside every word of a turn."""
        return self.words.weight.new_zeros(len(batch.turn_start), 0)

    def combine(self, shared: Tensor, word: Tensor, before: Tensor, dropout: Dropout) -> Tensor:
        """The output, from the `shared` one, the last `word` and the state `before` reading it."""
        return shared

    def outputs(self, batch: Batch, dropout: Dropout) -> Tensor:
        embedded, memory, first = self._encode(batch, dropout)
        word = embedded.flatten(0, 1).index_select(0, batch.previous)
        inputs = torch.cat([word, self.condition(batch).index_select(0, batch.turn)], -1)
        hidden = self.decoder(inputs, batch.bands, first)
        opening = batch.turn.diff(prepend=batch.turn[:1] - 1).bool()[:, None]
        before = torch.where(opening, first.index_select(0, batch.turn), hidden.roll(1, 0))
        # Grouped by dialogue, all turns attend to one copy of the memory, each up to its mark.
        group = batch.by_dialogue
        shared = self.attention(group.pad(hidden), memory, batch.future()[group.pad(batch.turn)])
        return self.combine(group.unpad(shared), word, before, dropout)

    def encode(self, batch: Batch) -> Tensor:
        return self._encode(batch, NO_DROPOUT)[1]

    def start(self, batch: Batch) -> tuple[State, State]:
        _, memory, first = self._encode(batch, NO_DROPOUT)
        context = memory[batch.turn_dialogue], batch.future()[:, None], self.condition(batch)
        return context, (first[:, None], torch.zeros_like(first[:, None]))

    def advance(self, context: State, state: State, words: Tensor) -> tuple[Tensor, State]:
        memory, future, condition = context
        word = self.words.embed(words)
        inputs = torch.cat([word, condition[:, None].expand(-1, words.shape[1], -1)], -1)
        hidden, cell = self.decoder.step(inputs, *state)
        output = self.combine(self.attention(hidden, memory, future), word, state[0], NO_DROPOUT)
        return output, (hidden, cell)

    def _encode(self, batch: Batch, dropout: Dropout) -> tuple[Tensor, Tensor, Tensor]:
        """The embedded stream and the memory, [D, S, W], and each turn's first state [T, W]."""
        embedded = dropout(self.words.embed(batch.stream))
        memory = batch.encoded
        if memory is None:
            states = embedded.flatten(0, 1).index_select(0, batch.heard)
            for depth, layer in enumerate(self.encoder):
                states = layer(dropout(states) if depth else states, batch.histories)
            memory = batch.histories.layouts[0].pad(states)
        # It stops at the last turn's mark, beyond which nothing is attended to.
        memory = nn.functional.pad(memory, (0, 0, 0, batch.stream.shape[1] - memory.shape[1]))
        return embedded, memory, memory[batch.turn_dialogue, batch.turn_start]
