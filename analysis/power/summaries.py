"""Many simulated studies scored at once, for the first so many of their people.

Summaries here have two leading axes: the studies, and the sample sizes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..factors.cells import Cells
from ..factors.measures import Measure, ScoreFunction
from ..stats.contrasts import Effects
from ..stats.factorial import Summary

Studies = np.ndarray | slice  # which of them
Score = Callable[[Studies], list[Summary]]  # a summary for each group of people


class Scores(NamedTuple):
    quoted: Score  # in the unit in which effects are given
    leading: Sequence[Score]  # those that must agree before `analyze` claims an effect

    @classmethod
    def of(cls, summary: Summary) -> "Scores":
        """Where the one score has been made already."""

        def score(studies: Studies) -> list[Summary]:
            return [Summary(*(np.asarray(part)[studies] for part in summary))]

        return cls(score, [score])


def by_size(values: np.ndarray, deviations: np.ndarray, sizes: Sequence[int]) -> Summary:
    """`factorial.summarise` at each size, leaving out those who have no score in some cell.

    `values` is studies x people x cells, and `deviations` has a further axis for the faces.

    >>> by_size(np.array([[[1.0], [3], [8]]]), np.zeros((1, 3, 1, 1)), [2, 3]).means.ravel()
    array([2., 4.])
    """
    studies, people, _ = values.shape
    chosen = (np.arange(people) < np.array(sizes)[:, None]) & np.isfinite(values[:, None]).all(axis=3)
    n = np.where(chosen.sum(axis=2) > 1, chosen.sum(axis=2), np.nan)
    shares, unbiased = chosen / n[..., None], (n / (n - 1))[..., None, None]

    def mean(each: np.ndarray) -> np.ndarray:
        found = shares.astype(each.dtype) @ each.reshape(studies, people, -1)
        return found.reshape(*n.shape, *each.shape[2:])

    values = np.nan_to_num(values.astype(float))
    moved = (values - values[:, :1])[..., None]  # so that equal scores have a variance of exactly 0
    centre, by_face = mean(moved), mean(deviations)
    covariance = mean(moved * moved.mT) - centre * centre.mT
    noise = mean(_products(deviations)) - _products(by_face)
    return Summary(n, centre[..., 0] + values[:, :1], unbiased * covariance, by_face, unbiased * noise)


def _products(rows: np.ndarray) -> np.ndarray:
    return np.vecdot(rows[..., None, :], rows[..., None, :, :])


def of_effects(effects: Effects, studies: int, sizes: Sequence[int]) -> Summary:
    """From effects whose people are those of one study after another."""
    values = effects.values.reshape(studies, -1, 1)
    return by_size(values, effects.deviations.reshape(*values.shape, -1), sizes)


def joined(summaries: Sequence[Summary]) -> Summary:
    """Of several sizes, from one for each."""
    return Summary(*(np.concatenate(parts, axis=1) for parts in zip(*summaries, strict=True)))


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Where each trial of a study belongs."""

    cell: np.ndarray  # people x trials; -1 where that person does not have that trial
    group: np.ndarray  # each person's, from 0
    faces: np.ndarray  # a row for each face that a trial shows
    sizes: Sequence[int]

    def scores(self, measure: Measure, columns: Mapping[str, np.ndarray]) -> Scores:
        """The analysis's own scores, of `columns` that are studies x people x trials."""
        first, *others = measure.scores
        quoted = partial(self._score, first.function, columns, pools=False)
        return Scores(quoted, [quoted, *(partial(self._score, each.function, columns) for each in others)])

    def _score(
        self, score: ScoreFunction, columns: Mapping[str, np.ndarray], studies: Studies, pools: bool = True
    ) -> list[Summary]:
        """`pools` says whether a person's score may depend on who else took part."""
        summaries, chosen = [], {name: values[studies] for name, values in columns.items()}
        for group in range(self.group.max() + 1):
            members = np.flatnonzero(self.group == group)
            cells, sizes = self._cells(members, chosen), np.searchsorted(members, self.sizes).tolist()
            parts = [[size] for size in sizes] if pools else [sizes]
            summaries.append(joined([self._summary(score, cells, each) for each in parts]))
        return summaries

    def _cells(self, members: np.ndarray, columns: Mapping[str, np.ndarray]) -> Cells:
        """Every score is made cell by cell, so each study's cells can stand beside the others'."""
        studies, count = len(next(iter(columns.values()))), self.cell.max() + 1
        person, trial = np.nonzero(self.cell[members] >= 0)
        at = members[person], trial
        return Cells(
            {name: values.transpose(1, 2, 0)[at].astype(float).ravel() for name, values in columns.items()},
            person.repeat(studies),
            (self.cell[at][:, None] + count * np.arange(studies)).ravel(),
            self.faces[:, trial].repeat(studies, axis=1),
            (len(members), studies * count, self.faces.max() + 1),
        )

    def _summary(self, score: ScoreFunction, cells: Cells, sizes: Sequence[int]) -> Summary:
        people, end = sizes[-1], np.searchsorted(cells.person, sizes[-1])
        columns = {name: values[:end] for name, values in cells.columns.items()}
        first = Cells(
            columns, cells.person[:end], cells.cell[:end], cells.faces[:, :end], (people, *cells.shape[1:])
        )
        values, parts = score(first)
        shape = people, -1, self.cell.max() + 1
        deviations = first.by_face(parts).reshape(*shape, cells.shape[2])
        return by_size(values.reshape(shape).swapaxes(0, 1), deviations.swapaxes(0, 1), sizes)
