"""A dialogue model for each user, from a handful of conversations."""

# Lazy, as most of these names bring torch, which takes seconds.
lazy from ownwords.api.conversation import Reply
lazy from ownwords.api.model import Forgotten, Model, load
lazy from ownwords.api.reading import read
lazy from ownwords.api.training import Trained, train
lazy from ownwords.corpus.chats.collector import Chats
lazy from ownwords.errors import OwnwordsError

__all__ = [
    "Chats",
    "Forgotten",
    "Model",
    "OwnwordsError",
    "Reply",
    "Trained",
    "load",
    "read",
    "train",
]
