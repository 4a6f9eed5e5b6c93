"""Judge every reply, the human ones too, against the persona of its dialogue."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ownwords.corpus.dialogue import Split
from ownwords.corpus.episodes import chunks
from ownwords.corpus.nli import Pair
from ownwords.corpus.prepared import load_dialogues
from ownwords.files import read_json
from ownwords.judge.classifier import Classifier
from ownwords.metrics.rows import JUDGED, load_turns
from ownwords.progress import Progress
from ownwords.simulation.personas import judge_by_facts
from ownwords.stages.common import equip
from ownwords.stages.workspace import Workspace

PAIRS_A_BLOCK = 4096  # the tokens of all would fill the memory


def run(
    space: Workspace, *, corpus: Path, split: Split, judge: Path | None, replies: list[list[Path]]
) -> None:
    """Without a `judge`, the personas are generated ones, whose facts are known."""
    dialogues = load_dialogues(corpus, split)
    pairs = sorted({pair for shards in replies for pair in _pairs(load_turns(shards, dialogues))})
    verdicts = _ask(judge, pairs, space) if judge else [judge_by_facts(*pair) for pair in pairs]
    judged = ({**pair._asdict(), "verdict": v} for pair, v in zip(pairs, verdicts, strict=True))
    JUDGED.save(space.out, judged)


def _pairs(rows: pd.DataFrame) -> Iterator[Pair]:
    for column in ("reply", "reference"):
        for reply, persona in zip(rows[column], rows["persona"], strict=True):
            yield from (Pair(sys.intern(reply), sentence) for sentence in persona)


def _ask(judge: Path, pairs: list[Pair], space: Workspace) -> list[int]:
    workers, checkpoint = equip(space)
    about = read_json(judge / "judge.json")
    name = str(judge / "model") if about["trained_on"] else about["name"]
    classifier, blocks = Classifier(name, workers.device), chunks(pairs, PAIRS_A_BLOCK)
    found: list[list[int]] = checkpoint.load([])
    progress = Progress("blocks of pairs", len(blocks), len(found))
    for block in blocks[len(found) :]:
        found.append(classifier.judge(block, workers))
        checkpoint.offer(found)
        progress.advance()
    return [verdict for block in found for verdict in block]
