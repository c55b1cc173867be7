"""Any main effect or interaction of a factorial design, over people and faces or over people alone.

People are in groups, and each person has a score in every cell. An effect is a set of weights on the groups
and a set on the cells. Arrays may have leading axes, such as replicates, and the tests keep them.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from .basic import TTest, ratio

_NOTHING = 1e-10  # a variance that is only rounding


class Summary(NamedTuple):
    """All that the tests need of one group of people."""

    people: np.ndarray | int
    means: np.ndarray  # cells
    covariance: np.ndarray  # cells x cells, of the people's scores
    by_face: np.ndarray  # cells x faces: the mean of the people's deviations
    noise: np.ndarray  # cells x cells: the covariance of their deviations, summed over the faces


class EffectTest(NamedTuple):
    """An effect of several df has no one estimate. Where nothing varies, F and p are NaN."""

    estimate: np.ndarray
    se: np.ndarray
    f: np.ndarray
    df1: np.ndarray
    df2: np.ndarray

    @property
    def p(self) -> np.ndarray:
        return fdtrc(self.df1, self.df2, self.f)

    @property
    def as_t(self) -> TTest:
        return TTest(float(self.estimate), float(self.se), float(self.df2))

    def row(self) -> dict[str, float]:
        low, high = self.as_t.ci
        numbers = {"difference": self.estimate, "ci_low": low, "ci_high": high, "F": self.f}
        numbers |= {"df_effect": self.df1, "df_error": self.df2, "p": self.p}
        return {name: float(value) for name, value in numbers.items()}


def summarise(values: np.ndarray, deviations: np.ndarray) -> Summary:
    """From people x cells, and people x cells x faces, which are scaled as in `contrasts.Effects`."""
    people = values.shape[-2]
    means, by_face = values.mean(axis=-2), deviations.mean(axis=-3)
    centred = values - means[..., None, :]
    noise = (deviations @ deviations.mT).sum(axis=-3) - people * by_face @ by_face.mT
    return Summary(people, means, centred.mT @ centred / (people - 1), by_face, noise / (people - 1))


def weights(sizes: Sequence[int], tested: Sequence[bool]) -> np.ndarray:
    """The interaction of the `tested` factors, as each later level less the first, averaged over the rest.

    There is a column for each cell, with the last factor changing fastest.

    >>> weights((2, 2), (True, False))
    array([[-0.5, -0.5,  0.5,  0.5]])
    """
    parts = (
        np.eye(size)[1:] - np.eye(size)[0] if test else np.full((1, size), 1 / size)
        for size, test in zip(sizes, tested, strict=True)
    )
    return reduce(np.kron, parts, np.ones((1, 1)))


def over_both(groups: Sequence[Summary], between: np.ndarray, within: np.ndarray) -> EffectTest:
    """Test an effect so that it holds for new people and new faces alike.

    With one df this is `contrasts.over_people_and_faces`. With several, F is the effect's squared length
    over the trace of its covariance, and the effect's df are Box's (1954), so that neither sphericity nor
    equal variances are assumed (Brunner, Dette & Munk, 1997).

    >>> group = summarise(np.array([[0.0, 1], [0, 2], [0, 3]]), np.zeros((3, 2, 1)))
    >>> round(float(over_both([group], weights((), ()), weights([2], [True])).f), 3)  # paired t = 3.464
    12.0
    """
    between, within = _comparable(between, within)
    effect = by_face = people = noise = expected = spread = seen = np.zeros(())
    for column, group in zip(between.T, groups, strict=True):
        cells, n = np.kron(column[:, None], within), np.asarray(group.people)
        covariance = cells @ group.covariance @ cells.T / n[..., None, None]
        trials = _trace(cells @ group.noise @ cells.T) / n
        # A few people can agree by luck more closely than trial noise allows, which must not earn them df.
        larger = np.maximum(_trace(covariance), trials)
        effect, by_face = effect + group.means @ cells.T, by_face + cells @ group.by_face
        people, noise = people + covariance, noise + trials
        expected, spread = expected + larger, spread + larger**2 / (n - 1)
        seen = seen + np.abs(cells).sum(axis=0) @ np.abs(group.by_face)
    shared = by_face @ by_face.mT
    faces = np.maximum(0, _trace(shared) - noise)
    covariance = people + shared * ratio(faces, _trace(shared), 0)[..., None, None]
    variance = np.where(_trace(covariance) > _NOTHING, _trace(covariance), np.nan)
    spread = spread + _trace(shared) ** 2 / np.maximum(1, np.count_nonzero(seen, axis=-1) - 2)
    df1 = ratio(variance**2, np.square(covariance).sum(axis=(-2, -1)))
    f = np.square(effect).sum(axis=-1) / variance
    return EffectTest(*_estimate(effect, variance), f, df1, ratio((expected + faces) ** 2, spread))


def over_people_only(groups: Sequence[Summary], between: np.ndarray, within: np.ndarray) -> EffectTest:
    """The classical analysis of variance, which takes the faces as fixed and pools the groups' errors.

    Groups weigh equally (Type III). With groups of one size it is R's aov with an Error term.
    """
    between, within = _comparable(between, within)
    sizes = np.stack([np.asarray(group.people, float) for group in groups], axis=-1)
    effect = between @ np.stack([group.means for group in groups], axis=-2) @ within.T
    spread = between / sizes[..., None, :] @ between.T
    df1, df2 = len(between) * len(within), (sizes - 1).sum(axis=-1) * len(within)
    error = sum((group.people - 1) * _trace(within @ group.covariance @ within.T) for group in groups) / df2
    error = np.where(error > _NOTHING, error, np.nan)
    f = _trace(effect.mT @ np.linalg.solve(spread, effect)) / df1 / error
    estimate = _estimate(effect.reshape(*effect.shape[:-2], -1), error * _trace(spread))
    return EffectTest(*estimate, f, np.full_like(f, df1), df2 + np.zeros_like(f))


def _comparable(between: np.ndarray, within: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Several df are made orthonormal, so that no level is favoured. One df keeps its units."""
    if len(between) * len(within) == 1:
        return between, within
    return np.linalg.qr(between.T).Q.T, np.linalg.qr(within.T).Q.T


def _estimate(effect: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    single = 1 if effect.shape[-1] == 1 else np.nan
    return effect[..., 0] * single, np.sqrt(variance) * single


def _trace(matrices: np.ndarray) -> np.ndarray:
    return np.trace(matrices, axis1=-2, axis2=-1)
