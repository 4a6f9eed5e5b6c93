from functools import partial

import numpy as np
import plain
import plain_transformer
import pytest
import tiny
import torch

from ownwords.corpus.batches import make_batch
from ownwords.corpus.vocabulary import END, OWN, PARTNER, SPECIAL
from ownwords.learning.descent import gradients_of, tracked
from ownwords.methods.table import PLAIN_TRANSFORMER, TRANSFORMER
from ownwords.models.base import Shape
from ownwords.models.network import Network


@pytest.mark.parametrize("architecture", [TRANSFORMER, PLAIN_TRANSFORMER])
def test_a_transformer_equals_torchs_layers_run_on_each_turns_own_history(architecture):
    network, weights = tiny.model(architecture)
    weights, streams = tracked(weights), tiny.dialogues(3)
    ours = network.losses(weights, make_batch(streams))
    by_turn = partial(plain_transformer.turn_losses, damped=architecture == TRANSFORMER)
    expected = plain.losses(weights, streams, turn_losses=by_turn)
    torch.testing.assert_close(ours, expected, rtol=1e-5, atol=1e-5)
    gradients = (gradients_of(each.mean(), weights) for each in (ours, expected))
    torch.testing.assert_close(*gradients, rtol=1e-5, atol=1e-5)


def test_the_transformer_learns_to_answer_the_last_message_even_later_than_it_was_trained():
    draw = np.random.default_rng(0)

    def echoes(exchanges):
        words = draw.integers(len(SPECIAL), tiny.WORDS, (8, exchanges))
        return make_batch([np.ravel([(PARTNER, w, OWN, w) for w in row]) for row in words])

    network = Network(TRANSFORMER, Shape(tiny.WORDS, 1, width=32, layers=1, dropout=0))
    weights = tracked(network.initial_weights(0))
    optimiser = torch.optim.Adam(weights.values(), lr=0.008)
    for _ in range(80):
        optimiser.zero_grad()
        network.losses(weights, echoes(6)).mean().backward()
        optimiser.step()
    batch = echoes(12)
    assert network.losses(weights, batch)[batch.targets != END].mean() < 0.2  # a guess has 2.08
