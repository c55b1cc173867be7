"""One way to write numbers, tests and the names of measures."""

import math
from collections.abc import Iterable

from ..common.errors import joined
from .stats.basic import ALPHA, Correlation, JointTest, TTest

LABELS = {
    "d_prime": "d′",
    "a_prime": "A′",
    "criterion": "C",
    "hit_rate": "hit rate",
    "false_alarm_rate": "false-alarm rate",
    "mu": "μ",
    "sigma": "σ",
    "d_a": "dₐ",
    "trapezoid_area": "observed area",
    "roc_area": "ROC area",
    "fitted_roc_area": "fitted ROC area",
    "pooled_d_prime": "pooled d′",
    "pooled_d_a": "pooled dₐ",
    "pooled_d_a_with_guesses": "pooled dₐ, with unanswered trials as guesses",
    "pooled_z_accuracy": "z of the pooled accuracy",
    "pooled_z_hit_rate": "z of the pooled hit rate",
    "rt": "response time",
    "log_rt": "log response time",
}


def label(measure: str) -> str:
    return LABELS.get(measure, measure)


def observers_named(observer_group: str) -> str:
    return f"{observer_group} observers" if observer_group else "observers with no group"


def contact_in_words(item: str, other_group: str) -> str:
    """A questionnaire's item, as part of a sentence.

    >>> contact_in_words("contact_childhood_White", "White"), contact_in_words("contact", "White")
    ('contact with White people (childhood)', 'contact')
    """
    named, when = item.endswith(f"_{other_group}"), contact_period(item, other_group)
    return "contact" + f" with {other_group} people" * named + f" ({when})" * bool(when)


def contact_period(item: str, other_group: str) -> str:
    return item.removesuffix(f"_{other_group}").removeprefix("contact").replace("_", " ").strip()


def factors_named(names: Iterable[str]) -> str:
    """
    >>> factors_named(["view", "face_group"])
    'view and face group'
    """
    return joined(name.replace("_", " ") for name in names)


def degrees(df: float) -> str:
    return number(df, 0 if math.isclose(df, round(df)) else 1)


def number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−") if math.isfinite(value) else "undefined"


def bounded(value: float, digits: int = 2) -> str:
    """A number that cannot pass 1, such as r, without its leading zero."""
    return number(value, digits).replace("0.", ".", 1) if abs(value) < 1 else number(value, digits)


def interval_end(value: float, digits: int = 2) -> str:
    """With as many more digits as it takes to show on which side of 0 it lies.

    >>> interval_end(-0.0016), interval_end(0.25), interval_end(0)
    ('−0.002', '0.25', '0.00')
    """
    return number(value, next((more for more in range(digits, 7) if round(value, more)), digits))


def p_digits(p: float) -> str:
    """With as many more digits as it takes to show that it is under .05.

    >>> p_digits(0.04971), p_digits(0.0503)
    ('.0497', '.050')
    """
    return bounded(p, next((more for more in range(3, 7) if (round(p, more) < ALPHA) == (p < ALPHA)), 3))


def p_value(p: float) -> str:
    """As in a sentence: `p = .031` or `p < .001`."""
    return "p < .001" if p < 0.001 else "p > .999" if p > 0.999 else f"p = {p_digits(p)}"


def in_the_weakest(tests: int) -> str:
    return f"in the {'weaker' if tests == 2 else 'weakest'} of {tests} tests"


def apa(test: TTest | Correlation) -> str:
    """The statistic, p and any effect size.

    >>> apa(TTest(difference=0.59, se=0.15, df=25, sd=0.76))
    't(25) = 3.93, p < .001, d = 0.78'
    """
    if math.isnan(test.p):
        return "no test, as the values do not vary"
    if isinstance(test, JointTest):
        count = 1 + len(test.others)
        return (
            f"{p_value(test.p)} {in_the_weakest(count)}"
            if test.agreed
            else f"its {count} tests differ in sign"
        )
    if isinstance(test, Correlation):
        return f"r({test.n - 2}) = {bounded(test.r)}, {p_value(test.p)}"
    size = f", d = {number(test.effect_size)}" if math.isfinite(test.effect_size) else ""
    return f"t({degrees(test.df)}) = {number(test.t)}, {p_value(test.p)}{size}"


def interval(test: TTest | Correlation, digits: int = 2) -> str:
    """The 95% interval of the difference, or of r.

    >>> interval(TTest(difference=0.59, se=0.15, df=25))
    '95% CI [0.28, 0.90]'
    """
    if math.isnan(test.p):
        return "no interval"
    ends = [interval_end(end, digits) for end in test.ci]
    if isinstance(test, Correlation):
        ends = [end.replace("0.", ".", 1) for end in ends]
    return f"95% CI [{', '.join(ends)}]"
