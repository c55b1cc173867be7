"""The one model of an observer, for all tasks, on arrays of people x trials.

Faces are points in a space, and other-group faces lie closer together (Valentine, 1991). Distances give
similarity ratings (Shepard, 1987) and naming errors (Nosofsky, 1986). Each face also has attributes, which
give ratings and, by unequal-variance signal detection, old/new answers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import bdtr, ndtri

from ...protocols.simulation_parameters import ObserverParameters
from ...protocols.tasks.declaration import Row


@dataclass(frozen=True, eq=False)
class Trait:
    """One attribute of every face. `face_sd` and `deviate` (standard normal) place a face about `mean`."""

    mean: np.ndarray
    face_sd: np.ndarray
    deviate: np.ndarray

    @property
    def offset(self) -> np.ndarray:
        return self.face_sd * self.deviate


@dataclass(frozen=True, eq=False)
class PerceivedFaces:
    """All faces, as one observer group sees them. Arrays have a row a face."""

    groups: Sequence[str]
    own: np.ndarray  # for each of `groups`, whether it is these observers' own
    group: np.ndarray  # a position in `groups`
    centre: np.ndarray  # of the face's group
    offset: np.ndarray  # of the face from that centre
    d_prime: Trait
    criterion: Trait
    correlation: np.ndarray  # of d' with C, among faces like this one
    rating: Callable[[str], Trait]  # by the question's ID


@dataclass(frozen=True, eq=False)
class People:
    """What sets each person apart. Arrays have a row a person."""

    d_prime: np.ndarray  # added, for each face group
    criterion: np.ndarray  # added
    rating_bias: np.ndarray  # added
    distance: np.ndarray  # multiplied, for each face group
    attention: np.ndarray  # multiplied, for each dimension
    sensitivity: np.ndarray  # multiplied
    speed: np.ndarray  # divides response times

    @classmethod
    def draw(
        cls,
        count: int,
        perceived: PerceivedFaces,
        parameters: ObserverParameters,
        source: Callable[[str], np.random.Generator],
    ) -> Self:
        """`source` gives the random stream for each trait by its name, so that a person can be met again."""
        sd = parameters.people

        def normal(trait: str, columns: int = 1) -> np.ndarray:
            return source(trait).standard_normal((count, columns))

        def by_group(trait: str) -> np.ndarray:
            return np.hstack([normal(f"{trait} for {group}") for group in perceived.groups])

        def following(leader: np.ndarray, apart: np.ndarray) -> np.ndarray:
            return sd.across_tasks * leader + np.sqrt(1 - sd.across_tasks**2) * apart

        memory, knack = normal("memory"), by_group("knack")
        attention = np.exp(sd.attention * normal("attention", perceived.offset.shape[1]))
        return cls(
            d_prime=sd.d_prime * memory + sd.d_prime_by_group * knack,
            criterion=sd.criterion * normal("criterion"),
            rating_bias=sd.rating_bias * normal("rating bias"),
            distance=np.exp(sd.distance_by_group * following(knack, by_group("distance"))),
            attention=attention / attention.mean(axis=1, keepdims=True),
            sensitivity=np.exp(sd.sensitivity * following(memory, normal("sensitivity"))),
            speed=np.exp(sd.speed * normal("speed")),
        )


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels at which trials are run. `place` is people x trials, and says which of `cells` holds."""

    cells: Sequence[Mapping[str, str]] = ({},)
    place: np.ndarray = field(default_factory=lambda: np.zeros((1, 1), int))

    @classmethod
    def of(cls, plan: Sequence[Row], parameters: ObserverParameters, shared: Mapping[str, str]) -> Self:
        """Of one person's rows, in the factors that have an effect. `shared` holds for all of the rows."""
        factors = list(
            {name for at, _ in parameters.stated_effects() for name in at} - {*shared, "face_group"}
        )
        cells: dict[tuple, int] = {}
        place = [cells.setdefault(tuple(row.get(name) for name in factors), len(cells)) for row in plan]
        return cls([{**shared, **dict(zip(factors, cell, strict=True))} for cell in cells], np.array([place]))


