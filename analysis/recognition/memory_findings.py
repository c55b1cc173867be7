"""What the report may say of memory and of bias."""

from dataclasses import replace

from ..findings import Claim, Finding, direction, no_basis, tested
from ..group_interaction import Side, crossover_finding, interaction_finding
from ..stats.basic import TTest
from ..stats.contrasts import PEOPLE, Contrast
from ..wording import apa, bounded, interval, label, number, observers_named
from .answers import AREA, POOLED_D_PRIME, WIDE_OLD_SD, Score
from .comparisons import Comparison, Interaction

_IF_UNEQUAL = f"if old faces vary {WIDE_OLD_SD} times as much as new ones, as they may"


def advantage_finding(c: Comparison) -> Finding:
    leading, own, other = c.leading, "their own group's faces", f"{c.other} faces"
    means = (leading.first, leading.second)
    ending = f": {label(leading.measure)} " + " against ".join(map(bounded if c.rated else number, means))
    if c.answers.few_trials and c.rated:
        pooled = c.answers.measured(Score(POOLED_D_PRIME)).means
        ending += f" (pooled d′ {' against '.join(map(number, pooled))})"
    found, by_people = direction(leading.test), c.contrasts["d_prime"][-1].test
    ending += f" for {c.own} and {other}." if found is None else f"; {one_test(leading)}."
    if found == 0:
        ending += _dissent({score: contrast.test for score, contrast in c.scored.items()})
        if direction(by_people):
            ending += (
                f" The usual paired t test of d′ finds a difference, {apa(by_people)}, but it takes these "
                "faces as fixed, and can take bias or unanswered trials for memory."
            )
    claim = Claim(
        f"The {f'{c.people} ' * (c.people > 1)}{observers_named(c.observer_group)}",
        f"recognised {own} better than {other}",
        f"recognised {own} worse than {other}",
        f"showed no reliable difference between {own} and {other}",
        "all have the same advantage, so no test is possible"
        if c.people > 1
        else "are one person, and a test needs two",
        ending,
    )
    about = {"observer_group": c.observer_group, "measure": leading.measure}
    finding = tested("own_group_advantage", leading.test, claim, 1, **about)
    subject = f"whether {observers_named(c.observer_group)} remember {own} or {other} better"
    return _allowing_for_bias(finding, leading.test, c.unequal_variance, subject)


def bias_finding(c: Comparison) -> Finding:
    contrast = c.contrasts["criterion"][0]
    ending = "." if direction(contrast.test) is None else f"; {one_test(contrast)}."
    answer = f"call {c.other} faces old than their own group's"
    return difference_in_bias(c.observer_group, c.own, c.other, contrast, answer, ending)


def difference_in_bias(
    observer_group: str, own: str, other: str, contrast: Contrast, answer: str, ending: str
) -> Finding:
    """`answer` is what people would be readier to do with a laxer criterion for the other group."""
    claim = Claim(
        f"The {observers_named(observer_group)}",
        f"were readier to {answer}",
        f"were less ready to {answer}",
        f"showed no reliable difference in bias between their own group's faces and {other} faces",
        "cannot be tested for a difference in bias, which needs two people whose differences vary",
        f": C {number(contrast.first)} for {own} faces and {number(contrast.second)} for {other} "
        f"faces{ending}",
    )
    return tested(
        "response_bias", contrast.test, claim, 0, observer_group=observer_group, measure="criterion"
    )


def group_findings(pair: Interaction) -> list[Finding]:
    first, second = (
        Side(c.observer_group, c.own, c.other, c.effects, c.faces, advantage_finding(c))
        for c in (pair.first, pair.second)
    )
    first = first._replace(finding=replace(first.finding, measure=next(iter(pair.scored)).measure))
    finding = interaction_finding(first, second, pair.leading, 1, pair.over)
    subject = f"whether observer group ({finding.observer_group}) and face group interact in memory"
    return [
        _allowing_for_bias(finding, pair.leading, pair.unequal_variance, subject),
        crossover_finding(first, second, 1),
    ]


def one_test(contrast: Contrast) -> str:
    return f"over {contrast.over}{' only' * (contrast.over == PEOPLE)}, {apa(contrast.test)}"


def _dissent(tests: dict[Score, TTest]) -> str:
    """Why one reliable test among those that must agree is not enough."""
    reliable = {score for score, test in tests.items() if direction(test)}
    if not reliable:
        return ""
    if any(reliable == {score for score in tests if score.guessing == guess} for guess in (False, True)) or (
        len({direction(tests[score]) for score in reliable}) > 1
    ):
        return " The result depends on whether unanswered trials are left out or counted as guesses."
    if any(score.measure == AREA for score in tests):
        return " The tests of the observed and the fitted ROC do not all agree."
    return " The tests of d′ do not all agree."


def _allowing_for_bias(finding: Finding, leading: TTest, unequal: TTest | None, subject: str) -> Finding:
    """`unequal` is the same test under unequal variances, given where old/new answers differ in C."""
    if unequal is None or direction(leading) is None:
        return finding
    if direction(unequal) == direction(leading):
        return replace(
            finding, text=f"{finding.text} C differs too, but the result is the same {_IF_UNEQUAL}."
        )
    text = (
        f"The criterion C differs so much between the face groups that d′ cannot tell {subject}. The "
        f"difference is {number(leading.difference)}, {interval(leading)}, in d′, but "
        f"{number(unequal.difference)}, {interval(unequal)}, {_IF_UNEQUAL}. Confidence ratings would tell "
        "memory from bias."
    )
    return no_basis(finding.finding, text, observer_group=finding.observer_group, measure=finding.measure)
