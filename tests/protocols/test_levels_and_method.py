"""Factors' levels are checked together, and the Method text is true of each."""

import pytest
import yaml

from facespace.common.errors import FacespaceError
from facespace.common.settings import YamlFile
from facespace.protocols.shipped_protocols import SHIPPED, protocol_text
from facespace.protocols.study import read_protocol
from facespace.protocols.tasks import task_named
from facespace.protocols.tasks.method import design_sentences
from facespace.protocols.templates import template_named

CHOICE = template_named("choice").protocols(short=False)["choice"]


def protocol(text, **changes):
    values = YamlFile(SHIPPED, text).values | changes
    return read_protocol(YamlFile(SHIPPED / "mine.yaml", yaml.safe_dump(values, sort_keys=False)))


def test_levels_that_do_not_suit_each_other_are_refused():
    size, hands = {"three": {}, "four": {"alternatives": 4}}, {"digits": {}, "letters": {"keys": [*"fgh"]}}
    assert protocol(CHOICE, between={"size": size}) and protocol(CHOICE, between={"hands": hands})
    with pytest.raises(FacespaceError, match=r"four with letters.keys: keys lists 3 keys for 4 alternatives"):
        protocol(CHOICE, between={"size": size, "hands": hands})


def test_a_mistake_that_all_levels_share_is_named_by_its_own_line():
    text = "keys: [f, j]\n" + template_named("inversion").protocols(short=False)["recognition"]
    with pytest.raises(FacespaceError, match="line 1, keys: keys lists 2 keys for 6 labels"):
        read_protocol(YamlFile(SHIPPED, text))


def test_a_list_of_trials_is_not_said_to_rotate_its_levels():
    within = {"orientation": {"upright": {}, "inverted": {"rotation": 180}}}
    made = " ".join(design_sentences(protocol(CHOICE, within=within)))
    listed = design_sentences(protocol(CHOICE, within=within, faces_per_cell=None, trial_list="list.csv"))
    assert "at random" in made and "rotated" in made
    assert [*listed] == [
        "Orientation (upright or inverted) varied within participants, as the list of trials had it."
    ]


@pytest.mark.parametrize(
    ("name", "level", "words"),
    [
        (
            "typicality",
            {"faces_per_cell": 10},
            "60 faces in each cell (usual) or 10 faces in each cell (less).",
        ),
        (
            "similarity",
            {"faces_per_group": 8},
            "21 faces in each group (usual) or 8 faces in each group (less).",
        ),
        ("naming", {"training_3": {"cycles": 0}}, "(usual) or 0 cycles in training phase 3 (less)."),
        ("naming", {"study_minimum": 1}, "at least 3 s (usual) or 1 s (less),"),
        ("similarity", {"blank": 0}, "0.25 s (usual) or 0 s (less) between"),
    ],
)
def test_one_levels_numbers_are_not_given_as_everyones(name, level, words):
    design = protocol(protocol_text(name), between={"amount": {"usual": {}, "less": level}})
    text = " ".join(task_named(design.task).method(design, [{"phase": "", "amount": "less"}], "faces"))
    assert words in text
    assert ("hold for the level less" in text) == level.keys().isdisjoint({"study_minimum", "blank"})


def test_a_ratings_method_has_each_questions_keys_and_scores():
    familiar = {
        "id": "familiar",
        "text": "Known?",
        "labels": ["yes", "no"],
        "yes_no": True,
        "keys": ["y", "n"],
    }
    odd = {"id": "odd", "text": "Odd?", "labels": ["very", "a little", "not"], "reversed": True}

    def method(*questions, **changes):
        design = protocol(protocol_text("typicality"), questions=[*questions], **changes)
        return " ".join(task_named("rating").method(design, [], "faces"))

    text = method(familiar, odd)
    assert (
        "“no”, scored from 1 for the first to 0 for" in text
        and "“not”, scored from 3 for the first to 1" in text
    )
    assert "the keys Y and N for familiar and otherwise the number keys from 1 up, in the order" in text
    assert "your own country.” before own-group faces" in text and "at most 60 faces" in text
    plain = method(familiar, block_instructions=None, break_every=0)
    assert not any(words in plain for words in ("number keys", "own-group", "rests"))
