"""A model apart from its weights, so that a user is a set of tensors, never a copied model."""

import copy
import threading
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.func import functional_call

from ownwords.corpus.batches import Batch
from ownwords.models.base import NO_DROPOUT, DialogueModel, Dropout, Shape, TiedModel

T = TypeVar("T")
Weights = dict[str, Tensor]


class _Caller(nn.Module):
    """Lets `functional_call`, which only calls `forward`, reach any method of a model."""

    def __init__(self, model: DialogueModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, use: Callable[[DialogueModel], Any]) -> Any:
        return use(self.model)


class Network:
    def __init__(self, architecture: str, shape: Shape) -> None:
        """`architecture` names a `DialogueModel` as `module:Class`."""
        self.architecture, self.shape = architecture, shape
        self._build: Callable[[Shape], DialogueModel] = resolve_name(architecture)
        self._skeleton = _Caller(self._build(shape)).to("meta")
        self._local = threading.local()

    def initial_weights(self, seed: int, vectors: Tensor | None = None) -> Weights:
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            model = self._build(self.shape)
        if vectors is not None and isinstance(model, TiedModel):
            model.words.adopt(vectors)
        return {name: weight.detach() for name, weight in model.named_parameters()}

    def run(self, weights: Weights, use: Callable[[DialogueModel], T]) -> T:
        """Call `use` on the model as it is with `weights`. Safe from several threads at once."""
        if not hasattr(self._local, "caller"):
            # `functional_call` lends the weights to a module, so each thread has its empty own.
            self._local.caller = copy.deepcopy(self._skeleton)
        named = {f"model.{name}": weight for name, weight in weights.items()}
        result: T = functional_call(self._local.caller, named, (use,), tie_weights=False)
        return result

    def losses(self, weights: Weights, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """[N] the negative log-likelihood of each target."""
        return self.run(weights, lambda model: model.forward(batch, dropout))

    def dropout(self, seed: int, device: torch.device) -> Dropout:
        return Dropout(self.shape.dropout, torch.Generator(device).manual_seed(seed))


def device_of(weights: Weights) -> torch.device:
    return next(iter(weights.values())).device
