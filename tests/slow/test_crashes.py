"""Runs that are killed, divided differently, or short of disk or memory."""

import os
import random
import re
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
import tiny

BOTH_STUDIES = {
    "studies": "all",
    "settings": ["full", "simulation"],
    "methods": ["cmaml", "memory", "pt-hred"],
    "checkpoint_seconds": 0,
    "supervised": {"epochs": 10, "patience": 10},
    **tiny.PHRASE,
}
LONG = {"methods": ["seq2seq"], "supervised": {"epochs": 60, "patience": 60}}
CHECKPOINT = "data/.work/quick/supervised/*/checkpoint.pt"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    project = tiny.Project(tmp_path_factory.mktemp("unbroken"), tiny.config(**BOTH_STUDIES))
    project.snakemake("all")
    return project


def test_results_depend_on_neither_cores_nor_shards(tmp_path, unbroken):
    config = tiny.config(**BOTH_STUDIES, shards={"prune": 5, "evaluate": 3})
    project = tiny.Project(tmp_path, config)
    project.run("snakemake", "--cores", "1", "all")
    assert len(project.stamps()) > len(unbroken.stamps())
    assert project.results() == unbroken.results()


def reached(folder, jobs, began):
    """Whether so many jobs are done, and this run has saved a checkpoint."""
    with suppress(FileNotFoundError):  # the run is moving files
        saved = (path.stat().st_mtime for path in folder.glob("data/.work/**/checkpoint.pt"))
        done = list(folder.glob("data/quick/**/job.json"))
        return len(done) >= jobs and max(saved, default=0) > began


@pytest.mark.parametrize(("seed", "command"), [(0, "snakemake --cores 8 all"), (1, "dvc repro")])
def test_kills_change_no_result_and_repeat_no_job(tmp_path, unbroken, seed, command):
    project, draw = tiny.Project(tmp_path, tiny.config(**BOTH_STUDIES)), random.Random(seed)
    finished = {}
    # A moment is a count of finished jobs and a delay, which suits a machine of any speed.
    for jobs in sorted(draw.sample(range(1, len(unbroken.stamps()) - 6), 5)):
        process = project.start(*command.split(), start_new_session=True)
        began = time.time()
        while not reached(tmp_path, jobs, began):
            assert process.poll() is None, process.communicate()[0]
            time.sleep(0.01)
        time.sleep(draw.uniform(0, 0.1))
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        finished = project.stamps() | finished
    process = project.start(*command.split(), start_new_session=True)
    project.wait_for("reports/quick/*.csv", process)  # and once more, while the run is recorded
    time.sleep(draw.uniform(0, 0.5))
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    project.run(*command.split())
    assert "path: data/quick" in project.text("dvc.lock")
    assert project.results() == unbroken.results()
    assert finished.items() <= project.stamps().items()
    assert any('"resumed": true' in stamp for stamp in project.stamps().values())


def test_a_job_that_outlives_snakemake_is_waited_for_and_not_repeated(tmp_path):
    project = tiny.Project(tmp_path, tiny.config(**LONG, checkpoint_seconds=0))
    first = project.start("snakemake", "--cores", "2", "all", start_new_session=True)
    project.wait_for(CHECKPOINT, first)
    os.killpg(first.pid, signal.SIGSTOP)
    assert "already being run in this folder" in project.run("dvc", "repro", fails=True)
    first.kill()
    first.wait()
    (log,) = tmp_path.glob("logs/quick/supervised/*.log")
    log.unlink()
    second = project.start("snakemake", "--cores", "2", "all")
    project.wait_for("logs/quick/supervised/*.log", second)
    assert "epoch 60" in tiny.resumed(first)
    output = second.communicate()[0]
    assert "The report is at" in output
    assert "epoch" not in output


def last_error(output):
    assert "Traceback (most recent call last)" not in output
    (error,) = re.findall(r"^Error in (\w+) [^ ]+: (.*) Log: (\S+)$", output, re.MULTILINE)
    return error


def test_a_loss_that_is_no_number_names_its_stage_and_log(tmp_path):
    config = tiny.config(methods=["paml"], meta={"learning_rate": 1e30})
    project = tiny.Project(tmp_path, config)
    stage, cause, log = last_error(project.snakemake("all", fails=True))
    assert stage == "pretrain"
    assert "diverged" in cause
    assert cause in project.text(log)
    assert not (tmp_path / "dvc.lock").exists()


def test_a_job_that_the_system_kills_is_explained_and_keeps_its_log(tmp_path):
    project = tiny.Project(tmp_path, tiny.config(**LONG, checkpoint_seconds=0))
    process = project.start("snakemake", "--cores", "2", "all")
    project.wait_for(CHECKPOINT, process)
    for child in psutil.Process(process.pid).children(recursive=True):
        if child.ppid() != process.pid:
            child.kill()
    stage, cause, log = last_error(process.communicate()[0])
    assert stage == "supervised"
    assert "out of memory" in cause
    project.snakemake("all")
    assert re.search("out of memory.*going on from a checkpoint", project.text(log), re.DOTALL)


@pytest.mark.parametrize("checkpoint_seconds", [0, 60])
def test_a_full_disk_is_explained_and_loses_nothing(tmp_path, checkpoint_seconds):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace, for a small disk")
    sizes = {"model": {"width": 256}, "checkpoint_seconds": checkpoint_seconds}
    project = tiny.Project(tmp_path, tiny.config(methods=["seq2seq"], **sizes))
    script = """
        mkdir data; mount -t tmpfs -o size=2m none data
        if snakemake --cores 2 all; then exit 1; fi
        mount -t tmpfs -o remount,size=200m none data
        snakemake --cores 2 all
    """
    output = project.run(*private, "bash", "-ec", script)
    stage, cause, _ = last_error(output)
    assert stage == "supervised"
    assert "is full" in cause
    assert "The report is at" in output
