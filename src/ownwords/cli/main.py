"""The command's entry point."""

import sys
from io import TextIOWrapper

import typer

from ownwords.cli import chats, measuring, serving, workflow
from ownwords.errors import OwnwordsError
from ownwords.progress import show_progress

app = typer.Typer(
    help="A dialogue model for each user, from a handful of conversations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (chats, serving, workflow, measuring):
    app.add_typer(commands.app)


def main() -> None:
    show_progress()
    for stream, errors in ((sys.stdout, "backslashreplace"), (sys.stdin, "surrogateescape")):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors=errors)
    try:
        app()
    except OwnwordsError as error:
        sys.exit(f"Error: {error}")
