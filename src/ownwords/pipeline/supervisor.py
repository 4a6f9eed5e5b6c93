"""A job in a process of its own, watched, so that any end of it gets an explanation."""

import logging
import multiprocessing
import os
import shutil
import signal
import threading
import traceback
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from ownwords import progress
from ownwords.config import Config
from ownwords.errors import OwnwordsError
from ownwords.pipeline.artifact import Job
from ownwords.pipeline.execute import execute
from ownwords.pipeline.failures import STOPPED, explained, of_exit_code

FAILED = "Failed: "
"""Begins the last line of the log of a job that is known to have failed."""

# Starting a process collects the others' exit codes, each of which can be read only once.
_PROCESSES = threading.Lock()


def supervise(
    job: Job, config: Config, threads: int, log: Path, environment: Mapping[str, str]
) -> str:
    """Run `job`, and return the cause if it fails."""
    context = multiprocessing.get_context("forkserver")
    # Each child imports the main program again, unless the server already has.
    context.set_forkserver_preload(["ownwords.pipeline.preload", "snakemake.cli"])
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(job, config, threads, log, environment, sender))
    with _PROCESSES, sender:
        process.start()
    cause = ""
    with suppress(EOFError), receiver:
        cause = receiver.recv()
    wait([process.sentinel])
    with _PROCESSES:
        process.join()
    if process.exitcode and not cause:
        cause = of_exit_code(process.exitcode)
    for path in _logs(job, log) if cause else ():
        with suppress(OSError), path.open("a", encoding="utf-8") as file:
            file.write(f"{FAILED}{cause}\n")
    return cause


def cause_in(log: Path) -> str:
    """Why a job that was supervised elsewhere did not finish."""
    last = "".join(log.read_text(encoding="utf-8", errors="replace").splitlines()[-1:])
    return last.removeprefix(FAILED) if last.startswith(FAILED) else STOPPED


def _logs(job: Job, log: Path) -> tuple[Path, Path]:
    """Snakemake empties its log before each attempt, so a copy stays with the checkpoint."""
    return log, job.work / "log"


def _work(
    job: Job,
    config: Config,
    threads: int,
    log: Path,
    environment: Mapping[str, str],
    sender: Connection,
) -> None:
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback from each job on Ctrl-C
    logging.raiseExceptions = False  # a full disk is reported once, and not for each line
    logging.captureWarnings(True)
    try:
        with explained(job):
            job.work.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(*reversed(_logs(job, log)))
            progress.show_progress(*_logs(job, log))
        execute(job, config, threads)
    except OwnwordsError as error:
        sender.send(" ".join(str(error).split()))
    except Exception as error:
        progress.log.exception("%s met an unexpected error", job.title)
        sender.send(" ".join(traceback.format_exception_only(error)[-1].split()))
