"""The plans and sessions of choice and matching."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, TypeAdapter
from scipy.stats import norm
from support_lineups import NO_FACTORS, change
from support_power import design_of
from support_runner import Sitter, crash_at, register, run

from facespace.analysis import analyze
from facespace.analysis.models.forced_choice import d_prime_at
from facespace.analysis.power.summary import outcomes
from facespace.common.errors import FacespaceError
from facespace.experiments import tasks
from facespace.experiments.session.prepare import Setup
from facespace.experiments.simulation.latent_faces import LatentFaces
from facespace.experiments.simulation.power import outcomes_of
from facespace.experiments.steps import Press, Step
from facespace.experiments.tasks.counterbalancing import Assignment
from facespace.protocols.shipped_protocols import shipped_protocol
from facespace.protocols.simulation_parameters import load_observer
from facespace.protocols.study import Study
from facespace.protocols.tasks import task_named
from facespace.stimuli.manifest import identities
from support import facespace, rows_of

GROUPS, SEXES = ("A", "B"), ("female", "male")
TEXTS = shipped_protocol("recognition").texts
FACES = pd.DataFrame(
    [(f"{group}{sex[0]}{n}", group, sex, False) for group in GROUPS for sex in SEXES for n in range(60)],
    columns=["face", "group", "sex", "average"],
).set_index("face")
IDENTITIES = identities(FACES.index, FACES)
PRACTICE = {"trials": 3, "before": "Practice.", "after": "Begin."}
ALIKE = {"d_prime": 0, "d_prime_by_group": 0, "criterion": 0}
VISITS = """
site: perth
visits:
  day9: {protocols: [matching, choice/study]}
  day10: {protocols: [choice/test, matching], after_hours: [20, 28]}
