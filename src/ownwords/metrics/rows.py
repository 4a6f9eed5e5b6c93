"""The tables that each shard of an evaluation leaves behind."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Rows:
    file: str
    schema: pa.Schema
    order: tuple[str, ...]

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
    pa.schema({"user": pa.string(), "version": pa.string(), "distance": pa.float64()}),
    ("version", "user"),
)
"""Eq. 8 between a user's model and the shared one, with pruned weights `stored` or `zeroed`."""
