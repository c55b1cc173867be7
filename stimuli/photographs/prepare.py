"""A lab's photographs into a face set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import FacespaceError, listing
from ...common.parallel import on_all_cores
from ...data.tables import write_table
from ...protocols.image_formats import ImageFormat
from ..images import ImageError, copies, read_grey, thumbnail
from ..processing.align import align, eye_distance
from ..processing.luminance import equate_contrast
from ..processing.mask import View
from ..replacing import replacing
from ..storage import Portrait, averages, write_set
from . import face_mesh
from .catalogue import Photographs, catalogue
from .landmarks import EYE_COLUMNS, locate, read_eyes, template_of

MAX_ENLARGEMENT = 1.25
MAX_BEYOND = 0.01  # the share of the view that may lie off the photograph without a note

Faults = dict[str, str]  # what is wrong, by file


@dataclass(frozen=True, eq=False)
class Located:
    points: np.ndarray
    found_by: str
    thumbnail: np.ndarray


def prepare_set(
    source: Path,
    folder: Path,
    image_format: ImageFormat,
    table: Path | None = None,
    patterns: Sequence[str] = (),
    eyes: Path | None = None,
    groups: Sequence[str] = (),
    skip_bad: bool = False,
    keep_old: bool = False,
) -> list[str]:
    """Make the set `folder` from the photographs in `source`, and give notes on what to check.

    Photographs that cannot be used are named in one error, or with `skip_bad` in the notes.
    `groups` gives the spelling of group labels. `keep_old` renames an old set rather than delete it.
    """
    if source.resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(source.resolve()):
        raise FacespaceError(
            f"{source} and the set {folder} overlap. Keep photographs in a folder of their own."
        )
    photos = Photographs(source)
    rows, notes = catalogue(photos, table, patterns, groups)
    wanted = rows["expression"].isin(image_format.expressions)
    if not wanted.all():
        others = listing(sorted(set(rows["expression"][~wanted])))
        notes.append(
            f"This format takes {listing(image_format.expressions)} photographs, and leaves out: {others}."
        )
    rows = rows[wanted]
    located, faults = _locate_all(photos, rows["file"].tolist(), read_eyes(eyes, photos) if eyes else {})
    faults |= _conflicts(rows)
    usable = rows[~rows["file"].isin(faults)]
    if usable.empty or (faults and not skip_bad):
        mend = "" if usable.empty else " Mend these, or leave them out with --skip-bad."
        found = [*_listed(faults), *notes, *_missing_expressions(rows, image_format)]
        opening = (
            f"Nothing was written: {len(usable)} of {len(rows)} photographs in {source} can be used.{mend}"
        )
        raise FacespaceError("\n- ".join([opening, *found]))
    portraits, framing_notes = _align_all(source, usable, located, image_format)
    portraits = _with_equal_contrast(portraits, image_format) if image_format.equate_contrast else portraits
    made, average_notes = averages(portraits, image_format)
    notes = (
        [f"Left out: {line}" for line in _listed(faults)] + notes + _missing_expressions(usable, image_format)
    )
    notes += framing_notes + average_notes
    with replacing(folder, keep_old) as new:
        write_set(new, portraits + made, image_format, notes)
        write_table(_eye_table(usable, located), new / "eyes-used.csv")
    return notes


def _locate_all(
    photos: Photographs, files: list[str], by_hand: dict[str, np.ndarray]
) -> tuple[dict[str, Located], Faults]:
    templates = {file: template_of(photos.folder / file) for file in files}
    automatic = face_mesh.Finder() if not all(templates.values()) and face_mesh.installed() else None

    def one(file: str) -> Located | str:
        try:
            image = read_grey(photos.folder / file)
            return Located(*locate(image, templates[file], by_hand.get(file), automatic), thumbnail(image))
        except ImageError as error:
            return str(error)

    results = dict(zip(files, on_all_cores(one, files, "Finding eyes"), strict=True))
    located = {file: result for file, result in results.items() if isinstance(result, Located)}
    faults = {file: result for file, result in results.items() if isinstance(result, str)}
    names = list(located)
    for later, first in copies([one.thumbnail for one in located.values()]).items():
        # Nothing tells which of the two has the right labels.
        for file in (names[first], names[later]):
            faults[file] = f"holds the same picture ({names[first]}). Keep one."
    return located, faults


def _conflicts(rows: pd.DataFrame) -> Faults:
    people = rows.groupby("face")
    checks = {
        "has the face and expression of another photograph. Keep one, or tell them apart with --pattern.": (
            rows.duplicated(["face", "expression"], keep=False)
        ),
        "has the face ID of someone of another group or sex. Give each person their own.": (
            (people["group"].transform("nunique") > 1) | (people["sex"].transform("nunique") > 1)
        ),
        "has no group. Give it in --table, or as {group} in --pattern.": rows["group"] == "",
    }
    return {file: fault for fault, wrong in checks.items() for file in rows["file"][wrong]}


def _listed(faults: Faults) -> list[str]:
    files = defaultdict(list)
    for file, fault in sorted(faults.items()):
        files[fault].append(file)
    return [
        f"{', '.join(names)}{': each' if len(names) > 1 else ''} {fault}" for fault, names in files.items()
    ]


def _missing_expressions(rows: pd.DataFrame, image_format: ImageFormat) -> list[str]:
    lacking = {
        expression: sorted(set(rows["face"]) - set(rows["face"][rows["expression"] == expression]))
        for expression in image_format.expressions
    }
    return [f"No {shown} photograph of: {', '.join(faces)}." for shown, faces in lacking.items() if faces]


def _align_all(
    source: Path, rows: pd.DataFrame, located: dict[str, Located], image_format: ImageFormat
) -> tuple[list[Portrait], list[str]]:
    distances = {file: eye_distance(located[file].points) for file in rows["file"]}
    median = float(np.median(list(distances.values())))
    scales = {
        file: image_format.eye_distance / (own if image_format.equate_size else median)
        for file, own in distances.items()
    }

    def one(row: np.ndarray) -> tuple[Portrait, float]:
        file, face, group, sex, expression = row
        pixels, points, beyond = align(
            read_grey(source / file), located[file].points, scales[file], image_format
        )
        view = View.unmasked(image_format)
        return Portrait(face, group, sex, expression, pixels, points, view, "photograph"), beyond[
            view.measured
        ].mean()

    results = on_all_cores(one, list(rows[["file", "face", "group", "sex", "expression"]].values), "Aligning")
    doubts = {
        "Enlarged, and so less sharp than the rest": [
            file for file in scales if scales[file] > MAX_ENLARGEMENT
        ],
        "Cropped too tightly for the frame, so the gap is filled with grey": [
            file for file, (_, beyond) in zip(scales, results, strict=True) if beyond > MAX_BEYOND
        ],
        "No sex is given, so only a protocol with 'sexes: []' uses": rows["file"][rows["sex"] == ""].tolist(),
    }
    notes = [f"{doubt}: {listing(files, 50)}." for doubt, files in doubts.items() if files]
    return [portrait for portrait, _ in results], notes


def _with_equal_contrast(portraits: list[Portrait], image_format: ImageFormat) -> list[Portrait]:
    """Within each sex, since a task may use one alone."""
    equated = {}
    for sex in {portrait.sex for portrait in portraits}:
        same = [portrait for portrait in portraits if portrait.sex == sex]
        greys = equate_contrast(
            [one.pixels for one in same],
            [one.view.measured for one in same],
            [one.group for one in same],
            image_format,
        )
        equated |= dict(zip(same, greys, strict=True))
    return [replace(portrait, pixels=equated[portrait]) for portrait in portraits]


def _eye_table(rows: pd.DataFrame, located: dict[str, Located]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (file, *located[file].points[:2].ravel().round(1), located[file].found_by, face)
            for file, face in rows[["file", "face"]].values
        ],
        columns=["file", *EYE_COLUMNS, "found_by", "face"],
    )
