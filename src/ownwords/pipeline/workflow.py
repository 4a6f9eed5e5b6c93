"""What the Snakefile asks of the plan."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from ownwords.errors import OwnwordsError, changed_while_running
from ownwords.params import load_config
from ownwords.pipeline.artifact import DATA, Job
from ownwords.pipeline.costs import Costs
from ownwords.pipeline.plan import Plan
from ownwords.pipeline.prefetch import prefetch_for_nodes
from ownwords.pipeline.record import finish, refuse_overrides_under_dvc
from ownwords.pipeline.resources import Resources
from ownwords.pipeline.shelf import claim, is_whole, take_back
from ownwords.pipeline.supervisor import cause_in, supervise
from ownwords.progress import show_progress
from ownwords.stages.workspace import STAMP

UNEXPLAINED = (
    "\nError: no job's log has a cause. If the lines above have none, see .snakemake/slurm_logs. "
    "Jobs fail there when params.yaml or the code changes during a run; then just run again."
)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (OwnwordsError, OSError) as error:
        sys.exit(f"Error: {error}")  # Snakemake would bury an exception in a traceback


class Run:
    def __init__(self, params: str, workflow: Any, ancient: Callable[[str], str]) -> None:
        """`workflow` and `ancient` are Snakemake's. Its `config` holds only the overrides."""
        self._params, self._workflow, self._ancient = params, workflow, ancient
        self._overrides: Mapping[str, Any] = workflow.config
        _pass_on_own_source()
        with _plain_errors():
            refuse_overrides_under_dvc(self._overrides)
            self.plan = Plan(load_config(Path(params), self._overrides))
            self.config = self.plan.config
            if workflow.is_main_process:
                with suppress(OwnwordsError), claim(self.config.preset):  # not under a running one
                    take_back(self.plan.jobs)
                if notice := self.plan.manifest.notice():
                    print(notice, file=sys.stderr)
        self._jobs = {(job.artifact.stage, job.name): job for job in self.plan.jobs}
        self._resources = Resources(workflow, Costs(self.plan))
        self._forced, self._will_run = cache(self._is_forced), cache(self._is_missing_or_forced)
        self._causes: dict[Job, str] = {}
        self._earlier_logs: dict[Job, int | None] = {}

    def stamps(self) -> list[str]:
        return [job.stamp.as_posix() for job in self._jobs.values()]

    def inputs(self, stage: str) -> Callable[[Any], list[str]]:
        """An input function. Times of files mean nothing here, as `dvc checkout` changes them."""

        def of(wildcards: Any) -> list[str]:
            return [
                # Snakemake would not pass a rerun on through an ancient input.
                job.stamp.as_posix() if self._will_run(job) else self._ancient(job.stamp.as_posix())
                for job in self._job(stage, wildcards).needs
            ]

        return of

    def output(self, stage: str, file: str = STAMP) -> str:
        return (DATA / self.config.preset / stage / "{job}" / file).as_posix()

    def log(self, stage: str, name: str = "{job}") -> str:
        return f"logs/{self.config.preset}/{stage}/{name}.log"

    def resources(self, stage: str) -> dict[str, Any]:
        return self._resources.of(stage, partial(self._job, stage))

    def command(self, arguments: str) -> str:
        """The shell line for `ownwords <arguments>` under this run's parameters."""
        options = ["--params", self._params]
        for key, value in self._overrides.items():
            options += ["--set", f"{key}={json.dumps(value)}"]
        python, rest = (
            text.replace("{", "{{").replace("}", "}}")
            for text in (shlex.quote(sys.executable), shlex.join(options))
        )
        return f"{python} -m ownwords {arguments} {rest} 2>&1 | tee {{log:q}}"

    def lock(self) -> None:
        """Called as the jobs start, so that a dry run works beside a real one."""
        with _plain_errors():
            self._lock = claim(self.config.preset)
            outputs = {
                str(path) for each in self._workflow.dag.needrun_jobs() for path in each.output
            }
            pending = [job for job in self._jobs.values() if job.stamp.as_posix() in outputs]
            self._earlier_logs = {job: self._log_time(job) for job in pending}
            for job in filter(self._forced, pending):
                (job.shelved / STAMP).unlink(missing_ok=True)  # or the job would take it back
            if self._workflow.non_local_exec:
                prefetch_for_nodes(self.config, {job.artifact.stage for job in pending})
            else:  # that is for a cluster's sake, and its timer delays the end by a second
                self._workflow.scheduler.job_rate_limiter = None

    def execute(self, stage: str, wildcards: Any, threads: int, resources: Any) -> None:
        job = self._job(stage, wildcards)
        with self._resources.environment(stage, resources) as environment:
            self._causes[job] = supervise(job, self.config, threads, self._log(job), environment)
        if self._causes[job]:
            raise OwnwordsError(self._causes[job])

    def finish(self, shell: Callable[[str], object]) -> None:
        """A new process plans the run again, to see that nothing has changed while jobs ran."""
        params = Path(self._params)
        with suppress(OwnwordsError):  # that process will give the message
            if not self._earlier_logs and self.config == load_config(params, self._overrides):
                show_progress(Path(self.log("all", "all")))
                print(f"\nThe report is at {finish(self.plan, params)}\n")
                return
        shell(self.command(f"finish --key {self.plan.report.key}"))

    def explain_failures(self) -> None:
        """The last words of a run that failed."""
        lines = []
        for job, earlier in self._earlier_logs.items():
            began = job in self._causes or self._log_time(job) not in (None, earlier)
            if began and not (job.stamp.exists() or is_whole(job.shelved)):
                cause = self._causes.get(job) or cause_in(self._log(job))
                lines.append(f"\nError in {job.title}: {cause} Log: {self._log(job)}")
        print(*lines or [UNEXPLAINED] * self._workflow.non_local_exec, sep="\n", file=sys.stderr)

    def _job(self, stage: str, wildcards: Any) -> Job:
        if (stage, wildcards.job) in self._jobs:
            return self._jobs[stage, wildcards.job]
        if self._workflow.is_main_process:
            raise OwnwordsError(f"These parameters have no {stage} job {wildcards.job}.")
        raise changed_while_running()  # a cluster's job plans the run anew

    def _log(self, job: Job) -> Path:
        return Path(self.log(job.artifact.stage, job.name))

    def _log_time(self, job: Job) -> int | None:
        return self._log(job).stat().st_mtime_ns if self._log(job).exists() else None

    def _is_forced(self, job: Job) -> bool:
        asked = self._workflow.dag_settings  # not yet set while the Snakefile is being read
        named = set(asked.forcerun)
        if asked.forcetargets:
            named |= set(asked.targets)
        return (
            asked.forceall
            or bool(named & {job.artifact.stage, job.stamp.as_posix()})
            or any(map(self._forced, job.needs))
        )

    def _is_missing_or_forced(self, job: Job) -> bool:
        return self._forced(job) or not job.stamp.exists() or any(map(self._will_run, job.needs))


def _pass_on_own_source() -> None:
    """A checkout's jobs run its source, which DVC records, even if another copy is installed."""
    if (source := Path(__file__).parents[2]) == Path("src").absolute():
        os.environ["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(source), os.environ.get("PYTHONPATH")])
        )
