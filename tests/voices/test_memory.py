import math
from functools import partial
from itertools import product

import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st

from ownwords.config import Decode
from ownwords.corpus.batches import make_batch
from ownwords.corpus.dialogue import Dialogue, Message
from ownwords.corpus.vocabulary import UNKNOWN, Vocabulary
from ownwords.learning.descent import gradients_of, tracked
from ownwords.methods.table import CMAML, TRANSFORMER
from ownwords.models.clues import Clues
from ownwords.models.gate import GateShape
from ownwords.models.recall import Recall
from ownwords.voices.memory import MemoryVoice

SHARED = Vocabulary("i like my dog you tea".split())
RARE = ["zorro", "Zorro", "quux"]

texts = st.lists(st.sampled_from([*SHARED.words, *RARE]), min_size=1, max_size=4).map(" ".join)
histories = st.lists(st.builds(Message, texts, st.booleans()), max_size=3)
supports = st.lists(
    st.builds(lambda h, t: talk(*h, Message(t, True)), histories, texts), max_size=3
)


def talk(*messages):
    """Plain texts alternate, the partner's first."""
    said = (m if isinstance(m, Message) else Message(m, n % 2 == 1) for n, m in enumerate(messages))
    return Dialogue("someone", (), tuple(said))


def stranger(seed=0, architecture=CMAML, **decode):
    """With a gate that copies readily, and differently at each place."""
    recall = Recall(*tiny.model(architecture, seed, words=len(SHARED)), GateShape(8, 4, 3))
    gate = {name: 2 * w.double() for name, w in recall.gate.initial_weights(seed).items()}
    gate["of_state.weight"] *= 30
    gate["source.2.bias"][0] -= 2
    options = Decode(**{"beam": 2, "max_words": 3, "length_penalty": 0, "no_repeat": 0} | decode)
    return MemoryVoice(recall, gate, options, SHARED, recall.remember([]))


def distributions(voice, messages, vocabulary=None):
    """[targets, words] over the user's replies, and the words that came."""
    vocabulary = vocabulary or voice.vocabulary.extended(messages)
    dialogue = voice.recall.read(vocabulary.encode(messages))
    clues = Clues(voice.memory, dialogue.slots, len(SHARED))
    parts = [
        (choice.distribution(query, clues.slots.words, len(vocabulary)), targets)
        for choice, query, targets in voice.recall.choices(voice.gate, clues, dialogue)
    ]
    return tuple(map(torch.cat, zip(*parts, strict=True)))


@given(supports, histories, texts)
def test_the_mixed_distribution_sums_to_one(support, history, reply):
    mixed, _ = distributions(stranger().extended(support), [*history, Message(reply, True)])
    assert (mixed >= 0).all()
    torch.testing.assert_close(mixed.sum(1), torch.ones_like(mixed[:, 0]))


@given(supports, histories, texts, texts, texts, histories)
def test_it_depends_neither_on_the_word_being_predicted_nor_on_any_later(
    support, history, begun, one, other, later
):
    voice = stranger().extended(support)
    words = voice.vocabulary.extended([Message(" ".join(RARE), True)])
    versions = [[Message(f"{begun} {one}", True)], [Message(f"{begun} {other}", True), *later]]
    first, second = (distributions(voice, [*history, *each], words)[0] for each in versions)
    alike = sum(len(m.text.split()) + 1 for m in [*history, Message(begun, True)] if m.own)
    torch.testing.assert_close(first[:alike], second[:alike])


@given(supports, histories, texts)
def test_a_loss_is_that_of_the_distribution_with_all_rare_words_as_one(support, history, reply):
    voice, messages = stranger().extended(support), [*history, Message(reply, True)]
    mixed, targets = distributions(voice, messages)
    rare = mixed[:, UNKNOWN] + mixed[:, len(SHARED) :].sum(1)
    expected = [
        rare[n] if word >= len(SHARED) else mixed[n, word] for n, word in enumerate(targets)
    ]
    losses = voice.losses(messages)
    assert sum(each.loss for each in losses) == pytest.approx(-sum(map(math.log, expected)))
    assert [each.targets for each in losses] == [len(m.text.split()) + 1 for m in messages if m.own]


