"""One LSTM layer, as a function of its weights."""

import torch
from torch import Tensor, nn

from ownwords.corpus.batches import Bands
from ownwords.models.lstm_stacked import StackedRecurrence
from ownwords.models.modes import MODE, Mode, kernels_apply


class Lstm(nn.Module):
    """As `nn.LSTM`, but without its cache of weights, which users' weights would upset."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()

        def uniform(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(shape).uniform_(-(width**-0.5), width**-0.5))

        self.weight_ih = uniform(4 * width, inputs)
        self.weight_hh = uniform(4 * width, width)
        self.bias_ih = uniform(4 * width)
        self.bias_hh = uniform(4 * width)

    def forward(self, inputs: Tensor, rows: Bands, hidden: Tensor | None = None) -> Tensor:
        """[N, inputs] -> [N, W], each of the `rows` from its `hidden` state and an empty cell."""
        width = self.weight_hh.shape[1]
        if hidden is None:
            hidden = inputs.new_zeros(len(rows.lengths), width)
        if kernels_apply(self.weight_hh) and width % 4 == 0:
            # Loading the compiled loops takes half a second, which a reply need not wait for.
            from ownwords.models.lstm_ragged import RaggedRecurrence

            outputs: Tensor = RaggedRecurrence.apply(
                self._gates(inputs), self.weight_hh, hidden, rows.lengths
            )
            return outputs
        bands = [
            layout.unpad(self._padded(layout.pad(inputs), hidden.index_select(0, members)))
            for members, layout in zip(rows.members, rows.layouts, strict=True)
        ]
        return torch.cat(bands).index_select(0, rows.order)

    def step(self, inputs: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """One step of every hypothesis; all tensors are [T, K, ...]."""
        state = (hidden.flatten(0, 1), cell.flatten(0, 1))
        new_hidden, new_cell = torch.lstm_cell(inputs.flatten(0, 1), state, *self._weights())
        return new_hidden.view(hidden.shape), new_cell.view(cell.shape)

    def _gates(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight_ih, self.bias_ih + self.bias_hh)

    def _padded(self, inputs: Tensor, hidden: Tensor) -> Tensor:
        """[rows, steps, inputs] -> [rows, steps, W]"""
        if MODE.get() is Mode.STACKED:
            outputs: Tensor = StackedRecurrence.apply(self._gates(inputs), self.weight_hh, hidden)
            return outputs
        return torch.lstm(
            inputs,
            (hidden[None], torch.zeros_like(hidden[None])),
            self._weights(),
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=False,
            batch_first=True,
        )[0]

    def _weights(self) -> tuple[Tensor, ...]:
        return self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh
