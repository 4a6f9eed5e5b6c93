"""Which code a stage runs, and a digest of it that ignores comments, docstrings and layout."""

import gc
import hashlib
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module, metadata
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

from ownwords.errors import OwnwordsError, changed_while_running
from ownwords.files import sha256
from ownwords.pipeline.syntax import Outline, outline

PACKAGE = "ownwords"

UNKEYED = frozenset(
    f"{PACKAGE}.{name}"
    for name in ("config", "errors", "progress", "corpus.download", "corpus.sources")
)
"""Parameters enter a key by value and data by checksum, and messages change no result."""

LIBRARIES = frozenset(
    {
        "jinja2",
        "matplotlib",
        "numba",
        "numpy",
        "pandas",
        "sacrebleu",
        "scipy",
        "torch",
        "transformers",
    }
)
"""Those whose version can change a result."""


@cache
def fingerprint(roots: tuple[str, ...]) -> dict[str, str]:
    """A digest for each module that `roots` use, and major.minor for each library."""
    own, libraries = closure(roots)
    digests = {module: _digest(module) for module in sorted(own)}
    return digests | {name: release(name) for name in sorted(libraries)}


def fingerprint_again(roots: tuple[str, ...]) -> dict[str, str]:
    """With the files that the modules name as they are now, since a stage may read them late."""
    _digest.cache_clear()
    return fingerprint.__wrapped__(roots)


def last_edit() -> int:
    """When any of the package's source was last written."""
    files = (
        path for path in Path(__file__).parents[1].rglob("*.*") if path.parent.name != "__pycache__"
    )
    return max(path.stat().st_mtime_ns for path in files)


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
        for written in _outline(module).imports:
            name = resolve_name(written, module.rpartition(".")[0])
            top = name.partition(".")[0]
            if top in LIBRARIES:
                libraries.add(top)
            elif top in packages and _file(name):
                waiting.append(name)
    return own, libraries


def load(roots: Sequence[str]) -> ModuleType:
    """Import all that `roots` use, as it was when it was hashed, and return the first root."""
    modules = sorted(closure(roots)[0])
    if not sys.modules.keys() >= set(modules):
        import_lasting(modules)
    for module in modules:
        if outline(_path(module), _path(module).read_bytes()).digest != _outline(module).digest:
            raise changed_while_running()
    return import_module(roots[0])


def import_lasting(modules: Iterable[str]) -> None:
    """Importing torch makes a great many objects that stay, which the collector need not walk."""
    gc.disable()
    try:
        for module in modules:
            import_module(module)
    finally:
        gc.freeze()
        gc.enable()


@cache
def version(library: str) -> str:
    return metadata.version(library)


def release(library: str) -> str:
    return ".".join(version(library).split(".")[:2])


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
def _outline(module: str) -> Outline:
    return outline(_path(module), _path(module).read_bytes())


@cache
def _digest(module: str) -> str:
    """Of the syntax tree, and of the files beside the module that it names, such as templates."""
    found, folder = _outline(module), _path(module).parent
    named = sorted(path for path in folder.iterdir() if path.name in found.strings)
    files = [sha256(path) for path in named if path.is_file()]
    return hashlib.sha256(repr((found.digest, files)).encode()).hexdigest()
