"""Meta-learn: the rule `pretrain`, and with users' masks the rule `joint`."""

from pathlib import Path

from ownwords.config import Meta
from ownwords.corpus.episodes import Setting, training_tasks
from ownwords.corpus.prepared import load_users
from ownwords.learning.descent import UNPRUNED, Structure
from ownwords.learning.meta import MetaObjective
from ownwords.learning.together import fastest
from ownwords.learning.training import train
from ownwords.models.masks import BLOCKS, load_masks
from ownwords.seeds import derive_seed
from ownwords.stages.common import equip, save_trained
from ownwords.stages.workspace import Workspace
from ownwords.store.model import load_model


def run(
    space: Workspace,
    *,
    phase: str,
    corpus: Path,
    start: Path,
    setting: Setting,
    adapts: tuple[str, ...],
    options: Meta,
    epochs: int,
    patience: int,
    seed: int,
    masks: list[Path] | None = None,
    dense_forward: bool = False,
) -> None:
    workers, checkpoint = equip(space)
    network, weights = load_model(start, workers.device)
    packed = load_masks(masks or [], BLOCKS)

    def structure_of(user: str) -> Structure:
        return Structure.unpack(packed[user], dense_forward, workers.device) if masks else UNPRUNED

    objective = MetaObjective(
        network,
        training_tasks(load_users(corpus, "train"), setting),
        load_users(corpus, "valid"),
        structure_of,
        adapts,
        options,
        setting.shots,
        derive_seed(seed, phase),
    )
    weights, curve = train(
        weights,
        fastest(objective, workers.device),
        options,
        workers,
        checkpoint,
        epochs=epochs,
        patience=patience,
    )
    save_trained(space.out, network, weights, curve)
