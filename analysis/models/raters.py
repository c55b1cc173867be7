"""Mean ratings where each rater judged only some of the things. Arrays are things x raters, with NaN gaps."""

import numpy as np
from scipy.sparse.linalg import cg

from ...common.errors import if_possible
from ..stats.basic import cronbach_alpha, spearman_brown


def adjusted_means(scores: np.ndarray) -> np.ndarray:
    """The mean that all the raters would have given, if rating = thing + rater's level, by least squares.

    A plain mean holds the levels of the raters who happened to judge the thing. As they also answered its
    other questions, that would make unrelated questions correlate. Every thing needs a rating.

    >>> adjusted_means(np.array([[1, np.nan], [2, 4], [np.nan, 5]])).round(6)
    array([2., 3., 4.])
    """
    rated, means = np.isfinite(scores).astype(float), np.nanmean(scores, axis=1)
    shares = rated / rated.sum(axis=1, keepdims=True)
    normal = np.diag(rated.sum(axis=0)) - rated.T @ shares
    # From a start of 0, the levels of any raters who are linked by shared things sum to 0.
    levels = cg(normal, np.nansum(scores - means[:, None], axis=0), rtol=1e-10, atol=1e-10)[0]
    return means - shares @ levels


def reliability_of_means(scores: np.ndarray) -> float:
    """Cronbach's alpha, stepped down to the mean number of ratings of a thing. NaN if it cannot be had.

    >>> round(reliability_of_means(np.array([[1, 2], [2, 1], [3, 4], [4, 3]])), 3)
    0.75
    """
    rated = np.isfinite(scores)
    if (alpha := if_possible(lambda: cronbach_alpha(scores))) is None:
        return np.nan
    return spearman_brown(alpha, rated[rated.any(axis=1)][:, rated.sum(axis=0) > 1].mean().item())
