"""How large each face is, and how far it is turned. A turned head's eyes look closer together."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...protocols.image_formats import PRESETS, ImageFormat
from ..processing.align import eye_distance
from ..processing.outline import outline_of

TURNED = 0.09  # how far the eyes lie aside of the outline's middle at about 12 degrees, in face lengths
USUAL_LENGTH = 1.8  # from eyes to chin, in eye distances
MAX_TURN = 50  # degrees, beyond which the far eye is behind the nose
CLOSER = 0.85  # than in the person's other photographs, for eyes that come with no outline


@dataclass(frozen=True)
class Pose:
    """In pixels of the photograph."""

    eye_distance: float
    length: float = np.nan  # from eyes to chin, which turning leaves as it is
    aside: float = np.nan  # of the eyes, to the right of the outline's middle

    @classmethod
    def of(cls, points: np.ndarray) -> Self:
        apart, outline = eye_distance(points), outline_of(points)
        if outline is None:
            return cls(apart)
        cos, sin = (points[1] - points[0]) / apart
        x, y = ((outline - points[:2].mean(axis=0)) @ [[cos, -sin], [sin, cos]]).T
        return cls(apart, y.max(), -(x.min() + x.max()) / 2)


def poses(rows: pd.DataFrame, points: list[np.ndarray], image_format: ImageFormat) -> pd.DataFrame:
    """For each photograph: `turned`, `aside`, and `size`, its eye distance as it would be from the front.

    `too_far` marks heads that cannot be aligned, and `doubtful` those that may be turned, for all one knows.
    """
    table = pd.DataFrame([Pose.of(each) for each in points], index=rows.index)
    turned = table["aside"].abs() > TURNED * table["length"]
    if not image_format.mask:  # the papers' photographs were front views, and are aligned by the eyes alone
        turned &= ~rows["expression"].isin(PRESETS["2004"].expressions)
    shape = (table["length"] / table["eye_distance"]).mask(turned)
    usual = shape.median() if shape.notna().any() else USUAL_LENGTH
    own = shape.groupby(rows["face"]).transform("mean").fillna(usual)
    size = (table["length"] / own).where(turned, table["eye_distance"])
    widest = table["eye_distance"].groupby(rows["face"]).transform("max")
    return pd.DataFrame(
        {
            "turned": turned,
            "aside": table["aside"].where(turned, 0),
            "size": size,
            "too_far": table["eye_distance"] < np.cos(np.radians(MAX_TURN)) * size,
            "doubtful": table["length"].isna() & (table["eye_distance"] < CLOSER * widest),
        }
    )
