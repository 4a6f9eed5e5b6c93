import plain
import pytest
import tiny
import torch

from ownwords.learning.descent import UNPRUNED, Structure, gradients_of, tracked
from ownwords.learning.meta import Episode, MetaObjective
from ownwords.learning.training import train
from ownwords.methods.table import ALL, METHODS

LAYER = "private.2.weight"
RATE = 0.3  # large, so that the second-order terms matter
SUPPORT, (QUERY,) = tiny.dialogues(3), tiny.dialogues(1, seed=1)


def random_structure(weights, seed, dense_forward=False):
    draws = torch.rand(weights[LAYER].shape, generator=torch.Generator().manual_seed(seed))
    return Structure({LAYER: draws < 0.5}, dense_forward)


def objective(network, structures, adapts=ALL, **options):
    options = tiny.config(meta={"inner": {"learning_rate": RATE}, **options}).meta
    users = {user: tiny.dialogues(3, seed) for seed, user in enumerate(structures)}
    return MetaObjective(network, users, users, structures.get, adapts, options, None, 0)


def meta_gradient(network, weights, structure, order, adapts=ALL):
    meta = objective(network, {"u": structure}, adapts, order=order)
    return meta.contribution(weights, Episode("u", SUPPORT, QUERY, share=1, seed=0))


@pytest.mark.parametrize("method", ["cmaml", "cmaml-unpruned", "paml", "ataml"])
def test_second_order_gradients_match_finite_differences(method):
    network, weights = tiny.model(METHODS[method].model, dropout=0.1)
    structure = random_structure(weights, 0) if METHODS[method].pruned else UNPRUNED
    adapts = METHODS[method].adapts
    exact, rough = (
        meta_gradient(network, weights, structure, order, adapts).gradients
        for order in ("second", "first")
    )
    draw, first_order_errors = torch.Generator().manual_seed(0), []
    for name, weight in weights.items():
        direction = torch.randn(weight.shape, generator=draw, dtype=torch.float64)
        up, down = (
            meta_gradient(
                network, weights | {name: weight + h * direction}, structure, "first", adapts
            )
            for h in (1e-6, -1e-6)
        )
        slope = ((up.loss - down.loss) / 2e-6).item()
        assert (exact[name] * direction).sum().item() == pytest.approx(slope, rel=1e-5, abs=1e-8)
        first_order_errors.append(abs((rough[name] * direction).sum().item() - slope))
    assert max(first_order_errors) > 1e-4


def test_second_order_gradients_hold_in_single_precision():
    single, double = (
        meta_gradient(*tiny.model(double=double), UNPRUNED, "second").gradients
        for double in (False, True)
    )
    torch.testing.assert_close(single, double, check_dtype=False, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("dense_forward", [False, True])
def test_first_order_gradients_equal_a_plain_loop(dense_forward):
    network, weights = tiny.model()
    structure = random_structure(weights, 0, dense_forward)
    mask, adapted = structure.mask[LAYER], weights

    def plain_gradients(weights, streams):
        weights = tracked(weights)
        seen = weights if dense_forward else weights | {LAYER: weights[LAYER] * mask}
        return gradients_of(plain.losses(seen, streams).mean(), weights)

    for part in (SUPPORT[:2], SUPPORT[2:]):
        gradients = plain_gradients(adapted, part)
        gradients[LAYER] = gradients[LAYER] * mask
        adapted = {name: weight - RATE * gradients[name] for name, weight in adapted.items()}
    ours = meta_gradient(network, weights, structure, "first").gradients
    torch.testing.assert_close(ours, plain_gradients(adapted, [QUERY]))
    assert ours[LAYER][~mask].any() == dense_forward


@pytest.mark.parametrize("order", ["first", "second"])
def test_an_edge_moves_only_through_its_owners(order, workers, checkpoint):
    network, weights = tiny.model()
    structures = {user: random_structure(weights, seed) for seed, user in enumerate("abcde")}
    meta = objective(network, structures, order=order, users_per_step=2, weight_decay=0.1)
    history = [weights[LAYER].clone()]
    checkpoint.offer = lambda state: history.append(state["weights"][LAYER].clone())
    train(weights, meta, meta.options, workers, checkpoint, epochs=2, patience=2)
    steps = [*meta.steps(0), *meta.steps(1)]
    for episodes, before, after in zip(steps, history[:-1], history[1:], strict=True):
        owned = torch.stack([structures[each.user].mask[LAYER] for each in episodes]).any(0)
        assert not owned.all()
        assert torch.equal(before != after, owned)  # in spite of momentum and weight decay


def test_an_epoch_has_each_user_once_and_never_the_query_in_the_support():
    meta = objective(tiny.model()[0], dict.fromkeys("abcde", UNPRUNED), users_per_step=2)
    episodes = [episode for step in meta.steps(0) for episode in step]
    assert sorted(episode.user for episode in episodes) == list("abcde")
    for user, support, query, *_ in episodes:
        assert sorted(map(id, [*support, query])) == sorted(map(id, meta.train[user]))
