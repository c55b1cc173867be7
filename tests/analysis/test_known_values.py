"""Statistics against R, SciPy or their definitions, for those whose other tests need reference data or check
only a verdict."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from recognition_data import trials
from scipy import optimize, stats
from scipy.spatial.distance import cdist, pdist, squareform

from facespace.analysis.dataset import Dataset
from facespace.analysis.face_space.confusions import Confusions
from facespace.analysis.face_space.gcm_fits import Modelling, errors_follow_distance, fit_checks
from facespace.analysis.face_space.pairs import Ratings, cluster_contrasts, means_by_face, square
from facespace.analysis.face_space.scaling import centrality, derive_space, distance_contrasts, separating
from facespace.analysis.models.gcm import fit_gcm
from facespace.analysis.models.indscal import fit_indscal
from facespace.analysis.models.mds import fit_mds
from facespace.analysis.models.pca import congruence, sphericity
from facespace.analysis.models.raters import adjusted_means, reliability_of_means
from facespace.analysis.models.roc import fit_roc, operating_points, rating_counts
from facespace.analysis.models.signal_detection import by_face
from facespace.analysis.network.effects import three_effects
from facespace.analysis.network.histories import Pool, history_sizes
from facespace.analysis.recognition.by_face import order_effects
from facespace.analysis.recognition.chance import below_chance
from facespace.analysis.recognition.comparisons import compare
from facespace.analysis.screening.load import load_batch
from facespace.protocols.analysis_options import FaceSpaceOptions, NetworkOptions

GROUPS = pd.Series([*"AAAABBBB"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def d_prime(rows):
    rates = rows.groupby("studied")["said_old"].agg(lambda said: (said.sum() + 0.5) / (len(said) + 1))
    return stats.norm.ppf(rates[True]) - stats.norm.ppf(rates[False])


def test_d_prime_by_face(rng):
    table = trials(rng, 12, 8)
    expected = {face: d_prime(rows) for face, rows in table.groupby("face")}
    assert by_face(table).set_index("face")["d_prime"].to_dict() == approx(expected)


def test_the_effect_of_block_order_is_the_anova_of_each_persons_advantage(rng):
    table = trials(rng, 12, 40)
    scores = table.groupby(["block_order", "participant", "face_group"]).apply(d_prime).unstack()
    expected = stats.f_oneway(*(each for _, each in (scores["A"] - scores["B"]).groupby("block_order")))
    found = order_effects(compare(table)[0][0])["block_order", "advantage"]
    assert (found.f, found.p) == approx(tuple(expected))


def test_the_roc_of_noisy_ratings_is_their_likeliest_binormal_model(rng):
    table = trials(rng, 1, 400).query("face_group == 'A'")
    new, old = pd.crosstab(table["studied"], table["response"]).to_numpy()

    def cost(values):
        mu, sigma, *criteria = values
        edges = [np.inf, *criteria, -np.inf]
        return -np.vdot([old, new], np.log(-np.diff(stats.norm.cdf(edges, [[mu], [0]], [[sigma], [1]]))))

    best = optimize.minimize(cost, [1, 1, 1.5, 1, 0.5, 0, -0.5], method="Nelder-Mead", tol=1e-5)
    counts = rating_counts(table)
    assert operating_points(counts[0])[0, 1:] == approx(old.cumsum() / old.sum())
    found = fit_roc(*counts).iloc[0][["mu", "sigma", "log_likelihood"]]
    assert found.tolist() == approx([*best.x[:2], -best.fun], abs=1e-3)


@pytest.mark.parametrize("hits", [42, 43])
def test_below_chance_is_the_test_of_two_proportions(hits):
    said_old = 1.0 * np.r_[np.arange(100) < hits, np.arange(100) < 56]
    table = pd.DataFrame({"observer_group": "A", "studied": np.arange(200) < 100, "said_old": said_old})
    p = stats.chi2_contingency([[hits, 100 - hits], [56, 44]], correction=False).pvalue
    assert bool(below_chance(Dataset({"recognition": table}))) == (p < 0.05) == (hits == 42)


@pytest.mark.parametrize("right", [16, 17])
def test_a_session_is_above_chance_by_the_binomial_test(tmp_path, right):
    table = pd.DataFrame(
        {"participant": "1", "task": "choice", "face_group": [*"AB" * 20], "alternatives": 4}
    )
    table.assign(correct=1 * (np.arange(40) < right)).to_csv(tmp_path / "choices.csv", index=False)
    p = stats.binomtest(right, 40, 1 / 4, "greater").pvalue
    assert bool(load_batch([tmp_path], None).statuses[0].flags) == (p > 0.025) == (right == 16)


def test_raters_who_share_the_faces_get_least_squares_means_and_a_stepped_down_alpha(rng):
    scores = rng.normal(size=(30, 1)) + rng.normal(size=4) + rng.normal(size=(30, 4))
    scores[np.arange(30), np.arange(30) % 4] = np.nan
    face, rater = np.nonzero(np.isfinite(scores))
    fitted = np.linalg.lstsq(np.hstack([np.eye(30)[face], np.eye(4)[rater]]), scores[face, rater])[0]
    assert adjusted_means(scores) == approx(fitted[:30] + fitted[30:].mean())
    covariance = pd.DataFrame(scores).cov().to_numpy()
    single = covariance[np.triu_indices(4, 1)].mean() / covariance.diagonal().mean()
    assert reliability_of_means(scores) == approx(3 * single / (1 + 2 * single))


def test_sphericity_and_congruence(rng):
    table = pd.DataFrame(rng.normal(size=(25, 4)))
    bartlett = -(25 - 1 - (2 * 4 + 5) / 6) * np.log(np.linalg.det(table.corr()))
    assert sphericity(table) == approx(stats.chi2.sf(bartlett, 6))
    assert congruence(table, table[::-1]).to_numpy() == approx(1 - cdist(table.T, table.T, "cosine"))


@pytest.mark.parametrize(("dimensions", "stress"), [(2, 0.1245717), (3, 0.0704825)])
def test_ordinal_mds_with_ties_reaches_the_stress_of_monomds(dimensions, stress):
    """R: the best of 200 starts of vegan::monoMDS."""
    a, b = np.triu_indices(10, 1)
    matrix = squareform(b - a + (7 * a**2 + 3 * b**3) % 11 / 2)
    assert fit_mds(matrix, dimensions, starts=100).stress == approx(stress, abs=1e-5)


def test_each_raters_fit_in_indscal_is_the_r2_of_their_weighted_distances(rng):
    values = pdist(rng.normal(size=(8, 2))) + rng.normal(0, 0.4, (4, 28))
    fit = fit_indscal(values, 2)
    distances = [pdist(fit.coordinates, w=weights) for weights in fit.weights]
    assert fit.r2 == approx(stats.pearsonr(values, distances, axis=1).statistic ** 2)


def test_the_2004_papers_three_t_tests_and_the_distances_within_groups(rng):
    values = rng.random(28)
    matrix, own, other = squareform(values), slice(4), slice(4, None)
    own_own, other_other = (matrix[group, group].sum(axis=1) / 3 for group in (own, other))
    own_other, other_own = matrix[own, other].mean(axis=1), matrix[other, own].mean(axis=1)
    pairs = (own_own, other_other), (own_own, own_other), (other_other, other_own)
    found = cluster_contrasts(means_by_face(square(values, GROUPS.index), GROUPS), GROUPS, "A", "B")
    assert [each.test.t for each in found] == approx([stats.ttest_ind(*pair).statistic for pair in pairs])

    ratings = Ratings(pd.RangeIndex(1), GROUPS, values[None], 1)
    space = derive_space(ratings, FaceSpaceOptions(dimensions=2, starts=1))
    (both, *_), _ = distance_contrasts(space, [], "A", "B")
    assert [both.first, both.second] == approx([pdist(space.fit.coordinates[g]).mean() for g in (own, other)])


def test_the_separating_dimension_and_each_faces_distance_from_its_centre(rng):
    points = pd.DataFrame(rng.normal(size=(8, 3)), columns=[1, 2, 3])
    points.loc[4:, 2] += 3
    dimension, found = separating(points, GROUPS)
    r, p = stats.pearsonr(points[2], 1.0 * (GROUPS == "B"))
    assert (dimension, found.estimate, found.p) == approx((2, r**2, 3 * p))
    apart = cdist(points[:4], [points[:4].mean()])[:, 0]
    central = centrality(points, GROUPS)[:4]
    assert central["distance_from_centre"].tolist() == approx(apart)
    assert central["rank"].tolist() == stats.rankdata(apart).tolist()


def test_errors_against_distance_and_the_fit_of_the_gcm_and_of_groups_alone(rng):
    points, counts = rng.normal(size=(8, 2)), rng.integers(1, 9, (8, 8)) + 20 * np.eye(8)
    observed, wrong = counts / counts.sum(axis=1, keepdims=True), ~np.eye(8, dtype=bool)
    kinds = np.add.outer(GROUPS.to_numpy(str), GROUPS.to_numpy(str))[wrong]
    fit = fit_gcm(points, counts)
    model = Modelling(
        Confusions(pd.RangeIndex(1), GROUPS, counts[None]), pd.DataFrame(points), "sse", fit, {}
    )

    def beyond_groups(matrix):
        return matrix[wrong] - (kinds[:, None] == kinds) @ matrix[wrong] / (kinds[:, None] == kinds).sum(
            axis=1
        )

    errors, nearness = beyond_groups(observed), -squareform(pdist(points))
    orders = ([*a, *b] for a, b in product(permutations(range(4)), permutations(range(4, 8))))
    every = np.array([np.corrcoef(errors, beyond_groups(nearness[np.ix_(o, o)]))[0, 1] for o in orders])
    found = errors_follow_distance(model, rng)
    assert found.estimate == approx(every[0]) and found.p == approx((every >= every[0]).mean(), abs=0.06)

    checks = fit_checks(model, rng).iloc[1]
    assert checks["baseline_r2"] == approx(1 - errors.var() / observed[wrong].var())
    assert checks["gcm_r2"] == approx(
        np.corrcoef(fit.predicted.to_numpy()[wrong], observed[wrong])[0, 1] ** 2
    )


def test_the_networks_recall_of_faces_that_are_equally_alike(rng):
    """Derived. Each face is a shared pattern plus one of its own, so any two have a cosine of 1/2.

    A memory of n recalls every novel face as the sum of the n, with a cosine of sqrt(n / (2 (n + 1))).
    """
    vectors, group = np.column_stack([np.ones(40), np.eye(40)]), np.repeat(["A", "B"], 20)
    pool = Pool(pd.RangeIndex(40), group, np.full(40, "male"), vectors, vectors)
    n = sum(history_sizes(pool.counts, "A", NetworkOptions()).values())
    found = three_effects(pool, "A", NetworkOptions(), rng).set_index("measure")
    for measure, expected in ("cosine", (n / (2 * (n + 1))) ** 0.5), ("similarity", 1):
        assert found.loc[measure, ["majority_mean", "minority_mean"]].tolist() == approx([expected] * 2)
