"""A face's outline and brows, from each kind of landmarks that is known to have them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scheme:
    brows: list[int]
    around: list[int] | None  # in order. None if every point is on the face, so that their hull serves


_PSYCHOMORPH = Scheme(
    [*range(71, 83)], [109, 110, 111, *range(125, 134), 114, 113, 112, *range(144, 133, -1)]
)
_GENERATED = Scheme(
    [*range(84, 91), *range(112, 119)], [*range(61, 70), *range(58, 50, -1), *range(132, 125, -1)]
)
# By how many landmarks there are.
SCHEMES = {
    179: _PSYCHOMORPH,
    189: _PSYCHOMORPH,  # WebMorph's FRL template, which adds ten points
    478: Scheme([65, 68, 107, 295, 298, 336], None),  # the finder's mesh, whose own rim a turned cheek hides
    140: _GENERATED,
}


def outline_of(points: np.ndarray) -> np.ndarray | None:
    """None for other landmarks, and for as many in another order, which would not go once round the nose."""
    if (scheme := SCHEMES.get(len(points))) is None:
        return None
    if scheme.around is None:
        return _hull(points)
    outline = points[scheme.around]
    bearings = (outline - outline.mean(axis=0)) @ (1, 1j)
    turns = np.angle(np.roll(bearings, 1) * bearings.conj()) / (2 * np.pi)
    return outline if abs(turns.sum()) > 0.99 and abs(turns).sum() < 1.1 else None


def top_of_brows(points: np.ndarray) -> float:
    """Of landmarks that have an outline."""
    return float(points[SCHEMES[len(points)].brows, 1].min())


def _hull(points: np.ndarray) -> np.ndarray:
    """Evenly spaced points, since a curve through uneven ones would bulge."""
    from scipy.spatial import ConvexHull

    corners = points[ConvexHull(points).vertices]
    ring = np.vstack([corners, corners[:1]])
    along = np.r_[0, np.hypot(*np.diff(ring, axis=0).T).cumsum()]
    return np.column_stack(
        [np.interp(np.linspace(0, along[-1], 48, endpoint=False), along, x) for x in ring.T]
    )
