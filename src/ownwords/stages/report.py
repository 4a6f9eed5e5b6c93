"""Write the report from the scores."""

import shutil
from pathlib import Path
from typing import Any

from ownwords.corpus.prepared import load_summary
from ownwords.files import read_json
from ownwords.report.document import Text, write_document
from ownwords.report.persona import Runs, persona_report
from ownwords.report.provenance import data_statement, provenance
from ownwords.report.results import Results
from ownwords.stages.workspace import STAMP, Workspace


def run(
    space: Workspace,
    *,
    corpus: Path,
    scores: Path,
    runs: Runs,
    summaries: dict[str, str],
    parameters: dict[str, Any],
    everything: list[Path | list[Path]],
) -> None:
    for path in [*scores.glob("*.csv"), scores / "metrics.json"]:
        shutil.copyfile(path, space.out / path.name)
    folders = [f for each in everything for f in (each if isinstance(each, list) else [each])]
    summary = load_summary(corpus)
    users = {"valid": "validation", "test": "test"}[parameters["evaluate"]["users"]]
    blocks = [
        Text(f"{data_statement(summary)} The scores are those of the {users} users."),
        *persona_report(Results(scores, "persona"), runs, summaries),
        *provenance(summary, [read_json(folder / STAMP) for folder in folders], parameters),
    ]
    write_document(space.out, f"ownwords: the {parameters['preset']} preset", blocks)
