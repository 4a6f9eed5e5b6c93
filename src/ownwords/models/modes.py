"""Which of several equal ways a forward pass is computed in."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto

import torch
from torch import Tensor


class Mode(Enum):
    FAST = auto()  # our own kernels where they apply; they have one derivative
    PLAIN = auto()  # torch's operations, for second derivatives
    STACKED = auto()  # under `vmap`, with a set of weights for each user


MODE = ContextVar("mode", default=Mode.FAST)


@contextmanager
def computing(mode: Mode) -> Iterator[None]:
    """In this thread."""
    token = MODE.set(mode)
    try:
        yield
    finally:
        MODE.reset(token)


def kernels_apply(weight: Tensor) -> bool:
    """They are for training on a CPU, in single precision."""
    return (
        MODE.get() is Mode.FAST
        and torch.is_grad_enabled()
        and weight.is_cpu
        and weight.dtype == torch.float32
    )
