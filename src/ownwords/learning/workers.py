"""Where the work runs.

Users run side by side in threads, and each torch operation stays on one core. These operations are
too small to share out well, and their results then do not depend on the number of cores.
"""

import ctypes
import os
import platform
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

A = TypeVar("A")
B = TypeVar("B")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
AHEAD = 4  # items a thread; a long one must not leave the other threads idle


class Workers:
    def __init__(self, threads: int) -> None:
        _keep_freed_memory()
        torch.set_num_threads(1)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._threads = 1 if self.device.type == "cuda" else min(threads, CORES)
        self._pool = ThreadPoolExecutor(
            self._threads, initializer=torch.set_num_threads, initargs=(1,)
        )

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        """The results, in the order of `items`. Only a few are computed ahead of their turn."""
        waiting: deque[Future[B]] = deque()
        try:
            for item in items:
                waiting.append(self._pool.submit(work, item))
                if len(waiting) > AHEAD * self._threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()


@contextmanager
def threads_restored() -> Iterator[None]:
    """For a library call: `Workers` changes a setting of the whole process."""
    threads = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def side_by_side(work: Callable[[A], B], items: Sequence[A]) -> Iterator[B]:
    """On all cores: several items in threads, and a lone one with its operations shared out."""
    with threads_restored():
        if len(items) == 1:
            _keep_freed_memory()
            yield work(items[0])
        else:
            yield from Workers(CORES).map(work, items)


def _keep_freed_memory() -> None:
    """Stop glibc from returning every step's tensors to the system, to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3  # from malloc.h
        for option, megabytes in {trim_threshold: 1024, top_pad: 256, mmap_threshold: 32}.items():
            ctypes.CDLL(None).mallopt(option, megabytes << 20)
