"""Soft-edged painting in a face's own coordinates."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...protocols.image_formats import ImageFormat

Blob = tuple[float, float, float, float, float]  # x, y, spread across, spread down, strength
Hue = tuple[float, float]  # the tints of red and of blue
GREY = (0, 0)


@dataclass(frozen=True)
class Canvas:
    """`x` is a row and `y` a column, in eye distances from between the eyes. So is `pixel`.

    In colour, `tint` is how far red, green and blue each lie above the tone, as shares of it.
    """

    tone: np.ndarray
    x: np.ndarray
    y: np.ndarray
    pixel: float
    tint: np.ndarray | None

    @classmethod
    def blank(cls, image_format: ImageFormat, tone: float) -> Self:
        y, x = np.indices((image_format.height, image_format.width), np.float32, sparse=True)
        (left, top), pixel = image_format.eye_midpoint, 1 / image_format.eye_distance
        tones = np.full((image_format.height, image_format.width), tone, np.float32)
        tint = np.zeros((3, *tones.shape), np.float32) if image_format.colour else None
        return cls(tones, (x - left) * pixel, (y - top) * pixel, pixel, tint)

    def around(self, x: float, y: float, across: float, down: float) -> "Canvas":
        """A part that paints through to the whole, with its origin at x, y."""
        columns = slice(*np.searchsorted(self.x[0], [x - across, x + across]))
        rows = slice(*np.searchsorted(self.y[:, 0], [y - down, y + down]))
        tint = None if self.tint is None else self.tint[:, rows, columns]
        return Canvas(self.tone[rows, columns], self.x[:, columns] - x, self.y[rows] - y, self.pixel, tint)

    def inside(self, depth: np.ndarray, blur: float = 0) -> np.ndarray:
        """1 where `depth` is positive and 0 elsewhere, with an anti-aliased edge."""
        return (depth / (1.3 * self.pixel + blur) + 0.5).clip(0, 1)

    def paint(self, cover: np.ndarray, tone: np.ndarray | float, hue: Hue = GREY) -> None:
        self.tone[:] += cover * (tone - self.tone)
        self.dye(cover, hue)

    def dye(self, cover: np.ndarray, hue: Hue) -> None:
        if self.tint is not None:
            red, blue = hue
            green = -(0.299 * red + 0.114 * blue) / 0.587  # which leaves the grey level as it is
            self.tint[:] += cover * (np.array([red, green, blue], np.float32)[:, None, None] - self.tint)

    def pixels(self) -> np.ndarray:
        tones = self.tone if self.tint is None else np.dstack([*self.tone * (1 + self.tint)])
        return np.rint(tones.clip(0.02, 0.98) * 255).astype(np.uint8)

    def darken(self, share: np.ndarray) -> None:
        self.tone[:] *= 1 - share

    def blobs(self, blobs: Iterable[Blob]) -> np.ndarray:
        """A sum of Gaussians. Each is a column times a row, so all are one matrix product."""
        x, y, across, down, strength = np.array(list(blobs), np.float32).T
        return (strength * bell(self.y - y, down)) @ bell(self.x.T - x, across).T


def bell(offset: np.ndarray, spread: np.ndarray | float) -> np.ndarray:
    # The cap keeps products clear of subnormal numbers, which are slow.
    return np.exp(-np.minimum((offset / spread) ** 2, 25))


def mirrored(*blobs: Blob) -> list[Blob]:
    return [(side * x, y, across, down, size) for x, y, across, down, size in blobs for side in (-1, 1)]


def arch(along: np.ndarray) -> np.ndarray:
    """1 in the middle, falling to 0 at -1 and 1."""
    return np.maximum(1 - along**2, 0)
