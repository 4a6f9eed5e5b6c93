"""The commands that use a trained model."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import ownwords
from ownwords.cli.options import Folder, Json
from ownwords.errors import OwnwordsError
lazy from ownwords.api.conversation import Reply

app = typer.Typer()

User = Annotated[str | None, typer.Option(help="Whose model answers. Without it, the shared one.")]


@app.command()
def reply(
    model: Folder,
    text: Annotated[str, typer.Argument(help="What the partner says.")],
    user: User = None,
    as_json: Json = False,
) -> None:
    """Answer one message."""
    answer = ownwords.load(model).reply(text, user=user)
    print(json.dumps(asdict(answer)) if as_json else answer)


@app.command()
def chat(model: Folder, user: User = None) -> None:
    """Talk with a user's model. Its personal words are highlighted."""
    opened, history = ownwords.load(model), list[str]()
    opened.reply("", user=user)  # so that a missing profile is named before anything is typed
    if typing := sys.stdin.isatty():
        print("Personal words are highlighted. End with Ctrl-D.")
    try:
        while True:
            if not (said := input("> " * typing)).strip():
                continue
            try:
                answer = opened.reply([*history, said], user=user)
            except OwnwordsError as error:
                print(f"Error: {error}", file=sys.stderr)
                continue
            history += [said, answer.text]
            print(_highlighted(answer), flush=True)
    except EOFError, KeyboardInterrupt:
        print(end="\n" * typing)


@app.command()
def forget(model: Folder, user: Annotated[str, typer.Option(help="Whose profile.")]) -> None:
    """Delete a user's profile, and say whether the shared weights learned from them."""
    found = ownwords.load(model).forget(user)
    print(f"Deleted the profile of {user!r}." if found.had_profile else f"{user!r} has no profile.")
    if found.trained_on:
        print(
            "Their dialogues helped to train the shared weights, which are unchanged. To remove "
            "that too, train again without them."
        )
    else:
        aside = " They only helped to choose when to stop, and how far to adapt."
        print(f"Their dialogues did not train the shared weights.{aside * found.validated_on}")
    if not (found.had_profile or found.trained_on or found.validated_on):
        raise typer.Exit(1)  # probably a mistyped id, which a script must not take for done


@app.command()
def export(
    model: Folder, out: Annotated[Path, typer.Option(metavar="MODEL", help="A new folder.")]
) -> None:
    """Copy a model of the pipeline, with its profiles, to a folder that stands alone."""
    ownwords.load(model).export(out)
    print(f"The model is in {out}.")


def _highlighted(answer: Reply) -> str:
    """In colour on a terminal, and elsewhere in brackets."""
    text = answer.text
    for start, end in reversed(answer.personal):
        phrase = text[start:end]
        shown = typer.style(phrase, "green", bold=True) if sys.stdout.isatty() else f"[{phrase}]"
        text = text[:start] + shown + text[end:]
    return text
