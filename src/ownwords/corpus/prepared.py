"""A prepared corpus on disk: one Parquet file a split, the vocabulary, and a summary."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ownwords.config import VocabularyLimit
from ownwords.corpus.dialogue import Corpus, Dialogue, Message, Split
from ownwords.corpus.vocabulary import Stream, Vocabulary
from ownwords.files import read_json, write_json

FORMAT_VERSION = 1
_MESSAGE = pa.struct(
    {
        "text": pa.string(),
        "own": pa.bool_(),
        "personal": pa.list_(pa.bool_()),
        "reward": pa.float64(),
    }
)
SCHEMA = pa.schema(
    {
        "user": pa.string(),
        "persona": pa.list_(pa.string()),
        "messages": pa.list_(_MESSAGE),
        "stream": pa.list_(pa.int32()),
    }
)

Users = dict[str, list[Stream]]
"""Each user's dialogues in the order of the corpus, with the users sorted by id."""


def choose_vocabulary(corpus: Corpus, limit: VocabularyLimit) -> Vocabulary:
    words = list(Vocabulary.count(corpus["train"], None).words)
    if limit.splits == "all":
        # Last, and by the alphabet: a model reads a word's number as its rarity, and must not
        # learn from it how common the word is among the users that it will be tested on.
        words += sorted(set(Vocabulary.count(chain(*corpus.values()), None).words) - set(words))
    return Vocabulary(words[: None if limit.words == "all" else limit.words])


def save_corpus(folder: Path, corpus: Corpus, vocabulary: Vocabulary, **about: Any) -> None:
    """`about` goes into the corpus's summary."""
    splits = {}
    for split, dialogues in corpus.items():
        splits[split] = {
            "users": len({dialogue.user for dialogue in dialogues}),
            "dialogues": len(dialogues),
            "turns": sum(len(dialogue.replies) for dialogue in dialogues),
        }
        columns = {
            "user": [dialogue.user for dialogue in dialogues],
            "persona": [dialogue.persona for dialogue in dialogues],
            "messages": [dialogue.messages for dialogue in dialogues],
            "stream": [vocabulary.encode(dialogue.messages) for dialogue in dialogues],
        }
        pq.write_table(pa.table(columns, SCHEMA), folder / f"{split}.parquet", compression="zstd")
    write_json(folder / "vocabulary.json", vocabulary.words)
    summary = {**about, "words": len(vocabulary.words), "splits": splits}
    write_json(folder / "corpus.json", {"format_version": FORMAT_VERSION, **summary})


def load_vocabulary(folder: Path) -> Vocabulary:
    return Vocabulary(read_json(folder / "vocabulary.json"))


def load_summary(folder: Path) -> Any:
    return read_json(folder / "corpus.json")


def load_users(folder: Path, split: Split) -> Users:
    table = pq.ParquetFile(folder / f"{split}.parquet").read(["user", "stream"])
    users = defaultdict(list)
    for user, stream in zip(table["user"].to_pylist(), table["stream"], strict=True):
        # DLPack, as pyarrow's own conversion imports pandas, which costs every job half a second.
        users[user].append(np.from_dlpack(stream.values))
    return dict(sorted(users.items()))


def load_rows(folder: Path, split: Split) -> dict[str, list[int]]:
    """As `load_users`, with each dialogue's number in the file in place of its words."""
    users = defaultdict(list)
    names = (name for part in _parts(folder, split, "user") for name in part.to_pylist())
    for row, user in enumerate(names):
        users[user].append(row)
    return dict(sorted(users.items()))


def load_streams(folder: Path, split: Split, rows: Container[int]) -> dict[int, Stream]:
    """Only those dialogues are ever in memory together."""
    streams = (stream for part in _parts(folder, split, "stream") for stream in part)
    return {
        row: np.from_dlpack(s.values).astype(np.int32)
        for row, s in enumerate(streams)
        if row in rows
    }


def _parts(folder: Path, split: Split, column: str) -> Iterator[pa.Array]:
    file = pq.ParquetFile(folder / f"{split}.parquet", buffer_size=1 << 20)
    return (part[column] for part in file.iter_batches(1024, columns=[column], use_threads=False))


def load_dialogues(folder: Path, split: Split) -> dict[str, list[Dialogue]]:
    """The text behind `load_users`, in the same order."""
    table = pq.ParquetFile(folder / f"{split}.parquet").read(["user", "persona", "messages"])
    users = defaultdict(list)
    for row in table.to_pylist():
        messages = tuple(
            Message(**message | {"personal": tuple(message["personal"])})
            for message in row["messages"]
        )
        users[row["user"]].append(Dialogue(row["user"], tuple(row["persona"]), messages))
    return dict(sorted(users.items()))
