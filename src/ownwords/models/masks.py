"""Users' masks at one bit an edge, in memory and on disk."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Packed = dict[str, tuple[int, int, bytes]]
"""One user's mask: for each matrix its rows, its columns and its bits."""

MASKS = "masks.npz"
BLOCK = "masks-from-{:08}.npz"
BLOCKS = "masks-from-*.npz"
HALVES = ("masks-half-1.npz", "masks-half-2.npz")


def pack(mask: Mapping[str, NDArray[np.bool_]]) -> Packed:
    return {name: (m.shape[0], m.shape[1], np.packbits(m).tobytes()) for name, m in mask.items()}


def unpack(packed: Packed) -> dict[str, NDArray[np.bool_]]:
    return {
        name: np.unpackbits(np.frombuffer(bits, np.uint8), count=rows * columns)
        .view(np.bool_)
        .reshape(rows, columns)
        for name, (rows, columns, bits) in packed.items()
    }


def prunable_edges(packed: Packed) -> NDArray[np.bool_]:
    """In one row, without the output layer, which everyone keeps whole."""
    return np.concatenate([kept.ravel() for kept in unpack(packed).values()][:-1])


def save_masks(folder: Path, masks: Mapping[str, Packed], file: str = MASKS) -> None:
    arrays = {"users": np.array(list(masks), dtype=str)}
    for name, (rows, columns, _) in next(iter(masks.values()), {}).items():
        arrays[f"shape/{name}"] = np.array([rows, columns])
        arrays[f"bits/{name}"] = np.stack([np.frombuffer(m[name][2], "B") for m in masks.values()])
    np.savez_compressed(folder / file, allow_pickle=False, **arrays)


def load_masks(shards: Iterable[Path], file: str = MASKS) -> dict[str, Packed]:
    """The masks of all `shards`, sorted by user. `file` is a pattern, which may match none."""
    masks: dict[str, Packed] = {}
    for path in (path for folder in shards for path in folder.glob(file)):
        with np.load(path) as arrays:
            users = arrays["users"].tolist()
            masks |= {user: {} for user in users}
            for name in (key[len("bits/") :] for key in arrays if key.startswith("bits/")):
                rows, columns = arrays[f"shape/{name}"].tolist()
                for user, bits in zip(users, arrays[f"bits/{name}"], strict=True):
                    masks[user][name] = rows, columns, bits.tobytes()
    return dict(sorted(masks.items()))
