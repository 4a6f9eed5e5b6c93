"""Every artifact of a run, and the parameters that go into each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from ownwords.config import Config, Generated
from ownwords.corpus.sources import checksums
from ownwords.errors import OwnwordsError
from ownwords.methods.table import METHODS, SETTINGS
from ownwords.pipeline.artifact import Artifact, Job

T = TypeVar("T")

NO_EFFECT_ON_RESULTS = {"shards", "checkpoint_seconds"}


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.artifacts: dict[Path, Artifact] = {}  # parents first
        settings = _chosen("settings", config.settings, SETTINGS)
        methods = _chosen("methods", config.methods, METHODS)
        self._corpus = self._plan_corpus()
        self._vectors = self._plan_vectors()
        runs = {
            setting: {
                name: {seed: self._plan_method(setting, name, seed) for seed in config.seeds}
                for name in methods
            }
            for setting in settings
        }
        evaluations = {
            setting: {
                name: {seed: run["evaluate"] for seed, run in seeds.items()}
                for name, seeds in named.items()
            }
            for setting, named in runs.items()
        }
        scores = self._add(
            "score",
            "persona",
            corpus=self._corpus,
            settings=settings,
            evaluations=evaluations,
            options=config.evaluate,
            resamples=config.resamples,
        )
        self.report = self._add(
            "report",
            config.preset,
            corpus=self._corpus,
            scores=scores,
            runs=runs,
            summaries={name: method.summary for name, method in methods.items()},
            parameters=config.model_dump(mode="json", exclude=NO_EFFECT_ON_RESULTS),
            everything=list(self.artifacts.values()),
        )

    @property
    def jobs(self) -> list[Job]:
        return [job for artifact in self.artifacts.values() for job in artifact.jobs]

    def _add(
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

    def _plan_corpus(self) -> Artifact:
        corpus, vocabulary = self.config.corpus, self.config.vocabulary
        if isinstance(corpus, Generated):
            return self._add("generate", "personas", corpus=corpus, vocabulary=vocabulary)
        return self._add(
            "corpus", corpus.name, checksums=checksums(corpus.name), vocabulary=vocabulary
        )

    def _plan_vectors(self) -> Artifact | None:
        source = self.config.vectors
        if source == "random":
            return None
        return self._add(
            "vectors",
            "words",
            corpus=self._corpus,
            source=source,
            checksums=checksums(source) if source == "glove" else {},
            width=self.config.model.width,
        )

    def _plan_method(self, setting: str, name: str, seed: int) -> dict[str, Artifact]:
        """The artifacts of one method, by stage."""
        config, method, label = self.config, METHODS[name], f"{setting}.{name}.{seed}"
        run = self._plan_training(setting, name, seed)
        personalise: dict[str, Any] = {
            "corpus": self._corpus,
            "model": list(run.values())[-1],
            "shots": SETTINGS[setting].shots,
            "adapts": method.adapts,
            "adapt": config.adapt if method.adapts else None,
            "prune": config.prune if method.pruned else None,
        }
        if method.adapts:
            run["tune"] = self._add("tune", label, **personalise, options=config.tune)
        run["evaluate"] = self._add(
            "evaluate",
            label,
            shards=config.shards.evaluate,
            **personalise,
            dose=run.get("tune"),
            decode=config.decode,
            options=config.evaluate,
        )
        return run

    def _plan_training(self, setting: str, name: str, seed: int) -> dict[str, Artifact]:
        """Algorithm 2, after a supervised start. The last artifact is the trained model."""
        config, schedule, method = self.config, self.config.schedule, METHODS[name]
        module, _, model = method.model.partition(":")
        label = f"{setting}.{model.lower()}.{seed}"  # by model, as methods may share these
        data: dict[str, Any] = {"corpus": self._corpus, "setting": SETTINGS[setting]}
        run = {
            "supervised": self._add(
                "supervised",
                label,
                uses=(module,),
                **data,
                vectors=self._vectors,
                architecture=method.model,
                size=config.model,
                options=None if method.meta and schedule.start == "random" else config.supervised,
                seed=seed,
            )
        }
        if not method.meta:
            return run
        meta = {**data, "adapts": method.adapts, "options": config.meta, "seed": seed}
        run["pretrain"] = self._add(
            "pretrain",
            label,
            module="meta",
            phase="pretrain",
            **meta,
            start=run["supervised"],
            epochs=schedule.pretrain_epochs,
            patience=schedule.pretrain_epochs,
        )
        if method.pruned:
            meta["dense_forward"] = config.prune.applies_to == "inner_gradients"
            meta["masks"] = run["prune"] = self._add(
                "prune",
                label,
                shards=config.shards.prune,
                **data,
                model=run["pretrain"],
                options=config.prune,
            )
        run["joint"] = self._add(
            "joint",
            label,
            module="meta",
            phase="joint",
            **meta,
            start=run["pretrain"],
            epochs=schedule.joint_epochs,
            patience=schedule.patience,
        )
        return run


def _chosen(key: str, names: tuple[str, ...], table: Mapping[str, T]) -> dict[str, T]:
    """The entries that `names` pick, in the table's order."""
    if unknown := [name for name in names if name != "all" and name not in table]:
        raise OwnwordsError(
            f"`{key}` names {', '.join(unknown)}. Choose `all`, or from {', '.join(table)}."
        )
    return {name: entry for name, entry in table.items() if name in names or "all" in names}
