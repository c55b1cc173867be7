"""Plans against the designs of the two papers, for any seed."""

import json
from collections import Counter
from dataclasses import asdict
from itertools import combinations, pairwise
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field, TypeAdapter

from facespace.common.errors import FacespaceError
from facespace.experiments import tasks
from facespace.experiments.steps import Countdown, Page, Step, Trial
from facespace.experiments.tasks.counterbalancing import Assignment
from facespace.protocols.shipped_protocols import shipped_protocol, shipped_protocols
from facespace.protocols.tasks.base import Consent, Practice
from facespace.stimuli.manifest import Identity

seeds = st.integers(0, 2**32)
SHIPPED = {name: shipped_protocol(name) for name in shipped_protocols()}


def faces_of(groups):
    sexes = "female", "male"
    people = {f"{g}{sex}{n}": Identity(g, sex, False) for g in groups for sex in sexes for n in range(70)}
    return people | {f"{group}-average": Identity(group, "male", True) for group in groups}


def plan(name, seed, slot=0, groups=("A", "B"), **changes):
    assignment = Assignment(groups, seed, slot, np.random.default_rng([seed, slot]))
    return tasks.plan(SHIPPED[name].model_copy(update=changes), faces_of(groups), assignment)


def table(*arguments, **changes):
    return pd.DataFrame(plan(*arguments, **changes))


@given(seeds, st.integers(0, 500))
def test_recognition_studies_half_of_each_cell_and_tests_all_in_blocks(seed, slot):
    rows = table("recognition", seed, slot)
    study, test = rows[:120], rows[120:]
    assert set(study["phase"]) == {"study"} and set(test["phase"]) == {"test"}
    assert study["face"].is_unique and test["face"].is_unique
    assert Counter(study["face"].str.rstrip("0123456789")) == dict.fromkeys(
        ["Afemale", "Amale", "Bfemale", "Bmale"], 30
    )
    assert set(Counter(test["face"].str.rstrip("0123456789")).values()) == {60}
    assert set(test.loc[test["studied"] == 1, "face"]) == set(study["face"])
    assert sum(a != b for a, b in pairwise(test["face_group"])) == 1
    assert sum(a != b for a, b in pairwise(study["face_group"])) > 20


@given(seeds, st.integers(0, 50), st.sampled_from([("A", "B"), ("A", "B", "C")]))
def test_each_round_crosses_complementary_lists_with_block_order(seed, turn, groups):
    size = 2 * len(groups)
    rows = pd.concat(
        table("recognition", seed, turn * size + n, groups, faces_per_cell=6) for n in range(size)
    )
    test = rows[rows["phase"] == "test"]
    assert set(test.groupby(["face", "studied"]).size()) == {len(groups)}
    assert len(test.groupby(["list", "block_order"])) == size
    assert len(test.groupby(["block", "face_group"]).size().unique()) == 1


def test_there_are_three_pairs_of_lists():
    lists = {
        frozenset(row["face"] for row in plan("recognition", 1, slot) if row["studied"]) for slot in range(24)
    }
    assert len(lists) == 6


def test_recognition_rests_halfway_through_study_and_for_five_minutes_after():
    steps = tasks.script(SHIPPED["recognition"], plan("recognition", 1), "A", ("A", "B"))
    trials_before = [
        sum(isinstance(s, Trial) for s in steps[:n]) for n, s in enumerate(steps) if not isinstance(s, Trial)
    ]
    assert trials_before == [0, 60, 120, 120, 240]
    assert [step.seconds for step in steps if isinstance(step, Countdown)] == [300]
    assert Counter((step.duration, step.blank) for step in steps if isinstance(step, Trial)) == {
        (3, 5): 120,
        (5, 5): 240,
    }


@given(seeds, st.integers(0, 20))
def test_ratings_take_the_recognition_faces_with_two_rows_to_a_face(seed, slot):
    rows = table("memorability", seed, slot)
    assert set(rows["face"]) == set(table("recognition", seed)["face"])
    assert list(rows["question"]) == ["memorability", "attractiveness"] * 240
    assert list(rows["face"][::2]) == list(rows["face"][1::2])
    assert list(rows["face_group"]) == [*"AB"[slot % 2] * 240, *"BA"[slot % 2] * 240]


def test_typicality_instructions_follow_the_observers_own_group():
    protocol = SHIPPED["typicality"]
    for own, expected in ("A", ["own", "other"]), ("B", ["other", "own"]):
        pages = [
            step.text
            for step in tasks.script(protocol, plan("typicality", 1), own, ("A", "B"))
            if isinstance(step, Page)
        ]
        by_text = {text: name for name, text in protocol.block_instructions}
        assert [by_text[text] for text in pages if text in by_text] == expected


