"""A generated corpus, small enough to train on in minutes, in which users differ in known ways.

Each user has facts and habits of wording. Both show only through their dialogues, so a model gains
by adapting; habits lapse and questions get dodged at random, so no model can be perfect.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from ownwords.config import Generated
from ownwords.corpus.dialogue import Corpus, Dialogue, Message, Split
from ownwords.corpus.nli import CONTRADICTION, ENTAILMENT, NEUTRAL
from ownwords.seeds import seeded
from ownwords.simulation import phrasebook
from ownwords.simulation.phrasebook import TOPICS

_KEEPS_HABIT = 0.8
_SMALL_TALK = 0.2  # share of turns
_ON_OWN_TOPIC = 0.85  # real speakers steer a conversation to what they can talk about
_PARTNER_TELLS = 0.35  # the partner states a fact of their own, which a model must not copy
_ANSWERS = 0.9

_TOPIC_OF = {value: name for name, topic in TOPICS.items() for value in topic.values}


@dataclass(frozen=True)
class _Speaker:
    facts: dict[str, str]  # topic -> value
    opener: str
    intensifier: str
    sign_off: str
    template: int  # the preferred one, in any list of wordings


def generate_personas(spec: Generated) -> Corpus:
    """Generate the corpus. A user depends only on the seed and their id, not on the sizes."""
    sizes: dict[Split, int] = {
        "train": spec.train_users,
        "valid": spec.valid_users,
        "test": spec.test_users,
    }
    return {
        split: [dialogue for index in range(size) for dialogue in _user(spec.seed, split, index)]
        for split, size in sizes.items()
    }


def stated_facts(text: str) -> dict[str, set[str]]:
    """The values that a message or persona sentence states, by topic."""
    facts: dict[str, set[str]] = {}
    for word in re.findall(r"\w+", text.lower()):
        if word in _TOPIC_OF:
            facts.setdefault(_TOPIC_OF[word], set()).add(word)
    return facts


def judge_by_facts(reply: str, sentence: str) -> int:
    """Contradiction if the reply gives the sentence's topic any other value, too or instead."""
    said, true = stated_facts(reply), stated_facts(sentence)
    agreements = [said[topic] == true[topic] for topic in said.keys() & true.keys()]
    return (ENTAILMENT if all(agreements) else CONTRADICTION) if agreements else NEUTRAL


def _user(seed: int, split: Split, index: int) -> list[Dialogue]:
    name = f"{split}-{index:04d}"
    random = seeded(seed, "personas", name)
    user = _speaker(random, topics=random.randint(4, 5))
    persona = tuple(
        f"{TOPICS[topic].statements[0].format(value=value)} ."
        for topic, value in user.facts.items()
    )
    # By position and not by chance, so that even a small split has users whom a cap cuts short.
    fewest, most = {1: (16, 20), 3: (11, 14)}.get(index % 8, (4, 7))
    count = random.randint(fewest, most)
    return [Dialogue(name, persona, _conversation(random, user)) for _ in range(count)]


def _speaker(random: Random, topics: int) -> _Speaker:
    held = random.sample(list(TOPICS), topics)
    return _Speaker(
        facts={topic: random.choice(TOPICS[topic].values) for topic in held},
        opener=random.choice(phrasebook.OPENERS),
        intensifier=random.choice(phrasebook.INTENSIFIERS),
        sign_off=random.choice(phrasebook.SIGN_OFFS),
        template=random.randrange(3),
    )


def _conversation(random: Random, user: _Speaker) -> tuple[Message, ...]:
    partner = _speaker(random, topics=len(TOPICS))
    # Shuffled and then used up, so that no subject comes up twice.
    own = random.sample(list(user.facts), len(user.facts))
    others = [topic for topic in partner.facts if topic not in user.facts]
    chats = random.sample(phrasebook.SMALL_TALK, len(phrasebook.SMALL_TALK))
    messages: list[Message] = []
    for _ in range(random.randint(3, 4)):
        if random.random() < _SMALL_TALK:
            chat = chats.pop()
            prompt, reply = random.choice(chat.prompts), _say(random, user, chat.replies)
        else:
            topics = own if random.random() < _ON_OWN_TOPIC or not others else others
            prompt, reply = _exchange(random, user, partner, topics.pop())
        messages += [Message(prompt, own=False), Message(reply, own=True)]
    return tuple(messages)


def _exchange(random: Random, user: _Speaker, partner: _Speaker, name: str) -> tuple[str, str]:
    topic = TOPICS[name]
    factless: Sequence[str]
    if random.random() < _PARTNER_TELLS:
        fact = _clause(random, partner, topic.statements, partner.facts[name])
        prompt, factless = f"{fact} . {random.choice(phrasebook.HANDOVERS)}", phrasebook.REACTIONS
    else:
        prompt, factless = random.choice(topic.questions), phrasebook.EVASIONS
    if name in user.facts and random.random() < _ANSWERS:
        return prompt, _say(random, user, topic.statements, user.facts[name])
    return prompt, _say(random, user, factless)


def _say(random: Random, speaker: _Speaker, templates: Sequence[str], value: str = "") -> str:
    opener = _usually(random, speaker.opener, phrasebook.OPENERS)
    sign_off = _usually(random, speaker.sign_off, phrasebook.SIGN_OFFS)
    return f"{opener} {_clause(random, speaker, templates, value)} {sign_off}"


def _clause(random: Random, speaker: _Speaker, templates: Sequence[str], value: str) -> str:
    template = _usually(random, templates[speaker.template % len(templates)], templates)
    very = _usually(random, speaker.intensifier, phrasebook.INTENSIFIERS)
    return template.format(value=value, very=very)


def _usually(random: Random, habit: str, choices: Sequence[str]) -> str:
    return habit if random.random() < _KEEPS_HABIT else random.choice(choices)
