"""The state of a long job, kept so that it can go on after being killed."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import torch

from ownwords.files import atomic, flush
from ownwords.learning.workers import Workers
from ownwords.progress import Progress

A = TypeVar("A")
B = TypeVar("B")
S = TypeVar("S")


@dataclass
class Checkpoint:
    """Holds tensors, numbers, strings and plain containers of them; loading runs no code."""

    path: Path
    seconds: float  # the least time between two saves
    _saved: float = field(default_factory=time.monotonic)

    def load(self, fresh: S, device: torch.device | str = "cpu") -> S:
        """The saved state, on `device` wherever it was made, or `fresh` if there is none."""
        state: S = torch.load(self.path, device, weights_only=True) if self.path.exists() else fresh
        return state

    def is_due(self) -> bool:
        return time.monotonic() - self._saved >= self.seconds

    def offer(self, state: Any) -> None:
        """Save `state` if it is time to."""
        if self.is_due():
            self.save(state)

    def save(self, state: Any) -> None:
        with atomic(self.path) as scratch:
            with scratch.open("wb") as file:  # given a path, torch hides why a write failed
                torch.save(state, file)
            flush(scratch)
        self._saved = time.monotonic()


def for_each(
    unit: str,
    items: Sequence[A],
    work: Callable[[A], B],
    gather: Callable[[S, B], None],
    totals: S,
    workers: Workers,
    checkpoint: Checkpoint,
) -> S:
    """Do `work` on items side by side, and `gather` each result into `totals` in their order."""
    done, totals = checkpoint.load((0, totals))
    progress = Progress(unit, len(items), done)
    for position, result in enumerate(workers.map(work, items[done:]), done + 1):
        gather(totals, result)
        checkpoint.offer((position, totals))
        progress.advance()
    return totals
