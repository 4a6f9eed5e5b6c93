"""Fetching a preset's data and models ahead of time."""

from ownwords.config import Config, PersonaChat, ReadyJudge, TrainedJudge
from ownwords.corpus.hub import load_pretrained
from ownwords.corpus.sources import locate
from ownwords.progress import log


def prefetch(config: Config) -> None:
    if isinstance(config.corpus, PersonaChat):
        locate(config.corpus.name)
    if config.vectors == "glove":
        locate("glove")
    elif config.vectors != "random":
        _load(config.vectors)
    prefetch_judge(config)
    log.info("everything that `%s` needs is on this computer", config.preset)


def prefetch_judge(config: Config) -> None:
    if isinstance(config.judge, TrainedJudge | ReadyJudge):
        locate("dnli")
        _load(config.judge.model)


def _load(model: str) -> None:
    for kind in ("AutoTokenizer", "AutoModel"):
        load_pretrained(kind, model)
