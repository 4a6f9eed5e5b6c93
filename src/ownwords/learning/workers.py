"""Where the work runs.

Users run side by side in threads, and each torch operation stays on one core. These operations are
too small to share out well, and their results then do not depend on the number of cores.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

A = TypeVar("A")
B = TypeVar("B")


class Workers:
    def __init__(self, threads: int) -> None:
        torch.set_num_threads(1)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._pool = ThreadPoolExecutor(
            1 if self.device.type == "cuda" else min(threads, os.cpu_count() or 1),
            initializer=torch.set_num_threads,
            initargs=(1,),
        )

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        """The results, in the order of `items`."""
        return self._pool.map(work, items)
