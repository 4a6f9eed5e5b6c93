"""The artifacts of a run, as they are being planned."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ownwords.config import ChatFile, Config, Generated
from ownwords.corpus.chats.log import ChatLog
from ownwords.errors import OwnwordsError
from ownwords.pipeline.artifact import WORK, Artifact
from ownwords.pipeline.manifest import Manifest, Source
from ownwords.pipeline.survey import Survey


class Graph:
    def __init__(
        self, config: Config, data: Path, manifest: Manifest, libraries: Mapping[str, str]
    ) -> None:
        self.config, self._data, self.manifest, self._libraries = config, data, manifest, libraries
        self.left_out: list[str] = []  # what the corpus cannot support, and why
        self.artifacts: dict[Path, Artifact] = {}  # parents first

    def add(
        self,
        stage: str,
        label: str,
        *,
        module: str | None = None,
        uses: tuple[str, ...] = (),
        shards: int | None = None,
        reads: tuple[Source, ...] = (),
        **arguments: Any,
    ) -> Artifact:
        """Methods that need the same artifact get the same one."""
        preset, modules = self.config.preset, (f"ownwords.stages.{module or stage}", *uses)
        artifact = Artifact(
            preset, stage, label, arguments, modules, shards, self._data, reads, self._libraries
        )
        return self.artifacts.setdefault(artifact.folder, artifact)

    @cached_property
    def corpus(self) -> Artifact:
        corpus, vocabulary, chats = self.config.corpus, self.config.vocabulary, self.config.chats
        if isinstance(corpus, ChatFile):
            source = self.manifest.file(path := Path(corpus.path))
            if not source.identity:
                raise OwnwordsError(f"Cannot read the chat log {path}: No such file or directory.")
            file = ChatLog.of(path, source.identity["checksum"], chats)
            given: dict[str, Any] = {"vocabulary": vocabulary, "least_users": chats.least_users}
            return self.add("chats", "own", reads=(source,), file=file, **given)
        if isinstance(corpus, Generated):
            return self.add("generate", "personas", corpus=corpus, vocabulary=vocabulary)
        source = self.manifest.data_set(corpus.name)
        return self.add(
            "corpus", corpus.name, reads=(source,), checksums=source.identity, vocabulary=vocabulary
        )

    @cached_property
    def survey(self) -> Survey | None:
        """Of a chat log. The other corpora support the whole comparison."""
        if not isinstance(self.config.corpus, ChatFile):
            return None
        cache = self._data / WORK / "surveys" / f"{self.corpus.key}.json"
        take = partial(Survey.of, self.corpus.arguments["file"], cache)
        return Survey(*self.manifest.noted(self.corpus.key, take))


def of_stage(
    runs: dict[str, dict[str, dict[int, dict[str, Artifact]]]], stage: str
) -> dict[str, Any]:
    return {
        setting: {
            name: {seed: run[stage] for seed, run in seeds.items() if stage in run}
            for name, seeds in methods.items()
        }
        for setting, methods in runs.items()
    }


def check(key: str, names: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise OwnwordsError(f"`{key}` names {', '.join(unknown)}. Choose from {', '.join(known)}.")


def chosen(key: str, names: Collection[str], known: Collection[str]) -> list[str]:
    """Those that `names` pick, in the order of `known`."""
    check(key, names, ["all", *known])
    return [name for name in known if name in names or "all" in names]
