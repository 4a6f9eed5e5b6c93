"""Results through git's history, a remote and DVC's experiments."""

import json
import os
import re
import shutil
import signal

import chatlogs
import pytest
import tiny
import yaml

from ownwords.files import read_json
from ownwords.params import merged, parse_overrides
from ownwords.simulation.personas import generate_personas

REPORTING = {"score", "report"}
JUDGING = {"consistency"} | REPORTING
PRUNING = {"prune", "joint", "tune", "evaluate"} | JUDGING
TRAINING = {"supervised", "pretrain"} | PRUNING


@pytest.fixture
def project(tmp_path):
    project = tiny.Project(tmp_path / "project", tiny.config())
    project.snakemake("all")
    return project


def locked(project):
    return yaml.safe_load(project.text("dvc.lock"))["stages"]["all"]


def threshold(project):
    """In the lock, and behind the artifacts."""
    stamps = project.folder.glob("data/quick/prune/*/*/job.json")
    (used,) = {read_json(stamp)["parameters"]["edges"]["threshold"] for stamp in stamps}
    assert float(locked(project)["params"]["params.yaml"]["prune"]["threshold"]) == used
    return used


def rerun(project, *command):
    """The stages that `command` computes."""
    before = project.stamps()
    project.run(*command or "snakemake --cores 8 all".split())
    return project.stages_run_since(before)


def clone(project, folder):
    project.run("dvc", "remote", "add", "--default", "store", str(folder.with_name("remote")))
    project.commit()
    project.run("dvc", "push")
    project.run("git", "clone", "-q", ".", str(folder))
    copy = tiny.Project(folder)
    copy.run("dvc", "pull")
    return copy


@pytest.mark.parametrize(
    "entries", [("snakemake -c8 all", "dvc repro"), ("dvc repro", "snakemake -c8 all")]
)
def test_either_entry_point_records_everything_and_leaves_the_other_nothing(tmp_path, entries):
    project = tiny.Project(tmp_path, tiny.config())
    project.run(*entries[0].split())
    lock = project.text("dvc.lock")
    assert not rerun(project, *entries[1].split())
    assert project.text("dvc.lock") == lock
    for out in locked(project)["outs"]:
        listing = read_json(tmp_path / ".dvc/cache/files/md5" / out["md5"][:2] / out["md5"][2:])
        files = {path for path in (tmp_path / out["path"]).rglob("*") if path.is_file()}
        assert {tmp_path / out["path"] / entry["relpath"] for entry in listing} == files


