"""Low-level properties of a set's images, which could be confounded with face group."""

import numpy as np
import pandas as pd

from ..data.tables import numbers
from ..protocols.formats import Format, read_format
from .contrast import inner_face
from .faceset import FaceSet
from .framing import in_view


def format_of(faces: FaceSet) -> Format | None:
    """A set that a lab made by other means has none."""
    file = faces.folder / "format.yaml"
    return read_format(str(file)) if file.is_file() else None


def measure_images(faces: FaceSet) -> pd.DataFrame:
    """A row an image. Luminance is the mean grey level and contrast its SD; `clipped` is a percentage."""
    style, rows = format_of(faces), []
    for face, expression in faces.manifest[["face", "expression"]].values:
        grey = np.asarray(faces.image(face, expression))
        known = style if style and grey.shape == (style.height, style.width) else None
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
