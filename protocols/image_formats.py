"""The look of a face set: the masked format, both papers' formats, and a lab's changes to them."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, ValidationError, model_validator

from ..common.errors import FacespaceError, listing
from ..common.settings import Names, Settings, YamlFile

Side = Annotated[int, Field(ge=16, le=2048)]
GreyLevel = Annotated[int, Field(ge=0, le=255)]
Mask = Literal["outline", "oval", "head"]


class ImageFormat(Settings):
    """Lengths are in pixels of the finished image."""

    width: Side
    height: Side
    eye_row: PositiveFloat  # counted from 0 at the top
    eye_distance: PositiveFloat
    equate_size: bool = True  # otherwise one scale for all, and the median face has eye_distance
    colour: bool = False
    mask: Mask | None = None  # blank shows the frame, or the 2004 paper's oval
    soft_edge: NonNegativeFloat = 6  # over which a mask fades in, wholly inside what it shows
    grey_levels: Annotated[int, Field(ge=2, le=256)] = 256
    oval_area: PositiveFloat | None = None
    oval_aspect: PositiveFloat = 1.12  # height over width
    border: GreyLevel = 128
    mean: Annotated[float, Field(ge=16, le=240)] | None = None
    equate_contrast: bool = False  # between groups, within each sex
    expressions: Names = ("neutral",)  # the labels to take; none takes every photograph
    averages: Literal["by_sex", "by_group", "none"] = "none"
    average_of: Annotated[int, Field(ge=2)] = 21  # at most: the faces that the 2004 tasks show

    def __hash__(self) -> int:  # pydantic would add one, but type checkers cannot see it
        return hash(tuple(self))

    @property
    def oval_axes(self) -> tuple[float, float]:
        """Half the oval's width and half its height."""
        across = math.sqrt((self.oval_area or 0) / math.pi / self.oval_aspect)
        return across, across * self.oval_aspect

    @property
    def eye_midpoint(self) -> tuple[float, float]:
        return (self.width - 1) / 2, self.eye_row

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        size = f"an image of {self.width} x {self.height}"
        if self.eye_row >= self.height or self.eye_distance >= self.width:
            raise ValueError(f"the eyes fall outside {size}. Lower eye_row or eye_distance")
        if 2 * self.oval_axes[0] > self.width or 2 * self.oval_axes[1] > self.height:
            raise ValueError(f"the oval does not fit in {size}. Change oval_area or oval_aspect")
        if self.mask and self.oval_area:
            raise ValueError("mask and oval_area each cut the image. Leave one blank")
        if self.colour and self.grey_levels < 256:
            raise ValueError("grey_levels is for grey images. Make it 256, or set colour to false")
        if self.soft_edge > self.eye_distance / 4 and self.mask:
            raise ValueError("soft_edge would hide the eyes. Make it a quarter of eye_distance, or less")
        return self


PRESETS = {
    "masked": ImageFormat(
        width=400, height=500, eye_row=176, eye_distance=140, colour=True, mask="outline", expressions=()
    ),
    "1994": ImageFormat(width=151, height=225, eye_row=104, eye_distance=54, grey_levels=16),
    "2004": ImageFormat(
        width=300,
        height=400,
        eye_row=176,
        eye_distance=78,
        oval_area=60_000,
        mean=128,
        equate_contrast=True,
        expressions=("neutral", "smiling"),
        averages="by_sex",
    ),
}
ROOM_FOR_HAIR = {"eye_row": 278, "eye_distance": 98}  # in the masked frame
EQUATED = {"mean": 128, "equate_contrast": True}


def read_format(name: str) -> ImageFormat:
    """A preset, or a YAML file of settings, which may start from a `preset`."""
    if name in PRESETS:
        return PRESETS[name]
    if not Path(name).is_file():
        raise FacespaceError(f"--format '{name}' is neither one of {listing(PRESETS)}, nor a YAML file.")
    file = YamlFile(Path(name))
    if preset := str(file.values.pop("preset", "")):
        if preset not in PRESETS:
            raise FacespaceError(f"{file.where('preset')}: '{preset}' is not one of {listing(PRESETS)}.")
        file.values = _changed(PRESETS[preset], file.values)
    return file.validate(ImageFormat)


def with_options(image_format: ImageFormat, changes: dict[str, Any]) -> ImageFormat:
    """A format with the changes that a command's options ask for."""
    try:
        return ImageFormat.model_validate(_changed(image_format, changes))
    except ValidationError as error:
        fault = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise FacespaceError(f"These options do not suit this --format: {fault}.") from error


def _changed(image_format: ImageFormat, changes: dict[str, Any]) -> dict[str, Any]:
    whole_head = image_format == PRESETS["masked"] and changes.get("mask") == "head"
    return image_format.model_dump() | (ROOM_FOR_HAIR if whole_head else {}) | changes
