"""The pipeline on a chat log, and the models that it leaves behind."""

import json
import shutil
from dataclasses import replace

import chatlogs
import pandas as pd
import pytest
import tiny

import ownwords
from ownwords.corpus.dialogue import Message
from ownwords.corpus.prepared import load_dialogues
from ownwords.pipeline.plan import Plan

pytestmark = pytest.mark.xdist_group("own")

METHODS = ["seq2seq", "cmaml", "cmaml-distinct", "memory", "retrieval", "pt-hred", "st-hred"]


def on(file, **changes):
    chosen = {"studies": "all", "settings": "all", "methods": METHODS, "epochs_times": {}}
    chosen |= {key: tiny.TRAINING[key] for key in ("chats", "phrase")}
    chosen |= {"corpus": {"name": "file", "path": str(file)}, "chats": {"least_steps": 1}}
    return tiny.config(**chosen | changes)


@pytest.fixture(scope="module")
def home(tmp_path_factory, log):
    folder = tmp_path_factory.mktemp("own")
    odd = {"test-0000": "007", "test-0001": "NA"}
    dialogues = ownwords.read(log).dialogues
    renamed = [replace(each, user=odd.get(each.user, f"={each.user}")) for each in dialogues]
    chatlogs.write(folder / "chats.jsonl", renamed)
    return folder


@pytest.fixture
def plan(home, monkeypatch):
    monkeypatch.chdir(home)
    return tiny.run(on("chats.jsonl", settings=["full", "real"], curves={"methods": ["cmaml"]}))


def artifact(plan, stage, label):
    return next(a for a in plan.artifacts.values() if a.stage == stage and label in a.label).folder


def test_the_comparison_runs_and_says_what_it_left_out(plan):
    results = pd.read_csv(plan.report.folder / "results.csv")
    assert set(METHODS) <= set(results["method"])
    assert "c_score" not in set(results["metric"])
    assert "The C score: it needs a persona" in (plan.report.folder / "report.md").read_text()
    users = pd.read_csv(plan.report.folder / "per_user.csv", dtype=str, keep_default_na=False)
    assert all(user in ("007", "NA") or user.startswith("'=") for user in users["user"])


def test_settings_that_a_log_cannot_support_are_left_out_with_a_reason(plan, home, tmp_path):
    few = [d for each in ownwords.read(home / "chats.jsonl").by_user().values() for d in each[:2]]
    plan = Plan(on(chatlogs.write(tmp_path / "few.csv", few)))
    assert list(plan.studies["persona"]["runs"]) == ["full", "similar", "dissimilar"]
    assert "phrase" not in plan.studies
    named = {reason.split("`")[1] for reason in plan.left_out if "setting" in reason}
    assert named == {"3-shot", "10-shot", "15-shot", "real", "simulation", "simulation-open"}


def test_a_log_is_keyed_by_its_content_and_not_its_place(plan, home, tmp_path):
    def key(file):
        return next(iter(Plan(on(file)).artifacts))

    moved = shutil.copy(home / "chats.jsonl", tmp_path / "moved.jsonl")
    assert key(moved) == key("chats.jsonl")
    moved.write_text(moved.read_text().replace("bye", "ciao", 1))
    assert key(moved) != key("chats.jsonl")


@pytest.mark.parametrize(
    ("stage", "model"), [("gate", "cmaml"), ("joint", "cmaml"), ("reinforce", "pt-hred")]
)
def test_its_models_serve_users_and_its_artifacts_stay_as_they_are(plan, tmp_path, stage, model):
    dialogues = ownwords.read("chats.jsonl").dialogues[:2]
    file = chatlogs.write(tmp_path / "new.csv", [replace(each, user="new") for each in dialogues])
    found = [a.folder for a in plan.artifacts.values() if a.stage == stage and model in a.label]
    for folder in found:
        before, opened = sorted(folder.rglob("*")), ownwords.load(folder)
        opened.personalize(file)
        opened.export(tmp_path / folder.name)
        exported = ownwords.load(tmp_path / folder.name)
        assert exported.users() == opened.users()
        for user in exported.users():
            assert exported.reply("Hello?", user=user) == opened.reply("Hello?", user=user)
        assert opened.forget("new").had_profile
        assert sorted(folder.rglob("*")) == before
    assert len(found) == 1 + (stage == "joint")


def test_a_model_with_nothing_personal_answers_and_refuses_profiles(plan):
    for folder in artifact(plan, "supervised", "seq2seq"), artifact(plan, "reinforce", "st-hred"):
        assert ownwords.load(folder).reply("Hello?").text
        with pytest.raises(ownwords.OwnwordsError, match="the same for everyone"):
            ownwords.load(folder).personalize("chats.jsonl")


def test_artifacts_of_release_0_1_open_whole(tmp_path):
    data = shutil.copytree(tiny.ROOT / "tests/api/release-0.1", tmp_path / "data/quick")
    (corpus,), (joint,), (evaluated,) = (
        data.glob(f"{s}/*") for s in ("generate", "joint", "evaluate")
    )
    user, (held_out, *support) = next(iter(load_dialogues(corpus, "test").items()))
    model = ownwords.load(joint)
    model.personalize(chatlogs.write(tmp_path / "support.jsonl", support))
    then = pd.read_parquet(evaluated / "1-of-1/turns.parquet").query("user == @user")["loss"]
    now = model._voice(user, None).losses(held_out.messages)
    assert [each.loss for each in now] == pytest.approx(then.tolist(), rel=1e-3)


def test_a_transformer_and_its_profile_of_release_0_4_score_and_answer_as_then(tmp_path):
    stored = shutil.copytree(tiny.ROOT / "tests/api/release-0.4", tmp_path / "stored")
    then, model = json.loads((stored / "then.json").read_text()), ownwords.load(stored / "ataml")
    messages = [Message(*each) for each in then["messages"]]
    for user, losses in zip((None, then["user"]), then["losses"], strict=True):
        now = model._voice(user, None).losses(messages)
        assert [each.loss for each in now] == pytest.approx(losses, rel=1e-4)
    assert model.reply(messages[0].text, user=then["user"]).text == then["reply"]
