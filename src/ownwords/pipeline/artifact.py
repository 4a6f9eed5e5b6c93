"""A folder named by a key over all that determines it, so that one which exists is right."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ownwords.corpus.episodes import Shard
from ownwords.pipeline.fingerprint import fingerprint
from ownwords.pipeline.manifest import Source
from ownwords.stages.workspace import STAMP

DATA = Path("data")
SHELF = ".shelf"
WORK = ".work"
"""Snakemake does not know of this folder, so its clean-up after a failure spares checkpoints."""


@dataclass(frozen=True, eq=False)
class Artifact:
    preset: str
    stage: str
    label: str
    arguments: Mapping[str, Any]
    """All that the stage function is told. An `Artifact` among them arrives as its folder."""
    modules: tuple[str, ...]
    """The one with the stage function, then any that the arguments name."""
    shards: int | None = None
    data: Path = DATA
    reads: tuple[Source, ...] = ()
    libraries: Mapping[str, str] = frozendict()
    """Versions to assume in place of those installed."""

    @cached_property
    def parameters(self) -> Any:
        return _walk(self.arguments, _as_json)

    @cached_property
    def code(self) -> dict[str, str]:
        """As it was when the run was planned."""
        found = fingerprint(self.modules)
        return {name: self.libraries.get(name, digest) for name, digest in found.items()}

    @cached_property
    def key(self) -> str:
        identity = [self.stage, self.parameters, self.code]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]

    @cached_property
    def folder(self) -> Path:
        return self.data / self.preset / self.stage / f"{self.label}-{self.key}"

    @cached_property
    def parents(self) -> list[Artifact]:
        leaves: list[Any] = []
        _walk(self.arguments, leaves.append)
        return list(dict.fromkeys(leaf for leaf in leaves if isinstance(leaf, Artifact)))

    @cached_property
    def jobs(self) -> list[Job]:
        if self.shards is None:
            return [Job(self, Shard(0, 1), self.folder)]
        # The count changes no result, so work that has been divided once stays so divided.
        shelved = aside(self.folder, self.data, SHELF)
        begun = min([*self.folder.glob("*-of-*/*")] or shelved.glob("*-of-*/*"), default=None)
        count = int(begun.parent.name.rpartition("-")[2]) if begun else self.shards
        return [
            Job(self, Shard(n, count), self.folder / f"{n + 1}-of-{count}") for n in range(count)
        ]

    def resolved(self) -> Any:
        """The arguments, with the folder of each parent, or the list of its shards' folders."""

        def place(value: Any) -> Any:
            if not isinstance(value, Artifact):
                return value
            return value.folder if value.shards is None else [job.folder for job in value.jobs]

        return _walk(self.arguments, place)


@dataclass(frozen=True)
class Job:
    """The making of an artifact, or of one shard of it."""

    artifact: Artifact
    shard: Shard
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.relative_to(self.artifact.folder.parent).as_posix()

    @property
    def title(self) -> str:
        """For messages."""
        return f"{self.artifact.stage} {self.name.replace(f'-{self.artifact.key}', '')}"

    @property
    def stamp(self) -> Path:
        """How the job was run. It appears together with the job's other files."""
        return self.folder / STAMP

    @property
    def work(self) -> Path:
        return aside(self.folder, self.artifact.data, WORK)

    @property
    def shelved(self) -> Path:
        return aside(self.folder, self.artifact.data, SHELF)

    @property
    def needs(self) -> list[Job]:
        return [job for parent in self.artifact.parents for job in parent.jobs]


def aside(folder: Path, data: Path, place: str) -> Path:
    return data / place / folder.relative_to(data)


def _walk(value: Any, visit: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _walk(item, visit) for key, item in value.items()}
    if isinstance(value, list):
        return [_walk(item, visit) for item in value]
    return visit(value)


def _as_json(value: Any) -> Any:
    if isinstance(value, Artifact):
        return f"{value.stage}/{value.key}"
    if isinstance(value, BaseModel):
        # By name, so that moving a field in the config module changes no key.
        return json.loads(json.dumps(value.model_dump(mode="json"), sort_keys=True))
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
