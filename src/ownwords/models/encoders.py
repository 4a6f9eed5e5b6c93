"""The phrase study's encoders. Each gives [T, W]: the dialogue's state before each turn."""

import torch
from torch import Tensor, nn

from ownwords.corpus.batches import Batch
from ownwords.corpus.vocabulary import END, OWN, PARTNER
from ownwords.models.perperson import Gru


class FlatEncoder(nn.Module):
    """Seq2seq: one recurrent network over all words so far."""

    def __init__(self, width: int, users: int | None) -> None:
        super().__init__()
        self.words = Gru(width, width, users)

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        states: Tensor = self.words(embedded, batch.user)
        return states[batch.turn_dialogue, batch.turn_start]


class HierarchicalEncoder(nn.Module):
    """HRED: one network reads each message's words, and a second reads the messages."""

    def __init__(self, width: int, users: int | None) -> None:
        super().__init__()
        self.words, self.messages = Gru(width, width, users), Gru(width, width, users)

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        marks, real = (batch.stream == OWN) | (batch.stream == PARTNER), batch.stream != END
        message = marks.cumsum(1) - 1  # [D, S] the number of each position's message
        lengths = message.new_zeros(len(marks), int(message.max()) + 1)
        lengths.scatter_add_(1, message, real.long())
        steps = torch.arange(int(lengths.max()), device=marks.device)
        positions = ((lengths.cumsum(1) - lengths)[..., None] + steps).clamp(max=marks.shape[1] - 1)
        dialogues = torch.arange(len(marks), device=marks.device)[:, None, None]
        states = self.words(embedded[dialogues, positions], batch.user)  # [D, messages, steps, W]
        ends = states.take_along_dim((lengths - 1).clamp(min=0)[..., None, None], 2)[:, :, 0]
        before = nn.functional.pad(self.messages(ends, batch.user), (0, 0, 1, 0))
        return before[batch.turn_dialogue, message[batch.turn_dialogue, batch.turn_start]]
