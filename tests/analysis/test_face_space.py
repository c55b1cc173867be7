"""The 2004 stages, against sums done by hand and the simulated observer's truth (calibration only)."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from study_2004 import draw_population, naming_trials, null_p_values, similarity_trials, study

from facespace.analysis.face_space.confusions import (
    MEASURES,
    Confusions,
    learning_curves,
    naming_advantages,
    rates_by_face,
)
from facespace.analysis.face_space.gcm_fits import fit_checks, model_naming
from facespace.analysis.face_space.pairs import Ratings, density_difference
from facespace.analysis.face_space.scaling import derive_space, resample_spaces
from facespace.analysis.models.signal_detection import a_prime
from facespace.analysis.pipeline import run_stages
from facespace.analysis.stats.contrasts import bootstrap_interval
from facespace.common.errors import CannotAnalyseError
from facespace.protocols.analysis_options import FaceSpaceOptions

OWN = np.arange(9) < 4
OTHER = ~OWN & (np.arange(9) < 7)  # the last two faces are a third group
QUICK = FaceSpaceOptions(starts=1)


def deviations(without, groups):
    """The jackknife's, from the statistic without each face."""
    result = np.zeros(len(without))
    for members in groups:
        result[members] = (without[members].mean() - without[members]) * np.sqrt(1 - 1 / members.sum())
    return result


@given(st.integers(0, 2**32))
def test_density_jackknife_equals_leaving_out_each_face(seed):
    ratings = np.random.default_rng(seed).random(36)
    ratings[0] = np.nan
    matrix = squareform(ratings) + np.diag(np.full(9, np.nan))

    def difference(kept):
        return np.nanmean(matrix[np.ix_(OWN & kept, OWN & kept)]) - np.nanmean(
            matrix[np.ix_(OTHER & kept, OTHER & kept)]
        )

    effects = density_difference([ratings], OWN, OTHER)
    assert effects.values[0] == pytest.approx(difference(True))
    without = np.array([difference(np.arange(9) != face) for face in range(9)])
    assert effects.deviations[0] == pytest.approx(deviations(without, [OWN, OTHER]))


@given(st.integers(0, 2**32), st.sampled_from(MEASURES))
def test_naming_jackknife_equals_leaving_out_each_face_and_its_name(seed, measure):
    counts = np.random.default_rng(seed).integers(1, 9, (9, 9)) + 9 * np.eye(9)

    def difference(kept):
        shares = counts[np.ix_(kept, kept)] / counts[np.ix_(kept, kept)].sum(axis=1, keepdims=True)
        hits, false_alarms = shares.diagonal(), (shares.sum(axis=0) - shares.diagonal()) / (kept.sum() - 1)
        rates = [(hits[group[kept]].mean(), false_alarms[group[kept]].mean()) for group in (OWN, OTHER)]
        ours, theirs = ((h, f, a_prime(h, f))[MEASURES.index(measure)] for h, f in rates)
        return ours - theirs

    effects = naming_advantages([counts], OWN, OTHER)[measure]
    assert effects.values[0] == pytest.approx(difference(np.full(9, True)))
    without = np.array([difference(np.arange(9) != face) for face in range(9)])
    assert effects.deviations[0] == pytest.approx(deviations(without, [OWN, OTHER, ~OWN & ~OTHER]))


def test_the_leading_tests_hold_their_level_where_the_papers_do_not():
    rng = np.random.default_rng(1)
    rejected = (pd.DataFrame(null_p_values(rng, 22, 30) for _ in range(500)) < 0.05).mean()
    assert rejected[["similarity", *MEASURES]].between(0.01, 0.065).all()
    assert rejected["hits over people"] > 0.3


def test_confusions_come_from_answered_test_trials_and_weigh_people_equally():
    rows = [
        *[("1", "test", "a", "a")] * 3,
        ("1", "test", "a", "b"),
        ("1", "test", "b", "b"),
        ("1", "training_3", "b", "a"),
        ("2", "test", "a", "b"),
        ("2", "test", "a", ""),
        ("2", "test", "b", "b"),
    ]
    trials = pd.DataFrame(rows, columns=["participant", "phase", "face", "chosen_face"])
    trials = trials.assign(face_group=trials["face"].str.upper(), cycle=np.nan)
    confusions = Confusions.from_trials(trials)
    assert confusions.matrix.to_numpy().tolist() == [[0.375, 0.625], [0, 1]]
    assert rates_by_face(confusions.matrix)["false_alarm_rate"].tolist() == [0, 0.625]
    assert confusions.by_person()["hit_rate"].tolist() == [0.75, 1, 0, 1]
    answered = trials[trials["chosen_face"] != ""]
    curves = learning_curves(answered.assign(correct=(answered["face"] == answered["chosen_face"]) * 1.0))
    assert curves[["phase", "correct"]].to_numpy().tolist() == [
        ["training_3", 0],
        ["test", 0.375],
        ["test", 1],
    ]
    with pytest.raises(CannotAnalyseError, match="chosen_face has Adam"):
        Confusions.from_trials(trials.replace({"chosen_face": {"b": "Adam"}}))


