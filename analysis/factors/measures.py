"""What is measured in a cell. An interaction depends on the scale, so a measure may have several scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..models.sensitivity import Statistic, d_a, fitted_area
from ..models.signal_detection import Correction, z_rate
from ..recognition.answers import FEWEST_TRIALS, USUAL_OLD_SD, WIDE_OLD_SD, scale_points
from .cells import Cells, Scored, Transform, means, of_counts, transformed

ScoreFunction = Callable[[Cells], Scored]


class Score(NamedTuple):
    name: str
    function: ScoreFunction


@dataclass(frozen=True)
class Measure:
    """An effect is claimed only if all `scores` find it. The first is each person's own, and is quoted."""

    name: str
    scores: Sequence[Score]
    predicted: int = 1  # the sign that is expected of own-group faces less the others, or 0
    finding: str = "own_group_advantage"  # the name of the claim about that difference
    faces: Sequence[str] = ("face",)  # the columns that name a trial's faces
    also: Sequence[Score] = ()  # by person too; these are in the tables, and claim nothing
    choice: str = ""  # for the Method text
    fewest_trials: int = 0  # in a person's cell, below which the first score is pulled towards 0
    digits: int = 2
    unit: str = ""  # with the space before it


def mean_of(column: str, then: Transform | None = None) -> ScoreFunction:
    """Each person's mean of a column, or a smooth function of it. NaN is no answer."""

    def score(cells: Cells) -> Scored:
        scored = means(cells, cells.columns[column])
        return transformed(cells, scored, then, pooled=False) if then else scored

    return score


def pooled_mean_of(column: str, then: Transform) -> ScoreFunction:
    """A smooth function of everyone's share of 1s, which few trials a person do not bias.

    The share is kept from 0 and 1 as rates are, since a ceiling is just where this score is needed.
    """

    def score(cells: Cells) -> Scored:
        n = cells.sums(~np.isnan(cells.columns[column])).sum(axis=0)
        scored = means(cells, cells.columns[column])
        return transformed(cells, scored, lambda share: then((share * n + 0.5) / (n + 1)), pooled=True)

    return score


def accuracy(column: str = "correct", name: str = "accuracy") -> Measure:
    """The share of answers that were right. Near 0 or 1 it alone would show interactions of the scale."""
    scores = Score(name, mean_of(column)), Score(f"pooled_z_{name}", pooled_mean_of(column, ndtri))
    choice = (
        "An effect on the share of right answers was claimed only where the z score of the pooled share "
        "showed it too."
    )
    return Measure(name, scores, choice=choice, digits=3)


def detection(trials: pd.DataFrame, correction: Correction = "log-linear") -> Measure:
    """d', from `studied`, `said_old` and any confidence ratings, as `Dataset` has them for recognition."""
    points, d_prime = scale_points(trials), partial(d_a, correction=correction)
    if points > 2:
        checks = {"pooled_d_a": (_fitted_d_a, points)}
        choice = "dₐ from a line fitted to each cell's pooled z-ROC"
    else:
        checks = {"pooled_d_prime": (d_prime, 2), "pooled_d_a": (partial(d_prime, old_sd=WIDE_OLD_SD), 2)}
        choice = f"pooled d′, with old items both 1 and {WIDE_OLD_SD} times as variable as new ones,"
    scores = [Score("d_prime", partial(_of_answers, d_prime, 2))]
    scores += [Score(name, partial(_of_answers, *check, pooled=True)) for name, check in checks.items()]
    choice = f"An effect on d′ was claimed only where {choice} showed it too"
    if trials["said_old"].isna().any():
        guessed = partial(_of_answers, *checks["pooled_d_a"], pooled=True, guessing=True)
        scores.append(Score("pooled_d_a_with_guesses", guessed))
        choice += ", also with unanswered trials counted as guesses"
    criterion = Score("criterion", partial(_of_answers, partial(_criterion, correction=correction), 2))
    return Measure("d_prime", scores, also=[criterion], choice=f"{choice}.", fewest_trials=2 * FEWEST_TRIALS)


def _of_answers(
    statistic: Statistic, points: int, cells: Cells, pooled: bool = False, guessing: bool = False
) -> Scored:
    point = cells.columns["response"] - 1 if points > 2 else 1 - cells.columns["said_old"]
    if guessing:
        middle, added = points // 2, 1 - points % 2  # a scale with no middle is given one
        point, points = np.where(np.isnan(point), middle, point + added * (point >= middle)), points + added
    return of_counts(cells, statistic, 1 - cells.columns["studied"].astype(int), point, points, pooled)


def _fitted_d_a(counts: np.ndarray) -> np.ndarray:
    """Where the ratings trace no line, as near a ceiling, old items are taken to have the usual spread."""
    fitted = np.sqrt(2) * ndtri(fitted_area(counts))
    if np.isfinite(fitted).all():
        return fitted
    old = (1 + np.sign(np.linspace(1, -1, counts.shape[-1]).round(9))) / 2
    return np.where(
        np.isfinite(fitted), fitted, d_a(counts @ np.array([old, 1 - old]).T, old_sd=USUAL_OLD_SD)
    )


def _criterion(counts: np.ndarray, correction: Correction) -> np.ndarray:
    return -z_rate(counts[..., 0], counts.sum(axis=-1), correction).mean(axis=-1)
