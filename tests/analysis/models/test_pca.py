from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linear_sum_assignment

from facespace.analysis.models.canonical import canonical_correlation
from facespace.analysis.models.pca import principal_components, resample_loadings, varimax
from facespace.analysis.published import otoole1994 as paper
from facespace.common.errors import FacespaceError
from facespace.data.tables import read_table

seeds = st.integers(0, 2**32 - 1)


def matched(found, expected):
    """`found` in the order and signs of `expected`."""
    found = np.asarray(found)
    products = np.asarray(expected).T @ found
    rows, columns = linear_sum_assignment(-abs(products))
    return found[:, columns] * np.sign(products[rows, columns])


def spun(loadings, rng):
    return loadings @ np.linalg.qr(rng.normal(size=(loadings.shape[1],) * 2))[0]


def correlated(rng, faces=60, variables=7):
    values = rng.normal(size=(faces, 3)) @ rng.normal(size=(3, variables)) + rng.normal(
        size=(faces, variables)
    )
    return pd.DataFrame(values, [f"face {n}" for n in range(faces)], list("abcdefg")[:variables])


@pytest.fixture(scope="module")
def traits(reference):
    table = read_table(reference / "ratings" / "oosterhof2008.xls", ["attractive"])
    return table.loc[:, "attractive":"dominant"].astype(float)


@pytest.mark.parametrize("published", paper.LOADINGS, ids=["5A", "5B"])
def test_published_tables_come_back_from_random_rotations(published):
    rng = np.random.default_rng(0)
    for _ in range(100):
        assert_allclose(matched(varimax(spun(published, rng)), published), published, atol=0.015)


def test_published_tables_have_the_printed_shares_of_variance():
    for table, printed in zip(paper.LOADINGS, ([0.23, 0.18, 0.20, 0.15], [0.18, 0.19, 0.29]), strict=True):
        assert_allclose((table**2).mean(), printed, atol=0.01)


@pytest.mark.parametrize("name", ["IDS_2", "WJIV_3_5"])
def test_varimax_matches_spss(reference, name):
    unrotated, spss = (
        pd.read_csv(reference / "ratings" / f"{name}_{kind}.csv") for kind in ("unrotated", "spss_varimax")
    )
    assert_allclose(matched(varimax(unrotated), spss), spss, atol=0.002)


@given(seeds, st.integers(1, 5))
def test_varimax_keeps_the_model_and_no_further_turn_improves_it(seed, components):
    loadings = np.random.default_rng(seed).normal(size=(9, components))
    rotated = varimax(loadings)
    assert_allclose(rotated @ rotated.T, loadings @ loadings.T, atol=1e-10)
    unit = rotated / np.linalg.norm(rotated, axis=1, keepdims=True)
    for pair in combinations(range(components), 2):
        turned = (unit[:, pair] @ [1, 1j])[:, None] * np.exp(1j * np.linspace(0, 1.5, 200))
        criterion = (turned.real**2).var(axis=0) + (turned.imag**2).var(axis=0)
        assert criterion.argmax() == 0


def test_varimax_keeps_labels_and_a_row_of_zeros():
    rotated = varimax(pd.DataFrame([[0.6, 0.6], [0, 0], [0.4, -0.4]], list("xyz")))
    assert_allclose(rotated.loc[["x", "y", "z"]], np.sqrt([[0.72, 0], [0, 0], [0, 0.32]]), atol=1e-9)


def test_components_match_oosterhof_and_todorov_and_r(traits, reference):
    result = principal_components(traits)
    assert_allclose(result.unrotated_variance[:2], [0.6331, 0.1826], atol=5e-5)
    published = [[0.941, 0.060], [0.244, 0.929]]
    assert_allclose(result.unrotated.loc[["trustworthy", "dominant"]].abs(), published, atol=0.001)
    from_r = pd.read_csv(reference / "expected" / "oosterhof2008_varimax.csv", index_col=0)
    assert_allclose(matched(result.loadings, from_r), from_r, atol=1e-4)


@given(seeds)
def test_scores_are_uncorrelated_z_scores_that_correlate_as_the_loadings(seed):
    table = correlated(np.random.default_rng(seed))
    result = principal_components(table)
    assert_allclose(result.scores.cov(), np.eye(result.scores.shape[1]), atol=1e-9)
    assert_allclose(np.corrcoef(table.T, result.scores.T)[:7, 7:], result.loadings, atol=1e-9)
    assert result.variance.sum() == pytest.approx(result.unrotated_variance[lambda share: share > 0.1].sum())


@given(seeds)
def test_components_do_not_depend_on_order_or_units(seed):
    rng = np.random.default_rng(seed)
    table = correlated(rng)
    shuffled = table.iloc[rng.permutation(60), rng.permutation(7)] * rng.uniform(0.1, 50, 7) + 9
    first, second = principal_components(table), principal_components(shuffled)
    assert_allclose(second.loadings.loc[table.columns], first.loadings, atol=1e-7)
    assert_allclose(second.scores.loc[table.index], first.scores, atol=1e-7)


def test_each_resample_is_the_aligned_solution_of_resampled_rows():
    table = correlated(np.random.default_rng(2)).sort_index()
    solution = principal_components(table, keep=3).loadings * [1, -1, 1]
    resampled = resample_loadings(table[::-1], solution, 20, np.random.default_rng(3))
    rng = np.random.default_rng(3)
    for found in resampled:
        alone = principal_components(table.iloc[rng.integers(60, size=60)], keep=3).loadings
        assert_allclose(found, matched(alone, solution), atol=1e-3)


def test_a_variable_that_is_constant_in_some_resamples_gives_no_nan():
    table = correlated(np.random.default_rng(0), 20, 4).assign(rare=[1] + [0] * 19)
    resampled = resample_loadings(table, principal_components(table).loadings, 50, np.random.default_rng(0))
    assert np.isfinite(resampled).all()
    assert np.isclose(resampled[:, -1], 0).all(axis=1).any()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(c=0.1), "same value of c"),
        (lambda table: table.head(7), "at least 8 with complete data, not 7"),
        (lambda table: table.assign(sex="f"), "'sex' is missing or not a number"),
        (lambda table: table.assign(b=table["b"].drop("face 3")), "'b' is missing .* rows face 3"),
        (lambda table: np.random.default_rng(0).normal(size=(900, 40)), "Lower keep_above"),
    ],
)
def test_components_name_what_is_wrong(spoil, message):
    with pytest.raises(FacespaceError, match=message):
        principal_components(spoil(correlated(np.random.default_rng(0))))


def test_canonical_correlation_matches_r(traits):
    x = traits[["attractive", "weird", "unhappy"]]
    result = canonical_correlation(
        x, traits[["caring", "intelligent", "confident", "trustworthy", "dominant"]]
    )
    assert_allclose(result.correlations, [0.947842, 0.514904, 0.417319], atol=1e-6)
    assert result.tests.loc[1, "wilks"] == pytest.approx(0.061658, abs=1e-6)
    assert_allclose(result.tests.loc[1, ["f", "df1", "df2"]], [18.658, 15, 160.514], atol=1e-3)
    # With one variate of x left, Rao's F is that of a regression with n - 5 - 1 residual df.
    last = 0.417319**2
    assert_allclose(result.tests.loc[3, ["f", "df1", "df2"]], [last / (1 - last) * 20, 3, 60], atol=1e-3)


def test_canonical_correlation_with_one_variable_is_multiple_regression():
    table = correlated(np.random.default_rng(0))
    design = table[["b", "c"]].assign(intercept=1)
    fitted = design @ np.linalg.lstsq(design, table["a"])[0]
    r = fitted.corr(table["a"])
    result = canonical_correlation(table["a"], table[["b", "c"]])
    assert_allclose(result.correlations, r)
    assert_allclose(result.tests["f"], r**2 / (1 - r**2) * 57 / 2)
    assert_allclose(result.y_loadings[1], table[["b", "c"]].corrwith(fitted))


