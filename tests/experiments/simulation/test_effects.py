"""What `effects` in observer.yaml do to simulated people, and who those people are."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from support_power import BETWEEN, WITHIN, observer_with, protocol_with, study_with

from facespace.common.errors import FacespaceError
from facespace.experiments.simulation.latent_faces import LatentFaces
from facespace.experiments.simulation.observer_model import Levels
from facespace.experiments.simulation.responses import ONE_OFF, Occasion, without_effects
from facespace.experiments.tasks import plan
from facespace.experiments.tasks.counterbalancing import Assignment
from facespace.protocols.simulation_parameters import study_observer
from facespace.stimuli.manifest import identities

PARAMETERS = observer_with({})


def population(effects, per_cell=60, responder="default", seed=0):
    rows = [(group, sex, n == 0) for group in "AB" for sex in ("female", "male") for n in range(per_cell + 1)]
    faces = pd.DataFrame(rows, columns=["group", "sex", "average"]).rename(index=str)
    return LatentFaces.draw(faces, observer_with(effects), responder, np.random.default_rng(seed))


def session(latent, protocol, slot=0, occasion=ONE_OFF):
    rng = np.random.default_rng(slot)
    rows = plan(protocol, identities(latent.faces.index, latent.faces), Assignment(("A", "B"), 1, slot, rng))
    answers = latent.answer(protocol, rows, "A", rng, occasion)
    return pd.DataFrame(rows).assign(response=answers.responses, rt=answers.rts), answers.truth


def test_d_prime_and_criterion_are_the_sums_of_the_effects_that_hold():
    effects = {
        "orientation": {"inverted": {"d_prime": -0.3, "own": {"d_prime": -0.4}}},
        "visit": {"day2": {"criterion": 0.2}, "day3": {"criterion": 5}},
        "orientation x visit": {"inverted x day2": {"other": {"d_prime": 0.5}}},
        "face_group": {"B": {"d_prime": 0.1}},
    }
    latent, rng = population(effects, 15_000), np.random.default_rng(1)
    people = latent.observers(2, "A", rng)
    alike = replace(people.people, d_prime=np.zeros((2, 2)), criterion=np.zeros((2, 1)))
    face = np.tile(np.arange(len(latent.faces)), (2, 1))
    for level, expected in ("upright", [1.44, 0.8 + 0.1]), ("inverted", [1.44 - 0.7, 0.8 + 0.1 - 0.3 + 0.5]):
        levels = Levels.of([{"orientation": level}], latent.parameters, {"visit": "day2"})
        yes = replace(people, people=alike, levels=levels).evidence(face, np.array([[True], [False]])) > 0
        hits, false_alarms = norm.ppf(yes.reshape(2, 2, -1).mean(axis=2))
        assert hits - false_alarms == pytest.approx(expected, abs=0.04)
        assert -(hits + false_alarms) / 2 == pytest.approx([-0.11 + 0.2, -0.05 + 0.2], abs=0.03)


@pytest.mark.parametrize(
    ("name", "changes", "change", "steps"),
    [
        ("typicality", {}, {"ratings": {"typicality": 0.2}}, 0.2 * 3),
        ("similarity", {"faces_per_group": 10}, {"similarity": -0.1}, -0.1 * 6),
    ],
)
def test_a_rating_moves_by_its_share_of_the_scale_and_speed_divides_time(name, changes, change, steps):
    latent = population({"orientation": {"inverted": {"own": change | {"speed": 0.8}}}})
    protocol = protocol_with(name, within=WITHIN, **changes)
    trials = pd.concat(session(latent, protocol, slot)[0] for slot in range(16)).dropna(subset="response")
    trials = trials.query("left_group == right_group") if name == "similarity" else trials
    cells = trials.groupby(["orientation", "left_group" if name == "similarity" else "face_group"])
    means, times = cells["response"].mean(), cells["rt"].median()
    assert (means["inverted"] - means["upright"]).tolist() == pytest.approx([steps, 0], abs=0.2)
    assert (times["inverted"] / times["upright"]).tolist() == pytest.approx([1.25, 1], abs=0.1)


def named_rightly(trials):
    test = trials[trials["phase"] == "test"]
    return (test["response"] == test["name"]).mean()


def test_naming_follows_a_between_level_and_earlier_training():
    latent = population({"encoding": {"individuate": {"sensitivity": 0.01}}}, 9)
    protocol = protocol_with("naming", faces_per_group=9, between=BETWEEN)
    control, individuate = (named_rightly(session(latent, protocol, slot)[0]) for slot in (0, 1))
    assert control > 0.35 and individuate < 0.15  # guessing gives 0.05

    trained = session(latent, protocol)[0]
    rows, rng = trained.query("phase == 'test'").to_dict("records"), np.random.default_rng(0)
    for earlier, remembers in (trained.to_dict("records"), True), ((), False):
        responses = latent.answer(protocol, rows, "A", rng, Occasion(earlier=earlier)).responses
        assert (named_rightly(pd.DataFrame(rows).assign(response=responses)) > 0.25) == remembers


def test_the_no_effect_responder_ignores_the_effects():
    effects, protocol = (
        {"orientation": {"inverted": {"d_prime": -1}}},
        protocol_with("recognition", within=WITHIN),
    )
    with_them, without = (
        session(population(each, responder="no-effect"), protocol)[0] for each in (effects, {})
    )
    pd.testing.assert_frame_equal(with_them, without)


def test_a_level_s_own_pace_decides_which_answers_are_late():
    protocol = protocol_with(
        "recognition", within={"hurry": {"easy": {}, "hurried": {"duration": 0.5, "blank": 0.2}}}
    )
    lost = session(population({}), protocol)[0].query("phase == 'test'").set_index("hurry")["rt"].isna()
    assert lost["easy"].mean() < 0.05 and lost["hurried"].mean() > 0.7


@pytest.mark.parametrize(
    ("own", "expected"), [((), [0.8, 0.8]), (("A", "B"), [1.44, 1.44]), ("B", [0.8, 1.44])]
)
def test_observers_may_have_no_own_group_or_several(own, expected):
    perceived = population({}, 1).perceived(own)
    assert [perceived.d_prime.mean[perceived.group == group][0] for group in (0, 1)] == expected


def test_a_person_keeps_their_traits_in_another_task_and_on_other_faces():
    memory, naming = (
        protocol_with("recognition", faces_per_cell=4),
        protocol_with("naming", faces_per_group=2),
    )
    first = session(population({}, 4), memory, 0, Occasion(7))[1]
    assert first == session(population({}, 6, seed=1), naming, 1, Occasion(7))[1]
    assert first != session(population({}, 4), memory, 0, Occasion(8))[1]


def test_memory_and_naming_correlate_as_stated():
    people, sd = population({}, 1).observers(20_000, "A", np.random.default_rng(0)).people, PARAMETERS.people
    # Derived: mean d' over two groups is general memory plus the mean of two knacks.
    expected = sd.across_tasks * sd.d_prime / np.sqrt(sd.d_prime**2 + sd.d_prime_by_group**2 / 2)
    found = np.corrcoef(people.d_prime.mean(axis=1), np.log(people.sensitivity[:, 0]))[0, 1]
    assert found == pytest.approx(expected, abs=0.02)
    assert np.log(people.sensitivity).std() == pytest.approx(sd.sensitivity, rel=0.02)


PROTOCOLS = {"memory": ("recognition", f"within: {WITHIN}\nbetween: {BETWEEN}"), "rating": ("typicality", "")}


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        ("{orientaton: {inverted: {}}}", r"line \d+, effects.orientaton: .*Did you mean 'orientation'"),
        ("{orientation: {invertd: {}}}", "Did you mean 'inverted'"),
        ("{orientation: {inverted: {dprime: 1}}}", "Did you mean 'd_prime'"),
        ("{orientation: {inverted: {speed: -0.1}}}", "speed.*greater than"),
        ("{orientation x encoding: {inverted: {}}}", "as in 'upright x control'"),
        ("{orientation x encoding: {control x inverted: {}}}", "orientation has no 'control'"),
        ("{protocol: {memroy: {}}}", "Did you mean 'memory'"),
        ("{visit: {day2: {}}}", "visit has no 'day2'"),
        ("{protocol: {rating: {own: {ratings: {typical: 0.1}}}}}", "Did you mean 'typicality'"),
    ],
)
def test_a_name_that_the_study_lacks_is_refused(tmp_path, effects, message):
    with pytest.raises(FacespaceError, match=message):
        study_observer(study_with(tmp_path, PROTOCOLS, effects))


def test_a_factor_that_changes_nothing_in_this_task_is_said_to_have_no_effect(tmp_path):
    effects = "{orientation: {inverted: {other: {criterion: 0.1}}}, encoding: {control: {sensitivity: 2}}}"
    study = study_with(tmp_path, PROTOCOLS, effects)
    (said,) = without_effects(study_observer(study), "memory", study.protocol("memory"))
    assert said.startswith("The factor 'encoding' has no effect")


@pytest.mark.parametrize(("effects", "said"), [("{}", 1), ("{protocol: {post: {d_prime: 1}}}", 0)])
def test_so_is_a_factor_that_compares_protocols(tmp_path, effects, said):
    protocols = dict.fromkeys(["pre", "post"], ("recognition", ""))
    study = study_with(tmp_path, protocols, effects, "compare: {time: {before: pre, after: post}}")
    found = without_effects(study_observer(study), "pre", study.protocol("pre"), study.settings.compare)
    assert len([*found]) == said
