"""Aligned faces into a set on disk, with their averages."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from PIL import Image

from ..common.errors import listing
from ..common.parallel import on_all_cores
from ..data.tables import write_table
from ..protocols.image_formats import ImageFormat
from .faceset import FACE_PIXELS, FORMAT_FILE, LANDMARKS_FILE, MANIFEST_FILE, NOTES_FILE
from .processing.align import eye_distance
from .processing.average import average_face
from .processing.mask import View, finish


@dataclass(frozen=True, eq=False)
class Portrait:
    """One aligned image, with its landmarks. The first two are the pupils, and may be all there are."""

    face: str
    group: str
    sex: str
    expression: str
    pixels: np.ndarray
    points: np.ndarray
    view: View
    source: str
    average: bool = False
    details: dict[str, object] = field(default_factory=dict)  # more columns for the manifest


def averages(portraits: Sequence[Portrait], image_format: ImageFormat) -> tuple[list[Portrait], list[str]]:
    """An average for each group (and sex) and expression, and notes on who could not be in it.

    Its members are those that a task takes: the first in the set, and those with most expressions first.
    """
    if image_format.averages == "none":
        return [], []
    cells, images = defaultdict(list), Counter(portrait.face for portrait in portraits)
    for portrait in sorted(portraits, key=lambda one: -images[one.face]):
        sex = portrait.sex if image_format.averages == "by_sex" else ""
        cells[portrait.group, sex, portrait.expression].append(portrait)
    made, notes = [], []
    for (group, sex, expression), everyone in cells.items():
        members = everyone[: image_format.average_of]
        face, usable = "-".join(filter(None, (group, sex, "average"))), _comparable(members)
        if len(usable) < 2:
            notes.append(f"No {expression} {face}: it takes two faces with a template or found landmarks.")
            continue
        if others := [member.face for member in members if member not in usable]:
            notes.append(
                f"The {expression} {face} lacks {listing(others, 50)}, whose landmarks are of another kind."
            )
        points = np.stack([member.points for member in usable])
        pixels = np.rint(average_face([member.pixels for member in usable], points)).astype(np.uint8)
        view = _usual_view([member.view for member in usable], image_format)
        made.append(
            Portrait(face, group, sex, expression, pixels, points.mean(axis=0), view, usable[0].source, True)
        )
    return made, notes


def _usual_view(views: Sequence[View], image_format: ImageFormat) -> View:
    if not image_format.mask:
        return views[0]
    opacity = np.median([view.opacity for view in views], axis=0).astype(np.uint8)
    return View(opacity, (opacity == 255) & (np.mean([view.measured for view in views], axis=0) >= 0.5))


def _comparable(portraits: Sequence[Portrait]) -> list[Portrait]:
    """Those with the commonest kind of dense landmarks."""
    kinds = Counter(len(one.points) for one in portraits if len(one.points) > 2)
    return [one for count, _ in kinds.most_common(1) for one in portraits if len(one.points) == count]


def write_set(
    folder: Path, portraits: Sequence[Portrait], image_format: ImageFormat, notes: Sequence[str] = ()
) -> None:
    """Write the images, the manifest, the format, the landmarks and any notes into an empty folder."""
    measured = set(_comparable([one for one in portraits if one.expression == "neutral"]))

    if image_format.mask:
        (folder / FACE_PIXELS).mkdir()

    def save(one: Portrait) -> dict[str, object]:
        file = _file_name(one)
        finish(one.pixels, one.view, image_format).save(folder / file, compress_level=1)
        if image_format.mask:
            Image.fromarray(one.view.measured).save(folder / FACE_PIXELS / file)
        return {
            "face": one.face,
            "group": one.group,
            "sex": one.sex,
            "expression": one.expression,
            "file": file,
            "average": int(one.average),
            "source": one.source,
            "eye_distance": round(eye_distance(one.points), 1),
            "face_size": round(np.sqrt(one.points.var(axis=0).sum()), 1) if one in measured else None,
        } | one.details

    write_table(pd.DataFrame(on_all_cores(save, portraits, "Saving")), folder / MANIFEST_FILE)
    settings = yaml.safe_dump(image_format.model_dump(mode="json"), sort_keys=False)
    (folder / FORMAT_FILE).write_text(settings, encoding="utf-8")
    landmarks = {_file_name(one): one.points.round(2).tolist() for one in portraits if len(one.points) > 2}
    (folder / LANDMARKS_FILE).write_text(json.dumps(landmarks, separators=(",", ":")), encoding="utf-8")
    if notes:
        (folder / NOTES_FILE).write_text("\n".join(notes) + "\n", encoding="utf-8")


def _file_name(one: Portrait) -> str:
    return re.sub(r"[^\w -]", lambda odd: f"%{ord(odd[0]):02X}", f"{one.face}_{one.expression}") + ".png"
