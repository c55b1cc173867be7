"""Photographs whose landmarks are known, into a format: aligned, cut out and equated."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from ...common.errors import listing
from ...common.parallel import on_all_cores
from ...protocols.image_formats import ImageFormat
from ..images import ImageError, read_colour, read_grey
from ..processing.align import align, eye_distance
from ..processing.luminance import equate_contrast
from ..processing.mask import meets_frame
from ..storage import Portrait
from .cutting import cut
from .pose import MAX_TURN, poses

MAX_ENLARGEMENT = 1.25
MAX_BEYOND = 0.01  # the share of the view that may lie off the photograph without a note

Faults = dict[str, str]  # what is wrong, by file


@dataclass(frozen=True)
class Framed:
    portrait: Portrait
    doubts: dict[str, bool]  # whether each note is true of it


def portraits_of(
    source: Path, rows: pd.DataFrame, points: list[np.ndarray], image_format: ImageFormat
) -> tuple[dict[str, Portrait], Faults, list[str]]:
    """The portraits by file, the photographs that gave none, and notes on what to look at."""
    if rows.empty:
        return {}, {}, []
    rows = rows.join(poses(rows, points, image_format))
    rows["scale"] = image_format.eye_distance / (
        rows["size"] if image_format.equate_size else rows["size"].median()
    )

    def one(photograph: tuple[Any, np.ndarray]) -> Framed | str:
        try:
            return _framed(source, *photograph, image_format)
        except ImageError as error:
            return str(error)

    results = on_all_cores(one, list(zip(rows.itertuples(), points, strict=True)), "Aligning")
    by_file = dict(zip(rows["file"], results, strict=True))
    framed = {file: result for file, result in by_file.items() if isinstance(result, Framed)}
    notes = [
        f"{doubt}: {listing(files, 50)}."
        for first in list(framed.values())[:1]
        for doubt in first.doubts
        if (files := [file for file, each in framed.items() if each.doubts[doubt]])
    ]
    faults = {file: result for file, result in by_file.items() if isinstance(result, str)}
    return {file: each.portrait for file, each in framed.items()}, faults, notes


def _framed(source: Path, row: Any, points: np.ndarray, image_format: ImageFormat) -> Framed:
    if row.too_far:
        raise ImageError(f"shows a head that is turned by over {MAX_TURN} degrees, too far to be aligned.")
    photo, points = _read(source / row.file, points, row.scale, image_format)
    pixels, points, beyond = align(photo, points, row.scale, image_format, row.aside * row.scale)
    view, fringe = cut(pixels, points, image_format)
    doubts = {
        "Enlarged, and so less sharp than the rest": row.scale > MAX_ENLARGEMENT,
        "Cropped too tightly for the frame, so the gap is filled with grey": (
            beyond[view.opacity > 0].mean() > MAX_BEYOND
        ),
        "Too large for the frame, which cuts it. Lower eye_distance to see all of": (
            bool(image_format.mask) and meets_frame(view, image_format)
        ),
        "Hair hangs too low to be cut away, so think of leaving out": fringe,
        "Turned, and so sized by the length of the face. Look for backdrop beside the far eye of": row.turned,
        "Sized by the eyes alone, and so too large if the head is turned": row.doubtful,
        "No sex is given, so only a protocol with 'sexes: []' uses": row.sex == "",
    }
    return Framed(
        Portrait(row.face, row.group, row.sex, row.expression, pixels, points, view, "photograph"), doubts
    )


def _read(
    path: Path, points: np.ndarray, scale: float, image_format: ImageFormat
) -> tuple[Image.Image, np.ndarray]:
    if not (image_format.mask or image_format.colour):
        return read_grey(path), points
    # Most of a photograph lies outside the frame however that is tilted, and would be shrunk for nothing.
    (cos, sin), middle = abs(points[1] - points[0]) / eye_distance(points), points[:2].mean(axis=0)
    across, up = 0.7 * image_format.width, image_format.eye_row
    down = image_format.height - up
    wide = across * cos + max(up, down) * sin
    box = 1.05 * np.array([[-wide, -up - across * sin], [wide, down + across * sin]])
    photo = read_colour(path)
    corners = (middle + box / scale).clip(0, photo.size).astype(int)
    return photo.crop(tuple(corners.flat)).convert("RGB" if image_format.colour else "L"), points - corners[0]


def with_equal_contrast(portraits: list[Portrait], image_format: ImageFormat) -> list[Portrait]:
    """Within each sex, since a task may use one alone."""
    equated = {}
    for sex in {portrait.sex for portrait in portraits}:
        same = [portrait for portrait in portraits if portrait.sex == sex]
        images, regions = [one.pixels for one in same], [one.view.measured for one in same]
        toned = equate_contrast(images, regions, [one.group for one in same], image_format)
        equated |= dict(zip(same, toned, strict=True))
    return [replace(portrait, pixels=equated[portrait]) for portrait in portraits]
