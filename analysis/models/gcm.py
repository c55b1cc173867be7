"""The generalized context model of identification: who is mistaken for whom, from where faces lie."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from ...common.errors import FacespaceError, listing
from ..stats.basic import ALPHA, FTest, squared_correlation
from .inputs import as_labelled, check_option

Loss = Literal["sse", "likelihood"]

_MAX_STEPS = 100
_TINY = 1e-100


@dataclass(frozen=True, eq=False)
class GCMFit:
    """`converged` is false where no best c exists: with no errors, or answers no better than guesses."""

    c: float
    weights: pd.Series
    sse: float
    r2: float
    predicted: pd.DataFrame
    observed: pd.DataFrame
    log_likelihood: float  # of the table as given, so meaningful for counts
    converged: bool


def fit_gcm(
    coordinates: pd.DataFrame | ArrayLike, confusions: pd.DataFrame | ArrayLike, loss: Loss = "sse"
) -> GCMFit:
    """Fit the GCM (Nosofsky, 1986) without bias terms, as Byatt and Rhodes (2004) did.

    P(j | i) = s_ij / sum_k s_ik, with s_ij = exp(-c sqrt(sum_m w_m (x_im - x_jm)^2)), w >= 0, sum w = 1.

    `confusions` holds counts or proportions, a row for each face shown and a column for each answer.
    Labelled tables are matched by label, and may hold the rows of only some faces. Rows with no answers
    are left out. `sse` and `r2`, the squared correlation, are over all cells of proportions.

    >>> fit = fit_gcm([[0.0], [1.0]], [[80, 20], [20, 80]])
    >>> round(fit.c, 3)  # ln(80 / 20)
    1.386
    """
    check_option("loss", loss, Loss)
    points, table = as_labelled(coordinates, "coordinates"), as_labelled(confusions, "confusions")
    labelled = isinstance(coordinates, pd.DataFrame) and isinstance(confusions, pd.DataFrame)
    shown_as, named_as = (axis.map(str) for axis in table.axes)
    if isinstance(confusions, pd.DataFrame) and sorted(shown_as) == sorted(named_as):
        table = table.iloc[:, named_as.get_indexer(shown_as)]  # answers in the rows' order
    places, given = points.to_numpy(), table.to_numpy()
    if not np.ptp(places, axis=0).any():
        raise FacespaceError("coordinates must differ between faces.")
    if given.min() < 0 or not given.any():
        raise FacespaceError("confusions must be counts or proportions: none negative, and not all 0.")
    if labelled:
        rows, columns = _positions(points, table)
    elif given.shape == (len(places), len(places)):
        rows = columns = np.arange(len(places))
    else:
        raise FacespaceError(
            f"confusions is {given.shape[0]} x {given.shape[1]}, but coordinates has {len(places)} faces. "
            "Give a square matrix, or label both tables."
        )
    counts = np.zeros((len(places), len(places)))
    counts[np.ix_(rows, columns)] = given
    shown = np.flatnonzero(counts.any(axis=1))
    counts = counts[shown]
    c, weights, predicted, converged = solve_gcm(places, counts, shown, loss)
    observed = counts / counts.sum(axis=1, keepdims=True)
    by_position = isinstance(confusions, pd.DataFrame) and not labelled
    faces = table.index if by_position else points.index
    return GCMFit(
        c=c,
        weights=pd.Series(weights, points.columns, name="weight"),
        sse=float(np.square(observed - predicted).sum()),
        r2=squared_correlation(observed, predicted),
        predicted=pd.DataFrame(predicted, faces[shown], faces, copy=False),
        observed=pd.DataFrame(observed, faces[shown], faces, copy=False),
        log_likelihood=float(np.vdot(counts, np.log(predicted + _TINY))),
        converged=converged and _beats_guessing(observed, predicted, len(weights)),
    )


def _beats_guessing(observed: np.ndarray, predicted: np.ndarray, parameters: int) -> bool:
    """Some small c always fits noise a little better than equal chances do, so the gain is tested."""
    left, guessed = (np.square(observed - model).sum() for model in (predicted, 1 / observed.shape[1]))
    df = observed.size - len(observed) - parameters
    if df < 1 or left < 1e-12:
        return bool(left < guessed)
    return FTest((guessed - left) / parameters / (left / df), parameters, df).p < ALPHA


def _positions(points: pd.DataFrame, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Where each row and column of the confusions is among the coordinates."""
    # As text, since a CSV file gives numbers down its side and text along its top.
    faces, rows, columns = (list(map(str, axis.tolist())) for axis in (points.index, *table.axes))
    position = {face: at for at, face in enumerate(faces)}
    named = {*rows, *columns}
    if named != position.keys():
        raise FacespaceError(
            f"The faces differ. Only in confusions: {listing(sorted(named - position.keys())) or 'none'}. "
            f"Only in coordinates: {listing(sorted(position.keys() - named)) or 'none'}. "
            "Give both tables the same faces."
        )
    return np.array([position[face] for face in rows]), np.array([position[face] for face in columns])


