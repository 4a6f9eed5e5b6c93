import os
import pickle
from fractions import Fraction

import numpy as np
import pytest

from ownwords.corpus.dialogue import SPLITS
from ownwords.corpus.personachat import OFFICIAL_DIALOGUES, OFFICIAL_USERS, read_personachat
from ownwords.corpus.sources import MAP_CHECKSUMS, locate
from ownwords.errors import OwnwordsError
from ownwords.files import sha256

pytestmark = pytest.mark.filterwarnings("error")

CLUSTERS = {
    np.int32(12): [["i row", "i row a lot"], ["i row"]],
    np.int32(3): [["i keep bees"]],
    np.int32(7): [["i juggle"]],
}
PERSONAS = [
    ["i row a lot.", "i row."],  # in this order if sorted with their full stops
    ["i keep bees."],
    ["i juggle."],
    ["i row."],
    ["i keep bees."],
]


@pytest.fixture
def write(tmp_path, monkeypatch):
    def write(personas=PERSONAS, clusters=CLUSTERS):
        text = ""
        for position, persona in enumerate(personas):
            lines = [*(f"your persona: {sentence}" for sentence in persona), f"hi\t{position}"]
            text += "".join(f"{number} {line}\n" for number, line in enumerate(lines, 1))
        # The real maps were written by NumPy 1. Protocol 3 spells module names out as plain lines.
        pickled = pickle.dumps(clusters, protocol=3).replace(b"numpy._core", b"numpy.core")
        files = {}
        for split in SPLITS:
            files[split], files[f"{split}_map"] = tmp_path / f"{split}.txt", tmp_path / split
            files[split].write_text(text)
            files[f"{split}_map"].write_bytes(pickled)
            monkeypatch.setitem(MAP_CHECKSUMS, split, sha256(files[f"{split}_map"]))
        return files

    return write


@pytest.mark.parametrize("split", SPLITS)
def test_clusters_with_two_dialogues_become_users_in_file_order(write, split):
    corpus, _ = read_personachat(write())
    assert [(dialogue.user, *dialogue.replies) for dialogue in corpus[split]] == [
        (f"{split}-0012", "0"),
        (f"{split}-0003", "1"),
        (f"{split}-0012", "3"),
        (f"{split}-0003", "4"),
    ]


def test_the_counts_include_dialogues_that_were_left_out(write):
    assert read_personachat(write())[1] == {"train": 5, "valid": 5, "test": 5}


def test_an_unknown_persona_is_an_error_naming_the_file(write):
    with pytest.raises(OwnwordsError, match=r"train\.txt: the persona of dialogue 6"):
        read_personachat(write(personas=[*PERSONAS, ["i whistle."]]))


def test_a_split_without_users_is_an_error(write):
    with pytest.raises(OwnwordsError, match=r"No user in .*train\.txt"):
        read_personachat(write(personas=PERSONAS[:3]))


def test_a_map_with_another_checksum_is_not_unpickled(write):
    files = write()
    files["valid_map"].write_bytes(b"not a pickle")
    with pytest.raises(OwnwordsError, match=r"checksum.*valid_persona_map"):
        read_personachat(files)


def test_a_map_may_hold_no_class_but_numpy_scalars(write):
    with pytest.raises(pickle.UnpicklingError, match="Fraction"):
        read_personachat(write(clusters={Fraction(1): [["i row"]]}))


@pytest.mark.skipif(
    not os.environ.get("OWNWORDS_DATA"), reason="set OWNWORDS_DATA to test on Persona-Chat"
)
def test_the_real_files_give_the_published_split():
    corpus, held = read_personachat(locate("personachat"))
    users = {split: len({dialogue.user for dialogue in corpus[split]}) for split in SPLITS}
    assert (len(corpus["valid"]), len(corpus["test"])) == (999, 968)
    if held["train"] == 5837:  # a partial copy of the training file
        assert held == OFFICIAL_DIALOGUES | {"train": 5837}
        assert users == OFFICIAL_USERS | {"train": 1073}
        assert len(corpus["train"]) == 5774
    else:
        assert (held, users) == (OFFICIAL_DIALOGUES, OFFICIAL_USERS)
