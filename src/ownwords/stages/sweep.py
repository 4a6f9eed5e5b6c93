"""The points of one method's curves, on the first fold of one shard of the evaluation users."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ownwords.config import Adapt, Decode, Prune
from ownwords.corpus.dialogue import Split
from ownwords.corpus.episodes import hold_out
from ownwords.corpus.prepared import load_users, load_vocabulary
from ownwords.corpus.vocabulary import Stream
from ownwords.files import read_json
from ownwords.learning.checkpoint import for_each
from ownwords.learning.descent import UNPRUNED
from ownwords.learning.personal import Dose, Personal, Personaliser
from ownwords.learning.pruning import retrain, select_edges
from ownwords.metrics.rows import POINTS, Row
from ownwords.models.masks import prunable_edges
from ownwords.stages.common import equip
from ownwords.stages.heldout import answered_turns
from ownwords.stages.workspace import Workspace
from ownwords.store import load_model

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
    prune: Prune | None,
    decode: Decode,
    split: Split,
    support_sizes: Sequence[int],
    passes: Sequence[int],
    thresholds: Sequence[float],
) -> None:
    workers, checkpoint = equip(space)
    network, shared = load_model(model, workers.device)
    personaliser = Personaliser(network, shared, adapts, adapt, prune)
    chosen = Dose(**read_json(dose / "dose.json"))
    users, vocabulary = load_users(corpus, split), load_vocabulary(corpus)

    def points(support: Sequence[Stream]) -> Iterator[tuple[str, float, Personal]]:
        for size in support_sizes:
            yield "support", size, personaliser.fit(support[:size], chosen)
        retrained = retrain(network, shared, support, prune) if prune else None
        structure = select_edges(retrained, prune) if retrained and prune else UNPRUNED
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
        for curve, x, personal in points(support):
            point = {"curve": curve, "x": x, "user": user, "dialogue": 0, "density": None}
            if curve == "threshold":
                point["density"] = float(prunable_edges(personal.structure.pack()).mean())
            turns = answered_turns(network, personal.weights(), query, vocabulary, decode)
            rows += [point | turn for turn in turns]
        return rows

    found: list[Row] = []
    mine = space.shard.of(list(users))
    POINTS.save(space.out, for_each("users", mine, work, list.extend, found, workers, checkpoint))
