"""Judge every reply, the human ones too, against the persona of its dialogue."""

from pathlib import Path

import pandas as pd

from ownwords.corpus.dialogue import Split
from ownwords.corpus.nli import Pair
from ownwords.corpus.prepared import load_dialogues
from ownwords.files import read_json
from ownwords.judge.classifier import Classifier
from ownwords.metrics.rows import JUDGED, load_turns
from ownwords.simulation.personas import judge_by_facts
from ownwords.stages.common import equip
from ownwords.stages.workspace import Workspace


def run(
    space: Workspace, *, corpus: Path, split: Split, judge: Path | None, replies: list[list[Path]]
) -> None:
    """Without a `judge`, the personas are generated ones, whose facts are known."""
    dialogues = load_dialogues(corpus, split)
    rows = pd.concat(load_turns(shards, dialogues) for shards in replies)
    pairs = sorted(
        {
            Pair(reply, sentence)
            for column in ("reply", "reference")
            for reply, persona in zip(rows[column], rows["persona"], strict=True)
            for sentence in persona
        }
    )
    verdicts = _ask(judge, pairs, space) if judge else [judge_by_facts(*pair) for pair in pairs]
    judged = [{**pair._asdict(), "verdict": v} for pair, v in zip(pairs, verdicts, strict=True)]
    JUDGED.save(space.out, judged)


def _ask(judge: Path, pairs: list[Pair], space: Workspace) -> list[int]:
    workers, checkpoint = equip(space)
    about = read_json(judge / "judge.json")
    name = str(judge / "model") if about["trained_on"] else about["name"]
    return Classifier(name, workers.device).judge(pairs, workers, checkpoint)
