"""d' from the share of right choices among m alternatives (Green & Swets, 1966; Hacker & Ratcliff, 1979)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, roots_hermitenorm

from ..stats.contrasts import Effects

_NUDGE = 1e-4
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
    return d_prime_at(np.clip(correct, 0.5, trials - 0.5) / trials, alternatives)


def d_prime_at(accuracy: ArrayLike, alternatives: ArrayLike) -> np.ndarray:
    """The inverse of `accuracy_at`."""
    z, alternatives = np.broadcast_arrays(ndtri(np.asarray(accuracy, float)), alternatives)
    found = np.full(z.shape, np.nan)
    for count in np.unique(alternatives):
        found[alternatives == count] = np.interp(z[alternatives == count], _z_accuracy(int(count)), _TABLED)
    return found


@cache
def _z_accuracy(alternatives: int) -> np.ndarray:
    """In z, accuracy is so nearly linear in d' that a table inverts it to six decimals."""
    return ndtri(accuracy_at(_TABLED, alternatives))


@dataclass(frozen=True, eq=False)
class Choices:
    """Counts, as people x faces. Everyone has answered about faces both in `own` and not."""

    right: np.ndarray
    answered: np.ndarray
    own: np.ndarray

    @property
    def accuracies(self) -> np.ndarray:
        """People x (own, other)."""
        sides = np.column_stack([self.own, ~self.own]).astype(float)
        return (self.right @ sides) / (self.answered @ sides)

    def advantage(self) -> Effects:
        """Each person's accuracy for own faces less that for the rest, with each face's part.

        >>> choices = Choices(np.array([[2, 1, 1]]), np.array([[2, 2, 4]]), np.array([True, True, False]))
        >>> choices.advantage().values, np.linalg.norm(choices.advantage().deviations, axis=1).round(2)
        (array([0.5]), array([0.25]))
        """
        return self._weighted(np.array([1, -1]))

    def pooled_advantage(self, alternatives: int) -> Effects:
        """The same in d' of everyone's choices together, shared out among people by the delta method."""
        means, trials = self.accuracies.mean(axis=0), self.answered.sum() / 2
        d_primes = choice_d_prime(means * trials, trials, alternatives)
        rises = accuracy_at(d_primes + _NUDGE, alternatives) - accuracy_at(d_primes, alternatives)
        slopes = np.array([1, -1]) * _NUDGE / rises
        effects = self._weighted(slopes)
        return Effects(effects.values - means @ slopes + d_primes @ [1, -1], effects.deviations)

    def _weighted(self, weights: np.ndarray) -> Effects:
        accuracies, deviations = self.accuracies, np.zeros(self.right.shape)
        for side, members in enumerate((self.own, ~self.own)):
            answered = self.answered[:, members]
            faces, trials = (each.sum(axis=1, keepdims=True) for each in (answered > 0, answered))
            excess = self.right[:, members] - answered * accuracies[:, side, None]
            deviations[:, members] = (
                weights[side] * excess / trials * np.sqrt(faces / np.maximum(faces - 1, 1))
            )
        return Effects(accuracies @ weights, deviations)