@dataclass(frozen=True, eq=False)
class Observers:
    """People who answer trials.

    A `face` is an array of positions in the perceived, as people x trials, and perhaps x alternatives.
    """

    parameters: ObserverParameters
    perceived: PerceivedFaces
    people: People
    rng: np.random.Generator
    levels: Levels = Levels()
    earlier: Sequence[Row] = ()  # the rows of a person's earlier sessions

    real: ClassVar[type[np.floating]] = np.float64

    @property
    def person(self) -> np.ndarray:
        """Each one's row in `people`, with an axis for trials."""
        return np.arange(len(self.people.speed))[:, None]

    @property
    def faces(self) -> np.ndarray:
        """All the faces that each person knows, as a `face`."""
        return np.arange(len(self.perceived.group))[None]

    def noise(self, shape: tuple[int, ...]) -> np.ndarray:
        """Standard normal."""
        return self.rng.standard_normal(shape)

    def on(self, trials: np.ndarray | slice) -> Self:
        """The same people, on some of their trials."""
        place = self.levels.place
        return (
            replace(self, levels=replace(self.levels, place=place[..., trials])) if place.size > 1 else self
        )

    def shift(self, quantity: str, face: np.ndarray) -> np.ndarray | float:
        """What each trial's levels add to a quantity under `effects` in observer.yaml, or to its log."""
        groups = list(zip(self.perceived.groups, self.perceived.own, strict=True))
        shifts = [
            [self.parameters.shift(quantity, {**cell, "face_group": group}, own) for group, own in groups]
            for cell in self.levels.cells
        ]
        return self._by_group(np.array(shifts, self.real), self.levels.place, face) if np.any(shifts) else 0.0

    def d_prime(self, face: np.ndarray) -> np.ndarray:
        """Each person's, at each trial's levels, for an ordinary face of that face's group."""
        knack = self._by_group(self.people.d_prime, self.person, face)
        return knack + (self.perceived.d_prime.mean[face] + self.shift("d_prime", face))

    def criterion(self, face: np.ndarray) -> np.ndarray:
        """C, likewise."""
        mean = self.perceived.criterion.mean[face] + self.shift("criterion", face)
        return mean + self._each(self.people.criterion, face)

    def evidence(self, face: np.ndarray, studied: np.ndarray) -> np.ndarray:
        """How far above the criterion each face feels: positive is called old.

        Face differences and noise are scaled to unit variance together, so that the d' and C measured
        from a person's hits and false alarms are the means that the parameters give.
        """
        d, c = self.perceived.d_prime, self.perceived.criterion
        half = np.where(studied, 0.5, -0.5).astype(self.real)
        mean = half * self.d_prime(face) - self.criterion(face)
        together = (2 * self.perceived.correlation * d.face_sd * c.face_sd)[face]
        variance = (1 + d.face_sd**2 / 4 + c.face_sd**2)[face] - half * together
        felt = self.noise(mean.shape)
        felt += half * d.offset[face] - c.offset[face]
        felt /= np.sqrt(variance)
        felt += mean
        felt *= np.where(studied, self.parameters.recognition.old_sd, 1).astype(self.real)
        return felt

    def confidence(self, evidence: np.ndarray, points: int) -> np.ndarray:
        """From 1 (certain old) to `points` (certain new)."""
        step = 2 * self.parameters.recognition.confidence_range / points
        return np.ceil(points / 2 - evidence / step).clip(1, points).astype(np.int16)

    def rate(self, face: np.ndarray, question: str, points: int) -> np.ndarray:
        """Steps up the scale, from 0. Thresholds make them binomial, so the mean holds on any scale."""
        trait = self.perceived.rating(question)
        felt = trait.offset[face] + self._each(self.people.rating_bias, face)
        felt += self.noise(felt.shape)
        felt /= np.sqrt(1 + trait.face_sd[face] ** 2 + self.parameters.people.rating_bias**2)
        shifted = trait.mean[face] + self.shift(f"ratings.{question}", face)
        means, which = np.unique(shifted.clip(0, 1), return_inverse=True)
        thresholds = ndtri(bdtr(np.arange(points - 1), points - 1, means[:, None]))
        return (felt[..., None] > thresholds[which]).sum(axis=-1)

    def compare(
        self, left: np.ndarray, right: np.ndarray, points: int, raised: np.ndarray | float = 0
    ) -> np.ndarray:
        """Similarity ratings, from 1 to `points`, `raised` by a share of the scale."""
        settings = self.parameters.similarity
        felt = np.exp(_root(self._between(left, right)) / -settings.decay)
        felt += settings.noise * (self._each(self.people.rating_bias, left) + self.noise(felt.shape))
        felt += raised
        return 1 + np.rint(felt.clip(0, 1) * (points - 1)).astype(np.int16)

    def name(self, face: np.ndarray, looks: np.ndarray, offered: np.ndarray | None = None) -> np.ndarray:
        """The chance of giving each face's name, as people x trials x faces.

        This is the GCM, with a c that grows with `looks` at the face beside its name. `offered` marks the
        faces whose names can be clicked.
        """
        settings = self.parameters.naming
        c = settings.sensitivity * self._each(self.people.sensitivity, face) * looks
        c = c / (looks + settings.half_learned) * np.exp(self.shift("sensitivity", face))
        strength = _root(self._to_all(face))
        strength *= -c[..., None].astype(self.real)
        np.exp(strength, out=strength)
        if offered is not None:
            strength *= offered
        strength /= (strength @ np.ones(strength.shape[-1], self.real))[..., None]
        return strength

    def seconds(self, median: float, doubt: np.ndarray, *faces: np.ndarray) -> np.ndarray:
        """Log-normal response times to the `faces` of each trial, longer as `doubt` goes from 0 to 1."""
        timing = self.parameters.timing
        slowing = timing.doubt * (doubt - 0.5) - sum(self.shift("speed", face) / len(faces) for face in faces)
        seconds = median * np.exp(slowing + timing.sd * self.noise(slowing.shape))
        return seconds / self._each(self.people.speed, doubt)

    def _between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Squared distances."""
        return self._squared_distances()[self.person, left, right]

    def _to_all(self, face: np.ndarray) -> np.ndarray:
        """Squared distances, with a further axis for all the faces."""
        return self._squared_distances()[self.person, face]

    def _squared_distances(self) -> np.ndarray:
        """People x faces x faces, as one product of matrices: |x|^2 - 2 x.y + |y|^2."""
        spread = self._by_group(self.people.distance, self.person, self.faces)[..., None, :]
        centre, offset = (
            each[self.faces].mT.copy() for each in (self.perceived.centre, self.perceived.offset)
        )
        points = (centre + offset * spread) * np.sqrt(self.people.attention[self.person]).mT
        lengths = np.square(points).sum(axis=-2, keepdims=True)
        ones = np.ones_like(lengths)
        return np.concatenate([-2 * points, lengths, ones], -2).mT @ np.concatenate(
            [points, ones, lengths], -2
        )

    def _each(self, trait: np.ndarray, face: np.ndarray) -> np.ndarray:
        return trait.take(_like(face, self.person))

    def _by_group(self, table: np.ndarray, row: np.ndarray, face: np.ndarray) -> np.ndarray:
        """From a table that has a column for each face group."""
        return table.take(_like(face, row) * table.shape[1] + self.perceived.group[face])


def _root(squares: np.ndarray) -> np.ndarray:
    """In place. Rounding can leave a face just under 0 from itself."""
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _like(face: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Values by person, or by person and trial, with as many axes as `face`."""
    return values.reshape(values.shape + (1,) * (face.ndim - values.ndim))
