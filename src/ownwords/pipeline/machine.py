"""What this computer has."""

import os
import platform
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

VISIBLE = "CUDA_VISIBLE_DEVICES"


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    found = f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores"
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        found += f", {torch.cuda.get_device_name()}"
    return found


def memory_mb() -> int:
    """The machine's, or its container's."""
    size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):
        size = min(size, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return size >> 20


def peak_mb() -> int:
    """The most memory that this process has held, or one that it started."""
    if sys.platform == "win32":
        return 0
    import resource

    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(each).ru_maxrss for each in whose)
    return peak >> (20 if sys.platform == "darwin" else 10)


class Gpus:
    """The visible cards, lent so that jobs share one only when there are more jobs than cards."""

    def __init__(self) -> None:
        self._jobs = dict.fromkeys(_cards(), 0)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._jobs)

    @contextmanager
    def lend(self, wanted: bool) -> Iterator[dict[str, str]]:
        """The environment in which a job sees its own card, or none."""
        if not (wanted and self._jobs):
            yield {VISIBLE: ""}
            return
        with self._lock:
            card = min(self._jobs, key=self._jobs.__getitem__)
            self._jobs[card] += 1
        try:
            yield {VISIBLE: card}
        finally:
            with self._lock:
                self._jobs[card] -= 1


def _cards() -> list[str]:
    if VISIBLE in os.environ:
        return [card for card in os.environ[VISIBLE].split(",") if card not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return [] if answer.returncode else answer.stdout.split()
