"""Fine-tuning an encoder into a judge."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch.nn.functional import cross_entropy

from ownwords.config import TrainedJudge
from ownwords.corpus.episodes import chunks
from ownwords.corpus.nli import CONTRADICTION, NEUTRAL, VERDICTS, Labelled, Pair
from ownwords.errors import OwnwordsError
from ownwords.judge.classifier import Classifier
from ownwords.learning.checkpoint import Checkpoint
from ownwords.learning.training import Contribution, Point, train
from ownwords.learning.workers import Workers
from ownwords.models.network import Weights, device_of
from ownwords.seeds import derive_seed, seeded

HELD_BACK = 20  # one training pair in this many chooses the epoch
POOL = 16  # batches that are sorted by length together
MOST_WORK = 3 * 10**10  # tokens at once, times weights: BERT's activations then take 300 MB


class Step(NamedTuple):
    examples: Sequence[Labelled]
    seed: int


def mismatched(examples: Sequence[Labelled], random: Random) -> list[Labelled]:
    """Each contradicting premise again, with a random hypothesis, as a neutral pair.

    In Dialogue NLI, a premise such as "i do not have any pets" nearly always contradicts. Without
    these pairs, a judge learns that it contradicts every persona sentence, whatever the topic.
    """
    return [
        Labelled(Pair(pair.premise, random.choice(examples).pair.hypothesis), NEUTRAL)
        for pair, verdict in examples
        if verdict == CONTRADICTION
    ]


class JudgeObjective:
    """A step is one task: the encoder's dropout draws from torch's one global random stream."""

    def __init__(
        self, judge: Classifier, examples: Sequence[Labelled], options: TrainedJudge
    ) -> None:
        shuffled = seeded("judge", "held back").sample(examples, len(examples))
        held = max(1, len(shuffled) // HELD_BACK)
        self._valid, self._train = shuffled[:held], shuffled[held:]
        self._judge, self._options = judge, options
        # Few words occur in the pairs; frozen embeddings keep them comparable with the others.
        judge.model.get_input_embeddings().requires_grad_(False)
        self.parameters = {k: p for k, p in judge.model.named_parameters() if p.requires_grad}

    def adopt(self, weights: Weights) -> None:
        for name, parameter in self.parameters.items():
            parameter.data = weights[name]

    def steps(self, epoch: int) -> list[list[Step]]:
        random, size = seeded(self._options.seed, "judge", epoch), self._options.pairs_per_step
        # Labels follow from the facts that two sentences state, so they hold in either order.
        examples = [
            Labelled(Pair(*random.sample(pair, 2)), verdict) for pair, verdict in self._train
        ]
        examples += mismatched(self._train, random)
        random.shuffle(examples)
        batches = [
            batch
            for pool in chunks(examples, POOL * size)
            for batch in chunks(sorted(pool, key=lambda each: sum(map(len, each.pair))), size)
        ]
        random.shuffle(batches)
        return [[Step(batch, random.getrandbits(56))] for batch in batches]

    def contribution(self, weights: Weights, task: Step) -> Contribution:
        self.adopt(weights)
        self._judge.model.train()
        torch.manual_seed(task.seed)
        rows = self._judge.tokenize([each.pair for each in task.examples])
        labels = [self._judge.verdicts.index(each.verdict) for each in task.examples]
        longest = max(len(row["input_ids"]) for row in rows)
        size = max(MOST_WORK // (longest * sum(map(torch.numel, weights.values()))), 1)
        size = size if device_of(weights).type == "cpu" else len(rows)
        parts = []
        for some, true in zip(chunks(rows, size), chunks(labels, size), strict=True):
            logits = self._judge.logits(some)
            total = cross_entropy(logits, torch.tensor(true, device=logits.device), reduction="sum")
            (total / len(rows)).backward()
            parts.append(total.detach())
        gradients = {}
        for name, each in self.parameters.items():
            gradients[name] = torch.zeros_like(each) if each.grad is None else each.grad
            each.grad = None
        return Contribution(torch.stack(parts).sum() / len(rows), gradients, {})

    def validate(self, weights: Weights, workers: Workers) -> float:
        """The share of errors."""
        self.adopt(weights)
        found = self._judge.judge([each.pair for each in self._valid], workers)
        return sum(v != each.verdict for v, each in zip(found, self._valid, strict=True)) / len(
            found
        )


def train_judge(
    examples: Sequence[Labelled], options: TrainedJudge, workers: Workers, checkpoint: Checkpoint
) -> tuple[Classifier, list[Point]]:
    if len(examples) < 2:
        raise OwnwordsError("The judge has under two pairs to train on. Use all of Dialogue NLI.")
    torch.manual_seed(derive_seed(options.seed, "judge"))  # for the new output layer
    judge = Classifier(
        options.model,
        workers.device,
        id2label=dict(enumerate(VERDICTS)),
        label2id={label: output for output, label in enumerate(VERDICTS)},
        ignore_mismatched_sizes=True,
    )
    objective = JudgeObjective(judge, examples, options)
    weights, curve = train(
        {name: parameter.detach() for name, parameter in objective.parameters.items()},
        objective,
        options,
        workers,
        checkpoint,
        epochs=options.epochs,
        patience=options.epochs,
        anneal=True,
    )
    objective.adopt(weights)
    return judge, curve
