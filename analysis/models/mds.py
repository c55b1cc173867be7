"""Multidimensional scaling: faces as points whose distances follow their dissimilarities."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from scipy.optimize import isotonic_regression, nnls
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import num_obs_y, pdist, squareform

from ...common.errors import FacespaceError, listing
from ..stats.basic import squared_correlation
from .inputs import as_labelled, check_option, pair_values
from .lbfgs import PERFECT, descend

Level = Literal["ordinal", "interval", "ratio"]
Loss = Literal["stress-1", "s-stress"]

_SHAKES = (0.5, 1.0, 0.5, 2.0)  # in units of the points' own spread


@dataclass(frozen=True, eq=False)
class MDSFit:
    """`stress` is Kruskal's stress-1, whichever loss was minimised.

    The three arrays have a value for each pair that was not missing, from the least dissimilar up.
    """

    coordinates: pd.DataFrame
    stress: float
    s_stress: float
    rsq: float
    converged: bool
    degenerate: bool  # the points have collapsed into clumps, or all pairs are tied: the stress means nothing
    dissimilarities: np.ndarray
    distances: np.ndarray
    disparities: np.ndarray


def fit_mds(
    dissimilarities: pd.DataFrame | ArrayLike,
    dimensions: int = 6,
    level: Level = "ordinal",
    starts: int = 16,
    loss: Loss = "stress-1",
    seed: int | np.random.Generator = 0,
) -> MDSFit:
    """Euclidean MDS of a square matrix (Kruskal, 1964), in which missing pairs are NaN.

    Stress-1 = sqrt(sum (d - e)^2 / sum d^2), where the disparities e are the best fit to the distances d
    that `level` allows: any rising function of the dissimilarities, with ties free to part (ordinal), a
    rising line (interval) or a multiple (ratio). S-stress is the same on squared distances (Takane, Young
    and de Leeuw, 1977). RSQ is the squared correlation of d and e.

    The first start is classical scaling and each of the rest shakes the best solution so far. That is
    centred, turned to its principal axes, signed so that each is skewed upward, and scaled to a mean
    squared coordinate of 1.

    >>> fit = fit_mds([[0, 1, 3], [1, 0, 2], [3, 2, 0]], dimensions=1, level="ratio")
    >>> fit.coordinates[1].round(2).tolist(), round(fit.stress, 6)
    ([-1.07, -0.27, 1.34], 0.0)
    """
    check_option("level", level, Level)
    check_option("loss", loss, Loss)
    faces, values = pair_values(dissimilarities, "dissimilarities")
    _check(faces, values, dimensions, level, starts)
    _refuse_similarities(as_labelled(dissimilarities, "dissimilarities", blanks=True), values)
    stress = Stress(values, level, loss)
    points, cost, converged = stress.minimise(classical_scaling(values, dimensions, level))
    if starts > 1:
        rng = np.random.default_rng(seed)
        # Shakes are dealt by label, so that the order of the rows does not matter.
        dealt = np.argsort(np.argsort(list(map(str, faces))))
        for shake in np.resize(_SHAKES, starts - 1):
            if cost < PERFECT:
                break
            shaken = standardise(points) + shake * rng.normal(size=points.shape)[dealt]
            # Most shakes end no better, and half the steps go on the last digits.
            rough = stress.minimise(shaken, tolerance=1e-4)
            if rough[1] < cost * (1 - 1e-6):
                points, cost, converged = stress.minimise(rough[0])
    points = standardise(points)
    _, distances, disparities = stress.regress(points, 1)
    _, squares, fitted_squares = stress.regress(points, 2)
    return MDSFit(
        coordinates=pd.DataFrame(points, faces, pd.RangeIndex(1, dimensions + 1), copy=False),
        stress=float(np.linalg.norm(distances - disparities) / np.linalg.norm(distances)),
        s_stress=float(np.linalg.norm(squares - fitted_squares) / np.linalg.norm(squares)),
        rsq=squared_correlation(distances, disparities),
        converged=converged,
        degenerate=bool(np.ptp(stress.values) < 1e-12)
        or (level != "ratio" and _collapsed(stress.sorted, distances))
        or (level == "ordinal" and _merged(stress.sorted, distances)),
        dissimilarities=stress.sorted,
        distances=distances,
        disparities=disparities,
    )


def _check(faces: pd.Index, values: np.ndarray, dimensions: int, level: Level, starts: int) -> None:
    if len(faces) < 3:
        raise FacespaceError(f"dissimilarities has {len(faces)} faces. Scaling needs at least 3.")
    if not isinstance(dimensions, int | np.integer) or not 1 <= dimensions < len(faces):
        raise FacespaceError(
            f"dimensions is {dimensions!r}. For {len(faces)} faces, give 1 to {len(faces) - 1}."
        )
    if not isinstance(starts, int | np.integer) or starts < 1:
        raise FacespaceError(f"starts is {starts!r}. Give a whole number, 1 or more.")
    known = ~np.isnan(values)
    if not known.all():
        parts = connected_components(squareform(known))[1]
        if len(apart := faces[parts != np.bincount(parts).argmax()]):
            raise FacespaceError(
                f"No pair links {listing(apart)} to the other faces. Add such pairs, or leave these out."
            )
    if not values[known].any():
        raise FacespaceError("Every dissimilarity is 0, so there is nothing to scale.")
    if level == "ratio" and np.nanmin(values) < 0:
        raise FacespaceError(f"A dissimilarity is {np.nanmin(values):g}. The ratio level needs 0 or more.")


def _refuse_similarities(table: pd.DataFrame, values: np.ndarray) -> None:
    """No face is further from itself than from others."""
    diagonal = table.to_numpy()[table.index.map(str).to_numpy()[:, None] == table.columns.map(str).to_numpy()]
    diagonal = diagonal[~np.isnan(diagonal)]
    if len(diagonal) and diagonal.mean() > max(0, np.nanmean(values)) + 1e-12:
        raise FacespaceError(
            f"The diagonal ({diagonal.mean():g}) is larger than the other values, so these are similarities. "
            f"Give dissimilarities, such as {diagonal.max():g} - similarities."
        )


class Stress:
    """How badly points fit the dissimilarities `values`, a value for each pair in the order of `pdist`."""

    def __init__(self, values: np.ndarray, level: Level, loss: Loss) -> None:
        self.level, self.power = level, 2 if loss == "s-stress" else 1
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        self.sorted = values[order]
        self.cells = np.flatnonzero(~np.tri(num_obs_y(values), dtype=bool))[order]  # of a square matrix
        self.values = self.sorted / (np.abs(self.sorted).max() or 1)
        # Rounding error in a mean must not break a tie.
        rises = np.diff(self.values, prepend=-np.inf) > 1e-12
        self.ranks = None if rises.all() else np.cumsum(rises, dtype=float)

    def regress(self, points: np.ndarray, power: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The known pairs' cells in order, their distances to this power, and their disparities."""
        products = points @ points.T  # quicker than pdist, whose checks take longer than its sums
        halves = products.diagonal() - products
        cells, ordered = self.cells, np.abs((halves + halves.T).take(self.cells))
        if power == 1:
            ordered = np.sqrt(ordered)
        if self.level == "ordinal":
            if self.ranks is not None:
                untied = (ordered * (0.5 / ordered.max()) + self.ranks).argsort()
                cells, ordered = cells[untied], ordered[untied]
            return cells, ordered, isotonic_regression(ordered).x
        if self.level == "ratio":
            basis = self.values[:, None] ** power
        else:
            basis = np.vander(self.values - self.values[0], power + 1)
        return cells, ordered, basis @ nnls(basis, ordered)[0]

    def squared(self, points: np.ndarray) -> tuple[float, np.ndarray]:
        """The squared loss, and its gradient."""
        cells, ordered, disparities = self.regress(points, self.power)
        errors, total = ordered - disparities, ordered.dot(ordered)
        cost = float(errors.dot(errors) / total)
        pulls = np.zeros((len(points), len(points)))
        pulls.ravel()[cells] = (
            errors / (ordered + 1e-12) - cost if self.power == 1 else errors - cost * ordered
        )
        pulls = pulls + pulls.T
        return cost, (pulls.sum(axis=1, keepdims=True) * points - pulls @ points) * (2 * self.power / total)

    def minimise(self, start: np.ndarray, tolerance: float = 1e-7) -> tuple[np.ndarray, float, bool]:
        """The nearest minimum, its squared loss, and whether it was reached."""
        faces, dimensions = start.shape
        start = start / np.linalg.norm(pdist(start))
        # Each point moves in units of its own stiffness, which saves a third of the steps.
        directions = start[:, None] - start
        directions /= np.sqrt(np.vecdot(directions, directions))[..., None] + 1e-12
        stiffness = directions.mT @ directions + 0.003 * faces * np.eye(dimensions)
        units = np.linalg.inv(np.linalg.cholesky(2 * self.power**2 * stiffness))

        def moved(moves: np.ndarray) -> np.ndarray:
            return start + (moves.reshape(faces, 1, dimensions) @ units)[:, 0]

        def cost_and_slope(moves: np.ndarray) -> tuple[float, np.ndarray]:
            cost, slope = self.squared(moved(moves))
            return cost, (units @ slope[..., None]).ravel()

        moves, cost, converged = descend(cost_and_slope, np.zeros(start.size), tolerance)
        return moved(moves), cost, converged


