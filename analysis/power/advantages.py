"""The own-group advantages that `analyze` leads with, for many studies and sample sizes at once.

Each gives what the analysis's function of the same idea gives for one study, many times faster.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..models.sensitivity import Statistic, Tally, d_a, fitted_area, observed_area, widening
from ..models.signal_detection import Correction, advantage
from ..recognition.answers import AREA, D_PRIME, FITTED_AREA, Answers, Score
from ..stats.basic import ratio
from ..stats.contrasts import Effects, jackknife
from ..stats.factorial import Summary
from .summaries import Scores, Studies, by_size, joined, of_effects

_SIGNS = np.array([1, -1])  # own faces, less the others
_NUDGE = 1e-4  # of one answer


@dataclass(frozen=True, eq=False)
class Detections:
    """Confidence ratings, as studies x people x faces: from 1 for certain old, and NaN for no answer."""

    ratings: np.ndarray
    points: int
    studied: np.ndarray  # people x faces
    shown: np.ndarray  # likewise
    own: np.ndarray
    correction: Correction
    sizes: Sequence[int]
    starts: np.ndarray | None = None  # each face's first column, where any has several

    def scores(self) -> Scores:
        """The first study settles which scores must agree."""
        first = self.ratings[0].astype(float)
        answers = Answers(self._said_old(first), first, self.points, self.studied, self.shown, self.own)
        return Scores(self._d_prime, [partial(self._leading, each) for each in answers.scores(answers.rated)])

    def _by_face(self, deviations: np.ndarray) -> np.ndarray:
        return deviations if self.starts is None else np.add.reduceat(deviations, self.starts, axis=-1)

    def _said_old(self, ratings: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(ratings), np.nan, ratings <= self.points / 2)

    @cached_property
    def _places(self) -> np.ndarray:
        """Each answer's place in `_counts`."""
        width = self.points + 2
        cell = (2 * ~self.own + ~self.studied) * width - self.shown
        person = np.arange(self.ratings[..., 0].size).reshape(*self.ratings.shape[:2], 1)
        places = np.fmin(self.ratings, self.points + 1).astype(np.intp)
        places += cell
        places += person * 4 * width
        return places

    @cached_property
    def _counts(self) -> np.ndarray:
        """Studies x people x (own, other) x (old, new) x the points, then no answer, then not shown."""
        shape = *self.ratings.shape[:2], 2, 2, self.points + 2
        return np.bincount(self._places.ravel(), minlength=np.prod(shape)).reshape(shape).astype(float)

    def _merging(self, score: Score) -> np.ndarray:
        """A matrix that takes `_counts` to the points of a score's own scale."""
        points = self.points if score.measure in (AREA, FITTED_AREA) else 2
        point = np.arange(self.points) * points // self.points
        if score.guessing:  # no answer becomes a new point in the middle
            return np.eye(points + 2, points + 1)[[*(point + (point >= points // 2)), points // 2, -1]]
        return np.eye(points + 1, points)[[*point, -1, -1]]

    def _d_prime(self, studies: Studies) -> list[Summary]:
        values = d_a(_times(self._counts[studies], self._merging(Score(D_PRIME))), self.correction) @ _SIGNS
        return [by_size(values[..., None], np.zeros((*values.shape, 1, 1)), self.sizes)]

    def _leading(self, score: Score, studies: Studies) -> list[Summary]:
        merging = self._merging(score)
        counts = _times(self._counts[studies], merging)
        if score.measure == AREA:
            return [self._area(counts, merging, studies)]
        if score.measure == D_PRIME:
            said_old = self._said_old(self.ratings[studies]).reshape(-1, len(self.own))
            studied = np.tile(self.studied, (len(counts), 1))
            effects = advantage(D_PRIME, said_old, studied, self.own, self.correction)
            effects = Effects(effects.values, self._by_face(effects.deviations))
            return [of_effects(effects, len(counts), self.sizes)]
        statistic = fitted_area if score.measure == FITTED_AREA else partial(d_a, correction=self.correction)
        return [self._pooled(statistic, counts, merging, studies)]

    def _area(self, counts: np.ndarray, merging: np.ndarray, studies: Studies) -> Summary:
        everyone = counts.reshape(-1, *counts.shape[2:])
        every_answer = np.arange(everyone[0].size)[None]
        effects = observed_area(Tally(everyone, every_answer, np.empty(0))).effects
        parts = np.zeros(self._counts.shape, np.float32)
        parts[studies] = _times(effects.deviations.reshape(counts.shape), merging.T)
        deviations = self._by_face(parts.take(self._places[studies]))[:, :, None]
        return by_size(effects.values.reshape(len(counts), -1, 1), deviations, self.sizes)

    def _pooled(
        self, statistic: Statistic, counts: np.ndarray, merging: np.ndarray, studies: Studies
    ) -> Summary:
        """As `sensitivity.pooled`."""
        sizes, points = np.array(self.sizes), counts.shape[-1]
        totals = counts.cumsum(axis=1)[:, sizes - 1]
        nudges = _NUDGE * np.eye(2 * points + 1, 2 * points, -1).reshape(-1, 1, 1, 1, 2, points)
        nudged = statistic(np.asfortranarray(totals + nudges))  # so that NumPy's loops are the long ones
        pulls = np.moveaxis((nudged[1:] - nudged[0]) * _SIGNS * sizes[:, None] / _NUDGE, 0, -1)
        pulls = pulls.reshape(totals.shape)
        pulls -= ratio(np.vecdot(pulls, totals), totals.sum(axis=-1))[..., None]
        by_person, by_answer = (each.reshape(*each.shape[:2], -1) for each in (counts, pulls))
        values = (nudged[0] @ _SIGNS)[:, None] + by_person @ by_answer.mT

        met = np.array([(kind & self.shown).any(axis=0) for kind in (self.studied, ~self.studied)])
        faces = np.array([met[:, members].sum(axis=1) for members in (self.own, ~self.own)])
        parts = _times(np.nan_to_num(pulls), merging.T)
        # Each answer's place among its study's parts, with the people first so that a sample is one block.
        moved = np.arange(len(self.ratings))[studies] * len(self.studied) - np.arange(len(counts))
        moved = (moved + np.arange(len(self.studied))[:, None]) * parts[0, 0].size
        places = np.subtract(self._places[studies].swapaxes(0, 1), moved[..., None], order="C")
        summaries = []
        for place, size in enumerate(self.sizes):
            deviations = self._by_face(parts[:, place].astype(np.float32).take(places[:size])).swapaxes(0, 1)
            summaries.append(by_size(values[:, :size, place, None], deviations[:, :, None], [size]))
        summary = joined(summaries)
        return summary._replace(by_face=summary.by_face * widening(faces))


def _times(counts: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """As one product, which is far quicker than a stack of tiny ones."""
    return (counts.reshape(-1, len(matrix)) @ matrix).reshape(*counts.shape[:-1], -1)


def density_advantage(
    ratings: np.ndarray, rated: np.ndarray, pairs: np.ndarray, own: np.ndarray, sizes: Sequence[int]
) -> Summary:
    """Own-group similarity less the other group's, as in `pairs.density_difference`.

    `ratings` is studies x people x pairs within a group, `rated` is people x pairs, and `pairs` has a
    row for each side. `own` marks faces, and the rest are the other group's.
    """
    kept = (pairs[..., None] != np.arange(-1, len(own))).all(axis=0)  # with all faces, then without each
    differences = np.zeros((*ratings.shape[:2], len(own) + 1))
    ratings = ratings if rated.all() else np.nan_to_num(ratings)
    for sign, members in zip(_SIGNS, (own, ~own), strict=True):
        inside = (kept & members[pairs[0], None]).astype(np.float32)
        differences += sign * ratio(_times(ratings, inside), rated @ inside)
    everyone = differences.reshape(-1, len(own) + 1)
    return of_effects(jackknife(everyone[:, 0], everyone[:, 1:], (own, ~own)), len(ratings), sizes)


def naming_advantage(
    named: np.ndarray, shown: np.ndarray, own: np.ndarray, other: np.ndarray, sizes: Sequence[int]
) -> Summary:
    """In the hit rate, as in `confusions.naming_advantages`.

    `named` is studies x people x trials: the face whose name was given. Each face is `shown` equally often.
    """
    (studies, people, _), faces = named.shape, len(own)
    named, repeats = np.ascontiguousarray(named.swapaxes(0, 1)), np.bincount(shown).max()
    study, person = np.arange(studies)[:, None], np.arange(people)[:, None, None]
    confusion = (study * faces + shown) * faces + named
    # Where each answer is summed: by person and study, for own faces and then the others, by the name given.
    place = ((person * studies + study) * 2 + other[shown]) * faces + named
    hits = np.bincount(place[named == shown], minlength=people * studies * 2 * faces).reshape(
        people, studies, 2, faces
    )
    counts, members, summaries = np.zeros((studies, faces, faces)), np.array([own, other]), []
    for before, size in zip([0, *sizes], sizes, strict=False):
        counts += np.bincount(confusion[before:size].ravel(), minlength=counts.size).reshape(counts.shape)
        # Without the name that it drew, a wrong answer would be right this often.
        known = counts.diagonal(axis1=1, axis2=2)[..., None] * (1 - np.eye(faces))
        moving = (known / np.maximum(size * repeats - counts, 1)).take(confusion[:size])
        gained = np.bincount(place[:size].ravel(), moving.ravel(), size * studies * 2 * faces)
        total = hits[:size].sum(axis=-1, keepdims=True)
        without = total - hits[:size] + gained.reshape(size, studies, 2, faces)
        trials = repeats * members.sum(axis=1, keepdims=True)
        rates, without = total / trials, np.minimum(without / (trials - repeats * members), 1)
        values, without = (
            np.vstack((each[:, :, 0] - each[:, :, 1]).swapaxes(0, 1)) for each in (rates, without)
        )
        summaries.append(
            of_effects(jackknife(values[:, 0], without, (own, other, ~own & ~other)), studies, [size])
        )
    return joined(summaries)