def test_a_key_of_each_stage_reruns_its_dependants_and_going_back_costs_nothing(tmp_path):
    base = {
        "studies": "all",
        "settings": ["full", "simulation", "real"],
        "methods": ["cmaml", "cmaml-distinct", "memory", "pt-s2s"],
        "curves": {"methods": ["cmaml"], "support_sizes": [1], "passes": [1], "thresholds": [0.1]},
        **tiny.PHRASE,
    }
    personal = {"tune", "evaluate", "sweep"} | JUDGING
    joint, phrase = {"joint", "population"} | personal, {"phrase_score", "report"}
    real = {"regulars", "reinforce", "sample"} | phrase
    trained = {"supervised", "gate", "pretrain", "prune"} | joint
    changes = {
        "corpus.seed=1": {"generate"} | trained | real,
        "supervised.epochs=1": trained,
        "schedule.pretrain_epochs=2": {"pretrain", "prune"} | joint,
        "prune.threshold=0.1": {"prune", "joint"} | personal,
        "distinct.population=2": {"prune"} | joint - {"sweep"},
        "schedule.joint_epochs=2": joint,
        "memory.steps=3": {"gate", "evaluate"} | JUDGING,
        "tune.max_passes=1": personal,
        "evaluate.swaps=1": {"evaluate"} | JUDGING,
        "curves.passes=2": {"sweep"} | JUDGING,
        "phrase.coffee.seed=1": {"coffee", "reinforce", "serve", "yardstick"} | phrase,
        "phrase.real.words=50": real,
        "phrase.simulation.epochs=2": {"reinforce", "serve"} | phrase,
        "phrase.orders=5": {"serve", "yardstick"} | phrase,
        "phrase.real.samples=2": {"sample"} | phrase,
        "resamples=101": {"score"} | phrase,
    }
    # Within a stage that reruns, the jobs of other methods stay.
    untouched = {
        "prune": "distinct|memory",
        "distinct": r"(evaluate|tune)/full\.cmaml\.0",
        "memory": "evaluate/full.cmaml",
    }
    project = tiny.Project(tmp_path, tiny.config(**base))
    project.snakemake("all")
    first, lock = project.stamps(), project.text("dvc.lock")
    for change, stages in changes.items():
        tiny.write_params(tmp_path, tiny.config(**merged(base, parse_overrides([change]))))
        project.snakemake("all")
        assert project.stages_run_since(first) == stages, change
        if spared := untouched.get(change.partition(".")[0]):
            kept = {path: text for path, text in first.items() if re.search(spared, str(path))}
            assert kept
            assert kept.items() < project.stamps().items(), change
    tiny.write_params(tmp_path, tiny.config(**base))
    project.run("dvc", "repro")
    assert (project.stamps(), project.text("dvc.lock")) == (first, lock)


def test_only_a_models_code_retrains_it(project):
    del project.environment["PYTHONPATH"]  # another copy is installed, and must not be the one run
    project.edit("report/tables.py", "MORE = 1\n")
    assert rerun(project) == {"report"}

    trained = {k: v for k, v in project.stamps().items() if k.parts[2] not in JUDGING}
    project.edit("methods/table.py", "METHODS['new'] = Method('A new one.', CMAML)\n")
    methods = ["seq2seq-f", "cmaml", "new"]
    tiny.write_params(project.folder, tiny.config(methods=methods, seeds=[0, 1]))
    project.snakemake("all")
    assert trained.items() < project.stamps().items()
    assert ",new,perplexity," in project.results()

    plain = {k: v for k, v in project.stamps().items() if "seq2seq" in k.parts[3]}
    project.edit("models/cmaml.py", "MORE = 1\n")
    assert rerun(project) == TRAINING
    assert plain.items() < project.stamps().items()


def test_an_old_commit_comes_back_without_work(project):
    old, stamps, results = project.commit(), project.stamps(), project.results()
    tiny.write_params(project.folder, tiny.config(prune={"threshold": 0.2}))
    project.run("dvc", "repro")
    project.commit()
    shutil.rmtree(project.folder / "data/.shelf")
    project.snakemake("all", "--config", "resamples=101")
    project.run("git", "checkout", "-q", old)
    project.run("dvc", "checkout", "--force")
    assert (project.stamps(), project.results()) == (stamps, results)
    assert not rerun(project) | rerun(project, "dvc", "repro")
    assert not project.run("git", "status", "--porcelain")

    tiny.write_params(project.folder, tiny.config(prune={"threshold": 0.3}))
    assert rerun(project) == PRUNING
    assert threshold(project) == 0.3
    assert project.results() != results


def test_a_clone_pulls_the_results_and_goes_on_from_them(project, tmp_path):
    copy = clone(project, tmp_path / "clone")
    assert copy.stamps() == project.stamps()
    assert not rerun(copy, "dvc", "repro") | rerun(copy)
    assert not copy.run("git", "status", "--porcelain")
    copy.snakemake("all", "--report", "workflow.html")

    for each in (copy, project):
        tiny.write_params(each.folder, tiny.config(prune={"threshold": 0.3}))
        assert rerun(each, "dvc", "repro") == PRUNING
    assert threshold(copy) == 0.3
    assert copy.results() == project.results()


