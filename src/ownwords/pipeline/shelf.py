"""A second link to every finished job, so that no work is lost or done twice.

`data/<preset>/` must hold just the current artifacts, and DVC removes from it whatever it has not
recorded. The shelf is outside DVC's view.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout

from ownwords.errors import OwnwordsError
from ownwords.files import read_json
from ownwords.pipeline.artifact import DATA, SHELF, WORK, Job, aside
from ownwords.stages.workspace import STAMP


def is_whole(folder: Path) -> bool:
    """Whether a job's folder has every file that its stamp lists, at the size listed."""
    try:
        files = read_json(folder / STAMP)["files"]
        return all((folder / name).stat().st_size == size for name, size in files.items())
    except OSError, ValueError:
        return False


def take_back(jobs: Iterable[Job]) -> None:
    """Restore what is wanted again. A damaged job that is not on the shelf counts as not done."""
    for job in jobs:
        if not is_whole(job.folder):
            if is_whole(job.shelved):
                link(job.shelved, job.folder)
            else:
                job.stamp.unlink(missing_ok=True)


def set_aside(preset: str, wanted: Iterable[Path]) -> None:
    """Leave the artifacts of other parameters or code on the shelf alone."""
    for artifact in set((DATA / preset).glob("*/*/")) - set(wanted):
        for folder in (stamp.parent for stamp in artifact.rglob(STAMP)):
            if not is_whole(shelved := aside(folder, DATA, SHELF)):
                link(folder, shelved)  # it came by `dvc pull` or `dvc checkout`
        shutil.rmtree(artifact)


def claim(preset: str, data: Path = DATA) -> FileLock:
    """The right to run `preset` here. It ends with the process, so a crash leaves no stale lock."""
    (data / WORK).mkdir(parents=True, exist_ok=True)
    lock = FileLock(data / WORK / f"{preset}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OwnwordsError(
            f"The preset `{preset}` is already being run in this folder. Wait for that run, or "
            "stop it; the next one goes on from where it was."
        ) from None
    return lock


def link(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    # The stamp goes last, as it says that the rest is there.
    for path in sorted(source.rglob("*"), key=lambda path: path.name == STAMP):
        if path.is_file():
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            try:
                copy.hardlink_to(path)
            except OSError:  # a file system without hard links
                shutil.copyfile(path, copy)
