"""What a setting leaves to train on."""

from typing import Any

import numpy as np

from ownwords.corpus.episodes import Setting, training_tasks
from ownwords.corpus.prepared import Users
from ownwords.corpus.vocabulary import reply_targets
from ownwords.metrics.measure import Floats


def describe_tasks(users: Users, setting: Setting, words: int) -> dict[str, Any]:
    """Similarity is the cosine of two tasks' replies, under the TF-IDF of all training users."""

    def counts(tasks: Users) -> Floats:
        rows = [np.bincount(reply_targets(each), minlength=words) for each in tasks.values()]
        return np.array(rows, dtype=np.float32)

    tasks = training_tasks(users, setting)
    vectors = counts(tasks) * np.log((1 + len(users)) / (1 + (counts(users) > 0).sum(0)))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    cosines = (vectors @ vectors.T)[~np.eye(len(tasks), dtype=bool)].reshape(len(tasks), -1)
    owner = {id(dialogue): user for user, dialogues in users.items() for dialogue in dialogues}
    kept = [dialogue for dialogues in tasks.values() for dialogue in dialogues]
    return {
        "tasks": len(tasks),
        "users": len({owner[id(dialogue)] for dialogue in kept}),
        "dialogues": len(kept),
        "removed": sum(map(len, users.values())) - len(kept),
        "mean_similarity": float(cosines.mean()),
        "nearest_similarity": float(cosines.max(1).mean()),
    }
