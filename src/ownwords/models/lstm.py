"""One LSTM layer, as a function of its weights."""

import torch
from torch import Tensor, nn


class Lstm(nn.Module):
    """The kernels of `nn.LSTM`, without its cache of weights, which users' weights would upset."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()

        def uniform(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(shape).uniform_(-(width**-0.5), width**-0.5))

        self.weight_ih = uniform(4 * width, inputs)
        self.weight_hh = uniform(4 * width, width)
        self.bias_ih = uniform(4 * width)
        self.bias_hh = uniform(4 * width)

    def forward(self, inputs: Tensor, hidden: Tensor | None = None) -> Tensor:
        """[rows, steps, inputs] -> [rows, steps, W], from `hidden` [rows, W] and an empty cell."""
        cell = inputs.new_zeros(1, len(inputs), self.weight_hh.shape[1])
        outputs: Tensor = torch.lstm(
            inputs,
            (cell if hidden is None else hidden[None], cell),
            self._weights(),
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=False,
            batch_first=True,
        )[0]
        return outputs

    def step(self, inputs: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """One step of every hypothesis; all tensors are [T, K, ...]."""
        state = (hidden.flatten(0, 1), cell.flatten(0, 1))
        new_hidden, new_cell = torch.lstm_cell(inputs.flatten(0, 1), state, *self._weights())
        return new_hidden.view(hidden.shape), new_cell.view(cell.shape)

    def _weights(self) -> tuple[Tensor, ...]:
        return self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh
