"""Expected stresses are from R's vegan::monoMDS (best of 100 starts), or derived in the test."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, isotonic_regression
from scipy.spatial.distance import pdist, squareform

from facespace.analysis.models.indscal import fit_indscal
from facespace.analysis.models.lbfgs import descend
from facespace.analysis.models.mds import Stress, fit_mds
from facespace.common.errors import FacespaceError

LEVELS, LOSSES = ("ordinal", "interval", "ratio"), ("stress-1", "s-stress")
seeds = st.integers(0, 2**32)


def ordinal_stress(dissimilarities, distances):
    """Kruskal's formula with primary ties, written out."""
    known = ~np.isnan(dissimilarities)
    ordered = distances[known][np.lexsort((distances[known], dissimilarities[known]))]
    return np.sqrt(((ordered - isotonic_regression(ordered).x) ** 2).sum() / (ordered**2).sum())


@pytest.mark.parametrize(
    ("name", "dimensions", "stress"),
    [("ekman", 2, 0.023103), ("ekman", 3, 0.012444), ("morse", 2, 0.180709), ("morse", 3, 0.123723)],
)
def test_classic_data_reach_the_stress_of_monomds(reference, name, dimensions, stress):
    table = pd.read_csv(reference / "similarity" / f"{name}.csv", index_col=0)
    table = 1 - table if name == "ekman" else table
    for matrix in (table, table.to_numpy()):
        fit = fit_mds(matrix, dimensions)
        assert fit.stress == pytest.approx(stress, abs=1e-5)
        assert fit.converged
        assert not fit.degenerate


@given(seeds, st.integers(5, 12), st.integers(1, 3), st.sampled_from(LOSSES))
def test_stress_is_that_of_the_coordinates_with_ties_zeros_and_gaps(seed, faces, dimensions, loss):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 5, faces * (faces - 1) // 2).astype(float)
    values[:2] = np.nan, 3
    fit = fit_mds(squareform(values), dimensions, starts=2, loss=loss)
    points = fit.coordinates.to_numpy()
    assert fit.stress == pytest.approx(ordinal_stress(values, pdist(points)), abs=1e-9)
    assert fit.s_stress == pytest.approx(ordinal_stress(values, pdist(points) ** 2), abs=1e-9)
    assert points.mean(axis=0) == pytest.approx(0, abs=1e-7)
    assert (points**2).mean() == pytest.approx(1)
    products = points.T @ points
    assert products == pytest.approx(np.diag(np.sort(products.diagonal())[::-1]), abs=1e-7)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("level", "distort"), [("ordinal", np.exp), ("interval", lambda d: 3 * d - 9), ("ratio", lambda d: 3 * d)]
)
def test_each_level_undoes_its_distortion_with_pairs_missing(level, distort, loss):
    rng = np.random.default_rng(1)
    truth = pdist(rng.normal(size=(25, 3)))
    values = np.where(rng.random(len(truth)) < 0.25, np.nan, distort(truth))
    fit = fit_mds(squareform(values), 3, level, loss=loss)
    assert np.corrcoef(pdist(fit.coordinates), truth)[0, 1] > 0.999
    assert fit.s_stress < 1e-4
    assert fit.rsq > 0.9999


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("level", LEVELS)
def test_the_gradient_matches_finite_differences(level, loss):
    rng = np.random.default_rng(2)
    points = rng.normal(size=(7, 2))
    stress = Stress(np.rint(pdist(points) + rng.random(21)), level, loss)
    numerical = approx_fprime(points.ravel(), lambda flat: stress.squared(flat.reshape(7, 2))[0])
    assert stress.squared(points)[1].ravel() == pytest.approx(numerical, abs=1e-6)


def test_each_loss_is_the_one_minimised():
    matrix = squareform(np.random.default_rng(3).random(66))
    first, second = (fit_mds(matrix, 2, loss=loss) for loss in LOSSES)
    assert first.stress < second.stress
    assert second.s_stress < first.s_stress


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("values", [[0, 1, 1], [1, 1, 1], [1, 1, 2]])
def test_three_faces_with_zeros_and_ties_fit_exactly(values, level):
    fit = fit_mds(squareform(values), 2, level)
    distances = pdist(fit.coordinates)
    assert distances / distances.max() == pytest.approx(np.divide(values, max(values)), abs=1e-5)
    assert fit.stress < 1e-6


