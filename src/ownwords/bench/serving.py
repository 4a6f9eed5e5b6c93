"""How long a user waits: to be personalised, and for a reply."""

from collections.abc import Iterator
from functools import partial

from ownwords.api.model import Model
from ownwords.api.project import packaged_config
from ownwords.bench.subject import load_users, untrained
from ownwords.bench.timing import Setup, Work
from ownwords.corpus.chats.collector import Chats
from ownwords.corpus.vocabulary import Vocabulary
from ownwords.methods.table import ALL
from ownwords.models.gate import GateShape
from ownwords.models.recall import Recall
from ownwords.store.bundle import Bundle
from ownwords.store.recipe import FORMAT_VERSION, Recipe, Tuning


def personalize(setup: Setup) -> Iterator[Work]:
    for method, model, chats in _models(setup):
        work = partial(model.personalize, chats, replace=True)
        yield Work(f"{method}, {len(chats.dialogues)} dialogues", work)


def reply(setup: Setup) -> Iterator[Work]:
    for method, model, chats in _models(setup):
        model.personalize(chats, replace=True)
        dialogue = chats.dialogues[0]
        history = [message.text for message in dialogue.messages[:7]]
        work = partial(model.reply, history, user=dialogue.user)
        yield Work(f"{method}, {setup.config.decode.max_words} words", work, repeats=9)


def _models(setup: Setup) -> Iterator[tuple[str, Model, Chats]]:
    users, vocabulary = load_users(setup)
    chats = Chats(next(iter(users.values())), [], [], "assistant")
    for method in ("memory", "cmaml"):
        bundle = _bundle(setup, vocabulary, method == "memory")
        yield method, Model(bundle, setup.folder / method, {}), chats


def _bundle(setup: Setup, vocabulary: Vocabulary, memory: bool) -> Bundle:
    config, (network, weights) = setup.config, untrained(setup, vocabulary)
    shape = GateShape(config.model.width, config.memory.hidden, config.memory.rank)
    gate = Recall(network, weights, shape).gate.initial_weights(0)
    gate["source.2.bias"][0] += 30  # or it would copy the end of a stored reply
    passes = packaged_config({"preset": "own"}).tune.max_passes  # the most that `train` can choose
    tuning = Tuning(
        adapts=ALL, adapt=config.adapt, learning_rate=0.01, passes=passes, edges=config.prune
    )
    recipe = Recipe(
        format_version=FORMAT_VERSION,
        kind="memory" if memory else "weights",
        decode=config.decode,
        tuning=None if memory else tuning,
        reinforce=None,
        speaker=None,
        private_words=(),
        trained_on=(),
        validated_on=(),
    )
    return Bundle(network, weights, vocabulary, recipe, (shape, gate) if memory else None, None)
