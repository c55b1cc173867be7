"""Own-group faces against another group's, tested with people, faces or both as the sample."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from ...common.errors import if_possible
from .basic import TTest, independent_t, paired_t, present_values, ratio

BOTH, FACES, PEOPLE = "people and faces", "faces", "people"
FEWEST_FACES = 3  # in a group; with 2, leaving one out leaves no pair


@dataclass(frozen=True)
class Contrast:
    """Two means and the test of their difference, whose p is NaN where the sample is too small."""

    measure: str
    other_group: str
    over: str
    first: float
    second: float
    test: TTest
    lacks: str = ""  # what the sample is too small in

    @property
    def defined(self) -> bool:
        """False where a mean has nothing behind it, such as the pairs of a group of one face."""
        return math.isfinite(self.first + self.second)

    def row(self) -> dict[str, str | float]:
        labels = {"measure": self.measure, "other_group": self.other_group, "over": self.over}
        return {**labels, "first": self.first, "second": self.second, **self.test.row()}


@dataclass(frozen=True, eq=False)
class Effects:
    """Each person's effect, and how much each face moved it.

    `deviations` is people x faces, scaled as in a jackknife: the sum of a row's squares estimates how
    that person's effect would vary from one sample of faces to the next. It is 0 for a face not seen.
    People whose effect is NaN are left out of tests.
    """

    values: np.ndarray
    deviations: np.ndarray


def over_people_and_faces(effects: Effects, minus: Effects | None = None) -> TTest:
    """Test a mean effect so that it holds for new people and new faces alike.

    Its variance is var(effects) / n + max(0, C), where C is the mean covariance between two different
    people's effects over samples of faces (adapted from Obuchowski & Rockette, 1995). Trial noise is in
    the first term only. The df are Satterthwaite's, from n - 1 and faces - 2. C is a difference of two noisy
    sums, so the faces' term in them is the whole of the first, as in a quasi-F.

    With `minus`, other people whose columns are the same faces, the test is of the two groups' difference.

    >>> shared = np.tile([0.5, -0.5, 0.5, -0.5], (3, 1))
    >>> round(over_people_and_faces(Effects(np.array([1.0, 2, 3]), shared)).se ** 2, 3)  # 1/3 + 1
    1.333
    """
    difference = people = noise = expected = spread = 0.0
    by_face = np.zeros(effects.deviations.shape[1])
    seen = np.zeros(len(by_face), bool)
    for sign, group in ((1, effects), (-1, minus)):
        if group is None:
            continue
        values, deviations = present_values(group.values), group.deviations[np.isfinite(group.values)]
        n = len(values)
        variance, trials = float(values.var(ddof=1)) / n, float(deviations.var(axis=0, ddof=1).sum()) / n
        difference += sign * float(values.mean())
        people += variance
        noise += trials
        # A few people can agree by luck more closely than trial noise allows, which must not earn them df.
        expected += max(variance, trials)
        spread += max(variance, trials) ** 2 / (n - 1)
        by_face += sign * deviations.mean(axis=0)
        seen |= deviations.any(axis=0)
    shared = float(by_face @ by_face)
    faces = max(0.0, shared - noise)
    spread += shared**2 / max(1, int(seen.sum()) - 2)
    return TTest(
        difference, math.sqrt(people + faces), (expected + faces) ** 2 / spread if spread else math.nan
    )


def within_faces_df(contrast: Contrast, faces: int, rates: int) -> Contrast:
    """With no more df than the faces have left, once so many `rates` have been found from them.

    A few faces often differ little by luck, and Satterthwaite's df would then take them as fixed.
    """
    test = replace(contrast.test, df=min(contrast.test.df, faces - rates))
    return replace(contrast, test=test) if contrast.over == BOTH else contrast


def mean_differences(scores: ArrayLike, first: ArrayLike) -> Effects:
    """Each person's mean over the faces marked in `first`, less their mean over the rest.

    `scores` is people x faces, such as ratings or hit rates, and NaN where there is none.

    >>> mean_differences([[3, 5, 1, 1], [4, 4, 2, 4]], [True, True, False, False]).values
    array([3., 1.])
    """
    scores, first = np.asarray(scores, float), np.asarray(first, bool)
    values, deviations = np.zeros(len(scores)), np.zeros(scores.shape)
    for sign, faces in ((1, first), (-1, ~first)):
        n = np.isfinite(scores[:, faces]).sum(axis=1, keepdims=True)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = np.nansum(scores[:, faces], axis=1, keepdims=True) / n
            deviations[:, faces] = sign * np.nan_to_num((scores[:, faces] - mean) / np.sqrt(n * (n - 1)))
        values += sign * mean[:, 0]
    return Effects(values, deviations)


def over_faces(measure: str, other: str, first: ArrayLike, second: ArrayLike) -> Contrast:
    """The independent t test on a value for each face."""
    return _compare(measure, other, FACES, first, second, if_possible(lambda: independent_t(first, second)))


def over_people(
    measure: str,
    other: str,
    paired: tuple[np.ndarray, np.ndarray],
    effects: Effects,
    faces: int = FEWEST_FACES,
) -> tuple[Contrast, Contrast]:
    """The test over people and faces, and the paired t test. `faces` counts the smaller group's."""
    first, second = (values[np.isfinite(effects.values)] for values in paired)
    both = if_possible(lambda: over_people_and_faces(effects)) if faces >= FEWEST_FACES else None
    return (
        replace(_compare(measure, other, BOTH, first, second, both), lacks=_too_few(len(first), faces)),
        _compare(measure, other, PEOPLE, first, second, if_possible(lambda: paired_t(first, second))),
    )


