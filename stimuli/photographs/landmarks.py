"""Where the eyes and the other landmarks are: from a table, a template, or found automatically."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from ...common.text import decode, read_bytes
from ...data.tables import numbers, read_table, refuse, whole
from ..images import ImageError
from ..processing.align import eye_distance
from ..processing.outline import outline_of
from .catalogue import Photographs
from .face_mesh import Finder

EYE_COLUMNS = ("left_x", "left_y", "right_x", "right_y")
MAX_TILT = 30  # degrees
MIN_EYE_DISTANCE = 8  # pixels
FEWEST_TO_JUDGE = 8  # points of a template, for it to show the extent of a face
MIN_EYE_SHARE, LOWEST_EYES = 0.15, 2 / 3  # of a template's width, and of its height
MAX_CORRECTION = 0.15  # of the eye distance: landmarks that were further off are wrong elsewhere too


def read_eyes(path: Path, photos: Photographs) -> dict[str, np.ndarray]:
    """Pupils by photograph, in pixels from the top left. Rows with no positions correct nothing."""
    table = whole(read_table(path, ("file", *EYE_COLUMNS)))
    values = pd.DataFrame({column: numbers(table, column) for column in EYE_COLUMNS})
    blank, files = values.isna(), photos.named_in(table)
    given = ~blank.all(axis=1)
    refuse(table, "file", (files == "") & given, f"is not among the photographs in {photos.folder}")
    refuse(table, "file", given & blank.any(axis=1), "needs all four positions, or none")
    return dict(zip(files[given], values[given].to_numpy().reshape(-1, 2, 2), strict=True))


def read_template(path: Path) -> np.ndarray:
    """A Psychomorph or WebMorph `.tem`: a count, that many `x y` lines, then curves."""
    try:
        count, *lines = filter(str.strip, decode(read_bytes(path, 1)).splitlines())
        points = np.array([line.split() for line in lines[: int(count)]], float).reshape(int(count), 2)
        if len(points) >= 2 and np.isfinite(points).all():
            return points
    except ValueError:
        pass
    raise ImageError(f"has a damaged template. {path.name} should hold a count, then that many 'x y' lines.")


def template_of(photo: Path) -> Path | None:
    return next(filter(Path.is_file, map(photo.with_suffix, (".tem", ".TEM"))), None)


def lacks_outline(template: Path) -> bool:
    """Whether it is sound, but of a kind in which the face's outline cannot be told."""
    try:
        return outline_of(read_template(template)) is None
    except ImageError:
        return False


def locate(
    image: Image.Image, template: Path | None, by_hand: np.ndarray | None, finder: Finder | None
) -> tuple[np.ndarray, str]:
    """Landmarks, pupils first, and where the pupils came from: table, template or automatic."""
    if by_hand is None:
        if template:
            return _checked(_with_pupils_first(read_template(template)), image, "in its template"), "template"
        if finder:
            return _checked(finder.find(image), image, "that were found"), "automatic"
        raise ImageError(
            "has no landmarks. Add a .tem template, give its eyes with --eyes, or install the finder "
            "(the 'landmarks' extra of facespace)."
        )
    _checked(by_hand, image, "in --eyes")
    try:
        points = locate(image, template, None, finder)[0]
    except ImageError:
        return by_hand, "table"
    agree = np.hypot(*(points[:2] - by_hand).T).max() <= MAX_CORRECTION * eye_distance(by_hand)
    return np.vstack([by_hand, points[2:]]) if agree else by_hand, "table"


def _with_pupils_first(points: np.ndarray) -> np.ndarray:
    """Other kinds of template start elsewhere, such as at the corners of the mouth."""
    width, height = np.ptp(points, axis=0)
    if len(points) < FEWEST_TO_JUDGE or not (width and height):
        return points
    apart, down = eye_distance(points) / width, (points[:2, 1].mean() - points[:, 1].min()) / height
    if apart < MIN_EYE_SHARE or down > LOWEST_EYES:
        raise ImageError(
            f"has a template whose first two points may not be the pupils: they are {apart:.0%} of its width "
            f"apart, and {down:.0%} of the way down it. Remove the templates, so that the finder is used."
        )
    return points


def _checked(points: np.ndarray, image: Image.Image, where: str) -> np.ndarray:
    across, down = points[1] - points[0]
    if (points[:2] < 0).any() or (points[:2] >= image.size).any():
        fault = f"lie outside its {image.width} x {image.height} pixels"
    elif eye_distance(points) < MIN_EYE_DISTANCE:
        fault = f"are under {MIN_EYE_DISTANCE} pixels apart"
    elif abs(down) > abs(across) * np.tan(np.radians(MAX_TILT)):
        fault = f"are tilted by over {MAX_TILT} degrees, as if it lay on its side"
    elif across < 0:
        fault = "are swapped (left means the left of the image), or it is upside down"
    else:
        return points
    raise ImageError(
        f"cannot be aligned: the eyes {where} {fault}. Turn it upright, or correct it with --eyes."
    )
