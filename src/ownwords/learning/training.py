"""The one training loop. An `Objective` says what a step is made of."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple, Protocol, TypedDict, TypeVar

import torch
from torch import Tensor

from ownwords.config import Optimiser
from ownwords.errors import diverged
from ownwords.learning.adam import Moments, adam_step, zero_moments
from ownwords.learning.checkpoint import Checkpoint
from ownwords.learning.descent import clip_in_place
from ownwords.learning.workers import Workers
from ownwords.models.network import Weights, for_training
from ownwords.progress import Progress, log

Task = TypeVar("Task")

POINTS_PER_EPOCH = 10


class Contribution(NamedTuple):
    """A task's share of a step: the losses, and the gradients, add up to those of the step."""

    loss: Tensor
    gradients: Weights
    owned: Weights  # masks of the entries that the task may move, where it may not move all


class Objective(Protocol[Task]):
    def steps(self, epoch: int) -> Sequence[Sequence[Task]]:
        """The tasks of each step. They carry their seeds, so the position is the random state."""

    def contribution(self, weights: Weights, task: Task) -> Contribution: ...

    def validate(self, weights: Weights, workers: Workers) -> float:
        """Lower is better. For a dialogue model, perplexity on the validation users."""


class Point(TypedDict):
    epoch: float
    train_loss: float
    validation: float | None


class _State(TypedDict):
    step: int
    weights: Weights
    moments: Moments
    best: Weights
    losses: list[Tensor]  # since the last point of the curve
    curve: list[Point]


def perplexity(totals: Iterable[tuple[float, float]]) -> float:
    """From (summed loss, targets) pairs; infinite for a model that has diverged."""
    loss, targets = map(sum, zip(*totals, strict=True))
    return math.exp(loss / targets) if loss / targets < 700 else math.inf


def combined(contributions: Iterable[Contribution]) -> Contribution:
    """Summed in the order given, so that the rounding is the same however many threads ran."""
    rest = iter(contributions)
    loss, gradients, owned = next(rest)
    for other in rest:
        loss = loss + other.loss
        for name, gradient in gradients.items():
            gradient.add_(other.gradients[name])
        owned = {name: mask | other.owned[name] for name, mask in owned.items()}
    return Contribution(loss, gradients, owned)


def take_step(
    weights: Weights,
    moments: Moments,
    objective: Objective[Task],
    tasks: Sequence[Task],
    optimiser: Optimiser,
    workers: Workers,
    pace: float = 1,
) -> Tensor:
    """Move `weights` in place, at `pace` times the learning rate, and return the loss."""
    step = combined(workers.map(partial(objective.contribution, weights), tasks))
    clip_in_place(step.gradients, optimiser.clip)
    rate = optimiser.learning_rate * pace
    adam_step(weights, step.gradients, moments, rate, optimiser.weight_decay, step.owned, workers)
    return step.loss


def train(
    weights: Weights,
    objective: Objective[Task],
    optimiser: Optimiser,
    workers: Workers,
    checkpoint: Checkpoint | None,
    *,
    epochs: int,
    patience: int,
    anneal: bool = False,
) -> tuple[Weights, list[Point]]:
    """The weights of the epoch that validated best, and the learning curve.

    With `anneal`, the learning rate falls in a straight line to zero at the end of `epochs`.
    """
    weights = for_training(_copy(weights))
    state = _State(
        step=0, weights=weights, moments=zero_moments(weights), best={}, losses=[], curve=[]
    )
    if checkpoint:
        state = checkpoint.load(state, workers.device)
    weights, per_epoch = state["weights"], len(objective.steps(0))
    progress = Progress("steps", epochs * per_epoch, state["step"])
    while state["step"] < epochs * per_epoch and _epochs_since_best(state["curve"]) < patience:
        epoch, done = divmod(state["step"], per_epoch)
        for position, tasks in enumerate(objective.steps(epoch)[done:], done + 1):
            pace = 1 - anneal * state["step"] / (epochs * per_epoch)
            loss = take_step(weights, state["moments"], objective, tasks, optimiser, workers, pace)
            state["step"] += 1
            state["losses"].append(loss)
            if position == per_epoch or position % math.ceil(per_epoch / POINTS_PER_EPOCH) == 0:
                _add_point(state, state["step"] / per_epoch)
            if position == per_epoch:
                _end_epoch(state, objective.validate(weights, workers))
            if checkpoint:
                checkpoint.offer(state)
            progress.advance()
    return state["best"], state["curve"]


def _copy(weights: Weights) -> Weights:
    # Sorted, as sums over the weights must round alike wherever the weights came from.
    return {
        name: weights[name].clone(memory_format=torch.contiguous_format) for name in sorted(weights)
    }


def _add_point(state: _State, epoch: float) -> None:
    loss = torch.stack(state["losses"]).mean().item()
    _require_finite("training loss", loss, epoch)
    state["losses"].clear()
    state["curve"].append(Point(epoch=epoch, train_loss=loss, validation=None))


def _end_epoch(state: _State, score: float) -> None:
    point = state["curve"][-1]
    _require_finite("validation score", score, point["epoch"])
    point["validation"] = score
    log.info("epoch %d: loss %.3f, validation %.4g", point["epoch"], point["train_loss"], score)
    if _epochs_since_best(state["curve"]) == 0:
        state["best"].clear()  # first, as a large model has no room for both
        state["best"] = _copy(state["weights"])


def _epochs_since_best(curve: list[Point]) -> int:
    scores = [point["validation"] for point in curve if point["validation"] is not None]
    return len(scores) - 1 - scores.index(min(scores)) if scores else 0


def _require_finite(what: str, value: float, epoch: float) -> None:
    if not math.isfinite(value):
        problem = f"The {what} became {value} at epoch {epoch:.2f}"
        raise diverged(problem, "this stage's `learning_rate`")
