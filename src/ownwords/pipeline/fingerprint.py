"""Which code a stage runs, and a digest of it that ignores comments, docstrings and layout."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from ownwords.errors import OwnwordsError, changed_while_running
from ownwords.files import sha256

PACKAGE = "ownwords"

UNKEYED = frozenset(
    f"{PACKAGE}.{name}"
    for name in ("config", "errors", "progress", "corpus.download", "corpus.sources")
)
"""Parameters enter a key by value and data by checksum, and messages change no result."""

LIBRARIES = frozenset(
    {"jinja2", "matplotlib", "numpy", "pandas", "sacrebleu", "scipy", "torch", "transformers"}
)
"""Those whose version can change a result."""


def fingerprint(roots: Iterable[str]) -> dict[str, str]:
    """A digest for each module that `roots` use, and major.minor for each library."""
    own, libraries = closure(roots)
    digests = {module: _digest(module) for module in sorted(own)}
    return digests | {name: ".".join(version(name).split(".")[:2]) for name in sorted(libraries)}


def closure(roots: Iterable[str]) -> tuple[set[str], set[str]]:
    """The keyed modules and the libraries that `roots` import, directly or not.

    A root may lie outside this package, as the model of a user's own method does.
    """
    waiting = list(roots)
    packages = {PACKAGE} | {root.partition(".")[0] for root in waiting}
    own: set[str] = set()
    libraries: set[str] = set()
    while waiting:
        module = waiting.pop()
        if module in own or module in UNKEYED:
            continue
        own.add(module)
        for name in _imports(module):
            top = name.partition(".")[0]
            if top in LIBRARIES:
                libraries.add(top)
            elif top in packages and _file(name):
                waiting.append(name)
    return own, libraries


def load(roots: Sequence[str]) -> ModuleType:
    """Import all that `roots` use, as it was when it was hashed, and return the first root."""
    modules = sorted(closure(roots)[0])
    for module in modules:
        import_module(module)
    for module in modules:
        source = _path(module).read_bytes()
        if source != _source(module) and _plain(ast.parse(source)) != _plain(_tree(module)):
            raise changed_while_running()
    return import_module(roots[0])


@cache
def version(library: str) -> str:
    return metadata.version(library)


@cache
def _file(module: str) -> Path | None:
    """Found without importing anything. A package has none: its `__init__.py` holds no code."""
    roots = [Path(__file__).parents[2]] if module.startswith(f"{PACKAGE}.") else sys.path
    candidates = (Path(root, *module.split(".")).with_suffix(".py") for root in roots)
    return next((path for path in candidates if path.is_file()), None)


def _path(module: str) -> Path:
    path = _file(module)
    if path is None:
        raise OwnwordsError(f"There is no module `{module}`. Check the method that names it.")
    return path


@cache
def _source(module: str) -> bytes:
    return _path(module).read_bytes()


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(_source(module), _path(module))


@cache
def _imports(module: str) -> tuple[str, ...]:
    def names() -> Iterator[str]:
        for node in ast.walk(_tree(module)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                parents = module.split(".")[: -node.level] if node.level else []
                base = ".".join(filter(None, [*parents, node.module]))
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))

    return tuple(names())


@cache
def _digest(module: str) -> str:
    """Of the syntax tree, and of the files beside the module that it names, such as templates."""
    tree, path = _tree(module), _path(module)
    beside = {file.name for file in path.parent.iterdir() if file.is_file()}
    constants = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    files = [sha256(path.with_name(name)) for name in sorted(beside) if name in constants]
    return hashlib.sha256(repr((_plain(tree), files)).encode()).hexdigest()


def _plain(node: Any) -> Any:
    """As nested lists. Empty fields are left out, since each Python version adds some."""
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_docstring(item)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = ((name, value) for name, value in ast.iter_fields(node) if value is not None)
    return [type(node).__name__, *([name, p] for name, value in fields if (p := _plain(value)))]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
