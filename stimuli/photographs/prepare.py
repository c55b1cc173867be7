"""A lab's photographs into a face set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import FacespaceError, listing
from ...common.parallel import on_all_cores
from ...data.tables import write_table
from ...protocols.image_formats import ImageFormat
from ..faceset import CREDIT_FILE, EYES_FILE
from ..images import ImageError, copies, read_grey, thumbnail
from ..processing.outline import outline_of
from ..replacing import replacing
from ..storage import averages, write_set
from . import face_mesh
from .catalogue import Photographs, catalogue
from .landmarks import EYE_COLUMNS, lacks_outline, locate, read_eyes, template_of
from .portraits import Faults, portraits_of, with_equal_contrast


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
    credit: str = "",
) -> list[str]:
    """Make the set `folder` from the photographs in `source`, and give notes on what to check.

    Photographs that cannot be used are named in one error, or with `skip_bad` in the notes.
    `groups` gives the spelling of group labels. `keep_old` renames an old set rather than delete it.
    `credit` says whose the photographs are, for the Method text.
    """
    if source.resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(source.resolve()):
        raise FacespaceError(
            f"{source} and the set {folder} overlap. Keep photographs in a folder of their own."
        )
    photos = Photographs(source)
    rows, notes = catalogue(photos, table, patterns, groups)
    wanted = rows["expression"].isin(image_format.expressions or rows["expression"])
    if not wanted.all():
        others = listing(sorted(set(rows["expression"][~wanted])))
        notes.append(
            f"This format takes {listing(image_format.expressions)} photographs, and leaves out: {others}."
        )
    rows = rows[wanted]
    by_hand, outlined = read_eyes(eyes, photos) if eyes else {}, image_format.mask in ("outline", "head")
    located, faults = _locate_all(photos, rows["file"].tolist(), by_hand, outlined)
    faults |= _conflicts(rows)
    usable = rows[~rows["file"].isin(faults)]
    points = [located[file].points for file in usable["file"]]
    by_file, unframed, framing_notes = portraits_of(source, usable, points, image_format)
    faults |= unframed
    usable, portraits = usable[usable["file"].isin(by_file)], list(by_file.values())
    if usable.empty or (faults and not skip_bad):
        mend = "" if usable.empty else " Mend these, or leave them out with --skip-bad."
        found = [*_listed(faults), *notes, *_missing_expressions(rows, image_format)]
        opening = (
            f"Nothing was written: {len(usable)} of {len(rows)} photographs in {source} can be used.{mend}"
        )
        raise FacespaceError("\n- ".join([opening, *found]))
    portraits = with_equal_contrast(portraits, image_format) if image_format.equate_contrast else portraits
    made, average_notes = averages(portraits, image_format)
    notes = [f"Left out: {line}" for line in _listed(faults)] + notes
    notes += _missing_expressions(usable, image_format) + framing_notes + average_notes
    with replacing(folder, keep_old) as new:
        write_set(new, portraits + made, image_format, notes)
        write_table(_eye_table(usable, located), new / EYES_FILE)
        if credit:
            (new / CREDIT_FILE).write_text(credit + "\n", encoding="utf-8")
    return notes


def _locate_all(
    photos: Photographs, files: list[str], by_hand: dict[str, np.ndarray], outlined: bool
) -> tuple[dict[str, Located], Faults]:
    templates = {file: template_of(photos.folder / file) for file in files}
    if outlined and face_mesh.installed():
        templates = {file: None if path and lacks_outline(path) else path for file, path in templates.items()}
    automatic = face_mesh.Finder() if not all(templates.values()) and face_mesh.installed() else None

    def one(file: str) -> Located | str:
        try:
            image = read_grey(photos.folder / file)
            points, found_by = locate(image, templates[file], by_hand.get(file), automatic)
        except ImageError as error:
            return str(error)
        if outlined and outline_of(points) is None:
            return (
                "has no outline to be cut to. That takes a template of 179 or 189 points, or the finder (the "
                "'landmarks' extra of facespace), and eyes that agree with it. Or use --mask oval."
            )
        return Located(points, found_by, thumbnail(image))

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
    people, twice = rows.groupby("face"), rows.duplicated(["face", "expression"], keep=False)
    checks = {
        "has the face and expression of another photograph. Keep one, or tell them apart by a view, "
        "lighting, day or label in --table or --pattern.": twice,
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
        for expression in image_format.expressions or sorted(set(rows["expression"]))
    }
    return [f"No {shown} photograph of: {', '.join(faces)}." for shown, faces in lacking.items() if faces]


def _eye_table(rows: pd.DataFrame, located: dict[str, Located]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (file, *located[file].points[:2].ravel().round(1), located[file].found_by, face)
            for file, face in rows[["file", "face"]].values
        ],
        columns=["file", *EYE_COLUMNS, "found_by", "face"],
    )
