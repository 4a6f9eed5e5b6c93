"""The command that times the product."""

import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from ownwords.cli.options import Json, Overrides
lazy from ownwords.api.project import packaged_config
lazy from ownwords.bench.dialogues import write_log
lazy from ownwords.bench.timing import TASKS, UNASKED, Row, Setup, measure
lazy from ownwords.params import parse_overrides
lazy from ownwords.pipeline.graph import chosen

app = typer.Typer()


@app.command()
def bench(
    file: Annotated[Path | None, typer.Argument(help="A chat log.  [default: generated]")] = None,
    task: Annotated[list[str] | None, typer.Option(help="Only this one, as in decode.")] = None,
    users: Annotated[int, typer.Option(min=1, help="In a meta-step.")] = 8,
    dialogues: Annotated[int, typer.Option(min=2, help="Of each generated user.")] = 8,
    turns: Annotated[float, typer.Option(min=1, help="Of a generated dialogue, on average.")] = 7.5,
    overrides: Overrides = None,
    as_json: Json = False,
) -> None:
    """Time ownwords at the paper's size, against a plain implementation and the machine's limit."""
    tasks, rows = chosen("--task", task or UNASKED, TASKS), []
    config = packaged_config({"preset": "paper"} | parse_overrides(overrides or []))
    with TemporaryDirectory() as name:
        log = file or Path(name, "users.jsonl")
        if not file:
            write_log(log, users, dialogues, turns)
        for row in measure(tasks, Setup(config, log, not file, users, Path(name))):
            rows.append(asdict(row))
            if not as_json:
                print(_line(row), flush=True)
    if as_json:
        print(json.dumps(rows, indent=2))


def _line(row: Row) -> str:
    line = f"{row.task:<16}{row.case:<34}{row.seconds:7.3f} s{row.peak_mb:6} MB"
    if row.baseline_seconds:
        line += f"{row.baseline_seconds / row.seconds:6.1f} × plain"
    if row.fraction_of_peak:
        line += f"{row.fraction_of_peak:5.0%} of {row.peak_gflops:.0f} GFLOP/s"
    return line
