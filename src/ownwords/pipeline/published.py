"""Reports that git tracks, and whether the code still makes them."""

from pathlib import Path

from ownwords.errors import OwnwordsError
from ownwords.files import read_json, write_json
from ownwords.params import load_config
from ownwords.pipeline.manifest import MANIFEST
from ownwords.pipeline.plan import Plan
from ownwords.pipeline.record import REPORTS, follows, mirror

PUBLISHED = REPORTS / "published"
KINDS = (".md", ".csv", ".tex", ".png")
"""The kinds of file that hold no corpus text."""

CHOICES = frozenset({"studies", "methods", "settings", "seeds"})


def publish(plan: Plan, params: Path) -> Path:
    """Copy what may be tracked by git, with all that it takes to compute its keys again."""
    if not follows(plan, params, but=CHOICES):
        raise OwnwordsError(
            "A published report must come from params.yaml; only `studies`, `methods`, `settings` "
            "and `seeds` may be overridden. Put the other overrides into that file."
        )
    target = PUBLISHED / plan.config.preset
    mirror(plan.report.folder, target, KINDS)
    write_json(target / "keys.json", _keys(plan))
    write_json(target / "choices.json", plan.config.model_dump(mode="json", include=set(CHOICES)))
    write_json(target / MANIFEST, plan.manifest.used())
    return target


def outdated_stages(preset: str, params: Path) -> list[str]:
    """Those that today's code, libraries and parameters would run again for a published report."""
    folder = PUBLISHED / preset
    try:
        keys = set(read_json(folder / "keys.json"))
        choices = read_json(path) if (path := folder / "choices.json").exists() else {}
    except (OSError, ValueError) as error:
        raise OwnwordsError(f"{folder} is not a whole published report: {error}.") from error
    plan = Plan(load_config(params, {"preset": preset, **choices}), PUBLISHED)
    return list(dict.fromkeys(key.partition("/")[0] for key in _keys(plan) if key not in keys))


def _keys(plan: Plan) -> list[str]:
    return [f"{artifact.stage}/{folder.name}" for folder, artifact in plan.artifacts.items()]
