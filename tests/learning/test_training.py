import plain
import pytest
import tiny
import torch

from ownwords.errors import OwnwordsError
from ownwords.learning.adam import adam_step, zero_moments
from ownwords.learning.checkpoint import Checkpoint, for_each
from ownwords.learning.descent import clip_in_place, gradients_of, tracked
from ownwords.learning.supervised import SupervisedObjective
from ownwords.learning.training import combined, train
from ownwords.learning.workers import Workers

USERS = {user: tiny.dialogues(3, seed) for seed, user in enumerate("abc")}


class Killed(Exception):
    pass


def supervised(dropout=0.2, **options):
    network, weights = tiny.model(dropout=dropout, double=False)
    options = tiny.config(supervised={"dialogues_per_step": 4, **options}).supervised
    return weights, SupervisedObjective(network, USERS, USERS, options, seed=0), options


def kill_after(checkpoint, saves):
    countdown = iter(range(saves - 1))

    class Dying(Checkpoint):
        def offer(self, state):
            super().offer(state)
            if next(countdown, None) is None:
                raise Killed

    return Dying(checkpoint.path, 0)


@pytest.mark.parametrize("piece", [3, 100])
def test_adam_and_clipping_equal_torchs(workers, monkeypatch, piece):
    monkeypatch.setattr("ownwords.learning.adam.PIECE", piece)
    draw = torch.Generator().manual_seed(0)
    ours = {"w": torch.randn(4, 3, generator=draw)}
    theirs, moments = torch.nn.Parameter(ours["w"].clone()), zero_moments(ours)
    optimiser = torch.optim.AdamW([theirs], lr=0.1, weight_decay=0.05)
    for scale in (0.1, 5, 0.2, 3):
        gradients = {"w": scale * torch.randn(4, 3, generator=draw)}
        theirs.grad = gradients["w"].clone()
        torch.nn.utils.clip_grad_norm_([theirs], 2)
        optimiser.step()
        clip_in_place(gradients, 2)
        adam_step(ours, gradients, moments, 0.1, 0.05, {}, workers)
        torch.testing.assert_close(ours["w"], theirs.detach())


def test_the_parts_of_a_step_add_up_to_the_gradient_of_its_mean_loss():
    weights, objective, _ = supervised(dropout=0, parts=3)
    parts = objective.steps(0)[0]
    step = combined(objective.contribution(weights, part) for part in parts)
    weights, streams = tracked(weights), [each.stream for part in parts for each in part.examples]
    loss = plain.losses(weights, streams, both_speakers=True).mean()
    torch.testing.assert_close((step.loss, step.gradients), (loss, gradients_of(loss, weights)))


@pytest.mark.parametrize("steps", [1, 3, 5, 9])
def test_training_killed_at_any_step_goes_on_to_the_same_result(steps, workers, checkpoint):
    schedule = {"epochs": 3, "patience": 3, "anneal": True}
    unbroken = train(*supervised(), Workers(1), Checkpoint(checkpoint.path, 1e9), **schedule)
    with pytest.raises(Killed):
        train(*supervised(), workers, kill_after(checkpoint, steps), **schedule)
    assert checkpoint.load(None)["step"] == steps
    weights, curve = train(*supervised(), workers, checkpoint, **schedule)
    torch.testing.assert_close(weights, unbroken[0], rtol=0, atol=0)
    assert curve == unbroken[1]


def test_training_stops_when_patience_runs_out_and_returns_the_best_epoch(workers, checkpoint):
    weights, objective, options = supervised()
    scores, seen = iter([9, 10, 7, 8, 7.5, 1]), []

    def validate(weights, _):
        seen.append({name: weight.clone() for name, weight in weights.items()})
        return next(scores)

    objective.validate = validate
    best, _ = train(weights, objective, options, workers, checkpoint, epochs=9, patience=2)
    assert len(seen) == 5
    torch.testing.assert_close(best, seen[2], rtol=0, atol=0)


def test_a_loss_that_is_not_a_number_stops_training(workers, checkpoint):
    weights, objective, options = supervised()
    weights["gate.bias"][0] = torch.nan
    with pytest.raises(OwnwordsError, match=r"training loss became nan.*learning_rate"):
        train(weights, objective, options, workers, checkpoint, epochs=1, patience=1)


def test_work_over_users_goes_on_where_it_was_killed(workers, checkpoint):
    with pytest.raises(Killed):
        for_each("users", "abcde", str.upper, list.append, [], workers, kill_after(checkpoint, 2))
    assert for_each("users", "abcde", str, list.append, [], workers, checkpoint) == list("ABcde")
