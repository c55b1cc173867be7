"""Power tests a batch of studies at once. Each must get what the analysis gives it alone."""

from dataclasses import replace

import null_recognition
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import squareform
from support_power import BETWEEN, WITHIN, design_of, observer_with, protocol_with, study_with

from facespace.analysis.face_space.confusions import naming_advantages
from facespace.analysis.face_space.pairs import density_difference
from facespace.analysis.factors.layout import Layout
from facespace.analysis.recognition.comparisons import compare, interactions
from facespace.analysis.report.power import plain_text, write_power
from facespace.analysis.stats.basic import paired_t
from facespace.analysis.stats.contrasts import over_people_and_faces
from facespace.common.errors import FacespaceError
from facespace.experiments.simulation.latent_faces import LatentFaces
from facespace.experiments.simulation.many_studies import ManyStudies
from facespace.experiments.simulation.observer_model import Levels
from facespace.experiments.simulation.power import outcomes_of, simulate_power
from facespace.protocols.simulation_parameters import load_observer

FACTORS = f"within: {WITHIN}\nbetween: {BETWEEN}"
THREE = {"exposure": {"short": {}, "middling": {}, "long": {}}}


def assert_same_claim(found, test):
    """Once a score has failed, the rest need not be made, so p is only known to be too large."""
    assert min(found[3], 0.05) == pytest.approx(min(test.p, 0.05), rel=1e-3)
    assert found[2] == pytest.approx(test.estimate, rel=1e-4, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize(
    ("scenario", "points"),
    [("true-effect", 6), ("true-effect", 2), ("response-bias-close-criteria", 6), ("unanswered", 6)],
)
def test_recognition_in_one_observer_group_and_in_two(scenario, points):
    truth = null_recognition.SCENARIOS[scenario]._replace(people=(20, 20))
    protocol = protocol_with("recognition", labels=list("abcdef"[:points]))
    design, tests = design_of(protocol, [20], ["crossover"])
    for rng in np.random.default_rng(4).spawn(4):
        trials = null_recognition.trials(truth, rng, ratings=points > 2)
        ratings = trials["response"] if points > 2 else 2 - trials["said_old"]
        design.signals = trials["studied"].to_numpy().reshape(2, 20, -1)[0]
        one, crossover, interaction = outcomes_of(design, tests, ratings.to_numpy().reshape(2, 1, 20, -1))[
            0, :, 0
        ]
        first, second = comparisons = compare(trials)[0]
        assert_same_claim(one, first.leading.test)
        assert one[:2] == pytest.approx([first.effects.values.mean(), paired_t(first.effects.values).p])
        assert_same_claim(interaction * [1, 1, 2, 1], interactions(comparisons)[0].leading)
        both = first.leading.test, second.leading.test
        weaker = max(test.p for test in both) if both[0].difference * both[1].difference > 0 else 1
        assert min(crossover[3], 0.05) == pytest.approx(min(weaker, 0.05), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "changes"), [("naming", {}), ("similarity", {}), ("similarity", {"share_among": 2})]
)
def test_naming_and_similarity_at_each_sample_size(name, changes):
    design, tests = design_of(protocol_with(name, faces_per_group=6, **changes), [4, 10])
    (answers,) = design.replicate(load_observer(), 3, np.random.default_rng(1))
    faces = len(design.faces)
    for study, found in zip(answers, outcomes_of(design, tests, [answers]), strict=True):
        for size, outcome in zip(design.sizes, found[0], strict=True):
            if name == "naming":
                counts = np.zeros((size, faces, faces))
                np.add.at(counts, (np.arange(size)[:, None], design.shown[0], study[:size].astype(int)), 1)
                effects = naming_advantages(counts, design.own, design.other)["hit_rate"]
            else:
                ratings = np.full((size, faces * (faces - 1) // 2), np.nan)
                ratings[:, squareform(np.arange(ratings.shape[1]))[*design.shown]] = study[:size]
                effects = density_difference(ratings, design.other, design.own)
            test = over_people_and_faces(effects)
            assert outcome[1:] == pytest.approx(
                [paired_t(effects.values).p, test.difference, test.p], rel=1e-3
            )


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("recognition", {"faces_per_cell": 12, "within": WITHIN, "between": BETWEEN}),
        ("recognition", {"faces_per_cell": 12, "within": THREE, "sample": [8]}),
        ("typicality", {"faces_per_cell": 8, "within": WITHIN, "share_among": 2}),
        ("similarity", {"faces_per_group": 5, "within": WITHIN}),
        ("naming", {"faces_per_group": 6, "within": WITHIN, "between": BETWEEN}),
    ],
)
def test_each_effect_of_the_factors(name, changes):
    change = {"d_prime": -0.8, "similarity": 0.25, "sensitivity": 0.5, "ratings": {"typicality": 0.3}}
    effects = {"orientation": {"inverted": {"own": change}}, "exposure": {"short": change}}
    design, tests = design_of(protocol_with(name, **changes), [8, 16])
    tests, who = [test for test in tests if test.factors], design.who
    answers = design.replicate(observer_with(effects), 2, np.random.default_rng(2))
    found = outcomes_of(design, tests, answers)[1]
    assert (found[..., 3] < 0.05).any()

    person, trial = np.nonzero(design.asked)
    rows = {
        factor: design.grid(lambda row, f=factor: row[f])[person, trial]
        for factor in {**who.within, **who.between}
    }
    rows |= {f"face_{side}": faces[trial].astype(str) for side, faces in enumerate(design.shown)}
    tables = []
    for group, own, theirs in zip(who.observer_groups, (design.own, design.other), answers, strict=False):
        measure, columns = design.measured(theirs)
        table = {
            name: np.broadcast_to(each, theirs.shape)[1][person, trial] for name, each in columns.items()
        }
        table |= {
            "face_group": np.where(own[design.shown[0, trial]], "own", "other"),
            "observer_group": group,
        }
        tables.append(
            pd.DataFrame(rows | table | {"person": person, "participant": group + person.astype(str)})
        )
    trials = pd.concat(tables, ignore_index=True)
    measure = type(measure)(measure.name, measure.scores, faces=list(trials.filter(regex=r"face_\d")))
    within = {**who.within, "face_group": ("other", "own")}
    between = {**who.between, "observer_group": list(who.observer_groups)}
    for place, size in enumerate(design.sizes):
        layout = Layout.of(trials[trials["person"] < size], measure, within, between)
        for test, outcome in zip(tests, found[:, place], strict=True):
            effect = layout.effect(test.factors)
            assert_same_claim(outcome, effect.test)
            assert outcome[1] == pytest.approx(effect.classical[measure.scores[0].name].p, rel=1e-3)


