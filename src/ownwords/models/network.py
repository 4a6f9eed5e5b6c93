"""A model apart from its weights, so that a user is a set of tensors, never a copied model."""

import copy
import threading
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.func import functional_call

from ownwords.corpus.batches import Batch
from ownwords.models.base import NO_DROPOUT, DialogueModel, Dropout, Shape, TiedModel

T = TypeVar("T")
M = TypeVar("M", bound=nn.Module)
Weights = dict[str, Tensor]

_SEEDING = threading.Lock()  # building a module draws from the one generator that threads share


class _Caller(nn.Module):
    """Lets `functional_call`, which only calls `forward`, reach any method of a model."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, use: Callable[[Any], Any]) -> Any:
        return use(self.model)


class Skeleton(Generic[M]):
    def __init__(self, build: Callable[[], M]) -> None:
        self._build = build
        with _SEEDING, torch.random.fork_rng([]):
            self._empty = _Caller(build()).to("meta")
        self._local = threading.local()

    def initial_weights(self, seed: int) -> Weights:
        with _SEEDING, torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            return {name: weight.detach() for name, weight in self._build().named_parameters()}

    def run(self, weights: Weights, use: Callable[[M], T]) -> T:
        """Call `use` on the model as it is with `weights`. Safe from several threads at once."""
        if not hasattr(self._local, "caller"):
            # `functional_call` lends the weights to a module, so each thread has its empty own.
            self._local.caller = copy.deepcopy(self._empty)
        named = {f"model.{name}": weight for name, weight in weights.items()}
        result: T = functional_call(self._local.caller, named, (use,), tie_weights=False)
        return result


class Network(Skeleton[DialogueModel]):
    def __init__(self, architecture: str, shape: Shape) -> None:
        """`architecture` names a `DialogueModel` as `module:Class`."""
        kind = resolve_name(architecture)
        super().__init__(partial(kind, shape))
        self.architecture, self.shape, self.stackable = architecture, shape, kind.stackable

    def initial_weights(self, seed: int, vectors: Tensor | None = None) -> Weights:
        def adopt(model: DialogueModel) -> None:
            if vectors is not None and isinstance(model, TiedModel):
                model.words.adopt(vectors)

        weights = super().initial_weights(seed)
        self.run(weights, adopt)
        return weights

    def losses(self, weights: Weights, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """[N] the negative log-likelihood of each target."""
        return self.run(weights, lambda model: model.forward(batch, dropout))

    def dropout(self, seed: int, device: torch.device, rate: float | None = None) -> Dropout:
        """At the model's own rate, unless another is given."""
        rate = self.shape.dropout if rate is None else rate
        return Dropout(rate, torch.Generator(device).manual_seed(seed))


def for_training(weights: Weights) -> Weights:
    """The same values, with recurrent layers' matrices laid out by columns on a CPU.

    The compiled loops read them so, and their gradients come a tenth faster.
    """
    return {
        name: weight.T.contiguous().T
        if weight.is_cpu and name.endswith((".weight_ih", ".weight_hh"))
        else weight
        for name, weight in weights.items()
    }


def device_of(weights: Weights) -> torch.device:
    return next(iter(weights.values())).device
