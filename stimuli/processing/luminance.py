"""Luminance and contrast, and how they are equated."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image

from ...protocols.image_formats import ImageFormat
from .align import in_view

LEVELS = np.arange(256.0)
WEIGHTS = (5, 2, 1)  # luminance, contrast, inner-face contrast
STIFFNESS = 0.15  # a curve is bent only as far as it pays


@cache
def inner_face(image_format: ImageFormat) -> np.ndarray:
    """The pixels from brows to mouth, which hold no backdrop and little hair."""
    y, x = np.ogrid[: image_format.height, : image_format.width]
    across, down = (
        (x - image_format.eye_midpoint[0]) / image_format.eye_distance,
        (y - image_format.eye_row) / image_format.eye_distance,
    )
    return (np.hypot(across / 0.85, (down - 0.5) / 1.0) <= 1) & in_view(image_format)


def grey_of(pixels: np.ndarray) -> np.ndarray:
    """Of a colour pixel, 0.299 red + 0.587 green + 0.114 blue (ITU-R BT.601)."""
    return pixels if pixels.ndim == 2 else np.asarray(Image.fromarray(pixels).convert("L"))


def retone(pixels: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Give each pixel the grey level that the curve has for its own, and keep its hue.

    Red, green and blue are scaled alike. Where that would pass 255, the colour is made paler instead.

    >>> retone(np.uint8([[[100, 50, 25], [250, 100, 50]]]), np.minimum(1.5 * LEVELS, 255)).tolist()
    [[[150, 75, 38], [255, 192, 171]]]
    """
    if pixels.ndim == 2:
        return curve.astype(np.uint8)[pixels]
    grey = grey_of(pixels)
    planes = pixels.transpose(2, 0, 1).astype(np.float32, order="C") - grey
    wanted, gain = curve.astype(np.float32)[grey], (curve / LEVELS.clip(1)).astype(np.float32)[grey]
    planes *= np.minimum(gain, (255 - wanted) / planes.max(axis=0).clip(1e-3))
    return np.dstack([*np.rint(planes + wanted).astype(np.uint8)])


def equate_luminance(
    pixels: np.ndarray, region: np.ndarray, mean: float | None, levels: int = 256
) -> np.ndarray:
    """Bring a region to a mean grey level, if one is given, in `levels` evenly spaced greys.

    The mean is reached by 255 (grey / 255) ^ gamma. Adding a constant would clip darker faces more.

    >>> equate_luminance(np.full((4, 4), 70, np.uint8), np.ones((4, 4), bool), 128).mean().item()
    128.0
    """
    if mean is None and levels == 256:
        return pixels
    curves = _gamma_curves(levels)
    chosen = len(curves) // 2
    if mean is not None:
        means = curves @ np.bincount(grey_of(pixels)[region], minlength=256) / region.sum()
        chosen = np.abs(means - mean).argmin()
    return retone(pixels, curves[chosen])


@cache
def _gamma_curves(levels: int) -> np.ndarray:
    """What each grey level becomes, for gammas from 1/8 to 8. The middle one is 1."""
    bent = np.linspace(0, 1, 256) ** np.geomspace(1 / 8, 8, 2001)[:, None]
    return np.rint(np.rint(bent * (levels - 1)) * 255 / (levels - 1))


def equate_contrast(
    images: Sequence[np.ndarray],
    regions: Sequence[np.ndarray],
    groups: Sequence[str],
    image_format: ImageFormat,
) -> list[np.ndarray]:
    """Give each group one smooth tone curve, so that the groups' mean RMS contrasts agree.

    Both each image's region and the inner face are matched. A pale backdrop gives darker faces more
    contrast in the first and less in the second, so matching either alone makes the other worse.
    Differences between the faces of a group are kept. Black stays black and white stays white.
    """
    from scipy.optimize import least_squares

    if len(set(groups)) < 2:
        return list(images)
    toned, shares = [], []
    for image, region in zip(images, regions, strict=True):
        toned.append(equate_luminance(image, region, image_format.mean))
        grey, parts = grey_of(toned[-1]), (region, region & inner_face(image_format))
        shares.append([np.bincount(grey[part], minlength=256) / part.sum() for part in parts])
    members = {group: np.array(shares)[np.equal(groups, group)] for group in sorted(set(groups))}
    target = np.mean([_measure(rows, LEVELS) for rows in members.values()], axis=0)

    def misfit(bends: np.ndarray, rows: np.ndarray) -> np.ndarray:
        wanted = np.r_[_measure(rows, LEVELS)[0], target[1:]]  # luminance stays as it is
        return np.r_[np.log(_measure(rows, _curve(bends)) / wanted) * WEIGHTS, STIFFNESS * bends]

    curves = {
        group: np.rint(_curve(least_squares(misfit, np.zeros(4), args=(rows,)).x)).astype(np.uint8)
        for group, rows in members.items()
    }
    return [retone(image, curves[group]) for image, group in zip(toned, groups, strict=True)]


def _curve(bends: np.ndarray) -> np.ndarray:
    """A rising curve from 0 to 255, whose log slope is a short cosine series."""
    waves = np.cos(np.outer(np.linspace(0, np.pi, 255), np.arange(1, len(bends) + 1)))
    rise = np.r_[0, np.exp(waves @ bends).cumsum()]
    return 255 * rise / rise[-1]


def _measure(shares: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """From histograms, the mean luminance and the mean SD in each region. Adding 1 keeps logs finite."""
    means = shares @ curve
    return np.r_[means[:, 0].mean() + 1, np.sqrt(shares @ curve**2 - means**2 + 1).mean(axis=0)]
