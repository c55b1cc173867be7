"""The small tests that every stage shares. Values that are missing (NaN) are left out."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc, ndtri, stdtr, stdtrit

from ...common.errors import CannotAnalyseError

ALPHA = 0.05


class Estimate(NamedTuple):
    """A value, with its 95% interval and its p where it has them."""

    estimate: float = math.nan
    ci: tuple[float, float] = (math.nan, math.nan)
    p: float = math.nan


@dataclass(frozen=True)
class TTest:
    """A difference and its standard error. Where nothing varies, t, p and the interval are NaN."""

    difference: float
    se: float
    df: float
    sd: float = math.nan  # the unit of the effect size, where there is one

    @property
    def estimate(self) -> float:
        return self.difference

    @property
    def t(self) -> float:
        return self.difference / self.se if self.se > 1e-12 else math.nan

    @property
    def p(self) -> float:
        """Two-sided."""
        return float(2 * stdtr(self.df, -abs(self.t)))

    @property
    def ci(self) -> tuple[float, float]:
        """The 95% interval of the difference."""
        margin = float(stdtrit(self.df, 0.975)) * self.se if math.isfinite(self.t) else math.nan
        return self.difference - margin, self.difference + margin

    @property
    def effect_size(self) -> float:
        """Cohen's d; for paired scores, d_z."""
        return self.difference / self.sd if math.isfinite(self.t) else math.nan

    def row(self) -> dict[str, float]:
        low, high = self.ci
        interval = {"difference": self.difference, "ci_low": low, "ci_high": high}
        return interval | {"t": self.t, "df": self.df, "p": self.p, "effect_size": self.effect_size}


@dataclass(frozen=True)
class JointTest(TTest):
    """Several tests of one claim, which stands only if all find it: an intersection-union test.

    The estimate is the first test's. The interval spans all of theirs, and p is the largest.
    """

    others: tuple[TTest, ...] = ()

    @property
    def _every(self) -> list[TTest]:
        return [TTest(self.difference, self.se, self.df), *self.others]

    @property
    def agreed(self) -> bool:
        return all(test.difference * self.difference >= 0 for test in self.others)

    @property
    def p(self) -> float:
        return max(test.p for test in self._every) if self.agreed else 1.0

    @property
    def ci(self) -> tuple[float, float]:
        lows, highs = zip(*(test.ci for test in self._every), strict=True)
        return min(lows), max(highs)


def jointly(first: TTest, *others: TTest) -> TTest:
    """Those of the `others` that could not be made are passed over.

    >>> test = jointly(TTest(3, 1, 20), TTest(1, 1, 20))
    >>> round(test.p, 2), np.round(test.ci, 2).tolist()
    (0.33, [-1.09, 5.09])
    """
    others = tuple(test for test in others if math.isfinite(test.p))
    return (
        JointTest(first.difference, first.se, first.df, others=others) if others and first.p >= 0 else first
    )


@dataclass(frozen=True)
class Correlation:
    r: float
    n: int

    @property
    def estimate(self) -> float:
        return self.r

    @property
    def p(self) -> float:
        """Two-sided, from t = r sqrt((n - 2) / (1 - r^2))."""
        if abs(self.r) == 1:
            return 0.0
        return float(2 * stdtr(self.n - 2, -abs(self.r) * math.sqrt((self.n - 2) / (1 - self.r**2))))

    @property
    def ci(self) -> tuple[float, float]:
        """The 95% interval, by Fisher's z."""
        margin = math.tanh(ndtri(0.975) / math.sqrt(self.n - 3))
        return (self.r - margin) / (1 - self.r * margin), (self.r + margin) / (1 + self.r * margin)

    def row(self) -> dict[str, float]:
        low, high = self.ci
        return {"n": self.n, "r": self.r, "ci_low": low, "ci_high": high, "p": self.p}


@dataclass(frozen=True)
class FTest:
    f: float
    df_between: int
    df_within: int

    @property
    def p(self) -> float:
        return float(fdtrc(self.df_between, self.df_within, self.f))

    def row(self) -> dict[str, float]:
        return {"F": self.f, "df_between": self.df_between, "df_within": self.df_within, "p": self.p}


def paired_t(first: ArrayLike, second: ArrayLike = 0.0) -> TTest:
    """t = mean / (SD / sqrt(n)) of first - second, matched by position (Student, 1908).

    >>> test = paired_t([3, 5, 7], [2, 3, 4])
    >>> round(test.t, 3), test.df, test.effect_size
    (3.464, 2.0, 2.0)
    """
    differences = present_values(np.asarray(first, float) - np.asarray(second, float))
    n, sd = len(differences), float(differences.std(ddof=1))
    return TTest(float(differences.mean()), sd / math.sqrt(n), n - 1.0, sd)


def independent_t(first: ArrayLike, second: ArrayLike) -> TTest:
    """Student's t of the difference in means, with the pooled SD, as both papers use it.

    >>> round(independent_t([3, 4, 5], [1, 2, 3]).t, 3)
    2.449
    """
    x, y = present_values(first), present_values(second)
    df = len(x) + len(y) - 2.0
    sd = math.sqrt((len(x) * x.var() + len(y) * y.var()) / df)
    return TTest(float(x.mean() - y.mean()), sd * math.sqrt(1 / len(x) + 1 / len(y)), df, sd)


