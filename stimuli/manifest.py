"""A face set's manifest.csv, which a lab may also type or edit."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ..common.errors import FacespaceError
from ..data.identifiers import without_zeros
from ..data.text_tables import read_text_table, refuse_torn, wrong_cell
from . import labels

REQUIRED, OPTIONAL = ("face", "group", "file"), ("sex", "expression", "average", "source")
YES, NO = ("1", "1.0", "true", "yes", "y"), ("", "0", "0.0", "false", "no", "n")

Columns = dict[str, list[Any]]


class Identity(NamedTuple):
    """What all the images of a face have in common."""

    group: str
    sex: str
    average: bool


Identities = Mapping[str, Identity]  # by face


def identities(faces: Iterable[str], table: Any) -> Identities:
    """From a manifest's columns or a data frame, with a row for each of `faces`."""
    columns = (list(table[column]) for column in Identity._fields)
    return dict(zip(faces, map(Identity, *columns), strict=True))


def read_manifest(path: Path, groups: Iterable[str] = ()) -> Columns:
    """Group labels that differ from `groups` only in case take their spelling."""
    table = read_text_table(path, REQUIRED)
    columns: Columns = table.columns()
    refuse_torn(path, table.torn)
    if not table.rows:
        raise FacespaceError(f"{path} lists no image. Give each image a row.")

    def refuse(column: str, wrong: Iterable[bool], why: str) -> None:
        for row, cell, is_wrong in zip(table.rows, columns[column], wrong, strict=True):
            if is_wrong:
                raise wrong_cell(path, row, column, cell, why)

    for column in OPTIONAL:
        columns.setdefault(column, [""] * len(table.rows))
    for column in REQUIRED:
        refuse(column, (not cell for cell in columns[column]), "is blank. Fill it in")
    refuse("file", map(_leaves_folder, columns["file"]), "is outside the set. Copy the image into it")
    averages = [cell.casefold() for cell in columns["average"]]
    refuse("average", (cell not in YES + NO for cell in averages), "is neither 1 nor 0")
    files = [file.replace("\\", "/") for file in columns["file"]]
    faces = labels.respell(map(_as_in_file_name, columns["face"], files))
    columns |= {
        "face": faces,
        "file": files,
        "group": labels.respell(columns["group"], groups),
        "sex": [*map(labels.sex, columns["sex"])],
        "expression": [*map(labels.expression, columns["expression"])],
        "average": [cell in YES for cell in averages],
        "source": [cell.casefold() for cell in columns["source"]],
    }
    twice = _repeated(zip(faces, columns["expression"], strict=True))
    refuse("face", twice, "is listed twice with one expression. Remove or rename one")
    refuse("file", _repeated(files), "is listed twice. Give each row its own image")
    for column in Identity._fields:
        first: dict[str, object] = {}
        differs = (
            first.setdefault(face, cell) != cell for face, cell in zip(faces, columns[column], strict=True)
        )
        refuse("face", differs, f"has another {column} in an earlier row. Make them agree")
    return columns


def _repeated(values: Iterable[Hashable]) -> Iterator[bool]:
    seen = set()
    for value in values:
        yield value in seen
        seen.add(value)


def _leaves_folder(file: str) -> bool:
    path = PureWindowsPath(file)  # reads both kinds of slash
    return bool(path.anchor) or ".." in path.parts


def _as_in_file_name(face: str, file: str) -> str:
    """A spreadsheet saves the ID 007 as 7, but leaves the file's name alone."""
    number = re.search(r"\d+", Path(file).stem)
    return number[0] if number and face.isdecimal() and without_zeros(number[0]) == face else face
