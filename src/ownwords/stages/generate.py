"""Generate a corpus of invented users."""

from ownwords.config import Generated, VocabularyLimit
from ownwords.corpus.prepared import save_corpus
from ownwords.simulation.personas import generate_personas
from ownwords.stages.workspace import Workspace


def run(space: Workspace, *, corpus: Generated, vocabulary: VocabularyLimit) -> None:
    save_corpus(space.out, generate_personas(corpus), vocabulary, name="personas", generated=True)
