"""What the analysis should find of an effect on the model responders, from the numbers in observer.yaml."""

import numpy as np
import pytest
from scipy.stats import binom, norm

OWN, OTHER = (1.44, -0.11), (0.8, -0.05)  # d' and C
D_PRIME_SD, CRITERION_SD = np.hypot(0.3, 0.33), 0.25  # between people
NORMAL = norm.ppf((np.arange(200) + 0.5) / 200)


def measured_d_prime(d_prime, criterion, trials):
    """The mean from so many old trials and as many new. The log-linear correction pulls it towards 0."""
    counts, spread = np.arange(trials + 1), np.hypot(D_PRIME_SD / 2, CRITERION_SD)
    hits, false_alarms = (
        binom.pmf(counts, trials, norm.cdf(half - criterion + spread * NORMAL[:, None])).mean(axis=0)
        for half in (d_prime / 2, -d_prime / 2)
    )
    return (hits - false_alarms) @ norm.ppf((counts + 0.5) / (trials + 1))


def measured_effects(own, other, trials):
    """By finding, where a level adds so much to d′ for own-group faces and for the others."""
    own, other = (
        measured_d_prime(d_prime + added, criterion, trials) - measured_d_prime(d_prime, criterion, trials)
        for added, (d_prime, criterion) in ((own, OWN), (other, OTHER))
    )
    return {"factor_effect": (own + other) / 2, "factor_by_face_group": own - other}


def choice_accuracy(d_prime, alternatives):
    """The chance that the target feels more familiar than every foil."""
    return (norm.cdf(d_prime + np.hypot(1, D_PRIME_SD) * NORMAL) ** (alternatives - 1)).mean()


def assert_given_back(findings, expected):
    """Each within twice its 95% margin, which chance exceeds at one seed in thousands."""
    for name, value in expected.items():
        (found,) = findings[findings["finding"] == name].itertuples()
        assert found.estimate == pytest.approx(value, abs=found.ci_high - found.ci_low)
