"""The real Snakemake and DVC, on a tiny project."""

import os
import re
import signal
from itertools import pairwise

import pytest
import tiny

from ownwords.files import read_json


def test_snakemake_and_dvc_agree_on_what_is_done(tmp_path):
    project = tiny.Project(tmp_path, tiny.config(methods=["cmaml"]))
    assert "The report is at reports/quick/report.html" in project.snakemake("all")
    first, results = project.stamps(), (tmp_path / "reports/quick/results.csv").read_text()
    lock = (tmp_path / "dvc.lock").read_text()
    assert "threshold: 0.075" in lock

    for number, path in enumerate(sorted(first)):  # as a checkout leaves them: in no useful order
        os.utime(tmp_path / path, (1e9 + number, 1e9 + number))
    project.run("dvc", "repro")
    assert project.stamps() == first
    assert (tmp_path / "dvc.lock").read_text() == lock

    output = project.snakemake("all", "--config", "resamples=101")
    assert "The report is at reports/overridden/" in output
    assert (tmp_path / "dvc.lock").read_text() == lock
    assert (tmp_path / "reports/quick/results.csv").read_text() == results

    tiny.write_params(tmp_path, tiny.config(methods=["cmaml"], prune={"threshold": 0.2}))
    project.run("dvc", "repro")
    assert project.stages_run_since(first) == {
        "prune",
        "joint",
        "tune",
        "evaluate",
        "consistency",
        "score",
        "report",
    }
    assert "threshold: 0.2" in (tmp_path / "dvc.lock").read_text()
    assert (tmp_path / "reports/quick/results.csv").read_text() != results

    tiny.write_params(tmp_path, tiny.config(methods=["cmaml"]))
    project.snakemake("all", "publish")
    assert project.stamps() == first
    assert (tmp_path / "dvc.lock").read_text() == lock
    published = tmp_path / "reports/published/quick"
    assert (published / "results.csv").read_text() == results
    assert {path.suffix for path in published.rglob("*.*")} == {
        ".md",
        ".csv",
        ".tex",
        ".png",
        ".json",
    }

    assert project.run("ownwords", "check").endswith("quick matches the code.\n")
    original = project.text("src/ownwords/decoding/beam.py")
    project.edit("decoding/beam.py", "MORE = 1\n")
    stale = project.run("ownwords", "check", fails=True)
    assert "out of date in evaluate, consistency, score, report." in stale
    (tmp_path / "src/ownwords/decoding/beam.py").write_text(original)

    project.snakemake("all", "--forcerun", "evaluate")
    assert project.stages_run_since(first) == {"evaluate", "consistency", "score", "report"}


def test_an_experiment_reuses_work_that_dvc_never_recorded(tmp_path):
    project = tiny.Project(tmp_path, tiny.config(methods=["seq2seq"]))
    project.snakemake("all")
    project.run("ownwords", "stage", "supervised", "--set", "supervised.epochs=1")
    trained = {text for path, text in project.stamps().items() if "supervised" in path.parts}
    project.commit()
    project.run("dvc", "exp", "run", "-S", "presets.quick.supervised.epochs=1")
    (used,) = tmp_path.glob("data/quick/supervised/*/job.json")
    assert read_json(used)["parameters"]["options"]["epochs"] == 1
    assert used.read_text() in trained


def test_a_killed_run_goes_on_from_its_checkpoint(tmp_path):
    config = tiny.config(methods=["seq2seq"], supervised={"epochs": 25}, checkpoint_seconds=0)
    project = tiny.Project(tmp_path, config)
    process = project.start("snakemake", "--cores", "2", "all", start_new_session=True)
    project.wait_for("data/.work/quick/supervised/*/checkpoint.pt", process)
    os.killpg(process.pid, signal.SIGSTOP)
    refusal = project.snakemake("all", fails=True)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert "already being run in this folder" in refusal
    assert not any(tmp_path.glob("data/quick/supervised/*/*"))

    assert "going on from a checkpoint" in project.snakemake("all")
    (stamp,) = tmp_path.glob("data/quick/supervised/*/job.json")
    assert read_json(stamp)["resumed"]


@pytest.mark.parametrize(
    ("variables", "override", "message"),
    [
        ({}, "prune={treshold: 1}", "`prune.treshold` is not a known key"),
        ({"DVC_STAGE": "all"}, "resamples=101", "DVC would record this run"),
    ],
)
def test_a_bad_start_is_refused_before_any_work(tmp_path, variables, override, message):
    project = tiny.Project(tmp_path, tiny.config())
    project.environment |= variables
    output = project.snakemake("all", "--config", override, fails=True)
    assert message in output
    assert "Traceback" not in output
    assert not (tmp_path / "data").exists()


def test_a_malformed_line_stops_the_run_and_leaves_no_artifact(tmp_path, real_data):
    folder = tmp_path / "own/personachat"
    folder.mkdir(parents=True)
    for path in (real_data / "personachat").iterdir():
        broken = path.name.startswith("train_self")
        (folder / path.name).write_bytes(
            b"1 hi\thello\n2 no tab\n" if broken else path.read_bytes()
        )
    (folder.parent / "dnli").symlink_to(real_data / "dnli")
    project = tiny.Project(tmp_path, tiny.load_config(tiny.PARAMS, {"preset": "cpu"}))
    project.environment["OWNWORDS_DATA"] = str(folder.parent)
    output = project.snakemake("all", "--until", "corpus", fails=True)
    assert "line 2" in output
    assert "Traceback" not in output
    assert [path for path in tmp_path.glob("data/cpu/**/*") if path.is_file()] == []


def test_the_linter_finds_only_what_the_docs_explain(tmp_path):
    output = tiny.Project(tmp_path, tiny.config()).run("snakemake", "--lint", fails=True)
    assert set(re.findall(r"Lints for \w+ (\w+)", output)) == {"download", "publish"}
    findings = set(re.findall(r"^ +\* (.*)", output, re.MULTILINE))
    assert findings == {"Specify a conda environment or container for each rule.:"}


def test_each_job_at_one_time_has_a_gpu_of_its_own(tmp_path):
    project = tiny.Project(tmp_path, tiny.config(methods=["seq2seq"], seeds=[0, 1, 2]))
    project.environment["CUDA_VISIBLE_DEVICES"] = "4,7"
    for stage in ("generate", "supervised"):
        project.edit(f"stages/{stage}.py", NOTE_THE_CARD)
    project.snakemake("all", "--until", "supervised")
    assert [path.read_text() for path in tmp_path.glob("data/quick/generate/*/card")] == [""]
    spans = {"4": [], "7": []}
    for card in tmp_path.glob("data/quick/supervised/*/card"):
        stamp = read_json(card.with_name("job.json"))
        spans[card.read_text()].append((stamp["began"], stamp["began"] + stamp["seconds"]))
    assert sorted(map(len, spans.values())) == [1, 2]
    assert all(a[1] < b[0] for each in spans.values() for a, b in pairwise(sorted(each)))


NOTE_THE_CARD = """
def run(space, run=run, **arguments):
    import os
    (space.out / "card").write_text(os.environ["CUDA_VISIBLE_DEVICES"])
    run(space, **arguments)
"""


def test_a_run_with_nothing_to_do_still_records_what_has_changed(tmp_path):
    project = tiny.Project(tmp_path, tiny.config(methods=["retrieval"]))
    project.snakemake("all")
    lock = project.text("dvc.lock")
    project.edit("models/cmaml.py", "# A comment.\n")
    project.snakemake("all")
    assert project.text("dvc.lock") != lock
    assert "Building DAG" not in project.run("dvc", "repro")
