"""Principal components of a correlation matrix, with varimax rotation and bootstrap resamples."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...common.errors import CannotAnalyseError
from ..stats.basic import ratio, resampled_counts
from .inputs import Numbers, as_table, require_faces, z_scores

_MOST_SWEEPS = 2000


@dataclass(frozen=True, eq=False)
class Components:
    """Rotated components come in order of variance, and each one's largest loading is positive."""

    loadings: pd.DataFrame  # variables x components, rotated
    unrotated: pd.DataFrame
    variance: pd.Series  # each rotated component's share of the total
    unrotated_variance: pd.Series  # the shares before rotation, of every component, kept or not
    scores: pd.DataFrame  # cases x rotated components, as z scores


def varimax(loadings: Numbers) -> Any:
    """Loadings (variables x components) after varimax rotation with Kaiser normalisation.

    With each row scaled to unit length, the rotation maximises the summed variances of the columns'
    squared loadings (Kaiser, 1958, Psychometrika 23, 187-200). It starts from the principal axes, so any
    rotation of the input gives the same result. Columns come in order of variance, each with its largest
    loading positive. A table keeps its row labels, and its columns are numbered anew.

    >>> varimax([[0.6, 0.6], [0.5, 0.5], [0.4, -0.4]]).round(2) + 0
    array([[0.85, 0.  ],
           [0.71, 0.  ],
           [0.  , 0.57]])
    """
    values = as_table(loadings, "loadings").to_numpy()
    principal = values @ np.linalg.eigh(values.T @ values)[1][:, ::-1]
    rotated = _arranged(_rotate(principal[None])[0])
    return _labelled(rotated, loadings.index) if isinstance(loadings, pd.DataFrame) else rotated


def principal_components(table: Numbers, keep_above: float = 0.10, keep: int | None = None) -> Components:
    """Varimax-rotated principal components of the z scores of a table with a row a face.

    Components that explain more than `keep_above` of the variance before rotation are kept, or else the
    first `keep`. Loadings are eigenvector x sqrt(eigenvalue), the correlations of the variables with the
    scores (O'Toole, Deffenbacher, Valentin & Abdi, 1994, Memory & Cognition 22, 208-224).

    >>> table = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 8], "c": [1, -1, -1, 1]})
    >>> principal_components(table).variance.round(2).tolist()
    [0.67, 0.33]
    """
    table = as_table(table, "table")
    require_faces(len(table), max(table.shape[1] + 1, 3), table.shape[1])
    z = z_scores(table)
    shares, every = _principal_axes(z.T @ z / (len(z) - 1))
    rank = int((shares > 1e-12).sum())
    if keep is None:
        keep = int((shares[:rank] > keep_above).sum())
        if not keep:
            raise CannotAnalyseError(
                f"No component explains more than {keep_above:.0%} of the variance; the first explains "
                f"{shares[0]:.1%}. Lower keep_above."
            )
    if not 1 <= keep <= rank:
        raise CannotAnalyseError(f"keep is {keep}, but these variables have from 1 to {rank} components.")
    unrotated = _arranged(every[:, :keep])
    rotated = _arranged(_rotate(unrotated[None])[0])
    names = _names(len(shares))
    return Components(
        loadings=_labelled(rotated, table.columns),
        unrotated=_labelled(unrotated, table.columns),
        variance=pd.Series((rotated**2).mean(axis=0), names[:keep]),
        unrotated_variance=pd.Series(shares, names),
        scores=_labelled(z @ np.linalg.solve(rotated.T @ rotated, rotated.T).T, table.index),
    )


def sphericity(table: pd.DataFrame) -> float:
    """The p of Bartlett's (1950) test that the variables are all uncorrelated.

    >>> round(sphericity(pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [1, 3, 2, 5, 4]})), 3)
    0.11
    """
    cases, variables = table.shape
    z = z_scores(table)
    log_determinant = np.log(np.linalg.eigvalsh(z.T @ z / (cases - 1)).clip(1e-300)).sum()
    chi_square = -(cases - 1 - (2 * variables + 5) / 6) * log_determinant
    return float(chdtrc(variables * (variables - 1) / 2, max(0, chi_square)))