def test_new_data_retrains_and_a_clone_needs_no_source_file(tmp_path):
    def on(**more):
        corpus = {"name": "file", "path": "../chats.jsonl"}
        return tiny.config(corpus=corpus, chats={"least_steps": 1}, methods=["seq2seq-f"], **more)

    log, dialogues = tmp_path / "chats.jsonl", generate_personas(tiny.config().corpus)["train"]
    chatlogs.write(log, dialogues[1:])
    project = tiny.Project(tmp_path / "project", on())
    project.snakemake("all")
    chatlogs.write(log, dialogues)
    assert rerun(project) == {"chats", "supervised", "tune", "evaluate"} | REPORTING

    copy = clone(project, tmp_path / "clone")
    log.unlink()
    assert not rerun(copy, "dvc", "repro")
    tiny.write_params(copy.folder, on(tune={"max_passes": 1}))
    assert rerun(copy) == {"tune", "evaluate"} | REPORTING
    lock = copy.text("dvc.lock")
    tiny.write_params(copy.folder, on(vocabulary={"words": 50}))
    assert "chats.jsonl: No such file" in copy.snakemake("all", fails=True)
    assert copy.text("dvc.lock") == lock


def test_experiments_can_be_run_and_compared(project):
    project.commit()
    before = project.stamps()
    project.run("dvc", "exp", "run", "--name", "small", "-S", "prune.threshold=0.00001")
    assert project.stages_run_since(before) == PRUNING
    assert threshold(project) == 1e-5
    assert not rerun(project)

    (row,) = (
        line
        for line in project.run("dvc", "exp", "show", "--csv").splitlines()
        if line.startswith("small")
    )
    assert ",1e-05," in row
    changes = json.loads(project.run("dvc", "metrics", "diff", "--json"))
    density = changes["reports/quick/metrics.json"]["persona.full.cmaml.mask_density"]
    assert density["old"] < density["new"]
    assert str(density["new"]) in row
    assert "WARNING" not in project.run("dvc", "plots", "diff")
    page = project.text("dvc_plots/index.html")
    assert page.count('"full cmaml"') >= 2
    assert "learning-curves.png" in page

    project.run("dvc", "exp", "run", "--temp", "--name", "large", "-S", "prune.threshold=0.3")
    project.run("dvc", "exp", "apply", "large")
    assert threshold(project) == 0.3
    assert not rerun(project)


@pytest.mark.parametrize("command", ["snakemake --cores 8 all", "dvc repro"])
@pytest.mark.parametrize("edited", ["parameters", "code"])
def test_an_edit_during_a_run_is_never_recorded(project, command, edited):
    lock, results = project.text("dvc.lock"), project.results()
    shutil.rmtree(project.folder / "logs")
    tiny.write_params(project.folder, tiny.config(prune={"threshold": 0.2}))
    process = project.start(*command.split(), start_new_session=True)
    project.wait_for("logs/quick/prune/*/*.log", process)
    os.killpg(process.pid, signal.SIGSTOP)
    if edited == "code":
        project.edit("decoding/beam.py", "MORE = 1\n")
    else:
        tiny.write_params(project.folder, tiny.config(prune={"threshold": 0.3}))
    assert "changed while the pipeline was running" in tiny.resumed(process)
    assert process.returncode
    assert (project.text("dvc.lock"), project.results()) == (lock, results)
    project.run(*command.split())
    assert threshold(project) == (0.2 if edited == "code" else 0.3)


def test_a_source_archive_runs_and_snakemake_reports_on_it(tmp_path):
    project = tiny.Project(tmp_path, tiny.config(methods=["seq2seq"]))
    shutil.rmtree(tmp_path / ".git")
    assert "not recorded" in project.snakemake("all")
    assert ",seq2seq,perplexity," in project.results()
    project.snakemake("all", "--report", "workflow.html")
    assert "report.html" in project.text("workflow.html")
