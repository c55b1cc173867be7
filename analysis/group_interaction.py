"""Two observer groups, each with the other's own faces: their interaction, and whether they cross over."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import pandas as pd

from ..common.errors import if_possible
from .findings import Claim, Finding, Verdict, direction, no_basis, stated, tested
from .results import Result, filled
from .stats.basic import Estimate, TTest
from .stats.contrasts import BOTH, Effects, over_people_and_faces
from .wording import apa, interval, label, number


class Compared(Protocol):
    @property
    def own(self) -> str: ...
    @property
    def other(self) -> str: ...


T = TypeVar("T", bound=Compared)


class Side(NamedTuple):
    """One observer group's own faces less the other group's, and the finding on that."""

    observer_group: str
    own: str
    other: str
    effects: Effects
    faces: pd.Index  # the columns of `effects`
    finding: Finding


def opposed(sides: Iterable[T]) -> Iterator[tuple[T, T]]:
    return ((one, two) for one, two in combinations(sides, 2) if (one.own, one.other) == (two.other, two.own))


def interaction(first: tuple[Effects, pd.Index], second: tuple[Effects, pd.Index]) -> TTest:
    """The sum of two groups' effects, each given with its faces. What a face does to everyone cancels."""
    every = first[1].union(second[1])

    def aligned(effects: Effects, faces: pd.Index, sign: int) -> Effects:
        deviations = np.zeros((len(effects.values), len(every)))
        deviations[:, every.get_indexer(faces)] = effects.deviations
        return Effects(sign * effects.values, sign * deviations)

    test = if_possible(lambda: over_people_and_faces(aligned(*first, 1), aligned(*second, -1)))
    return test or TTest(np.nan, np.nan, np.nan)


def interaction_finding(first: Side, second: Side, test: TTest, predicted: int, over: str = BOTH) -> Finding:
    measure, one, two = first.finding.measure, first.observer_group, second.observer_group
    relation = f"interact: next to {first.other} faces, {first.own} faces score"
    found, ending = direction(test), "."
    if found is not None:
        ending = f" ({number(test.difference, 3)}, {interval(test, 3)}; over {over}, {apa(test)})."
        ending += " An interaction alone can come of one harder set of faces." * abs(found)
    claim = Claim(
        f"In {label(measure)}, observer group ({one}, {two}) and face group",
        f"{relation} higher with {one} observers than with {two} observers",
        f"{relation} lower with {one} observers than with {two} observers",
        "show no reliable interaction",
        "cannot be tested for an interaction, which needs two people in each group whose differences vary",
        ending,
    )
    return tested("group_interaction", test, claim, predicted, **_about(first, second))


def crossover_finding(first: Side, second: Side, predicted: int) -> Finding:
    """It needs both groups' own findings, so its numbers are those of the weaker."""
    about, both = _about(first, second), (first.finding, second.finding)
    opening = f"In {label(first.finding.measure)}, the {about['observer_group']} observers"
    if lacking := [
        side.observer_group for side in (first, second) if side.finding.verdict == Verdict.NO_BASIS
    ]:
        cause = f"the result of {' and of '.join(lacking)} observers has no basis"
        return no_basis("crossover", f"{opening} cannot be tested for a crossover: {cause}.", **about)
    weaker = max(both, key=lambda finding: finding.p)
    alike = first.finding.estimate * second.finding.estimate > 0
    test = Estimate(weaker.estimate, (weaker.ci_low, weaker.ci_high), weaker.p) if alike else Estimate(p=1)
    if not (found := direction(test)):
        text = f"{opening} show no reliable crossover, which needs each group's own difference to be reliable"
        return stated("crossover", f"{text}, and in the same direction.", Verdict.NOT_SHOWN, test, **about)
    reverse, way = found == -predicted, "higher" if found > 0 else "lower"
    text = (
        f"{opening} {'show the opposite of an own-group advantage' if reverse else 'cross over'}: it is "
        f"reliably {way} for each group's own faces, which one harder set of faces cannot explain."
    )
    return stated("crossover", text, Verdict.OPPOSITE if reverse else Verdict.SUPPORTED, test, **about)


def harder_faces_caution(other: str) -> str:
    """For an advantage over faces that are no observer group's own."""
    return (
        f"Without two or more observers whose own group is {other}, this comparison cannot tell an own-group "
        f"advantage from a harder face set: {other} faces may be harder for everyone. Observers with no own "
        "group can also show whether they are."
    )


def compare_groups(
    title: str, table: str, measures: Iterable[Sequence[Side]], predicted: int
) -> list[Result]:
    """A result, if any two observer groups are opposed. `measures` has the sides of each measure."""
    findings, rows = [], []
    for first, second in (pair for sides in measures for pair in opposed(sides)):
        crossover = crossover_finding(first, second, predicted)
        if crossover.verdict == Verdict.NO_BASIS:
            text = crossover.text.replace("a crossover", "an interaction")
            findings += [replace(crossover, finding="group_interaction", text=text), crossover]
            continue
        test = interaction((first.effects, first.faces), (second.effects, second.faces))
        findings += [interaction_finding(first, second, test, predicted), crossover]
        keys = {"observer_group": first.observer_group, "against": second.observer_group}
        rows.append(keys | {"measure": first.finding.measure, "over": BOTH} | test.row())
    sentences = [finding.text for finding in findings if finding.verdict != Verdict.NO_BASIS]
    return [Result(title, filled(**{table: rows}), findings, apa=sentences)] if findings else []


def _about(first: Side, second: Side) -> dict[str, str]:
    groups = f"{first.observer_group} and {second.observer_group}"
    return {"observer_group": groups, "measure": first.finding.measure}
