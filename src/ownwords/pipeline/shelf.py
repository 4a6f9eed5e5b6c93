"""Keeping `data/<preset>/` to the current artifacts, without ever deleting the others."""

import shutil
from pathlib import Path

from ownwords.pipeline.artifact import DATA
from ownwords.pipeline.plan import Plan
from ownwords.stages.workspace import STAMP

ASIDE = DATA / ".aside"


def set_aside(plan: Plan) -> None:
    """Move away the artifacts of other parameters or code, which DVC must not record."""
    for folder in list((DATA / plan.config.preset).glob("*/*/")):
        if folder not in plan.artifacts:
            if _holds_work(folder):
                _move(folder, ASIDE / folder.relative_to(DATA))
            else:
                shutil.rmtree(folder)


def take_back(plan: Plan) -> None:
    """Return the artifacts whose keys are wanted again."""
    for folder in plan.artifacts:
        aside = ASIDE / folder.relative_to(DATA)
        if aside.is_dir() and not _holds_work(folder):
            _move(aside, folder)


def _holds_work(folder: Path) -> bool:
    return any(folder.rglob(STAMP))


def _move(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
