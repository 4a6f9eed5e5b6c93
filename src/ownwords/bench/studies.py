"""The rest of the studies' work: judging, the coffee shop, and the report."""

import shutil
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import torch
lazy import transformers

from ownwords.api.project import packaged_config
from ownwords.bench.subject import load_users
from ownwords.bench.timing import Setup, Work
from ownwords.corpus.episodes import chunks
from ownwords.corpus.nli import VERDICTS, Pair
from ownwords.corpus.prepared import load_vocabulary
from ownwords.corpus.vocabulary import Vocabulary
from ownwords.decoding.barista import Barista
from ownwords.judge.classifier import Classifier
from ownwords.learning.workers import CORES, Workers
from ownwords.pipeline.execute import execute, execute_with_ancestors
from ownwords.pipeline.plan import Plan
from ownwords.simulation.coffee.customer import choices, customers
from ownwords.simulation.coffee.shop import take_orders
from ownwords.store.model import load_model

MINI_LM = {"hidden_size": 384, "intermediate_size": 1536, "num_hidden_layers": 12}
REPLIES, SENTENCES, ORDERS = 200, 5, 20


def judge(setup: Setup) -> Iterator[Work]:
    """The baseline takes the pairs as they come, 16 at a time."""
    (users, vocabulary), workers = load_users(setup), Workers(CORES)
    classifier = Classifier(_untrained_judge(setup.folder / "judge", vocabulary), workers.device)
    replies = (reply for each in users.values() for d in each for reply in d.replies)
    texts = list(islice(replies, REPLIES))
    pairs = [Pair(reply, sentence) for reply in texts for sentence in texts[:SENTENCES]]

    @torch.no_grad()
    def baseline() -> object:
        return [
            classifier.logits(classifier.tokenize(part)).argmax(-1) for part in chunks(pairs, 16)
        ]

    yield Work(f"{len(pairs):,} pairs", partial(classifier.judge, pairs, workers), baseline)


def online_orders(setup: Setup) -> Iterator[Work]:
    """With `pt-hred` as `cpu` trains it. The baseline answers one customer at a time."""
    chosen = {"studies": "phrase", "settings": "simulation", "methods": "pt-hred"}
    phrase = setup.config.phrase.model_dump() | {"seeds": 0}
    plan = Plan(packaged_config({**chosen, "phrase": phrase}), setup.folder / "data")
    corpus, model = plan.jobs[:2]
    execute_with_ancestors(model, plan.config, CORES)
    shop = plan.config.phrase.coffee
    people, trained = (
        customers(shop.users, shop.seed),
        load_model(model.folder, torch.device("cpu")),
    )
    barista = Barista(*trained, load_vocabulary(corpus.folder), [name for name, _ in people])
    agent = barista.picking_templates(choices(people))
    yield Work(
        f"{ORDERS * len(people)} orders",
        partial(take_orders, people, agent, ORDERS, 0),
        partial(take_orders, people, lambda views: [agent([v])[0] for v in views], ORDERS, 0),
    )


def report(setup: Setup) -> Iterator[Work]:
    """Scores, intervals, figures and pages, for as many users as Persona-Chat tests."""
    chosen = {"studies": "persona", "settings": "full", "methods": "seq2seq,seq2seq-f,cmaml"}
    sizes = {"corpus": {"test_users": 100}, "curves": {"methods": []}, "supervised": {"epochs": 1}}
    plan = Plan(packaged_config(chosen | sizes), setup.folder / "data")
    jobs = [job for job in plan.jobs if job.artifact.stage in ("score", "report")]
    execute_with_ancestors(jobs[-1], plan.config, CORES)

    def again() -> None:
        for job in jobs:
            shutil.rmtree(job.folder)
            shutil.rmtree(job.shelved)
            execute(job, plan.config, CORES)

    yield Work("3 methods, 100 users", again, repeats=1)


def _untrained_judge(folder: Path, vocabulary: Vocabulary) -> str:
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *vocabulary.words])
    numbers = {piece: number for number, piece in enumerate(pieces)}
    transformers.logging.disable_progress_bar()
    transformers.BertTokenizer(vocab=numbers).save_pretrained(folder)
    labels = dict(enumerate(VERDICTS))
    config = transformers.BertConfig(vocab_size=len(pieces), id2label=labels, **MINI_LM)  # type: ignore[arg-type]
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    return str(folder)
