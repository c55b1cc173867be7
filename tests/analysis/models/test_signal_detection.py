import numpy as np
import pandas as pd
import pytest
import recognition_data
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from facespace.analysis.models.signal_detection import advantage, by_face, by_observer, signal_detection
from facespace.analysis.stats.basic import paired_t
from facespace.analysis.stats.contrasts import Effects, over_people_and_faces
from facespace.common.errors import FacespaceError


def test_edge_values():
    """By hand: z(18.5/19) = 1.938, z(7.5/19) = -0.267 and z(35/36) = 1.915."""
    table = signal_detection([18, 18, 3], [0, 0, 15], [0, 7, 6], [18, 11, 12])
    assert list(table["d_prime"][:2]) == approx([3.876, 2.205], abs=5e-4)
    assert list(table["criterion"][:2]) == approx([0, -(1.938 - 0.267) / 2], abs=1e-3)
    assert list(table["a_prime"][::2]) == approx([1, 0.325])
    assert signal_detection(18, 0, 9, 9, "half-count")["d_prime"][0] == approx(1.915, abs=5e-4)


@given(st.lists(st.integers(0, 50), min_size=4, max_size=4), st.sampled_from(["log-linear", "half-count"]))
def test_swapping_the_answers_mirrors_every_measure(counts, correction):
    hits, misses, false_alarms, rejections = counts
    one = signal_detection(*counts, correction).iloc[0]
    mirror = signal_detection(misses, hits, rejections, false_alarms, correction).iloc[0]
    sums = (one + mirror)[["d_prime", "criterion", "a_prime"]]
    if hits + misses and false_alarms + rejections:
        assert list(sums) == approx([0, 0, 1], abs=1e-9)
        assert 0 <= one["a_prime"] <= 1
    else:
        assert sums.isna().all()


def test_series_are_matched_by_label():
    hits, misses = pd.Series({"ann": 9, "bo": 5}), pd.Series({"bo": 5, "ann": 1})
    assert signal_detection(hits, misses, 5, 5)["hit_rate"].to_dict() == {"ann": 0.9, "bo": 0.5}


@pytest.mark.parametrize("hits", [-1, 0.8, np.nan, "many", [1, 2, 3], pd.Series({"ann": 1, "cy": 2})])
def test_what_is_not_a_count_is_refused(hits):
    with pytest.raises(FacespaceError, match="counts"):
        signal_detection(hits, pd.Series({"ann": 1, "bo": 2}), 5, 5)


@pytest.mark.parametrize(
    ("table", "name", "ours", "theirs"),
    [(by_observer, "observer", "participant", "id"), (by_face, "face", "face", "stim")],
)
def test_singmann_matches_r(reference, table, name, ours, theirs):
    expected = pd.read_csv(reference / f"expected/singmann2013_by_{name}.csv", dtype={theirs: str})
    found = table(recognition_data.singmann(reference)).set_index([ours, "face_group"])
    found = found.loc[pd.MultiIndex.from_frame(expected[[theirs, "race"]]), ["d_prime", "criterion"]]
    assert found.to_numpy() == approx(expected[["d_prime", "criterion"]].to_numpy(), abs=1e-9)


def test_an_unanswered_trial_is_not_a_miss():
    trials = recognition_data.trials(np.random.default_rng(0), 1, 16)
    trials.loc[trials["studied"], "said_old"] = [1, 1, 0, np.nan] * 2
    assert by_observer(trials)[["hits", "misses"]].to_numpy().tolist() == [[2, 1], [2, 1]]


@pytest.mark.parametrize("measure", ["d_prime", "a_prime", "criterion", "hit_rate"])
def test_face_deviations_agree_with_leaving_each_face_out(measure):
    evidence, studied, own = recognition_data.simulate(np.random.default_rng(1), 3, 240)
    without = [
        advantage(measure, np.where(np.arange(240) == face, np.nan, evidence > 0), studied, own).values
        for face in range(240)
    ]
    found = advantage(measure, evidence > 0, studied, own)
    jackknife = found.values[:, None] - np.transpose(without)
    assert np.linalg.norm(found.deviations - jackknife) < 0.1 * np.linalg.norm(jackknife)


@pytest.mark.parametrize(
    ("design", "paired_at_least"),
    [
        ({"people": 100}, {26: 0.1, 100: 0.25}),
        ({"people": 26, "face_sd": 0}, {26: 0.035}),
        ({"people": 50, "faces": 60, "lists": 1}, {50: 0.3}),
    ],
)
def test_level_holds_with_no_true_effect(design, paired_at_least):
    """5% within three Monte Carlo standard errors, where the paired t is mostly far above it."""
    rng, rejected = np.random.default_rng(1994), []
    for _ in range(2000):
        evidence, studied, own = recognition_data.simulate(rng, **design)
        said_old = np.where(rng.random(evidence.shape) < 0.02, np.nan, evidence > 0)
        everyone = advantage("d_prime", said_old, studied, own)
        samples = [Effects(everyone.values[:n], everyone.deviations[:n]) for n in paired_at_least]
        rejected.append([[over_people_and_faces(each).p, paired_t(each.values).p] for each in samples])
    both, paired = np.mean(np.less(rejected, 0.05), axis=0).T
    assert ((both >= 0.035) & (both <= 0.065)).all()
    assert (paired >= [*paired_at_least.values()]).all()
