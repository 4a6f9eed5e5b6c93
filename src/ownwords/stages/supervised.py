"""Train a model on all training users' dialogues, mixed."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from ownwords.config import Supervised
from ownwords.corpus.episodes import Setting, training_tasks
from ownwords.corpus.prepared import load_users, load_vocabulary
from ownwords.learning.supervised import SupervisedObjective
from ownwords.learning.training import Point, train
from ownwords.models.base import Shape
from ownwords.models.network import Network
from ownwords.stages.common import equip, save_trained
from ownwords.stages.workspace import Workspace


def run(
    space: Workspace,
    *,
    corpus: Path,
    vectors: Path | None,
    setting: Setting,
    architecture: str,
    size: dict[str, Any],
    options: Supervised | None,
    seed: int,
) -> None:
    """Without `options`, the model is left as initialised, for meta-learning to start from."""
    workers, checkpoint = equip(space)
    tasks = training_tasks(load_users(corpus, "train"), setting)
    shape = Shape(words=len(load_vocabulary(corpus)), users=len(tasks), **size)
    network = Network(architecture, shape)
    table = torch.from_numpy(np.load(vectors / "vectors.npy")) if vectors else None
    weights = {k: w.to(workers.device) for k, w in network.initial_weights(seed, table).items()}
    curve: list[Point] = []
    if options:
        weights, curve = train(
            weights,
            SupervisedObjective(network, tasks, load_users(corpus, "valid"), options, seed),
            options,
            workers,
            checkpoint,
            epochs=options.epochs,
            patience=options.patience,
            anneal=options.anneal,
        )
    save_trained(space.out, network, weights, curve)
