"""The commands of the pipeline."""

import os
import sys
from collections import defaultdict
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ownwords.cli.options import Overrides
from ownwords.errors import OwnwordsError, changed_while_running
lazy from ownwords.api import project
lazy from ownwords.config import Config
lazy from ownwords.params import load_config, parse_overrides
lazy from ownwords.pipeline import published, record
lazy from ownwords.pipeline.costs import Costs
lazy from ownwords.pipeline.execute import execute_with_ancestors
lazy from ownwords.pipeline.plan import Plan
lazy from ownwords.pipeline.prefetch import prefetch
lazy from ownwords.pipeline.shelf import claim, take_back

app = typer.Typer()

Params = Annotated[Path, typer.Option(help="The parameter file.")]
Key = Annotated[str, typer.Option(help="The key that the report had when the run began.")]
PARAMS = Path("params.yaml")


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a Snakemake and DVC project, with an example of a chat log."""
    project.init(folder)
    print(f"The project is in {folder}. To run it there: snakemake --cores 8 all")
    if not find_spec("snakemake"):
        print("That needs Snakemake and DVC. Install ownwords again with its extra, [pipeline].")


@app.command()
def stage(
    name: Annotated[str, typer.Argument(help="A rule's name, such as pretrain or report.")],
    job: Annotated[str | None, typer.Option(help="Run only the job of this name.")] = None,
    threads: Annotated[int, typer.Option(min=1, help="Users side by side.")] = os.cpu_count() or 1,
    params: Params = PARAMS,
    overrides: Overrides = None,
) -> None:
    """Run a stage, and whatever it needs that is missing, without Snakemake or DVC."""
    plan = _plan(params, overrides)
    jobs = {each.name: each for each in plan.jobs if each.artifact.stage == name}
    if not jobs:
        stages = dict.fromkeys(artifact.stage for artifact in plan.artifacts.values())
        raise OwnwordsError(f"This run has no stage `{name}`. It has {', '.join(stages)}.")
    if job is None:
        if notice := plan.manifest.notice():
            print(notice, file=sys.stderr)
        with claim(plan.config.preset):
            take_back(plan.jobs)
            for each in jobs.values():
                execute_with_ancestors(each, plan.config, threads)
                print(each.folder)
    elif job in jobs:
        execute_with_ancestors(jobs[job], plan.config, threads)
    else:
        raise OwnwordsError(
            f"There is no {name} job {job}; the first is {next(iter(jobs))}. If Snakemake named "
            f"it: {changed_while_running()}"
        )


@app.command()
def download(params: Params = PARAMS, overrides: Overrides = None) -> None:
    """Fetch all that the preset needs, ahead of a run without a network."""
    prefetch(_config(params, overrides))


@app.command()
def cost(params: Params = PARAMS, overrides: Overrides = None) -> None:
    """Estimate the most processor time that each stage of a run can take."""
    plan, hours = _plan(params, overrides), defaultdict(list)
    costs = Costs(plan)
    for job in plan.jobs:
        hours[job.artifact.stage].append(costs.seconds(job) / 3600)
    for name, each in [*hours.items(), ("all", [*chain(*hours.values())])]:
        print(f"{name:<14}{len(each):6,} jobs{sum(each):10,.1f} core-hours")


@app.command()
def check(
    presets: Annotated[list[str] | None, typer.Argument(help="[default: all published]")] = None,
    params: Params = PARAMS,
) -> None:
    """Say whether the published reports still match the code. It needs no data.

    The exit status is 1 if the code, the parameters or the libraries differ.
    """
    os.environ.pop("OWNWORDS_DATA", None)  # each report records its own data
    found: dict[Path, published.Differences] = {}
    for preset in presets or ["*"]:
        if not (folders := published.published_reports(preset)):
            where = published.PUBLISHED / (preset if presets else "")
            raise OwnwordsError(f"{where} has no report. The target `publish` puts one there.")
        found |= {folder: published.differences(folder, params) for folder in folders}
    for folder, (stages, libraries) in found.items():
        verdict = f"is out of date in {', '.join(stages)}" if stages else "matches the code"
        others = ", ".join(f"{name} {then} (here {now})" for name, (then, now) in libraries.items())
        aside = f" It was made with other libraries: {others}." if others else ""
        if stages and not (folder / published.VERSIONS).exists():
            aside = " It has no record of its libraries, which may be the cause."
        print(f"{folder} {verdict}.{aside}")
    raise typer.Exit(any(found.values()))


@app.command(hidden=True)
def finish(key: Key, params: Params = PARAMS, overrides: Overrides = None) -> None:
    """The rule `all`: deliver the report and record the run."""
    print(f"\nThe report is at {record.finish(_plan(params, overrides, key), params)}\n")


@app.command(hidden=True)
def done(params: Params = PARAMS) -> None:
    """As the rule `all` if no job is left. Otherwise fail, and leave all words to Snakemake."""
    source = Path("src/ownwords").absolute()
    if not source.exists() or Path(__file__).is_relative_to(source):  # not another copy's code
        with suppress(OwnwordsError, OSError):
            if page := record.finish_if_done(plan := _plan(params, None), params):
                print(f"{plan.manifest.notice()}\nThe report is at {page}\n")
                return
    raise typer.Exit(1)


@app.command(hidden=True)
def publish(key: Key, params: Params = PARAMS, overrides: Overrides = None) -> None:
    """The rule `publish`."""
    print(f"\nPublished to {published.publish(_plan(params, overrides, key), params)}\n")


def _config(params: Path, overrides: list[str] | None) -> Config:
    return load_config(params, parse_overrides(overrides or []))


def _plan(params: Path, overrides: list[str] | None, key: str | None = None) -> Plan:
    plan = Plan(_config(params, overrides))
    if key not in (None, plan.report.key):
        raise changed_while_running()
    return plan
