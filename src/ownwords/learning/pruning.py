"""Finding one user's private structure."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ownwords.config import Prune
from ownwords.corpus.vocabulary import Stream
from ownwords.errors import diverged
from ownwords.learning.descent import Structure, descend, support_batches
from ownwords.models.network import Network, Weights, device_of

DIVERGED = 1e3  # trained weights are of order 1


def algorithm_1(layers: Sequence[Tensor], threshold: float, whole_nodes: bool) -> list[Tensor]:
    """The edges kept in each of `layers` [nodes above, nodes below], given from the input up.

    With `whole_nodes`, as in the authors' code, every edge between two kept nodes stays.
    """
    kept = [torch.ones_like(layers[-1], dtype=torch.bool)]  # the output layer stays whole
    for layer in reversed(layers[:-1]):
        nodes = kept[0].any(0)[:, None]  # N_k: those that feed a kept edge
        edges = nodes & (layer.abs() > threshold)
        kept.insert(0, nodes & edges.any(0) if whole_nodes else edges)
    return kept


def private_layers(weights: Weights) -> list[str]:
    """The names of the private network's matrices, from the input up."""
    names = [name for name in weights if name.startswith("private.") and name.endswith(".weight")]
    return sorted(names, key=lambda name: int(name.split(".")[1]))


def retrain(
    network: Network, weights: Weights, support: Sequence[Stream], options: Prune
) -> Weights:
    """The whole model trained on one user, with L1 on the private network."""
    batches = support_batches(support, options.dialogues_per_step, device_of(weights))
    l1 = dict.fromkeys(private_layers(weights), options.l1)
    weights = descend(network, weights, batches * options.passes, options.learning_rate, l1=l1)
    if not all(weights[name].abs().max() < DIVERGED for name in l1):
        raise diverged("Retraining before pruning blew up the weights", "`prune.learning_rate`")
    return weights


def select_edges(retrained: Weights, options: Prune) -> Structure:
    names = private_layers(retrained)
    kept = algorithm_1(
        [retrained[name] for name in names], options.threshold, options.unit == "node"
    )
    return Structure(dict(zip(names, kept, strict=True)), options.applies_to == "inner_gradients")


def prune(
    network: Network, weights: Weights, support: Sequence[Stream], options: Prune
) -> Structure:
    """Eq. 3. Only the structure survives; the retrained weights are dropped."""
    return select_edges(retrain(network, weights, support, options), options)
