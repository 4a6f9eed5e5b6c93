"""A report as a list of blocks, written out once as Markdown and once as a page."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    page_only: bool = False  # it heads `Samples`


@dataclass(frozen=True)
class Text:
    """A paragraph. Here, in lists and in tables, `code` and **bold** are understood."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Entry:
    """A table cell, with small lines beneath it."""

    text: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Entry | str]]
    prose: bool = False  # cells are sentences, which may wrap
    folded: str = ""  # a title, behind which the table is folded away


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    png: bytes


@dataclass(frozen=True)
class Listing:
    """Folded away until it is asked for."""

    title: str
    text: str


@dataclass(frozen=True)
class Samples:
    """Text from the corpus or a model. It stays plain text, and out of the Markdown."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Text | Bullets | Table | Figure | Listing | Samples


def write_document(folder: Path, title: str, blocks: Sequence[Block]) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=lambda name: name == "page.html.jinja",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "inline": _inline,
        "kind": lambda block: type(block).__name__,
        "entry": lambda cell: Entry(cell) if isinstance(cell, str) else cell,
        "base64": lambda data: base64.b64encode(data).decode(),
        "anchor": lambda text: re.sub(r"\W+", "-", text.lower()).strip("-"),
    }
    for template, name in {"page.html.jinja": "report.html", "page.md.jinja": "report.md"}.items():
        text = environment.get_template(template).render(title=title, blocks=blocks)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "figures").mkdir(exist_ok=True)
    for block in blocks:
        if isinstance(block, Figure):
            (folder / "figures" / f"{block.name}.png").write_bytes(block.png)


def _inline(text: str) -> Markup:
    html = re.sub(r"`(.+?)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", html))
