"""Which dialogues a model learns from, and which it is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from ownwords.errors import OwnwordsError
from ownwords.seeds import seeded

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """A condition of the study."""

    shots: int | None = None  # the most dialogues of a user in training, and in adaptation
    tasks: Literal["users", "similar", "dissimilar"] = "users"
    share: float = 1.0  # of the training dialogues, for similar and dissimilar tasks


def training_tasks(users: dict[str, list[T]], setting: Setting) -> dict[str, list[T]]:
    """The tasks to train on, each named after the user that it comes from."""
    if setting.tasks == "users":
        return {user: dialogues[: setting.shots] for user, dialogues in users.items()}
    total = sum(map(len, users.values()))
    wanted = max(2, round(total * setting.share / 2))
    if wanted > len(users):
        raise OwnwordsError(
            f"The `{setting.tasks}` setting needs {wanted} training users, one for each task, "
            f"and the corpus has {len(users)}. Leave it out of `settings`."
        )
    if setting.tasks == "dissimilar":
        chosen = sorted(seeded("dissimilar").sample(list(users), wanted))
        return {user: users[user][:2] for user in chosen}
    pairs = [
        (f"{user}/{first // 2}", users[user][first : first + 2])
        for user in sorted(users, key=lambda user: -len(users[user]))
        for first in range(0, len(users[user]) - 1, 2)
    ]
    return dict(pairs[:wanted])


def hold_out(dialogues: Sequence[T], fold: int, shots: int | None) -> tuple[list[T], T]:
    """The support dialogues and the query: dialogue number `fold`, which the support lacks."""
    return [*dialogues[:fold], *dialogues[fold + 1 :]][:shots], dialogues[fold]


def folds(dialogues: Sequence[T], limit: int | Literal["all"]) -> range:
    """The numbers of the dialogues that are held out, each in its turn."""
    return range(len(dialogues) if limit == "all" else min(limit, len(dialogues)))


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


@dataclass(frozen=True)
class Shard:
    """One of `count` parts of a list. With more parts than items, some are empty."""

    index: int
    count: int

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.index :: self.count]
