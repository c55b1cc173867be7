import numpy as np
import pytest
from scipy.stats import norm

from facespace.analysis.models.forced_choice import accuracy_at, choice_d_prime


@pytest.mark.parametrize("alternatives", range(2, 9))
def test_d_prime_inverts_the_integral(alternatives):
    for d in -1.5, 0, 0.337, 1, 2.615, 4.5:
        x = np.linspace(-12, 16, 5601)
        right = np.trapezoid(norm.pdf(x - d) * norm.cdf(x) ** (alternatives - 1), x)
        assert accuracy_at(d, alternatives) == pytest.approx(right, abs=1e-9)
        assert choice_d_prime(right * 1e9, 1e9, alternatives) == pytest.approx(d, abs=1e-6)


def test_two_alternatives_have_a_closed_form_and_extreme_scores_stay_finite():
    found = choice_d_prime([76, 0, 100, 0], [100, 100, 100, 0])
    assert found == pytest.approx(2**0.5 * norm.ppf([0.76, 0.005, 0.995, np.nan]), abs=1e-6, nan_ok=True)
    assert round(found[0], 2) == 1
