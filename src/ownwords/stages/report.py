"""Write the report from the scores."""

import shutil
from pathlib import Path
from typing import Any

from ownwords.corpus.prepared import load_summary
from ownwords.files import read_json
from ownwords.metrics.scoreboard import DIGITS
from ownwords.report.document import Heading, Listing, write_document
from ownwords.report.findings import comparisons_table
from ownwords.report.persona.study import persona_study
from ownwords.report.provenance import provenance
from ownwords.stages.workspace import STAMP, Workspace


def run(
    space: Workspace,
    *,
    persona: dict[str, Any],
    parameters: dict[str, Any],
    everything: list[Path | list[Path]],
) -> None:
    for path in [*persona["scores"].glob("*.csv"), persona["scores"] / "metrics.json"]:
        shutil.copyfile(path, space.out / path.name)
    study = persona_study(parameters, **persona)
    comparisons_table(study).to_csv(space.out / "claims.csv", index=False, float_format=DIGITS)
    latex = "".join(table.latex() for table in study.tables)
    (space.out / "tables.tex").write_text(latex, encoding="utf-8")
    folders = [f for each in everything for f in (each if isinstance(each, list) else [each])]
    jobs = [read_json(folder / STAMP) for folder in folders]
    blocks = [
        *study.blocks,
        Heading("LaTeX"),
        Listing("The tables, as in tables.tex; they need booktabs and graphicx", latex),
        *provenance(load_summary(persona["corpus"]), jobs, parameters),
    ]
    write_document(space.out, f"ownwords: the {parameters['preset']} preset", blocks)
