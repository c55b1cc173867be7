"""Similarity ratings by rater and pair, and whether one group's faces are more alike than another's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from .dataset import CannotAnalyseError
from .inference import Effects, TTest, independent_t
from .matrices import face_groups, ratio


@dataclass(frozen=True, eq=False)
class Ratings:
    """`values` is raters x pairs, in the order of `pdist` over `groups.index`, and NaN where not rated."""

    raters: pd.Index
    groups: pd.Series  # each face's group
    values: np.ndarray
    top: float  # of the scale

    @classmethod
    def from_trials(cls, trials: pd.DataFrame) -> Self:
        """A pair that a person rated twice gets their mean. A face beside itself is left out."""
        trials = trials.loc[trials["response"].notna() & (trials["left_face"] != trials["right_face"])]
        if trials.empty:
            raise CannotAnalyseError("No pair of two named faces was rated.")
        sides = ("left", "right")
        groups = face_groups(
            *(pd.concat([trials[f"{side}_{what}"] for side in sides]) for what in ("face", "group"))
        )
        rater, raters = pd.factorize(trials["participant"], sort=True)
        pairs = len(groups) * (len(groups) - 1) // 2
        left, right = (groups.index.get_indexer(trials[f"{side}_face"]) for side in sides)
        cells = rater * pairs + squareform(np.arange(pairs))[left, right]
        sums, counts = (np.bincount(cells, by, len(raters) * pairs) for by in (trials["response"], None))
        top = np.fmax(trials["scale_max"], trials["response"]).max()
        return cls(pd.Index(raters), groups, ratio(sums, counts).reshape(len(raters), pairs), float(top))

    def mean(self, raters: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each pair's mean rating, by all raters or by those at these positions."""
        values = self.values[raters]
        return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """Mean similarity, faces x faces, with a blank diagonal."""
        return square(self.mean(), self.groups.index)


def square(pairs: np.ndarray, faces: pd.Index) -> pd.DataFrame:
    matrix = squareform(pairs, checks=False)
    np.fill_diagonal(matrix, np.nan)
    return pd.DataFrame(matrix, faces, faces)


def means_by_face(matrix: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Each face's (row) mean similarity or distance to the other faces of each group (column)."""
    return matrix.groupby(groups).mean().T


def tests_over_faces(means: pd.DataFrame, groups: pd.Series, own: str, other: str) -> list[TTest]:
    """Byatt and Rhodes's (2004) three t tests on `means_by_face`, which take the faces as independent.

    They are own-own against own-other, other-other against other-own, and own-own against other-other.
    """
    ours, theirs = means.loc[groups == own], means.loc[groups == other]
    compared = (ours[own], ours[other]), (theirs[other], theirs[own]), (ours[own], theirs[other])
    return [independent_t(*pair) for pair in compared]


def within_group(values: ArrayLike, members: ArrayLike) -> Effects:
    """Each person's mean over the pairs of the faces marked in `members`, jackknifed over those faces.

    `values` is people x pairs, in the order of `pdist`, and NaN where a pair was not rated. Leaving out
    a face leaves out all its pairs, which allows for pairs that share a face (Arvesen, 1969).

    >>> within_group([[1, 2, 9, 6, 9, 9]], [True, True, True, False]).values
    array([3.])
    """
    values, members = np.asarray(values, float), np.asarray(members, bool)
    first, second = np.triu_indices(len(members), 1)
    inside = members[first] & members[second]
    faces = np.flatnonzero(members)
    holds = ((first[inside, None] == faces) | (second[inside, None] == faces)).astype(float)
    values = values[:, inside]
    rated = np.isfinite(values)
    count = rated.sum(axis=1, keepdims=True)
    mean = ratio(np.where(rated, values, 0).sum(axis=1, keepdims=True), count)
    falls = ratio(np.where(rated, values - mean, 0) @ holds, count - rated @ holds, 0)
    deviations = np.zeros((len(values), len(members)))
    deviations[:, faces] = (falls - falls.mean(axis=1, keepdims=True)) * np.sqrt(1 - 1 / len(faces))
    return Effects(mean[:, 0], deviations)


def density_difference(ratings: ArrayLike, own: ArrayLike, other: ArrayLike) -> Effects:
    """Mean similarity among the `own` faces less that among the `other`, for `over_people_and_faces`.

    It is negative where the other group is denser. The arguments are as for `within_group`.

    >>> own = np.array([True, True, False, False])
    >>> density_difference([[3, 1, 1, 1, 1, 5]], own, ~own).values
    array([-2.])
    """
    ours, theirs = within_group(ratings, own), within_group(ratings, other)
    return Effects(ours.values - theirs.values, ours.deviations - theirs.deviations)
