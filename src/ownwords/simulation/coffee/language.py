"""All that is said in the coffee shop, and how a reply is understood."""

import re
from collections.abc import Mapping
from itertools import groupby

from ownwords.corpus.dialogue import Message

Values = Mapping[str, str]
"""Slots with their values."""

SLOTS = ("drink", "temperature", "size", "address")
MENU = {
    "drink": tuple(
        "latte mocha americano espresso cappuccino macchiato "
        "cortado ristretto affogato lungo".split()
    ),
    "temperature": ("hot", "warm", "iced"),
    "size": ("small", "medium", "large"),
}
STREETS = tuple(
    "harbour orchard station maple castle meadow foundry willow quarry chapel "
    "bridge cedar market ferry garden mill tower canal abbey kiln".split()
)
STREET_KINDS = ("road", "lane", "street", "avenue")
DISTRICTS = ("northgate", "riverside", "oldtown", "westfield", "hillcrest")
_SLOT_OF = {value: slot for slot, values in MENU.items() for value in values}

REPLIES = {
    "suggest_order": "same as before , {size} {temperature} {drink} delivered to {address} ?",
    "ask_drink": "which coffee would you like ?",
    "ask_temperature": "at what temperature should we serve it ?",
    "ask_size": "how big a cup do you want ?",
    "suggest_address": "shall we bring it to {address} ?",
    "ask_address": "where should we deliver it ?",
    "close": "your {size} {temperature} {drink} is on its way to {address} .",
}

WORDINGS = {
    "open": (
        "i want a cup of coffee .",
        "hello , one coffee please .",
        "can i order a coffee ?",
        "good morning , i need some coffee .",
        "hi , i would like to order .",
        "time for a coffee !",
    ),
    "confirm": (
        "yes please .",
        "yes , that is right .",
        "exactly , thank you .",
        "sure , go ahead .",
        "that would be great .",
    ),
    "correct": (
        "no , make it {} .",
        "no , {} this time .",
        "not today , i want {} .",
        "actually i would like {} .",
        "no , change that to {} please .",
    ),
    "inform": (
        "{} please .",
        "make it {} .",
        "i would like {} .",
        "{} , thanks .",
        "let us say {} .",
    ),
    "reject": (
        "that makes no sense .",
        "sorry , i do not follow .",
        "what do you mean ?",
        "you are not listening to me .",
        "that is not what i asked for .",
    ),
}

_PATTERNS = {
    act: re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(template)))
    for act, template in REPLIES.items()
}


def pieces(act: str) -> list[tuple[str, bool]]:
    """A template word by word: a fixed word and False, or a slot's name and True."""
    return [(word.strip("{}"), word.startswith("{")) for word in REPLIES[act].split()]


def say(act: str, values: Values) -> Message:
    """The agent's reply, with the slots' words marked as personal."""
    words = [
        (word, is_slot)
        for piece, is_slot in pieces(act)
        for word in (values[piece] if is_slot else piece).split()
    ]
    return Message(" ".join(word for word, _ in words), True, tuple(flag for _, flag in words))


def understand(reply: str) -> tuple[str | None, Values]:
    """The act and its values. A reply that follows no template, or misplaces a value, has none."""
    for act, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(reply):
            values = found.groupdict()
            if all(slot_values(value) == [(slot, value)] for slot, value in values.items()):
                return act, values
    return None, {}


def slot_values(reply: str) -> list[tuple[str, str]]:
    """Every slot value in a reply, well formed or not. A run of address words is one address."""

    def of_address(word: str) -> bool:
        return word.isdigit() or word in STREETS + STREET_KINDS + DISTRICTS

    found: list[tuple[str, str]] = []
    for is_address, words in groupby(reply.split(), of_address):
        if is_address:
            found.append(("address", " ".join(words)))
        else:
            found += [(_SLOT_OF[word], word) for word in words if word in _SLOT_OF]
    return found
