"""CMAML as one would first write it: the benchmark's baseline, and an oracle for the tests.

Each turn's history is encoded anew, in padded batches. Each user gets a copy of the model, and beam
search computes every prefix from its start. Only the weights' names are shared with the real model.
"""

import copy
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.utils.rnn import pad_sequence

from ownwords.config import Decode, Meta
from ownwords.corpus.episodes import chunks
from ownwords.corpus.vocabulary import END, OWN, PARTNER, SPECIAL, Stream
from ownwords.models.network import Weights

TURNS_A_BATCH = 16


class Turn(NamedTuple):
    history: list[int]  # it ends with the reply's mark
    reply: list[int]


Batches = Sequence[Sequence[Turn]]


def turns_of(streams: Iterable[Stream]) -> list[Turn]:
    found = []
    for stream in (each.tolist() for each in streams):
        marks = [at for at, word in enumerate(stream) if word in (OWN, PARTNER)]
        pairs = pairwise([*marks, len(stream)])
        found += [Turn(stream[: a + 1], stream[a + 1 : b]) for a, b in pairs if stream[a] == OWN]
    return found


def batches_of(streams: Iterable[Stream]) -> Batches:
    return chunks(turns_of(streams), TURNS_A_BATCH)


class Plain(nn.Module):
    def __init__(self, weights: Weights, dropout: float = 0) -> None:
        super().__init__()
        words, width = weights["words.weight"].shape
        layers = sum(name.startswith("encoder.") for name in weights) // 4
        self.words = nn.Linear(width, words)
        self.encoder = nn.LSTM(
            width, width, layers, batch_first=True, dropout=dropout * (layers > 1)
        )
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.attention = nn.ModuleDict(
            {"query": nn.Linear(width, width, bias=False), "join": nn.Linear(2 * width, width)}
        )
        self.private = nn.Sequential()
        for layer in (0, 2, 4, 6):
            above, below = weights[f"private.{layer}.weight"].shape
            self.private.extend([nn.Linear(below, above), nn.Tanh() if layer == 6 else nn.ReLU()])
        self.gate, self.dropout = nn.Linear(2 * width, 2 * width), nn.Dropout(dropout)
        self.to(weights["words.weight"])
        self.load_state_dict({self.name(name): weight for name, weight in weights.items()})

    @staticmethod
    def name(ours: str) -> str:
        part, *middle, kind = ours.split(".")
        return f"{part}.{kind}_l{(middle or ['0'])[0]}" if part in ("encoder", "decoder") else ours

    def encode(self, histories: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        memory = self.encoder(self._embed(histories))[0]
        return memory, torch.tensor([len(each) for each in histories], device=memory.device)

    def predict(self, memory: Tensor, lengths: Tensor, replies: Sequence[list[int]]) -> Tensor:
        """[turns, longest reply + 1, words] log-probabilities."""
        words = self._embed([[OWN, *reply] for reply in replies])
        first = memory[range(len(memory)), lengths - 1]
        hidden = self.decoder(words, (first[None], torch.zeros_like(first[None])))[0]
        padding = torch.arange(memory.shape[1], device=memory.device) >= lengths[:, None, None]
        scores = (self.attention["query"](hidden) @ memory.mT).masked_fill(padding, -torch.inf)
        shared = self.attention["join"](torch.cat([hidden, scores.softmax(-1) @ memory], -1)).tanh()
        before = torch.cat([first[:, None], hidden[:, :-1]], 1)
        private = self.private(torch.cat([words, before], -1))
        gates = self.gate(torch.cat([shared, private], -1)).sigmoid().chunk(2, -1)
        logits: Tensor = self.words(self.dropout(gates[0] * shared + gates[1] * private))
        return logits.log_softmax(-1)

    def forward(self, turns: Sequence[Turn]) -> Tensor:
        """The mean loss."""
        histories, replies = zip(*turns, strict=True)
        found = self.predict(*self.encode(histories), replies)
        targets = pad_sequence([torch.tensor([*each, END]) for each in replies], True, -1)
        targets = targets.flatten().to(found.device)
        return nn.functional.nll_loss(found.flatten(0, 1), targets, ignore_index=-1)

    def loss(self, turns: Sequence[Turn], mask: Weights) -> Tensor:
        kept = {name: self.get_parameter(name) * each for name, each in mask.items()}
        loss: Tensor = functional_call(self, kept, (turns,))
        return loss

    def _embed(self, rows: Sequence[list[int]]) -> Tensor:
        table = self.words.weight
        padded = pad_sequence([torch.tensor(row) for row in rows], True).to(table.device)
        embedded: Tensor = self.dropout(nn.functional.embedding(padded, table))
        return embedded


def adapted(
    model: Plain,
    batches: Batches,
    rate: float,
    mask: Weights,
    l1: float = 0,
    clip: float | None = None,
) -> Plain:
    model = copy.deepcopy(model)
    optimiser = torch.optim.SGD(model.parameters(), rate)
    for turns in batches:
        loss = model.loss(turns, mask)
        if l1:
            loss = loss + l1 * sum(p.abs().sum() for p in model.private.parameters() if p.dim() > 1)
        descend(model, optimiser, loss, clip)
    return model


def descend(
    model: Plain, optimiser: torch.optim.Optimizer, loss: Tensor, clip: float | None
) -> None:
    loss.backward()
    if clip:
        nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimiser.step()
    optimiser.zero_grad()


def meta_step(
    model: Plain,
    optimiser: torch.optim.Optimizer,
    users: Sequence[tuple[Batches, Sequence[Turn], Weights]],
    options: Meta,
) -> None:
    """Of the first order. Each user is their support, their query and their mask."""
    optimiser.zero_grad()
    for support, query, mask in users:
        own = adapted(model, support, options.inner.learning_rate, mask)
        found = torch.autograd.grad(own.loss(query, mask) / len(users), list(own.parameters()))
        for weight, gradient in zip(model.parameters(), found, strict=True):
            weight.grad = gradient if weight.grad is None else weight.grad + gradient
    nn.utils.clip_grad_norm_(model.parameters(), options.clip)
    optimiser.step()


@torch.no_grad()
def reply(model: Plain, history: list[int], options: Decode) -> list[int]:
    memory, length = model.encode([history])
    beam: list[tuple[float, list[int]]] = [(0, [])]
    ended = []
    while beam:
        prefixes = [words for _, words in beam]
        found = model.predict(memory.expand(len(beam), -1, -1), length.expand(len(beam)), prefixes)
        candidates = []
        for (score, words), odds in zip(beam, found[:, -1], strict=True):
            odds[_forbidden(words, options)] = -torch.inf
            if len(words) == options.max_words:
                odds[END + 1 :] = -torch.inf
            best = zip(*(each.tolist() for each in odds.topk(options.beam)), strict=True)
            candidates += [
                (score + more, [*words, word]) for more, word in best if more > -torch.inf
            ]
        beam = sorted(candidates, reverse=True)[: options.beam]
        ended += [(s / len(w) ** options.length_penalty, w[:-1]) for s, w in beam if w[-1] == END]
        beam = [(score, words) for score, words in beam if words[-1] != END]
    return max(ended)[1]


def _forbidden(words: list[int], options: Decode) -> list[int]:
    said, size = [OWN, *words], options.no_repeat
    runs = [said[at : at + size] for at in range(len(said) - size + 1)] if size else []
    repeats = [run[-1] for run in runs if run[:-1] == said[len(said) - size + 1 :]]
    return [*range(END + bool(words), len(SPECIAL)), *repeats]
