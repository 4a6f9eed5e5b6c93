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

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        scale: float = queries.shape[-1] ** 0.5
        queries, keys = (functional.normalize(each, dim=-1) for each in (queries, keys))
        return (queries * scale) @ keys.mT


class DampedLayer(Layer):
    def __init__(self, width: int, attentions: int) -> None:
        super().__init__(width, attentions)
        self.attentions = nn.ModuleList(CosineAttention(width) for _ in range(attentions))
        self.feed = nn.Sequential(nn.Linear(width, 4 * width), Gated(), Damped(2 * width, width))


class DampedTransformer(Transformer):
    layer = DampedLayer

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        # The residual stream holds the last word's embedding, which the tied output layer would
        # read as a vote to repeat that word.
        self.decoder.norm = nn.Sequential(
            nn.LayerNorm(shape.width), nn.Linear(shape.width, shape.width)
        )

    def dialogue_bias(self, batch: Batch) -> Tensor:
        """Positions count from the dialogue's start, so this alone says which message is last."""
        message = message_numbers(batch.stream)[batch.turn_dialogue]
        age = message.gather(1, batch.turn_start[:, None]) - message
        shares = torch.linspace(0, 1, HEADS, device=age.device)
        slopes = STEEPEST * (FLATTEST / STEEPEST) ** shares
        return super().dialogue_bias(batch) - slopes[:, None, None] * age[:, None, None]
