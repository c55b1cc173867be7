"""d' from the share of right choices among m alternatives (Green & Swets, 1966; Hacker & Ratcliff, 1979)."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, roots_hermitenorm

_REACH = 8  # of the d' that is tabled, either side of 0
_TABLED = np.linspace(-_REACH, _REACH, 1601)


def accuracy_at(d_prime: ArrayLike, alternatives: int) -> np.ndarray:
    """How often the target feels more familiar than every foil: the integral of φ(x − d') Φ(x)^(m − 1).

    >>> accuracy_at([0, 1], 4).round(3)
    array([0.25 , 0.552])
    """
    nodes, weights = roots_hermitenorm(100)
    return ndtr(np.asarray(d_prime, float)[..., None] + nodes) ** (alternatives - 1) @ weights / weights.sum()


def choice_d_prime(correct: ArrayLike, trials: ArrayLike, alternatives: ArrayLike = 2) -> np.ndarray:
    """For `correct` out of `trials`, in any shape, and NaN with no trials.

    A score of none or all is moved by half a trial. Adding to every count would pull d' towards an accuracy
    of a half, which is chance for two alternatives only.

    >>> choice_d_prime([76, 25, 20], [100, 100, 20], [2, 4, 2]).round(2) + 0
    array([1.  , 0.  , 2.77])
    """
    trials = np.where(np.asarray(trials, float) > 0, trials, np.nan)
    z, alternatives = np.broadcast_arrays(ndtri(np.clip(correct, 0.5, trials - 0.5) / trials), alternatives)
    found = np.full(z.shape, np.nan)
    for count in np.unique(alternatives):
        found[alternatives == count] = np.interp(z[alternatives == count], _z_accuracy(int(count)), _TABLED)
    return found


@cache
def _z_accuracy(alternatives: int) -> np.ndarray:
    """In z, accuracy is so nearly linear in d' that a table inverts it to six decimals."""
    return ndtri(accuracy_at(_TABLED, alternatives))
