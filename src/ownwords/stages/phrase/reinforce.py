"""Train one model of the phrase study."""

from pathlib import Path

from ownwords.config import Reinforce
from ownwords.corpus.dialogue import Split
from ownwords.corpus.logs import Log, encode_log
from ownwords.corpus.prepared import load_dialogues, load_vocabulary
from ownwords.errors import OwnwordsError
from ownwords.learning.reinforce import ReinforceObjective, reinforce
from ownwords.models.base import Shape
from ownwords.models.network import Network
from ownwords.stages.common import equip, save_trained
from ownwords.stages.workspace import Workspace


def run(
    space: Workspace, *, corpus: Path, architecture: str, options: Reinforce, seed: int
) -> None:
    workers, checkpoint = equip(space)
    vocabulary = load_vocabulary(corpus)

    def logs(split: Split) -> list[Log]:
        return [
            encode_log(dialogue, user, vocabulary, options.discount)
            for user, dialogues in enumerate(load_dialogues(corpus, split).values())
            for dialogue in dialogues
        ]

    train, valid = logs("train"), logs("valid")
    if not all(any(any(log.weights) for log in split) for split in (train, valid)):
        raise OwnwordsError(
            "No reply in the training or the validation dialogues has a positive return, so there "
            "is nothing to learn from. Log more of them, or lower `discount` in params.yaml."
        )
    shape = Shape(len(vocabulary), train[-1].user + 1, options.width, 1, options.dropout)
    network = Network(architecture, shape)
    weights = {name: w.to(workers.device) for name, w in network.initial_weights(seed).items()}
    objective = ReinforceObjective(network, train, valid, options.steps_per_epoch, seed)
    save_trained(space.out, network, *reinforce(weights, objective, options, workers, checkpoint))
