"""A face's outline, from each kind of landmarks that is known to have one."""

import numpy as np

# Around the face, by how many landmarks there are.
_PSYCHOMORPH = [109, 110, 111, *range(125, 134), 114, 113, 112, *range(144, 133, -1)]
_MESH = [
    234,
    93,
    132,
    58,
    172,
    136,
    150,
    149,
    176,
    148,
    152,
    377,
    400,
    378,
    379,
    365,
    397,
    288,
    361,
    323,
    454,
]
_MESH += [356, 389, 251, 284, 332, 297, 338, 10, 109, 67, 103, 54, 21, 162, 127]
OUTLINES = {
    179: _PSYCHOMORPH,
    189: _PSYCHOMORPH,  # WebMorph's FRL template, which adds ten points
    478: [point + 2 for point in _MESH],  # the finder's, after the pupils
    140: [*range(61, 70), *range(58, 50, -1), *range(132, 125, -1)],  # a generated face's
}


def outline_of(points: np.ndarray) -> np.ndarray | None:
    """None for other landmarks, and for as many in another order, which would not go once round the nose."""
    if len(points) not in OUTLINES:
        return None
    outline = points[OUTLINES[len(points)]]
    bearings = (outline - outline.mean(axis=0)) @ (1, 1j)
    turns = np.angle(np.roll(bearings, 1) * bearings.conj()) / (2 * np.pi)
    return outline if abs(turns.sum()) > 0.99 and abs(turns).sum() < 1.1 else None
