"""Imported once, by the server that forks a process for each job. No job then waits for these."""

import os

from ownwords.pipeline.fingerprint import import_lasting

os.environ["OMP_NUM_THREADS"] = "1"  # a job shares out its own work
import_lasting(
    [
        "torch",
        "pandas",
        "pyarrow.parquet",
        "safetensors.torch",
        "ownwords.models.lstm_kernels",
        "ownwords.pipeline.supervisor",
    ]
)