@given(seeds)
def test_similarity_has_each_of_946_pairs_once_in_an_order_of_its_own(seed):
    first, second = (
        [(row["left_face"], row["right_face"]) for row in plan("similarity", seed, slot)] for slot in (0, 1)
    )
    faces = {face for pair in first for face in pair}
    assert len(first) == 946 and {"A-average", "B-average"} < faces
    assert (
        set(map(frozenset, first))
        == set(map(frozenset, combinations(faces, 2)))
        == set(map(frozenset, second))
    )
    assert 380 < len(set(first) & set(second)) < 570  # sides agree on half, within 6 SD


@given(seeds, st.integers(2, 9), st.integers(0, 3))
def test_shared_pairs_are_dealt_evenly(seed, people, turn):
    shares = [plan("similarity", seed, turn * people + n, share_among=people) for n in range(people)]
    assert max(map(len, shares)) - min(map(len, shares)) <= 1
    pairs = Counter(frozenset((row["left_face"], row["right_face"])) for share in shares for row in share)
    assert len(pairs) == 946 and set(pairs.values()) == {1}


@given(seeds)
def test_naming_has_the_papers_phases(seed):
    rows = table("naming", seed)
    assert list(Counter(rows["phase"]).items()) == [
        ("training_1", 220),
        ("training_2", 88),
        ("training_3", 88),
        ("test", 264),
    ]
    assert ((rows["phase"] == "test") == (rows["expression"] == "neutral")).all()
    assert set(rows["expression"]) == {"smiling", "neutral"}
    assert len(rows.groupby(["face", "name"])) == rows["face"].nunique() == rows["name"].nunique() == 44
    sets = {}
    for (phase, _), block in rows.groupby(["phase", "block"]):
        orders = [list(cycle["face"]) for _, cycle in block.groupby("cycle")]
        assert len(orders) == {"training_1": 5, "test": 6}.get(phase, 2)
        assert all(a != b and sorted(a) == sorted(b) for a, b in pairwise(orders))
        assert len(set(orders[0])) == (4 if phase in ("training_1", "training_2") else 44)
        sets.setdefault(phase, set()).add(frozenset(orders[0]))
    assert sets["training_1"] != sets["training_2"]


def test_naming_screens_study_first_and_give_no_feedback_at_test():
    trials = [
        s for s in tasks.script(SHIPPED["naming"], plan("naming", 1), "A", ("A", "B")) if isinstance(s, Trial)
    ]
    kinds = Counter(
        (len(t.asks[0].options), t.asks[0].initials, t.minimum, t.feedback_duration > 0) for t in trials
    )
    assert kinds == {
        (1, False, 3, False): 44,
        (4, False, 0, True): 264,
        (44, True, 0, True): 88,
        (44, True, 0, False): 264,
    }
    assert all(list(t.asks[0].options) == sorted(t.asks[0].options) for t in trials)


def test_names_are_dealt_evenly_over_faces():
    from scipy.stats import chisquare

    dealt = Counter()
    for slot in range(600):
        dealt.update({(row["face"], row["name"]) for row in plan("naming", 5, slot, faces_per_group=2)})
    assert len(dealt) == 36 and chisquare(list(dealt.values()), ddof=10).pvalue > 0.001


@pytest.mark.parametrize("name", shipped_protocols())
def test_practice_comes_first_on_faces_not_used_later(name):
    rows = table(name, 3, practice=Practice(trials=4, before="", after=""))
    practice = rows["phase"] == "practice"
    faces = rows.filter(regex="face$")
    assert practice[0] and practice.is_monotonic_decreasing
    assert not set(faces[practice].stack()) & set(faces[~practice].stack())


def test_too_few_faces_are_named_with_the_mend():
    with pytest.raises(FacespaceError, match=r"faces_per_cell is 80.*70 in 'A female'.*Lower faces_per_cell"):
        plan("recognition", 1, faces_per_cell=80)
    with pytest.raises(FacespaceError, match=r"only 0 in 'A other'.*\. Add faces or change sexes\."):
        plan("recognition", 1, sexes=["other"])
    with pytest.raises(FacespaceError, match="48 names for 62 faces"):
        plan("naming", 1, faces_per_group=30)


@pytest.mark.parametrize("name", SHIPPED)
def test_steps_survive_a_trip_through_json(name):
    extras = {"consent": Consent(text="?", agree="yes", decline="no", declined="Goodbye"), "debrief": "Why"}
    steps = tasks.script(SHIPPED[name].model_copy(update=extras), plan(name, 1), "A", ("A", "B"))
    adapter = TypeAdapter(list[Annotated[Step, Field(discriminator="type")]])
    assert adapter.validate_json(json.dumps([asdict(step) for step in steps])) == steps
