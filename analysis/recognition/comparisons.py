"""The own-group advantage in recognition (O'Toole, Deffenbacher, Valentin & Abdi, 1994, Experiment 1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, if_possible, listing
from ...protocols.own_groups import own_groups
from ..findings import direction
from ..group_interaction import interaction, opposed
from ..models.signal_detection import MEASURES, Correction, by_observer
from ..stats.basic import TTest, independent_t, jointly, paired_t
from ..stats.contrasts import (
    BOTH,
    FEWEST_FACES,
    PEOPLE,
    Contrast,
    Effects,
    over_people,
    over_people_and_faces,
    within_faces_df,
)
from ..wording import observers_named
from .answers import D_PRIME, FACE, PERSON, POOLED_D_A, Answers, Score, answer_grid

T = TypeVar("T")

TRIAL_ORDER = [*PERSON, *FACE, "studied", "said_old"]
RATES = 4  # in a comparison: each face group's hits and false alarms


@dataclass(frozen=True, eq=False)
class Comparison:
    """One observer group's own faces against one other group's, in the people who have d' for both."""

    observer_group: str
    own: str
    other: str
    trials: pd.DataFrame
    own_scores: pd.DataFrame  # counts and measures, by participant
    other_scores: pd.DataFrame
    answers: Answers
    faces: pd.Index
    over: str  # what the leading tests take as a sample
    effects: Effects  # in d'
    contrasts: dict[str, list[Contrast]]  # by measure, with the test over people alone last

    @property
    def advantages(self) -> pd.Series:
        return pd.Series(self.effects.values, self.own_scores.index)

    @property
    def people(self) -> int:
        return len(self.own_scores)

    @cached_property
    def rated(self) -> bool:
        return self.answers.rated

    @cached_property
    def scored(self) -> dict[Score, Contrast]:
        """The tests that must agree."""
        return {score: self.contrast(score) for score in self.answers.scores(self.rated)}

    @property
    def leading(self) -> Contrast:
        contrasts = list(self.scored.values())
        return replace(contrasts[0], test=jointly(*(each.test for each in contrasts)))

    @property
    def differs_in_bias(self) -> bool:
        return bool(direction(self.contrasts["criterion"][0].test))

    @property
    def unequal_variance(self) -> TTest | None:
        """Where d' leads and may mistake bias for memory: the test if old faces vary more than new."""
        return self.contrast(Score(POOLED_D_A)).test if self.differs_in_bias and not self.rated else None

    def contrast(self, score: Score) -> Contrast:
        if score == Score(D_PRIME):
            return self.contrasts[D_PRIME][0]
        (own, other), effects = self.answers.measured(score)
        test = mean_test(effects, self.over) or TTest(own - other, np.nan, np.nan)
        contrast = Contrast(score.measure, self.other, self.over, own, other, test)
        return within_faces_df(contrast, len(self.faces), RATES)

    def means(self, measure: str = "d_prime") -> tuple[float, float]:
        """For own faces, and for the other group's."""
        return self.own_scores.loc[:, measure].mean(), self.other_scores.loc[:, measure].mean()

    def row(self) -> dict[str, object]:
        return {"observer_group": self.observer_group, "comparison": f"{self.own} against {self.other}"}


@dataclass(frozen=True, eq=False)
class Interaction:
    """Two observer groups, each with the other's own faces. The difference is the sum of their advantages."""

    first: Comparison
    second: Comparison

    @property
    def over(self) -> str:
        return BOTH if self.first.over == self.second.over == BOTH else PEOPLE

    @property
    def rated(self) -> bool:
        return self.first.rated and self.second.rated

    @cached_property
    def scored(self) -> dict[Score, TTest]:
        scores = self.first.answers.scores(self.rated) + self.second.answers.scores(self.rated)
        return {score: self.test(score) for score in dict.fromkeys(scores)}

    @property
    def leading(self) -> TTest:
        return jointly(*self.scored.values())

    @property
    def unequal_variance(self) -> TTest | None:
        biased = self.first.differs_in_bias or self.second.differs_in_bias
        return self.test(Score(POOLED_D_A)) if biased and not self.rated else None

    @property
    def in_d_prime(self) -> dict[str, TTest]:
        """By what is sampled."""
        by_people = independent_t(self.first.effects.values, -self.second.effects.values)
        return {self.over: self.test(Score(D_PRIME))} | {PEOPLE: by_people}

    def test(self, score: Score) -> TTest:
        one, two = (c.answers.measured(score).effects for c in (self.first, self.second))
        if self.over == PEOPLE:
            one, two = (Effects(each.values, 0 * each.deviations) for each in (one, two))
        return interaction((one, self.first.faces), (two, self.second.faces))