def test_wilks_test_rejects_one_in_twenty_when_nothing_is_related():
    rng = np.random.default_rng(0)
    p = [
        canonical_correlation(*np.hsplit(rng.normal(size=(30, 9)), [4])).tests.loc[1, "p"]
        for _ in range(1000)
    ]
    assert 0.03 < np.mean(np.less(p, 0.05)) < 0.07  # three standard errors


@given(seeds)
def test_canonical_correlation_matches_rows_by_label_in_any_order(seed):
    rng = np.random.default_rng(seed)
    table = correlated(rng)
    first = canonical_correlation(table[list("abc")], table[list("defg")])
    second = canonical_correlation(table[list("cab")], table[list("gfde")].iloc[rng.permutation(60)])
    assert_allclose(second.tests, first.tests, atol=1e-9)
    assert_allclose(second.y_loadings.sort_index(), first.y_loadings, atol=1e-8)


def test_a_nearly_collinear_set_gives_what_its_span_gives():
    table = correlated(np.random.default_rng(0))
    near = table[["d", "e"]].assign(f=table["d"] - table["e"] + 1e-5 * table["f"])
    results = [canonical_correlation(table[list("abc")], y).correlations for y in (near, table[list("def")])]
    assert_allclose(*results, atol=1e-8)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x, y: (x, y.assign(g=y["d"] - 2 * y["f"])), "collinear: d, f, g\\."),
        (lambda x, y: (x, y.assign(copy=x["b"])), "collinear: b, copy\\."),
        (lambda x, y: (x.assign(a=1), y), "same value of a"),
        (lambda x, y: (x.head(8), y.head(8)), "at least 9"),
        (lambda x, y: (x, y.drop("face 5")), "Rows face 5 are not"),
        (lambda x, y: (x.to_numpy(), y.to_numpy()[1:]), "60 rows and y has 59"),
    ],
)
def test_canonical_correlation_names_what_is_wrong(spoil, message):
    table = correlated(np.random.default_rng(0))
    with pytest.raises(FacespaceError, match=message):
        canonical_correlation(*spoil(table[list("abc")], table[list("defg")]))


def with_correlations(matrix, rows):
    """A table whose sample correlations are exactly these."""
    noise = np.random.default_rng(0).normal(size=(rows, len(matrix)))
    return pd.DataFrame(np.linalg.qr(noise - noise.mean(axis=0))[0] @ np.linalg.cholesky(matrix).T)


def test_equal_correlations_give_one_component_of_known_size():
    """Derived: p variables that all correlate r have one eigenvalue of 1 + (p - 1) r, and the rest 1 - r."""
    components = principal_components(with_correlations(0.6 + 0.4 * np.eye(5), 40))
    assert components.unrotated_variance.tolist() == pytest.approx([3.4 / 5] + [0.4 / 5] * 4)
    assert components.unrotated.to_numpy() == pytest.approx(np.full((5, 1), (3.4 / 5) ** 0.5))


def test_canonical_correlations_of_mixed_variables_are_those_that_were_mixed():
    """Derived: mixing within a set changes nothing. With two variables in one, Wilks' F is exact."""
    matrix = np.eye(5)
    matrix[[0, 2, 1, 3], [2, 0, 3, 1]] = 0.8, 0.8, 0.3, 0.3
    table, mixing = with_correlations(matrix, 40), np.random.default_rng(1).normal(size=(3, 3))
    first = (table.iloc[:, :2] @ mixing[:2, :2]).add_prefix("x")
    found = canonical_correlation(first, (table.iloc[:, 2:] @ mixing).add_prefix("y"))
    wilks = (1 - 0.8**2) * (1 - 0.3**2)
    assert found.correlations.tolist() == pytest.approx([0.8, 0.3])
    exact = wilks, (wilks**-0.5 - 1) * (40 - 3 - 2) / 3, 2 * 3, 2 * (40 - 3 - 2)
    assert found.tests.iloc[0][["wilks", "f", "df1", "df2"]].tolist() == pytest.approx(exact)
