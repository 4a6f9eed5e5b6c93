"""How fast this machine multiplies matrices."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import torch

from ownwords.learning.workers import CORES, Workers, threads_restored

SIZE = {"cpu": 2048, "cuda": 8192}
REPEATS = 6


@contextmanager
def all_cores() -> Iterator[None]:
    """Each operation is shared out among them, as torch does by default."""
    with threads_restored():
        torch.set_num_threads(CORES)
        yield


def flops() -> float:
    """In single precision. The best seen: of one product on all cores, or of one on each."""
    workers = Workers(CORES)
    square = torch.randn(2 * [size := SIZE[workers.device.type]], device=workers.device)

    def rate(count: int) -> float:
        results = [torch.zeros_like(square) for _ in range(count)]
        each, began = workers.map if count > 1 else map, perf_counter()
        list(each(lambda into: torch.mm(square, square, out=into)[0, 0].item(), results))
        return count * 2 * size**3 / (perf_counter() - began)

    apart = max(rate(CORES if square.is_cpu else 1) for _ in range(REPEATS))
    with all_cores():
        return max(apart, *(rate(1) for _ in range(REPEATS)))
