"""A photograph into a format's frame, by its eyes."""

from functools import cache

import numpy as np
from PIL import Image

from ...protocols.image_formats import ImageFormat


def eye_distance(points: np.ndarray) -> float:
    """Landmarks are rows of x, y, and start with the image-left and image-right pupils."""
    return float(np.hypot(*(points[1] - points[0])))


def align(
    photo: Image.Image, points: np.ndarray, scale: float, image_format: ImageFormat, aside: float = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Level the eyes and put their midpoint in place, or `aside` pixels to the right of it.

    Gives the pixels, the moved landmarks, and the pixels that lie off the photograph.
    Pixel centres are at whole coordinates.
    """
    cos, sin = (points[1] - points[0]) / eye_distance(points)
    turn = np.array([[cos, -sin], [sin, cos]])
    source, target = points[:2].mean(axis=0), np.add(image_format.eye_midpoint, (aside, 0))
    # Pillow's resize filters out what would alias, and its transform does not: so shrink first.
    small = photo.resize([max(1, round(side * scale)) for side in photo.size], Image.Resampling.LANCZOS)
    shrink = np.divide(small.size, photo.size)
    linear = shrink[:, None] * turn / scale
    offset = shrink * (source + 0.5) - linear @ (target + 0.5)
    framed = small.convert(photo.mode + "A").transform(
        (image_format.width, image_format.height),
        Image.Transform.AFFINE,
        np.column_stack([linear, offset]).ravel().tolist(),
        Image.Resampling.BICUBIC,
    )
    pixels, beyond = np.array(framed.convert(photo.mode)), np.asarray(framed.getchannel("A")) == 0
    pixels[beyond] = np.median(np.asarray(small.crop((0, 0, small.width, 1)))[0], axis=0)  # mostly backdrop
    return pixels, (points - source) @ turn * scale + target, beyond


@cache
def in_view(image_format: ImageFormat) -> np.ndarray:
    """The pixels that show the photograph: the oval, or all of them."""
    y, x = np.ogrid[: image_format.height, : image_format.width]
    if not image_format.oval_area:
        return np.ones((image_format.height, image_format.width), bool)
    across, down = image_format.oval_axes
    return (
        np.hypot((x - (image_format.width - 1) / 2) / across, (y - (image_format.height - 1) / 2) / down) <= 1
    )
