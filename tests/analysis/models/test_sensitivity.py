"""ROC areas and pooled scores, against pairs counted one by one, the binormal formula and a jackknife."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from recognition_data import simulate
from scipy.stats import norm

from facespace.analysis.models.sensitivity import Tally, d_a, fitted_area, observed_area, pooled
from facespace.analysis.recognition.comparisons import RATES
from facespace.analysis.stats.contrasts import BOTH, Contrast, over_people_and_faces, within_faces_df

STUDIED, FIRST = np.arange(40) % 2 == 0, np.arange(40) < 16


def binormal_counts(mu, sigma, criteria):
    edges = np.array([np.inf, *criteria, -np.inf])
    return -1e6 * np.diff([norm.cdf(edges, mu, sigma), norm.cdf(edges)])


@given(st.integers(0, 2**32))
def test_the_observed_area_and_its_placements_are_those_of_every_pair(seed):
    ratings = np.random.default_rng(seed).integers(0, 5, 40).astype(float)
    ratings[3] = np.nan
    found = observed_area(Tally.of(ratings[None], 5, STUDIED[None], FIRST))
    for area, sign, faces in zip(found.means, (1, -1), (FIRST, ~FIRST), strict=True):
        old, new = (faces & kind & ~np.isnan(ratings) for kind in (STUDIED, ~STUDIED))
        right = (1 + np.sign(ratings[new] - ratings[old, None])) / 2
        assert area == approx(right.mean())
        for cell, placements in ((old, right.mean(axis=1)), (new, right.mean(axis=0))):
            scale = np.sqrt(cell.sum() * (cell.sum() - 1.5))
            assert found.effects.deviations[0, cell] == approx(sign * (placements - area) / scale)
    assert found.effects.deviations[0, 3] == 0


@given(st.floats(-1, 2.5), st.floats(0.7, 1.6), st.floats(-0.5, 1), st.floats(0.1, 0.7))
def test_the_fitted_area_is_the_true_one_wherever_the_criteria_lie(mu, sigma, bias, spacing):
    counts = binormal_counts(mu, sigma, bias + spacing * np.arange(2, -3, -1))
    assert fitted_area(counts) == approx(norm.cdf(mu / np.hypot(1, sigma)), abs=1e-3)


@pytest.mark.parametrize("counts", [[[9, 0, 3], [2, 0, 8]], [[9, 3, 0], [0, 0, 8]], [[0, 0, 0], [1, 2, 3]]])
def test_one_point_fixes_no_line(counts):
    assert np.isnan(fitted_area(np.array(counts, float)))


@given(st.floats(-1, 1.5))
def test_with_the_true_spread_d_a_does_not_follow_the_criterion(criterion):
    counts = binormal_counts(1.2, 1.25, [criterion])
    assert d_a(counts, old_sd=1.25) == approx(1.2 / np.sqrt((1 + 1.25**2) / 2), abs=1e-4)


@pytest.mark.parametrize(("statistic", "points"), [(fitted_area, 6), (d_a, 2)])
def test_pooled_values_are_the_jackknifes_pseudo_values(statistic, points):
    evidence = np.random.default_rng(0).normal(STUDIED * 1.0, 1, (200, 40))
    ratings = np.digitize(-evidence, np.linspace(-2, 1, points + 1)[1:-1]).astype(float)
    tally = Tally.of(ratings, points, np.tile(STUDIED, (200, 1)), FIRST)
    total = tally.counts.sum(axis=0)
    pseudo = (200 * statistic(total) - 199 * statistic(total - tally.counts)) @ [1, -1]
    assert pooled(statistic, tally).effects.values == approx(pseudo, abs=0.1 * pseudo.std())


def test_a_pooled_rate_has_the_variance_of_clustering_by_people_and_by_faces():
    """Cameron, Gelbach & Miller (2011): by people, plus by faces, less the trial noise that is in both."""
    hit = np.random.default_rng(0).random((30, 4)) < [0.2, 0.5, 0.7, 0.9]
    people, faces = hit.mean(axis=1).var(ddof=1) / 30, hit.mean(axis=0).var(ddof=1) / 4
    noise = hit.var(axis=0, ddof=1).mean() / hit.size
    tally = Tally.of(np.tile(1.0 - hit, 2), 2, np.tile(np.arange(8) < 4, (30, 1)), np.full(8, True))
    effects = pooled(lambda counts: counts[..., 0, 0] / counts[..., 0, :].sum(axis=-1), tally).effects
    assert over_people_and_faces(effects).se ** 2 == approx(people + faces - noise, rel=1e-4)


@pytest.mark.parametrize("lists", [1, 6])
def test_four_faces_a_group_seldom_give_a_false_advantage(lists):
    """5%, within three Monte Carlo standard errors."""
    rng, p = np.random.default_rng(1994), []
    for _ in range(1500):
        evidence, studied, own = simulate(rng, 24, 8, lists=lists)
        test = over_people_and_faces(pooled(d_a, Tally.of(1.0 * (evidence < 0), 2, studied, own)).effects)
        p.append(within_faces_df(Contrast("", "", BOTH, 0, 0, test), 8, RATES).test.p)
    assert np.mean(np.less(p, 0.05)) < 0.067
