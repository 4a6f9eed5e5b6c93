"""Reading `params.yaml` and its overrides, and saying what is wrong with them."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from ownwords.config import Algorithms, Config, Preset, Section
from ownwords.errors import OwnwordsError


class _File(Algorithms):
    presets: dict[str, Preset]


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in names[:position]:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} sets `{key.value}` again")
        return super().construct_mapping(node, deep)


def load_config(path: Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """Read `path`. An override names a shared key or a key of the chosen preset, at top level."""
    try:
        file = _parsed(path.read_bytes(), str(path))
    except (OSError, yaml.YAMLError) as error:
        raise OwnwordsError(f"Cannot read {path}: {' '.join(str(error).split())}.") from error
    overrides = overrides or {}
    name = str(overrides.get("preset", file.preset))
    if name not in file.presets:
        raise OwnwordsError(
            f"{path} has no preset `{name}`. Choose from {', '.join(file.presets)}."
        )
    values = file.model_dump(exclude={"presets"}) | file.presets[name].model_dump()
    return _validated(Config, merged(values, overrides), f"The overrides of {path}")


@lru_cache(maxsize=1)
def _parsed(content: bytes, name: str) -> _File:
    """Cached, as a run reads the file several times to see that it has not changed."""
    stream = io.BytesIO(content)
    stream.name = name  # for the messages
    return _validated(_File, yaml.load(stream, _Loader), name)


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """From `a.b=value` to nested mappings. A value is YAML."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        keys, _, text = assignment.partition("=")
        try:
            value = yaml.safe_load(text)
        except yaml.YAMLError:
            value = None
        if value is None:
            raise OwnwordsError(f"Cannot read `{assignment}`. Write it as in prune.threshold=0.05.")
        for key in reversed(keys.split(".")):
            value = {key: value}
        overrides = merged(overrides, value)
    return overrides


def merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    if any(changes.get(tag, base.get(tag)) != base.get(tag) for tag in ("name", "kind")):
        return changes  # another kind of corpus or judge has keys of its own
    return {**base, **{key: merged(base.get(key), value) for key, value in changes.items()}}


def _validated[S: Section](kind: type[S], values: Any, source: str) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        by_key = groupby(error.errors(), _key)
        problems = "; ".join(_problem(key, list(details)) for key, details in by_key)
        raise OwnwordsError(f"{source}: {problems}. Correct that and run again.") from None


def _key(detail: Mapping[str, Any]) -> str:
    # pydantic adds to the path the branch of a union that it tried, such as `literal['all']`.
    return ".".join(str(part) for part in detail["loc"] if "[" not in str(part)) or "the file"


def _problem(key: str, details: Sequence[Mapping[str, Any]]) -> str:
    """A value that may take several forms has one of the `details` for each."""
    first = details[0]
    if first["type"] == "extra_forbidden":
        return f"`{key}` is not a known key here"
    if first["type"] == "missing":
        return f"`{key}` is missing"
    reasons = (re.sub("^(Input|Value error,) ", "", each["msg"]) for each in details)
    if first["type"] == "value_error" and isinstance(first["input"], Mapping):
        return f"in `{key}`, {next(reasons)}"
    return f"`{key}` is {first['input']!r}, but {' or '.join(reasons)}"
