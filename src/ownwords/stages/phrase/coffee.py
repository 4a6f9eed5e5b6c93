"""Log orders in the simulated coffee shop."""

from ownwords.config import Coffee
from ownwords.corpus.dialogue import SPLITS, Dialogue, Message
from ownwords.corpus.prepared import save_corpus
from ownwords.corpus.vocabulary import Vocabulary
from ownwords.files import write_json
from ownwords.simulation.coffee.customer import choices, customers
from ownwords.simulation.coffee.language import REPLIES, WORDINGS, pieces
from ownwords.simulation.coffee.shop import logged_orders
from ownwords.stages.workspace import Workspace


def run(space: Workspace, *, shop: Coffee) -> None:
    people = customers(shop.users, shop.seed)
    corpus = {
        split: [
            Dialogue(o.customer.name, (), tuple(o.messages)) for o in logged_orders(shop, split)
        ]
        for split in SPLITS
    }
    # Every word of the shop, so that a template can hold a value which training never saw.
    texts = [
        *(word for act in REPLIES for word, is_slot in pieces(act) if not is_slot),
        *(wording.format("") for wordings in WORDINGS.values() for wording in wordings),
        *(value for values in choices(people).values() for value in values),
    ]
    vocabulary = Vocabulary.count([Dialogue("", (), (Message(" ".join(texts), False),))], None)
    save_corpus(space.out, corpus, vocabulary, name="coffee orders", generated=True)
    write_json(space.out / "phrases.json", {name: list(own.values()) for name, own in people})
