"""Every effect that one measure's trials allow, as findings and as rows of tables."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, joined, listing
from ...data.columns import FACE_GROUP, OBSERVER_GROUP
from ...protocols.own_groups import own_groups
from ..dataset import Levels
from ..findings import Finding, Verdict, no_basis
from ..group_interaction import harder_faces_caution
from ..screening.tidy import SITE
from ..stats.contrasts import BOTH, FEWEST_FACES, PEOPLE
from ..wording import factors_named, label
from .layout import Effect, Layout
from .measures import Measure
from .sentences import (
    OTHER_AND_OWN,
    about,
    difference_finding,
    effect_finding,
    noting_their_number,
    partial_eta_squared,
    term_named,
    with_anova,
)

# The findings that are counted together in allowing for their number, by how their names begin.
_FAMILIES = {
    ("factor_",): "tests of factors",
    ("advantage_at_level", "difference_at_level"): "comparisons at single levels",
}


class _Claimed(NamedTuple):
    finding: Finding
    effect: Effect | None = None  # where the finding goes into a paper's results


class Tests:
    """Those of one measure. `overall` compares the face groups even where the task's own stage does."""

    def __init__(
        self, trials: pd.DataFrame, measure: Measure, within: Levels, between: Levels, overall: bool
    ) -> None:
        self.measure, self.within, self.between = measure, within, between
        self.cautions: list[str] = []
        self.effects: list[dict[str, Any]] = []
        self.differences: list[dict[str, Any]] = []  # between face groups
        self.incomplete: set[str] = set()  # the people who lack a cell
        self._claims: list[_Claimed] = []

        owns = {str(name): own for name, own in trials.groupby(OBSERVER_GROUP)["own_group"].first().items()}
        # A task's own stage compares face groups only for observers with one own group.
        unusual = [name for name, own in owns.items() if own and len(own_groups(own)) != 1]
        parts = list(_by_face_axis(trials, owns)) if within or between or overall or unusual else []
        for theirs, faces in parts:
            observers = sorted(theirs[OBSERVER_GROUP].unique())
            who = joined(observers) if len(parts) > 1 else ""
            self._test(theirs, faces, observers, who, observers if overall else unusual)
        if unusual and not overall:
            self._allow_for_harder_faces(trials, owns, unusual)
        self._note_their_number()

    @property
    def findings(self) -> list[Finding]:
        return [claim.finding for claim in self._claims]

    @property
    def apa(self) -> list[str]:
        return [
            with_anova(finding, effect)
            for finding, effect in self._claims
            if effect and finding.verdict != Verdict.NO_BASIS
        ]

    def _test(
        self,
        trials: pd.DataFrame,
        faces: Sequence[str],
        observers: Sequence[str],
        who: str,
        overall: Collection[str],
    ) -> None:
        """`overall` has the observer groups whose face groups are compared over all levels too."""
        cells, groups = {**self.within, FACE_GROUP: faces}, {**self.between, OBSERVER_GROUP: observers}
        try:
            # Sites are tested by themselves, since one may lack a group that the others have.
            layout = Layout.of(trials, self.measure, cells, {n: groups[n] for n in groups if n != SITE})
        except CannotAnalyseError as error:
            self._lacks([*self.within, *self.between] or [FACE_GROUP], who, error)
            return
        self.cautions += _cautions(layout)
        self.incomplete |= {*layout.incomplete}
        factors = [name for name in (*self.within, *self.between) if name != SITE]
        varied = [name for name, levels in ((FACE_GROUP, faces), (OBSERVER_GROUP, observers)) if levels[1:]]
        for term in _subsets([*factors, *varied]) if factors else ():
            self._term(layout, term, who, claimed=not set(term) <= set(varied))
        for name in observers:
            self._face_groups(layout, name, factors, name in overall)
        if SITE in self.between:
            layout = Layout.of(trials, self.measure, cells, groups)
            for term in ((), *_subsets([*factors, *varied])):
                simple = OBSERVER_GROUP not in term and len(set(term) - {FACE_GROUP}) < 2
                self._term(layout, (SITE, *term), who, claimed=simple)
            for name in observers:
                self._face_groups(layout, name, [SITE], overall=False)

    def _term(self, layout: Layout, term: Sequence[str], who: str, claimed: bool) -> None:
        try:
            effect = layout.effect(term)
        except CannotAnalyseError as error:
            said = any(str(error) in each.text for each in self.findings if each.observer_group == who)
            if claimed and not said:
                self._lacks(term, who, error)
            return
        keys = {"measure": self.measure.name, OBSERVER_GROUP: who, "effect": " x ".join(term)}
        self.effects += [keys | row for row in _rows(effect)]
        if claimed:
            self._claims.append(_Claimed(effect_finding(term, effect, self.measure, who), effect))

    def _face_groups(self, layout: Layout, observers: str, factors: Sequence[str], overall: bool) -> None:
        every = {**layout.within, **layout.between}
        places = [("", "")] * overall + [(name, level) for name in factors for level in every[name]]
        faces = every[FACE_GROUP]
        for pair in [faces] if faces == OTHER_AND_OWN else [pair[::-1] for pair in combinations(faces, 2)]:
            for factor, level in places:
                with suppress(CannotAnalyseError):  # nobody of this group is at this level
                    at = {OBSERVER_GROUP: [observers], FACE_GROUP: pair, factor: [level]}
                    effect = layout.effect([FACE_GROUP], at)
                    keys = {"measure": self.measure.name, OBSERVER_GROUP: observers, "factor": factor}
                    keys |= {"level": level, "comparison": f"{pair[1]} against {pair[0]}"}
                    self.differences.append(keys | _difference_row(effect))
                    finding = difference_finding(effect, self.measure, observers, factor, level)
                    in_paper = not factor or self._interacts(factor)
                    self._claims.append(_Claimed(finding, effect if in_paper else None))

    def _allow_for_harder_faces(
        self, trials: pd.DataFrame, owns: Mapping[str, str], unusual: Sequence[str]
    ) -> None:
        """Only other observers can show how hard each face group is in itself."""
        faces, observers = ({name: sorted(trials[name].unique())} for name in (FACE_GROUP, OBSERVER_GROUP))
        if self.measure.predicted > 0 and any(own_groups(owns[name]) for name in unusual):
            owned = {group for own in owns.values() for group in own_groups(own)}
            self.cautions += [harder_faces_caution(each) for each in faces[FACE_GROUP] if each not in owned]
        if len(faces[FACE_GROUP]) > 1 and len(owns) > 1:
            with suppress(CannotAnalyseError):
                layout = Layout.of(trials, self.measure, {**self.within, **faces}, observers)
                self._term(layout, (FACE_GROUP, OBSERVER_GROUP), "", claimed=True)

    def _interacts(self, factor: str) -> bool:
        """A paper compares face groups at each level only where their difference depends on it."""
        return any(
            (each.factor, each.verdict) == (factor, Verdict.SUPPORTED)
            for each in self.findings
            if each.finding in ("factor_by_face_group", "factor_by_both_groups")
        )

    def _note_their_number(self) -> None:
        for names, family in _FAMILIES.items():
            places = [place for place, each in enumerate(self.findings) if each.finding.startswith(names)]
            findings = [self._claims[place].finding for place in places]
            noted = noting_their_number(findings, f"{family} in {label(self.measure.name)}")
            for place, finding in zip(places, noted, strict=True):
                self._claims[place] = self._claims[place]._replace(finding=finding)

    def _lacks(self, term: Sequence[str], who: str, why: CannotAnalyseError) -> None:
        text = f"In {label(self.measure.name)}, {term_named(term)} cannot be tested: {why}."
        if term == [FACE_GROUP]:
            self.cautions.append(text)
        else:
            name, labels = about(term, self.measure)
            self._claims.append(_Claimed(no_basis(name, text, observer_group=who, **labels)))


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


def _difference_row(effect: Effect) -> dict[str, Any]:
    test = effect.test
    row = {"first": effect.means[1], "second": effect.means[0], "people": effect.people, "over": effect.over}
    return row | {"difference": test.estimate, "ci_low": test.ci[0], "ci_high": test.ci[1], "p": test.p}


def _cautions(layout: Layout) -> Iterator[str]:
    measure = label(layout.measure.name)
    if layout.incomplete:
        yield (
            f"The means and tests of {measure} leave out {_people(layout.incomplete)} with no score in some "
            f"cell ({listing(layout.incomplete)}). Each person needs one at every "
            f"{'combination' if len(layout.within) > 1 else 'level'} of {factors_named(layout.within)}."
        )
    if layout.alone and layout.groups:
        yield (
            f"The tests of {measure} leave out {_people(layout.alone)} with nobody else in their group "
            f"({listing(layout.alone)})."
        )
    if layout.over != BOTH:
        yield (
            f"Not every trial names its face, or a group has under {FEWEST_FACES} faces, so these tests take "
            "the faces as fixed, and speak of these faces only."
        )


def _people(names: Sequence[str]) -> str:
    return "1 person" if len(names) == 1 else f"{len(names)} people"
