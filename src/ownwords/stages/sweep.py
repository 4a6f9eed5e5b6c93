"""The points of one method's curves, on the first fold of one shard of the evaluation users."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ownwords.config import Adapt, Decode, Edges, Prune
from ownwords.corpus.dialogue import Split
from ownwords.corpus.episodes import hold_out
from ownwords.corpus.prepared import load_dialogues, load_vocabulary
from ownwords.corpus.vocabulary import Stream
from ownwords.files import read_json
from ownwords.learning.checkpoint import for_each
from ownwords.learning.personal import Dose, Personal, Personaliser
from ownwords.learning.pruning import retrain, select_edges
from ownwords.metrics.rows import POINTS, Row
from ownwords.models.masks import prunable_edges
from ownwords.stages.common import equip
from ownwords.stages.heldout import answered_turns
from ownwords.stages.pruner import pruner_for
from ownwords.stages.workspace import Workspace
from ownwords.store.model import load_model
from ownwords.voices.weights import WeightsVoice

ALL_DIALOGUES = float("inf")


def run(
    space: Workspace,
    *,
    corpus: Path,
    model: Path,
    dose: Path,
    shots: int | None,
    adapts: tuple[str, ...],
    adapt: Adapt,
    edges: Edges | None,
    population: Path | None,
    decode: Decode,
    split: Split,
    support_sizes: Sequence[int],
    passes: Sequence[int],
    thresholds: Sequence[float],
) -> None:
    workers, checkpoint = equip(space)
    network, shared = load_model(model, workers.device)
    pruner = pruner_for(edges, population, workers.device) if edges else None
    personaliser = Personaliser(network, shared, adapts, adapt, pruner)
    chosen = Dose(**read_json(dose / "dose.json"))
    users, vocabulary = load_dialogues(corpus, split), load_vocabulary(corpus)
    prune = edges if isinstance(edges, Prune) else None  # the others have no threshold

    def points(support: Sequence[Stream]) -> Iterator[tuple[str, float, Personal]]:
        for size in support_sizes:
            yield "support", size, personaliser.fit(support[:size], chosen)
        retrained = retrain(network, shared, support, prune) if prune else None
        structure = (
            select_edges(retrained, prune)
            if retrained and prune
            else personaliser.structure(support)
        )
        models = personaliser.passes(support, structure, chosen.learning_rate)
        for count, personal in zip(range(max(*passes, chosen.passes) + 1), models, strict=False):
            if count in passes:
                yield "passes", count, personal
            if count == chosen.passes:
                yield "support", ALL_DIALOGUES, personal
        if retrained and prune:
            for threshold in thresholds:
                structure = select_edges(
                    retrained, prune.model_copy(update={"threshold": threshold})
                )
                yield "threshold", threshold, personaliser.adapted(support, structure, chosen)

    def work(user: str) -> list[Row]:
        support, query = hold_out(users[user], 0, shots)
        rows = []
        for curve, x, personal in points([vocabulary.encode(each.messages) for each in support]):
            point = {"curve": curve, "x": x, "user": user, "dialogue": 0, "density": None}
            if curve == "threshold":
                point["density"] = float(prunable_edges(personal.structure.pack()).mean())
            voice = WeightsVoice(network, personal.weights(), vocabulary, decode)
            rows += [point | turn for turn in answered_turns(voice, query)]
        return rows

    found: list[Row] = []
    mine = space.shard.of(list(users))
    found = for_each("users", mine, work, list.extend, found, workers, checkpoint)
    POINTS.save(space.out, found)
