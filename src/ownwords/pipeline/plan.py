"""Every artifact of a run, and the parameters that go into each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ownwords.config import Config
from ownwords.errors import OwnwordsError
from ownwords.methods import phrase, table
from ownwords.pipeline.artifact import DATA, Job
from ownwords.pipeline.fingerprint import LIBRARIES, last_edit
from ownwords.pipeline.graph import Graph, chosen
from ownwords.pipeline.manifest import MANIFEST, Manifest
from ownwords.pipeline.persona import plan_persona
from ownwords.pipeline.phrase import plan_phrase

NO_EFFECT_ON_RESULTS = {"shards", "checkpoint_seconds"}

STUDIES = {
    "persona": (plan_persona, table.SETTINGS, table.METHODS),
    "phrase": (plan_phrase, phrase.SETTINGS, phrase.METHODS),
}


class Plan:
    def __init__(
        self,
        config: Config,
        data: Path = DATA,
        manifest: Path | None = None,
        libraries: Mapping[str, str] = frozendict(),
    ) -> None:
        """With `libraries`, the keys are those that a run under these versions would have."""
        self.last_edit = last_edit()
        recorded = Manifest(manifest or data / config.preset / MANIFEST)
        graph = Graph(config, data, recorded, libraries)
        self.config, self.artifacts, self.manifest = config, graph.artifacts, graph.manifest
        settings = chosen(
            "settings", config.settings, [s for _, own, _ in STUDIES.values() for s in own]
        )
        methods = chosen(
            "methods", config.methods, [m for _, _, own in STUDIES.values() for m in own]
        )
        studies: dict[str, dict[str, Any]] = {}
        for name in chosen("studies", config.studies, STUDIES):
            plan, own_settings, own_methods = STUDIES[name]
            mine = (
                [s for s in settings if s in own_settings],
                [m for m in methods if m in own_methods],
            )
            if all(mine) and (study := plan(graph, *mine)):
                studies[name] = study
        self.studies, self.left_out, self.survey = studies, graph.left_out, graph.survey
        if graph.left_out and not studies:
            raise OwnwordsError(f"There is nothing to run. {' '.join(graph.left_out)}")
        if not studies:
            raise OwnwordsError(
                "None of the chosen `studies` has both one of the `settings` and one of the "
                "`methods`, so there is nothing to run. docs/ lists which belong together."
            )
        self.report = graph.add(
            "report",
            config.preset,
            studies=studies,
            left_out=graph.left_out,
            parameters=config.model_dump(mode="json", exclude=NO_EFFECT_ON_RESULTS),
            everything=list(graph.artifacts.values()),
        )

    @property
    def libraries(self) -> dict[str, str]:
        """The versions that enter the keys."""
        code = (each for artifact in self.artifacts.values() for each in artifact.code.items())
        return {name: version for name, version in sorted(set(code)) if name in LIBRARIES}

    @property
    def jobs(self) -> list[Job]:
        return [job for artifact in self.artifacts.values() for job in artifact.jobs]
