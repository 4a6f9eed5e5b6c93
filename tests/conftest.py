import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from ownwords.learning.checkpoint import Checkpoint
from ownwords.learning.workers import Workers

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture
def workers():
    workers = Workers(2)
    workers.device = torch.device("cpu")
    return workers


@pytest.fixture
def checkpoint(tmp_path):
    return Checkpoint(tmp_path / "checkpoint.pt", seconds=0)


@pytest.fixture
def real_data():
    if not os.environ.get("OWNWORDS_DATA"):
        pytest.skip("set OWNWORDS_DATA to a folder that holds the real data")
    return Path(os.environ["OWNWORDS_DATA"])
