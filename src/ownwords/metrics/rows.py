"""The tables that evaluation leaves behind, one of each in a shard."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ownwords.corpus.dialogue import Dialogue

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

ROWS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Rows:
    file: str
    schema: pa.Schema
    order: tuple[str, ...]

    def save(self, folder: Path, rows: Iterable[Row]) -> None:
        rest = iter(rows)
        with pq.ParquetWriter(folder / self.file, self.schema) as file:
            while part := list(islice(rest, ROWS_AT_ONCE)):
                file.write_table(pa.Table.from_pylist(part, self.schema))

    def load(self, shards: Iterable[Path]) -> "pd.DataFrame":
        """The rows of all `shards`, in an order that does not depend on how many there are."""
        table = pa.concat_tables(pq.ParquetFile(shard / self.file).read() for shard in shards)
        frame: pd.DataFrame = table.sort_by([(key, "ascending") for key in self.order]).to_pandas()
        return frame


_TURN = {"user": pa.string(), "dialogue": pa.int64(), "turn": pa.int64()}
_LOSS = {"loss": pa.float64(), "targets": pa.int64()}

TURNS = Rows("turns.parquet", pa.schema(_TURN | _LOSS | {"reply": pa.string()}), tuple(_TURN))
"""Each held-out turn: the summed loss of the true reply, and the model's own reply."""

SWAPS = Rows(
    "swaps.parquet", pa.schema(_TURN | _LOSS | {"lender": pa.string()}), (*_TURN, "lender")
)
"""The same turns under the models of other users."""

CHANGES = Rows(
    "changes.parquet",
    pa.schema(
        {
            "user": pa.string(),
            "version": pa.string(),
            "distance": pa.float64(),
            "sketch": pa.list_(pa.float64()),
        }
    ),
    ("version", "user"),
)
"""Eq. 8 between a user's model and the shared one, with pruned weights `stored` or `zeroed`."""

POINTS = Rows(
    "turns.parquet",
    pa.unify_schemas(
        [
            TURNS.schema,
            pa.schema({"curve": pa.string(), "x": pa.float64(), "density": pa.float64()}),
        ]
    ),
    ("curve", "x", *_TURN),
)
"""Held-out turns at each point of each curve. They can be read as `TURNS`."""

JUDGED = Rows(
    "judged.parquet",
    pa.schema({"premise": pa.string(), "hypothesis": pa.string(), "verdict": pa.int8()}),
    ("premise", "hypothesis"),
)
"""Each distinct pair of a reply and a persona sentence."""


REPLIES = Rows(
    "replies.parquet",
    pa.schema(
        _TURN | {"sample": pa.int64(), "reply": pa.string(), "personal": pa.list_(pa.bool_())}
    ),
    (*_TURN, "sample"),
)
"""The phrase study's replies to held-out turns, with the gate of each word."""

ORDERS = Rows(
    "orders.parquet",
    pa.schema(
        {"user": pa.string(), "order": pa.int64(), "reward": pa.float64(), "success": pa.bool_()}
    ),
    ("user", "order"),
)
"""Each order that was taken online."""


def load_turns(
    shards: Iterable[Path], dialogues: Mapping[str, list[Dialogue]], kind: Rows = TURNS
) -> "pd.DataFrame":
    """The held-out turns, each with its true reply as `reference`, and its `persona`."""
    rows = kind.load(shards)
    held_out = [
        dialogues[user][at] for user, at in zip(rows["user"], rows["dialogue"], strict=True)
    ]
    rows["reference"] = [d.replies[turn] for d, turn in zip(held_out, rows["turn"], strict=True)]
    rows["persona"] = [dialogue.persona for dialogue in held_out]
    return rows