def test_only_the_names_of_one_session_count_towards_chance_and_false_alarms():
    """Everyone guesses among four names, which are other names in the post-test."""
    rows = [
        (str(person), protocol, f"{protocol}{shown}", "AABB"[shown], f"{protocol}{named}")
        for person, protocol, shown, named in product(range(5), ["pre", "post"], range(4), range(4))
    ]
    trials = pd.DataFrame(rows, columns=["participant", "protocol", "face", "face_group", "chosen_face"])
    confusions = Confusions.from_trials(trials.assign(phase="test"))
    assert "not reliably above chance (25.0% right, where guessing gives 25.0%)" in confusions.doubt
    for table in confusions.by_face(), confusions.by_person():
        assert table[[*MEASURES]].to_numpy() == pytest.approx(np.tile([0.25, 0.25, 0.5], (len(table), 1)))
    ratings = Ratings(pd.RangeIndex(1), confusions.groups, np.random.default_rng(0).random((1, 28)), 1)
    with pytest.raises(CannotAnalyseError, match="one set of names"):
        model_naming(derive_space(ratings, QUICK), confusions, "sse")


def test_ratings_ignore_sides_and_average_repeats():
    rows = [("a", "b", 2), ("b", "a", 5), ("c", "a", 7), ("b", "c", np.nan), ("c", "c", 7)]
    trials = pd.DataFrame(rows, columns=["left_face", "right_face", "response"])
    trials = trials.assign(participant="1", left_group="A", right_group="A", scale_max=7)
    np.testing.assert_equal(Ratings.from_trials(trials).values, [[3.5, 7, np.nan]])
    with pytest.raises(CannotAnalyseError, match="in two groups"):
        Ratings.from_trials(trials.assign(right_group="B"))


def test_simulated_studies_give_back_the_truth():
    rows = []
    for rng in np.random.default_rng(2).spawn(8):
        population = draw_population(rng)
        space = derive_space(Ratings.from_trials(similarity_trials(population, rng)), QUICK)
        model = model_naming(space, Confusions.from_trials(naming_trials(population, rng)), "sse")
        truth, found = population.truth("A").filter(like="dimension"), space.fit.coordinates
        own, other = slice(22), slice(22, None)
        hits, checks = np.diag(model.overall.predicted), fit_checks(model, rng)
        rows.append(
            {
                "own": np.corrcoef(pdist(truth[own]), pdist(found[own]))[0, 1],
                "other": np.corrcoef(pdist(truth[other]), pdist(found[other]))[0, 1],
                "denser": pdist(found[own]).mean() - pdist(found[other]).mean(),
                "advantage": hits[own].mean() - hits[other].mean(),
            }
            | checks.iloc[1, 1:].to_dict()
        )
    mean = pd.DataFrame(rows).mean()
    assert min(mean["own"], mean["other"]) >= 0.8
    assert mean["denser"] > 0.3
    assert mean["advantage"] > 0.1
    assert mean["held_out_baseline_r2"] < mean["held_out_gcm_r2"] < mean["noise_ceiling"]
    assert mean["held_out_gcm_r2"] < mean["gcm_r2"]


def test_resamples_are_turned_to_match_the_solution():
    rng = np.random.default_rng(3)
    space = derive_space(Ratings.from_trials(similarity_trials(draw_population(rng), rng)), QUICK)
    spaces = np.array(resample_spaces(space, 20, rng))
    # No rotation matches better just when this product is symmetric and positive definite.
    products = spaces.mT @ space.fit.coordinates.to_numpy()
    assert products == pytest.approx(products.mT)
    assert np.linalg.eigvalsh(products).min() > 0
    assert spaces.std(axis=0).mean() > 0.05


def test_a_collapsed_ordinal_solution_gives_way_to_the_interval_level():
    rng = np.random.default_rng(4)
    points = rng.normal(size=(30, 4))
    points[15:, 0] += 15
    groups = pd.Series(np.repeat(["A", "B"], 15))
    values = 20 - pdist(points) + rng.normal(0, 0.3, (2, 435))
    space = derive_space(Ratings(pd.RangeIndex(2), groups, values, 20), QUICK)
    assert space.options.level == "interval"
    assert np.corrcoef(pdist(space.fit.coordinates[:15]), pdist(points[:15]))[0, 1] > 0.8


def test_no_interval_from_few_or_failed_resamples():
    assert np.isnan(bootstrap_interval(0, np.arange(19.0), 30)).all()
    assert np.isnan(bootstrap_interval(0, np.r_[np.arange(80.0), np.full(20, np.nan)], 30)).all()


def test_a_reversed_similarity_scale_gives_no_finding_and_names_the_mend():
    data = study(faces=10, raters=8, namers=8, dimensions=3, starts=1)
    turned = data.trials["similarity"].assign(response=8 - data.trials["similarity"]["response"])
    results = run_stages(replace(data, trials={"similarity": turned}), ["similarity"])
    findings = [each for result in results for each in result.findings]
    assert {(each.verdict, "reversed: true" in each.text) for each in findings} == {("no basis", True)}


@pytest.mark.parametrize(("apart", "spread"), [(0, 1), (0, 0.3), (2, 1)])
def test_a_scale_the_right_way_round_is_not_taken_for_reversed(apart, spread):
    rng, groups = np.random.default_rng(0), pd.Series([*"A" * 6, *"B" * 6])
    for _ in range(100):
        points = rng.normal(
            np.repeat([[0], [apart]], 6, axis=0), np.repeat([[1], [spread]], 6, axis=0), (12, 3)
        )
        assert not Ratings(pd.RangeIndex(20), groups, rng.normal(7 - pdist(points), 1, (20, 66)), 7).reversal
