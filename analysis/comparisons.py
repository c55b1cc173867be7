"""Own-group faces against another group's, tested with people, faces or both as the sample."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .dataset import CannotAnalyseError
from .inference import Effects, TTest, independent_t, over_people_and_faces, paired_t
from .matrices import ratio

T = TypeVar("T")

BOTH, FACES, PEOPLE = "people and faces", "faces", "people"
FEWEST_FACES = 3  # in a group; with 2, leaving one out leaves no pair


@dataclass(frozen=True)
class Comparison:
    """Two means and the test of their difference, whose p is NaN where the sample is too small."""

    measure: str
    other_group: str
    over: str
    first: float
    second: float
    test: TTest

    @property
    def defined(self) -> bool:
        """False where a mean has nothing behind it, such as the pairs of a group of one face."""
        return math.isfinite(self.first + self.second)

    def row(self) -> dict[str, str | float]:
        labels = {"measure": self.measure, "other_group": self.other_group, "over": self.over}
        return {**labels, "first": self.first, "second": self.second, **self.test.row()}


def if_possible(work: Callable[[], T]) -> T | None:
    try:
        return work()
    except CannotAnalyseError:
        return None


def over_faces(measure: str, other: str, first: ArrayLike, second: ArrayLike) -> Comparison:
    """The independent t test on a value for each face."""
    return _compare(measure, other, FACES, first, second, if_possible(lambda: independent_t(first, second)))


def over_people(
    measure: str, other: str, paired: tuple[np.ndarray, np.ndarray], effects: Effects, faces: int
) -> tuple[Comparison, Comparison]:
    """The test over people and faces, and the paired t test. `faces` counts the smaller group's."""
    first, second = (values[np.isfinite(effects.values)] for values in paired)
    both = if_possible(lambda: over_people_and_faces(effects)) if faces >= FEWEST_FACES else None
    return (
        _compare(measure, other, BOTH, first, second, both),
        _compare(measure, other, PEOPLE, first, second, if_possible(lambda: paired_t(first, second))),
    )


def over_resamples(by_faces: Comparison, pooled: Effects, resampled: ArrayLike, faces: int) -> Comparison:
    """A test over both, of a difference that is fitted to everyone at once and so has no value by person.

    Its variance is the jackknife's over faces, from the one row of `pooled`, plus that of the differences
    in resamples of people. Trial noise is in both, so it errs on the side of caution.
    """
    resampled, test = np.asarray(resampled, float), None
    if len(resampled) > 1 and faces >= FEWEST_FACES:
        variance = np.square(pooled.deviations).sum() + resampled.var(ddof=1)
        test = TTest(by_faces.test.difference, math.sqrt(variance), by_faces.test.df)
    return _compare(by_faces.measure, by_faces.other_group, BOTH, by_faces.first, by_faces.second, test)


def bootstrap_interval(estimate: float, resampled: np.ndarray) -> tuple[float, float]:
    """The estimate, give or take as far as 95% of the resamples stray from it (Hall, 1988).

    Resampled ratings are noisier than the real ones, which shifts every fit the same way, so plain
    percentiles can miss even the estimate. NaN unless there are 20 resamples and nine in ten converged.

    >>> bootstrap_interval(0, np.arange(101))
    (-95.0, 95.0)
    """
    finite = resampled[np.isfinite(resampled)]
    if len(finite) < max(20, 0.9 * len(resampled)):
        return math.nan, math.nan
    margin = np.percentile(np.abs(finite - estimate), 95)
    return float(estimate - margin), float(estimate + margin)


def jackknife(values: np.ndarray, without: np.ndarray, groups: Iterable[np.ndarray]) -> Effects:
    """Effects from each person's value, and their value `without` each face, stratified by face group."""
    deviations = np.zeros(without.shape)
    for members in groups:
        if members.any():
            falls = np.nan_to_num(values[:, None] - without[:, members])
            deviations[:, members] = (falls - falls.mean(axis=1, keepdims=True)) * np.sqrt(
                1 - 1 / members.sum()
            )
    return Effects(values, deviations)


def _compare(
    measure: str, other: str, over: str, first: ArrayLike, second: ArrayLike, test: TTest | None
) -> Comparison:
    means = [
        float(ratio(np.nansum(values), np.isfinite(values).sum()))
        for values in map(np.asarray, (first, second))
    ]
    return Comparison(
        measure, other, over, means[0], means[1], test or TTest(means[0] - means[1], math.nan, math.nan)
    )
