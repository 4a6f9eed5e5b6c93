from collections import Counter

import numpy as np
import pytest
import tiny
import torch

from ownwords.corpus.batches import make_batch
from ownwords.corpus.vocabulary import OWN, PARTNER, Vocabulary
from ownwords.decoding.sampling import sample
from ownwords.decoding.templates import Slot, fill
from ownwords.methods.phrase import METHODS

HISTORY = [PARTNER, 4, 5, OWN]
OPTIONS = [[6, 7], [8, 9], [10, 4]]


@pytest.mark.parametrize("allowed", [[0, 1, 2], [0], [1], [2]])
def test_a_template_takes_its_likeliest_allowed_value_and_scores_its_own_words(allowed):
    network, weights = tiny.model(METHODS["hred"].model)

    def losses(option):
        stream = np.array([*HISTORY, 11, *OPTIONS[option], 5])
        return network.losses(weights, make_batch([stream], users=[1]))

    best = min(allowed, key=lambda option: losses(option)[1:3].sum())
    slot = Slot(torch.tensor(OPTIONS), torch.tensor([[option in allowed for option in range(3)]]))
    batch = make_batch([np.array(HISTORY)], users=[1])
    score, chosen = network.run(weights, lambda m: fill(m.step, *m.start(batch), [11, slot, 5]))
    assert [each.item() for each in chosen] == [best]
    assert score.item() == pytest.approx(-losses(best)[[0, 3, 4]].sum().item())


@pytest.mark.parametrize("name", ["pt-hred", "st-hred"])
def test_words_and_gates_are_drawn_as_often_as_the_batched_pass_says(name):
    network, weights = tiny.model(METHODS[name].model, words=6)
    weights["output.bias"][0, : OWN + 1] = -50  # what sampling rules out has no weight anyway
    batch, generator = make_batch([np.array(HISTORY)], users=[1]), torch.Generator().manual_seed(0)
    options = 4000, 2, generator, Vocabulary("ab")
    drawn = network.run(weights, lambda model: sample(model, *model.start(batch), *options))
    counts = Counter((reply.text, reply.personal) for (reply,) in drawn)
    assert len(counts) == (16 if name == "pt-hred" else 4)
    for (text, gates), count in counts.items():
        stream = np.array(HISTORY + Vocabulary("ab").numbers(text))
        labelled = make_batch([stream], users=[1], personal=[np.array([False] * 4 + list(gates))])
        expected = (-network.losses(weights, labelled)[:2].sum()).exp().item()
        assert count / 4000 == pytest.approx(expected, abs=0.025)
