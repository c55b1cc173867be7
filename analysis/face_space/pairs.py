"""Similarity ratings by rater and pair, and whether one group's faces are more alike than another's."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from ...common.errors import CannotAnalyseError, if_possible, listing
from ..basis import disagreement
from ..stats.basic import ratio
from ..stats.contrasts import (
    FEWEST_FACES,
    Contrast,
    Effects,
    jackknife,
    over_faces,
    over_people,
    over_people_and_faces,
)

DENSITY = "own-own against other-other"
OWN_CLUSTER = "own-own against own-other"
OTHER_CLUSTER = "other-other against other-own"
_SURELY = 0.01  # the p below which a scale is taken to be reversed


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
        groups = face_groups(trials, ("left_face", "left_group"), ("right_face", "right_group"))
        rater, raters = pd.factorize(trials["participant"], sort=True)
        pairs = len(groups) * (len(groups) - 1) // 2
        left, right = (
            groups.index.get_indexer(pd.Index(trials[side])) for side in ("left_face", "right_face")
        )
        cells = rater * pairs + squareform(np.arange(pairs))[left, right]
        sums, counts = (np.bincount(cells, by, len(raters) * pairs) for by in (trials["response"], None))
        top = np.fmax(trials["scale_max"], trials["response"]).max()
        return cls(pd.Index(raters), groups, ratio(sums, counts).reshape(len(raters), pairs), float(top))

    def mean(self, raters: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each pair's mean rating, by all raters or by those at these positions."""
        values = self.values[raters]
        return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))

    @cached_property
    def doubt(self) -> str | None:
        """Why the mean ratings can carry no claim, if they cannot."""
        return self.reversal or disagreement([self.values.T], "pairs")

    @cached_property
    def reversal(self) -> str | None:
        """In any space, pairs within groups are on average at least as alike as mixed pairs."""
        members = [(self.groups == name).to_numpy() for name in self.groups.unique()]
        members = [each for each in members if each.sum() >= FEWEST_FACES]
        if len(members) < 2:
            return None
        within = np.mean([_within(self.values, each) for each in members], axis=0)
        mixed = np.mean([_within(self.values, *pair) for pair in combinations(members, 2)], axis=0)
        excess = jackknife((mixed - within)[:, 0], (mixed - within)[:, 1:], members)
        test = if_possible(lambda: over_people_and_faces(excess))
        if not (test and test.difference > 0 and test.p < _SURELY):
            return None
        return (
            f"Faces of different groups are rated reliably more alike than faces of one group, by "
            f"{test.difference:.2f} points. Most likely the scale is read the wrong way round: here a high "
            "number means alike. If the table is your own, import it with 'reversed: true' under 'scale' in "
            "its map. If facespace ran the sessions, check the protocol's labels and instructions."
        )

    @property
    def overlap(self) -> bool:
        """Whether any pair has two raters."""
        return bool((np.isfinite(self.values).sum(axis=0) > 1).any())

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
    return pd.DataFrame(matrix.groupby(groups).mean()).T


def cluster_contrasts(means: pd.DataFrame, groups: pd.Series, own: str, other: str) -> list[Contrast]:
    """Byatt and Rhodes's (2004) three t tests on `means_by_face`, which take the faces as independent."""
    ours, theirs = means.loc[groups == own], means.loc[groups == other]
    return [
        over_faces(DENSITY, other, ours[own], theirs[other]),
        over_faces(OWN_CLUSTER, other, ours[own], ours[other]),
        over_faces(OTHER_CLUSTER, other, theirs[other], theirs[own]),
    ]


def density_contrasts(ratings: Ratings, own: str, other: str) -> tuple[Contrast, Contrast]:
    """Similarity within the two groups, tested over people and faces, and over people alone."""
    ours, theirs = ((ratings.groups == group).to_numpy() for group in (own, other))
    means = _within(ratings.values, ours)[:, 0], _within(ratings.values, theirs)[:, 0]
    effects = density_difference(ratings.values, ours, theirs)
    return over_people(DENSITY, other, means, effects, min(ours.sum(), theirs.sum()))


def density_difference(ratings: ArrayLike, own: ArrayLike, other: ArrayLike) -> Effects:
    """Mean similarity among the `own` faces less that among the `other`, for `over_people_and_faces`.

    It is negative where the other group is denser. `ratings` is people x pairs, in the order of `pdist`,
    and NaN where a pair was not rated. The jackknife leaves out a face with all its pairs, which allows
    for pairs that share a face (Arvesen, 1969).

    >>> own = np.array([True, True, False, False])
    >>> density_difference([[3, 1, 1, 1, 1, 5]], own, ~own).values
    array([-2.])
    """
    ratings, own, other = np.asarray(ratings, float), np.asarray(own, bool), np.asarray(other, bool)
    differences = _within(ratings, own) - _within(ratings, other)
    return jackknife(differences[:, 0], differences[:, 1:], (own, other))


def _within(values: np.ndarray, members: np.ndarray, partners: np.ndarray | None = None) -> np.ndarray:
    """People x (1 + faces): the mean over one group's pairs, with all faces, then without each in turn.

    With `partners`, the pairs are those of one face from each of two groups.
    """
    partners = members if partners is None else partners
    first, second = np.triu_indices(len(members), 1)
    inside = (members[first] & partners[second]) | (partners[first] & members[second])
    left_out = np.arange(-1, len(members))
    kept = ((first[inside, None] != left_out) & (second[inside, None] != left_out)).astype(float)
    values = values[:, inside]
    rated = np.isfinite(values)
    return ratio(np.where(rated, values, 0) @ kept, rated @ kept)


def face_groups(trials: pd.DataFrame, *columns: tuple[str, str]) -> pd.Series:
    """Each face's group, in the order of the faces' names, from pairs of columns (face, group)."""
    sides = [
        trials.loc[:, list(pair)].drop_duplicates().set_axis(["face", "group"], axis=1) for pair in columns
    ]
    found = pd.concat(sides).drop_duplicates()
    if (found == "").any(axis=None):
        raise CannotAnalyseError("Some trials do not name the face or its group. Fill in those columns.")
    if len(twice := found["face"][found["face"].duplicated()]):
        raise CannotAnalyseError(
            f"Face {listing(sorted(twice))} is in two groups. Give each face its own ID."
        )
    return found.set_index("face").sort_index().loc[:, "group"]
