"""What the report says of an effect in a factorial design."""

import math
from collections.abc import Collection
from itertools import product

import numpy as np

from ..findings import Claim, Finding, direction, tested
from ..stats.basic import ALPHA, TTest
from ..stats.factorial import EffectTest
from ..wording import apa, bounded, degrees, interval, joined, label, number, observers_named, p_value
from .layout import FACE_GROUP, OBSERVER_GROUP, Effect
from .measures import Measure

OTHER_AND_OWN = ("other-group", "own-group")  # in this order, a difference is own less other
_NAMES = {
    (False, False): "factor_effect",
    (True, False): "factor_by_face_group",
    (False, True): "factor_by_observer_group",
    (True, True): "factor_by_both_groups",
}
_ALIKE = "cannot be tested, as the scores do not vary"


def about(term: Collection[str], measure: Measure) -> tuple[str, dict[str, str]]:
    """The name of a term's finding, and its labels."""
    factors = " x ".join(name for name in term if name not in (FACE_GROUP, OBSERVER_GROUP))
    name = _NAMES[FACE_GROUP in term, OBSERVER_GROUP in term] if factors else "face_group_by_observer_group"
    return name, {"factor": factors, "measure": measure.name}


def term_named(term: Collection[str]) -> str:
    names = joined(name.replace("_", " ") for name in term)
    return f"the interaction of {names}" if len(term) > 1 else f"the effect of {names}"


def effect_finding(term: Collection[str], effect: Effect, measure: Measure, who: str) -> Finding:
    """`who` names the observer groups, where the test is not of everyone."""
    name, labels = about(term, measure)
    among = f", among {observers_named(who)}" * bool(who)
    opening = f"In {label(measure.name)}{among}, {term_named(term)}"
    what, levels, means = _pattern(effect)
    ending = _ending(effect, measure)
    if means.size <= 8:
        cells = zip(means.ravel(), product(*levels), strict=True)
        values = joined(f"{_value(mean, measure)} for {' with '.join(cell)}" for mean, cell in cells)
        ending += f" {what[0].upper()}{what[1:]} is {values}."
    higher, lower = (
        "is reliable" + f", with {what} {way} for {levels[0][1]}" * (means.size == 2)
        for way in ("higher", "lower")
    )
    claim = Claim(opening, higher, lower, "is not reliable", _ALIKE, ending)
    return tested(name, effect.test, claim, 0, observer_group=who, **labels)


def difference_finding(effect: Effect, measure: Measure, observers: str, factor: str, level: str) -> Finding:
    """Of two face groups in one observer group, at one level of a factor or else over all."""
    (second, first), values = effect.levels[FACE_GROUP], [_value(each, measure) for each in effect.means]
    own = (second, first) == OTHER_AND_OWN
    where = f", at {_level(factor, level)}" * bool(factor)
    claim = Claim(
        f"Among {observers_named(observers)}{where}, {label(measure.name)} for {first} faces",
        "is higher than",
        "is lower than",
        "is not reliably different from",
        f"{_ALIKE}, against",
        f" that for {second} faces: {values[1]} against {values[0]}{_ending(effect, measure)}",
    )
    name = measure.finding if own or not measure.predicted else "face_group_difference"
    if factor:
        name = "advantage_at_level" if own else "face_group_difference"
    labels = {"observer_group": observers, "measure": measure.name, "factor": factor and f"{factor}: {level}"}
    return tested(name, effect.test, claim, measure.predicted * own, **labels)


def with_anova(finding: Finding, effect: Effect) -> str:
    """For a paper, whose readers will look for the usual F."""
    test = next(iter(effect.classical.values()))
    if math.isnan(test.p):
        return finding.text
    return f"{finding.text} Over people alone, {_f(test)}, ηp² = {bounded(partial_eta_squared(test))}."


def partial_eta_squared(test: EffectTest) -> float:
    return float(test.f * test.df1 / (test.f * test.df1 + test.df2))


def _pattern(effect: Effect) -> tuple[str, list[list[str]], np.ndarray]:
    """The means at each level, or in an interaction with two face groups, the differences between those."""
    levels, means, what = dict(effect.levels), effect.means, "the mean"
    if len(levels) > 1 and len(groups := levels.get(FACE_GROUP, ())) == 2:
        means = np.diff(means, axis=list(levels).index(FACE_GROUP))
        what = f"the score for {groups[1]} less {groups[0]} faces"
        del levels[FACE_GROUP]
    return what, [[_level(name, each) for each in some] for name, some in levels.items()], means


def _level(factor: str, level: str) -> str:
    special = {OBSERVER_GROUP: observers_named(level), FACE_GROUP: f"{level} faces"}
    return special.get(factor, f"{factor.replace('_', ' ')} = {level}")


def _ending(effect: Effect, measure: Measure) -> str:
    test, tests = effect.test, effect.agreeing
    if direction(test) is None:
        return "."
    if isinstance(test, TTest):
        difference = f"difference {number(test.difference, measure.digits)}, {interval(test, measure.digits)}"
        text = f" ({difference}; over {effect.over}, {apa(test)})."
    elif len(tests) > 1:
        text = f" (over {effect.over}, {p_value(test.p)} for {len(tests)} tests that must agree)."
    else:
        text = f" (over {effect.over}, {_f(*tests.values())})."
    if not direction(test) and (found := [label(name) for name in tests if tests[name].p < ALPHA]):
        text += f" It shows in {joined(found)}, but the tests do not all agree"
        text += ", so it may come of the scale." if len(effect.levels) > 1 else "."
    return text


def _f(test: EffectTest) -> str:
    df = ", ".join(degrees(float(each)) for each in (test.df1, test.df2))
    return f"F({df}) = {number(float(test.f))}, {p_value(float(test.p))}"


def _value(value: float, measure: Measure) -> str:
    return f"{number(value, measure.digits)}{measure.unit}"
