"""How a screen shows a session: what the study asks for, and this booth's own settings over that."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

import yaml
from platformdirs import user_config_path
from pydantic import Field, PositiveFloat, model_validator

from ..common.errors import FacespaceError
from ..common.settings import Count, PositiveCount, Settings, YamlFile
from ..common.text import replace_text

SIZE_RULES = {"scale", "face_degrees"}


class Display(Settings):
    screen: Count = 0
    window: tuple[PositiveCount, PositiveCount] = (1280, 720)
    font: Annotated[str, Field(min_length=1)] | None = None
    scale: PositiveFloat | None = None
    face_degrees: Annotated[float, Field(gt=0, lt=90)] | None = None
    distance_cm: PositiveFloat | None = None
    width_cm: PositiveFloat | None = None
    photodiode: bool = False

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.face_degrees and self.scale:
            raise ValueError("scale and face_degrees both set the size of faces. Keep one")
        return self


def booth_file() -> Path:
    named = os.environ.get("FACESPACE_BOOTH")
    return Path(named) if named else user_config_path("facespace", appauthor=False) / "booth.yaml"


def load_booth() -> dict[str, object]:
    """The settings that this booth gives, and no others."""
    file = booth_file()
    return YamlFile(file).validate(Display).model_dump(exclude_unset=True) if file.exists() else {}


def save_booth(settings: Mapping[str, object]) -> None:
    """Replace this booth's settings. One that is None or empty is left to the study."""
    given = {key: value for key, value in settings.items() if value not in (None, "")}
    file, text = booth_file(), yaml.safe_dump(given, allow_unicode=True, sort_keys=False)
    YamlFile(file, text).validate(Display)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_text(file, text)
    except OSError as error:
        raise FacespaceError(f"{file} cannot be written ({error.strerror}). Mend its permissions.") from error


def on_this_booth(shared: Display, study_folder: Path) -> Display:
    """The settings that a session here runs with. A font's file may be named from the study folder."""
    booth = load_booth()
    replaced = SIZE_RULES if SIZE_RULES & booth.keys() else set()
    display = Display.model_validate(shared.model_dump(exclude=replaced) | booth)
    if display.face_degrees and not (display.distance_cm and display.width_cm):
        raise FacespaceError(
            "face_degrees needs this booth's distance_cm (eye to screen) and width_cm (of the picture). "
            f"Give them in the console, or in {booth_file()}."
        )
    if display.font and os.path.isfile(font := study_folder / display.font):  # noqa: PTH113 (Path's can raise)
        return display.model_copy(update={"font": str(font)})
    return display
