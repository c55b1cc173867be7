"""Low-level properties of a set's images, which could be confounded with face group."""

from itertools import combinations

import numpy as np
import pandas as pd

from ...data.tables import numbers
from ...protocols.image_formats import ImageFormat
from ..faceset import FaceSet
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
}


def format_of(faces: FaceSet) -> ImageFormat | None:
    return faces.image_format


def measure_images(faces: FaceSet) -> pd.DataFrame:
    """A row an image. Luminance is the mean grey level and contrast its SD; `clipped` is a percentage."""
    image_format, rows = format_of(faces), []
    for face, expression in faces.manifest[["face", "expression"]].values:
        grey = np.asarray(faces.grey(face, expression))
        known = (
            image_format if image_format and grey.shape == (image_format.height, image_format.width) else None
        )
        view = grey[in_view(known)] if known else grey
        row = {
            "luminance": view.mean(),
            "contrast": view.std(),
            "clipped": 100 * np.isin(view, (0, 255)).mean(),
        }
        if known:
            inner = grey[inner_face(known)]
            row |= {"inner_luminance": inner.mean(), "inner_contrast": inner.std()}
        rows.append(row)
    table = faces.manifest[["face", "group", "sex", "expression", "average"]]
    table = table.join(pd.DataFrame(rows, index=table.index))
    for column in ("eye_distance", "face_size"):
        if column in faces.manifest:
            table[column] = numbers(faces.manifest, column)
    return table.dropna(axis="columns", how="all")


def confounds(people: pd.DataFrame) -> list[str]:
    """The measures on which groups' means differ, within either sex, since a task may use one alone."""
    found = []
    for column, (heading, limit) in IMAGE_MEASURES.items():
        gaps = []
        for sex, rows in people.groupby("sex") if column in people else ():
            means = rows.groupby("group")[column].mean().dropna()
            for (lower, low), (higher, high) in combinations(means.sort_values().items(), 2):
                if high > low * (1 + limit / 100):
                    gaps.append(
                        f"{high:.0f} in {higher} against {low:.0f} in {lower}" + (f" ({sex})" if sex else "")
                    )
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
