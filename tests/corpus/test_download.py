import os
import random
import socket
from dataclasses import replace

import pytest

from ownwords.corpus.download import Download, extract, fetch
from ownwords.errors import OwnwordsError

CONTENT = random.Random(0).randbytes(50_000)
either_format = pytest.mark.parametrize("name", ["all.tgz", "all.zip"])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "words").mkdir()
    return tmp_path / "words"


def assert_fails_cleanly(action, folder, cause):
    with pytest.raises(OwnwordsError, match=cause) as caught:
        action()
    assert "$OWNWORDS_DATA/words/" in str(caught.value)
    assert "\n" not in str(caught.value)
    assert list(folder.iterdir()) == []


def test_a_file_is_downloaded_with_a_progress_bar(server, folder, capsys):
    assert fetch(server.offer("a.bin", CONTENT), folder).read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err


def test_a_cached_file_needs_no_request(server, folder):
    download = server.offer("a.bin", CONTENT)
    assert fetch(download, folder) == fetch(download, folder)
    assert server.requests == ["/a.bin"]


def test_a_damaged_cached_file_is_downloaded_again(server, folder):
    (folder / "a.bin").write_bytes(CONTENT[:10])
    assert fetch(server.offer("a.bin", CONTENT), folder).read_bytes() == CONTENT


def test_a_truncated_download_leaves_nothing(server, folder):
    download = server.offer("a.bin", CONTENT)
    server.cut_after = 20_000
    assert_fails_cleanly(lambda: fetch(download, folder), folder, "broke off")


def test_a_wrong_checksum_leaves_nothing(server, folder):
    download = replace(server.offer("a.bin", CONTENT), sha256="0" * 64)
    assert_fails_cleanly(lambda: fetch(download, folder), folder, "checksum")


def test_an_http_error_is_reported_with_its_status(server, folder):
    download = server.offer("a.bin", CONTENT)
    server.files.clear()
    assert_fails_cleanly(lambda: fetch(download, folder), folder, "404 Not Found")


def test_an_unreachable_host_is_reported(folder, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held so that nothing else listens on the port
        download = Download(f"http://127.0.0.1:{closed.getsockname()[1]}/a", "0" * 64, "a")
        assert_fails_cleanly(lambda: fetch(download, folder), folder, "cannot be reached")


def test_a_folder_that_cannot_be_made_is_reported(server, tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(OwnwordsError, match="writing to"):
        fetch(server.offer("a.bin", CONTENT), tmp_path / "data" / "words")


@either_format
def test_only_the_named_members_are_extracted(tmp_path, folder, pack, name):
    (tmp_path / name).write_bytes(pack(name, {"top/a.txt": b"a", "top/b.txt": b"b"}))
    assert extract(tmp_path / name, ["top/b.txt"], folder) == {"top/b.txt": folder / "b.txt"}
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"b.txt": b"b"}


@either_format
def test_a_missing_member_is_named(tmp_path, folder, pack, name):
    (tmp_path / name).write_bytes(pack(name, {"a.txt": b"a"}))
    assert_fails_cleanly(lambda: extract(tmp_path / name, ["b.txt"], folder), folder, r"b\.txt")


@either_format
def test_a_cut_archive_leaves_nothing(tmp_path, folder, pack, name):
    (tmp_path / name).write_bytes(pack(name, {"a.bin": CONTENT})[:30_000])
    assert_fails_cleanly(lambda: extract(tmp_path / name, ["a.bin"], folder), folder, "unpack")


@pytest.mark.parametrize(("age", "expected"), [(-10, b"kept"), (10, b"packed")])
def test_a_member_is_extracted_again_only_if_the_archive_is_newer(
    tmp_path, folder, pack, age, expected
):
    archive, member = tmp_path / "all.zip", folder / "a.txt"
    archive.write_bytes(pack(archive.name, {"a.txt": b"packed"}))
    member.write_bytes(b"kept")
    os.utime(member, (0, archive.stat().st_mtime - age))
    assert extract(archive, ["a.txt"], folder)["a.txt"].read_bytes() == expected