def one_way_anova(values: ArrayLike, groups: ArrayLike) -> FTest:
    """F = mean square between the groups / mean square within them.

    >>> one_way_anova([3, 4, 5, 1, 2, 3], list("aaabbb"))
    FTest(f=6.0, df_between=1, df_within=4)
    """
    names, codes = np.unique(np.asarray(groups)[np.isfinite(values)], return_inverse=True)
    values = present_values(values)
    df_between, df_within = len(names) - 1, len(values) - len(names)
    if not (df_between and df_within):
        raise CannotAnalyseError("An analysis of variance needs 2 groups, and more people than groups.")
    fitted = (np.bincount(codes, values) / np.bincount(codes))[codes]
    between, within = float(fitted.var()) / df_between, float((values - fitted).var()) / df_within
    return FTest(between / within if within > 1e-24 else math.nan, df_between, df_within)


def correlation(x: ArrayLike, y: ArrayLike) -> Correlation:
    """Pearson's r of values matched by position. It is NaN where either never varies.

    >>> round(correlation([1, 2, 3, 4], [1, 3, 2, 4]).r, 3)
    0.8
    """
    pairs = np.array([x, y], float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    n = pairs.shape[1]
    if n < 4:
        raise CannotAnalyseError(f"A correlation needs at least 4 pairs of values, and there are {n}.")
    varies = (np.ptp(pairs, axis=1) > 1e-12).all()
    return Correlation(float(np.corrcoef(pairs)[0, 1]) if varies else math.nan, n)


def cronbach_alpha(scores: ArrayLike) -> float:
    """k / (k - 1) (1 - sum of item variances / variance of their total), for cases x k items.

    Cronbach (1951). With missing scores, each covariance is over the cases that both items have.

    >>> round(cronbach_alpha([[1, 2], [2, 1], [3, 4], [4, 3]]), 3)
    0.75
    """
    scores = np.asarray(scores, float)
    scores = scores[:, np.isfinite(scores).sum(axis=0) > 1]
    items = scores.shape[1]
    if items < 2:
        raise CannotAnalyseError("Cronbach's alpha needs at least 2 raters with 2 answers each.")
    present = np.isfinite(scores).astype(float)
    filled = np.nan_to_num(scores)
    shared, sums = present.T @ present, filled.T @ present
    with np.errstate(invalid="ignore", divide="ignore"):
        covariance = (filled.T @ filled - sums * sums.T / shared) / (shared - 1)
    between = covariance[(shared > 1) & ~np.eye(items, dtype=bool)]
    if not between.size:
        raise CannotAnalyseError("Cronbach's alpha needs raters who judged the same things.")
    total = covariance.diagonal().mean() + (items - 1) * between.mean()
    return float(items * between.mean() / total) if total > 1e-12 else math.nan


def agreement(scores: np.ndarray) -> FTest:
    """Whether raters agree at all: the F of the cases, for cases x raters, with each rater's mean removed.

    With no score missing, F = 1 / (1 - Cronbach's alpha).

    >>> agreement(np.array([[1, 2], [2, 1], [3, 4], [4, 3]]))
    FTest(f=4.0, df_between=3, df_within=3)
    """
    present = np.isfinite(scores)
    by_case, by_rater = present.sum(axis=1), present.sum(axis=0)
    centred = scores - ratio(np.nansum(scores, axis=0), by_rater)
    between = float(ratio(np.nansum(centred, axis=1) ** 2, by_case, 0).sum())
    within = float(np.nansum(centred**2)) - between
    df_between = int(np.count_nonzero(by_case)) - 1
    df_within = int(present.sum() - np.count_nonzero(by_rater)) - df_between
    if min(df_between, df_within) < 1 or between + within < 1e-12:
        return FTest(math.nan, df_between, df_within)
    return FTest(
        between * df_within / (within * df_between) if within > 1e-12 else math.inf, df_between, df_within
    )


def wilson_interval(rate: ArrayLike, n: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The 95% score interval of a proportion (Wilson, 1927).

    >>> np.round(wilson_interval(0.8, 100), 4)
    array([0.7112, 0.8666])
    """
    rate, spread = np.asarray(rate, float), ndtri(0.975) ** 2 / np.asarray(n, float)
    centre, margin = rate + spread / 2, np.sqrt(spread * (rate * (1 - rate) + spread / 4))
    return np.maximum((centre - margin) / (1 + spread), 0), np.minimum((centre + margin) / (1 + spread), 1)


def present_values(values: ArrayLike) -> np.ndarray:
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if len(values) < 2:
        raise CannotAnalyseError(f"A test needs at least 2 people or faces in a group, not {len(values)}.")
    return values


def squared_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Over all cells. It is 0 where either does not vary."""
    first, second = first - first.mean(), second - second.mean()
    spread = np.vdot(first, first) * np.vdot(second, second)
    return float(np.vdot(first, second) ** 2 / spread) if spread > 1e-300 else 0.0


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """top / bottom, and `otherwise` where there is nothing to divide by."""
    result = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), otherwise, float)
    return np.divide(top, bottom, out=result, where=bottom > 0)


def spearman_brown(r: float, times: float = 2) -> float:
    """The reliability of a test `times` as long: kr / (1 + (k - 1)|r|). The |r| keeps it within -1 and 1.

    >>> round(spearman_brown(0.6), 2)
    0.75
    """
    return times * r / (1 + (times - 1) * abs(r))


def resampled_counts(resamples: int, things: int, rng: np.random.Generator) -> np.ndarray:
    """Resamples x things: how often each is drawn into each bootstrap sample.

    >>> resampled_counts(3, 5, np.random.default_rng(0)).sum(axis=1)
    array([5, 5, 5])
    """
    drawn = rng.integers(things, size=(resamples, things)) + things * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
