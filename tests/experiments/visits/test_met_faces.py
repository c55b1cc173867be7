"""A face that someone has met is never new to them."""

import shutil
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support_runner import come, crash_at, sit, study_with_visits

from facespace.common.errors import FacespaceError
from facespace.common.settings import YamlFile
from facespace.data.recording.registry import Registry
from facespace.experiments.session.prepare import Setup
from facespace.experiments.visits.course import Course
from facespace.protocols.shipped_protocols import protocol_text
from facespace.protocols.study import Study, StudySettings
from support import edit, facespace

TEST, RATING = ("recognition", {"list_pairs": 1}), ("typicality", {})
ON_THE_SAME_SET = {
    "stimuli": "faces-1994",
    "averages": False,
    "study_image": "neutral",
    "test_image": "neutral",
}
PRACTICE = {"trials": 2, "before": "Practice.", "after": "Done."}


def faces(plan, practice=True):
    return {row["face"] for row in plan if practice or row["phase"] != "practice"}


@pytest.fixture(scope="module")
def large(full_study, tmp_path_factory):
    """Protocols of several sizes, with and without practice, all on one large set."""
    root = shutil.copytree(full_study.root, tmp_path_factory.mktemp("met") / "study")
    for name, (shipped, changes) in {
        "pre": ("recognition", {"list_pairs": 1, "practice": PRACTICE}),
        "post": ("recognition", {"list_pairs": 1}),
        "other": ("recognition", {"list_pairs": 1, "faces_per_cell": 4, "practice": PRACTICE}),
        "names": ("naming", ON_THE_SAME_SET | {"practice": PRACTICE}),
        "rate": ("typicality", {}),
    }.items():
        (file := root / f"protocols/{name}.yaml").write_text(
            protocol_text(shipped, short=True), encoding="utf-8"
        )
        edit(file, excludes=[], **changes)
    return Study.open(root)


def with_visits(study, lists, **more):
    visits = {f"day{number}": {"protocols": names} for number, names in enumerate(lists) if names}
    changed = StudySettings.model_validate(study.settings.model_dump() | {"visits": visits} | more)
    return Study(study.root, changed)


@settings(max_examples=6)
@given(
    st.permutations(["pre", "post", "other", "names", "rate"]),
    st.integers(0, 5),
    st.sets(st.sampled_from(["other", "names"])),
    st.booleans(),
)
def test_in_any_visits_no_test_shows_a_face_from_another_session(large, order, place, again, split):
    first, second = [*order[:place]], [*order[place:], *sorted(again - {*order[place:]})]
    if split and "pre" in first:
        first[first.index("pre")], second = "pre/study", [*second, "pre/test"]
    course = Course.load(with_visits(large, [first, second], compare={"time": {"a": "pre", "b": "post"}}))
    taken = Counter()
    for slot in range(course.conditions):
        plans = [course.setups[part.protocol].plan(slot, 0, part.turn) for part in course.parts]
        shown = [
            (
                part,
                [row for row in plan if not part.half or (row["phase"] == "test") == (part.half == "/test")],
            )
            for part, plan in zip(course.parts, plans, strict=True)
        ]
        for (before, seen), (after, rows) in combinations(shown, 2):
            if before.protocol == after.protocol == "names":
                assert faces(seen) == faces(rows)
            elif after.protocol != "rate" and (before.protocol, before.turn) != (after.protocol, after.turn):
                assert not faces(seen) & faces(rows), (before, after)
        taken.update(
            (part.protocol, row["face"], row.get("studied"))
            for part, rows in shown
            for row in rows
            if row["phase"] == "test"
        )
    before, after = (
        {key[1:]: count for key, count in taken.items() if key[0] == name} for name in ("pre", "post")
    )
    assert before == after and len({*before.values()}) == 1  # each face is as often old and new in both


def test_ratings_use_the_recognition_faces_and_a_first_protocol_keeps_its_own(large):
    alone = {name: faces(Setup.load(large, name).example_plan) for name in ("names", "post", "rate")}
    for visit in ["names", "post"], ["names", "post", "rate"]:
        study = with_visits(large, [visit])
        now = {name: faces(Setup.load(study, name).example_plan) for name in alone}
        assert now["rate"] == now["post"] and alone["rate"] == alone["post"]
        assert faces(Setup.load(study, "names").example_plan, practice=False) <= alone["names"]
    taken = with_visits(large, [["other", "post", "rate"]])
    assert (
        faces(Setup.load(taken, "rate").example_plan)
        == faces(Setup.load(taken, "post").example_plan)
        != alone["post"]
    )


