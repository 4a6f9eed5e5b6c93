import hashlib
import subprocess
import sys
from pathlib import Path

import pytest

from ownwords.corpus import sources
from ownwords.corpus.sources import DATA_SETS, Source, local_checksums, locate, pinned
from ownwords.errors import OwnwordsError


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    monkeypatch.delenv("OWNWORDS_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(sources, "fetch", lambda *_: pytest.fail("tried to download"))


def use_local_copy(monkeypatch, root, suffix=""):
    folder = root / "personachat"
    folder.mkdir(parents=True)
    for split in ("train", "valid", "test"):
        (folder / f"{split}_self_original{suffix}.txt").write_text(split)
        (folder / f"{split}_persona_map").write_text(f"{split}_map")
    monkeypatch.setenv("OWNWORDS_DATA", str(root))
    return folder


@pytest.mark.parametrize("suffix", ["", "_no_cands"])
def test_local_files_are_found_under_either_name(offline, monkeypatch, tmp_path, suffix):
    use_local_copy(monkeypatch, tmp_path, suffix)
    files = locate("personachat")
    assert list(files) == ["train", "valid", "test", "train_map", "valid_map", "test_map"]
    assert [path.read_text() for path in files.values()] == list(files)


def test_local_checksums_follow_content_and_not_place(offline, monkeypatch, tmp_path):
    use_local_copy(monkeypatch, tmp_path / "here")
    before = local_checksums("personachat")
    folder = use_local_copy(monkeypatch, tmp_path / "there", "_no_cands")
    assert local_checksums("personachat") == before
    (folder / "test_persona_map").write_bytes(b"new")
    assert local_checksums("personachat") == before | {
        "test_map": hashlib.sha256(b"new").hexdigest()
    }


def test_an_empty_variable_gives_the_pinned_checksums(offline, monkeypatch):
    monkeypatch.setenv("OWNWORDS_DATA", "")
    assert local_checksums("glove") == {}
    assert pinned("glove") == {"vectors": DATA_SETS["glove"]["vectors"].download.sha256}


@pytest.mark.parametrize("function", [locate, local_checksums])
def test_a_missing_local_folder_is_an_error(offline, monkeypatch, tmp_path, function):
    monkeypatch.setenv("OWNWORDS_DATA", str(tmp_path))
    with pytest.raises(OwnwordsError, match=r"glove is not a folder.*glove\.6B\.300d\.txt"):
        function("glove")


def test_every_missing_local_file_is_named(offline, monkeypatch, tmp_path):
    folder = use_local_copy(monkeypatch, tmp_path)
    (folder / "valid_self_original.txt").unlink()
    (folder / "test_persona_map").unlink()
    with pytest.raises(OwnwordsError, match=r"lacks valid_self_original\.txt .*test_persona_map"):
        locate("personachat")


def test_each_download_is_requested_once_and_unpacked(server, pack, monkeypatch):
    archive = server.offer("all.tgz", pack("all.tgz", {"top/a.txt": b"a", "top/b.txt": b"b"}))
    table = {
        "a": Source(archive, "top/a.txt"),
        "b": Source(archive, "top/b.txt"),
        "c": Source(server.offer("c.txt", b"c")),
    }
    monkeypatch.setitem(DATA_SETS, "words", table)
    files = locate("words")
    assert files == {key: Path(f"data/downloads/words/{key}.txt") for key in "abc"}
    assert [path.read_text() for path in files.values()] == ["a", "b", "c"]
    assert locate("words") == files
    assert server.requests == ["/all.tgz", "/c.txt"]


def test_checksums_load_no_heavy_library():
    program = (
        "import sys; from ownwords.corpus.sources import pinned; pinned('personachat'); "
        "print(*{'pooch', 'requests', 'numpy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
