"""Whole dialogues as tensors, indexed so that one encoder pass serves all their turns.

Shapes: D dialogues of at most S positions; T turns of at most L targets; N real targets in all,
of which one dialogue has at most Q.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ownwords.corpus.vocabulary import Stream, next_words, turns

STRANGER = -1
"""The user number of anyone who is not among the training users."""

BAND_LENGTHS = (32, 100, 300)


def send(tensor: Tensor, device: torch.device | str) -> Tensor:
    """From the CPU, without waiting for a GPU to finish what it is doing."""
    if torch.device(device).type == "cpu":
        return tensor
    return tensor.pin_memory().to(device, non_blocking=True)


def _tensor(values: NDArray[np.integer] | Sequence[int], device: torch.device | str) -> Tensor:
    return send(torch.as_tensor(values, dtype=torch.long), device)


class Layout(NamedTuple):
    """How N items lie in the rows of a padded [rows, columns] table."""

    source: Tensor  # [rows, columns] the item in each cell; padding repeats a real one
    cells: Tensor  # [N] the cell of each item, counted row by row

    @classmethod
    def of(cls, sizes: NDArray[np.integer], device: torch.device | str) -> "Layout":
        """For rows that take `sizes` items each, in order."""
        columns = np.arange(sizes.max())
        real = columns < sizes[:, None]
        source = np.where(real, (sizes.cumsum() - sizes)[:, None] + columns, 0)
        return cls(_tensor(source, device), _tensor(np.flatnonzero(real), device))

    def pad(self, items: Tensor) -> Tensor:
        """[N, ...] -> [rows, columns, ...]"""
        flat = items.index_select(0, self.source.flatten())
        return flat.view(*self.source.shape, *items.shape[1:])

    def unpad(self, table: Tensor) -> Tensor:
        """[rows, columns, ...] -> [N, ...]"""
        return table.flatten(0, 1).index_select(0, self.cells)


class Bands(NamedTuple):
    """Rows in tables of similar lengths, so that one long row does not pad all the others."""

    lengths: Tensor  # [rows]
    members: list[Tensor]  # the rows of each table
    layouts: list[Layout]  # each pads from all N items, and unpads to its own
    order: Tensor  # [N] the place of each item among those of all tables

    @classmethod
    def single(cls, lengths: Tensor, layout: Layout) -> "Bands":
        """With one table. Any leading dimension is kept."""
        rows, items = (
            torch.arange(each.shape[-1], device=each.device).expand(each.shape)
            for each in (lengths, layout.cells)
        )
        return cls(lengths, [rows], [layout], items)

    @classmethod
    def of(cls, lengths: NDArray[np.integer], device: torch.device | str) -> "Bands":
        band = np.digitize(lengths, BAND_LENGTHS)
        of_items, members, layouts = np.repeat(band, lengths), [], []
        for each in np.unique(band):
            items = _tensor(np.flatnonzero(of_items == each), device)
            source, cells = Layout.of(lengths[band == each], device)
            members.append(_tensor(np.flatnonzero(band == each), device))
            layouts.append(Layout(items[source], cells))
        order = of_items.argsort(kind="stable").argsort()
        return cls(_tensor(lengths, device), members, layouts, _tensor(order, device))


class Shortlist(NamedTuple):
    """C words that stand in for the whole vocabulary in the softmax of one training batch."""

    words: Tensor  # [C] in rising order; every target is among them
    log_chance: Tensor  # [C] that each had of being drawn

    @classmethod
    def draw(cls, targets: Tensor, words: int, certain: int, seed: int) -> "Shortlist":
        """The targets, the `certain` commonest words, and word r with chance `certain` / r."""
        chance = (certain / torch.arange(1, words + 1, device=targets.device)).clamp_(max=1)
        chance[targets] = 1
        generator = torch.Generator(targets.device).manual_seed(seed)
        drawn = torch.bernoulli(chance, generator=generator).nonzero()[:, 0]
        return cls(drawn, chance[drawn].log())


class Batch(NamedTuple):
    stream: Tensor  # [D, S]
    user: Tensor  # [D] the number of the training user, or STRANGER
    turn_dialogue: Tensor  # [T]
    turn_start: Tensor  # [T] the position of the turn's mark, the last that it may attend to
    turn: Tensor  # [N] the turn of each target
    previous: Tensor  # [N] where the word before each target stands in the flattened stream
    targets: Tensor  # [N]
    personal: Tensor  # [N] whether each target is labelled a personal word
    by_turn: Layout  # [T, L]
    by_dialogue: Layout  # [D, Q]
    bands: Bands  # of the turns
    heard: Tensor  # [M] the places in the flattened stream up to each dialogue's last turn
    histories: Bands  # of those, in one table [D, S or fewer]
    shortlist: Shortlist | None = None
    encoded: Tensor | None = None  # [D, S or fewer, W] the encoder's states, if they are known

    def future(self) -> Tensor:
        """[T, S] True at the positions that a turn may not see."""
        positions = torch.arange(self.stream.shape[1], device=self.stream.device)
        return positions > self.turn_start[:, None]


def make_batch(
    streams: Sequence[Stream],
    device: torch.device | str = "cpu",
    users: Sequence[int] | None = None,
    both_speakers: bool = False,
    personal: Sequence[NDArray[np.bool_]] = (),
    last_only: bool = False,
) -> Batch:
    """`personal` labels each position of each stream. `last_only` takes one turn from each."""
    tensor = partial(_tensor, device=device)
    width = max(map(len, streams))
    padded = np.zeros((3, len(streams), width), dtype=int)  # END is 0
    for row, stream in enumerate(streams):
        padded[:2, row, : len(stream)] = stream, next_words(stream)
    for row, labels in enumerate(personal):
        padded[2, row, : len(labels) - 1] = labels[1:]
    found = [turns(stream, both_speakers) for stream in streams]
    if last_only:
        found = [(starts[-1:], lengths[-1:]) for starts, lengths in found]
    starts, lengths = (np.concatenate(part) for part in zip(*found, strict=True))
    dialogue = np.repeat(np.arange(len(streams)), [len(each) for each, _ in found])
    turn = np.repeat(np.arange(len(starts)), lengths)
    offset = np.arange(len(turn)) - (lengths.cumsum() - lengths)[turn]
    previous = (dialogue * width + starts)[turn] + offset
    heard = np.array([each.max(initial=0) + 1 for each, _ in found])
    return Batch(
        stream=tensor(padded[0]),
        user=tensor([STRANGER] * len(streams) if users is None else users),
        turn_dialogue=tensor(dialogue),
        turn_start=tensor(starts),
        turn=tensor(turn),
        previous=tensor(previous),
        targets=tensor(padded[1].ravel()[previous]),
        personal=tensor(padded[2].ravel()[previous]).bool(),
        by_turn=Layout.of(lengths, device),
        bands=Bands.of(lengths, device),
        heard=tensor(np.flatnonzero(np.arange(width) < heard[:, None])),
        histories=Bands.single(tensor(heard), Layout.of(heard, device)),
        by_dialogue=Layout.of(np.array([each.sum() for _, each in found]), device),
    )
