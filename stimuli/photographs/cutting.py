"""Where the face or the head lies in an aligned photograph. Lengths are in eye distances."""

from itertools import product

import numpy as np

from ...protocols.image_formats import ImageFormat
from ..images import ImageError
from ..processing.luminance import grey_of
from ..processing.mask import View, inside
from ..processing.outline import outline_of, top_of_brows

# The forehead is cut by a dome, since a hairline's shape would show the haircut, and since landmarks mark
# it even under a fringe. These are its heights above the eyes, and its powers: 2 is an ellipse.
DOMES = list(product(np.arange(0.85, 0.5, -0.05), (2.6, 2.3, 2.0)))
USUAL_BROWS, ABOVE_BROWS = 0.45, 0.12  # how high they reach, and the least forehead that is left
HAIR_DARKNESS = 0.55  # of the skin's grey level
HAIR_GRAIN = 0.07  # the mean step in log grey level between pixels that are a fiftieth apart
STRAY, FRINGE = 0.004, 0.04  # areas of hair: what a dome may leave in view, and what is worth a note
BACKDROP_SHADE = 40  # how far a backdrop may stray in level
BACKDROP_TINT = 13  # and between red, green and blue
EAR_LOBES = 1.0  # below the eyes
INNER_OVAL = (0.42, 0.93, 1.2)  # its centre below the eyes, half its width and half its height


def cut(pixels: np.ndarray, points: np.ndarray, image_format: ImageFormat) -> tuple[View, bool]:
    """What is to be shown, and whether hair that should not be is still in view."""
    if not image_format.mask:
        return View.unmasked(image_format), False
    unit, eye_row, outline = image_format.eye_distance, image_format.eye_row, outline_of(points)
    face = _inner_oval(image_format) if outline is None else inside(outline, image_format)
    brows = USUAL_BROWS if outline is None else (eye_row - top_of_brows(points)) / unit
    y, x = np.indices((image_format.height, image_format.width), np.float32, sparse=True)
    left, right = np.flatnonzero(face[int(eye_row)])[[0, -1]]
    across, y = (2 * x - left - right) / (right - left), (y - eye_row) / unit  # across the face is -1 to 1
    hair = _hair(grey_of(pixels), face, across, y, unit, brows)
    inner = face & (
        _inner_oval(image_format) if image_format.mask == "oval" else _free_of(hair, across, y, unit, brows)
    )
    if image_format.mask == "head":
        return View.of(inner, image_format, _head(pixels, face, across, y)), False
    return View.of(inner, image_format), (hair & inner).sum() > FRINGE * unit**2


def _inner_oval(image_format: ImageFormat) -> np.ndarray:
    y, x = np.ogrid[: image_format.height, : image_format.width]
    below, across, down = np.multiply(INNER_OVAL, image_format.eye_distance)
    left, top = image_format.eye_midpoint
    return np.hypot((x - left) / across, (y - top - below) / down) <= 1


def _under_dome(across: np.ndarray, y: np.ndarray, height: float, power: float) -> np.ndarray:
    return -y <= height * (1 - abs(across) ** power).clip(0) ** (1 / power)


def _free_of(hair: np.ndarray, across: np.ndarray, y: np.ndarray, unit: float, brows: float) -> np.ndarray:
    """The largest dome that leaves the hair out, or else the smallest that clears the brows."""
    domes = [dome for dome in DOMES if dome[0] >= brows + ABOVE_BROWS] or DOMES[:1]
    rows, columns = np.nonzero(hair)
    at = across[0, columns], y[rows, 0]
    clear = (dome for dome in domes if _under_dome(*at, *dome).sum() <= STRAY * unit**2)
    return _under_dome(across, y, *next(clear, domes[-1]))


def _hair(
    grey: np.ndarray, face: np.ndarray, across: np.ndarray, y: np.ndarray, unit: float, brows: float
) -> np.ndarray:
    """Patches on the forehead that are darker or more streaked than skin, and that reach its edge."""
    from scipy import ndimage

    rows = slice(*np.searchsorted(y[:, 0], [-1, -brows - 0.05]))
    hair = np.zeros_like(face)
    if not hair[rows].size:
        return hair
    skin = np.median(grey[face & (abs(across) < 0.6) & (abs(y - 0.3) < 0.4)])
    step, forehead = max(round(unit / 50), 1), face[rows] & _under_dome(across, y[rows], *DOMES[0])
    # A shine is not hair, and stands out most on dark skin.
    tones = np.log(ndimage.uniform_filter(np.minimum(grey[rows], skin, dtype=np.float32), step) + 20)
    steps = np.hypot(*(tones - np.roll(tones, step, axis) for axis in (0, 1)))
    odd = (ndimage.uniform_filter(steps, 4 * step) > HAIR_GRAIN) | (grey[rows] < HAIR_DARKNESS * skin)
    hair[rows] = _joined_to(odd | ~forehead, ~forehead) & forehead
    return hair


def _head(pixels: np.ndarray, face: np.ndarray, across: np.ndarray, y: np.ndarray) -> np.ndarray:
    """What differs from a plain backdrop and joins the face, down to the ears: below them may be a collar."""
    from scipy import ndimage

    colours = np.atleast_3d(pixels).astype(np.float32)
    rim = np.pad(np.zeros(np.subtract(face.shape, 16), bool), 8, constant_values=True) & (y < EAR_LOBES)
    plain = abs(colours[rim] - np.median(colours[rim], axis=0)).max(axis=1) < BACKDROP_SHADE
    if plain.mean() < 0.5:
        raise ImageError("has no plain backdrop to tell its hair from. Use the mask 'outline' or 'oval'.")
    terms = np.dstack(np.broadcast_arrays(np.float32(1), across, y, across * y, across**2))  # uneven light
    backdrop = terms @ np.linalg.lstsq(terms[rim][plain], colours[rim][plain])[0]
    gaps = np.ascontiguousarray((colours - backdrop).transpose(2, 0, 1))
    shade = np.where(y < -1, BACKDROP_SHADE / 2.5, BACKDROP_SHADE)  # a head casts no shadow upwards
    solid = (abs(gaps.mean(axis=0)) > shade) | (np.ptp(gaps, axis=0) > BACKDROP_TINT) | face
    # A shine on the scalp may match the backdrop, but a gap in the hair further out is backdrop.
    solid |= ndimage.binary_fill_holes(solid) & _under_dome(across, y, 1.8, 2.3) & (y < -0.5)
    return _joined_to(solid & (face | (y < EAR_LOBES - 0.6 * (abs(across) - 1).clip(0) ** 2)), face)


def _joined_to(region: np.ndarray, seed: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    patches: np.ndarray = ndimage.label(region)[0]  # pyright: ignore[reportIndexIssue]
    return (np.bincount(patches[seed], minlength=patches.max() + 1) > 0)[patches] & region
