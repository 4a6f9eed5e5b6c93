"""Running one job, so that its folder appears whole or not at all."""

import platform
import shutil

from filelock import FileLock

from ownwords.config import Config
from ownwords.errors import changed_while_running
from ownwords.files import flush, write_json
from ownwords.pipeline.artifact import Artifact, Job
from ownwords.pipeline.attempts import timed
from ownwords.pipeline.failures import explained
from ownwords.pipeline.fingerprint import closure, fingerprint_again, load, version
from ownwords.pipeline.machine import hardware, peak_mb
from ownwords.pipeline.manifest import MANIFEST
from ownwords.pipeline.shelf import link, take_back
from ownwords.progress import speaking_as
from ownwords.stages.workspace import STAMP, Workspace


def execute(job: Job, config: Config, threads: int) -> None:
    """Run `job` unless it has been run. A checkpoint from an earlier attempt is taken up."""
    work = job.work
    with explained(job):
        work.mkdir(parents=True, exist_ok=True)
        # A job can outlive the Snakemake that started it; its successor then waits for it.
        with FileLock(work.with_name(f"{work.name}.lock")):
            take_back([job])
            if not job.stamp.exists():
                checkpoint, seconds = work / "checkpoint.pt", config.checkpoint_seconds
                _make(job, Workspace(work / "out", checkpoint, seconds, threads, job.shard))
            shutil.rmtree(work, ignore_errors=True)


def execute_with_ancestors(job: Job, config: Config, threads: int) -> None:
    if not job.stamp.exists():
        for needed in job.needs:
            execute_with_ancestors(needed, config, threads)
        execute(job, config, threads)


def _make(job: Job, space: Workspace) -> None:
    artifact, resumed = job.artifact, space.checkpoint.exists()
    shutil.rmtree(space.out, ignore_errors=True)
    space.out.mkdir(parents=True)
    with timed(job.work) as attempts, speaking_as(job.title):
        stage = load(artifact.modules)
        _require_as_planned(artifact)
        stage.run(space, **artifact.resolved())
        _require_as_planned(artifact)
    files = [path for path in sorted(space.out.rglob("*")) if path.is_file()]
    stamp = {
        "stage": artifact.stage,
        "name": job.name,
        "key": artifact.key,
        "parameters": artifact.parameters,
        **attempts[-1],
        "resumed": resumed,
        "earlier_attempts": attempts[:-1] if resumed else [],
        "threads": space.threads,
        "peak_mb": peak_mb(),
        "hardware": hardware(),
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ["ownwords", *sorted(closure(artifact.modules)[1])]},
        "files": {path.relative_to(space.out).as_posix(): path.stat().st_size for path in files},
    }
    for path in files:
        flush(path)
    write_json(space.out / STAMP, stamp)
    # The shelf first, as Snakemake deletes the stamp of a job that it believes to have failed.
    link(space.out, job.shelved)
    shutil.rmtree(job.folder, ignore_errors=True)
    job.folder.parent.mkdir(parents=True, exist_ok=True)
    space.out.rename(job.folder)


def _require_as_planned(artifact: Artifact) -> None:
    if fingerprint_again(artifact.modules) != artifact.code:
        raise changed_while_running()
    for source in artifact.reads:
        source.verify(artifact.data / artifact.preset / MANIFEST)
