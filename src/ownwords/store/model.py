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
POPULATION = "population.safetensors"


def save_tensors(path: Path, tensors: Weights) -> None:
    with atomic(path) as scratch:
        save_file({name: each.contiguous() for name, each in tensors.items()}, scratch)


def load_tensors(path: Path, device: torch.device) -> Weights:
    stored = load_file(path)
    # Copied off the file's mapping: alignment there varies, and with it the kernels' rounding.
    return {name: stored[name].to(device, copy=True) for name in sorted(stored)}


def save_model(folder: Path, network: Network, weights: Weights) -> None:
    save_tensors(folder / "weights.safetensors", weights)
    card = {"architecture": network.architecture, "shape": asdict(network.shape)}
    write_json(folder / "model.json", {"format_version": FORMAT_VERSION, **card})


def load_model(folder: Path, device: torch.device) -> tuple[Network, Weights]:
    card = read_json(folder / "model.json")
    if card["format_version"] > FORMAT_VERSION:
        raise OwnwordsError(
            f"{folder} holds a model of format {card['format_version']}, and this release reads "
            f"formats up to {FORMAT_VERSION}. Upgrade ownwords."
        )
    weights = load_tensors(folder / "weights.safetensors", device)
    return Network(card["architecture"], Shape(**card["shape"])), weights
