"""Checksummed downloads, and the members wanted from archives. No failure leaves half a file."""

import shutil
import tarfile
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

# Every start of the pipeline loads this module, and few download.
lazy import pooch
lazy import requests

from ownwords.errors import OwnwordsError
from ownwords.files import atomic


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str
    name: str  # of the file on disk


def fetch(download: Download, folder: Path) -> Path:
    """Return the file in `folder`, using the network only if no copy there has the checksum."""
    try:
        pooch.retrieve(download.url, download.sha256, download.name, folder, progressbar=True)
    except requests.HTTPError as error:
        answer = f"{error.response.status_code} {error.response.reason}"
        problem = f"the server answered {answer}. Try again later"
    except requests.exceptions.ChunkedEncodingError:
        problem = "the transfer broke off before the end. Run again"
    except requests.RequestException:
        problem = "the server cannot be reached. Check the connection and run again"
    except ValueError:  # how pooch reports a wrong checksum
        problem = (
            f"what arrived does not have the checksum {download.sha256}, so it was damaged or has "
            "been replaced. Run again"
        )
    except OSError as error:
        problem = f"writing to {folder} failed ({error}). Check its space and permissions"
    else:
        return folder / download.name
    raise OwnwordsError(f"Cannot download {download.url}: {problem}, {_by_hand(folder)}.")


def extract(archive: Path, members: Collection[str], folder: Path) -> dict[str, Path]:
    """Copy `members` of a zip or tar archive into `folder`, under their base names."""
    targets = {member: folder / PurePosixPath(member).name for member in members}
    missing = {member for member in members if not _is_current(targets[member], archive)}
    if not missing:
        return targets
    try:
        for member, source in _opened(archive, frozenset(missing)):
            with source, atomic(targets[member]) as scratch, scratch.open("wb") as target:
                shutil.copyfileobj(source, target)
            missing.discard(member)
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise OwnwordsError(
            f"Cannot unpack {archive}: {' '.join(str(error).split())}. Check that the disk has "
            f"room, delete the archive and run again, {_by_hand(folder)}."
        ) from error
    if missing:
        raise OwnwordsError(
            f"{archive} does not contain {', '.join(sorted(missing))}. Look for a release of "
            f"ownwords that knows this archive's layout, {_by_hand(folder)}."
        )
    return targets


def _is_current(target: Path, archive: Path) -> bool:
    """A file older than its archive came from an earlier download, perhaps of other content."""
    return target.is_file() and target.stat().st_mtime_ns >= archive.stat().st_mtime_ns


def _opened(archive: Path, members: Collection[str]) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                if name in members:
                    yield name, zipped.open(name)
    else:
        # In the archive's order, since going back in a gzip stream means starting over.
        with tarfile.open(archive) as tarred:
            for entry in tarred:
                name = entry.name.removeprefix("./")
                if name in members and (source := tarred.extractfile(entry)):
                    yield name, source


def _by_hand(folder: Path) -> str:
    return (
        "or get the files another way, set OWNWORDS_DATA to a folder of your choice and put them, "
        f"unpacked, under $OWNWORDS_DATA/{folder.name}/"
    )
