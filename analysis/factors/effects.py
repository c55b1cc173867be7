"""Every effect that one measure's trials allow, as findings and as rows of tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError
from ...protocols.own_groups import own_groups
from ..findings import Finding, Verdict, no_basis
from ..screening.tidy import SITE
from ..stats.contrasts import BOTH, FEWEST_FACES, PEOPLE
from ..wording import joined, label
from .layout import FACE_GROUP, OBSERVER_GROUP, Effect, Layout, Levels
from .measures import Measure
from .sentences import (
    OTHER_AND_OWN,
    about,
    difference_finding,
    effect_finding,
    partial_eta_squared,
    term_named,
    with_anova,
)


@dataclass
class Tested:
    """What has been found so far."""

    findings: list[Finding] = field(default_factory=list)
    apa: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    effects: list[dict[str, Any]] = field(default_factory=list)
    differences: list[dict[str, Any]] = field(default_factory=list)  # between face groups

    def add(
        self, trials: pd.DataFrame, measure: Measure, within: Levels, between: Levels, overall: bool
    ) -> None:
        """`overall` asks for each observer group's difference between face groups, whatever their own are."""
        owns = trials.groupby(OBSERVER_GROUP)["own_group"].first()
        # A task's own stage compares face groups only for observers with one own group.
        unusual = [str(name) for name, own in owns.items() if own and len(own_groups(own)) != 1]
        if not (within or between or overall or unusual):
            return
        parts = list(_by_face_axis(trials, owns.to_dict()))
        for theirs, faces in parts:
            observers = sorted(theirs[OBSERVER_GROUP].unique())
            who = joined(observers) if len(parts) > 1 else ""
            cells, groups = {**within, FACE_GROUP: faces}, {**between, OBSERVER_GROUP: observers}
            try:
                # Sites are tested by themselves, since one may lack a group that the others have.
                layout = Layout.of(theirs, measure, cells, {n: groups[n] for n in groups if n != SITE})
            except CannotAnalyseError as error:
                self._lacks([*within, *between] or [FACE_GROUP], measure, who, error)
                continue
            self.cautions += _cautions(layout)
            factors = [name for name in (*within, *between) if name != SITE]
            varied = [
                name for name, levels in ((FACE_GROUP, faces), (OBSERVER_GROUP, observers)) if levels[1:]
            ]
            for term in _subsets([*factors, *varied]) if factors else ():
                self._term(layout, term, who, claimed=not set(term) <= set(varied))
            for name in observers:
                self._face_groups(layout, name, factors, overall or name in unusual)
            if SITE in between:
                layout = Layout.of(theirs, measure, cells, groups)
                for term in ((), *_subsets([*factors, *varied])):
                    simple = OBSERVER_GROUP not in term and len(set(term) - {FACE_GROUP}) < 2
                    self._term(layout, (SITE, *term), who, claimed=simple)
                for name in observers:
                    self._face_groups(layout, name, [SITE], overall=False)
        if unusual and len(owns) > 1 and not overall:
            self._against_other_observers(trials, measure, within)

    def _term(self, layout: Layout, term: Sequence[str], who: str, claimed: bool) -> None:
        try:
            effect = layout.effect(term)
        except CannotAnalyseError as error:
            if claimed and not any(str(error) in each.text for each in self._about(layout.measure, who)):
                self._lacks(term, layout.measure, who, error)
            return
        keys = {"measure": layout.measure.name, OBSERVER_GROUP: who, "effect": " x ".join(term)}
        self.effects += [keys | row for row in _rows(effect)]
        if claimed:
            self._claim(effect_finding(term, effect, layout.measure, who), effect)

    def _face_groups(self, layout: Layout, observers: str, factors: Sequence[str], overall: bool) -> None:
        every = {**layout.within, **layout.between}
        places = [("", "")] * overall + [(name, level) for name in factors for level in every[name]]
        faces = every[FACE_GROUP]
        for pair in [faces] if faces == OTHER_AND_OWN else [pair[::-1] for pair in combinations(faces, 2)]:
            for factor, level in places:
                with suppress(CannotAnalyseError):  # nobody of this group is at this level
                    at = {OBSERVER_GROUP: [observers], FACE_GROUP: pair, factor: [level]}
                    effect = layout.effect([FACE_GROUP], at)
                    keys = {"measure": layout.measure.name, OBSERVER_GROUP: observers, "factor": factor}
                    keys |= {"level": level, "comparison": f"{pair[1]} against {pair[0]}"}
                    means = {"first": effect.means[1], "second": effect.means[0]}
                    self.differences.append(keys | means | {"people": effect.people, "over": effect.over})
                    self.differences[-1] |= _numbers(effect)
                    finding = difference_finding(effect, layout.measure, observers, factor, level)
                    self._claim(
                        finding, effect, in_paper=not factor or self._interacts(layout.measure, factor)
                    )

    def _against_other_observers(self, trials: pd.DataFrame, measure: Measure, within: Levels) -> None:
        """Observers with no one own group show how hard each face group is in itself."""
        faces, observers = ({name: sorted(trials[name].unique())} for name in (FACE_GROUP, OBSERVER_GROUP))
        if len(faces[FACE_GROUP]) > 1:
            with suppress(CannotAnalyseError):
                layout = Layout.of(trials, measure, {**within, **faces}, observers)
                self._term(layout, (FACE_GROUP, OBSERVER_GROUP), "", claimed=True)

    def _claim(self, finding: Finding, effect: Effect, in_paper: bool = True) -> None:
        self.findings.append(finding)
        if in_paper and finding.verdict != Verdict.NO_BASIS:
            self.apa.append(with_anova(finding, effect))

    def _interacts(self, measure: Measure, factor: str) -> bool:
        """A paper compares face groups at each level only where their difference depends on it."""
        return any(
            (each.measure, each.factor, each.verdict) == (measure.name, factor, Verdict.SUPPORTED)
            for each in self.findings
            if each.finding in ("factor_by_face_group", "factor_by_both_groups")
        )

    def _about(self, measure: Measure, who: str) -> Iterator[Finding]:
        return (each for each in self.findings if (each.measure, each.observer_group) == (measure.name, who))

    def _lacks(self, term: Sequence[str], measure: Measure, who: str, why: CannotAnalyseError) -> None:
        text = f"In {label(measure.name)}, {term_named(term)} cannot be tested: {why}."
        if term == [FACE_GROUP]:
            self.cautions.append(text)
        else:
            name, labels = about(term, measure)
            self.findings.append(no_basis(name, text, observer_group=who, **labels))


