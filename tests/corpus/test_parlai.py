import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownwords.corpus.dialogue import Dialogue, Message
from ownwords.corpus.parlai import read_parlai
from ownwords.errors import OwnwordsError

CLEAN = (
    "1 your persona: i keep bees.\n"
    "2 any news ?\tthe hive swarmed\n"
    "3 oh dear\tthey are at the café\n"
    "1 tea ?\tyes please\n"
)
EXPECTED = [
    Dialogue(
        "",
        ("i keep bees.",),
        (
            Message("any news ?", own=False),
            Message("the hive swarmed", own=True),
            Message("oh dear", own=False),
            Message("they are at the café", own=True),
        ),
    ),
    Dialogue("", (), (Message("tea ?", own=False), Message("yes please", own=True))),
]


def read(folder, text, encoding="utf-8"):
    path = folder / "chat.txt"
    path.write_bytes(text.encode(encoding))
    return read_parlai(path)


def test_every_dialogue_is_read_including_the_last(tmp_path):
    assert read(tmp_path, CLEAN) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
        pytest.param("\n" + CLEAN.replace("\n", "\n \n"), id="blank lines"),
        pytest.param("\ufeff" + CLEAN, id="byte order mark"),
        pytest.param(CLEAN.rstrip(), id="no final newline"),
        pytest.param(CLEAN.replace(" ", "  "), id="double spaces"),
        pytest.param(CLEAN.replace("\n", "\t\n"), id="trailing tabs"),
        pytest.param(CLEAN.replace("the hive", "the\u2028hive"), id="line separator"),
        pytest.param(CLEAN.replace("please", "please\t\tno|yes please"), id="candidates"),
    ],
)
def test_layout_does_not_change_the_result(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


def test_the_partners_persona_is_ignored(tmp_path):
    text = "1 partner's persona: i sell tea.\n2 tea ?\tyes please\n"
    assert read(tmp_path, text) == EXPECTED[1:]


def test_silence_is_left_out(tmp_path):
    [dialogue] = read(tmp_path, "1 __SILENCE__\tanyone in ?\n")
    assert dialogue.messages == (Message("anyone in ?", own=True),)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1 a\tb\n\nc\td\n", 3, "does not start with a number"),
        ("1 a\tb\n3 c\td\n", 2, "numbered 3 where 2"),
        ("2 a\tb\n", 1, "numbered 2 where 1"),
        ("1 a\tb\n2 c d\n", 2, "no tab"),
        ("1 a\t \n", 1, "reply is empty"),
        ("1 a\t\t\tb|c\n", 1, "reply is empty"),
        ("1 \tb\n", 1, "partner's message is empty"),
        ("1 a\tb\tc\n", 1, "second tab"),
        ("1 your persona: x.\n1 a\tb\n", 1, "no turns"),
        ("1 a\tb\n1 your persona: x.\n", 2, "no turns"),
        ("", 1, "file is empty"),
        ("\n\n", 1, "file is empty"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line_and_cause(tmp_path, text, line, cause):
    with pytest.raises(OwnwordsError, match=rf"chat\.txt, line {line}: .*{cause}.*run again\.$"):
        read(tmp_path, text)


def test_another_encoding_is_refused_at_the_line_that_shows_it(tmp_path):
    with pytest.raises(OwnwordsError, match=r"line 3: .*Save it as UTF-8"):
        read(tmp_path, CLEAN, encoding="cp1252")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(OwnwordsError, match=r"absent\.txt"):
        read_parlai(tmp_path / "absent.txt")


words = st.text("abé12|'.?:", min_size=1, max_size=4)
sentences = st.lists(words, min_size=1, max_size=3).map(" ".join)
personas = st.lists(sentences, max_size=2)
turns = st.lists(st.tuples(sentences, sentences), min_size=1, max_size=3)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(
    dialogues=st.lists(st.tuples(personas, turns), min_size=1, max_size=3),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    candidates=st.sampled_from(["", "\t\ta|b"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, dialogues, newline, candidates):
    text, expected = "", []
    for persona, pairs in dialogues:
        lines = [f"your persona: {sentence}" for sentence in persona]
        lines += [f"{partner}\t{reply}{candidates}" for partner, reply in pairs]
        text += "".join(f"{number} {line}{newline}" for number, line in enumerate(lines, 1))
        messages = [Message(pair[own], own) for pair in pairs for own in (False, True)]
        expected.append(Dialogue("", tuple(persona), tuple(messages)))
    assert read(tmp_path_factory.mktemp("written"), text) == expected
