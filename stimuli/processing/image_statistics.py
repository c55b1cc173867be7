"""Low-level properties of a set's images, which could be confounded with face group."""

from itertools import combinations

import numpy as np
import pandas as pd

from ...data.tables import numbers, read_table
from ..faceset import MANIFEST_FILE, FaceSet
from .align import in_view
from .luminance import inner_face

# column: heading, and the percentage by which groups' means may differ without a caution
IMAGE_MEASURES = {
    "luminance": ("Luminance", 10),
    "contrast": ("Contrast", 10),
    "face_size": ("Face size", 5),
    "inner_luminance": ("Inner-face luminance", 10),
    "inner_contrast": ("Inner-face contrast", 10),
    "eye_distance": ("Eye distance", 5),
    "grey_levels": ("Number of greys in use", 10),
}
COVERED = 0.9  # the share of a face's pixels that its grey levels in use must cover


def measure_images(faces: FaceSet) -> pd.DataFrame:
    """A row an image. Luminance is the mean grey level and contrast its SD; `clipped` is a percentage."""
    rows = [
        _measure(faces, face, expression)
        for face, expression in faces.manifest[["face", "expression"]].values
    ]
    table = faces.manifest[["face", "group", "sex", "expression", "average"]]
    table = table.join(pd.DataFrame(rows, index=table.index))
    for column in ("eye_distance", "face_size"):
        if column in faces.manifest:
            table[column] = numbers(read_table(faces.folder / MANIFEST_FILE), column).to_numpy()
    return table.dropna(axis="columns", how="all")


def _measure(faces: FaceSet, face: str, expression: str) -> dict[str, float]:
    grey, used = np.asarray(faces.grey(face, expression)), faces.image_format
    if not used or grey.shape != (used.height, used.width):
        return _tones(grey) | {"grey_levels": levels_in_use(grey)}
    region = faces.face_pixels(face, expression) if used.mask else in_view(used)
    if region is None or region.shape != grey.shape:  # an image that was added by hand
        region = grey != used.border
    inner = grey[region & inner_face(used)]
    return _tones(grey[region]) | {
        "inner_luminance": inner.mean(),
        "inner_contrast": inner.std(),
        "grey_levels": levels_in_use(grey[region] if used.mask else inner),
    }


def _tones(grey: np.ndarray) -> dict[str, float]:
    return {
        "luminance": grey.mean(),
        "contrast": grey.std(),
        "clipped": 100 * ((grey == 0) | (grey == 255)).mean(),
    }


def levels_in_use(grey: np.ndarray) -> int:
    """The fewest grey levels that cover nine tenths of the pixels.

    >>> levels_in_use(np.repeat(np.uint8([0, 17, 34, 51]), [5, 60, 5, 30]))
    2
    """
    commonest = np.sort(np.bincount(grey.ravel()))[::-1]
    return int(np.searchsorted(commonest.cumsum(), COVERED * grey.size)) + 1


def confounds(people: pd.DataFrame) -> list[str]:
    """The measures on which groups' means differ, within either sex, since a task may use one alone."""
    found = []
    for column, (heading, limit) in IMAGE_MEASURES.items():
        gaps = []
        for sex, rows in people.groupby("sex") if column in people else ():
            means = rows.groupby("group")[column].mean().dropna()
            for (lower, low), (higher, high) in combinations(means.sort_values().items(), 2):
                if high > low * (1 + limit / 100):
                    digits, whose = int(high < 20), f" ({sex})" if sex else ""
                    gaps.append(f"{high:.{digits}f} in {higher} against {low:.{digits}f} in {lower}{whose}")
        if gaps:
            found.append(f"{heading} differs between groups by over {limit}%: {'; '.join(gaps)}.")
    return found


def group_means(people: pd.DataFrame) -> pd.DataFrame:
    """The mean of each measure, by sex and group, under its heading."""
    headings = {column: heading for column, (heading, _) in IMAGE_MEASURES.items() if column in people}
    cells = people.groupby(["sex", "group"])
    means = cells[[*headings, "clipped"]].mean().rename(columns=headings | {"clipped": "Clipped, %"})
    means.insert(0, "Faces", cells.size())
    return means.reset_index(names=["Sex", "Group"])
