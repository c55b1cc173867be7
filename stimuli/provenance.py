"""Where a set's images came from and what was done to them, for a Method section."""

from dataclasses import dataclass
from typing import Literal

from ..data.tables import read_table
from ..protocols.image_formats import ImageFormat
from .faceset import FaceSet

EYES_FILE = "eyes-used.csv"
LANDMARKS = {
    "template": "templates",
    "automatic": "MediaPipe's face mesh",
    "table": "positions given by hand",
}
MASKS = {
    "outline": "cut to the outline of the face, without hair, ears, neck or backdrop",
    "oval": "cut to an oval around the inner features",
    "head": "cut to the head, with its hair and without neck or backdrop",
}


@dataclass(frozen=True)
class Provenance:
    source: Literal["generated", "photographs", "other means"]
    size: tuple[int, int]
    colour: bool
    image_format: ImageFormat | None  # a set made by other means has none
    labels: tuple[str, ...]
    landmarks: tuple[str, ...]  # the keys of LANDMARKS that were used

    def sentences(self) -> list[str]:
        used = self.image_format
        look = "in colour" if self.colour else f"in {used.grey_levels} grey levels" if used else "in grey"
        what = (
            "computer-generated faces" if self.source == "generated" else "photographs" if used else "images"
        )
        opening = f"The stimuli were {what} of {self.size[0]} x {self.size[1]} pixels, shown {look}."
        return (
            [opening, *filter(None, (self._alignment(used), _cutting(used), _equating(used)))]
            if used
            else [opening]
        )

    def _alignment(self, used: ImageFormat) -> str:
        sources = [LANDMARKS[each] for each in self.landmarks]
        found = f", located by {' or '.join(sources)}" if sources else ""
        distance = f"{used.eye_distance:g} pixels"
        apart = "which were" if used.equate_size else "at one scale, at which the median face's were"
        return f"They were aligned on the pupils{found}, {apart} {distance} apart in a front view."


def provenance(faces: FaceSet) -> Provenance:
    eyes, first = faces.folder / EYES_FILE, faces.manifest.iloc[0]
    found_by = set(read_table(eyes, ["found_by"])["found_by"]) if eyes.is_file() else set()
    return Provenance(
        "generated" if faces.generated else "photographs" if faces.image_format else "other means",
        faces.image(first["face"], first["expression"]).size,
        faces.colour,
        faces.image_format,
        tuple(faces.manifest["expression"].unique()),
        tuple(each for each in LANDMARKS if each in found_by),
    )


def _cutting(used: ImageFormat) -> str:
    if used.mask:
        edge = f", and faded over {used.soft_edge:g} pixels into" if used.soft_edge else ", on"
        return f"Each was {MASKS[used.mask]}{edge} grey level {used.border}."
    if used.oval_area:
        return f"Each was seen through an oval of {used.oval_area:,.0f} pixels, on grey level {used.border}."
    return ""


def _equating(used: ImageFormat) -> str:
    region = "the face's pixels" if used.mask else "the oval" if used.oval_area else "the whole image"
    steps = (
        [f"each image was brought to a mean grey level of {used.mean:g} by a gamma curve"]
        if used.mean
        else []
    )
    if used.equate_contrast:
        steps.append(
            "the groups' mean contrasts were matched within each sex, by one tone curve for each group"
        )
    if not steps:
        return "Luminance and contrast were not equated."
    return f"Over {region}, {', and '.join(steps)}{', with hues unchanged' if used.colour else ''}."
