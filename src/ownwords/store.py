"""Models on disk: a folder with `model.json` and `weights.safetensors`."""

from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from ownwords.errors import OwnwordsError
from ownwords.files import atomic, read_json, write_json
from ownwords.models.base import Shape
from ownwords.models.network import Network, Weights

FORMAT_VERSION = 1


def save_model(folder: Path, network: Network, weights: Weights) -> None:
    with atomic(folder / "weights.safetensors") as scratch:
        save_file(weights, scratch)
    card = {"architecture": network.architecture, "shape": asdict(network.shape)}
    write_json(folder / "model.json", {"format_version": FORMAT_VERSION, **card})


def load_model(folder: Path, device: torch.device) -> tuple[Network, Weights]:
    card = read_json(folder / "model.json")
    if card["format_version"] > FORMAT_VERSION:
        raise OwnwordsError(
            f"{folder} holds a model of format {card['format_version']}, and this release reads "
            f"formats up to {FORMAT_VERSION}. Upgrade ownwords."
        )
    stored = load_file(folder / "weights.safetensors")
    # Copied off the file's mapping: alignment there varies, and with it the kernels' rounding.
    weights = {name: stored[name].to(device, copy=True) for name in sorted(stored)}
    return Network(card["architecture"], Shape(**card["shape"])), weights
