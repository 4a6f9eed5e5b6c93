"""The setting `real`: the training users with the most dialogues, each split three ways."""

from pathlib import Path

from ownwords.corpus.logs import content_words, split_frequent_users
from ownwords.corpus.prepared import load_dialogues, load_summary, save_corpus
from ownwords.corpus.vocabulary import Vocabulary
from ownwords.files import write_json
from ownwords.stages.workspace import Workspace


def run(space: Workspace, *, corpus: Path, users: int, words: int) -> None:
    everyone = load_dialogues(corpus, "train")
    regulars = split_frequent_users(everyone, users)
    about = {k: v for k, v in load_summary(corpus).items() if k not in ("words", "splits")}
    save_corpus(space.out, regulars, Vocabulary.count(regulars["train"], words), **about)
    phrases = {
        user: sorted(content_words([line for each in everyone[user] for line in each.persona]))
        for user in dict.fromkeys(dialogue.user for dialogue in regulars["train"])
    }
    write_json(space.out / "phrases.json", phrases)