def solve_gcm(
    points: np.ndarray, counts: np.ndarray, shown: np.ndarray, loss: Loss = "sse"
) -> tuple[float, np.ndarray, np.ndarray, bool]:
    """c, the weights, the predictions and whether they converged, for the rows of the faces `shown`.

    Gauss-Newton steps (Fisher scoring, for likelihood) in v = c^2 w, whose one constraint is v >= 0.
    """
    spread = points.std(axis=0)
    used = spread > 1e-9 * spread.max()
    standard = (points[:, used] / spread[used]).T.copy()
    gaps = np.subtract(standard[:, shown, None], standard[:, None, :], order="C")
    gaps *= gaps  # dimensions x shown x answers
    counts = counts / counts.sum()
    totals = counts.sum(axis=1, keepdims=True)
    observed = counts / totals

    def evaluate(v: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        distances = np.sqrt(v @ gaps.reshape(len(v), -1)).reshape(counts.shape)
        predicted = np.exp(-distances)
        predicted /= predicted.sum(axis=1, keepdims=True)
        if loss == "likelihood":
            return np.vdot(counts, np.log((observed + _TINY) / (predicted + _TINY))), predicted, distances
        errors = observed - predicted
        return np.vdot(errors, errors), predicted, distances

    v = _start(gaps, spread[used], observed[np.arange(len(shown)), shown].mean())
    if len(shown) > 150:  # a fit to a tenth of the rows is a cheap way to start nearer
        c, weights, _, found = solve_gcm(points, counts[::10], shown[::10], loss)
        v = (c**2 * weights * spread**2)[used] if found else v
    cost, predicted, distances = evaluate(v)
    converged = False
    slopes = np.empty_like(gaps)
    for _ in range(_MAX_STEPS):
        # dP_ij / dv = P_ij (g_ij - sum_k P_ik g_ik), where g = -gap / 2d
        np.multiply(gaps, -0.5 / np.maximum(distances, 1e-8), out=slopes)
        slopes -= np.vecdot(slopes, predicted)[..., None]
        errors = observed - predicted
        if loss == "likelihood":
            information = np.sqrt(totals * predicted + _TINY)
            slopes *= information
            errors *= totals / information
        else:
            slopes *= predicted
        step, gain = _bounded_step(slopes.reshape(len(v), -1), errors.ravel(), v)
        converged = bool(np.abs(step).sum() <= 1e-3 * v.sum() and gain <= 1e-6 * cost + 1e-12)
        for _ in range(30):
            if (trial := evaluate(v + step))[0] <= cost:
                v, (cost, predicted, distances) = v + step, trial
                break
            step /= 2
        if converged:
            break
    attention = np.zeros(len(spread))
    attention[used] = v / spread[used] ** 2
    # With no errors c has no upper limit, and at c = 0 the weights mean nothing.
    determined = bool(distances.max() > 1e-4 and predicted.max(axis=1).min() < 1 - 1e-9)
    weights = attention / attention.sum() if attention.any() else used / used.sum()
    return float(np.sqrt(attention.sum())), weights, predicted, converged and determined


def _start(gaps: np.ndarray, spread: np.ndarray, hit_rate: float) -> np.ndarray:
    """Equal weights, and a c that gives about the observed hit rate."""
    v = spread**2 / np.square(spread).sum()
    sample = gaps[:, :: 1 + gaps.shape[1] // 50]
    distances = np.sqrt(v @ sample.reshape(len(v), -1))
    distances = distances[distances > 0]
    faces = gaps.shape[2]
    similarity = np.clip((1 / np.clip(hit_rate, 1e-3, 0.999) - 1) / (faces - 1), None, 0.9)
    c = 0.0
    for _ in range(3):  # Newton's method on the log of the mean similarity, which is convex in c
        near = np.exp(-c * distances)
        c += np.log(near.mean() / similarity) * near.sum() / (near @ distances)
    return c**2 * v


def _bounded_step(slopes: np.ndarray, errors: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, float]:
    """The least-squares step that keeps v >= 0, and the fall in cost that it promises."""
    # Row by row, as BLAS is slow to multiply so flat a matrix by its transpose.
    curvature, descent = np.array([slopes @ row for row in slopes]), slopes @ errors
    size = np.sqrt(curvature.diagonal()) + _TINY
    # The slight ridge lets dimensions repeat one another.
    root = np.linalg.cholesky(curvature / size / size[:, None] + 1e-10 * np.eye(len(v)))
    target = np.linalg.solve(root, descent / size) + (v * size) @ root
    step = nnls(root.T, target)[0] / size - v
    return step, float(step @ descent)
