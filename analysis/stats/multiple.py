"""Allowing for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike


def holm(p: ArrayLike) -> np.ndarray:
    """Holm's (1979) adjusted p values. A test that could not be made stays NaN, and does not count.

    >>> holm([0.01, 0.04, 0.03]).round(2)
    array([0.03, 0.06, 0.06])
    """
    values = np.asarray(p, float)
    adjusted = np.full(len(values), np.nan)
    order = values.argsort()[: np.isfinite(values).sum()]
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
