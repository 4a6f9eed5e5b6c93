"""Fetching a preset's data and models ahead of time."""

from collections.abc import Container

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
    prefetch_for_nodes(config, {"judge"})
    log.info("everything that `%s` needs is on this computer", config.preset)


def prefetch_for_nodes(config: Config, stages: Container[str]) -> None:
    """What those of `stages` download that a cluster does not run on its login node."""
    judge = config.judge
    if "judge" in stages and isinstance(judge, TrainedJudge | ReadyJudge):
        locate("dnli")
        _load(judge.model)
    elif "consistency" in stages and isinstance(judge, ReadyJudge):
        _load(judge.model)


def _load(model: str) -> None:
    for kind in ("AutoTokenizer", "AutoModel"):
        load_pretrained(kind, model)