def test_a_rare_word_that_only_one_user_has_said_is_impossible_for_another():
    nobody = stranger()
    one = nobody.extended([talk("you", "my dog zorro")])
    other = nobody.extended([talk("my dog zorro", "my dog")])  # only their partner said it
    words, asked = one.vocabulary, talk("you like", "my dog").messages
    (zorro,) = words.numbers("zorro")
    assert (distributions(one, asked, words)[0][:, zorro] > 0).all()
    for voice in (other, nobody):
        assert (distributions(voice, asked, words)[0][:, zorro] == 0).all()
        assert "zorro" not in voice.vocabulary.words


def test_a_rare_word_can_be_copied_from_the_dialogue_once_it_has_been_said():
    messages = talk("you", "i", "quux", "tea").messages
    quux = distributions(stranger(), messages)[0][:, len(SHARED)]
    assert (quux > 0).tolist() == [False, False, True, True]


def test_with_nothing_to_copy_it_is_the_shared_model():
    voice, messages = stranger(), [Message("i like tea", True)]
    weights = voice.recall.shared
    shared = voice.recall.network.losses(weights, make_batch([SHARED.encode(messages)]))
    assert voice.losses(messages)[0].loss == pytest.approx(shared.sum().item())


@given(supports, supports)
def test_extending_a_memory_equals_building_it_at_once(first, second):
    nobody = stranger()
    shared = {name: weight.clone() for name, weight in (nobody.recall.shared | nobody.gate).items()}
    stepwise, whole = nobody.extended(first).extended(second), nobody.extended(first + second)
    assert stepwise.vocabulary.words == whole.vocabulary.words
    assert all(map(torch.equal, stepwise.memory, whole.memory, strict=True))
    torch.testing.assert_close(whole.recall.shared | whole.gate, shared, rtol=0, atol=0)
    assert not len(nobody.memory.words)


def test_a_memory_holds_the_users_replies_and_nothing_of_their_partners():
    voice = stranger().extended([talk("you quux", "i like", "tea", "zorro"), talk("tea", "my")])
    assert voice.vocabulary.decode(voice.memory.words) == "i like <end> zorro <end> my <end>"
    assert voice.memory.dialogue.tolist() == [0, 0, 0, 0, 0, 1, 1]


def test_scores_do_not_depend_on_how_many_queries_are_asked_at_once(monkeypatch):
    voice = stranger().extended([talk("you", "i like my dog")])
    messages = talk("tea", "i like tea", "you", "my dog zorro").messages
    whole = voice.losses(messages)
    monkeypatch.setattr("ownwords.models.recall.PAIRS_AT_ONCE", 6000)
    assert voice.losses(messages) == [pytest.approx(each) for each in whole]


def test_the_clues_of_a_hand_worked_case():
    voice = stranger().extended([talk("you", "i like tea"), talk("you", "i dog")])
    dialogue = voice.recall.read(SHARED.encode(talk("tea", "i like my").messages))
    clues = Clues(voice.memory, dialogue.slots, len(SHARED))
    ((_, query, _),) = voice.recall.choices(voice.gate, clues, dialogue)
    # The memory is: i like tea <end> i dog <end>. The third query follows "i like".
    last_one, last_two, last_three, in_reply, in_last = clues.of_pairs(query)[2:7, 2, :7].tolist()
    assert last_one == last_two == last_three == [0, 0, 1, 0, 0, 0, 0]
    assert in_reply == [1, 1, 0, 0, 1, 0, 0]
    assert in_last == [0, 0, 1, 1, 0, 0, 1]
    assert clues.of_slots[:7, 1].expm1().round().tolist() == [2, 1, 1, 2, 2, 1, 2]
    assert clues.hidden(query)[2].tolist() == [False] * 9 + [True] * 4


