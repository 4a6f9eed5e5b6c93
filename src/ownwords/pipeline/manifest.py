"""Which data a preset's artifacts were made from.

The record travels with the artifacts, so that their keys are known where the data is not.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ownwords.corpus import sources
from ownwords.corpus.hub import folder_checksums
from ownwords.errors import OwnwordsError
from ownwords.files import read_json, sha256, write_json

MANIFEST = "sources.json"

Checksums = dict[str, str]


class Source(NamedTuple):
    """Files from outside the pipeline."""

    name: str
    identity: Checksums  # what enters a key; for a download, its pinned checksums
    files: Checksums  # of the files themselves, if they have been seen
    fetch: Callable[[], Checksums]  # those that a job would read now

    def verify(self, manifest: Path) -> None:
        if self.files and self.fetch() != self.files:
            raise OwnwordsError(
                f"`{self.name}` is missing, or is not the data that this run was planned on. If it "
                f"changed just now, run again. If the results came by `dvc pull`, put the same "
                f"files in place, or delete {manifest} to start over from those at hand."
            )


class Manifest:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.absent: list[str] = []  # what is known from the record alone
        self._recorded: dict[str, Any] = {}
        self._used: dict[str, Source] = {}
        self._notes: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self._recorded = read_json(path)

    def data_set(self, name: str) -> Source:
        return self._source(
            name,
            partial(sources.local_checksums, name),
            partial(_fetched, name),
            sources.pinned(name),
        )

    def model(self, name: str) -> Source:
        """One on the hub has no files, and is known by its name."""
        read = partial(folder_checksums, name)
        return self._source(name, read, read, {})

    def file(self, path: Path) -> Source:
        read = partial(_of_file, path)
        return self._source(path.as_posix(), read, read, {})

    def noted(self, key: str, compute: Callable[[], Any]) -> Any:
        """What planning works out from the data."""
        self._notes[key] = self._recorded.get("notes", {}).get(key) or compute()
        return self._notes[key]

    def used(self) -> dict[str, dict[str, Any]]:
        """The record of this run alone."""
        used = {
            name: {
                "identity": each.identity,
                "files": each.files or sources.downloaded(name),
                "download": name in sources.DATA_SETS and each.identity == sources.pinned(name),
            }
            for name, each in self._used.items()
            if each.identity
        }
        return {"sources": used, "notes": self._notes}

    def save(self) -> None:
        """What this run did not use stays, for the day that its parameters come back."""
        record = {part: self._recorded.get(part, {}) | new for part, new in self.used().items()}
        if record != self._recorded:
            write_json(self.path, record)

    def notice(self) -> str:
        if not self.absent:
            return ""
        return f"Not at hand: {', '.join(self.absent)}. Going by the checksums in {self.path}."

    def _source(
        self,
        name: str,
        at_hand: Callable[[], Checksums],
        fetch: Callable[[], Checksums],
        pinned: Checksums,
    ) -> Source:
        """Files at hand decide. Equal files keep the identity under which they were recorded."""
        if name not in self._used:
            files, known = at_hand(), self._recorded.get("sources", {}).get(name)
            outdated = known and known["download"] and known["identity"] != pinned
            if known and not outdated and files in ({}, known["files"]):
                self.absent += [name] * (not files and not known["download"])
                self._used[name] = Source(name, known["identity"], known["files"], fetch)
            else:
                self._used[name] = Source(name, files or pinned, files, fetch)
        return self._used[name]


def _fetched(name: str) -> Checksums:
    return {key: sha256(path) for key, path in sources.locate(name).items()}


def _of_file(path: Path) -> Checksums:
    try:
        return {"checksum": sha256(path)}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise OwnwordsError(f"Cannot read the chat log {path}: {error.strerror}.") from error
