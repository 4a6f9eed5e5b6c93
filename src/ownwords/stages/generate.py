"""Generate a corpus of invented users."""

from ownwords.config import Generated, VocabularyLimit
from ownwords.corpus.prepared import choose_vocabulary, save_corpus
from ownwords.simulation.personas import generate_personas
from ownwords.stages.workspace import Workspace


def run(space: Workspace, *, corpus: Generated, vocabulary: VocabularyLimit) -> None:
    dialogues = generate_personas(corpus)
    save_corpus(
        space.out,
        dialogues,
        choose_vocabulary(dialogues, vocabulary),
        name="personas",
        generated=True,
    )
