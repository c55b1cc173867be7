"""A linear autoassociative memory for face images."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...common.errors import CannotAnalyseError, listing, suggest

Faces = pd.DataFrame | ArrayLike
Range = tuple[int, int]
Rule = Literal["widrow-hoff", "hebbian"]

_STRIP = 1024  # pixels at a time, so that 8-bit images are never held whole as floats


class Autoassociator:
    """The memory A = sum of f f' over the learned faces f, each of unit length and not centred.

    Faces are rows, or images stacked as faces x height x width. With A's eigenvectors e and eigenvalues l,
    Hebbian recall is A f = sum of l (f'e) e. Widrow-Hoff recall, where the delta rule converges, drops the l
    (O'Toole, Deffenbacher, Valentin & Abdi, 1994, Memory & Cognition 22, 208-224, Equations 1-5).
    A is never formed: its eigenvectors come from the faces' inner products.

    `eigenvectors=(first, last)` counts from 1 and includes both ends. A table's labels are kept.

    >>> memory = Autoassociator([[1, 0, 0], [1, 1, 0]])
    >>> memory.recall([0, 3, 4]).round(2) + 0
    array([0. , 0.6, 0. ])
    >>> memory.cosine([[0, 3, 4], [2, 5, 0]]).round(2)
    array([0.6, 1. ])
    """

    def __init__(self, learned: Faces, rule: Rule = "widrow-hoff") -> None:
        if rule not in (rules := ("widrow-hoff", "hebbian")):
            raise CannotAnalyseError(f"'{rule}' is not a learning rule. {suggest(str(rule), rules)}")
        values = _numbers(learned)
        if values.ndim < 2 or not values.size:
            raise CannotAnalyseError(f"The learned faces have shape {values.shape}. Give a face a row.")
        self.rule = rule
        self._shape = values.shape[1:]
        self._columns = learned.columns if isinstance(learned, pd.DataFrame) else None
        self._learned = values.reshape(len(values), -1).copy()
        products = inner_products(self._learned)
        lengths = _lengths(products.diagonal(), learned)
        eigenvalues, vectors = np.linalg.eigh(products / np.outer(lengths, lengths))
        real = eigenvalues > eigenvalues[-1] * max(self._learned.shape) * np.finfo(float).eps
        self.eigenvalues: np.ndarray = eigenvalues[real][::-1]
        vectors = vectors[:, real][:, ::-1]
        signs = np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1)
        # Each eigenvector of A as a weighted sum of the learned faces.
        self._mixtures = vectors * signs / np.sqrt(self.eigenvalues) / lengths[:, None]

    @property
    def rank(self) -> int:
        """How many eigenvectors there are: one for each learned face that is no mixture of the others."""
        return len(self.eigenvalues)

    def eigenvectors(self, eigenvectors: Range | None = None) -> np.ndarray:
        """Unit eigenvectors, each shaped as a face. The face that projects furthest on one sets its sign."""
        return self._mix(self._mixtures[:, self._span(eigenvectors)].T).reshape(-1, *self._shape)

    def project(self, faces: Faces) -> np.ndarray:
        """f'e for each face, at unit length, and each eigenvector."""
        values = self._checked(faces).reshape(-1, self._learned.shape[1])
        products, squares = np.zeros((len(values), len(self._learned))), np.zeros(len(values))
        for strip, learned in zip(_strips(values), _strips(self._learned), strict=True):
            products += strip @ learned.T
            squares += np.vecdot(strip, strip)
        return products / _lengths(squares, faces)[:, None] @ self._mixtures

    def recall(self, faces: Faces, eigenvectors: Range | None = None) -> Any:
        """What the memory gives back for each face at unit length, in the form of `faces`."""
        span = self._span(eigenvectors)
        recalled = self._mix(self.project(faces)[:, span] * self.gains[span] @ self._mixtures[:, span].T)
        if isinstance(faces, pd.DataFrame):
            columns = faces.columns if self._columns is None else self._columns
            return pd.DataFrame(recalled, faces.index, columns)[faces.columns]
        if isinstance(faces, pd.Series) and self._columns is not None:
            return pd.Series(recalled[0], self._columns)[faces.index]
        return recalled.reshape(np.shape(faces))

    def cosine(self, faces: Faces, eigenvectors: Range | None = None) -> Any:
        """The cosine of each face with its recall: 1 is perfect, and 0 is nothing recalled."""
        cosines = self.cosines(faces, [eigenvectors])[:, 0]
        if isinstance(faces, pd.DataFrame):
            return pd.Series(cosines, faces.index, name="cosine")
        return float(cosines[0]) if np.ndim(faces) == 1 or np.shape(faces) == self._shape else cosines

    def cosines(self, faces: Faces, ranges: Sequence[Range | None]) -> np.ndarray:
        """`cosine` for many ranges at once, as faces x ranges."""
        gains = np.zeros((len(ranges), self.rank))
        for row, span in zip(gains, map(self._span, ranges), strict=True):
            row[span] = self.gains[span]
        squares = self.project(faces) ** 2
        lengths = np.sqrt(squares @ gains.T**2)
        return (squares @ gains.T / np.where(lengths > 0, lengths, 1)).clip(0, 1)

    @property
    def gains(self) -> np.ndarray:
        """What recall multiplies each eigenvector's projection by."""
        return self.eigenvalues if self.rule == "hebbian" else np.ones(self.rank)

    def _mix(self, weights: np.ndarray) -> np.ndarray:
        mixed = np.empty((len(weights), self._learned.shape[1]))
        for number, strip in enumerate(_strips(self._learned)):
            np.matmul(weights, strip, out=mixed[:, number * _STRIP : (number + 1) * _STRIP])
        return mixed

    def _span(self, eigenvectors: Range | None) -> slice:
        first, last = (1, self.rank) if eigenvectors is None else eigenvectors
        if not 1 <= first <= last <= self.rank:
            raise CannotAnalyseError(
                f"Eigenvectors {first}–{last} were asked for, but a memory of these {len(self._learned)} "
                f"faces has 1–{self.rank}. Learn more faces, or choose a range within that."
            )
        return slice(first - 1, last)

    def _checked(self, faces: Faces) -> np.ndarray:
        if isinstance(faces, pd.DataFrame | pd.Series) and self._columns is not None:
            if len(odd := faces.axes[-1].symmetric_difference(self._columns)):
                raise CannotAnalyseError(
                    f"Columns {listing(odd)} are not in both these and the learned faces."
                )
            faces = faces[self._columns]
        values = _numbers(faces)
        if not {values.shape, values.shape[1:]} & {self._shape, self._learned.shape[1:]}:
            raise CannotAnalyseError(
                f"The faces have shape {values.shape}, but each learned face has {self._shape}. "
                "Give images of one size."
            )
        return values


def inner_products(faces: np.ndarray) -> np.ndarray:
    """The faces x faces matrix of dot products of rows."""
    products = np.zeros((len(faces), len(faces)))
    # Single precision is twice as fast, and exact for sums of up to 256 products of bytes.
    for strip in _strips(faces, 256, np.float32) if faces.dtype == np.uint8 else _strips(faces):
        products += strip @ strip.T
    return products


def _strips(rows: np.ndarray, width: int = _STRIP, kind: type = float) -> Iterator[np.ndarray]:
    for start in range(0, rows.shape[1], width):
        yield rows[:, start : start + width].astype(kind, copy=False)


def _numbers(faces: Faces) -> np.ndarray:
    try:
        values = np.asarray(faces)
        return values if values.dtype.kind in "buif" else values.astype(float)
    except (TypeError, ValueError) as error:
        raise CannotAnalyseError(f"Faces must be numbers, and all of one size ({error}).") from error


def _lengths(squares: np.ndarray, faces: Faces) -> np.ndarray:
    if (wrong := ~np.isfinite(squares) | (squares == 0)).any():
        names = faces.index[wrong] if isinstance(faces, pd.DataFrame) else np.flatnonzero(wrong)
        raise CannotAnalyseError(f"Faces {listing(names)} are all black or lack pixels. Leave them out.")
    return np.sqrt(squares)
