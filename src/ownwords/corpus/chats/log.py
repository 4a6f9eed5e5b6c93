"""A chat log as an input of the pipeline."""

from pathlib import Path
from typing import Any

from pydantic import Field

from ownwords.config import Chats, Section
from ownwords.corpus.chats.layout import Layout
from ownwords.corpus.chats.reader import read_chats
from ownwords.corpus.chats.split import split_users
from ownwords.corpus.dialogue import Corpus
from ownwords.errors import changed_while_running
from ownwords.files import sha256


class ChatLog(Section):
    path: Path = Field(exclude=True)  # a key depends on the content, and not on where it lies
    suffix: str
    checksum: str
    layout: Layout
    held_out: float

    @classmethod
    def of(cls, path: Path, checksum: str, chats: Chats) -> "ChatLog":
        layout = Layout(chats.speaker, chats.columns, chats.roles, chats.skip_long)
        identity = {"suffix": path.suffix.lower(), "checksum": checksum}
        return cls(path=path, **identity, layout=layout, held_out=chats.held_out)

    def read(self) -> tuple[Corpus, dict[str, Any]]:
        """The dialogues, split by user, and the reader's account."""
        chats = read_chats(self.path, self.layout)
        if sha256(self.path) != self.checksum:
            raise changed_while_running()
        users = chats.by_user()
        counts = {user: len(dialogues) for user, dialogues in users.items()}
        splits = split_users(str(self.path), counts, self.held_out)
        corpus = {
            split: [d for user in names for d in users[user]] for split, names in splits.items()
        }
        return corpus, chats.summary()
