"""Measures of memory from counts of answers, with each person's and each face's part in them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from ..stats.basic import ratio
from ..stats.contrasts import Effects
from .signal_detection import Correction, z_rate

Statistic = Callable[[np.ndarray], np.ndarray]  # of counts: ... x (old, new) x points, certain old first

_SIGNS = np.array([1, -1])  # the first face group, less any second one
_NUDGE = 1e-4  # of one answer


class Measured(NamedTuple):
    means: np.ndarray  # by face group
    effects: Effects


@dataclass(frozen=True, eq=False)
class Tally:
    """`counts` is people x face groups x (old, new) x points.

    `places` is people x faces: where each answer is among its person's counts, or one past them for none.
    """

    counts: np.ndarray
    places: np.ndarray
    faces: np.ndarray  # face groups x (old, new): how many different ones were answered

    @classmethod
    def of(cls, point: np.ndarray, points: int, studied: np.ndarray, first: np.ndarray) -> Self:
        """`point` is people x faces, from 0 for certain old, and NaN for no answer.

        `first` marks the faces of the first group.

        >>> Tally.of(np.array([[0, 1, np.nan]]), 2, np.array([[True, False, True]]), np.full(3, True)).counts
        array([[[[1, 0],
                 [0, 1]]]])
        """
        groups = 1 if first.all() else 2
        size, answered = 2 * groups * points, ~np.isnan(point)
        places = np.where(answered, (2 * ~first + ~studied) * points + point, size).astype(int)
        rows = np.arange(len(places))[:, None] * (size + 1)
        counts = np.bincount((rows + places).ravel(), minlength=len(places) * (size + 1))
        seen = np.array([(answered & studied).any(axis=0), (answered & ~studied).any(axis=0)])
        faces = np.array([seen[:, members].sum(axis=1) for members in (first, ~first)[:groups]])
        return cls(counts.reshape(-1, size + 1)[:, :-1].reshape(-1, groups, 2, points), places, faces)


def observed_area(tally: Tally) -> Measured:
    """Each person's area under their observed ROC, which has no bias however few the trials.

    A face's part in it is its placement value: the share of the other kind of face, old or new, from which
    its rating tells it rightly, with ties as half (DeLong, DeLong & Clarke-Pearson, 1988).

    >>> ratings, studied = np.array([[0, 1, 1, 2]]), np.array([[True, True, False, False]])
    >>> observed_area(Tally.of(ratings, 3, studied, np.full(4, True))).means
    array([0.875])
    """
    trials = tally.counts.sum(axis=3, keepdims=True)
    shares = ratio(tally.counts, trials)
    older = shares.cumsum(axis=3) - shares / 2
    placements = np.stack([1 - older[:, :, 1], older[:, :, 0]], axis=2)
    areas = np.vecdot(shares[:, :, 0], placements[:, :, 0])
    signs = _SIGNS[: areas.shape[1]]
    # The small-sample factor is that of `signal_detection.advantage`.
    parts = (placements - areas[..., None, None]) / np.sqrt(np.maximum(trials * (trials - 1.5), 0.5))
    parts = np.nan_to_num(parts * signs[:, None, None]).reshape(len(areas), -1)
    deviations = np.take_along_axis(np.column_stack([parts, np.zeros(len(parts))]), tally.places, axis=1)
    return Measured(areas.mean(axis=0), Effects(areas @ signs, deviations))


def pooled(statistic: Statistic, tally: Tally) -> Measured:
    """A statistic of everyone's counts together, shared out among people and faces by the delta method.

    A person's value is the statistic plus their answers' pull on it, as a jackknife's pseudo-value is.
    """
    people, groups, _, points = tally.counts.shape
    total = tally.counts.sum(axis=0)
    nudges = _NUDGE * np.eye(2 * points + 1, 2 * points, -1).reshape(-1, 1, 2, points)
    nudged = statistic(total + nudges)
    means, signs = nudged[0], _SIGNS[:groups]
    pulls = ((nudged[1:] - means) * (signs * people / _NUDGE)).T.reshape(total.shape)
    pulls -= ratio(np.vecdot(pulls, total), total.sum(axis=2))[..., None]
    values = means @ signs + tally.counts.reshape(people, -1) @ pulls.ravel()
    parts = np.append(pulls, 0).take(tally.places)
    return Measured(means, Effects(values, parts + (widening(tally.faces) - 1) * parts.mean(axis=0)))


def widening(faces: np.ndarray) -> float:
    """Makes up for measuring faces from the pooled rate of their cell, given how many each cell has.

    That shrinks only what people share. To widen their differences too would pass faces off as trial noise.
    """
    return float(np.sqrt(faces / np.maximum(faces - 1, 1)).max())


def fitted_area(counts: np.ndarray) -> np.ndarray:
    """The area under the ROC whose z-ROC is the line through the observed points.

    Unlike the observed area, it does not depend on where the criteria lie. The line is the reduced major
    axis, with each point weighted by its precision. The area is NaN without two distinct inner points.

    >>> round(float(fitted_area(np.array([[500, 341, 159], [159, 341, 500]]) * 1e3)), 3)  # d' = 1
    0.76
    """
    running = counts.cumsum(axis=-1)
    below, trials = running[..., :-1], running[..., -1:]
    z = z_rate(below, trials)
    rate = (below + 0.5) / (trials + 1)
    # Whole answers decide which points count, so that a nudge to the counts cannot add one.
    inner = ((below > 0.5) & (below < trials - 0.5)).all(axis=-2, keepdims=True)
    weights = inner / (rate * (1 - rate) * np.exp(z**2)).sum(axis=-2, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        weights /= weights.sum(axis=-1, keepdims=True)
        centre = np.vecdot(weights, z)
        spread = np.sqrt(np.vecdot(weights, (z - centre[..., None]) ** 2))
        spread[spread < 1e-3] = np.nan
    hits, false_alarms = spread[..., 0], spread[..., 1]
    return ndtr((centre[..., 0] * false_alarms - centre[..., 1] * hits) / np.hypot(hits, false_alarms))


def d_a(counts: np.ndarray, correction: Correction = "log-linear", old_sd: float = 1) -> np.ndarray:
    """Sensitivity from old/new answers, if old faces have `old_sd` times the spread of new. At 1 it is d'.

    A third point, between old and new, counts as half of each.

    >>> round(float(d_a(np.array([[17, 3], [3, 17]]))), 4)
    1.9348
    """
    z = z_rate(counts @ np.linspace(1, 0, counts.shape[-1]), counts.sum(axis=-1), correction)
    return (old_sd * z[..., 0] - z[..., 1]) / np.sqrt((1 + old_sd**2) / 2)
