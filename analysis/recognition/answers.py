"""Recognition answers as people x faces, and the scores of memory on which the leading test rests."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..models.sensitivity import Measured, Tally, d_a, fitted_area, observed_area, pooled
from ..models.signal_detection import Correction, advantage
from ..stats.contrasts import Effects

PERSON = ["observer_group", "participant"]
GROUPS = ["observer_group", "face_group"]
FACE = ["face_group", "face"]

AREA, FITTED_AREA = "roc_area", "fitted_roc_area"
D_PRIME, POOLED_D_PRIME, POOLED_D_A = "d_prime", "pooled_d_prime", "pooled_d_a"
# The spread of old faces' evidence, where new faces' is 1. What holds at 1 and the wide one holds between.
USUAL_OLD_SD, WIDE_OLD_SD = 1.25, 1.5
FEWEST_TRIALS = 5  # in a cell, for a person's own d'
MOST_UNANSWERED = 0.02  # of a face group's trials; more could pass for a difference in memory


class Score(NamedTuple):
    measure: str
    guessing: bool = False  # whether an unanswered trial counts as the middle of the scale, or is left out


@dataclass(frozen=True, eq=False)
class Answers:
    """Trials as people x faces. A face that someone answered several times has several columns."""

    said_old: np.ndarray
    rating: np.ndarray  # from 1 for certain old, up to `points`
    points: int  # 2 where there are no confidence ratings
    studied: np.ndarray
    shown: np.ndarray
    own: np.ndarray
    correction: Correction = "log-linear"
    starts: np.ndarray | None = None  # each face's first column, where any has several
    _kept: dict = field(default_factory=dict, init=False, repr=False)

    def effects(self, measure: str) -> Effects:
        """In one of `signal_detection.MEASURES`."""
        return self._by_face(advantage(measure, self.said_old, self.studied, self.own, self.correction))

    @property
    def d_primes(self) -> np.ndarray:
        """People x (own, other)."""
        return d_a(self._tally(False).counts, self.correction)

    @property
    def rated(self) -> bool:
        """Whether the ratings trace an ROC for each face group."""
        return self.points > 2 and bool(np.isfinite(fitted_area(self._tally(True).counts.sum(axis=0))).all())

    @property
    def few_trials(self) -> bool:
        return bool(self._tally(False).counts.sum(axis=3).mean(axis=0).min() < FEWEST_TRIALS)

    def scores(self, rated: bool) -> list[Score]:
        """Those that must agree before a difference is put down to memory. The first is the one quoted."""
        shown = self._by_cell(self.shown)
        unanswered = self._by_cell(self.shown & np.isnan(self.rating) & np.isnan(self.said_old))
        guessing = bool((unanswered.sum(axis=1) > MOST_UNANSWERED * shown.sum(axis=1)).any())
        if rated:
            return [Score(name, guess) for guess in sorted({False, guessing}) for name in (AREA, FITTED_AREA)]
        # The correction of a person's rates shrinks d' the more, the fewer the trials.
        alike = np.allclose(shown[0], shown[-1], rtol=0.1)
        needed = {
            Score(D_PRIME): not self.few_trials,
            Score(POOLED_D_PRIME): self.few_trials or not alike,
            Score(POOLED_D_PRIME, guessing=True): guessing,
        }
        return [score for score in needed if needed[score]]

    def measured(self, score: Score) -> Measured:
        tally = self._tally(score.measure in (AREA, FITTED_AREA), score.guessing)
        if score.measure in (AREA, D_PRIME):
            if score not in self._kept:
                self._kept[score] = self._by_person(score, tally)
            means, effects = self._kept[score]
        else:
            by_rates = partial(d_a, correction=self.correction)
            statistics = {FITTED_AREA: fitted_area, POOLED_D_A: partial(by_rates, old_sd=WIDE_OLD_SD)}
            means, effects = pooled(statistics.get(score.measure, by_rates), tally)
        return Measured(means, self._by_face(effects))

    def _by_person(self, score: Score, tally: Tally) -> Measured:
        if score.measure == AREA:
            return observed_area(tally)
        effects = advantage(D_PRIME, self.said_old, self.studied, self.own, self.correction)
        return Measured(self.d_primes.mean(axis=0), effects)

    def _tally(self, ratings: bool, guessing: bool = False) -> Tally:
        if (key := ("tally", ratings, guessing)) not in self._kept:
            point, points = (self.rating - 1, self.points) if ratings else (1 - self.said_old, 2)
            if guessing:
                middle, added = points // 2, 1 - points % 2  # a scale with no middle is given one
                point = np.where(self.shown & np.isnan(point), middle, point + added * (point >= middle))
                points += added
            self._kept[key] = Tally.of(point, points, self.studied, self.own)
        return self._kept[key]

    def _by_cell(self, marked: np.ndarray) -> np.ndarray:
        """Counts, as (own, other) x (old, new)."""
        by_face = np.array([(marked & kind).sum(axis=0) for kind in (self.studied, ~self.studied)])
        return np.array([by_face[:, faces].sum(axis=1) for faces in (self.own, ~self.own)])

    def _by_face(self, effects: Effects) -> Effects:
        if self.starts is None:
            return effects
        return Effects(effects.values, np.add.reduceat(effects.deviations, self.starts, axis=1))


def answer_grid(trials: pd.DataFrame, own: str, correction: Correction = "log-linear") -> Answers:
    """People are rows and faces are columns, each in sorted order."""
    person = trials.groupby(PERSON).ngroup().to_numpy()
    face = trials.groupby(FACE).ngroup().to_numpy()
    repeat = trials.groupby(person * (face.max() + 1) + face).cumcount().to_numpy()
    widths = np.zeros(face.max() + 1, int)
    np.maximum.at(widths, face, repeat + 1)
    starts = np.cumsum(widths) - widths
    column = starts[face] + repeat

    def grid(values: object, blank: float | bool) -> np.ndarray:
        cells = np.full((person.max() + 1, widths.sum()), blank)
        cells[person, column] = values
        return cells

    said_old, points = grid(trials["said_old"], np.nan), scale_points(trials)
    return Answers(
        said_old,
        grid(trials["response"], np.nan) if points > 2 else 2 - said_old,
        points,
        grid(trials["studied"], False),
        grid(True, False),
        np.asarray(grid(trials["face_group"] == own, False).any(axis=0)),
        correction,
        starts if widths.max() > 1 else None,
    )


def sharing_new_faces(trials: pd.DataFrame, factors: Iterable[str]) -> pd.DataFrame:
    """A factor of the study phase may have no level for new faces. They then count at each of its levels."""
    for factor in factors:
        levels = [level for level in trials.loc[trials["studied"], factor].unique() if level]
        shared = ~trials["studied"] & ~trials[factor].isin(levels)
        if levels and (shared == ~trials["studied"]).all():
            trials = pd.concat(
                [trials[~shared], *(trials[shared].assign(**{factor: each}) for each in levels)]
            )
    return trials


def scale_points(trials: pd.DataFrame) -> int:
    """The length of the confidence scale, if every answer is on the same one."""
    if "response" not in trials:
        return 2
    rated = trials["response"].notna()
    lengths = trials.loc[rated, "scale_max"].unique()
    whole = len(lengths) == 1 and lengths[0] > 2 and not (trials["said_old"].notna() & ~rated).any()
    return int(lengths[0]) if whole else 2