def test_rows_and_columns_are_matched_by_label():
    rng = np.random.default_rng(4)
    labels = list("abcdefghijkl")
    table = pd.DataFrame(squareform(rng.random(66)), labels, labels)
    shuffled = table.loc[rng.permutation(labels), rng.permutation(labels)]
    expected = fit_mds(table, 2).coordinates
    pd.testing.assert_frame_equal(fit_mds(shuffled, 2).coordinates.loc[labels], expected, atol=1e-3)
    lower = table.where(np.tri(12, k=-1, dtype=bool))
    pd.testing.assert_frame_equal(fit_mds(lower, 2).coordinates, expected)


def test_collapsed_clusters_are_called_degenerate_and_true_ones_are_not():
    rng = np.random.default_rng(5)
    points = rng.normal(size=(30, 5))
    points[15:, 0] += 15
    matrix = squareform(pdist(points) + rng.normal(0, 0.2, 435))
    assert fit_mds(matrix, 3).degenerate
    assert not fit_mds(matrix, 3, "interval").degenerate
    assert not fit_mds(squareform(pdist(points)), 5).degenerate


def test_descent_that_is_cut_short_says_so():
    def valley(x):
        return float((x**4).sum()) + 1, 4 * x**3

    assert not descend(valley, np.array([3.0, -1]), 1e-9, steps=2)[2]
    assert descend(valley, np.array([3.0, -1]), 1e-9)[2]


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (np.ones((3, 4)), {}, "3 x 4"),
        (np.ones((4, 4)), {}, "dimensions is 6"),
        (np.ones((4, 4)), {"level": "ordnal"}, "Did you mean 'ordinal'"),
        (np.ones((4, 4)), {"dimensions": 2, "starts": 0}, "starts is 0"),
        (np.zeros((4, 4)), {"dimensions": 2}, "Every dissimilarity is 0"),
        (-np.ones((4, 4)), {"dimensions": 2, "level": "ratio"}, "is -1"),
        (np.full((4, 4), np.inf), {}, "infinite"),
        ([["a", "b"], ["c", "d"]], {}, "only numbers"),
        (squareform([1, 2, np.nan, 1, np.nan, np.nan]), {"dimensions": 1}, "No pair links 3"),
        (pd.DataFrame(np.ones((3, 3)), list("abc"), list("abd")), {}, "c, d"),
        (pd.DataFrame(np.ones((3, 3)), list("aab"), list("aab")), {}, "a twice"),
    ],
)
def test_mistakes_are_named(matrix, options, message):
    with pytest.raises(FacespaceError, match=message):
        fit_mds(matrix, **options)


def test_indscal_recovers_weights_whatever_each_raters_scale_and_missing_pairs():
    rng = np.random.default_rng(6)
    points = rng.normal(size=(20, 3))
    points /= points.std(axis=0)
    weights = rng.dirichlet([6, 3, 1.5], 10)
    values = np.array([rng.normal() + rng.uniform(1, 3) * pdist(points * each**0.5) for each in weights])
    values[rng.random(values.shape) < 0.3] = np.nan
    fit = fit_indscal(np.vstack([values, np.ones(190)]), 3)
    assert fit.raters.tolist() == list(range(10))  # not the one who pressed one key
    assert fit.weights == pytest.approx(weights, abs=1e-3)
    assert fit.r2 == pytest.approx(1)
    assert fit.converged


def test_indscal_finds_helms_colour_deficient_observers(reference):
    """Those who are red-green deficient should give one dimension less weight than anyone else does."""
    helm = pd.read_csv(reference / "similarity" / "helm.csv")
    subjects = helm["subject"].unique()
    values = helm["dissimilarity"].to_numpy().reshape(len(subjects), -1)
    fit = fit_indscal(values, 2)
    deficient = np.array([name.startswith("CD") for name in subjects])
    assert fit.weights[deficient, 1].mean() < fit.weights[~deficient, 1].min()
    for given_values, weights, r2 in zip(values, fit.weights, fit.r2, strict=True):
        assert r2 == pytest.approx(np.corrcoef(given_values, pdist(fit.coordinates, w=weights))[0, 1] ** 2)


@pytest.mark.parametrize(
    ("dimensions", "distances"), [(1, [1, 1, 1, 2, 2, 3]), (2, [1, 1, 1, 1, 2**0.5, 2**0.5])]
)
def test_four_equidistant_faces_become_an_even_row_or_a_square(dimensions, distances):
    """Derived: every disparity is the mean distance, so stress-1 is the SD over the root mean square."""
    fit = fit_mds(1 - np.eye(4), dimensions, "ratio")
    assert fit.stress == pytest.approx(np.std(distances) / np.mean(np.square(distances)) ** 0.5, abs=1e-6)
