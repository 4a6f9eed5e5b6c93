"""The simulated customer: what they want, what they answer, and the rewards that they give."""

from collections.abc import Sequence
from typing import NamedTuple

from ownwords.corpus.dialogue import Message
from ownwords.seeds import seeded
from ownwords.simulation.coffee.language import (
    DISTRICTS,
    MENU,
    SLOTS,
    STREET_KINDS,
    STREETS,
    WORDINGS,
    Values,
    understand,
)

USUAL = 0.8  # the chance of ordering the favourite
REJECTIONS = 2  # the customer leaves with this one
MAX_TURNS = 10

# The paper's rewards.
CONFIRMED, INFORMED, FINISHED, REJECTED, EACH_TURN = 0.3, 0.1, 1.0, -0.2, -0.05


class Customer(NamedTuple):
    name: str
    favourite: Values


class View(NamedTuple):
    """All that a model may know of an order."""

    user: str
    messages: tuple[Message, ...]
    settled: tuple[tuple[str, str], ...]  # the slots that the customer has stated or confirmed


def customers(count: int, seed: int) -> list[Customer]:
    random = seeded(seed, "customers")
    numbers, streets = (
        random.sample(range(1, 100), len(STREETS)),
        random.sample(STREETS, len(STREETS)),
    )
    people = []
    for at in range(count):
        favourite = {slot: random.choice(values) for slot, values in MENU.items()}
        address = (
            f"{numbers[at]} {streets[at]} {random.choice(STREET_KINDS)} {random.choice(DISTRICTS)}"
        )
        people.append(Customer(f"customer-{at:02d}", favourite | {"address": address}))
    return people


def choices(people: Sequence[Customer]) -> dict[str, tuple[str, ...]]:
    """What an agent can suggest: the whole menu, and anyone's address."""
    return MENU | {"address": tuple(person.favourite["address"] for person in people)}


class Order:
    def __init__(self, customer: Customer, *purpose: str | int) -> None:
        """`purpose` seeds the customer, so that every agent meets the same orders."""
        self.customer, self._random = customer, seeded(*purpose, customer.name)
        self.wanted = dict(customer.favourite)
        if self._random.random() >= USUAL:
            others = MENU | {"drink": tuple(d for d in MENU["drink"] if d != self.wanted["drink"])}
            self.wanted |= {slot: self._random.choice(values) for slot, values in others.items()}
        self.settled: dict[str, str] = {}
        self.messages: list[Message] = []
        self.views: list[View] = []  # before each of the agent's turns
        self.rejections, self.success, self.over = 0, False, False
        self._say("open")
        self._look()

    @property
    def reward(self) -> float:
        return sum(message.reward for message in self.messages)

    def hear(self, reply: Message) -> None:
        """Take the agent's turn, and answer it unless the order is then over."""
        reward, answer, value = self._react(*understand(reply.text))
        self.messages.append(reply._replace(reward=reward + EACH_TURN))
        if answer:
            self._say(answer, value)
        self.over = self.success or self.rejections == REJECTIONS or len(self.views) == MAX_TURNS
        if not self.over:
            self._look()

    def _react(self, act: str | None, values: Values) -> tuple[float, str | None, str]:
        """The reward, and the customer's act with its value."""
        kind, _, topic = (act or "").partition("_")
        if kind == "close" and values == self.settled:
            self.success = True
            return FINISHED, None, ""
        if kind == "ask" and topic not in self.settled:
            return INFORMED, "inform", self._settle(topic)
        if kind == "suggest" and not self.settled.keys() & values.keys():
            for slot in SLOTS:
                if values.get(slot, self.wanted[slot]) != self.wanted[slot]:
                    return INFORMED, "correct", self._settle(slot)
            self.settled |= values
            return CONFIRMED, "confirm", ""
        # Not understood, about a slot that is settled, or a close that is early or wrong.
        self.rejections += 1
        return REJECTED, "reject", ""

    def _settle(self, slot: str) -> str:
        self.settled[slot] = self.wanted[slot]
        return self.wanted[slot]

    def _say(self, act: str, value: str = "") -> None:
        self.messages.append(Message(self._random.choice(WORDINGS[act]).format(value), False))

    def _look(self) -> None:
        said = tuple(Message(message.text, message.own) for message in self.messages)  # no rewards
        self.views.append(View(self.customer.name, said, tuple(sorted(self.settled.items()))))
