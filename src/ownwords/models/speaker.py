"""The Speaker model (Li et al. 2016): the decoder reads an embedding of the user at every word."""

import torch
from torch import Tensor, nn

from ownwords.corpus.batches import STRANGER, Batch
from ownwords.corpus.vocabulary import OWN
from ownwords.models.base import EMBEDDING_SCALE, Shape
from ownwords.models.seq2seq import Seq2Seq


class Speaker(Seq2Seq):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape, extra_inputs=shape.width)
        # Small, so that a user's few dialogues outweigh the noise that they start from.
        self.users = nn.Parameter(torch.randn(shape.users, shape.width) * EMBEDDING_SCALE / 10)
        # How an unseen user differs from the mean: zero until they are fine-tuned.
        self.newcomer = nn.Parameter(torch.zeros(shape.width))

    def condition(self, batch: Batch) -> Tensor:
        user, mean = batch.user[batch.turn_dialogue], self.users.detach().mean(0)
        known = nn.functional.embedding(user.clamp(min=0), self.users)
        speaker = torch.where((user == STRANGER)[:, None], mean + self.newcomer, known)
        own = batch.stream[batch.turn_dialogue, batch.turn_start] == OWN
        return torch.where(own[:, None], speaker, mean)  # nothing says who a partner is
