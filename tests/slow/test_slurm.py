"""The pipeline on a real SLURM."""

import os
import re
import shutil
from pathlib import Path

import pytest
import tiny
import yaml

from ownwords.files import read_json

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("slurmctld"),
    reason="needs root, and the packages that tests/slow/cluster.sh names",
)

CANCEL_IN_TRAINING = """
dvc repro & run=$!
until compgen -G 'data/.work/quick/supervised/full.cmaml*/checkpoint.pt' > /dev/null; do
  kill -0 $run
  sleep 0.05
done
scancel $(squeue --noheader --format '%i %k' | awk '/supervised.*cmaml/ {print $1}')
wait $run
scontrol --oneliner show jobs > ../jobs.txt
"""


def on_cluster(project, script, fails=False, **settings):
    profile = project.folder / "profiles/slurm/config.yaml"
    impatient = {"slurm-init-seconds-before-status-checks": 1, "seconds-between-status-checks": 1}
    profile.write_text(yaml.safe_dump(yaml.safe_load(profile.read_text()) | impatient | settings))
    project.environment["SNAKEMAKE_PROFILE"] = "profiles/slurm"
    cluster = str(Path(__file__).with_name("cluster.sh")), str(project.folder.parent / "slurm")
    return project.run("timeout", "-s", "KILL", "900", *cluster, "bash", "-ec", script, fails=fails)


def submitted(project):
    lines = (project.folder.parent / "jobs.txt").read_text().splitlines()
    return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines]


def test_a_cluster_gives_the_local_results_though_a_job_is_cancelled(tmp_path):
    config = tiny.config(supervised={"epochs": 60, "patience": 60}, checkpoint_seconds=0)
    local, project = (tiny.Project(tmp_path / name, config) for name in ("local", "cluster"))
    local.snakemake("all")
    on_cluster(project, CANCEL_IN_TRAINING)
    assert project.results() == local.results()
    assert "path: data/quick" in project.text("dvc.lock")

    jobs = submitted(project)
    cancelled, again = (job for job in jobs if re.search("supervised.*cmaml", job["Comment"]))
    assert (cancelled["JobState"], again["JobState"]) == ("CANCELLED", "COMPLETED")
    assert int(again["MinMemoryNode"][:-1]) == 2 * int(cancelled["MinMemoryNode"][:-1])
    assert again["TimeLimit"] > cancelled["TimeLimit"]
    (stamp,) = project.folder.glob("data/quick/supervised/full.cmaml*/job.json")
    assert read_json(stamp)["resumed"]
    assert {job["Partition"] for job in jobs} == {"cpu"}
    assert not any(re.search("generate|report", job["Comment"]) for job in jobs)


def test_models_go_to_the_gpu_partition_and_small_jobs_go_together(tmp_path):
    config = tiny.config(
        studies="all", settings=["full", "simulation"], methods=["seq2seq", "s2s"], **tiny.PHRASE
    )
    project = tiny.Project(tmp_path / "cluster", config)
    partitions = {"slurm-partition-config": "profiles/slurm/partitions.yaml"}
    script = "snakemake all; scontrol --oneliner show jobs > ../jobs.txt"
    on_cluster(project, script, resources={"gpu": 2}, **partitions)
    placed = {
        re.sub("^rule_|_wildcards.*", "", job["Comment"]): (job["Partition"], job.get("TresPerJob"))
        for job in submitted(project)
    }
    assert placed == {
        **dict.fromkeys(["supervised", "evaluate", "consistency"], ("gpu", "gres:gpu:1")),
        **dict.fromkeys(["phrase_reinforce_serve", "phrase_score", "score"], ("cpu", None)),
    }


def test_a_job_that_fails_on_a_node_is_explained_at_the_end(tmp_path):
    config = tiny.config(methods=["seq2seq"], supervised={"learning_rate": 1e30})
    output = on_cluster(
        tiny.Project(tmp_path / "cluster", config), "snakemake all", True, retries=0
    )
    assert re.search(r"Error in supervised .*diverged.* Log: logs/quick/supervised/", output)
