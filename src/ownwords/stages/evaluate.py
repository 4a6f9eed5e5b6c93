"""Prune, adapt, score and decode for one shard of the evaluation users."""

from functools import cache
from pathlib import Path
from typing import TypedDict

import torch
from safetensors.torch import save_file
from torch import Tensor

from ownwords.config import Adapt, Decode, Evaluate, Prune
from ownwords.corpus.episodes import folds, hold_out
from ownwords.corpus.prepared import Users, load_users, load_vocabulary
from ownwords.files import read_json
from ownwords.learning.checkpoint import for_each
from ownwords.learning.personal import Dose, Personal, Personaliser
from ownwords.metrics.rows import CHANGES, SWAPS, TURNS, Row
from ownwords.models.masks import Packed, save_masks
from ownwords.models.network import Network, Weights
from ownwords.stages.common import equip
from ownwords.stages.heldout import answered_turns, scored_turns
from ownwords.stages.workspace import Workspace
from ownwords.store import load_model

SKETCH = 2048


class Findings(TypedDict):
    """Of one user, or of several together."""

    turns: list[Row]
    swaps: list[Row]
    changes: list[Row]
    masks: dict[str, Packed]
    change_sums: dict[str, Tensor]


def run(
    space: Workspace,
    *,
    corpus: Path,
    model: Path,
    dose: Path | None,
    shots: int | None,
    adapts: tuple[str, ...],
    adapt: Adapt | None,
    prune: Prune | None,
    decode: Decode,
    options: Evaluate,
) -> None:
    workers, checkpoint = equip(space)
    network, shared = load_model(model, workers.device)
    personaliser = Personaliser(network, shared, adapts, adapt, prune)
    chosen = Dose(**read_json(dose / "dose.json")) if dose else Dose(0, 0)
    users, vocabulary = load_users(corpus, options.users), load_vocabulary(corpus)

    def work(user: str) -> Findings:
        found = _nothing()
        for fold in folds(users[user], options.folds):
            support, query = hold_out(users[user], fold, shots)
            personal = personaliser.fit(support, chosen)
            rows = answered_turns(network, personal.weights(), query, vocabulary, decode)
            found["turns"] += [{"user": user, "dialogue": fold, **row} for row in rows]
            if fold == 0:
                found["swaps"] = _swaps(network, personal.weights(), user, users, options)
                _describe(found, user, personal, shared)
        return found

    mine = space.shard.of(list(users))
    found = for_each("users", mine, work, _gather, _nothing(), workers, checkpoint)
    tables = {TURNS: found["turns"], SWAPS: found["swaps"], CHANGES: found["changes"]}
    for kind, rows in tables.items():
        kind.save(space.out, rows)
    save_masks(space.out, found["masks"])
    save_file(found["change_sums"], space.out / "change_sums.safetensors")


def _nothing() -> Findings:
    return Findings(turns=[], swaps=[], changes=[], masks={}, change_sums={})


def _gather(total: Findings, one: Findings) -> None:
    total["turns"] += one["turns"]
    total["swaps"] += one["swaps"]
    total["changes"] += one["changes"]
    total["masks"] |= one["masks"]
    for name, change in one["change_sums"].items():
        total["change_sums"][name] = change + total["change_sums"].get(name, 0)


def _swaps(
    network: Network, weights: Weights, lender: str, users: Users, options: Evaluate
) -> list[Row]:
    """The held-out dialogues of the next users in the ring of all users, under `lender`'s model."""
    ring = list(users)
    position = ring.index(lender)
    return [
        {"user": user, "dialogue": fold, "lender": lender, **row}
        for user in (ring[position + 1 :] + ring[:position])[: options.swaps]
        for fold in folds(users[user], options.folds)
        for row in scored_turns(network, weights, users[user][fold])
    ]


def _describe(found: Findings, user: str, personal: Personal, shared: Weights) -> None:
    """Add what Eq. 8 and the mask metrics need of this user's model."""
    versions = {"stored": personal.stored}
    if personal.structure.mask:
        found["masks"][user] = personal.structure.pack()
        versions["zeroed"] = personal.structure.zeroed(personal.stored)
    for version, weights in versions.items():
        change = torch.cat([(weights[k].double() - shared[k]).flatten() for k in shared]).cpu()
        distance = change.square().mean().item()
        row = {"user": user, "version": version, "distance": distance}
        found["changes"].append({**row, "sketch": sketch(change).tolist()})
        if distance:
            found["change_sums"][version] = change


def sketch(vector: Tensor) -> Tensor:
    """A count sketch: `SKETCH` signed sums, which keep distances to within a few per cent."""
    signed = torch.nn.functional.pad(vector * _signs(len(vector)), (0, -len(vector) % SKETCH))
    return signed.view(-1, SKETCH).sum(0)


@cache
def _signs(length: int) -> Tensor:
    generator = torch.Generator().manual_seed(0)
    return 2 * torch.randint(2, (length,), generator=generator, dtype=torch.int8) - 1
