"""Draw replies to the held-out dialogues of the setting `real`."""

from pathlib import Path

import torch

from ownwords.corpus.batches import make_batch
from ownwords.corpus.dialogue import Split
from ownwords.corpus.prepared import load_users, load_vocabulary
from ownwords.decoding.sampling import sample
from ownwords.learning.checkpoint import for_each
from ownwords.metrics.rows import REPLIES, Row
from ownwords.models.base import DialogueModel
from ownwords.seeds import derive_seed
from ownwords.stages.common import equip
from ownwords.stages.workspace import Workspace
from ownwords.store.model import load_model


def run(
    space: Workspace,
    *,
    corpus: Path,
    model: Path,
    split: Split,
    samples: int,
    max_words: int,
    seed: int,
) -> None:
    workers, checkpoint = equip(space)
    network, weights = load_model(model, workers.device)
    users, vocabulary = load_users(corpus, split), load_vocabulary(corpus)

    @torch.no_grad()
    def draw(model: DialogueModel, user: str) -> list[Row]:
        generator = torch.Generator(workers.device).manual_seed(derive_seed(seed, "sample", user))
        batch = make_batch(
            users[user], workers.device, [list(users).index(user)] * len(users[user])
        )
        drawn = sample(model, *model.start(batch), samples, max_words, generator, vocabulary)
        counts = batch.turn_dialogue.bincount().tolist()
        places = [
            (dialogue, turn) for dialogue, count in enumerate(counts) for turn in range(count)
        ]
        return [
            {"user": user, "dialogue": dialogue, "turn": turn, "sample": number}
            | {"reply": reply.text, "personal": reply.personal}
            for number, replies in enumerate(drawn)
            for (dialogue, turn), reply in zip(places, replies, strict=True)
        ]

    def work(user: str) -> list[Row]:
        return network.run(weights, lambda model: draw(model, user))

    rows: list[Row] = []
    rows = for_each("users", list(users), work, list.extend, rows, workers, checkpoint)
    REPLIES.save(space.out, rows)
