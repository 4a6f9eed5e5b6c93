"""The batches of U users as one, padded to one shape, with a leading dimension for `vmap`."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from ownwords.corpus.batches import Bands, Batch, Layout, send

DIMENSIONS = Batch._make(None if name in Batch._field_defaults else 0 for name in Batch._fields)
"""The `in_dims` of a stacked batch."""


def stack_batches(batches: Sequence[Batch], device: torch.device) -> tuple[Batch, Tensor]:
    """From batches on the CPU. Also [U, N] each target's weight in its user's mean loss.

    Padding is index 0 throughout, so it computes something finite, which then weighs nothing.
    """

    def stack(tensors: Sequence[Tensor]) -> Tensor:
        sizes = [max(each) for each in zip(*(tensor.shape for tensor in tensors), strict=True)]
        padded = [
            pad(
                each,
                [n for a, b in zip(sizes[::-1], each.shape[::-1], strict=True) for n in (0, a - b)],
            )
            for each in tensors
        ]
        return send(torch.stack(padded), device)

    def places(flat: Sequence[Tensor], tables: Sequence[Tensor]) -> Tensor:
        """Places in flattened tables, as they lie once those are all equally wide."""
        widths = [table.shape[1] for table in tables]
        pairs = zip(flat, widths, strict=True)
        return stack([each // width * max(widths) + each % width for each, width in pairs])

    def layout(layouts: Sequence[Layout]) -> Layout:
        sources, cells = zip(*layouts, strict=True)
        return Layout(stack(sources), places(cells, sources))

    fields = dict(zip(Batch._fields, zip(*batches, strict=True), strict=True))
    plain = ("stream", "user", "turn_dialogue", "turn_start", "turn", "targets", "personal")
    by_turn, histories = layout(fields["by_turn"]), fields["histories"]
    stacked = Batch(
        **{name: stack(fields[name]) for name in plain},  # type: ignore[arg-type]
        previous=places(fields["previous"], fields["stream"]),
        heard=places(fields["heard"], fields["stream"]),
        by_turn=by_turn,
        by_dialogue=layout(fields["by_dialogue"]),
        bands=Bands.single(stack([each.lengths for each in fields["bands"]]), by_turn),
        histories=Bands.single(
            stack([each.lengths for each in histories]),
            layout([each.layouts[0] for each in histories]),
        ),
    )
    counts = map(len, fields["targets"])
    return stacked, stack([torch.full([n], 1 / n, dtype=torch.float64) for n in counts])
