"""Each fast path against the plain implementation, or against the loop that it replaces."""

from functools import partial

import numpy as np
import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st

from ownwords.bench import plain
from ownwords.corpus.batches import Bands, Shortlist, make_batch
from ownwords.corpus.episodes import chunks
from ownwords.decoding.beam import write_replies
from ownwords.learning import pruning
from ownwords.learning.adam import zero_moments
from ownwords.learning.descent import UNPRUNED, Structure, gradients_of, tracked
from ownwords.learning.meta import MetaObjective
from ownwords.learning.personal import Personaliser
from ownwords.learning.together import Together
from ownwords.learning.training import combined, take_step
from ownwords.methods.table import ALL, METHODS
from ownwords.models.lstm import Lstm
from ownwords.models.network import for_training

CONFIG = tiny.config(meta={"inner": {"learning_rate": 0.3}, "learning_rate": 0.01})
USERS = {str(seed): tiny.dialogues(count, seed) for seed, count in enumerate([4, 1, 6, 2, 3])}
MODELS = sorted({method.model for method in METHODS.values() if method.model})
cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def structure_of(weights, user, dense_forward=False):
    draw = torch.Generator().manual_seed(int(user))
    layers = pruning.private_layers(weights)
    masks = {name: torch.rand(weights[name].shape, generator=draw) < 0.7 for name in layers}
    return Structure({k: m.to(weights[k].device) for k, m in masks.items()}, dense_forward)


def in_pairs(streams):
    return [plain.turns_of(pair) for pair in chunks(streams, 2)]


def assert_same(weights, model, **tolerance):
    theirs = {name: model.get_parameter(model.name(name)).detach().float() for name in weights}
    torch.testing.assert_close(weights, theirs, **tolerance)


@given(
    st.lists(st.integers(1, 40), min_size=1, max_size=5),
    st.sampled_from([4, 12, 36]),
    st.sampled_from([0.1, 1, 30]),
)
def test_the_compiled_lstm_equals_torchs(lengths, width, scale):
    torch.manual_seed(0)
    ours, theirs = Lstm(3, width), torch.nn.LSTM(3, width).double()
    theirs.load_state_dict({f"{name}_l0": each for name, each in ours.state_dict().items()})
    inputs = (scale * torch.randn(sum(lengths), 3)).requires_grad_()
    first, probe = (
        torch.randn(len(lengths), width, requires_grad=True),
        torch.randn(sum(lengths), width),
    )
    rows = zip(inputs.double().split(lengths), first.double()[:, None], strict=True)
    expected = torch.cat([theirs(row, (state, 0 * state))[0] for row, state in rows])
    found = ours(inputs, Bands.of(np.array(lengths), "cpu"), first)
    assert "Ragged" in found.grad_fn.name()
    results = [
        [out, *torch.autograd.grad((out * probe).sum(), [inputs, first, *layer.parameters()])]
        for out, layer in ((found, ours), (expected, theirs))
    ]
    torch.testing.assert_close(*results, rtol=1e-4, atol=2e-5 * max(scale, 1), check_dtype=False)


def test_a_weight_that_is_no_number_stays_so():
    network, weights = tiny.model(double=False)
    weights["encoder.0.weight_hh"][0, 0] = torch.nan
    assert network.losses(tracked(weights), make_batch(USERS["0"])).isnan().all()


@pytest.mark.parametrize("architecture", MODELS)
@pytest.mark.parametrize("sampled", [False, True])
def test_the_kernels_give_the_losses_and_gradients_of_double_precision(
    architecture, sampled, monkeypatch
):
    monkeypatch.setattr("ownwords.models.table.WORDS_AT_ONCE", 7)
    batch, found = make_batch(tiny.dialogues(3, words=40), users=[0, 1, -1]), []
    if sampled:
        batch = batch._replace(shortlist=Shortlist.draw(batch.targets, 40, 4, 0))
    for double in (False, True):
        network, weights = tiny.model(architecture, words=40, double=double)
        weights["words.bias"][batch.targets[0]] = -200  # its probability rounds to zero
        losses = network.losses(weights := tracked(for_training(weights)), batch)
        found.append(
            (losses, gradients_of(losses @ torch.linspace(-1, 2, len(losses)).to(losses), weights))
        )
    torch.testing.assert_close(*found, rtol=1e-4, atol=2e-5, check_dtype=False)


