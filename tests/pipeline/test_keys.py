import shutil
import subprocess
import sys
from itertools import pairwise, product

import pytest
import tiny

from ownwords.pipeline.fingerprint import UNKEYED, closure
from ownwords.pipeline.plan import Plan
from ownwords.pipeline.syntax import outline

REPORTING = {"score", "report"}
JUDGING = {"consistency"} | REPORTING
PERSONALISING = {"tune", "evaluate"} | JUDGING
PRUNING = {"prune", "joint"} | PERSONALISING


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"corpus": {"seed": 1}}, {"generate", "supervised", "pretrain"} | PRUNING),
        ({"supervised": {"epochs": 3}}, {"supervised", "pretrain"} | PRUNING),
        ({"meta": {"order": "second"}}, {"pretrain"} | PRUNING),
        ({"prune": {"threshold": 0.1}}, PRUNING),
        ({"schedule": {"joint_epochs": 2}}, {"joint"} | PERSONALISING),
        ({"tune": {"max_passes": 1}}, PERSONALISING),
        ({"decode": {"beam": 1}}, {"evaluate"} | JUDGING),
        ({"curves": {"methods": ["cmaml"]}}, {"sweep"} | JUDGING),
        ({"model": {"layers": {"transformer": 3}}}, {"report"}),
        ({"resamples": 200}, REPORTING),
        ({"methods": ["cmaml"]}, JUDGING),
        ({"shards": {"prune": 7}, "checkpoint_seconds": 1}, set()),
        ({"prune": {"threshold": "7.5e-2"}}, set()),
    ],
)
def test_a_parameter_changes_the_keys_of_exactly_its_dependants(change, stages):
    before, after = Plan(tiny.config()).artifacts, Plan(tiny.config(**change)).artifacts
    assert {after[folder].stage for folder in after.keys() - before.keys()} == stages


def test_fine_tuning_reuses_its_bases_training():
    plan = Plan(tiny.config(methods=["seq2seq", "seq2seq-f"]))
    assert [artifact.stage for artifact in plan.artifacts.values()].count("supervised") == 1


LIST_KEYS = """
from pathlib import Path
from ownwords.params import load_config
from ownwords.pipeline.plan import Plan
print(*Plan(load_config(Path("params.yaml"))).artifacts)
"""


@pytest.mark.parametrize(
    ("file", "addition", "stages"),
    [
        ("models/cmaml.py", "\n# A comment.\n'''A docstring.'''\n", set()),
        ("methods/table.py", "METHODS['new'] = Method('', SEQ2SEQ)\n", set()),
        ("report/page.html.jinja", "<p>More</p>", {"report"}),
        ("metrics/text.py", "MORE = 1\n", REPORTING),
        ("learning/pruning.py", "MORE = 1\n", PRUNING),
        ("models/cmaml.py", "MORE = 1\n", {"supervised", "pretrain"} | PRUNING),
    ],
)
def test_an_edit_changes_the_keys_of_the_stages_that_run_it(tmp_path, file, addition, stages):
    project = tiny.Project(tmp_path, tiny.config())
    before = set(project.run("python", "-c", LIST_KEYS).split())
    project.edit(file, addition)
    after = set(project.run("python", "-c", LIST_KEYS).split())
    assert {folder.split("/")[2] for folder in after - before} == stages


def test_code_that_is_edited_after_planning_is_not_run_under_the_old_key(tmp_path):
    script = """
from pathlib import Path
from ownwords.params import load_config
from ownwords.pipeline.execute import execute
from ownwords.pipeline.plan import Plan
plan = Plan(load_config(Path("params.yaml")))
with open("src/ownwords/simulation/phrasebook.py", "a") as source:
    source.write("MORE = 1")
execute(plan.jobs[0], plan.config, 1)
"""
    output = tiny.Project(tmp_path, tiny.config()).run("python", "-c", script, fails=True)
    assert "changed while the pipeline was running" in output
    assert not (tmp_path / "data/quick").exists()


def test_a_folder_of_vectors_is_keyed_by_its_content(tmp_path):
    def key(content):
        (tmp_path / "model.safetensors").write_text(content)
        return Plan(tiny.config(vectors=str(tmp_path))).report.key

    assert key("a") == key("a") != key("b")


def test_capped_settings_can_reuse_the_training_of_full():
    settings = {"settings": ["full", "10-shot"], "methods": ["seq2seq", "cmaml"]}
    plan = Plan(tiny.config(**settings, reuse_full_training=["10-shot"]))
    capped = [a for a in plan.artifacts.values() if a.label.startswith("10-shot")]
    assert [(a.stage, a.arguments["shots"]) for a in capped] == [("tune", 10), ("evaluate", 10)]


def test_a_stages_key_covers_every_module_that_it_really_imports(monkeypatch):
    monkeypatch.delenv("OWNWORDS_DATA", raising=False)
    paper = tiny.load_config(tiny.PARAMS, {"preset": "paper", "seeds": 0})
    plans = Plan(tiny.config(methods="all", curves={"methods": "all"})), Plan(paper)
    roots = sorted({m for plan in plans for a in plan.artifacts.values() for m in a.modules})
    script = """
import importlib, sys
for root in sys.argv[1:]:
    importlib.import_module(root)
    own = [name for name in sys.modules if name.startswith("ownwords")]
    print(*(name for name in own if not hasattr(sys.modules[name], "__path__")))
    for name in own:
        del sys.modules[name]
"""
    output = subprocess.check_output([sys.executable, "-c", script, *roots], text=True)
    for root, line in zip(roots, output.splitlines(), strict=True):
        on_first_use = {"ownwords.models.lstm_ragged", "ownwords.models.lstm_kernels"}
        assert set(line.split()) - UNKEYED == closure([root])[0] - on_first_use


def test_data_enters_a_key_by_its_content_and_not_its_place(real_data, tmp_path, monkeypatch):
    def key():
        return Plan(tiny.load_config(tiny.PARAMS, {"preset": "cpu"})).report.key

    original = key()
    shutil.copytree(real_data, tmp_path / "copy", copy_function=shutil.copyfile)
    monkeypatch.setenv("OWNWORDS_DATA", str(tmp_path / "copy"))
    assert key() == original
    with next((tmp_path / "copy/personachat").glob("train_self*")).open("a") as file:
        file.write("1 hi\thello\n")
    assert key() != original


def test_the_drawn_graph_is_that_of_the_rules(monkeypatch):
    monkeypatch.delenv("OWNWORDS_DATA", raising=False)
    drawn = set()
    for line in (tiny.ROOT / "docs/pipeline.md").read_text().splitlines():
        for sources, targets in pairwise(line.strip().split(" --> ")):
            drawn |= set(product(sources.split(" & "), targets.split(" & ")))
    paper = Plan(tiny.load_config(tiny.PARAMS, {"preset": "paper", "seeds": 0}))
    real = {(p.stage, a.stage) for a in paper.artifacts.values() for p in a.parents}
    assert drawn <= real
    while further := {(a, d) for a, b in drawn for c, d in drawn if b == c} - drawn:
        drawn |= further
    assert real <= drawn


def test_a_digest_does_not_depend_on_the_version_of_python(tmp_path):
    source = b"import a\nfrom b import c\n\n\nclass D:\n    def e(self, f: int = 1):\n"
    source += b'        return f"{f:.2f} {[*c]!r}"\n'
    assert outline(tmp_path / "d.py", source).digest.startswith("6f2670e0216d263b")  # under 3.11