def resample_loadings(
    table: pd.DataFrame, loadings: pd.DataFrame, resamples: int, rng: np.random.Generator
) -> np.ndarray:
    """Rotated loadings of bootstrap samples of the rows, as resamples x variables x components.

    Each resample keeps as many components as `loadings` and gets its own varimax rotation. Its axes are
    then reordered and reflected to match. Turning them towards the solution as well (Procrustes) would
    hide the uncertainty of the rotation. A variable that is constant in a resample loads 0 there.

    >>> table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)))
    >>> solution = principal_components(table, keep=2)
    >>> resample_loadings(table, solution.loadings, 100, np.random.default_rng(1)).shape
    (100, 3, 2)
    """
    from scipy.optimize import linear_sum_assignment

    z, target = z_scores(table.loc[:, loadings.index].sort_index()), loadings.to_numpy()
    faces, variables = z.shape
    weights = resampled_counts(resamples, faces, rng) / faces
    means = weights @ z
    products = weights @ (z[:, :, None] * z[:, None, :]).reshape(faces, -1)
    covariances = products.reshape(-1, variables, variables) - means[:, :, None] * means[:, None, :]
    variances = covariances.diagonal(axis1=1, axis2=2)
    scale = np.where(variances > 1e-12, variances, np.inf) ** -0.5
    axes = _principal_axes(covariances * scale[:, :, None] * scale[:, None, :])[1]
    rotated = _rotate(axes[:, :, : target.shape[1]], tolerance=1e-5)
    for resample, match in zip(rotated, target.T @ rotated, strict=True):
        rows, columns = linear_sum_assignment(np.abs(match), maximize=True)
        resample[:] = resample[:, columns] * np.copysign(1, match[rows, columns])
    return rotated


def congruence(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Tucker's coefficient, sum(ab) / sqrt(sum(a^2) sum(b^2)), for each pair of axes, on shared variables.

    >>> congruence(pd.DataFrame({"a": [3, 4]}), pd.DataFrame({"b": [4, 3]})).round(2)
          b
    a  0.96
    """
    shared = first.index.intersection(second.index)
    one, two = (table.loc[shared].to_numpy(float) for table in (first, second))
    cosines = ratio(one.T @ two, np.outer(np.linalg.norm(one, axis=0), np.linalg.norm(two, axis=0)))
    return pd.DataFrame(cosines, first.columns, second.columns)


def _principal_axes(correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shares of variance and loadings, largest first, of one matrix or a stack."""
    values, vectors = np.linalg.eigh(correlations)
    values = values[..., ::-1].clip(0)
    return values / values.shape[-1], vectors[..., ::-1] * np.sqrt(values)[..., None, :]


def _rotate(stack: np.ndarray, tolerance: float = 1e-10) -> np.ndarray:
    """Varimax of many matrices at once. Each pair of axes in turn takes its best angle, in closed form."""
    lengths = np.linalg.norm(stack, axis=2, keepdims=True)
    axes = (stack / np.where(lengths > 1e-12, lengths, 1)).transpose(2, 0, 1).copy()
    components, matrices, variables = axes.shape
    moving = np.arange(matrices)
    for _ in range(_MOST_SWEEPS):
        work, turned = axes[:, moving], np.zeros(len(moving))
        for first, second in combinations(range(components), 2):
            plane = work[first] + 1j * work[second]
            squares = plane * plane
            # The small constant leaves a plane alone when every angle is as good as another.
            best = (squares * squares).sum(axis=1) - squares.sum(axis=1) ** 2 / variables + 1e-13
            plane *= np.exp(-0.25j * np.angle(best))[:, None]
            work[first], work[second] = plane.real, plane.imag
            turned += np.abs(best) - best.real + np.abs(best.imag)
        axes[:, moving] = work
        if not len(moving := moving[turned > tolerance * variables]):
            break
    return axes.transpose(1, 2, 0) * lengths


def _arranged(loadings: np.ndarray) -> np.ndarray:
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0), kind="stable")]
    return loadings * np.where(loadings.max(axis=0) >= -loadings.min(axis=0), 1, -1)


def _names(count: int) -> pd.Index:
    return pd.Index([f"component_{number + 1}" for number in range(count)])


def _labelled(values: np.ndarray, rows: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(values, rows, _names(values.shape[1]))
