"""Training, personalising and decoding with CMAML's model, against the plain implementation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import torch

from ownwords.bench import plain
from ownwords.bench.subject import load_users, untrained
from ownwords.bench.timing import Setup, Work
from ownwords.corpus.batches import make_batch
from ownwords.corpus.episodes import chunks
from ownwords.corpus.vocabulary import Stream
from ownwords.decoding.beam import write_replies
from ownwords.learning import pruning
from ownwords.learning.adam import zero_moments
from ownwords.learning.meta import MetaObjective
from ownwords.learning.personal import Dose, Personaliser
from ownwords.learning.supervised import SupervisedObjective
from ownwords.learning.together import fastest
from ownwords.learning.training import take_step
from ownwords.learning.workers import CORES, Workers
from ownwords.methods.table import ALL
from ownwords.models.network import for_training

Support = Sequence[Stream]


class _Bench:
    def __init__(self, setup: Setup) -> None:
        users, vocabulary = load_users(setup)
        self.users = {u: [vocabulary.encode(d.messages) for d in each] for u, each in users.items()}
        self.workers = Workers(CORES)
        self.network, weights = untrained(setup, vocabulary)
        self.weights = {name: weight.to(self.workers.device) for name, weight in weights.items()}
        self.structure = pruning.select_edges(self.weights, setup.config.prune)

    def plain(self, dropout: bool = False) -> plain.Plain:
        return plain.Plain(self.weights, self.network.shape.dropout * dropout)

    def flop(self, streams: Iterable[Stream]) -> float:
        """Forward and back, without padding. A dialogue is encoded once, up to its last reply."""
        sizes = {name: weight.numel() for name, weight in self.weights.items() if weight.dim() > 1}
        encoder = sum(size for name, size in sizes.items() if name.startswith("encoder."))
        batch = make_batch(list(streams))
        return 6 * (
            len(batch.heard) * encoder + len(batch.targets) * (sum(sizes.values()) - encoder)
        )

    def for_users(
        self, ours: Callable[[Support], object], baseline: Callable[[Support], object], passes: int
    ) -> Work:
        """One user for each core."""
        supports = list(self.users.values())[:CORES]
        streams = [stream for support in supports for stream in support]
        return Work(
            f"{len(supports)} users, {len(streams)} dialogues, {passes} passes",
            lambda: list(self.workers.map(ours, supports)),
            lambda: list(map(baseline, supports)),
            passes * self.flop(streams),
        )


def meta_step(setup: Setup) -> Iterator[Work]:
    bench = _Bench(setup)
    users, structure, weights = bench.users, bench.structure, for_training(bench.weights)
    options = setup.config.meta.model_copy(update={"users_per_step": len(users)})
    loop = MetaObjective(bench.network, users, {}, lambda _: structure, ALL, options, None, 0)
    objective, moments = fastest(loop, bench.workers.device), zero_moments(weights)
    (tasks,), (episodes,) = objective.steps(0), loop.steps(0)
    model = bench.plain(dropout=True)
    optimiser = torch.optim.Adam(model.parameters(), options.learning_rate)
    turns = [
        (plain.batches_of(e.support), plain.turns_of([e.query]), structure.mask) for e in episodes
    ]
    streams = [stream for each in users.values() for stream in each]
    yield Work(
        f"{len(users)} users, {len(streams)} dialogues",
        partial(take_step, weights, moments, objective, tasks, options, bench.workers),
        partial(plain.meta_step, model, optimiser, turns, options),
        bench.flop(streams),
    )


def supervised_step(setup: Setup) -> Iterator[Work]:
    """As `record` trains, but on replies alone and with the whole softmax, as the baseline does."""
    bench = _Bench(setup)
    size = {"dialogues_per_step": 16, "parts": 2, "both_speakers": False, "shortlist": "all"}
    options, weights = setup.config.supervised.model_copy(update=size), for_training(bench.weights)
    objective = SupervisedObjective(bench.network, bench.users, {}, options, 0)
    tasks, moments, model = objective.steps(0)[0], zero_moments(weights), bench.plain(True)
    streams = [example.stream for part in tasks for example in part.examples]
    optimiser = torch.optim.Adam(model.parameters(), options.learning_rate)

    def baseline() -> None:
        *earlier, last = plain.batches_of(streams)
        for turns in earlier:
            model(turns).backward()
        plain.descend(model, optimiser, model(last), options.clip)

    ours = partial(take_step, weights, moments, objective, tasks, options, bench.workers)
    yield Work(f"{len(streams)} dialogues", ours, baseline, bench.flop(streams))


def prune(setup: Setup) -> Iterator[Work]:
    bench, options = _Bench(setup), setup.config.prune
    model = bench.plain()

    def baseline(support: Support) -> object:
        batches = [*plain.batches_of(support)] * options.passes
        retrained = plain.adapted(model, batches, options.learning_rate, {}, options.l1)
        return pruning.select_edges(dict(retrained.named_parameters()), options)

    ours = partial(pruning.prune, bench.network, bench.weights, options=options)
    yield bench.for_users(ours, baseline, options.passes)


def adapt(setup: Setup) -> Iterator[Work]:
    bench, options, dose = _Bench(setup), setup.config.adapt, Dose(0.1, 2)
    model, mask = bench.plain(), bench.structure.mask
    personaliser = Personaliser(bench.network, bench.weights, ALL, options, None)

    def baseline(support: Support) -> object:
        batches = [*plain.batches_of(support)] * dose.passes
        return plain.adapted(model, batches, dose.learning_rate, mask, clip=options.clip)

    ours = partial(personaliser.adapted, structure=bench.structure, dose=dose)
    yield bench.for_users(ours, baseline, dose.passes)


def decode(setup: Setup) -> Iterator[Work]:
    """A dialogue of each user, apart from the others, as each has their own weights."""
    bench, options = _Bench(setup), setup.config.decode
    streams, model = [each[0] for each in bench.users.values()], bench.plain()
    turns = plain.turns_of(streams)

    def ours(stream: Support) -> object:
        batch = make_batch(stream, bench.workers.device)
        return bench.network.run(
            bench.weights, partial(write_replies, batch=batch, options=options)
        )

    yield Work(
        f"{len(turns)} turns, beam {options.beam}, {options.max_words} words",
        lambda: list(bench.workers.map(ours, chunks(streams, 1))),
        lambda: [plain.reply(model, turn.history, options) for turn in turns],
    )
