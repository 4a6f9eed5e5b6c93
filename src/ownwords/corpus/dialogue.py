"""The one form that every corpus is read into."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

Split = Literal["train", "valid", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


class Message(NamedTuple):
    """One utterance, with its words separated by spaces."""

    text: str
    own: bool  # True if the modelled user says it, False if their partner does


@dataclass(frozen=True)
class Dialogue:
    """A conversation of one user. No model sees `persona`; it serves to judge replies."""

    user: str
    persona: tuple[str, ...]
    messages: tuple[Message, ...]

    @property
    def replies(self) -> list[str]:
        return [message.text for message in self.messages if message.own]


Corpus = dict[Split, list[Dialogue]]
"""Dialogues by split. A user belongs to one split, and has at least two dialogues."""
