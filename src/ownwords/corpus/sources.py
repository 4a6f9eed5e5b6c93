"""The public data sets: where each comes from, and where its files are on this computer.

With OWNWORDS_DATA set, files come from that folder and nothing is downloaded.
"""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ownwords.corpus.dialogue import SPLITS
from ownwords.corpus.download import Download, extract, fetch
from ownwords.errors import OwnwordsError
from ownwords.files import sha256

DOWNLOADS = Path("data/downloads")


@dataclass(frozen=True)
class Source:
    """One file of a data set."""

    download: Download
    member: str | None = None  # if the download is an archive
    aliases: tuple[str, ...] = ()  # other names that a local copy may have

    @property
    def local_names(self) -> tuple[str, ...]:
        return (PurePosixPath(self.member or self.download.name).name, *self.aliases)


_PERSONACHAT = Download(
    "http://parl.ai/downloads/personachat/personachat.tgz",
    "507cf8641d333240654798870ea584d854ab5261071c5e3521c20d8fa41d5622",
    "personachat.tgz",
)
_PAML = (
    "https://raw.githubusercontent.com/HLTCHKUST/PAML/"
    "35b3a3eedc395703cbe5d51f1d53d03c4d6e58cc/data/ConvAI2"
)
MAP_CHECKSUMS = {
    "train": "e5542b9b793bf591a45a7ddfb26488bd575957ef7f92805b0dfac98e639557fc",
    "valid": "0e9139810826471a20b41de9cb4815d1062681936a65a9a03495d9ab6f0d0b83",
    "test": "1300b371c5602fb8d3de34ec9b54d95742dce8f52d248affc75cefa2b4c0746d",
}
_GLOVE = Download(
    "https://nlp.stanford.edu/data/glove.6B.zip",
    "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
    "glove.6B.zip",
)
_DNLI = Download(
    "https://drive.usercontent.google.com/download"
    "?id=1WtbXCv3vPB5ql6w0FVDmAEMmWadbrCuG&export=download&confirm=t",
    "1164b0d9a0a1a6006891a6d4435a6a813464bc9b1e2f1ec5ce28c47267ad5e42",
    "dialogue_nli.zip",
)

DATA_SETS: dict[str, dict[str, Source]] = {
    "personachat": {
        **{
            split: Source(
                _PERSONACHAT,
                f"personachat/{split}_self_original.txt",
                aliases=(f"{split}_self_original_no_cands.txt",),
            )
            for split in SPLITS
        },
        **{
            f"{split}_map": Source(
                Download(f"{_PAML}/{split}_persona_map", checksum, f"{split}_persona_map")
            )
            for split, checksum in MAP_CHECKSUMS.items()
        },
    },
    "glove": {"vectors": Source(_GLOVE, "glove.6B.300d.txt")},
    "dnli": {
        part: Source(_DNLI, f"dnli/dialogue_nli/dialogue_nli_{part}.jsonl")
        for part in ("train", "dev")
    },
}


def pinned(name: str) -> dict[str, str]:
    """The checksum of the download that holds each file of a data set, by logical name."""
    return {key: source.download.sha256 for key, source in DATA_SETS[name].items()}


def local_checksums(name: str) -> dict[str, str]:
    """Of the files under OWNWORDS_DATA, if that is set."""
    folder = _local_folder(name)
    return {key: sha256(path) for key, path in _local_files(name, folder).items()} if folder else {}


def downloaded(name: str) -> dict[str, str]:
    """The checksums of the files that were downloaded and unpacked, if all were."""
    paths = {key: DOWNLOADS / name / each.local_names[0] for key, each in DATA_SETS[name].items()}
    return {k: sha256(p) for k, p in paths.items()} if all(map(Path.exists, paths.values())) else {}


def locate(name: str) -> dict[str, Path]:
    """The files of a data set by logical name, downloaded first if need be."""
    if folder := _local_folder(name):
        return _local_files(name, folder)
    sources, folder = DATA_SETS[name], DOWNLOADS / name
    files: dict[str, Path] = {}
    for download in dict.fromkeys(source.download for source in sources.values()):
        path = fetch(download, folder)
        wanted = {
            key: source.member for key, source in sources.items() if source.download == download
        }
        unpacked = extract(path, [member for member in wanted.values() if member], folder)
        files |= {key: unpacked[member] if member else path for key, member in wanted.items()}
    return files


def _local_folder(name: str) -> Path | None:
    root = os.environ.get("OWNWORDS_DATA")
    return Path(root).expanduser() / name if root else None


def _local_files(name: str, folder: Path) -> dict[str, Path]:
    files, missing = {}, []
    for key, source in DATA_SETS[name].items():
        found = [folder / local for local in source.local_names if (folder / local).is_file()]
        if found:
            files[key] = found[0]
        else:
            missing.append(" or ".join(source.local_names))
    if missing:
        state = "lacks" if folder.is_dir() else "is not a folder. It should hold"
        raise OwnwordsError(
            f"OWNWORDS_DATA is set, but {folder} {state} {'; '.join(missing)}. Put what is missing "
            "there, or unset OWNWORDS_DATA to download the official files."
        )
    return files
