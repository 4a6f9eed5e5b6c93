"""Fetch and read Persona-Chat, and split it by user."""

from ownwords.config import VocabularyLimit
from ownwords.corpus.personachat import OFFICIAL_DIALOGUES, read_personachat
from ownwords.corpus.prepared import choose_vocabulary, save_corpus
from ownwords.corpus.sources import locate
from ownwords.stages.workspace import Workspace


def run(space: Workspace, *, checksums: dict[str, str], vocabulary: VocabularyLimit) -> None:
    corpus, in_files = read_personachat(locate("personachat"))
    save_corpus(
        space.out,
        corpus,
        choose_vocabulary(corpus, vocabulary),
        name="Persona-Chat",
        generated=False,
        checksums=checksums,
        dialogues_in_files=in_files,
        official_dialogues=OFFICIAL_DIALOGUES,
    )
