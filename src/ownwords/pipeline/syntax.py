"""What a module's syntax tree says, apart from comments, docstrings and layout."""

import ast
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ownwords.files import read_json, write_json

_OWN_SOURCE = Path(__file__).read_bytes()


class Outline(NamedTuple):
    digest: str
    imports: list[str]  # a relative one keeps its leading dots
    strings: list[str]  # those that could name a file


def outline(path: Path, source: bytes) -> Outline:
    """Cached beside Python's own bytecode, since every job checks its code."""
    cache = path.parent / "__pycache__" / f"{path.stem}.outline.json"
    content = hashlib.sha256(_OWN_SOURCE + source).hexdigest()
    with suppress(OSError, ValueError, KeyError):
        return Outline(*read_json(cache)[content])
    tree = ast.parse(source, path)
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    found = Outline(
        hashlib.sha256(repr(_plain(tree)).encode()).hexdigest(),
        list(_imports(tree)),
        sorted({text for text in constants if isinstance(text, str) and " " not in text}),
    )
    with suppress(OSError):  # an installation that cannot be written to
        write_json(cache, {content: found})
    return found


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (base[:-1] if node.module else base, *(base + a.name for a in node.names))


def _plain(node: Any) -> Any:
    """As nested lists. Empty fields are left out, since each Python version adds some.

    So is whether an import is lazy, which changes when it runs and not what it brings.
    """
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_docstring(item)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = (
        (k, value) for k, value in ast.iter_fields(node) if value is not None and k != "is_lazy"
    )
    return [type(node).__name__, *([name, p] for name, value in fields if (p := _plain(value)))]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
