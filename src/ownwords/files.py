"""Writing files so that a crash never leaves half of one."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ownwords.errors import OwnwordsError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds, and vanishes if not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """To the disk itself, so that the file outlasts a crash of the machine."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def require_new(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise OwnwordsError(f"{folder} exists already. Name a new folder, or remove that one.")
    if folder.is_mount() or folder == Path.cwd():  # neither can be replaced in one step
        raise OwnwordsError(f"{folder} is in use as it is. Name a new folder inside it.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """As `atomic`, for a folder that is not there yet, or is empty."""
    require_new(folder := folder.resolve())
    scratch = folder.with_name(f".{folder.name}.{os.getpid()}.partial")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        scratch.replace(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_json(path: Path, value: Any) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
