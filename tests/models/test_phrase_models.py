import math

import numpy as np
import pytest
import tiny
import torch

from ownwords.corpus.batches import make_batch
from ownwords.corpus.vocabulary import OWN, PARTNER
from ownwords.methods.phrase import METHODS
from ownwords.models.perperson import is_personal
from ownwords.models.personalized import PersonalizedDecoder, Proposal

every_method = pytest.mark.parametrize("name", METHODS)
USERS = [2, 0, 2]


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def one(value):
    return torch.tensor([[[value]]])


@pytest.mark.parametrize("on", [False, True])
def test_one_step_matches_a_hand_worked_case(on):
    decoder = PersonalizedDecoder(width=1, users=2)
    weights = {
        "shared.inputs.weight": [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]],  # word, context -> z, r, h
        "shared.gates.weight": [[0.7, 0.8]],
        "shared.candidate.weight": [[0.9]],
        "personal.personal_weight": [[[9], [9], [9]], [[1.1], [1.2], [1.3]]],  # hᵘ, word, hᵍ
        "opens.weight": [[1.4], [1.5]],
        "stays.personal_weight": [[[9], [9]], [[1.6], [1.7]]],
    }
    decoder.load_state_dict({k: torch.tensor(w) for k, w in weights.items()}, strict=False)
    state = Proposal(
        shared=one(0.5), personal=one(0.25), frozen=one(-0.5), last_shared_word=one(2.0)
    )
    advance = decoder.bind(torch.tensor([1]), context=one(1.0))
    proposal, logit = advance(state, one(-1.0), one(on))

    # With the gate on, the shared state and its word are those from before the personal phrase.
    shared, personal, word = (-0.5, 0.25, 2.0) if on else (0.5, 0.5, -1.0)
    update = sigmoid(0.1 * word + 0.4 + 0.7 * shared)
    reset = sigmoid(0.2 * word + 0.5 + 0.8 * shared)
    candidate = math.tanh(0.3 * word + 0.6 + 0.9 * reset * shared)
    expected = [
        update * shared + (1 - update) * candidate,
        sigmoid(1.1 * personal - 1.2 + 1.3 * shared),
        shared,
        word,
        1.6 * 0.25 - 1.7 if on else 1.4 * 0.5 - 1.5,
    ]
    assert [each.item() for each in (*proposal, logit)] == pytest.approx(expected, rel=1e-5)


def test_the_shared_state_freezes_across_a_personal_phrase():
    torch.manual_seed(0)
    decoder, words = PersonalizedDecoder(width=4, users=1), torch.randn(6, 1, 1, 4)
    advance = decoder.bind(torch.tensor([0]), context=torch.randn(1, 1, 4))

    def read(*steps):
        state = decoder.first(torch.ones(1, 1, 4))
        for at, on in steps:
            state, _ = advance(state, words[at], one(on))
        return state

    start, phrase = [(0, False), (1, False)], [(2, True), (3, True), (4, True)]
    assert torch.equal(read(*start, *phrase).shared, read(*start).shared)
    assert not torch.equal(read(*start, *phrase).personal, read(*start).personal)
    assert torch.equal(read(*start, *phrase, (5, False)).shared, read(*start, (5, False)).shared)


@every_method
def test_stepping_word_by_word_scores_a_reply_as_the_batched_pass_does(name):
    network, weights = tiny.model(METHODS[name].model)
    batch = make_batch(tiny.dialogues(3), users=USERS)
    inputs, targets = map(
        batch.by_turn.pad, (batch.stream.flatten()[batch.previous], batch.targets)
    )

    def step_through(model):
        (context, state), scores, gates = model.start(batch), [], []
        for words, following in zip(inputs.split(1, 1), targets.split(1, 1), strict=True):
            log_probabilities, state = model.step(context, state, words)
            scores.append(log_probabilities[:, 0].gather(1, following))
            gates.append(model.gates_of(state, following))
        return (batch.by_turn.unpad(torch.cat(each, 1)) for each in (scores, gates))

    scores, gates = network.run(weights, step_through)
    assert set(gates.tolist()) == ({False, True} if name.startswith("pt-") else {False})
    torch.testing.assert_close(-scores, network.losses(weights, batch._replace(personal=gates)))


@every_method
def test_mixed_users_in_a_batch_score_as_each_does_alone(name):
    network, weights = tiny.model(METHODS[name].model)
    streams = tiny.dialogues(3)
    labels = [stream % 2 == 0 for stream in streams]

    def alone(users):
        cases = zip(streams, users, labels, strict=True)
        return torch.cat(
            [network.losses(weights, make_batch([s], users=[u], personal=[p])) for s, u, p in cases]
        )

    mixed = network.losses(weights, make_batch(streams, users=USERS, personal=labels))
    torch.testing.assert_close(mixed, alone(USERS))
    assert torch.allclose(mixed, alone([1, 1, 1])) == (name in ("st-s2s", "st-hred"))


@every_method
def test_a_turn_sees_the_messages_before_it_and_no_later_one(name):
    network, weights = tiny.model(METHODS[name].model)

    def losses(*stream):
        return network.losses(weights, make_batch([np.array(stream)], users=[0]))

    first = losses(PARTNER, 4, 5, OWN, 6, PARTNER, 7, OWN, 8)
    torch.testing.assert_close(first[:2], losses(PARTNER, 4, 5, OWN, 6))
    assert first[2] != losses(PARTNER, 4, 9, OWN, 6, PARTNER, 7, OWN, 8)[2]
    assert first[2] != losses(PARTNER, 4, 5, OWN, 6, PARTNER, 9, OWN, 8)[2]


def test_hred_equals_a_loop_over_messages():
    network, weights = tiny.model(METHODS["st-hred"].model)
    batch, user = (
        make_batch([np.array([PARTNER, 4, 5, 6, OWN, 7, PARTNER, 8, 9, OWN, 5])], users=[0]),
        torch.tensor([0]),
    )

    def both(model):
        embedded = model.embedding.bind(user)(batch.stream)
        ends = [
            model.encoder.words(embedded[:, a:b], user)[:, -1] for a, b in [(0, 4), (4, 6), (6, 9)]
        ]
        states = model.encoder.messages(torch.stack(ends, 1), user)
        return model.encoder(embedded, batch), states[0, [0, 2]]

    torch.testing.assert_close(*network.run(weights, both))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("s2s", {"embedding", "encoder", "policy", "decoder", "omega", "output"}),
        ("st-e-s2s", {"policy", "decoder", "omega", "output"}),
        ("st-hred", set()),
        ("pt-hred", {"decoder"}),
    ],
)
def test_each_method_keeps_personal_what_the_paper_says(name, parts):
    _, weights = tiny.model(METHODS[name].model)
    assert {key.split(".")[0] for key in weights if is_personal(key)} == parts
    assert any(not is_personal(key) for key in weights) == (name != "s2s")
