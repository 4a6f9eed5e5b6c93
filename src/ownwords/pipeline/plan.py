"""Every artifact of a run, and the parameters that go into each."""

from ownwords.config import Config
from ownwords.pipeline.artifact import Job
from ownwords.pipeline.graph import Graph
from ownwords.pipeline.persona import PersonaStudy

NO_EFFECT_ON_RESULTS = {"shards", "checkpoint_seconds"}


class Plan:
    def __init__(self, config: Config) -> None:
        graph = Graph(config)
        self.config, self.artifacts = config, graph.artifacts
        self.report = graph.add(
            "report",
            config.preset,
            persona=PersonaStudy(graph).plan(),
            parameters=config.model_dump(mode="json", exclude=NO_EFFECT_ON_RESULTS),
            everything=list(graph.artifacts.values()),
        )

    @property
    def jobs(self) -> list[Job]:
        return [job for artifact in self.artifacts.values() for job in artifact.jobs]
