"""Canonical correlation, with likelihood-ratio tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ...common.errors import CannotAnalyseError, listing
from .inputs import Numbers, as_table, require_faces, z_scores


class CollinearError(CannotAnalyseError):
    """Some variables are an exact linear function of each other."""


@dataclass(frozen=True, eq=False)
class CanonicalCorrelation:
    """Pairs of variates count from 1. Each pair's largest loading in `x` is positive."""

    correlations: pd.Series
    tests: pd.DataFrame  # that this pair and all later ones are uncorrelated: wilks, f, df1, df2, p
    x_loadings: pd.DataFrame  # each variable's correlation with its own set's variates
    y_loadings: pd.DataFrame


def canonical_correlation(x: Numbers, y: Numbers) -> CanonicalCorrelation:
    """The highest correlations between weighted sums of the columns of `x` and of `y`.

    They are the singular values of Qx'Qy, where each Q is an orthonormal basis of a set's z scores, which
    stays accurate for nearly collinear sets (Björck & Golub, 1973, Mathematics of Computation 27, 579-594).
    Wilks' lambda for pair k is the product of 1 - r^2 from k on, and is tested by Rao's F. The rows of two
    pandas objects are matched by label.

    >>> result = canonical_correlation([1, 2, 3, 4, 5], [1, 3, 2, 5, 4])
    >>> result.correlations.round(2).tolist(), result.tests["p"].round(3).tolist()
    ([0.8], [0.104])
    """
    x, y = _matched(x, y)
    names = [*x.columns, *y.columns]
    require_faces(len(x), len(names) + 2, len(names))
    zx, zy = z_scores(x), z_scores(y)
    _refuse_collinear(np.hstack([zx, zy]), names)
    (qx, rx), (qy, ry) = np.linalg.qr(zx), np.linalg.qr(zy)
    left, correlations, right = np.linalg.svd(qx.T @ qy, full_matrices=False)
    x_loadings, y_loadings = rx.T @ left, ry.T @ right.T
    scale = np.where(x_loadings.max(axis=0) >= -x_loadings.min(axis=0), 1, -1) / np.sqrt(len(x) - 1)
    pairs = pd.RangeIndex(1, len(correlations) + 1, name="pair")
    return CanonicalCorrelation(
        correlations=pd.Series(correlations, pairs, name="r"),
        tests=pd.DataFrame(_wilks(correlations, len(x), x.shape[1], y.shape[1]), pairs),
        x_loadings=pd.DataFrame(x_loadings * scale, x.columns, pairs),
        y_loadings=pd.DataFrame(y_loadings * scale, y.columns, pairs),
    )


def first_in_subsets(x: pd.DataFrame, y: pd.DataFrame, kept: np.ndarray) -> np.ndarray:
    """The first canonical correlation in each subset of the rows. `kept` is subsets x rows."""
    basis = np.hstack([np.linalg.qr(z_scores(table))[0] for table in (x, y)])
    sums, squares = kept @ basis, np.tensordot(kept, basis[:, :, None] * basis[:, None], 1)
    products = squares - sums[:, :, None] * sums[:, None] / kept.sum(axis=1)[:, None, None]
    first, second = slice(x.shape[1]), slice(x.shape[1], None)
    across = products[:, first, second]
    # A set can be collinear in a subset, though it is not in all the rows.
    inverse_x, inverse_y = (np.linalg.pinv(products[:, s, s], 1e-9, hermitian=True) for s in (first, second))
    return np.sqrt(np.linalg.eigvals(inverse_x @ across @ inverse_y @ across.mT).real.max(axis=1).clip(0, 1))


def _matched(first: Numbers, second: Numbers) -> tuple[pd.DataFrame, pd.DataFrame]:
    x, y = as_table(first, "x"), as_table(second, "y")
    labelled = all(isinstance(side, pd.DataFrame | pd.Series) for side in (first, second))
    if labelled and not x.index.equals(y.index):
        repeated = [*x.index[x.index.duplicated()], *y.index[y.index.duplicated()]]
        if unmatched := [*x.index.symmetric_difference(y.index), *repeated]:
            raise CannotAnalyseError(
                f"Rows {listing(unmatched)} are not in x and in y once each. Give both the same faces."
            )
        y = y.reindex(x.index)
    if len(x) != len(y):
        raise CannotAnalyseError(f"x has {len(x)} rows and y has {len(y)}. Give both the same faces.")
    return x, y


def _refuse_collinear(z: np.ndarray, names: list) -> None:
    _, sizes, directions = np.linalg.svd(z, full_matrices=False)
    involved = (np.abs(directions[sizes < 1e-7 * sizes[0]]) > 1e-5).any(axis=0)
    if involved.any():
        raise CollinearError(
            f"These variables are collinear: {listing(np.array(names, object)[involved], len(names))}. "
            "Leave out those that are a weighted sum of the others."
        )


def _wilks(correlations: np.ndarray, faces: int, in_x: int, in_y: int) -> dict[str, np.ndarray]:
    wilks = np.cumprod(1 - correlations[::-1] ** 2)[::-1]
    p, q = in_x - np.arange(len(wilks)), in_y - np.arange(len(wilks))
    df1 = p * q
    power = np.sqrt(np.divide(df1**2 - 4, p**2 + q**2 - 5, out=np.ones(len(wilks)), where=df1 > 2))
    df2 = (faces - (in_x + in_y + 3) / 2) * power - df1 / 2 + 1
    f = (wilks ** (-1 / power) - 1) * df2 / df1
    return {"wilks": wilks, "f": f, "df1": df1, "df2": df2, "p": fdtrc(df1, df2, f)}
