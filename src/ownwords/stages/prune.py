"""Find the structures of one shard of the training and validation users."""

import shutil
from pathlib import Path

from ownwords.config import Edges
from ownwords.corpus.dialogue import Split
from ownwords.corpus.episodes import Setting, Shard, hold_out, training_tasks
from ownwords.corpus.prepared import load_rows, load_streams
from ownwords.corpus.vocabulary import Stream
from ownwords.files import flush
from ownwords.models.masks import BLOCK, Packed, save_masks
from ownwords.progress import Progress
from ownwords.stages.common import equip
from ownwords.stages.pruner import pruner_for
from ownwords.stages.workspace import Workspace
from ownwords.store.model import load_model

USERS_A_BLOCK = 32


def run(
    space: Workspace,
    *,
    corpus: Path,
    model: Path,
    setting: Setting,
    edges: Edges,
    population: Path | None,
) -> None:
    workers, checkpoint = equip(space)
    network, weights = load_model(model, workers.device)
    prune = pruner_for(edges, population, workers.device)
    supports = _supports(corpus, setting, space.shard)

    def work(user: str) -> dict[str, Packed]:
        return {user: prune(network, weights, supports[user]).pack()}

    # Each block's file is its checkpoint too, so memory does not grow with the users.
    users, blocks = list(supports), space.checkpoint.with_name("blocks")
    done = checkpoint.load(0)
    progress = Progress("users", len(users), done)
    masks: dict[str, Packed] = {}
    blocks.mkdir(exist_ok=True)
    for unfinished in (path for path in blocks.iterdir() if path.name >= BLOCK.format(done)):
        unfinished.unlink()
    for position, found in enumerate(workers.map(work, users[done:]), done + 1):
        masks |= found
        progress.advance()
        if len(masks) == USERS_A_BLOCK or position == len(users) or checkpoint.is_due():
            save_masks(blocks, masks, name := BLOCK.format(position - len(masks)))
            flush(blocks / name)
            checkpoint.save(position)
            masks.clear()
    shutil.copytree(blocks, space.out, dirs_exist_ok=True)


def _supports(corpus: Path, setting: Setting, shard: Shard) -> dict[str, list[Stream]]:
    rows: dict[Split, dict[str, list[int]]] = {
        "train": training_tasks(load_rows(corpus, "train"), setting),
        # Joint training validates on these users' first dialogues, which their masks must not see.
        "valid": {
            user: hold_out(own, 0, setting.shots)[0]
            for user, own in load_rows(corpus, "valid").items()
        },
    }
    mine = set(shard.of([*rows["train"], *rows["valid"]]))
    supports: dict[str, list[Stream]] = {}
    for split, users in rows.items():
        wanted = {user: own for user, own in users.items() if user in mine}
        streams = load_streams(corpus, split, {row for own in wanted.values() for row in own})
        supports |= {user: [streams[row] for row in own] for user, own in wanted.items()}
    return supports
