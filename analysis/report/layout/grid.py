"""A table as the text of its cells, for the page and for Word."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...wording import interval_end, label, number, p_digits
from ..blocks import Table
from ..figures import in_words

_HEADINGS = {
    "observer_group": "Observers",
    "face_group": "Faces",
    "ci_low": "95% CI from",
    "ci_high": "to",
    "r2": "r²",
    "rsq": "RSQ",
    "sd": "SD",
    "se": "SE",
    "f": "F",
}


class Cell(NamedTuple):
    text: str
    numeric: bool
    bold: bool = False


class Grid(NamedTuple):
    headings: list[Cell]
    rows: list[list[Cell]]


def grid(table: Table) -> Grid:
    frame = table.frame
    marked = np.zeros(frame.shape, bool) if table.marked is None else table.marked.to_numpy()
    names = [str(name) for name in frame.columns]
    numeric = [
        pd.api.types.is_numeric_dtype(kind) and not pd.api.types.is_bool_dtype(kind) for kind in frame.dtypes
    ]
    rows = [
        [
            Cell(_text(value, name, table.digits), right, bool(bold))
            for value, name, right, bold in zip(row, names, numeric, marks, strict=True)
        ]
        for row, marks in zip(frame.to_numpy(object).tolist(), marked, strict=True)
    ]
    return Grid([*map(Cell, map(_heading, names), numeric)], rows)


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or (name.replace("_", " ") if name.startswith("df") else in_words(name))


def _text(value: object, column: str, digits: int) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or value is pd.NA or value != value:
        return "–"
    if not isinstance(value, float):
        return label(str(value)).replace("d_prime", "d′") if column == "measure" else str(value)
    if column == "p" or column.endswith("_p"):
        return "< .001" if value < 0.001 else p_digits(value)
    if column in ("ci_low", "ci_high"):
        return interval_end(value, digits)
    return number(value, (0 if value.is_integer() else 1) if column.startswith("df") else digits)
