"""Why a job failed, in words that say what to do."""

import errno
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from ownwords.errors import OwnwordsError
from ownwords.pipeline.artifact import SHELF, Job

GO_ON = "run again: it goes on from its last checkpoint"
LESS_MEMORY = f"Give it more, or run fewer jobs and threads at once, and {GO_ON}."
STOPPED = (
    "It was stopped from outside: cancelled, or past its time or its memory. On a cluster, the "
    f"scheduler's log in .snakemake/slurm_logs says which. Mend that, and {GO_ON}."
)

# Libraries written in C++ or Rust keep only the text of such errors.
NO_SPACE = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
NO_MEMORY = ("MemoryError", "can't allocate memory", "out of memory")


@contextmanager
def explained(job: Job) -> Iterator[None]:
    """Turn a lack of disk or memory, however a library reports it, into a plain error."""
    try:
        yield
    except Exception as error:
        text, data = _chain(error), job.artifact.data
        if any(sign in text for sign in NO_SPACE):
            raise OwnwordsError(
                f"The disk that holds {data} is full, so `{job.artifact.stage}` cannot write. Free "
                f"some space, as by deleting {data / SHELF}, and {GO_ON}."
            ) from error
        if any(sign in text for sign in NO_MEMORY) and not isinstance(error, OwnwordsError):
            raise OwnwordsError(
                f"`{job.artifact.stage}` ran out of memory. {LESS_MEMORY}"
            ) from error
        raise


def of_exit_code(code: int) -> str:
    """For a process that ended without a word."""
    if code == -signal.SIGKILL:
        return f"It was killed, most likely for running out of memory. {LESS_MEMORY}"
    how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    return f"Its process ended early ({how}). If that was no fault, {GO_ON}."


def _chain(error: BaseException | None) -> str:
    if error is None:
        return ""
    return f"{type(error).__name__}: {error}\n{_chain(error.__cause__ or error.__context__)}"
