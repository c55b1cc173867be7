"""What the report says of an effect in a factorial design."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ...common.errors import joined
from ...data.columns import FACE_GROUP, OBSERVER_GROUP
from ..dataset import Levels
from ..findings import Claim, Finding, direction, tested
from ..stats.basic import ALPHA, TTest
from ..stats.factorial import EffectTest
from ..stats.multiple import holm
from ..wording import (
    apa,
    bounded,
    degrees,
    factors_named,
    in_the_weakest,
    interval,
    label,
    number,
    observers_named,
    p_value,
)
from .layout import Effect
from .measures import Measure

OTHER_AND_OWN = ("other-group", "own-group")  # in this order, a difference is own less other
_NAMES = {
    (False, False): "factor_effect",
    (True, False): "factor_by_face_group",
    (False, True): "factor_by_observer_group",
    (True, True): "factor_by_both_groups",
}
_MOST_IN_WORDS = 8  # means in one sentence
_ALIKE = "cannot be tested, as the scores do not vary"


def about(term: Collection[str], measure: Measure) -> tuple[str, dict[str, str]]:
    """The name of a term's finding, and its labels."""
    factors = " x ".join(name for name in term if name not in (FACE_GROUP, OBSERVER_GROUP))
    name = _NAMES[FACE_GROUP in term, OBSERVER_GROUP in term] if factors else "face_group_by_observer_group"
    return name, {"factor": factors, "measure": measure.name}


def term_named(term: Collection[str]) -> str:
    names = factors_named(term)
    return f"the interaction of {names}" if len(term) > 1 else f"the effect of {names}"


def effect_finding(term: Collection[str], effect: Effect, measure: Measure, who: str) -> Finding:
    """`who` names the observer groups, where the test is not of everyone."""
    name, labels = about(term, measure)
    subject, levels, means = _subject(effect, measure)
    opening = f"Among {observers_named(who)}, {subject}" if who else _capitalised(subject)
    names = factors_named(name for name in term if name in levels)
    cause = f"the interaction of {names}" if len(levels) > 1 else names
    cells = [
        " with ".join(cell) for cell in product(*([*map(partial(_level, n), levels[n])] for n in levels))
    ]
    values = [_value(mean, measure) for mean in means.ravel()]
    higher = lower = f"depended on {cause}"
    each = joined(f"{value} for {cell}" for value, cell in zip(values, cells, strict=True))
    shown = f": {each}" * (len(cells) <= _MOST_IN_WORDS)
    if len(cells) == 2:
        higher, lower = (f"{higher}, and was {way} for {cells[1]}" for way in ("higher", "lower"))
    neither, untested = f"did not reliably depend on {cause}", f"{_ALIKE}, for a dependence on {cause}"
    claim = Claim(opening, higher, lower, neither, untested, shown + _ending(effect, measure))
    return tested(name, effect.test, claim, 0, observer_group=who, **labels)


def difference_finding(effect: Effect, measure: Measure, observers: str, factor: str, level: str) -> Finding:
    """Of two face groups in one observer group, at one level of a factor or else over all."""
    (second, first), values = effect.levels[FACE_GROUP], [_value(each, measure) for each in effect.means]
    own = (second, first) == OTHER_AND_OWN
    where = f", where {factor.replace('_', ' ')} was {level}" * bool(factor)
    claim = Claim(
        f"Among {observers_named(observers)}{where}, {label(measure.name)} for {first} faces",
        "was higher than",
        "was lower than",
        "was not reliably different from",
        f"{_ALIKE}, against",
        f" that for {second} faces: {values[1]} against {values[0]}{_ending(effect, measure)}",
    )
    name = measure.finding if own or not measure.predicted else "face_group_difference"
    if factor:
        name = "advantage_at_level" if own else "difference_at_level"
    labels = {"observer_group": observers, "measure": measure.name, "factor": factor and f"{factor}: {level}"}
    return tested(name, effect.test, claim, measure.predicted * own, **labels)


def noting_their_number(findings: Sequence[Finding], family: str) -> list[Finding]:
    """Verdicts are not corrected for the number of tests. One that a correction would change says so."""
    adjusted = holm([finding.p for finding in findings])
    note = (
        f" It would not be reliable after Holm's correction for the {np.isfinite(adjusted).sum()} {family}."
    )
    return [
        replace(finding, text=finding.text + note) if finding.p < ALPHA <= p else finding
        for finding, p in zip(findings, adjusted, strict=True)
    ]


def with_anova(finding: Finding, effect: Effect) -> str:
    """For a paper, whose readers will look for the usual F."""
    test = next(iter(effect.classical.values()))
    if math.isnan(test.p):
        return finding.text
    return f"{finding.text} Over people alone, {_f(test)}, ηp² = {bounded(partial_eta_squared(test))}."


def partial_eta_squared(test: EffectTest) -> float:
    return float(test.f * test.df1 / (test.f * test.df1 + test.df2))


def _subject(effect: Effect, measure: Measure) -> tuple[str, Levels, np.ndarray]:
    """The measure at each level, or in an interaction with two face groups, the difference between those."""
    levels, means, subject = dict(effect.levels), effect.means, label(measure.name)
    if len(levels) > 1 and len(groups := levels.get(FACE_GROUP, ())) == 2:
        means = np.diff(means, axis=list(levels).index(FACE_GROUP))
        del levels[FACE_GROUP]
        if groups == OTHER_AND_OWN and measure.predicted > 0:
            return f"the own-group advantage in {subject}", levels, means
        return f"{subject} for {groups[1]} less {groups[0]} faces", levels, means
    return subject, levels, means


def _capitalised(words: str) -> str:
    """A symbol such as d′ keeps its case."""
    return words[0].upper() + words[1:] if words[:2].isalpha() else words


def _level(factor: str, level: str) -> str:
    """A level that is only a number needs its factor's name."""
    special = {OBSERVER_GROUP: observers_named(level), FACE_GROUP: f"{level} faces"}
    return special.get(factor, level if level[0].isalpha() else f"{factor.replace('_', ' ')} {level}")


def _ending(effect: Effect, measure: Measure) -> str:
    test, tests = effect.test, effect.agreeing
    if direction(test) is None:
        return "."
    if isinstance(test, TTest):
        difference = f"difference {number(test.difference, measure.digits)}, {interval(test, measure.digits)}"
        text = f" ({difference}; over {effect.over}, {apa(test)})."
    elif len(tests) > 1:
        text = f" (over {effect.over}, {p_value(test.p)} {in_the_weakest(len(tests))})."
    else:
        text = f" (over {effect.over}, {_f(*tests.values())})."
    if not direction(test) and (found := [label(name) for name in tests if tests[name].p < ALPHA]):
        text += f" It showed in {joined(found)}, but the tests did not all agree"
        text += ", so it may come of the scale." if len(effect.levels) > 1 else "."
    return text


def _f(test: EffectTest) -> str:
    df = ", ".join(degrees(float(each)) for each in (test.df1, test.df2))
    return f"F({df}) = {number(float(test.f))}, {p_value(float(test.p))}"


def _value(value: float, measure: Measure) -> str:
    return f"{number(value, measure.digits)}{measure.unit}"
