import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from facespace.analysis.findings import direction
from facespace.analysis.stats.basic import correlation, cronbach_alpha, independent_t, one_way_anova, paired_t
from facespace.analysis.stats.contrasts import Effects, mean_differences, over_people_and_faces
from facespace.analysis.wording import apa, interval
from facespace.common.errors import CannotAnalyseError

# Student's (1908) sleep data. Expected values are from R 4.5.3.
A = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
B = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]


def test_paired_t_matches_r_and_skips_missing_pairs():
    test = paired_t([*B, 9], [*A, np.nan])
    assert (test.t, test.p, *test.ci, test.effect_size) == approx(
        (4.0621276834, 0.0028328902, 0.7001142367, 2.4598857633, 1.2845575626)
    )
    assert f"{apa(test)}, {interval(test)}" == "t(9) = 4.06, p = .003, d = 1.28, 95% CI [0.70, 2.46]"


def test_independent_t_matches_r():
    test = independent_t(B, A[:7])
    assert (test.t, test.p, *test.ci) == approx((1.645953895, 0.120559472, -0.489217357, 3.806360214))


def test_correlation_matches_r():
    test = correlation(A, B)
    assert (test.r, test.p, *test.ci) == approx((0.7951702058, 0.0059649958, 0.3315254742, 0.9494465336))
    assert apa(test) == "r(8) = .80, p = .006"


def test_anova_matches_r():
    test = one_way_anova([*A, *B, np.nan], np.repeat(list("abcd"), [5, 7, 8, 1]))
    assert (test.f, test.df_between, test.df_within, test.p) == approx((5.2226, 2, 17, 0.017055), rel=1e-4)


def test_alpha_with_missing_scores_matches_psych():
    assert cronbach_alpha(np.transpose([A, B, [1, np.nan, 0, -2, 1, 3, np.nan, 1, 2, 2]])) == approx(
        0.885868241
    )


def test_alpha_of_london_raters_matches_psych(reference):
    ratings = pd.read_csv(reference / "ratings/london_attractiveness.csv")
    raters = ratings.pivot(index="face_id", columns="rater_id", values="rating").loc[:, "S0001":"S0022"]
    assert cronbach_alpha(raters) == approx(0.926421, abs=1e-6)


def test_values_that_do_not_vary_give_no_test_and_no_verdict():
    for test in (
        paired_t([0.3, 0.1 + 0.2, 0.3]),
        over_people_and_faces(Effects(np.ones(3), np.zeros((3, 4)))),
    ):
        assert np.isnan(test.p)
        assert direction(test) is None
        assert apa(test) == "no test, as the values do not vary"
    assert np.isnan(correlation([1, 1, 1, 1], A[:4]).p)


def test_too_few_values_are_refused():
    with pytest.raises(CannotAnalyseError, match="at least 2"):
        paired_t([1, np.nan])
    with pytest.raises(CannotAnalyseError, match="at least 4"):
        correlation(A[:3], B[:3])


@given(st.integers(0, 10**6), st.integers(3, 12), st.integers(3, 12))
def test_variance_over_people_and_faces_is_the_quasi_f_denominator(seed, people, faces):
    """Clark (1973): MS(group x people) + MS(faces within groups) - MS(residual), with a floor."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(people, 2, faces)) + rng.normal(size=(2, faces))
    within = scores - scores.mean(axis=2, keepdims=True)
    ms_people = faces / 2 * np.diff(scores.mean(axis=2)).var(ddof=1)
    ms_faces = people * (within.mean(axis=0) ** 2).sum() / (2 * (faces - 1))
    ms_residual = ((within - within.mean(axis=0)) ** 2).sum() / (2 * (faces - 1) * (people - 1))
    test = over_people_and_faces(mean_differences(scores.reshape(people, -1), np.arange(2 * faces) < faces))
    assert test.se**2 == approx(2 * (ms_people + max(0, ms_faces - ms_residual)) / (people * faces))
    if ms_people > ms_residual:
        spread = ms_people**2 / (people - 1) + ms_faces**2 / (2 * faces - 2)
        assert test.df == approx((ms_people + max(0, ms_faces - ms_residual)) ** 2 / spread)
    assert test.difference == approx(scores[:, 0].mean() - scores[:, 1].mean())


def test_face_differences_that_two_groups_share_cancel_between_them():
    """What is left is Welch's test, here from R's t.test(B, A)."""
    shared = np.tile([1.0, -1, 2, -2], (10, 1))
    test = over_people_and_faces(Effects(np.array(B), shared), Effects(np.array(A), shared))
    assert (test.t, test.df) == approx((1.8608, 17.776), rel=1e-4)
