"""The artifacts of a run, as they are being planned."""

from pathlib import Path
from typing import Any

from ownwords.config import Config
from ownwords.pipeline.artifact import Artifact


class Graph:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.artifacts: dict[Path, Artifact] = {}  # parents first

    def add(
        self,
        stage: str,
        label: str,
        *,
        module: str | None = None,
        uses: tuple[str, ...] = (),
        shards: int | None = None,
        **arguments: Any,
    ) -> Artifact:
        """Methods that need the same artifact get the same one."""
        modules = (f"ownwords.stages.{module or stage}", *uses)
        artifact = Artifact(self.config.preset, stage, label, arguments, modules, shards)
        return self.artifacts.setdefault(artifact.folder, artifact)
