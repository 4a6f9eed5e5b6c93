"""An LSTM's loop over time, compiled for the CPU.

A user's step has one or two dialogues, so each word costs a pass over the recurrent matrix, and a
library's matrix product spends longer packing it than multiplying. These loops read it in place,
once a word for all rows, as four unbroken streams that the processor fetches ahead.

Rows lie end to end in [N, ...] arrays, and `starts` and `lengths` list them from the longest down.
`weight` is [W, 4W], with W a multiple of 4; the gates are input, forget, candidate, output.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy import float32
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])
Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

_TABLE, _LIST = "float32[:, ::1]", "int64[::1]"


def _compiled(signature: str | None = None) -> Callable[[F], F]:
    """Sums may be reordered for vector instructions, but NaN and infinity stay what they are."""
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
    entry = {"cache": True} if signature else {"inline": "always"}
    return cast(Callable[[F], F], numba.njit(signature, **options, **entry))  # type: ignore[call-overload]


@_compiled()
def _tanh(x: Any) -> Any:
    """To 2e-7, in arithmetic that vectorises: Lambert's fraction at x / 4, then doubled twice."""
    x = (float32(9) if x > float32(9) else float32(-9) if x < float32(-9) else x) * float32(0.25)
    square = x * x
    above = x * (float32(135135) + square * (float32(17325) + square * (float32(378) + square)))
    below = float32(135135) + square * (
        float32(62370) + square * (float32(3150) + square * float32(28))
    )
    half = float32(2) * above * below / (above * above + below * below)
    return float32(2) * half / (float32(1) + half * half)


@_compiled()
def _squash(values: Floats, scale: Any, shift: Any) -> None:
    """tanh for (1, 0), and the sigmoid for (0.5, 0.5)."""
    for k in range(len(values)):
        values[k] = scale * _tanh(scale * values[k]) + shift


@_compiled()
def _quarters(gates: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    w = len(gates) // 4
    return gates[:w], gates[w : 2 * w], gates[2 * w : 3 * w], gates[3 * w :]


@_compiled()
def _multiply(weight: Floats, states: Floats, gates: Floats, places: Integers) -> None:
    """gates[places] += states[places] @ weight, four of its rows and two places at a time."""
    quarter = len(weight) // 4
    for r0 in range(quarter):
        r1, r2, r3 = r0 + quarter, r0 + 2 * quarter, r0 + 3 * quarter
        w0, w1, w2, w3 = weight[r0], weight[r1], weight[r2], weight[r3]
        for row in range(0, len(places), 2):
            x, first = states[places[row]], gates[places[row]]
            a0, a1, a2, a3 = x[r0], x[r1], x[r2], x[r3]
            if row + 1 == len(places):
                for k in range(len(w0)):
                    first[k] += a0 * w0[k] + a1 * w1[k] + a2 * w2[k] + a3 * w3[k]
                continue
            y, second = states[places[row + 1]], gates[places[row + 1]]
            b0, b1, b2, b3 = y[r0], y[r1], y[r2], y[r3]
            for k in range(len(w0)):
                u0, u1, u2, u3 = w0[k], w1[k], w2[k], w3[k]
                first[k] += a0 * u0 + a1 * u1 + a2 * u2 + a3 * u3
                second[k] += b0 * u0 + b1 * u1 + b2 * u2 + b3 * u3


@_compiled()
def _multiply_back(weight: Floats, gates: Floats, states: Floats, places: Integers) -> None:
    """states[: len(places)] = gates[places] @ weight.T. A lone last place is paired with itself."""
    quarter = len(weight) // 4
    for r0 in range(quarter):
        r1, r2, r3 = r0 + quarter, r0 + 2 * quarter, r0 + 3 * quarter
        w0, w1, w2, w3 = weight[r0], weight[r1], weight[r2], weight[r3]
        for row in range(0, len(places), 2):
            other = min(row + 1, len(places) - 1)
            x, y = gates[places[row]], gates[places[other]]
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = float32(0)
            for k in range(len(w0)):
                u0, u1, u2, u3, p, q = w0[k], w1[k], w2[k], w3[k], x[k], y[k]
                a0, a1, a2, a3 = a0 + u0 * p, a1 + u1 * p, a2 + u2 * p, a3 + u3 * p
                b0, b1, b2, b3 = b0 + u0 * q, b1 + u1 * q, b2 + u2 * q, b3 + u3 * q
            first, second = states[row], states[other]
            first[r0], first[r1], first[r2], first[r3] = a0, a1, a2, a3
            second[r0], second[r1], second[r2], second[r3] = b0, b1, b2, b3


@_compiled(f"void({_LIST}, {_LIST}{f', {_TABLE}' * 5})")
def forward(
    starts: Integers,
    lengths: Integers,
    weight: Floats,
    gates: Floats,
    before: Floats,
    cells: Floats,
    outputs: Floats,
) -> None:
    """`gates` come as the inputs' share, and leave activated. `before` has the first states."""
    width, half, empty = len(weight), float32(0.5), np.zeros(len(weight), float32)
    for step in range(lengths[0]):
        places = starts[lengths > step] + step
        _multiply(weight, before, gates, places)
        for row, n in enumerate(places):
            enter, forget, candidate, leave = _quarters(gates[n])
            _squash(gates[n, : 2 * width], half, half)
            _squash(candidate, float32(1), float32(0))
            _squash(leave, half, half)
            earlier, cell, output = cells[n - 1] if step else empty, cells[n], outputs[n]
            for k in range(width):
                cell[k] = forget[k] * earlier[k] + enter[k] * candidate[k]
            for k in range(width):
                output[k] = leave[k] * _tanh(cell[k])
            if step + 1 < lengths[row]:
                following = before[n + 1]
                for k in range(width):
                    following[k] = output[k]


@_compiled(f"void({_LIST}, {_LIST}{f', {_TABLE}' * 6})")
def backward(
    starts: Integers,
    lengths: Integers,
    weight: Floats,
    gates: Floats,
    cells: Floats,
    by_outputs: Floats,
    by_gates: Floats,
    by_states: Floats,
) -> None:
    """Fill in the gradients by the gates' sums, and by the first states, which come as zeros."""
    width, one, empty = len(weight), float32(1), np.zeros(len(weight), float32)
    by_cells = np.zeros_like(by_states)
    for step in range(lengths[0] - 1, -1, -1):
        places = starts[lengths > step] + step
        for row, n in enumerate(places):
            enter, forget, candidate, leave = _quarters(gates[n])
            by_enter, by_forget, by_candidate, by_leave = _quarters(by_gates[n])
            earlier, cell = cells[n - 1] if step else empty, cells[n]
            by_output, by_state, by_cell = by_outputs[n], by_states[row], by_cells[row]
            for k in range(width):
                total, shown = (by_output[k] + by_state[k]) * leave[k], _tanh(cell[k])
                by_leave[k] = total * shown * (one - leave[k])
                by_cell[k] += total * (one - shown * shown)
            for k in range(width):
                entering = by_cell[k] * enter[k]
                by_enter[k] = entering * candidate[k] * (one - enter[k])
                by_candidate[k] = entering * (one - candidate[k] * candidate[k])
            for k in range(width):
                by_cell[k] *= forget[k]
                by_forget[k] = by_cell[k] * earlier[k] * (one - forget[k])
        _multiply_back(weight, by_gates, by_states, places)
