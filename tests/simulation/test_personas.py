from collections import Counter, defaultdict
from statistics import mean

import pytest

from ownwords.config import Generated
from ownwords.simulation import phrasebook
from ownwords.simulation.personas import generate_personas, stated_facts


def generate(**changes):
    values = {"train_users": 96, "valid_users": 8, "test_users": 8, "seed": 0} | changes
    return generate_personas(Generated(name="generated", **values))


@pytest.fixture(scope="module")
def corpus():
    return generate()


def test_the_seed_decides_the_corpus(corpus):
    assert generate() == corpus
    assert generate(seed=1)["test"] != corpus["test"]


def test_resizing_a_split_changes_no_other_user(corpus):
    smaller = generate(train_users=5)
    assert smaller == corpus | {"train": corpus["train"][: len(smaller["train"])]}


def test_splits_have_the_users_asked_for_and_differ(corpus):
    assert {dialogue.user for dialogue in corpus["test"]} == {f"test-000{n}" for n in range(8)}
    assert corpus["valid"][0].messages != corpus["test"][0].messages


@pytest.mark.parametrize("seed", range(5))
def test_even_eight_users_include_two_with_many_dialogues(seed):
    *most, many, more = sorted(Counter(d.user for d in generate(seed=seed)["test"]).values())
    assert set(most) <= {4, 5, 6, 7}
    assert 11 <= many <= 14
    assert 16 <= more <= 20


def test_dialogues_are_three_or_four_turns_opened_by_the_partner(corpus):
    shapes = {tuple(message.own for message in dialogue.messages) for dialogue in corpus["train"]}
    assert shapes == {(False, True) * 3, (False, True) * 4}


def test_the_text_is_short_lower_case_and_from_a_small_vocabulary(corpus):
    texts = [message.text for dialogue in corpus["train"] for message in dialogue.messages]
    assert all(text == " ".join(text.lower().split()) for text in texts)
    assert 6 <= mean(len(text.split()) for text in texts) <= 9
    assert 250 <= len({word for text in texts for word in text.split()}) <= 350


def test_a_persona_is_four_or_five_facts_on_different_topics(corpus):
    for dialogue in corpus["train"]:
        assert len(stated_facts(" ".join(dialogue.persona))) == len(dialogue.persona)
        assert len(dialogue.persona) in (4, 5)


def test_replies_state_only_the_users_own_facts(corpus):
    for dialogue in corpus["train"]:
        persona = stated_facts(" ".join(dialogue.persona))
        assert stated_facts(" ".join(dialogue.replies)).items() <= persona.items()


def test_some_replies_hold_a_fact_and_some_do_not(corpus):
    replies = [reply for dialogue in corpus["train"] for reply in dialogue.replies]
    assert 0.5 < mean(bool(stated_facts(reply)) for reply in replies) < 0.75


def test_partners_state_facts_that_are_mostly_wrong_for_the_user(corpus):
    wrong = [
        values != stated_facts(" ".join(dialogue.persona)).get(topic)
        for dialogue in corpus["train"]
        for message in dialogue.messages[::2]
        for topic, values in stated_facts(message.text).items()
    ]
    assert len(wrong) > len(corpus["train"]) / 2
    assert mean(wrong) > 0.8


def test_users_have_their_own_opener_and_use_it_most_of_the_time(corpus):
    openers = defaultdict(Counter)
    for dialogue in corpus["train"]:
        openers[dialogue.user].update(reply.split()[0] for reply in dialogue.replies)
    assert 0.7 < mean(max(used.values()) / used.total() for used in openers.values()) < 0.9
    assert len({max(used, key=used.get) for used in openers.values()}) > 8


def test_each_value_states_its_own_topic_and_no_other():
    for name, topic in phrasebook.TOPICS.items():
        assert all(stated_facts(value) == {name: {value}} for value in topic.values)


def test_no_wording_states_a_fact_by_itself():
    wordings = [
        *(topic.questions + topic.statements for topic in phrasebook.TOPICS.values()),
        *(chat.prompts + chat.replies for chat in phrasebook.SMALL_TALK),
        phrasebook.REACTIONS + phrasebook.EVASIONS + phrasebook.HANDOVERS,
        phrasebook.OPENERS + phrasebook.INTENSIFIERS + phrasebook.SIGN_OFFS,
    ]
    assert stated_facts(" ".join(text for group in wordings for text in group)) == {}


def test_facts_are_whole_words_in_any_case():
    facts = stated_facts("My Dog and cat scatter in paris.")
    assert facts == {"pet": {"dog", "cat"}, "town": {"paris"}}
