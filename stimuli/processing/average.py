"""The morphed average of aligned faces."""

from collections.abc import Sequence

import numpy as np


def frame_points(height: int, width: int) -> np.ndarray:
    """Landmarks around the image that never move, so that hair and backdrop are warped too."""
    ring = [(x, y) for x in np.linspace(0, 1, 5) for y in np.linspace(0, 1, 5) if {x, y} & {0, 1}]
    return np.array(ring) * (width - 1, height - 1)


def average_face(images: Sequence[np.ndarray], landmarks: np.ndarray) -> np.ndarray:
    """Warp each image to the mean landmarks, triangle by triangle, and average the pixels.

    `landmarks` is faces x points x (x, y). A pixel with barycentric weights b in a triangle of the
    mean shape is read, bilinearly, from sum_k b_k p_k, where p are that triangle's corners in each
    face (Benson & Perrett, 1991). Only the mean shape is triangulated, so points may coincide.

    >>> dots = np.zeros((2, 21, 21))
    >>> dots[0, 10, 8] = dots[1, 10, 12] = 200
    >>> average_face(list(dots), np.array([[[8, 10]], [[12, 10]]]))[10, 10].round().item()
    200.0
    """
    from scipy.sparse import csr_array
    from scipy.spatial import Delaunay

    height, width = images[0].shape[:2]
    shapes = np.stack([np.vstack([points, frame_points(height, width)]) for points in landmarks])
    mesh = Delaunay(shapes.mean(axis=0))
    pixels = np.indices((height, width), float)[::-1].reshape(2, -1).T
    triangle = mesh.find_simplex(pixels)
    affine = mesh.transform[triangle]
    two = np.einsum("pij,pj->pi", affine[:, :2], pixels - affine[:, 2])
    weights = np.column_stack([two, 1 - two.sum(axis=1)]).astype(np.float32)
    blend = csr_array(
        (weights.ravel(), mesh.simplices[triangle].ravel(), np.arange(0, weights.size + 1, 3)),
        shape=(len(pixels), shapes.shape[1]),
    )
    total = np.zeros((images[0].size // len(pixels), len(pixels)))
    for image, (x, y) in zip(images, shapes.astype(np.float32).transpose(0, 2, 1), strict=True):
        x, y = blend @ x, blend @ y
        for channel, plane in zip(total, np.atleast_3d(image).transpose(2, 0, 1), strict=True):
            channel += _bilinear(plane, x, y)
    return total.T.reshape(images[0].shape) / len(images)


def _bilinear(image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Several times as fast as scipy's map_coordinates. Beyond the image, its edge goes on."""
    height, width = image.shape
    x, y = x.clip(0, width - 1.001), y.clip(0, height - 1.001)
    left, top = np.floor(x), np.floor(y)
    corner, flat = (top * width + left).astype(np.intp), image.astype(np.float32).ravel()
    a, b, c, d = (flat[step:].take(corner) for step in (0, 1, width, width + 1))
    x -= left
    upper, lower = a + x * (b - a), c + x * (d - c)
    return upper + (y - top) * (lower - upper)
