"""Expected values are from R's optim, or from the model's formula written out here."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares
from scipy.spatial.distance import cdist

from facespace.analysis.models.gcm import fit_gcm
from facespace.common.errors import FacespaceError


def probabilities(points, c, weights):
    similarity = np.exp(-c * cdist(points, points, w=weights))
    return similarity / similarity.sum(axis=1, keepdims=True)


def noisy_problem(seed):
    rng = np.random.default_rng(seed)
    faces = [f"f{n}" for n in range(12)]
    points = rng.normal(size=(12, 3))
    counts = rng.multinomial(200, probabilities(points, 3, [0.6, 0.35, 0.05]))
    return pd.DataFrame(points, faces, list("xyz")), pd.DataFrame(counts, faces, faces)


def test_thomas_gives_the_values_of_optim(reference):
    trials = pd.read_csv(reference / "identification" / "thomas2015.csv")
    trials["response"] = 3 * (trials["resp_nose"] - 1) + trials["resp_eyes"]
    counts = trials.pivot(index="stim", columns="response", values="count")
    grid = pd.DataFrame([(nose, eyes) for nose in (1, 2, 3) for eyes in (1, 2, 3)], range(1, 10))
    fit = fit_gcm(grid, counts)
    assert (fit.c, fit.weights[0], fit.sse, fit.r2) == pytest.approx(
        (1.68564, 0.67322, 0.444789, 0.71908), abs=1e-4
    )
    fit = fit_gcm(grid, counts, "likelihood")
    assert (fit.c, fit.weights[0]) == pytest.approx((1.80563, 0.70450), abs=1e-4)


@pytest.mark.parametrize("loss", ["sse", "likelihood"])
def test_200_exact_problems_are_all_recovered(loss):
    rng = np.random.default_rng(0)
    for problem in range(200):
        dimensions = rng.integers(1, 7)
        points = rng.normal(size=(rng.integers(10, 45), dimensions))
        weights = rng.dirichlet(np.ones(dimensions)) * np.r_[True, rng.random(dimensions - 1) > 0.3]
        weights /= weights.sum()
        c, scale = np.exp(rng.uniform(np.log(0.3), np.log(13))), (0.01, 1, 100)[problem % 3]
        fit = fit_gcm(points * scale, probabilities(points, c, weights), loss)
        assert fit.converged
        assert fit.c == pytest.approx(c / scale, rel=1e-5)
        assert fit.weights.to_numpy() == pytest.approx(weights, abs=1e-5)


def test_a_large_problem_is_recovered():
    points = np.random.default_rng(1).normal(size=(200, 3))
    fit = fit_gcm(points, probabilities(points, 5, [0.7, 0, 0.3]))
    assert (fit.c, *fit.weights) == pytest.approx((5, 0.7, 0, 0.3), abs=1e-5)


@given(st.integers(0, 2**32))
def test_no_worse_than_least_squares_on_some_rows(seed):
    points, counts = noisy_problem(seed)
    fit = fit_gcm(points, counts.iloc[:6])

    def errors(v):
        return (probabilities(points, 1, v) - counts.to_numpy() / 200)[:6].ravel()

    assert fit.sse <= 2 * least_squares(errors, np.ones(3), bounds=(0, np.inf)).cost * (1 + 1e-6)
    assert fit.sse == pytest.approx((errors(fit.c**2 * fit.weights) ** 2).sum())


def test_tables_are_matched_by_label_and_counts_equal_proportions():
    points, counts = noisy_problem(1)
    fit = fit_gcm(points, counts)
    other = fit_gcm(
        points.sample(frac=1, random_state=1), counts.iloc[::-1].sample(frac=1, axis=1, random_state=2) / 200
    )
    assert other.c == pytest.approx(fit.c)
    pd.testing.assert_frame_equal(other.predicted.loc[counts.index, counts.columns], fit.predicted)
    assert fit.weights.index.tolist() == list("xyz")


def test_a_constant_dimension_gets_no_weight():
    points, counts = noisy_problem(2)
    fit = fit_gcm(points.assign(flat=1.0), counts)
    assert fit.weights["flat"] == 0
    assert fit.c == pytest.approx(fit_gcm(points, counts).c)


@pytest.mark.parametrize("loss", ["sse", "likelihood"])
@pytest.mark.parametrize("counts", [np.eye(12), np.ones((12, 12))], ids=["perfect", "chance"])
def test_with_no_best_c_the_fit_says_it_has_not_converged(counts, loss):
    assert not fit_gcm(noisy_problem(3)[0], counts, loss).converged


def test_mistakes_are_named():
    points, counts = noisy_problem(4)
    for arguments, message in [
        ((points.rename({"f3": "g3"}), counts), "Only in confusions: f3. Only in coordinates: g3"),
        ((points.to_numpy(), counts.to_numpy()[:5]), "5 x 12"),
        ((points, -counts), "negative"),
        ((points * np.nan, counts), "'x' is missing"),
        ((points, counts, "ml"), "sse, likelihood"),
    ]:
        with pytest.raises(FacespaceError, match=message):
            fit_gcm(*arguments)


def test_labelled_confusions_are_aligned_with_themselves_when_coordinates_have_no_labels():
    confusions = pd.DataFrame([[20, 80], [80, 20]], index=["a", "b"], columns=["b", "a"])
    assert fit_gcm([[0.0], [1.0]], confusions).c == pytest.approx(np.log(80 / 20), abs=1e-4)


@pytest.mark.parametrize(("loss", "hit_rate"), [("sse", (0.9 + 0.75) / 2), ("likelihood", 120 / 140)])
def test_two_faces_give_the_log_odds_of_the_hit_rate(loss, hit_rate):
    """Derived: both hit rates are 1 / (1 + exp(-c d)). Least squares averages the rows; likelihood pools."""
    fit = fit_gcm([[0.0], [2.0]], [[90, 10], [10, 30]], loss)
    assert fit.c == pytest.approx(np.log(hit_rate / (1 - hit_rate)) / 2, rel=1e-4)
    assert fit.sse == pytest.approx(2 * ((0.9 - hit_rate) ** 2 + (0.75 - hit_rate) ** 2), rel=1e-3)