def test_the_noise_of_many_studies_is_standard_normal():
    noise = ManyStudies(None, None, None, np.random.default_rng(0)).noise((2, 100_001))
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(noise**2)[0, 1]) < 0.01


def test_each_of_many_studies_has_the_observers_that_it_would_have_alone():
    faces = pd.DataFrame({"group": list("AAABBB" * 2), "average": False})
    change = {"own": {"d_prime": -1, "sensitivity": 0.5}}
    rng, parameters = np.random.default_rng(0), observer_with({"orientation": {"inverted": change}})
    cells, place = [{"orientation": "upright"}, {"orientation": "inverted"}], rng.integers(2, size=(3, 6))
    everyone = LatentFaces.draw(faces, parameters, "default", rng).observers(6, "A", rng)
    many = ManyStudies.of(everyone, 2, Levels(cells, place))
    alone = replace(everyone, levels=Levels(cells, np.tile(place, (2, 1))))
    face = np.arange(6) + np.repeat([0, 6], 3)[:, None]
    assert many.d_prime(many.faces).reshape(6, 6) == pytest.approx(alone.d_prime(face), abs=1e-5)
    chances = alone.name(face, np.array(9), (np.arange(12) // 6 == face[..., None] // 6))
    assert many.name(many.faces, np.array(9))[1] == pytest.approx(chances[3:, :, 6:], abs=5e-3)
    quiet = parameters.model_copy(
        update={"similarity": parameters.similarity.model_copy(update={"noise": 0})}
    )
    many, alone = (replace(each, parameters=quiet) for each in (many, alone))
    left, right = [0, 0, 3, 4], [1, 2, 5, 5]
    ratings = many.compare(many.faces[..., left], many.faces[..., right], 1000).reshape(6, 4)
    assert ratings == pytest.approx(alone.compare(face[:, left], face[:, right], 1000), abs=1)


def test_the_effects_that_are_stated_are_tested_at_their_sizes(tmp_path):
    effects = "{orientation: {inverted: {own: {d_prime: -0.6}}}}"
    study = study_with(tmp_path, {"memory": ("recognition", FACTORS)}, effects)
    power = simulate_power(study, "memory", [24], [48], replicates=100)
    table = power.table.set_index("test")
    assert list(table.index) == ["own_group_advantage", "orientation", "orientation x face_group"]
    # Own faces lose 0.6 and the others nothing. The correction of rates shrinks d' by about a twentieth.
    assert table["effect"].tolist()[1:] == pytest.approx([-0.3, -0.6], rel=0.15)
    assert (table["power"][1:] > 0.8).all()
    text = " ".join(plain_text(power).split())
    assert "The factor 'encoding' has no effect" in text
    assert "enough faces for these designs could not be checked" in text  # this study has none
    assert "24 participants in each of the observer groups A and B, shared among the 2 cells" in text
    assert "from upright to inverted" in write_power(power, tmp_path / "out").read_text("utf-8")


def test_an_interaction_takes_the_size_that_is_asked_for(tmp_path):
    study = study_with(tmp_path, {"rating": ("typicality", FACTORS)})
    tests = ["face_group x encoding x orientation"]
    row = simulate_power(study, "rating", [40], [20], -0.5, replicates=100, tests=tests).table.iloc[0]
    assert (row["test"], row["effect"]) == (
        "orientation x encoding x face_group",
        pytest.approx(-0.5, abs=0.06),
    )
    with pytest.raises(FacespaceError, match="states no effect of orientation x encoding x face_group"):
        simulate_power(study, "rating", tests=tests)
    with pytest.raises(FacespaceError, match="Give 4 or more"):
        simulate_power(study, "rating", [3], effect=1, tests=tests)


def test_protocols_that_are_compared_are_a_factor(tmp_path):
    protocols = {"pretest": ("recognition", ""), "training": ("naming", f"between: {BETWEEN}")}
    visits = "visits: {one: {protocols: [pretest, training]}, two: {protocols: [posttest]}}"
    study = study_with(
        tmp_path,
        protocols | {"posttest": ("recognition", "")},
        "{protocol x encoding: {posttest x individuate: {d_prime: 0.5}}}",
        f"{visits}\ncompare: {{time: {{before: pretest, after: posttest}}}}",
    )
    row = simulate_power(study, "pretest", [16], [24], replicates=60, tests=["time x encoding"]).table.iloc[0]
    assert (row["faces"], row["effect"]) == (2 * 4 * 24, pytest.approx(0.5, rel=0.15))


def test_more_training_is_an_effect_of_itself_and_no_false_positive(tmp_path):
    lines = "between: {practised: {little: {}, much: {training_3: {cycles: 9}}}}"
    visits = "visits: {one: {protocols: [naming]}, two: {protocols: [naming]}}"
    study = study_with(tmp_path, {"naming": ("naming", lines)}, settings=visits)
    power = simulate_power(study, "naming", [40], [8], replicates=100)
    table = power.table.set_index("test").loc[["visit", "practised"]]
    assert (table["power"] > 0.6).all() and (table["false_positives"] < 0.12).all()
    assert not any("has no effect" in caution for caution in power.cautions)
