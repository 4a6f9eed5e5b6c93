"""Tiny models, dialogues and projects for tests."""

import glob
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
import yaml

from ownwords.corpus.vocabulary import OWN, PARTNER, SPECIAL
from ownwords.methods.table import CMAML
from ownwords.models.base import Shape
from ownwords.models.network import Network
from ownwords.params import load_config, merged
from ownwords.pipeline.execute import execute
from ownwords.pipeline.plan import Plan

ROOT = Path(__file__).parents[1]
PARAMS = ROOT / "params.yaml"
WORDS = 12

OVERRIDES = {
    "corpus": {"train_users": 8, "valid_users": 2, "test_users": 4},
    "model": {"width": 8},
    "supervised": {"epochs": 2, "parts": 2},
    "schedule": {"pretrain_epochs": 1, "joint_epochs": 1},
    "tune": {"learning_rates": [0.1], "max_passes": 2},
    "prune": {"passes": 1},
    "memory": {"steps": 4, "refits": 0.5},
    "distinct": {"population": 3},
    "decode": {"beam": 2, "max_words": 5},
    "shards": {"prune": 2, "evaluate": 1},
    "curves": {"methods": []},
    "resamples": 100,
    "studies": ["persona"],
    "settings": ["full"],
    "methods": ["seq2seq-f", "cmaml"],
}

PHRASE = {
    "phrase": {
        "coffee": {"users": 2, "dialogues": {"train": 2, "valid": 2, "test": 2}},
        "orders": 4,
        "simulation": {"width": 8, "steps_per_epoch": 4},
        "real": {"users": 2, "samples": 1, "training": {"width": 8, "steps_per_epoch": 2}},
    }
}
"""Makes the phrase study tiny too."""

TRAINING = {
    "model": {"width": 16},
    "chats": {"least_steps": 90},
    "supervised": {"learning_rate": 0.02, "parts": 1},
    "schedule": {"joint_epochs": 1},
    "tune": {"learning_rates": [0.1], "max_passes": 2},
    "prune": {"passes": 1},
    "memory": {"steps": 40, "refits": 1},
    "phrase": {"real": {"training": {"width": 16, "epochs": 1, "steps_per_epoch": 12}}},
    "evaluate": {"folds": 1},
    "resamples": 100,
}
"""Overrides for `ownwords.train`."""


def config(**changes):
    """The tiny configuration. A section among `changes` is merged into it."""
    return load_config(PARAMS, merged({"preset": "quick"} | OVERRIDES, changes))


def model(architecture=CMAML, seed=0, *, words=WORDS, dropout=0.0, double=True):
    network = Network(architecture, Shape(words, 3, width=8, layers=2, dropout=dropout))
    weights, draw = network.initial_weights(seed), torch.Generator().manual_seed(seed)
    for weight in weights.values():  # no weight is exactly 0, where a ReLU has no derivative
        weight += 0.05 * torch.randn(weight.shape, generator=draw)
    return network, {name: w.double() if double else w for name, w in weights.items()}


def dialogues(count, seed=0, *, words=WORDS):
    """Of uneven lengths; either side may open, or speak twice in a row."""
    draw, streams = random.Random(seed), []
    for _ in range(count):
        stream = []
        for mark in [*draw.choices([OWN, PARTNER], k=draw.randint(1, 4)), OWN]:
            stream += [mark, *draw.choices(range(len(SPECIAL), words), k=draw.randint(1, 5))]
        streams.append(np.array(stream, dtype=np.int32))
    return streams


def run(chosen, threads=2):
    """The whole pipeline, in this process and the working directory."""
    plan = Plan(chosen)
    for job in plan.jobs:
        execute(job, chosen, threads)
    return plan


def write_params(folder, chosen):
    values = chosen.model_dump(mode="json")
    shared = {key: values.pop(key) for key in yaml.safe_load(PARAMS.read_text()) if key in values}
    text = yaml.safe_dump(shared | {"presets": {chosen.preset: values}})
    (folder / "params.yaml").write_text(text)


def resumed(process):
    """The output of a stopped group of processes. One that forked meanwhile may miss a signal."""
    while True:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=1)[0]


class Project:
    """A copy of the repository, with its own source, to run the real tools in."""

    def __init__(self, folder, chosen=None):
        """Without a configuration, `folder` is a project already."""
        self.folder = folder
        unset = ("OWNWORDS_DATA", "PYTHONPATH", "CUDA_VISIBLE_DEVICES")
        self.environment = {k: v for k, v in os.environ.items() if k not in unset} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(folder / "src"),
            "HF_HUB_OFFLINE": "1",
            **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
        }
        if chosen:
            self._create(chosen)

    def _create(self, chosen):
        folder = self.folder
        for name in ("src", "workflow", "profiles"):
            shutil.copytree(ROOT / name, folder / name)  # with its caches, which save seconds
        (folder / ".dvc").mkdir()
        for name in ("Snakefile", "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config"):
            shutil.copy(ROOT / name, folder / name)
        write_params(folder, chosen)
        self.run("git", "init", "-q")
        self.run("git", "config", "user.name", "Test")
        self.run("git", "config", "user.email", "test@example.invalid")

    def start(self, *command, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, **streams, **options
        )

    def run(self, *command, fails=False):
        process = self.start(*command)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    def snakemake(self, *arguments, fails=False):
        return self.run("snakemake", "--cores", "8", *arguments, fails=fails)

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "-qm", "A result")
        return self.run("git", "rev-parse", "HEAD").strip()

    def edit(self, file, addition):
        with (self.folder / "src/ownwords" / file).open("a") as source:
            source.write(addition)

    def wait_for(self, pattern, process):
        while not glob.glob(pattern, root_dir=self.folder):  # noqa: PTH207 (folders come and go)
            assert process.poll() is None, process.communicate()[0]
            time.sleep(0.01)

    def text(self, file):
        return (self.folder / file).read_text()

    def results(self):
        return self.text("reports/quick/results.csv")

    def stamps(self):
        """What has been computed: each stamp's text holds the moment at which its job began."""
        found = (self.folder / "data/quick").rglob("job.json")
        return {path.relative_to(self.folder): path.read_text() for path in found}

    def stages_run_since(self, earlier):
        changed = [path for path, text in self.stamps().items() if earlier.get(path) != text]
        return {path.parts[2] for path in changed}