def test_a_meta_step_equals_the_plain_one(workers):
    network, weights = tiny.model(double=False)
    model, structures = plain.Plain(weights).double(), partial(structure_of, weights)
    objective = MetaObjective(network, USERS, {}, structures, ALL, CONFIG.meta, None, 0)
    (episodes,), ours = objective.steps(0), for_training(weights)
    take_step(ours, zero_moments(ours), objective, episodes, CONFIG.meta, workers)
    users = [
        (in_pairs(e.support), plain.turns_of([e.query]), structures(e.user).mask) for e in episodes
    ]
    plain.meta_step(model, torch.optim.Adam(model.parameters(), 0.01), users, CONFIG.meta)
    assert_same(ours, model, rtol=0, atol=1e-4)  # each weight has moved by about 0.01


def test_retraining_and_adaptation_equal_the_plain_ones_and_spare_the_shared_weights():
    network, weights = tiny.model(double=False)
    weights, support, options = for_training(weights), USERS["2"], CONFIG.prune
    model, structure = plain.Plain(weights).double(), structure_of(weights, 0)
    expected = plain.adapted(model, in_pairs(support), options.learning_rate, {}, options.l1)
    assert_same(pruning.retrain(network, weights, support, options), expected)
    clipped = CONFIG.adapt.model_copy(update={"clip": 0.1})
    passes = Personaliser(network, weights, ALL, clipped, None).passes(support, structure, 0.5)
    for count, personal in [*zip(range(3), passes, strict=False)]:
        expected = plain.adapted(model, in_pairs(support) * count, 0.5, structure.mask, clip=0.1)
        assert_same(personal.stored, expected)


@pytest.mark.parametrize("seed", range(4))
def test_beam_search_equals_the_plain_one(seed):
    network, weights = tiny.model(seed=seed)
    weights["words.bias"][0] -= 2 * seed  # longer and longer replies
    options = CONFIG.decode.model_copy(
        update={"beam": 5, "max_words": 9, "length_penalty": seed / 3}
    )
    batch, model = make_batch(USERS["0"]), plain.Plain(weights)
    ours = network.run(weights, partial(write_replies, batch=batch, options=options))
    assert ours == [
        plain.reply(model, turn.history, options) for turn in plain.turns_of(USERS["0"])
    ]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=cuda)])
@pytest.mark.parametrize(
    ("name", "dense_forward"),
    [
        *((name, False) for name in ("cmaml", "cmaml-minus", "paml", "ataml", "speaker-f")),
        ("cmaml", True),
    ],
)
def test_users_together_equal_users_in_a_loop(name, dense_forward, device):
    network, weights = tiny.model(METHODS[name].model)
    users = USERS | {"9": [np.concatenate(USERS["2"])] * 2}  # longer than a span

    def on(weights):
        structures = partial(structure_of, weights, dense_forward=dense_forward)
        return MetaObjective(
            network, users, {}, structures, METHODS[name].adapts, CONFIG.meta, None, 0
        )

    (episodes,), moved = on(weights).steps(0), {k: w.to(device) for k, w in weights.items()}
    expected = combined(on(weights).contribution(weights, each) for each in episodes)
    found = Together(on(moved)).contribution(moved, episodes)
    torch.testing.assert_close(found, expected, check_device=False)


def test_users_together_get_dropout_of_their_own_that_the_seed_decides():
    network, weights = tiny.model(dropout=0.3, double=False)
    loop = MetaObjective(network, USERS, {}, lambda _: UNPRUNED, ALL, CONFIG.meta, None, 0)
    episode = loop.steps(0)[0][0]._replace(share=1)
    alone, twice, again = (
        Together(loop).contribution(weights, [episode] * n).loss for n in (1, 2, 2)
    )
    assert twice == again
    assert not torch.isclose(twice, 2 * alone)
