"""The statistics of the model comparison."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from scipy.stats import pearsonr, ttest_1samp

from facespace.analysis.models.gcm import fit_gcm
from facespace.analysis.representations.agreement import Predictions, agreement, averaged, noise_ceiling
from facespace.analysis.representations.predictions import held_out_gcm
from facespace.analysis.stats.multiple import holm

seeds = st.integers(0, 2**32 - 1)


def pairs(faces):
    return np.array(np.triu_indices(faces, 1))


def test_correlations_and_ceilings_are_rsatoolboxs():
    """The values are from rsatoolbox 1.0.0, as `python benchmarks/models.py` prints them."""
    rng = np.random.default_rng(20)
    predicted = np.array([pdist(rng.normal(size=(12, 6))) for _ in range(3)])
    observed = predicted[0] + rng.normal(size=(5, 66))
    found = agreement(Predictions(observed, predicted[:, None], pairs(12)), rng)
    means = [found.test(weights).difference for weights in np.eye(3)]
    assert_allclose(means, [0.742014313, 0.042421651, -0.093352281], atol=1e-8)
    assert_allclose(found.ceilings, [0.68583983, 0.805423622], atol=1e-8)


@given(seeds, st.sampled_from([9, 70]))
def test_a_resample_is_the_matrix_of_the_drawn_faces_without_their_copies(seed, faces):
    rng = np.random.default_rng(seed)
    observed, predicted = rng.normal(5, size=(2, 2, faces * (faces - 1) // 2))
    observed[rng.random(observed.shape) < 0.1] = np.nan
    drawn = np.r_[0:6, rng.integers(faces, size=faces)]
    found = Predictions(observed, predicted[None], pairs(faces)).correlations(
        np.bincount(drawn, minlength=faces)[None]
    )
    for r, *rows in zip(found[0, 0], observed, predicted, strict=True):
        y, x = (squareform(row, checks=False)[drawn[:, None], drawn] for row in rows)
        kept = (drawn[:, None] != drawn) & np.isfinite(y)
        assert r == pytest.approx(pearsonr(x[kept], y[kept])[0])


def test_the_ceiling_with_missing_answers_is_that_of_pandas():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(30, 1)) + rng.normal(size=(30, 4))).mask(rng.random((30, 4)) < 0.4)
    z = (table - table.mean()) / table.std(ddof=0)
    expected = [[z[n].corr(z.drop(columns=n).mean(axis=1)) for n in z], z.corrwith(z.mean(axis=1))]
    assert_allclose(noise_ceiling(table.to_numpy().T), expected)


def test_people_whose_answers_never_vary_have_no_correlation():
    observed = np.array([[1, 1, 1, 1], [1, 0, np.nan, np.nan], [np.nan] * 4, [0, 0, 1, 1]])
    found = agreement(
        Predictions(observed, np.arange(4.0)[None, None], np.arange(4)[None]), np.random.default_rng(0)
    )
    assert found.people.tolist() == [False, False, False, True]
    assert np.isnan(found.test(np.ones(1)).p) and np.isnan(found.ceilings).all()


def test_intervals_cover_the_truth_for_new_people_and_new_faces():
    """Derived: with answer = a x + face + noise, all standard normal, r = a / sqrt(a^2 + 2)."""
    rng, covered, by_people = np.random.default_rng(0), [], []
    for _ in range(300):
        parts = []
        for x, face in rng.normal(size=(2, 2, 30)):
            observed = 0.4 * x + face + rng.normal(size=(12, 30))
            parts.append(agreement(Predictions(observed, x[None, None], np.arange(30)[None]), rng, 100))
        found, truth = averaged(parts), 0.4 / np.sqrt(2.16)
        low, high = found.test(np.ones(1)).ci
        covered.append(low < truth < high)
        by_people.append(ttest_1samp(found.r[0], truth).pvalue > 0.05)
    assert 0.91 < np.mean(covered) < 0.985
    assert np.mean(by_people) < 0.7


def test_each_persons_gcm_is_fitted_to_the_others():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(7, 1))
    apart = squareform(pdist(points))
    chances = np.exp(-np.array([1, 2, 9])[:, None, None] * apart)
    counts = rng.multinomial(200, chances / chances.sum(axis=2, keepdims=True)).astype(float)
    for person, predicted in enumerate(held_out_gcm(1000 * apart, counts)):
        others = np.delete(counts, person, axis=0).sum(axis=0)
        assert_allclose(predicted, fit_gcm(points, others, "likelihood").predicted, atol=0.01)


def test_holm_is_rs():
    """p.adjust(c(.02, .001, NA, .04, .6, .021), "holm")"""
    assert_allclose(holm([0.02, 0.001, np.nan, 0.04, 0.6, 0.021]), [0.08, 0.005, np.nan, 0.08, 0.6, 0.08])
