"""Trials sorted into people and cells, and scores of them that keep each face's part."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..models.sensitivity import Statistic
from ..stats.basic import ratio

Transform = Callable[[np.ndarray], np.ndarray]

_NUDGE = 1e-4  # of one answer


class Scored(NamedTuple):
    values: np.ndarray  # people x cells; NaN where a person has no score
    parts: np.ndarray  # how much each trial moved its person's score in its cell, scaled as in a jackknife


@dataclass(frozen=True, eq=False)
class Cells:
    """For each trial, its person, its cell and its faces, all as numbers from 0."""

    columns: Mapping[str, np.ndarray]  # those of the trials that hold numbers
    person: np.ndarray
    cell: np.ndarray
    faces: np.ndarray  # a row for each face that a trial shows
    shape: tuple[int, int, int]  # people, cells, faces

    def of_people(self, people: Sequence[int]) -> "Cells":
        """The cells and the faces keep their numbers."""
        place = np.full(self.shape[0], -1)
        place[people] = np.arange(len(people))
        kept = place[self.person] >= 0
        columns = {name: values[kept] for name, values in self.columns.items()}
        shape = len(people), *self.shape[1:]
        return Cells(columns, place[self.person[kept]], self.cell[kept], self.faces[:, kept], shape)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """People x cells."""
        people, cells, _ = self.shape
        return np.bincount(self.person * cells + self.cell, values, people * cells).reshape(people, cells)

    def by_face(self, values: np.ndarray) -> np.ndarray:
        """Sums, as people x cells x faces."""
        places = (self.person * self.shape[1] + self.cell) * self.shape[2] + self.faces
        sums = np.bincount(places.ravel(), np.tile(values, len(self.faces)), int(np.prod(self.shape)))
        return sums.reshape(self.shape)

    def counts(self, kind: np.ndarray, point: np.ndarray, points: int) -> np.ndarray:
        """People x cells x 2 kinds x points. A `point` of NaN is no answer."""
        people, cells, _ = self.shape
        places = (((self.person * cells + self.cell) * 2 + kind) * points + point)[~np.isnan(point)]
        counts = np.bincount(places.astype(int), minlength=people * cells * 2 * points)
        return counts.reshape(people, cells, 2, points)


def means(cells: Cells, values: np.ndarray) -> Scored:
    """Each person's mean of the values that are not NaN. The jackknife leaves out all trials of a face."""
    given = ~np.isnan(values)
    trials, at = cells.sums(given), (cells.person, cells.cell)
    mean = ratio(cells.sums(np.nan_to_num(values)), trials)
    faces = np.maximum(np.count_nonzero(cells.by_face(given), axis=2), 1)
    scale = ratio(np.sqrt(1 - 1 / faces), trials * (1 - len(cells.faces) / faces), 0)
    return Scored(mean, np.nan_to_num(values - mean[at]) * scale[at])


def transformed(cells: Cells, scored: Scored, then: Transform, pooled: bool) -> Scored:
    """A function of each person's mean, or of everyone's, shared out by the delta method."""
    centre = scored.values.mean(axis=0) if pooled else scored.values
    slope = np.broadcast_to((then(centre + 1e-6) - then(centre - 1e-6)) / 2e-6, scored.values.shape)
    parts = scored.parts * np.nan_to_num(slope)[cells.person, cells.cell]
    return Scored(then(centre) + np.nan_to_num(slope) * (scored.values - centre), parts)


def of_counts(
    cells: Cells, statistic: Statistic, new: np.ndarray, point: np.ndarray, points: int, pooled: bool
) -> Scored:
    """A statistic of each person's counts of answers, or of everyone's, as in `sensitivity.pooled`."""
    counts = cells.counts(new, point, points)
    total = counts.sum(axis=0, keepdims=True) if pooled else counts
    nudged = statistic(total + _NUDGE * np.eye(2 * points + 1, 2 * points, -1).reshape(-1, 1, 1, 2, points))
    pulls = np.moveaxis((nudged[1:] - nudged[0]) / _NUDGE, 0, -1).reshape(total.shape)
    pulls = np.nan_to_num(pulls - ratio(np.vecdot(pulls, total), total.sum(axis=3))[..., None])
    if pooled:
        pulls *= len(counts)
        values = nudged[0] + (counts * pulls).sum(axis=(2, 3))
    else:
        values = nudged[0]
    # Taking away a mean costs a covariance 1 trial with equal lists, and 1.5 with random ones.
    trials = counts.sum(axis=3, keepdims=True)
    parts = pulls * np.sqrt(trials / np.maximum(trials - (1 if pooled else 1.5), 0.5))
    answer = np.nan_to_num(point).astype(int)
    return Scored(values, parts[cells.person, cells.cell, new, answer] * ~np.isnan(point))
