"""Rows for the turns of a held-out dialogue."""

from functools import partial

import torch

from ownwords.config import Decode
from ownwords.corpus.batches import make_batch
from ownwords.corpus.vocabulary import Stream, Vocabulary
from ownwords.decoding.beam import write_replies
from ownwords.errors import diverged
from ownwords.metrics.rows import Row
from ownwords.models.network import Network, Weights, device_of


@torch.no_grad()
def scored_turns(network: Network, weights: Weights, dialogue: Stream) -> list[Row]:
    batch = make_batch([dialogue], device_of(weights))
    losses = network.losses(weights, batch).double().cpu()
    if not losses.isfinite().all():
        raise diverged("A held-out loss is not a number after adaptation", "`tune.learning_rates`")
    return [
        {"turn": turn, "loss": each.sum().item(), "targets": len(each)}
        for turn, each in enumerate(losses.split(batch.turn.bincount().tolist()))
    ]


def answered_turns(
    network: Network, weights: Weights, dialogue: Stream, vocabulary: Vocabulary, decode: Decode
) -> list[Row]:
    batch = make_batch([dialogue], device_of(weights))
    replies = network.run(weights, partial(write_replies, batch=batch, options=decode))
    rows = zip(scored_turns(network, weights, dialogue), replies, strict=True)
    return [{**row, "reply": vocabulary.decode(reply)} for row, reply in rows]