def classical_scaling(values: np.ndarray, dimensions: int, level: Level) -> np.ndarray:
    """Torgerson's solution, as a start. Missing pairs count as average ones."""
    values = np.where(np.isnan(values), np.nanmean(values), values)
    if level != "ratio" and values.min() < 0:
        values = values - values.min()
    products = squareform(-0.5 * (values / (np.abs(values).max() or 1)) ** 2)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    sizes, axes = eigh(products, subset_by_index=(len(products) - dimensions, len(products) - 1))
    return axes * np.sqrt(np.maximum(sizes, 1e-14))


def standardise(points: np.ndarray) -> np.ndarray:
    """Centred, on principal axes that are each skewed upward, with a mean squared coordinate of 1."""
    axes, sizes, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    points = axes * sizes * np.where((axes**3).sum(axis=0) < 0, -1, 1)
    return points / np.sqrt(np.square(points).mean())


def _merged(dissimilarities: np.ndarray, distances: np.ndarray) -> bool:
    """Whether faces that differ share a place, in more than one pair."""
    return bool(np.count_nonzero(distances[dissimilarities > 0] < 1e-3 * distances.max()) > 1)


def _collapsed(dissimilarities: np.ndarray, distances: np.ndarray) -> bool:
    """Whether the distances keep under a third of the dissimilarities' variety, in steps of 2%."""

    def variety(values: np.ndarray, span: float) -> int:
        return len(np.unique(np.rint(50 * (values - values.min()) / span)))

    span = np.ptp(dissimilarities)
    return bool(span and 3 * variety(distances, distances.max()) < variety(dissimilarities, span))
