"""A model with all that it needs to serve users, and the folder that holds it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import torch

from ownwords.corpus.prepared import load_vocabulary
from ownwords.corpus.vocabulary import Vocabulary
from ownwords.errors import OwnwordsError
from ownwords.files import read_json, write_json
from ownwords.methods import phrase, table
from ownwords.models.gate import GateShape
from ownwords.models.network import Network, Weights
from ownwords.store import recipe
from ownwords.store.gate import load_gate, save_gate
from ownwords.store.model import POPULATION, load_model, load_tensors, save_model, save_tensors
from ownwords.store.recipe import Recipe

CPU = torch.device("cpu")


@dataclass(frozen=True)
class Bundle:
    network: Network
    weights: Weights
    vocabulary: Vocabulary
    recipe: Recipe
    gate: tuple[GateShape, Weights] | None
    population: Weights | None

    def __post_init__(self) -> None:
        if len(self.vocabulary) != self.network.shape.words:
            raise ValueError("the vocabulary is not that of the weights")

    def digest(self) -> str:
        """What ties a profile to this model."""
        found = hashlib.sha256(json.dumps(self.vocabulary.words).encode())
        for weights in (self.weights, self.gate[1] if self.gate else {}):
            for name in sorted(weights):
                found.update(weights[name].contiguous().numpy().data)
        return found.hexdigest()

    def save(self, folder: Path) -> None:
        save_model(folder, self.network, self.weights)
        write_json(folder / "vocabulary.json", self.vocabulary.words)
        if self.gate:
            save_gate(folder, *self.gate)
        if self.population:
            save_tensors(folder / POPULATION, self.population)
        write_json(folder / recipe.FILE, self.recipe.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Bundle:
        written = read_json(folder / recipe.FILE)
        if written["format_version"] > recipe.FORMAT_VERSION:
            raise OwnwordsError(f"{folder} was made by a later release of ownwords. Upgrade it.")
        found, population = Recipe.model_validate(written), folder / POPULATION
        return cls(
            *load_declared(folder),
            load_vocabulary(folder),
            found,
            load_gate(folder, CPU) if found.kind == "memory" else None,
            load_tensors(population, CPU) if population.exists() else None,
        )


def load_declared(folder: Path) -> tuple[Network, Weights]:
    """The card names a class to import, and a folder may come from anyone."""
    architecture = read_json(folder / "model.json")["architecture"]
    declared = {each.model for each in (table.METHODS | phrase.METHODS).values()}
    if architecture not in declared | {table.PLAIN_TRANSFORMER}:
        raise OwnwordsError(
            f"{folder / 'model.json'} names the architecture {architecture!r}, which no method of "
            "this installation has, so it was not opened."
        )
    return load_model(folder, CPU)
