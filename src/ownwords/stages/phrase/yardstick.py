"""Evaluate an agent that follows rules. It speaks in templates under both protocols."""

from ownwords.config import Coffee
from ownwords.corpus.dialogue import Split
from ownwords.seeds import seeded
from ownwords.simulation.coffee.customer import customers
from ownwords.simulation.coffee.shop import scripted_agent
from ownwords.stages.phrase.counter import serve
from ownwords.stages.workspace import Workspace


def run(space: Workspace, *, best: float, shop: Coffee, split: Split, orders: int) -> None:
    agent = scripted_agent(customers(shop.users, shop.seed), best, seeded(shop.seed, "yardstick"))
    serve(space.out, agent, shop, split, orders)
