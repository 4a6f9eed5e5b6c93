"""Keys of runs whose data is downloaded, lies in a folder, or is not at hand."""

import json
import shutil
from importlib.metadata import version

import pytest
import tiny

from ownwords.corpus.sources import DATA_SETS, DOWNLOADS
from ownwords.errors import OwnwordsError
from ownwords.pipeline.execute import execute
from ownwords.pipeline.plan import Plan
from ownwords.pipeline.published import PUBLISHED, differences, publish, published_reports


def plan(**changes):
    chosen = {"preset": "paper", "seeds": 0, "settings": "full"}
    return Plan(tiny.load_config(tiny.PARAMS, chosen | changes))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, files in DATA_SETS.items():
        (tmp_path / "own" / name).mkdir(parents=True)
        for key, source in files.items():
            (tmp_path / "own" / name / source.local_names[0]).write_text(key)
    monkeypatch.setenv("OWNWORDS_DATA", str(tmp_path / "own"))
    return tmp_path / "own"


def test_recorded_data_need_not_be_at_hand(monkeypatch):
    (recorded := plan()).manifest.save()
    monkeypatch.delenv("OWNWORDS_DATA")
    assert plan().report.key == recorded.report.key
    assert set(plan().manifest.absent) == set(DATA_SETS)
    plan(vectors="random").manifest.save()
    assert plan().report.key == recorded.report.key
    recorded.manifest.path.unlink()
    assert plan().report.key != recorded.report.key


def test_downloads_keep_their_keys_in_a_folder_until_they_are_changed(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("OWNWORDS_DATA")
        before = plan()
        shutil.copytree(folder, DOWNLOADS)
        before.manifest.save()
        assert (plan().report.key, plan().manifest.absent) == (before.report.key, [])
    assert plan().report.key == before.report.key
    (folder / "glove/glove.6B.300d.txt").write_text("other")
    assert plan().report.key != before.report.key


def test_data_that_changed_after_planning_is_not_read_under_the_old_key(folder):
    planned = plan()
    (folder / "personachat/train_self_original.txt").write_text("other")
    with pytest.raises(OwnwordsError, match="not the data that this run was planned on"):
        execute(planned.jobs[0], planned.config, 1)


def test_a_new_pin_outdates_a_recorded_download(monkeypatch):
    monkeypatch.delenv("OWNWORDS_DATA")
    (before := plan()).manifest.save()
    monkeypatch.setattr("ownwords.corpus.sources.pinned", lambda name: {"file": "another"})
    assert plan().report.key != before.report.key


@pytest.mark.parametrize(
    ("change", "first"),
    [
        ({"vocabulary": {"words": 100}}, "corpus"),
        ({"vectors": "a/model"}, "vectors"),
        ({"judge": {"epochs": 1}}, "judge"),
    ],
)
def test_a_key_of_a_stage_that_reads_data_changes_exactly_its_dependants(change, first):
    before, after = plan().artifacts, plan(**change).artifacts
    for folder, artifact in after.items():
        depends = artifact.stage == first or any(p.folder not in before for p in artifact.parents)
        assert (folder not in before) == depends


def test_a_published_report_is_checked_without_its_data(folder, monkeypatch):
    published = plan()
    published.report.folder.mkdir(parents=True)
    publish(published, tiny.PARAMS)
    monkeypatch.delenv("OWNWORDS_DATA")
    shutil.rmtree(folder)
    assert differences(PUBLISHED / "paper", tiny.PARAMS) == ([], {})


def test_other_libraries_are_told_from_other_code(folder):
    here = plan()
    then = Plan(here.config, libraries={"transformers": "4.0"})
    then.report.folder.mkdir(parents=True)
    report = publish(then, tiny.PARAMS)
    libraries = {"transformers": ("4.0", ".".join(version("transformers").split(".")[:2]))}
    assert differences(report, tiny.PARAMS) == ([], libraries)
    assert differences(report, tiny.PARAMS)

    changed = folder / "params.yaml"
    changed.write_text(tiny.PARAMS.read_text().replace("resamples: 2000", "resamples: 2001"))
    assert differences(report, changed) == (["score", "report"], libraries)

    # A report of an earlier release has no record of them. A false one does not fit the keys.
    (report / "libraries.json").unlink()
    assert "judge" in differences(report, tiny.PARAMS).stages
    (report / "libraries.json").write_text(json.dumps(here.libraries))
    assert "judge" in differences(report, tiny.PARAMS).stages


@pytest.mark.parametrize("name", ["keys.json", "choices.json", "libraries.json"])
@pytest.mark.parametrize("content", ["null", "[1]", '{"torch": "2.'])
def test_a_damaged_file_of_a_published_report_is_named(folder, name, content):
    made = plan()
    made.report.folder.mkdir(parents=True)
    report = publish(made, tiny.PARAMS)
    (report / name).write_text(content)
    with pytest.raises(OwnwordsError, match=f"Cannot read .*{name}"):
        differences(report, tiny.PARAMS)


def test_studies_published_one_at_a_time_stand_side_by_side(folder, monkeypatch):
    def publish_with(studies, *rows, settings="all"):
        made = plan(studies=studies, settings=settings)
        (made.report.folder / "figures").mkdir(parents=True, exist_ok=True)
        (made.report.folder / "figures" / f"{studies}.png").touch()
        (made.report.folder / "results.csv").write_text("\n".join(["study,value", *rows, ""]))
        publish(made, tiny.PARAMS)
        return (root / "results.csv").read_text().split()

    root = PUBLISHED / "paper"
    assert publish_with("all", "persona,1", "phrase,2") == ["study,value", "persona,1", "phrase,2"]
    (root / "notes.md").touch()
    shutil.copytree(root, root / "backup")
    assert publish_with("persona", "persona,3") == ["study,value", "persona,3"]
    (folder / "personachat" / DATA_SETS["personachat"]["test"].local_names[0]).write_text("other")
    assert publish_with("all", "phrase,4", settings="real")[1:] == ["persona,3", "phrase,4"]
    assert publish_with("phrase", "phrase,5") == ["study,value", "persona,3", "phrase,5"]
    assert published_reports() == [root / "persona", root / "phrase"]
    assert {path.name for path in root.glob("[fp]*/**/*.png")} == {"persona.png", "phrase.png"}
    assert "(persona/report.md)" in (root / "report.md").read_text()
    with monkeypatch.context() as without_data:
        without_data.delenv("OWNWORDS_DATA")
        assert [differences(each, tiny.PARAMS) for each in published_reports()] == 2 * [([], {})]

    assert publish_with("all", "persona,6", "phrase,7") == ["study,value", "persona,6", "phrase,7"]
    assert published_reports() == [root]
    assert not [*root.glob("p*/**/*.*")]
    assert (root / "notes.md").exists()
    assert (root / "backup/results.csv").exists()
