"""The commands that need no model, each in a process of its own."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from ownwords.bench.dialogues import DIALOGUES, write_log
from ownwords.bench.timing import Setup, Work
from ownwords.errors import OwnwordsError


def help(setup: Setup) -> Iterator[Work]:
    yield Work("ownwords --help", partial(_command, "--help"), repeats=5)


def read(setup: Setup) -> Iterator[Work]:
    if not setup.generated:
        yield Work(setup.log.name, partial(_command, "inspect", str(setup.log)), repeats=1)
        return
    write_log(log := setup.folder / "corpus.jsonl", DIALOGUES // 10, 10, 7.5)
    content, work = log.read_bytes(), partial(_command, "inspect", str(log))
    for times in (1, 10):
        with log.open("wb") as file:
            file.writelines([content] * times)
        yield Work(f"{times * DIALOGUES:,} dialogues of JSONL", work, repeats=1)


def _command(*arguments: str) -> None:
    command = [sys.executable, "-m", "ownwords", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OwnwordsError(done.stderr.strip().removeprefix("Error: "))
