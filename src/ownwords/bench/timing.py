"""The lines of the benchmark, and how they are timed."""

import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from ownwords.config import Config
from ownwords.pipeline.machine import peak_mb
lazy from ownwords.bench import machine  # it brings torch, which not every task needs

TASKS = {
    "meta_step": "learning",
    "supervised_step": "learning",
    "prune": "learning",
    "adapt": "learning",
    "decode": "learning",
    "judge": "studies",
    "online_orders": "studies",
    "personalize": "serving",
    "reply": "serving",
    "read": "commands",
    "report": "studies",
    "help": "commands",
    "pipeline": "workflow",
}
"""The module that has each task's function."""

UNASKED = [task for task in TASKS if task != "pipeline"]
"""Those that run when none is named. They need neither Snakemake nor DVC."""


@dataclass(frozen=True)
class Setup:
    config: Config
    log: Path  # the dialogues
    generated: bool
    users: int
    folder: Path  # for scratch files


class Work(NamedTuple):
    case: str
    ours: Callable[[], object]
    baseline: Callable[[], object] | None = None
    flop: float | None = None
    repeats: int = 3  # after a run to warm up, if more than one


@dataclass(frozen=True)
class Row:
    task: str
    case: str
    seconds: float
    baseline_seconds: float | None
    fraction_of_peak: float | None
    peak_gflops: float | None
    peak_mb: int


def measure(tasks: Iterable[str], setup: Setup) -> Iterator[Row]:
    """Each task in a new process, so that its peak memory is its own."""
    for task in tasks:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            yield from process.submit(rows_of, task, setup).result()


def rows_of(task: str, setup: Setup) -> list[Row]:
    rows = []
    for work in resolve_name(f"ownwords.bench.{TASKS[task]}:{task}")(setup):
        times = [seconds_of(work.ours) for _ in range(work.repeats + (work.repeats > 1))]
        seconds, memory = statistics.median(times[-work.repeats :]), peak_mb()
        limit = baseline = None
        if work.flop or work.baseline:
            limit = machine.flops() if work.flop else None
            with machine.all_cores():
                baseline = min(map(seconds_of, [work.baseline] * 2)) if work.baseline else None
        share = work.flop / seconds / limit if limit else None
        rows.append(Row(task, work.case, seconds, baseline, share, limit and limit / 1e9, memory))
    return rows


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - began
