"""Correlations over people, with the differences between their conditions and sites taken out."""

import numpy as np

from ..stats.basic import ratio, spearman_brown

FEWEST = 4  # people, beyond one for each further cell. An interval needs as many


def within_cells(first: np.ndarray, second: np.ndarray, cell: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The partial correlation given each person's cell, and the n of a plain one with as many df.

    The values are ... x people, with NaN for none. With too few people, or no variation, r is NaN.

    >>> x, y = np.array([1, 2, 3, 11, 12, 13.0]), np.array([3, 2, 1, 13, 12, 11.0])
    >>> [float(each) for each in within_cells(x, y, np.array([0, 0, 0, 1, 1, 1]))]
    [-1.0, 5.0]
    """
    both, member = np.isfinite(first) & np.isfinite(second), np.eye(cell.max() + 1)[cell]
    sizes = both @ member
    x, y = (np.where(both, values, 0) for values in (first, second))
    x, y = (both * (values - ratio(values @ member, sizes, 0)[..., cell]) for values in (x, y))
    n = both.sum(axis=-1) - (sizes > 0).sum(axis=-1) + 1
    xx, yy = (x**2).sum(axis=-1), (y**2).sum(axis=-1)
    usable = (n >= FEWEST) & (xx > 1e-12) & (yy > 1e-12)
    return ratio((x * y).sum(axis=-1), np.sqrt(xx * yy) * usable).clip(-1, 1), n


def reliability(halves: np.ndarray, cell: np.ndarray) -> float:
    """The mean over splits of the correlation between halves, stepped up (Parsons et al., 2019)."""
    r = within_cells(halves[0], halves[1], cell)[0]
    return spearman_brown(float(np.nanmean(r))) if np.isfinite(r).any() else np.nan