"""
INVERSION = {"orientation": {"upright": {}, "inverted": {"rotation": 180}}}


def protocol_of(task, **settings):
    base = {"task": task, "stimuli": "set", "texts": TEXTS, "question": "?", "test_image": "day2"}
    return task_named(task).protocol.model_validate(base | settings)


def whole_round(task, **settings):
    protocol = protocol_of(task, **settings)
    slots = range(tasks.conditions(protocol, GROUPS))
    return [
        pd.DataFrame(tasks.plan(protocol, IDENTITIES, Assignment(GROUPS, 1, n, np.random.default_rng(n))))
        for n in slots
    ]


def spread(counts):
    return max(counts) - min(counts)


DESIGNS = {
    "sexes": st.sampled_from([(), SEXES]),
    "order": st.sampled_from(["mixed", "blocked"]),
    "within": st.sampled_from([{}, INVERSION]),
    "practice": st.sampled_from([None, PRACTICE]),
}


@settings(max_examples=12)
@given(st.integers(2, 8), st.integers(1, 2), st.fixed_dictionaries(DESIGNS))
def test_choices_are_balanced_and_foils_are_new_and_like_the_target(alternatives, lineups, design):
    levels = 2 if design["within"] else 1
    plans = whole_round(
        "choice", alternatives=alternatives, faces_per_cell=alternatives * lineups * levels, **design
    )
    targets, cell = Counter(), ["face_group", *design["within"]]
    for plan in plans:
        asked, study = plan.dropna(subset="target_place"), plan[plan["target_place"].isna()]
        shown = [faces.split(" | ") for faces in asked["shown_faces"]]
        assert len({face for faces in shown for face in faces}) == alternatives * len(asked)
        for faces, place, target in zip(shown, asked["target_place"], asked["face"], strict=True):
            assert len({face[:2] for face in faces}) == 1
            assert [face for face in faces if face in {*study["face"]}] == [target] == [faces[int(place) - 1]]
        assert ({*study["expression"]}, {*asked["expression"]}) == ({"neutral"}, {"day2"})
        test = asked[asked["phase"] == "test"]
        assert len(asked) - len(test) == 3 * bool(design["practice"])
        assert spread(test.groupby(cell).size()) == 0
        for rows in test, *(rows for by in (cell, "face_group") for _, rows in test.groupby(by)):
            assert spread([sum(rows["target_place"] == n + 1) for n in range(alternatives)]) <= 1
        targets.update(test[["face", "rotation", "block_order"]].itertuples(index=False))
    faces = {face for shown in test["shown_faces"] for face in shown.split(" | ")}
    assert len(targets) == len(faces) * levels * (2 if design["order"] == "blocked" else 1)
    assert spread(targets.values()) == 0


@settings(max_examples=12)
@given(st.integers(1, 3), st.fixed_dictionaries(DESIGNS))
def test_no_photograph_tells_whether_its_pair_is_the_same(lineups, design):
    levels, met = 2 if design["within"] else 1, Counter()
    for plan in whole_round("matching", faces_per_cell=2 * lineups * levels, **design):
        test, pairs = plan[plan["phase"] == "test"], plan["shown_faces"].str.split(" | ", regex=False)
        first, second = pairs.str[0], pairs.str[1]
        assert ((first == second) == plan["same"]).all() and (first.str[:2] == second.str[:2]).all()
        for side in first, second:
            assert {*map(tuple, test.groupby(side)["same"].agg(sorted))} == {(0, 1)}
        assert len(plan) - len(test) == 3 * bool(design["practice"])
        assert not {*second.drop(test.index)} & {*test["face"]}
        assert spread(test.groupby(["face_group", "same", *design["within"]]).size()) == 0
        met.update(test[["face", "rotation"]].itertuples(index=False))
    assert len(met) == test["face"].nunique() * levels and spread(met.values()) == 0


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("choice", {"faces_per_cell": 4}, "multiple of 3"),
        ("choice", {"faces_per_cell": None}, "either faces_per_cell"),
        ("choice", {"keys": ["f", "j"]}, "2 keys for 3 alternatives"),
        ("choice", {"alternatives": 9}, "less than or equal to 8"),
        ("choice", {"practice": PRACTICE}, "practice needs 3 lineups"),
        ("choice", {"within": {"size": {"two": {"alternatives": 3}, "one": {}}}}, "cannot vary within"),
        ("choice", {"within": INVERSION}, "cannot be balanced"),
        ("choice", {"sexes": [], "faces_per_cell": 8, "alternatives": 8}, "make only 0 lineups"),
        ("matching", {"labels": ["same", "unsure", "different"]}, "even number"),
        ("matching", {"answer_by": "clicks", "labels": ["s", "d"], "keys": ["f", "j"]}, "Remove one"),
    ],
)
def test_a_design_that_cannot_run_is_refused(lineup_study, task, settings, message):
    change(lineup_study, task, **settings)
    with pytest.raises(FacespaceError, match=message):
        Setup.load(Study.open(lineup_study), task)


def test_a_choice_and_its_confidence_share_a_row_and_a_double_click_answers_once(lineup_study):
    change(lineup_study, "choice", answer_by="clicks")
    clicks = iter([("2", 0.7), ("2", 0.1), ("confidence 3", 0.4)] * 4)

    def click(sitter, cue):
        if cue and cue.row is not None:
            key, wait = next(clicks)
            return Press(key, sitter.now() + wait, click=True)

    run(session := register(lineup_study, "choice"), Sitter(click))
    rows = rows_of(session.file(".csv"))
    assert [row["phase"] for row in rows] == ["study"] * 4 + ["test"] * 4
    for row in rows[4:]:
        assert [row[name] for name in ("response", "rt", "confidence", "confidence_rt")] == [
            "2",
            "0.7",
            "3",
            "0.5",
        ]
        assert row["chosen_face"] == row["shown_faces"].split(" | ")[1]
        assert row["correct"] == str(int(row["chosen_face"] == row["face"]))


def test_a_target_whose_study_was_cut_short_is_not_scored(lineup_study):
    def escape_once(sitter, cue, presses=["escape"]):  # noqa: B006
        return presses.pop() if presses and sitter.views[-1][1].faces else None

    run(session := register(lineup_study, "choice"), Sitter(escape_once))
    cut = [row["face"] for row in rows_of(session.file(".csv")) if row["interrupted"] == "1"]
    scored = analyze(lineup_study).tables["choice_by_face"]["face"]
    assert len(cut) == 1 and len(scored) == 3 and cut[0] not in {*scored}


def test_photographs_in_turn_are_timed_and_scored_with_the_sides_swapped(lineup_study):
    keys = {"labels": ["same", "different"], "keys": ["f", "j"], "counterbalance_keys": True}
    change(lineup_study, "matching", shown="in_turn", study_rotation=180, **keys, **NO_FACTORS)
    for means_same in "fj":
        sitter = Sitter()
        run(session := register(lineup_study, "matching"), sitter)
        rows = rows_of(session.file(".csv"))
        assert all(row["correct"] == str(int((row["key"] == means_same) == int(row["same"]))) for row in rows)
        assert {(row["preview_duration"], row["rt"]) for row in rows} == {("0.5", "0.5")}
        start = next(place for place, (_, view) in enumerate(sitter.views) if view.cross)
        times, views = zip(*sitter.views[start : start + 4], strict=True)
        first, second = rows[0]["shown_faces"].split(" | ")
        assert [view.faces for view in views] == [(), ((first, "neutral", 180),), (), ((second, "day2", 0),)]
        assert np.diff(times) == pytest.approx([0.2, 0.5, 0.2])


@pytest.mark.parametrize("views_since", [0, 1])
def test_a_pause_between_two_photographs_costs_that_trial_alone(lineup_study, views_since):
    change(lineup_study, "matching", shown="in_turn", **NO_FACTORS)
    presses = ["escape"]

    def escape(sitter, cue):
        shown = [bool(view.faces) for _, view in sitter.views]
        return presses.pop() if presses and True in shown and shown[::-1].index(True) == views_since else None

    session = register(lineup_study, "matching")
    run(session, sitter := Sitter(escape))
    assert [row["interrupted"] for row in rows_of(session.file(".csv"))] == ["1"] + ["0"] * 31
    assert sum(bool(view.faces) for _, view in sitter.views) == 1 + 2 * 31


def test_a_crash_at_a_choice_does_not_show_its_foils_again(lineup_study):
    session = register(lineup_study, "choice")
    assert (run(session, crash_at(5)), run(session, resuming=True)) == ("crash", "end")
    assert [row["interrupted"] for row in rows_of(session.file(".csv"))] == [*"00000100"]


@pytest.mark.parametrize("task", ["choice", "matching"])
def test_steps_survive_a_trip_through_json(lineup_study, task):
    steps = Setup.load(Study.open(lineup_study), task).example_steps()
    adapter = TypeAdapter(list[Annotated[Step, Field(discriminator="type")]])
    assert adapter.validate_json(json.dumps([asdict(step) for step in steps])) == steps


def test_responders_choose_with_the_stated_d_prime_and_are_surer_when_right():
    protocol = protocol_of("choice", alternatives=4, faces_per_cell=60, sexes=SEXES, confidence=[*"abc"])
    rng, trials = np.random.default_rng(0), []
    for slot in range(100):
        plan = tasks.plan(protocol, IDENTITIES, Assignment(GROUPS, 1, slot, rng))
        answers = LatentFaces.draw(FACES, load_observer(), "default", rng).answer(protocol, plan, "A", rng)
        trials += [
            (row["face_group"], answer[0] == row["target_place"], answer[1])
            for row, answer in zip(plan, answers.responses, strict=True)
            if answer
        ]
    trials = pd.DataFrame(trials, columns=["group", "right", "confidence"])
    assert d_prime_at(trials.groupby("group")["right"].mean(), 4) == pytest.approx([1.44, 0.8], abs=0.12)
    assert (trials.groupby("confidence")["right"].mean().diff()[1:] > 0.1).all()


def test_power_simulates_the_stated_d_primes():
    rng, observer = np.random.default_rng(0), load_observer()
    observer = observer.model_copy(update={"people": observer.people.model_copy(update=ALIKE)})
    design, _ = design_of(protocol_of("choice", faces_per_cell=20, practice=PRACTICE), [12])
    right, own = design.replicate(observer, 100, rng)[0], design.own[design.shown[0]]
    shares = [right[..., own].mean(), right[..., ~own].mean()]
    assert right.shape == (100, 12, 20) and shares == pytest.approx(
        norm.cdf([1.44, 0.8] / np.sqrt(2)), abs=0.02
    )
    design, _ = design_of(protocol_of("matching", faces_per_cell=10, practice=PRACTICE), [12])
    said_same, own = design.replicate(observer, 100, rng)[0] == 1, design.own[design.shown[0]]
    assert said_same.shape == (100, 12, 40) and len({*design.shown[0]}) == 10
    for faces, stated in (own, 1.44), (~own, 0.8):
        rates = [said_same[:, kind & faces].mean() for kind in (design.signals, ~design.signals)]
        assert norm.ppf(rates) @ [1, -1] == pytest.approx(stated, abs=0.1)


@pytest.mark.parametrize(("task", "df"), [("choice", 6), ("matching", 4)])
def test_power_gives_few_lineups_no_more_df_than_the_analysis_does(task, df):
    design, tests = design_of(protocol_of(task, faces_per_cell=8, practice=PRACTICE), [200])
    answers = design.replicate(load_observer(), 10, np.random.default_rng(0))
    capped = outcomes_of(design, tests[:1], answers)[..., 3]
    weights = [(tests[0].between, tests[0].within)]
    free = outcomes([design.advantage(answers[0], design.own)], weights, by_cell=False)[..., 3]
    assert design.most_df == df and (capped >= free).all() and (capped > free).any()


def test_visits_with_both_tasks_are_reported_and_exported(lineup_study):
    with (lineup_study / "study.yaml").open("a", encoding="utf-8") as file:
        file.write(VISITS)
    change(lineup_study, "choice", sexes=["female"], alternatives=2, faces_per_cell=4, sample=[3])
    change(lineup_study, "matching", sexes=["male"], sample=[3])
    for command in ["simulate", "day10"], ["analyze"], ["export", "bids"]:
        facespace(*command, cwd=lineup_study)
    assert all(
        row["meaning"] and row["a_row_is"] for row in rows_of(lineup_study / "results/tables/dictionary.csv")
    )
    page = (lineup_study / "results/report.html").read_text(encoding="utf-8")
    assert "picked each out of 2 faces" in page and "side by side (simultaneous)" in page
    assert {row["site"] for row in rows_of(lineup_study / "bids/participants.tsv", "\t")} == {"perth"}
    choice, *runs = (rows_of(file, "\t") for file in sorted(lineup_study.glob("bids/sub-*001/beh/*")))
    assert {(row["phase"], row["visit"]) for row in choice} == {("study", "day9"), ("test", "day10")}
    assert [{row["visit"] for row in run} for run in runs] == [{"day9"}, {"day10"}]
    assert Counter(row["presentation"] for row in runs[0]) == {"simultaneous": 8, "sequential": 8}
    sidecar = json.loads((lineup_study / "bids/task-matching_beh.json").read_text(encoding="utf-8"))
    assert sidecar["presentation"]["Levels"]["simultaneous"] == "shown: together"
    assert sidecar["preview_duration"]["Units"] == "s"
