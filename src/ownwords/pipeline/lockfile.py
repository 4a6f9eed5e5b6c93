"""Recording a run of Snakemake's in `dvc.lock`, or `dvc exp run` would discard what it computed."""

import hashlib
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import yaml

from ownwords.errors import OwnwordsError, changed_while_running
from ownwords.files import atomic
from ownwords.progress import log

LOCK = Path("dvc.lock")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def commit(memo: Path, params: Path, still_true: Callable[[], bool]) -> None:
    """Unless no file has been touched since the last time, which `memo` remembers."""
    if not (Path(".git").exists() and Path(".dvc").is_dir() and find_spec("dvc")):
        log.info("not recorded: that needs DVC, and a git repository with a .dvc folder")
        return
    earlier = LOCK.read_bytes() if LOCK.exists() else None
    if earlier and memo.exists() and memo.read_text() == _signature(params):
        return
    command = [sys.executable, "-m", "dvc", "commit", "--force", "dvc.yaml"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise OwnwordsError(
            "The results are complete, but `dvc commit` could not record them: "
            f"{' '.join(result.stderr.split())} Mend that and run again; nothing is recomputed."
        )
    signature = _signature(params)
    if not still_true():  # DVC read the files a second after they were checked
        if earlier:
            with atomic(LOCK) as scratch:
                scratch.write_bytes(earlier)
        else:
            LOCK.unlink()
        raise changed_while_running()
    with atomic(memo) as scratch:
        scratch.write_text(signature)


def _signature(params: Path) -> str:
    """Of the lock, the size and time of each file that it covers, and whether DVC has a cache."""
    try:
        stages = yaml.load(LOCK.read_bytes(), _LOADER)["stages"].values()
    except yaml.YAMLError, KeyError, TypeError:
        return "unreadable, which DVC will say"
    named = [
        e["path"] for stage in stages for kind in ("deps", "outs") for e in stage.get(kind, [])
    ]
    roots = [
        params,
        *map(Path, ("dvc.yaml", ".dvcignore", *named)),
        *Path(".dvc").glob("config*"),
    ]
    files = (path for root in roots for path in (root, *root.rglob("*")))
    kept = sorted(path for path in files if "__pycache__" not in path.parts and path.is_file())
    seen = [(str(path), (stat := path.stat()).st_size, stat.st_mtime_ns) for path in kept]
    return hashlib.sha256(
        repr((seen, LOCK.read_bytes(), Path(".dvc/cache").exists())).encode()
    ).hexdigest()