def test_without_visits_a_person_is_refused_a_protocol_whose_faces_they_have_met(tmp_path):
    naming = "naming", ON_THE_SAME_SET | {"faces_per_group": 4}
    root = study_with_visits(
        tmp_path / "s", {"pre": TEST, "post": TEST, "names": naming, "rate": RATING, "again": RATING}
    )
    assert "post and pre share 8 faces" in facespace("check", cwd=root).stdout
    sit(root, "pre", "1")
    sit(root, "rate", "1")
    sit(root, "rate", "2")
    for protocol, participant in ("post", "1"), ("names", "1"), ("again", "1"), ("pre", "2"):
        with pytest.raises(FacespaceError, match="so they would not be new"):
            sit(root, protocol, participant)
    sit(root, "pre", "3", sitter=crash_at(5))
    with pytest.raises(FacespaceError, match="has yet to finish pre"):
        sit(root, "rate", "3")
    assert len([*root.glob("data/real/*.json")]) == 4


def test_people_who_did_the_pretest_before_there_were_visits_go_on_with_new_faces(tmp_path):
    root = study_with_visits(
        tmp_path / "s", {"pre": TEST, "post": TEST, "rate": ("typicality", {"faces_per_cell": 4})}
    )
    before = [sit(root, "pre").session for _ in range(2)]
    visits = {"day1": {"protocols": ["pre"]}, "day2": {"protocols": ["post"]}}
    edit(root / "study.yaml", visits=visits, compare={"time": {"before": "pre", "after": "post"}})
    with pytest.raises(FacespaceError, match="Run it after their last visit"):
        sit(root, "rate", "001")
    for session in before:
        assert not faces(come(root, "day2", session.participant).last.session.header.plan) & faces(
            session.header.plan
        )


def test_a_change_between_two_visits_cannot_make_a_met_face_new(tmp_path):
    visits = {"day1": {"protocols": ["pre"]}, "day2": {"protocols": ["post"]}}
    root = study_with_visits(tmp_path / "s", {"pre": TEST, "post": TEST}, visits=visits)
    come(root, "day1", "1")
    edit(root / "study.yaml", seed=8)
    with pytest.raises(FacespaceError, match="must have changed since then"):
        come(root, "day2", "1")


def test_a_task_between_study_and_test_shows_none_of_their_faces(tmp_path):
    visits = {"day": {"protocols": ["memory/study", "filler", "memory/test", "rate"]}}
    root = study_with_visits(
        tmp_path / "s", {"memory": TEST, "filler": RATING, "rate": RATING}, visits=visits
    )
    assert come(root, "day").ending == "end"
    shown = {s.protocol: faces(s.header.plan) for s in Registry(Study.open(root), "real").sessions}
    assert shown["rate"] == shown["memory"] and not shown["filler"] & shown["memory"]


@pytest.mark.parametrize(
    ("protocols", "listed", "message"),
    [
        ({"a": TEST, "b": TEST, "c": TEST}, "abc", "c must leave out 16 faces that a person meets in a"),
        ({"a": ("naming", {}), "b": ("naming", {})}, "ab", "cannot leave out A-male-average"),
        ({"a": TEST}, ["aa"], "lists 'aa', which is no protocol"),
        ({"day": TEST}, ["day"], "Rename the visit"),
        ({"a": RATING}, ["a/study", "a/test"], "nothing is studied"),
        ({"a": TEST}, ["a/test"], "a/study must come before it"),
        ({"a": TEST}, ["a/study"], "a/test must come after it"),
        ({"a": TEST}, ["a/learn"], "The halves of a protocol are"),
        ({"a": TEST}, "aa", "lists a twice"),
        ({"a": TEST, "b": ("typicality", {"excludes": ["a"]})}, "ab", "b after a, which it excludes"),
        (
            {name: ("recognition", {"between": {"cue": {name: {}, "none": {}}}}) for name in "ab"},
            "ab",
            "List the same levels",
        ),
    ],
)
def test_visits_that_cannot_work_are_refused_before_anyone_is_run(tmp_path, protocols, listed, message):
    root = study_with_visits(tmp_path / "s", protocols, visits={"day": {"protocols": [*listed]}})
    assert message in facespace("check", cwd=root, check=False).stderr
    with pytest.raises(FacespaceError, match=message):
        come(root, "day")
    assert not any(root.glob("data/real/*.json"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("visits: {a: {protocols: [x], after_hours: [1, 2]}}", "the first visit"),
        ("visits: {a: {protocols: [x]}, b: {protocols: [y], after_hours: 24}}", r"such as \[20, 28\]"),
        (
            "visits: {a: {protocols: [x]}, b: {protocols: [y], after_hours: [28, 20]}}",
            "the earliest hour first",
        ),
        ("site: new york", "line 5, site"),
        ("compare: {time: {before: x}}", "two or more levels"),
    ],
)
def test_mistakes_in_the_settings_are_named(tmp_path, lines, message):
    text = f"title: t\nseed: 1\nface_groups: [A, B]\nobserver_groups: {{A: A}}\n{lines}"
    with pytest.raises(FacespaceError, match=message):
        YamlFile(tmp_path / "study.yaml", text).validate(StudySettings)
