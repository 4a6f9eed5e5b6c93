"""What a job is given besides its parameters and inputs. None of it changes a result."""

from dataclasses import dataclass
from pathlib import Path

from ownwords.corpus.episodes import Shard

STAMP = "job.json"
"""Beside a job's outputs: its parameters, and how it was run."""


@dataclass(frozen=True)
class Workspace:
    out: Path  # an empty folder, which becomes the artifact if the job succeeds
    checkpoint: Path  # a file that outlives a job that is killed or fails
    checkpoint_seconds: float
    threads: int
    shard: Shard