def mean_test(effects: Effects, over: str) -> TTest | None:
    return if_possible(lambda: over_people_and_faces(effects) if over == BOTH else _over_people(effects))


def _over_people(effects: Effects) -> TTest:
    return replace(paired_t(effects.values), sd=np.nan)  # a pooled score has no effect size by person


def sampled(trials: pd.DataFrame) -> tuple[pd.Index, str]:
    """The faces, and whether they can be taken as a sample as well as the people."""
    faces = trials.groupby(FACE).size()
    enough = faces.groupby("face_group").size().min() >= FEWEST_FACES
    return faces.index, BOTH if enough and names_faces(trials) else PEOPLE


def compare(
    trials: pd.DataFrame, correction: Correction = "log-linear"
) -> tuple[list[Comparison], list[str]]:
    """Own against each other face group for every observer group, and why any could not be compared."""
    comparisons, lacking = [], []
    scores = by_observer(trials, correction).dropna(subset="d_prime")
    for observers, theirs in trials.groupby("observer_group"):
        own, seen = theirs["own_group"].iloc[0], sorted(theirs["face_group"].unique())
        who = observers_named(str(observers))
        if not own:
            lacking.append(
                f"The own face group of {who} is unknown. Give it under observer_groups in study.yaml, or "
                f"give them an observer_group that is the name of a face group ({listing(seen)})."
            )
        elif len(own_groups(own)) != 1:
            continue  # the analysis by cell compares their face groups
        elif own not in seen or len(seen) < 2:
            lacking.append(f"A comparison needs {own} faces and others, but {who} saw {listing(seen)} only.")
        else:
            for other in (group for group in seen if group != own):
                try:
                    comparisons.append(_compare(theirs, scores, str(observers), own, other, correction))
                except CannotAnalyseError as error:
                    lacking.append(str(error))
    return comparisons, lacking


def _compare(
    trials: pd.DataFrame, scores: pd.DataFrame, observers: str, own: str, other: str, correction: Correction
) -> Comparison:
    trials = trials.loc[trials["face_group"].isin([own, other])]
    scores = scores.loc[(scores["observer_group"] == observers) & scores["face_group"].isin([own, other])]
    scores = scores.loc[scores.duplicated("participant", keep=False)].set_index("participant")
    if scores.empty:
        raise CannotAnalyseError(
            f"None of the {observers_named(observers)} answered old and new faces of both {own} and {other}."
        )
    trials = trials.loc[trials["participant"].isin(scores.index)]
    own_scores, other_scores = (scores.loc[scores["face_group"] == group] for group in (own, other))
    answers, (faces, over) = answer_grid(trials, own, correction), sampled(trials)
    by_measure = {measure: answers.effects(measure) for measure in MEASURES}
    contrasts = {}
    for measure, effects in by_measure.items():
        paired = own_scores[measure].to_numpy(), other_scores[measure].to_numpy()
        both, by_people = over_people(measure, other, paired, effects)
        contrasts[measure] = (
            [within_faces_df(both, len(faces), RATES), by_people] if over == BOTH else [by_people]
        )
    effects = by_measure[D_PRIME]
    return Comparison(
        observers, own, other, trials, own_scores, other_scores, answers, faces, over, effects, contrasts
    )


def interactions(comparisons: Sequence[Comparison]) -> list[Interaction]:
    return [Interaction(*pair) for pair in opposed(c for c in comparisons if c.people > 1)]


def names_faces(trials: pd.DataFrame) -> bool:
    return bool((trials["face"] != "").all())


def for_each(
    comparisons: Sequence[Comparison], stage: Callable[[Comparison], T]
) -> tuple[dict[Comparison, T], list[str]]:
    """The stage's result for each comparison that allows it, and what the others lack."""
    found, lacking = {}, []
    for comparison in comparisons:
        try:
            found[comparison] = stage(comparison)
        except CannotAnalyseError as error:
            lacking.append(f"{observers_named(comparison.observer_group)}, {comparison.other} faces: {error}")
    if not found:
        raise CannotAnalyseError(
            " ".join(lacking)
            or "It needs observers who have one own face group, saw another too, and are not below chance."
        )
    return found, lacking


def own_groups_of(trials: pd.DataFrame) -> dict[str, dict[str, bool]]:
    """For each observer group, whether each face group that it saw is its own."""
    return {
        str(observers): {
            group: group in own_groups(theirs["own_group"].iloc[0])
            for group in sorted(theirs["face_group"].unique())
        }
        for observers, theirs in trials.groupby("observer_group")
    }
