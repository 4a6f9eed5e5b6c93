"""The commands that read a chat log."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import ownwords
from ownwords.cli.options import (
    Columns,
    File,
    Folder,
    Json,
    Overrides,
    Roles,
    SkipLong,
    Speaker,
    layout,
)
lazy from ownwords.params import parse_overrides

app = typer.Typer()


@app.command()
def inspect(
    file: File,
    as_json: Json = False,
    speaker: Speaker = None,
    columns: Columns = None,
    roles: Roles = None,
    skip_long: SkipLong = False,
) -> None:
    """Count a chat log's users, dialogues and turns, and say what is skipped."""
    summary = ownwords.read(file, **layout(speaker, columns, roles, skip_long)).summary()
    print(json.dumps(summary, indent=2) if as_json else _account(summary))


@app.command()
def train(
    file: File,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="A new folder for the model.")],
    method: Annotated[
        str | None, typer.Option(help="Such as cmaml or pt-hred.  [default: memory]")
    ] = None,
    profiles: Annotated[bool, typer.Option(help="Personalize for the file's users.")] = True,
    speaker: Speaker = None,
    columns: Columns = None,
    roles: Roles = None,
    skip_long: SkipLong = False,
    overrides: Overrides = None,
) -> None:
    """Train a model on a chat log, and measure how much personalisation helps."""
    options = layout(speaker, columns, roles, skip_long)
    if method:
        options["method"] = method
    changes = parse_overrides(overrides or [])
    trained = ownwords.train(file, out, profiles=profiles, overrides=changes, **options)
    print(_account(trained.read))
    print(trained.gain or "This method is the same for everyone, so it has no gain to measure.")
    print(f"The model is in {out}, with {len(trained.model.users()):,} profiles.")


@app.command()
def personalize(
    model: Folder,
    file: File,
    replace: Annotated[bool, typer.Option("--replace", help="Start profiles afresh.")] = False,
    speaker: Speaker = None,
    columns: Columns = None,
    roles: Roles = None,
    skip_long: SkipLong = False,
) -> None:
    """Make or extend the profile of each user in a chat log."""
    opened = ownwords.load(model)
    chats = ownwords.read(file, **layout(speaker or opened.speaker, columns, roles, skip_long))
    added = opened.personalize(chats, replace=replace)
    print(_account(chats.summary()))
    print(
        f"New dialogues: {sum(added.values()):,}, in {sum(map(bool, added.values())):,} profiles."
    )


def _account(summary: dict[str, Any]) -> str:
    counts = [f"{name}: {summary[name]:,}" for name in ("users", "dialogues", "turns")]
    skipped = [
        f"skipped: {each['reason']} ({each['count']:,}), first at {each['first']}"
        for each in summary["skipped"]
    ]
    notes = [f"note: {note}" for note in summary["notes"]]
    return "\n".join([*counts, *(skipped or ["skipped: nothing"]), *notes])
