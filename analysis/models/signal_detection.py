"""d', C and A', from counts and from recognition trials (Macmillan & Creelman, 2005)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from ...common.errors import CannotAnalyseError, FacespaceError
from ..stats.contrasts import Effects

Correction = Literal["log-linear", "half-count"]
COUNTS = ["hits", "misses", "false_alarms", "correct_rejections"]
MEASURES = ["d_prime", "a_prime", "criterion", "hit_rate", "false_alarm_rate"]
_NUDGES = np.array([[0, 1, -1, 0, 0], [0, 0, 0, 1, -1]])  # to the hits, and to the false alarms


def z_rate(count: ArrayLike, trials: ArrayLike, correction: Correction = "log-linear") -> np.ndarray:
    """z of a rate, kept finite; NaN with no trials.

    `log-linear` takes (count + 0.5) / (n + 1) everywhere (Hautus, 1995). `half-count` only replaces
    rates of 0 and 1, by 1/(2n) and 1 - 1/(2n).

    >>> z_rate([9, 18], 18).round(3)
    array([0.   , 1.938])
    """
    count, trials = np.asarray(count, float), np.where(np.asarray(trials, float) > 0, trials, np.nan)
    if correction == "log-linear":
        return ndtri((count + 0.5) / (trials + 1))
    if correction == "half-count":
        return ndtri(np.clip(count, 0.5, trials - 0.5) / trials)
    raise FacespaceError(f"correction is '{correction}'. Choose from: log-linear, half-count.")


def d_prime(
    hits: ArrayLike,
    old: ArrayLike,
    false_alarms: ArrayLike,
    new: ArrayLike,
    correction: Correction = "log-linear",
) -> np.ndarray:
    """z(H) - z(F), for hits out of `old` trials and false alarms out of `new` ones, in any shape.

    >>> d_prime(18, 18, [0, 7], 18).round(3)
    array([3.876, 2.205])
    """
    return z_rate(hits, old, correction) - z_rate(false_alarms, new, correction)


def a_prime(hit_rate: ArrayLike, false_alarm_rate: ArrayLike) -> np.ndarray:
    """.5 + (H - F)(1 + H - F) / (4H(1 - F)), mirrored about .5 where H < F (Snodgrass & Corwin, 1988).

    >>> a_prime([3 / 18, 1, 0], [6 / 18, 0, 0]).round(3)
    array([0.325, 1.   , 0.5  ])
    """
    h, f = np.asarray(hit_rate, float), np.asarray(false_alarm_rate, float)
    room = np.where(h == f, 1, 4 * np.maximum(h, f) * (1 - np.minimum(h, f)))
    return 0.5 + (h - f) * (1 + abs(h - f)) / room


def signal_detection(
    hits: ArrayLike,
    misses: ArrayLike,
    false_alarms: ArrayLike,
    correct_rejections: ArrayLike,
    correction: Correction = "log-linear",
) -> pd.DataFrame:
    """A row for each set of counts: raw rates, d' = z(H) - z(F), C = -(z(H) + z(F)) / 2, and A'.

    d' and C use corrected rates (see `z_rate`), and A' the raw ones. Series are matched by label.
    A row with no old trials, or no new ones, has no d', C or A'.

    >>> signal_detection(18, 0, 7, 11)[["d_prime", "criterion", "a_prime"]].round(3)
       d_prime  criterion  a_prime
    0    2.205     -0.835    0.903
    """
    counts = _counts(dict(zip(COUNTS, (hits, misses, false_alarms, correct_rejections), strict=True)))
    hit, miss, false_alarm, rejection = counts.to_numpy().T
    measures = _measures(hit, hit + miss, false_alarm, false_alarm + rejection, correction)
    return pd.DataFrame(measures, index=counts.index)


def _measures(
    hits: np.ndarray, old: np.ndarray, false_alarms: np.ndarray, new: np.ndarray, correction: Correction
) -> dict[str, np.ndarray]:
    with np.errstate(invalid="ignore"):
        h, f = hits / old, false_alarms / new
    z_hit, z_false = z_rate(hits, old, correction), z_rate(false_alarms, new, correction)
    return {
        "hit_rate": h,
        "false_alarm_rate": f,
        "d_prime": z_hit - z_false,
        "criterion": -(z_hit + z_false) / 2,
        "a_prime": a_prime(h, f),
    }


def _counts(given: dict[str, ArrayLike]) -> pd.DataFrame:
    labelled = any(isinstance(values, pd.Series) for values in given.values())
    try:
        if not labelled:
            given = dict(zip(given, np.broadcast_arrays(*map(np.atleast_1d, given.values())), strict=True))
        counts = pd.DataFrame(given).astype(float)
    except (ValueError, TypeError) as error:
        raise FacespaceError(f"The four counts must be numbers, in lists of one length ({error}).") from error
    for name in counts:
        wrong = ~(np.isfinite(counts[name]) & (counts[name] % 1 == 0) & (counts[name] >= 0))
        if wrong.any():
            raise FacespaceError(
                f"{name} is {counts[name][wrong].iloc[0]} in row {counts.index[wrong][0]}. Give counts "
                "of trials (whole numbers from 0, not rates), with the same labels in all four."
            )
    return counts


def detection_table(
    trials: pd.DataFrame, by: Sequence[str], correction: Correction = "log-linear"
) -> pd.DataFrame:
    """Counts and measures for each combination of the columns `by`, without unanswered trials."""
    old, yes, no = trials["studied"], trials["said_old"] == 1, trials["said_old"] == 0
    outcomes = dict(zip(COUNTS, (old & yes, old & no, ~old & yes, ~old & no), strict=True))
    counts = pd.DataFrame(trials[list(by)].assign(**outcomes).groupby(list(by)).sum())
    hits, misses, false_alarms, rejections = counts.to_numpy(float).T
    measures = _measures(hits, hits + misses, false_alarms, false_alarms + rejections, correction)
    return counts.join(pd.DataFrame(measures, counts.index)).reset_index()


def by_observer(trials: pd.DataFrame, correction: Correction = "log-linear") -> pd.DataFrame:
    """A row for each participant and face group."""
    return detection_table(trials, ["participant", "observer_group", "face_group"], correction)


def by_face(trials: pd.DataFrame, correction: Correction = "log-linear") -> pd.DataFrame:
    """A row for each face and observer group. d', C and A' need it answered both as old and as new."""
    named = trials.loc[trials["face"] != ""]
    if named.empty:
        raise CannotAnalyseError("The recognition data do not name the faces. Add a column 'face'.")
    return detection_table(named, ["face", "observer_group", "face_group"], correction)


def advantage(
    measure: str,
    said_old: ArrayLike,
    studied: ArrayLike,
    own: ArrayLike,
    correction: Correction = "log-linear",
) -> Effects:
    """Each person's measure for the faces marked in `own`, less that for the rest, with each face's part.

    `said_old` is people x faces: 1, 0, or NaN where unanswered or not shown. `studied` has that shape,
    or one row for all. A face's deviation is its answer less the rate in its cell (group x old or new),
    times the change that one "old" answer there makes in the measure (the delta method).

    >>> advantage("d_prime", [[1, 0, 1, 1]], [1, 0, 1, 0], [1, 1, 0, 0]).values.round(3)
    array([1.349])
    """
    said_old, studied, own = np.asarray(said_old, float), np.asarray(studied, bool), np.asarray(own, bool)
    answered, yes = ~np.isnan(said_old), said_old == 1
    studied = np.broadcast_to(studied, yes.shape)
    values, deviations = np.zeros(len(yes)), np.zeros(yes.shape)
    for sign, faces in ((1, own), (-1, ~own)):
        given, old, called_old = (each.compress(faces, axis=1) for each in (answered, studied, yes))
        cells = np.array([given & old, given & ~old])
        n, count = cells.sum(axis=2), (cells & called_old).sum(axis=2)
        hits, false_alarms = np.clip(count[:, None] + _NUDGES[..., None], 0, n[:, None])
        nudged = sign * _measures(hits, n[0], false_alarms, n[1], correction)[measure]
        values += nudged[0]
        # Taking away the cell's rate costs a covariance 1 trial with equal lists, 1.5 with random ones.
        weights = np.nan_to_num(nudged[1::2] - nudged[2::2]) / 2 * np.sqrt(n / np.maximum(n - 1.5, 0.5))
        rates = count / np.maximum(n, 1)
        rate, weight = (np.where(old, *each[..., None]) for each in (rates, weights))
        deviations[:, faces] = given * (called_old - rate) * weight
    return Effects(values, deviations)
