"""CMAML's model: the shared decoder, a private network beside it, and a gate between them."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from ownwords.models.base import Dropout, Shape
from ownwords.models.seq2seq import Seq2Seq


def private_network(inputs: int, width: int) -> nn.Sequential:
    """Four layers; at the paper's width of 300, 600 → 600 → 500 → 400 → 300."""
    sizes = [inputs, 2 * width, 5 * width // 3, 4 * width // 3, width]
    network = nn.Sequential()
    for below, above in pairwise(sizes):
        layer = nn.Linear(below, above)
        # He initialisation: under torch's default no weight would reach the pruning threshold.
        nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        nn.init.zeros_(layer.bias)
        network.extend([layer, nn.ReLU()])
    network[-1] = nn.Tanh()  # the range of the shared output, with which it is mixed
    return network


class Cmaml(Seq2Seq):
    reads_word = True

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.private = private_network((1 + self.reads_word) * shape.width, shape.width)
        self.gate = nn.Linear(2 * shape.width, 2 * shape.width)

    def combine(self, shared: Tensor, word: Tensor, before: Tensor, dropout: Dropout) -> Tensor:
        private: Tensor = self.private(torch.cat([word, before], -1) if self.reads_word else before)
        gates = torch.sigmoid(self.gate(torch.cat([shared, private], -1)))
        shared_gate, private_gate = gates.chunk(2, -1)
        return shared_gate * shared + private_gate * private  # Eq. 6
