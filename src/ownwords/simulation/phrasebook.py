"""What generated users can say.

A topic's values appear nowhere else in this file, so a value in a message always states a fact.
In a template, `{value}` is that fact and `{very}` is the speaker's intensifier.
"""

from typing import NamedTuple


class Topic(NamedTuple):
    values: tuple[str, ...]
    questions: tuple[str, ...]
    statements: tuple[str, ...]  # the first is also the persona sentence


class SmallTalk(NamedTuple):
    prompts: tuple[str, ...]
    replies: tuple[str, ...]


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


TOPICS = {
    "job": Topic(
        _words("teacher nurse baker farmer lawyer pilot plumber dentist barber tailor"),
        ("what do you do for work ?", "what is your job ?", "how do you earn a living ?"),
        ("i work as a {value}", "i am a {very} busy {value}", "being a {value} pays my bills"),
    ),
    "pet": Topic(
        _words("dog cat rabbit parrot hamster turtle goldfish pony ferret lizard"),
        ("do you have any pets ?", "are there animals in your home ?", "tell me about your pet ."),
        ("i have a pet {value}", "my {value} is {very} sweet", "a little {value} lives with me"),
    ),
    "food": Topic(
        _words("pizza sushi pasta curry soup salad steak rice cheese chocolate"),
        ("what is your favorite food ?", "what do you like to eat ?", "what is for dinner today ?"),
        ("my favorite food is {value}", "i find {value} {very} tasty", "i eat {value} every day"),
    ),
    "town": Topic(
        _words("boston chicago denver seattle london paris tokyo toronto dublin madrid"),
        ("where do you live ?", "which city are you from ?", "where is home for you ?"),
        ("i live in {value}", "i am {very} happy in {value}", "my home town is {value}"),
    ),
    "hobby": Topic(
        _words("painting knitting hiking fishing reading dancing gardening camping sewing sailing"),
        ("what do you do for fun ?", "do you have a hobby ?", "how do you spend your weekends ?"),
        ("my hobby is {value}", "i find {value} {very} relaxing", "i spend my weekends {value}"),
    ),
    "music": Topic(
        _words("jazz rock pop blues folk reggae techno opera punk disco"),
        ("what music do you like ?", "what do you listen to ?", "heard any good songs lately ?"),
        ("i listen to {value}", "{value} sounds {very} good to me", "i love {value} music"),
    ),
    "sport": Topic(
        _words("soccer tennis golf hockey baseball rugby cricket volleyball badminton basketball"),
        ("do you play any sports ?", "how do you stay fit ?", "which sport do you enjoy most ?"),
        ("i play {value} every week", "i am {very} good at {value}", "{value} keeps me fit"),
    ),
    "vehicle": Topic(
        _words("truck van jeep scooter bicycle motorbike sedan convertible moped wagon"),
        ("how do you get around ?", "what do you drive ?", "how do you travel to work ?"),
        ("i own a {value}", "my {value} is {very} old", "i get around by {value}"),
    ),
}

SMALL_TALK = (
    SmallTalk(
        ("how are you doing today ?", "hello there , how is it going ?", "hi , how was your day ?"),
        ("i am {very} well , thanks", "i feel {very} tired today", "not bad , thanks for asking"),
    ),
    SmallTalk(
        ("how is the weather over there ?", "is it nice outside right now ?"),
        ("it is {very} cold here", "it looks {very} sunny outside", "it has rained all morning"),
    ),
    SmallTalk(
        ("do you have plans for tonight ?", "what will you do after this ?"),
        ("i will go to bed early", "some friends are coming over", "just a {very} quiet evening"),
    ),
    SmallTalk(
        ("this has been a long week .", "i could not sleep last night ."),
        ("i am {very} sorry to hear that", "i know that feeling", "you should get some rest"),
    ),
)

# Replies that hold no fact.
REACTIONS = ("that sounds {very} nice", "that is {very} interesting", "tell me more about that")
EVASIONS = ("that is {very} hard to say", "i would rather not say", "ask me another time")

HANDOVERS = ("and you ?", "what about you ?", "how about you ?")
OPENERS = _words("well oh honestly hmm actually so okay wow hey um ah look")
INTENSIFIERS = _words("very really super pretty quite totally truly rather")
SIGN_OFFS = (".", "!", "...", "lol", "haha", ":)", ", friend", ", you know", ", i guess", ", mate")
