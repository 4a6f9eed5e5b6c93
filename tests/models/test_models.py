import numpy as np
import plain
import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st

from ownwords.corpus.batches import Shortlist, make_batch
from ownwords.corpus.vocabulary import OWN, PARTNER, SPECIAL, turns
from ownwords.learning.descent import gradients_of, tracked
from ownwords.methods.table import (
    CMAML,
    CMAML_MINUS,
    METHODS,
    PLAIN_TRANSFORMER,
    SEQ2SEQ,
    SPEAKER,
)
from ownwords.models.base import Dropout, Shape
from ownwords.models.network import Network

every_model = pytest.mark.parametrize(
    "architecture", sorted({PLAIN_TRANSFORMER, *(m.model for m in METHODS.values() if m.model)})
)


@pytest.mark.parametrize("architecture", [SEQ2SEQ, CMAML, CMAML_MINUS])
@pytest.mark.parametrize("both_speakers", [False, True])
@pytest.mark.parametrize("double", [False, True])  # single precision runs on other kernels
def test_loss_and_gradients_equal_a_plain_per_turn_model(
    architecture, both_speakers, double, monkeypatch
):
    monkeypatch.setattr("ownwords.corpus.batches.BAND_LENGTHS", (3, 5))  # so that there are several
    network, weights = tiny.model(architecture, double=double)
    weights, streams = tracked(weights), tiny.dialogues(3)
    ours = network.losses(weights, make_batch(streams, both_speakers=both_speakers))
    expected = plain.losses(weights, streams, both_speakers)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(*(gradients_of(each.mean(), weights) for each in (ours, expected)))


@every_model
@given(seed=st.integers(0, 1000), data=st.data())
def test_no_target_sees_a_later_word(architecture, seed, data):
    network, weights = tiny.model(architecture)
    (stream,) = tiny.dialogues(1, seed)
    at = data.draw(st.sampled_from(np.flatnonzero(stream >= len(SPECIAL)).tolist()))
    changed = stream.copy()
    changed[at] = stream[at] + 1 if stream[at] + 1 < tiny.WORDS else len(SPECIAL)
    batches = [make_batch([each], both_speakers=True) for each in (stream, changed)]
    before, after = (
        network.run(weights, lambda m, b=b: m.outputs(b, lambda x: x)) for b in batches
    )
    earlier = batches[0].previous < at
    torch.testing.assert_close(before[earlier], after[earlier], rtol=0, atol=1e-12)
    assert not torch.allclose(before[~earlier], after[~earlier])


@every_model
@given(seed=st.integers(0, 1000))
def test_a_turns_score_does_not_depend_on_its_batch(architecture, seed):
    network, weights = tiny.model(architecture)
    streams = tiny.dialogues(3, seed)
    alone = torch.cat([network.losses(weights, make_batch([stream])) for stream in streams])
    torch.testing.assert_close(network.losses(weights, make_batch(streams)), alone)


@every_model
def test_stepping_word_by_word_scores_a_reply_as_the_batched_pass_does(architecture):
    network, weights = tiny.model(architecture)
    batch = make_batch(tiny.dialogues(3))
    inputs = batch.by_turn.pad(batch.stream.flatten()[batch.previous])

    def step_through(model):
        (context, state), steps = model.start(batch), []
        for words in inputs.split(1, dim=1):
            log_probabilities, state = model.step(context, state, words)
            steps.append(log_probabilities)
        return batch.by_turn.unpad(torch.cat(steps, 1))

    stepped = -network.run(weights, step_through).gather(1, batch.targets[:, None])[:, 0]
    torch.testing.assert_close(stepped, network.losses(weights, batch))


def test_speaker_gives_an_unseen_user_the_mean_embedding():
    network, weights = tiny.model(SPEAKER)
    weights["newcomer"].zero_()
    streams = tiny.dialogues(1)
    unseen = network.losses(weights, make_batch(streams))
    assert not torch.allclose(network.losses(weights, make_batch(streams, users=[1])), unseen)
    weights["users"] = weights["users"].mean(0).repeat(3, 1)
    torch.testing.assert_close(network.losses(weights, make_batch(streams, users=[1])), unseen)


def test_speaker_training_moves_only_that_users_embedding():
    network, weights = tiny.model(SPEAKER)
    weights, batch = tracked(weights), make_batch(tiny.dialogues(1), users=[1], both_speakers=True)
    gradients = gradients_of(network.losses(weights, batch).sum(), weights)
    assert gradients["users"].any(1).tolist() == [False, True, False]
    assert not gradients["newcomer"].any()


def test_cmaml_has_the_published_size_at_width_300():
    weights = Network(CMAML, Shape(17_800, 1, 300, 4, 0.2)).initial_weights(0)
    shapes = [tuple(weights[f"private.{layer}.weight"].shape) for layer in (0, 2, 4, 6)]
    assert shapes == [(600, 600), (500, 600), (400, 500), (300, 400)]
    assert sum(w.numel() for w in weights.values()) == pytest.approx(10.7e6, rel=0.015)
    assert 0.15 < (weights["private.0.weight"].abs() > 0.075).float().mean() < 0.25


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.2, torch.Generator().manual_seed(0))(torch.ones(100_000))
    assert (dropped == 0).float().mean() == pytest.approx(0.2, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_turns_are_found_whoever_opens_and_however_often_a_side_speaks():
    starts, lengths = turns(np.array([OWN, 5, OWN, 6, 7, PARTNER, 8, OWN], dtype=np.int32))
    assert (starts.tolist(), lengths.tolist()) == ([0, 2, 7], [2, 3, 1])


@every_model
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu(architecture):
    network, weights = tiny.model(architecture)
    streams, on_gpu = tiny.dialogues(3), {name: w.cuda() for name, w in weights.items()}
    losses = network.losses(on_gpu, make_batch(streams, "cuda"))
    torch.testing.assert_close(losses.cpu(), network.losses(weights, make_batch(streams)))


def test_a_shortlist_estimates_the_softmaxs_denominator_without_bias():
    network, weights = tiny.model(words=300)
    batch = make_batch(tiny.dialogues(1, words=300))
    lists = [Shortlist.draw(batch.targets, 300, 8, seed) for seed in range(300)]
    assert max(len(each.words) for each in lists) < 100
    inverse = [network.losses(weights, batch._replace(shortlist=each)).exp() for each in lists]
    exact = network.losses(weights, batch)
    torch.testing.assert_close(torch.stack(inverse).mean(0), exact.exp(), rtol=0.02, atol=0)
    whole = batch._replace(shortlist=Shortlist.draw(batch.targets, 300, 300, 0))
    torch.testing.assert_close(network.losses(weights, whole), exact)
