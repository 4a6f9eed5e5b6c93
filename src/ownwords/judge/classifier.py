"""Judging pairs with an NLI model."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import torch

from ownwords.corpus.episodes import chunks
from ownwords.corpus.hub import load_pretrained
from ownwords.corpus.nli import VERDICTS, Pair
from ownwords.errors import OwnwordsError
from ownwords.learning.workers import Workers

BATCH = 64
MAX_TOKENS = 128


def verdicts_of_labels(labels: Mapping[int, str], name: str) -> list[int]:
    """The verdict of each of a model's outputs. Models order them differently."""
    words = [labels[output].lower() for output in range(len(labels))]
    found = [v for word in words for full, v in VERDICTS.items() if word.startswith(full[:6])]
    if len(words) != len(VERDICTS) or sorted(found) != sorted(VERDICTS.values()):
        raise OwnwordsError(
            f"The labels of `{name}` are {', '.join(labels.values())}, so it is not known which "
            f"stand for {', '.join(VERDICTS)}. Choose another `judge.model`, or save a copy whose "
            "config.json names them under `id2label`."
        )
    return found


class Classifier:
    def __init__(self, name: str, device: torch.device, **options: Any) -> None:
        self._tokenizer, self._device = load_pretrained("AutoTokenizer", name), device
        self.model = load_pretrained(
            "AutoModelForSequenceClassification", name, dtype=torch.float32, **options
        ).to(device)
        self.verdicts = verdicts_of_labels(self.model.config.id2label, name)

    def save(self, folder: str) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def tokenize(self, pairs: Sequence[Pair]) -> list[dict[str, list[int]]]:
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        columns = self._tokenizer(premises, hypotheses, truncation=True, max_length=MAX_TOKENS)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def logits(self, rows: Sequence[dict[str, list[int]]]) -> torch.Tensor:
        batch = self._tokenizer.pad(list(rows), return_tensors="pt").to(self._device)
        logits: torch.Tensor = self.model(**batch).logits
        return logits

    def judge(self, pairs: Sequence[Pair], workers: Workers) -> list[int]:
        """A verdict for each pair. Each distinct one is judged once, among others of its length."""
        distinct = sorted(set(pairs))
        rows = dict(zip(distinct, self.tokenize(distinct), strict=True)) if pairs else {}
        distinct.sort(key=lambda pair: len(rows[pair]["input_ids"]))
        self.model.eval()

        @torch.no_grad()
        def work(batch: Sequence[Pair]) -> list[int]:
            outputs = self.logits([rows[pair] for pair in batch]).argmax(-1)
            return [self.verdicts[output] for output in outputs.tolist()]

        found = chain.from_iterable(workers.map(work, chunks(distinct, BATCH)))
        verdicts = dict(zip(distinct, found, strict=True))
        return [verdicts[pair] for pair in pairs]
