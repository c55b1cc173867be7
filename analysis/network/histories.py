"""The 1994 simulations: a memory with a biased face history recalls faces that it never learned."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, listing
from ...protocols.analysis_options import NetworkOptions
from ...stimuli.faceset import FaceSet
from ..dataset import Dataset
from ..models.autoassociator import Autoassociator, Range
from ..ratings.by_face import alternating
from ..representations.images import Reader, read_images, reader

FEWEST_IMAGES = 4  # in a group: two to learn and two left over
# In a history. With fewer, recall depends more on which faces it drew than on their group.
FEWEST_LEARNED = 20


@dataclass(frozen=True, eq=False)
class Pool:
    """The faces that a memory can learn. Every array has a row a face."""

    faces: pd.Index
    group: np.ndarray
    sex: np.ndarray
    pixels: np.ndarray
    vectors: np.ndarray  # short, with the images' dot products

    @cached_property
    def counts(self) -> dict[str, int]:
        return {str(group): int((self.group == group).sum()) for group in np.unique(self.group)}

    def draw(self, group: str, count: int, rng: np.random.Generator) -> np.ndarray:
        """Positions of random faces of a group, half of each sex where there are enough."""
        members = np.flatnonzero(self.group == group)
        return members[alternating(self.sex[members], rng)[:count]]


@dataclass(frozen=True, eq=False)
class Histories:
    """Two memories with no face in common."""

    pool: Pool
    sizes: dict[str, int]  # faces of each group in one history
    learned: tuple[np.ndarray, ...]  # positions in the pool
    memories: tuple[Autoassociator, ...]
    recalled_by: np.ndarray  # for each face, 0 or 1: a history that did not learn it

    @property
    def rank(self) -> int:
        return min(memory.rank for memory in self.memories)

    def cosines(self, eigenvectors: Range | None = None) -> pd.Series:
        """Each face's cosine with its recall by a history that did not learn it."""
        return pd.Series(self.cosines_by_range([eigenvectors])[:, 0], self.pool.faces)

    def cosines_by_range(self, ranges: Sequence[Range | None]) -> np.ndarray:
        """The same, as faces x ranges."""
        values = np.empty((len(self.recalled_by), len(ranges)))
        for number, memory in enumerate(self.memories):
            served = self.recalled_by == number
            values[served] = memory.cosines(self.pool.vectors[served], ranges)
        return values

    def table(self) -> pd.DataFrame:
        """A row a face: which history learned it (0 for neither) and which recalls it, as 1 or 2."""
        learned_by = np.zeros(len(self.recalled_by), int)
        for number, positions in enumerate(self.learned, start=1):
            learned_by[positions] = number
        columns = {
            "face_group": self.pool.group,
            "learned_by": learned_by,
            "recalled_by": self.recalled_by + 1,
        }
        return pd.DataFrame(columns, self.pool.faces)


def load_pool(face_set: FaceSet, groups: Collection[str], read: Reader = read_images) -> Pool:
    """The set's neutral faces of these groups, without averages."""
    faces = face_set.faces.sort_index()
    faces = faces.loc[
        faces["group"].isin(list(groups)) & ~faces["average"] & faces.index.map(face_set.has).to_numpy()
    ]
    counts = {group: int((faces["group"] == group).sum()) for group in sorted(groups)}
    if len(counts) < 2 or min(counts.values()) < FEWEST_IMAGES:
        raise CannotAnalyseError(
            f"The network needs two face groups or more, with at least {FEWEST_IMAGES} neutral images each. "
            f"{face_set.folder.name} has {listing(f'{count} of {group}' for group, count in counts.items())}."
        )
    pixels, vectors = read(face_set, tuple((face, "neutral") for face in faces.index))
    return Pool(faces.index, faces["group"].to_numpy(str), faces["sex"].to_numpy(str), pixels, vectors)


def wanted_sizes(groups: Collection[str], majority: str, options: NetworkOptions) -> dict[str, int]:
    return {group: options.majority if group == majority else options.minority for group in groups}


def history_sizes(counts: dict[str, int], majority: str, options: NetworkOptions) -> dict[str, int]:
    """How many faces of each group a history learns: fewer, in proportion, if two would not fit.

    >>> history_sizes({"a": 69, "b": 13}, "a", NetworkOptions())
    {'a': 34, 'b': 5}
    """
    wanted = wanted_sizes(counts, majority, options)
    share = min(1, *(counts[group] // 2 / size for group, size in wanted.items()))
    return {group: max(1, round(share * size)) for group, size in wanted.items()}


def learn_histories(
    pool: Pool, majority: str, options: NetworkOptions, rng: np.random.Generator
) -> Histories:
    sizes = history_sizes(pool.counts, majority, options)
    drawn = [pool.draw(group, 2 * size, rng) for group, size in sizes.items()]
    # Dealing each group's faces in order of sex gives both histories the same mix.
    dealt = np.concatenate([faces[np.argsort(pool.sex[faces], kind="stable")] for faces in drawn])
    learned = dealt[::2], dealt[1::2]
    recalled_by = rng.permutation(len(pool.faces)) % 2
    recalled_by[learned[0]], recalled_by[learned[1]] = 1, 0
    memories = tuple(Autoassociator(pool.vectors[faces], options.rule) for faces in learned)
    return Histories(pool, sizes, learned, memories, recalled_by)


def simulations(options: NetworkOptions) -> dict[str, Range | None]:
    return {"1": None, "2A": options.range_2a, "2B": options.range_2b}


def sliding_ranges(rank: int, options: NetworkOptions) -> Sequence[Range]:
    """Every range as wide as Simulation 2A's, or half the rank if that is less.

    >>> sliding_ranges(4, NetworkOptions())
    [(1, 2), (2, 3), (3, 4)]
    """
    width = max(1, min(options.range_2a[1] - options.range_2a[0] + 1, rank // 2))
    return [(first, first + width - 1) for first in range(1, rank - width + 2)]


def mix(sizes: dict[str, int]) -> str:
    return " + ".join(f"{size} {group}" for group, size in sizes.items())


def too_short(sizes: dict[str, int]) -> str | None:
    if sum(sizes.values()) >= FEWEST_LEARNED:
        return None
    return f"The set allows a history of only {mix(sizes)} faces, and a claim needs one of {FEWEST_LEARNED}."


def shrinkage(pool: Pool, majority: str, options: NetworkOptions) -> list[str]:
    """Says so if the histories had to shrink."""
    sizes = history_sizes(pool.counts, majority, options)
    wanted = wanted_sizes(pool.counts, majority, options)
    if sizes == wanted:
        return []
    text = (
        f"Two histories of {mix(wanted)} faces would need more than the set's {mix(pool.counts)}. "
        f"They were shrunk in proportion, to {mix(sizes)}."
    )
    return [text]


def pool_of(data: Dataset) -> Pool:
    """The images of the recognition or rating sessions."""
    task = "recognition" if "recognition" in data.face_sets else "rating"
    return load_pool(data.face_sets[task], set(data.task(task)["face_group"].unique()), data.shared(reader))
