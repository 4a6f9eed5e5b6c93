"""The untrained model and the users that the benchmark works on."""

from ownwords.api.reading import read
from ownwords.bench.dialogues import WORDS
from ownwords.bench.timing import Setup
from ownwords.corpus.dialogue import Dialogue
from ownwords.corpus.vocabulary import END, Vocabulary
from ownwords.errors import OwnwordsError
from ownwords.methods.table import CMAML
from ownwords.models.base import Shape
from ownwords.models.network import Network, Weights


def load_users(setup: Setup) -> tuple[dict[str, list[Dialogue]], Vocabulary]:
    chats = read(setup.log)
    users = [(user, each) for user, each in chats.by_user().items() if len(each) > 1]
    if not users:
        raise OwnwordsError(f"{setup.log} has no user with two dialogues, which a meta-step needs.")
    vocabulary = (
        Vocabulary(WORDS) if setup.generated else Vocabulary.count(chats.dialogues, len(WORDS))
    )
    return dict(users[: setup.users]), vocabulary


def untrained(setup: Setup, vocabulary: Vocabulary) -> tuple[Network, Weights]:
    """It never ends a reply, so each has the most words."""
    size = setup.config.model
    network = Network(CMAML, Shape(len(vocabulary), 1, size.width, size.layers.lstm, size.dropout))
    weights = network.initial_weights(0)
    weights["words.bias"][END] -= 30
    return network, weights
