"""Tests in the words of an APA results section."""

import math

from ..inference import ALPHA, Correlation, TTest
from .style import bounded, number, p_value


def apa(test: TTest | Correlation) -> str:
    """The statistic, p and any effect size.

    >>> apa(TTest(difference=0.59, se=0.15, df=25, sd=0.76))
    't(25) = 3.93, p < .001, d = 0.78'
    """
    if math.isnan(test.p):
        return "no test, as the values do not vary"
    if isinstance(test, Correlation):
        return f"r({test.n - 2}) = {bounded(test.r)}, {p_value(test.p)}"
    df = number(test.df, 0 if math.isclose(test.df, round(test.df)) else 1)
    size = f", d = {number(test.effect_size)}" if math.isfinite(test.effect_size) else ""
    return f"t({df}) = {number(test.t)}, {p_value(test.p)}{size}"


def interval(test: TTest | Correlation, digits: int = 2) -> str:
    """The 95% interval of the difference, or of r.

    >>> interval(TTest(difference=0.59, se=0.15, df=25))
    '95% CI [0.28, 0.90]'
    """
    if math.isnan(test.p):
        return "no interval"
    write = bounded if isinstance(test, Correlation) else number
    return f"95% CI [{', '.join(write(end, digits) for end in test.ci)}]"


def verdict(test: TTest, higher: str, lower: str, neither: str) -> str:
    """The words that fit a reliably positive difference, a reliably negative one, or neither."""
    if not test.p < ALPHA:
        return neither
    return higher if test.difference > 0 else lower