def _by_face_axis(
    trials: pd.DataFrame, owns: Mapping[Any, str]
) -> Iterator[tuple[pd.DataFrame, Sequence[str]]]:
    """Observers who saw own and other faces go together. The rest go by the face groups that they saw."""
    own, axes = np.zeros(len(trials), bool), {}
    for name, rows in trials.groupby(OBSERVER_GROUP).indices.items():
        faces = trials[FACE_GROUP].iloc[rows]
        own[rows] = faces.isin(own_groups(owns[name]))
        axis = OTHER_AND_OWN if 0 < own[rows].sum() < len(rows) else tuple(sorted(faces.unique()))
        axes.setdefault(axis, []).append(rows)
    for axis, parts in axes.items():
        theirs = trials.iloc[rows := np.sort(np.concatenate(parts))]
        if axis == OTHER_AND_OWN:
            theirs = theirs.assign(**{FACE_GROUP: pd.array(axis, dtype=str).take(own[rows].astype(int))})
        yield theirs, axis


def _subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    return [term for size in range(1, len(names) + 1) for term in combinations(names, size)]


def _rows(effect: Effect) -> Iterator[dict[str, Any]]:
    for name, test in (effect.agreeing | effect.also).items():
        yield {"score": name, "over": effect.over, "people": effect.people} | test.row()
    for name, test in effect.classical.items():
        size = {"partial_eta_squared": partial_eta_squared(test)}
        yield {"score": name, "over": PEOPLE, "people": effect.people} | test.row() | size


def _numbers(effect: Effect) -> dict[str, float]:
    test = effect.test
    return {"difference": test.estimate, "ci_low": test.ci[0], "ci_high": test.ci[1], "p": test.p}


def _cautions(layout: Layout) -> Iterator[str]:
    measure = label(layout.measure.name)
    if layout.incomplete:
        yield (
            f"The tests of {measure} leave out {_people(layout.incomplete)} with no score in some cell. Each "
            f"person needs one at every combination of {joined(layout.within).replace('_', ' ')}."
        )
    if layout.alone and layout.groups:
        yield f"The tests of {measure} leave out {_people(layout.alone)} with nobody else in their group."
    if layout.over != BOTH:
        yield (
            f"Not every trial names its face, or a group has under {FEWEST_FACES} faces, so these tests take "
            "the faces as fixed, and speak of these faces only."
        )


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"
