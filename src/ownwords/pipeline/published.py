"""Reports that git tracks, and whether the code still makes them."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from ownwords.errors import OwnwordsError
from ownwords.files import atomic, write_json
from ownwords.params import load_config
from ownwords.pipeline.fingerprint import LIBRARIES, release
from ownwords.pipeline.manifest import MANIFEST
from ownwords.pipeline.plan import STUDIES, Plan
from ownwords.pipeline.record import REPORTS, follows, mirror, optional_files
from ownwords.progress import log

PUBLISHED = REPORTS / "published"
KINDS = (".md", ".csv", ".tex", ".png")
"""The kinds of file that hold no corpus text."""

CHOICES = frozenset({"studies", "methods", "settings", "seeds"})
KEYS, CHOSEN, VERSIONS, RESULTS = "keys.json", "choices.json", "libraries.json", "results.csv"


class Differences(NamedTuple):
    """Between what made a published report and what is here now."""

    stages: list[str]  # whose code or parameters have changed, or those of their inputs
    libraries: dict[str, tuple[str, str]]  # the version then, and now

    def __bool__(self) -> bool:
        return bool(self.stages or self.libraries)


def publish(plan: Plan, params: Path) -> Path:
    """Copy what may be tracked by git, with all that it takes to compute its keys again.

    A study run alone gets a folder of its own, so that it does not replace the other.
    """
    if not follows(plan, params, but=CHOICES):
        raise OwnwordsError(
            "A published report must come from params.yaml; only `studies`, `methods`, `settings` "
            "and `seeds` may be overridden. Put the other overrides into that file."
        )
    preset, report = plan.config.preset, plan.report.folder
    root, earlier = PUBLISHED / preset, published_reports(preset)
    chosen = plan.config.studies != load_config(params, {"preset": preset}).studies
    apart = len(plan.studies) == 1 and (chosen or any(each != root for each in earlier))
    target = root.joinpath(*plan.studies) if apart else root
    mirror(report, target, KINDS)
    write_json(target / KEYS, _keys(plan))
    write_json(target / CHOSEN, plan.config.model_dump(mode="json", include=set(CHOICES)))
    write_json(target / VERSIONS, plan.libraries)
    write_json(target / MANIFEST, plan.manifest.used())
    for folder in earlier:
        if folder != target and root in (folder, target):
            _withdraw(folder, report)
    if apart:
        _join(root, published_reports(preset))
    return target


def published_reports(preset: str = "*") -> list[Path]:
    """The folders of one preset's reports, or of all."""
    places = (Path(preset, study, KEYS) for study in ("", *STUDIES))
    return sorted(path.parent for place in places for path in PUBLISHED.glob(str(place)))


def differences(folder: Path, params: Path) -> Differences:
    """The keys are computed under the report's own libraries, to tell the two causes apart."""
    keys = _read(folder / KEYS, set[str])
    choices = _read(path, dict[str, Any]) if (path := folder / CHOSEN).exists() else {}
    then = _read(path, dict[str, str]) if (path := folder / VERSIONS).exists() else {}
    config = load_config(params, {"preset": folder.relative_to(PUBLISHED).parts[0], **choices})
    plan = Plan(
        config, manifest=folder / MANIFEST, libraries={k: then[k] for k in LIBRARIES & then.keys()}
    )
    return Differences(
        list(dict.fromkeys(key.partition("/")[0] for key in _keys(plan) if key not in keys)),
        {name: (v, release(name)) for name, v in plan.libraries.items() if v != release(name)},
    )


def _read[T](path: Path, kind: type[T]) -> T:
    try:
        return TypeAdapter(kind).validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.errors()[0]["msg"]
        raise OwnwordsError(f"Cannot read {path}: {cause}. Restore it, or publish again.") from None


def _join(root: Path, studies: list[Path]) -> None:
    """One table of all their scores, and a page that leads to each."""
    tables = [(each / RESULTS).read_text(encoding="utf-8").partition("\n") for each in studies]
    links = "".join(f"- [The {each.name} study]({each.name}/report.md)\n" for each in studies)
    texts = {
        RESULTS: f"{tables[0][0]}\n" + "".join(rows for _, _, rows in tables),
        "report.md": f"# ownwords: the {root.name} preset\n\n"
        f"Each study was run on its own. [{RESULTS}]({RESULTS}) joins their scores.\n\n{links}",
    }
    for name, text in texts.items():
        with atomic(root / name) as scratch:
            scratch.write_text(text, encoding="utf-8")


def _withdraw(folder: Path, like: Path) -> None:
    """Remove the files that a report has, and none of the user's own."""
    names = [path.name for path in like.iterdir() if path.suffix in KINDS]
    names += [KEYS, CHOSEN, VERSIONS, MANIFEST]
    for path in [*optional_files(folder), *(folder / name for name in names)]:
        path.unlink(missing_ok=True)
    log.info("Removed the earlier report in %s.", folder)


def _keys(plan: Plan) -> list[str]:
    return [f"{artifact.stage}/{folder.name}" for folder, artifact in plan.artifacts.items()]
