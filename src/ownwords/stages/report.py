"""Write the report from the scores."""

from pathlib import Path
from typing import Any

import pandas as pd

from ownwords.files import read_json, write_json
from ownwords.metrics.scoreboard import DIGITS
from ownwords.report.document import Block, Bullets, Heading, Listing, Text, write_document
from ownwords.report.findings import METHOD, comparisons_table, tally
from ownwords.report.persona.study import persona_study
from ownwords.report.phrase.study import phrase_study
from ownwords.report.provenance import provenance
from ownwords.stages.workspace import STAMP, Workspace

WRITERS: dict[str, Any] = {"persona": persona_study, "phrase": phrase_study}


def run(
    space: Workspace,
    *,
    studies: dict[str, dict[str, Any]],
    left_out: list[str],
    parameters: dict[str, Any],
    everything: list[Path | list[Path]],
) -> None:
    _merge_scores([inputs["scores"] for inputs in studies.values()], space.out)
    parts = [WRITERS[name](parameters, **inputs) for name, inputs in studies.items()]
    claims = pd.concat(comparisons_table(part) for part in parts)
    claims.to_csv(space.out / "claims.csv", index=False, float_format=DIGITS)
    latex = "".join(table.latex() for part in parts for table in part.tables)
    (space.out / "tables.tex").write_text(latex, encoding="utf-8")
    folders = [f for each in everything for f in (each if isinstance(each, list) else [each])]
    corpora = {
        f"{part.name}, {name}": about for part in parts for name, about in part.corpora.items()
    }
    blocks: list[Block] = [Heading("Findings")]
    for part in parts:
        blocks += [
            Heading(part.title, 3),
            Text(part.scope),
            Bullets([tally(part.verdicts), *part.headlines]),
        ]
    if left_out:
        blocks += [Heading("Left out", 3), Bullets(left_out)]
    blocks += [
        Text(METHOD),
        *(block for part in parts for block in part.blocks),
        Heading("LaTeX"),
        Listing("The tables, as in tables.tex; they need booktabs and graphicx", latex),
        *provenance(corpora, [read_json(folder / STAMP) for folder in folders], parameters),
    ]
    write_document(space.out, f"ownwords: the {parameters['preset']} preset", blocks)


def _merge_scores(folders: list[Path], out: Path) -> None:
    for name in {path.name for folder in folders for path in folder.glob("*.csv")}:
        paths = (folder / name for folder in folders if (folder / name).exists())
        tables = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths)
        pd.concat(tables).to_csv(out / name, index=False)
    scores = pd.read_csv(out / "results.csv", dtype=str).query("metric == 'perplexity'")
    plot = {"run": scores["setting"] + " " + scores["method"], "perplexity": scores["value"]}
    pd.DataFrame(plot).to_csv(out / "perplexity.csv", index=False)  # for `dvc plots`
    trees = [read_json(folder / "metrics.json") for folder in folders]
    write_json(
        out / "metrics.json", {study: each for tree in trees for study, each in tree.items()}
    )