@pytest.mark.parametrize("architecture", [CMAML, TRANSFORMER])
def test_a_wide_beam_finds_the_reply_that_scoring_likes_best(architecture):
    history, winners = talk("you like quux", "my dog", "tea").messages, set()
    for seed in range(3):
        voice = stranger(seed, architecture, beam=80, max_words=2, length_penalty=2)
        voice = voice.extended([talk("you", "zorro tea")])
        words = voice.vocabulary.extended(history)

        def score(reply, voice=voice, words=words):
            mixed, targets = distributions(voice, [*history, Message(reply, True)], words)
            length = len(reply.split()) + 1
            return mixed.gather(1, targets[:, None])[-length:].log().sum() / length**2

        replies = [" ".join(r) for length in (1, 2) for r in product(words.words, repeat=length)]
        winner = max(replies, key=score)
        assert voice.replies([*history, Message("dog dog", True)])[-1] == winner
        winners |= set(winner.split())
    assert len(winners) > 1


def test_a_gate_that_prefers_the_memory_writes_a_rare_word():
    voice = stranger(max_words=1).extended([talk("you", "zorro")])
    voice.gate["source.2.bias"][1] += 100
    assert voice.replies(talk("you", "tea").messages) == ["zorro"]


def test_in_a_conversation_it_does_not_give_the_same_reply_twice():
    voice, history = stranger(max_words=4).extended([talk("you", "zorro")]), []
    voice.gate["source.2.bias"][1] += 10
    for _ in range(3):
        history += [Message("you", False)]
        assert voice.replies([*history, Message("tea", True)])[-1] == "zorro"
        history += [voice.reply(history)]
    assert history[1] == Message("zorro", True, (True,))
    assert len({message.text for message in history if message.own}) == 3


@given(supports, histories, st.integers(0, 3))
def test_a_reply_is_marked_where_the_memory_gave_most_of_a_words_probability(
    support, history, seed
):
    voice = stranger(seed, length_penalty=2).extended(support)
    reply = voice.reply(history)
    messages = [*history, Message(reply.text, True)]
    words = voice.vocabulary.extended(messages)
    dialogue = voice.recall.read(words.encode(messages))
    clues = Clues(voice.memory, dialogue.slots, len(SHARED))
    ((choice, _, targets),) = voice.recall.choices(voice.gate, clues, dialogue)
    total = distributions(voice, messages)[0].gather(1, targets[:, None])[:, 0]
    copied = (choice.slots[:, : clues.stored].exp() * (voice.memory.words == targets[:, None])).sum(
        1
    )
    assert reply.personal == tuple((copied / total > 0.5).tolist()[-len(reply.personal) - 1 : -1])


def test_the_gates_gradient_matches_finite_differences():
    voice = stranger().extended([talk("you", "i like zorro")])
    messages = talk("quux", "zorro quux like").messages
    dialogue = voice.recall.read(voice.vocabulary.extended(messages).encode(messages))
    losses = partial(voice.recall.losses, memory=voice.memory, dialogue=dialogue, exact=True)
    gate = tracked(voice.gate)
    for name, gradient in gradients_of(torch.cat([*losses(gate)]).sum(), gate).items():
        step = 1e-6 * torch.randn(gradient.shape, generator=torch.Generator().manual_seed(0))
        above, below = (
            torch.cat([*losses(voice.gate | {name: voice.gate[name] + sign * step})]).sum()
            for sign in (1, -1)
        )
        assert (gradient * step).sum().item() == pytest.approx((above - below).item() / 2, rel=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu():
    here, support = stranger(), [talk("you", "i like zorro")]
    shared, gate = (
        {k: w.cuda() for k, w in each.items()} for each in (here.recall.shared, here.gate)
    )
    recall = Recall(here.recall.network, shared, here.recall.shape)
    there = MemoryVoice(recall, gate, here.decode, SHARED, recall.remember([])).extended(support)
    messages, here = talk("quux", "zorro quux like").messages, here.extended(support)
    assert there.losses(messages) == [pytest.approx(each) for each in here.losses(messages)]
    assert there.replies(messages) == here.replies(messages)
