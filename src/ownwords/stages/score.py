"""Turn the rows of every evaluation into scores with intervals."""

from pathlib import Path

from ownwords.config import Evaluate
from ownwords.corpus.episodes import Setting, folds, training_tasks
from ownwords.corpus.prepared import load_dialogues, load_users, load_vocabulary
from ownwords.metrics.likelihood import unigram_yardsticks
from ownwords.metrics.persona import load_turns, measure_run
from ownwords.metrics.scoreboard import Cell, Scoreboard
from ownwords.stages.workspace import Workspace


def run(
    space: Workspace,
    *,
    corpus: Path,
    settings: dict[str, Setting],
    evaluations: dict[str, dict[str, dict[int, list[Path]]]],
    options: Evaluate,
    resamples: int,
) -> None:
    """`evaluations` has the shards of each setting, method and seed."""
    dialogues, train = load_dialogues(corpus, options.users), load_users(corpus, "train")
    held_out = {
        user: [streams[fold] for fold in folds(streams, options.folds)]
        for user, streams in load_users(corpus, options.users).items()
    }
    board, users, words = Scoreboard(resamples), list(dialogues), len(load_vocabulary(corpus))
    for setting, methods in evaluations.items():
        for method, seeds in methods.items():
            runs = {
                seed: measure_run(shards, load_turns(shards, dialogues))
                for seed, shards in seeds.items()
            }
            board.add(Cell("persona", setting, method), users, runs)
        unigram = unigram_yardsticks(training_tasks(train, settings[setting]), held_out, words)
        board.add(Cell("persona", setting, "unigram"), users, {0: unigram})
    board.save(space.out)
