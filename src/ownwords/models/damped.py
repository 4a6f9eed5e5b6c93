"""The Transformer of `ataml` and `paml-transformer`, made to learn on the LSTMs' schedule."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ownwords.corpus.batches import Batch
from ownwords.models.base import Shape
from ownwords.models.transformer import HEADS, Attention, Layer, Transformer, message_numbers

DAMPING = 0.25
STEEPEST, FLATTEST = 4.0, 0.25
"""What the first head and the last take off a word's score for each message since."""


class Damped(nn.Linear):
    """Ends a residual branch. Undamped, a large step size makes it a constant that drowns words."""

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward(inputs) * DAMPING


class Gated(nn.Module):
    """SwiGLU."""

    def forward(self, inputs: Tensor) -> Tensor:
        gates, values = inputs.chunk(2, -1)
        return functional.silu(gates) * values


class CosineAttention(Attention):
    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.output = Damped(width, width)

    def _compare(self, queries: Tensor, keys: Tensor) -> Tensor:
        scale: float = queries.shape[-1] ** 0.5
        queries, keys = (functional.normalize(each, dim=-1) for each in (queries, keys))
        return (queries * scale) @ keys.mT


class RecentAttention(CosineAttention):
    """Its `unseen` is a matter of degree: each word's age in messages, infinite for the future."""

    def _hide(self, scores: Tensor, unseen: Tensor) -> Tensor:
        shares = torch.linspace(0, 1, HEADS, device=scores.device)
        slopes = STEEPEST * (FLATTEST / STEEPEST) ** shares
        return torch.addcmul(scores, slopes[:, None, None], unseen, value=-1)


class DampedLayer(Layer):
    def __init__(self, width: int, *attentions: type[Attention]) -> None:
        super().__init__(width, len(attentions))
        self.attentions = nn.ModuleList(kind(width) for kind in attentions)
        hidden = 4 * width // 3  # as many weights as the plain layer has
        self.feed = nn.Sequential(nn.Linear(width, 2 * hidden), Gated(), Damped(hidden, width))


class DampedTransformer(Transformer):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        width = shape.width
        for at in range(shape.layers):
            self.encoder.layers[at] = DampedLayer(width, CosineAttention)
            self.decoder.layers[at] = DampedLayer(width, CosineAttention, RecentAttention)
        # The residual stream holds the last word's embedding, which the tied output layer would
        # read as a vote to repeat that word.
        self.decoder.add_module("norm", nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width)))

    def _unseen(self, batch: Batch) -> Tensor:
        """Positions count from the dialogue's start, so this alone says which message is last."""
        message = message_numbers(batch.stream)[batch.turn_dialogue]
        age = message.gather(1, batch.turn_start[:, None]) - message
        return torch.where(batch.future(), torch.inf, age)