def over_resamples(
    by_faces: Contrast, pooled: Effects, resampled: ArrayLike, people: int, faces: int
) -> Contrast:
    """A test over both, of a difference that is fitted to everyone at once and so has no value by person.

    Its variance is the jackknife's over faces, from the one row of `pooled`, plus that of the differences
    in resamples of `people`. Resamples of n people vary too little by (n - 1) / n, and their variance has
    n - 1 df. Trial noise is in both parts, so the test errs on the side of caution.
    """
    resampled, test = np.asarray(resampled, float), None
    lacks = _too_few(people, faces)
    if not lacks and len(resampled) < 2:
        lacks = "there are under 2 resamples that could be fitted"
    if not lacks:
        parts = np.array([np.square(pooled.deviations).sum(), resampled.var(ddof=1) * people / (people - 1)])
        df = ratio(parts.sum() ** 2, parts**2 @ [1 / by_faces.test.df, 1 / (people - 1)])
        test = TTest(by_faces.test.difference, math.sqrt(parts.sum()), float(df))
    both = _compare(by_faces.measure, by_faces.other_group, BOTH, by_faces.first, by_faces.second, test)
    return replace(both, lacks=lacks)


def bootstrap_interval(estimate: float, resampled: np.ndarray, people: int) -> tuple[float, float]:
    """The estimate, give or take as far as 95% of the resamples of `people` stray from it (Hall, 1988).

    Resampled ratings are noisier than the real ones, which shifts every fit the same way, so plain
    percentiles can miss even the estimate. For few people the interval is widened as Student's t is
    (Hesterberg, 2015). NaN unless there are 20 resamples and nine in ten converged.

    >>> np.round(bootstrap_interval(0, np.arange(101), 5))  # 95 x sqrt(5 / 4) x 2.776 / 1.960
    array([-150.,  150.])
    """
    finite = resampled[np.isfinite(resampled)]
    if len(finite) < max(20, 0.9 * len(resampled)):
        return math.nan, math.nan
    widening = math.sqrt(people / (people - 1)) * stdtrit(people - 1, 0.975) / ndtri(0.975)
    margin = widening * np.percentile(np.abs(finite - estimate), 95)
    return float(estimate - margin), float(estimate + margin)


def jackknife(values: np.ndarray, without: np.ndarray, groups: Iterable[np.ndarray]) -> Effects:
    """Effects from each person's value, and their value `without` each face, stratified by face group."""
    deviations = np.zeros(without.shape)
    for members in groups:
        if members.any():
            falls = np.nan_to_num(values[:, None] - without[:, members])
            scale = np.sqrt(1 - 1 / members.sum())
            deviations[:, members] = (falls - falls.mean(axis=1, keepdims=True)) * scale
    return Effects(values, deviations)


def _too_few(people: int, faces: int) -> str:
    if people < 2:
        return "a test needs at least 2 people"
    return f"a test needs at least {FEWEST_FACES} faces in each group" * bool(faces < FEWEST_FACES)


def _compare(
    measure: str, other: str, over: str, first: ArrayLike, second: ArrayLike, test: TTest | None
) -> Contrast:
    means = [
        float(ratio(np.nansum(values), np.isfinite(values).sum()))
        for values in map(np.asarray, (first, second))
    ]
    return Contrast(
        measure, other, over, means[0], means[1], test or TTest(means[0] - means[1], math.nan, math.nan)
    )
