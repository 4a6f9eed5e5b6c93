"""What each rule asks of Snakemake, and what there is to share out."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from ownwords.pipeline.artifact import Job
from ownwords.pipeline.costs import ON_GPU, Costs
from ownwords.pipeline.machine import Gpus, memory_mb

START_MINUTES = 10
MOST_MINUTES = 12 * 60  # a job that needs longer goes on from its checkpoint in the next attempt
MARGIN = 2  # for slower cores


class Resources:
    def __init__(self, workflow: Any, costs: Costs) -> None:
        self._gpus, self._costs, self._limits = Gpus(), costs, workflow.global_resources
        self._on_node = not workflow.is_main_process
        # `--jobs` beside `--cores` is Snakemake's own sign of a cluster.
        if workflow.is_main_process and workflow.resource_settings.nodes is None:
            for name, value in {"mem_mb": memory_mb() * 3 // 4, "gpu": len(self._gpus)}.items():
                if self._limit(name) is None:
                    workflow.register_resource(name, value)

    def of(self, stage: str, job_of: Callable[[Any], Job]) -> dict[str, Any]:
        """The `resources` of a rule. Each retry asks for more."""
        gpu = int(stage in ON_GPU and bool(self._limit("gpu")))

        def memory(wildcards: Any, threads: int, attempt: int) -> int:
            needed = attempt * self._costs.memory_mb(job_of(wildcards), threads, bool(gpu))
            return min(needed, self._limit("mem_mb") or needed)

        def minutes(wildcards: Any, threads: int, attempt: int) -> int:
            work = MARGIN * self._costs.seconds(job_of(wildcards)) / 60 / threads
            return min(attempt * math.ceil(START_MINUTES + work), MOST_MINUTES)

        return {"mem_mb": memory, "runtime": minutes, "gpu": gpu}

    def environment(self, stage: str, granted: Any) -> AbstractContextManager[dict[str, str]]:
        """A job sees the one GPU that it may use. Without a limit on them, any local job may."""
        free = stage in ON_GPU and self._limit("gpu") is None and not self._on_node
        return self._gpus.lend(free or bool(granted.get("gpu")))

    def _limit(self, name: str) -> int | None:
        limit: int | None = self._limits.get(name).value
        return limit
