"""The time and memory that a job needs."""

import math
from collections.abc import Callable
from typing import Any

from ownwords.config import Generated, TrainedJudge
from ownwords.corpus.personachat import OFFICIAL_DIALOGUES, OFFICIAL_USERS
from ownwords.pipeline.artifact import Job
from ownwords.pipeline.plan import Plan

# Of Persona-Chat.
TOKENS, TARGETS, DIALOGUES_A_USER = 165, 97, 8
WORDS = 18_000

FLOPS = 60e9  # of one core, on a whole step
SECONDS_A_DIALOGUE = 0.002  # whatever the model's size
# For BERT, the largest judge of any preset: four times what MiniLM, with a quarter of it, takes.
SECONDS_TO_LEARN_A_PAIR, SECONDS_TO_JUDGE_A_PAIR, MINILM = 0.2, 0.06, 0.25
TRAINING_PAIRS, DEVELOPMENT_PAIRS, PAIRS_A_DIALOGUE = 310_000, 16_500, 34
WITH_MISMATCHED = 4 / 3  # a third of the pairs contradict, and each is shown once more
OTHER_SECONDS = 60

MODELS = frozenset(
    {"supervised", "pretrain", "prune", "joint", "population", "gate", "tune", "evaluate", "sweep"}
)
ON_GPU = MODELS | {"judge", "consistency"}
"""The phrase study's models are too small to gain from one."""

BASE_MB = 800
FIXED_MB = {
    "chats": 2000,
    "vectors": 1500,
    "judge": 3900,
    "consistency": 3500,
    "score": 3500,
    "reinforce": 1600,
}
OTHER_MB = 1000
CUDA_MB = 2500  # its libraries, in the computer's own memory


class Costs:
    """Upper estimates: no stage is taken to stop early."""

    def __init__(self, plan: Plan) -> None:
        config = self._config = plan.config
        self._train, self._users, words = OFFICIAL_DIALOGUES["train"], OFFICIAL_USERS["test"], WORDS
        if plan.survey:
            self._train = sum(plan.survey.dialogues["train"])
            self._users = len(plan.survey.dialogues["test"])
        elif isinstance(config.corpus, Generated):
            self._train = config.corpus.train_users * DIALOGUES_A_USER
            self._users, words = config.corpus.test_users, 500
        self._folds = DIALOGUES_A_USER if config.evaluate.folds == "all" else config.evaluate.folds
        width, layers = config.model.width, config.model.layers
        self._table = width * (
            words if config.vocabulary.words == "all" else config.vocabulary.words
        )
        self._encoder = width**2 * max(8 * layers.lstm, 6 * layers.transformer)
        self._decoder = width**2 * max(26, 10 * layers.transformer)

    def seconds(self, job: Job) -> float:
        """Of one core."""
        stage, config = job.artifact.stage, self._config
        size = MINILM if "MiniLM" in getattr(config.judge, "model", "") else 1
        if stage == "judge":
            learned = 0.0
            if isinstance(judge := config.judge, TrainedJudge):
                pairs = TRAINING_PAIRS if judge.pairs == "all" else min(judge.pairs, TRAINING_PAIRS)
                learned = pairs * WITH_MISMATCHED * judge.epochs
            judging = SECONDS_TO_JUDGE_A_PAIR * DEVELOPMENT_PAIRS
            return size * (SECONDS_TO_LEARN_A_PAIR * learned + judging)
        if stage == "consistency" and job.artifact.arguments["judge"]:
            dialogues = len(job.artifact.arguments["replies"]) * self._users * self._folds
            return size * SECONDS_TO_JUDGE_A_PAIR * PAIRS_A_DIALOGUE * dialogues
        if stage not in MODELS:
            return OTHER_SECONDS
        flop = 6 * (TOKENS * self._encoder + TARGETS * (self._decoder + self._table))
        return self._dialogues(job) / job.shard.count * (flop / FLOPS + SECONDS_A_DIALOGUE)

    def memory_mb(self, job: Job, threads: int, gpu: bool) -> int:
        stage = job.artifact.stage
        corpus_mb = self._train // 100
        if stage not in MODELS:
            return FIXED_MB.get(stage, OTHER_MB) + corpus_mb
        weights_mb = 4 * (self._encoder + self._decoder + self._table) / 2**20
        # Evaluation also holds the changes of users who wait their turn, in double precision.
        copies = 10 if gpu else 10 + threads * (15 if stage == "evaluate" else 10)
        return math.ceil(BASE_MB + corpus_mb + gpu * CUDA_MB + copies * weights_mb)

    def _dialogues(self, job: Job) -> float:
        """How many pass through the model and back."""
        config, given = self._config, job.artifact.arguments
        share = given["setting"].share if "setting" in given else 1
        train, support = self._train * share, self._users * DIALOGUES_A_USER
        pruning = config.prune.passes if given.get("edges") else 0
        fitting = 1 + pruning + (config.tune.max_passes if given.get("adapts") else 0)
        grid = len(config.tune.learning_rates) * config.tune.max_passes
        tuning = self._users if config.tune.users == "all" else min(config.tune.users, self._users)
        points = len(config.curves.support_sizes) + len(config.curves.thresholds)
        counts: dict[str, Callable[[], Any]] = {
            "supervised": lambda: train * getattr(given["options"], "epochs", 0),
            "pretrain": lambda: (train + support) * given["epochs"],
            "joint": lambda: (train + support) * given["epochs"],
            "prune": lambda: (train + support) * pruning,
            "population": lambda: given["users"] * DIALOGUES_A_USER,
            "gate": lambda: 4 * config.memory.steps * config.memory.episodes_per_step,
            "tune": lambda: tuning * DIALOGUES_A_USER * (pruning + grid),
            "evaluate": lambda: support * fitting * self._folds,
            "sweep": lambda: support * fitting * points,
        }
        return float(counts[job.artifact.stage]())
