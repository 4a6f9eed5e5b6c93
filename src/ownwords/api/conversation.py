"""Raw text into a model, and out of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ownwords.corpus.chats.collector import MESSAGE_CHARACTERS, MESSAGE_WORDS
from ownwords.corpus.chats.lines import is_text
from ownwords.corpus.dialogue import Message
from ownwords.corpus.text import spaced, tokenise
from ownwords.errors import OwnwordsError


@dataclass(frozen=True)
class Reply:
    text: str
    personal: tuple[tuple[int, int], ...]
    """Where in `text` the user's own phrases start and end."""

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, message: Message) -> Reply:
        text, spans = "", []
        pieces = zip(spaced(message.text.split()), message.personal, strict=True)
        for personal, run in groupby(pieces, lambda piece: piece[1]):
            phrase = "".join(piece for piece, _ in run)
            text += phrase
            if personal and any(map(str.isalnum, phrase)):
                spans.append((len(text) - len(phrase.lstrip()), len(text)))
        return cls(text, tuple(spans))


def history_of(texts: Sequence[str]) -> list[Message]:
    """The sides alternate, and the partner's is last. Only the latest words are kept."""
    messages, words = [], 0
    for back, text in enumerate(reversed(texts)):
        if not is_text(text):
            raise OwnwordsError("The message is not valid text. Send it as UTF-8.")
        said = tokenise(text[: MESSAGE_CHARACTERS + 1])
        if len(text) > MESSAGE_CHARACTERS or len(said.split()) > MESSAGE_WORDS:
            raise OwnwordsError(
                f"A message may have {MESSAGE_WORDS:,} words and {MESSAGE_CHARACTERS:,} characters "
                "at most. Shorten it."
            )
        if (words := words + len(said.split())) > MESSAGE_WORDS:
            break
        if said:
            messages.append(Message(said, own=back % 2 == 1))
    return messages[::-1]
