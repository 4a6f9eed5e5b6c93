"""Progress as log lines, which stay readable in a file, or when jobs share a terminal."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

log = logging.getLogger("ownwords")

SECONDS_BETWEEN_LINES = 20


def show_progress(*files: Path) -> None:
    """On the terminal, and at the end of each of `files`."""
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    handlers += [logging.FileHandler(file, encoding="utf-8") for file in files]
    for handler in handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    log.handlers = logging.getLogger("py.warnings").handlers = handlers
    log.setLevel(logging.INFO)


@contextmanager
def speaking_as(name: str) -> Iterator[None]:
    """Begin each line with `name`, to tell jobs apart."""

    def prefix(record: logging.LogRecord) -> bool:
        record.msg = f"[{name}] {record.msg}"
        return True

    log.addFilter(prefix)
    try:
        yield
    finally:
        log.removeFilter(prefix)


class Progress:
    def __init__(self, unit: str, total: int, done: int = 0) -> None:
        self._unit, self._total = unit, total
        self._done = self._done_at_start = done
        self._start = self._last_line = time.monotonic()
        if done:
            log.info("going on from a checkpoint, at %d of %d %s", done, total, unit)

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        if now - self._last_line < SECONDS_BETWEEN_LINES:
            return
        self._last_line = now
        pace = (now - self._start) / (self._done - self._done_at_start)
        minutes = pace * (self._total - self._done) / 60
        log.info("%d of %d %s, %.1f min left", self._done, self._total, self._unit, minutes)
