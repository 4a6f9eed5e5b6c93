"""The time that a job took, over all its attempts."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ownwords.files import read_json, write_json

SECONDS_BETWEEN_NOTES = 10

Attempt = dict[str, float]


@contextmanager
def timed(work: Path) -> Iterator[list[Attempt]]:
    """The earlier attempts, and after the block this one too.

    A killed process cannot say how long it ran, so the time is noted as it passes.
    """
    path, ended = work / "attempts.json", threading.Event()
    attempts: list[Attempt] = []
    with suppress(OSError, ValueError):
        attempts = read_json(path)
    began, processor_began = time.time(), time.process_time()

    def so_far() -> Attempt:
        processor = time.process_time() - processor_began
        return {"began": began, "seconds": time.time() - began, "processor_seconds": processor}

    def note() -> None:
        while not ended.wait(SECONDS_BETWEEN_NOTES):
            with suppress(OSError):  # the job itself will report a full disk
                write_json(path, [*attempts, so_far()])

    (thread := threading.Thread(target=note, daemon=True)).start()
    try:
        yield attempts
    finally:
        ended.set()
        thread.join()
    attempts.append(so_far())
