"""The observers of many studies at once, each study with its own faces and people."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Self

import numpy as np

from .observer_model import Levels, Observers


@dataclass(frozen=True, eq=False)
class ManyStudies(Observers):
    """Arrays gain a first axis, for the studies. They are in single precision, which is thrice as fast."""

    studies: int = 1

    real = np.float32

    @classmethod
    def of(cls, observers: Observers, studies: int, levels: Levels) -> Self:
        """The faces and the people are shared out in equal runs. `levels` are the same in each study."""
        perceived, people = _single(observers.perceived), _single(observers.people)
        levels = replace(levels, place=levels.place[None])
        return cls(observers.parameters, perceived, people, observers.rng, levels, studies=studies)

    @property
    def person(self) -> np.ndarray:
        return super().person.reshape(self.studies, -1, 1)

    @property
    def faces(self) -> np.ndarray:
        return super().faces.reshape(self.studies, 1, -1)

    def in_each_study(self, face: np.ndarray) -> np.ndarray:
        """From positions among one study's faces."""
        face = np.atleast_2d(face)
        return self.faces[:, 0, 0].reshape(-1, *[1] * face.ndim) + face

    def noise(self, shape: tuple[int, ...]) -> np.ndarray:
        """By Box and Muller's (1958) transform, which takes a third of the time of NumPy's own method."""
        count = int(np.prod(shape))
        radius, angle = pairs = self.rng.random((2, (count + 1) // 2), np.float32)
        radius = np.sqrt(-2 * np.log(1 - radius))
        angle *= 2 * np.pi
        np.cos(angle, out=pairs[0])
        np.sin(angle, out=pairs[1])
        pairs *= radius
        return pairs.ravel()[:count].reshape(shape)

    # The studies differ in what their faces are like, but not in the trials. That allows short cuts.

    def _by_group(self, table: np.ndarray, row: np.ndarray, face: np.ndarray) -> np.ndarray:
        if row.shape[-1] > 1 or face.shape[1:-1] != (1,):
            return super()._by_group(table, row, face[:1])
        return (
            table[row[..., 0]] @ np.eye(table.shape[1], dtype=self.real)[:, self.perceived.group[face[0, 0]]]
        )

    def _between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For pairs within a group, which everyone has in the same order."""
        apart = np.square(self.perceived.offset[left[:, 0]] - self.perceived.offset[right[:, 0]])
        squares = self.people.attention[self.person[..., 0]] @ apart.mT
        squares *= self._by_group(self.people.distance**2, self.person, left)
        return squares

    def _to_all(self, face: np.ndarray) -> np.ndarray:
        """The trials lie side by side in memory, so that sums over the faces are quick."""
        squares = self._squared_distances()
        return (squares if np.array_equal(face, self.faces) else squares[..., face[0, 0]]).mT


def _single(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{each.name: _single(getattr(value, each.name)) for each in fields(value)})
    return value.astype(np.float32) if isinstance(value, np.ndarray) and value.dtype == float else value
