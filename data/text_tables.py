"""A table's cells as plain text. It needs no pandas, whose import would hold up `check` and a session."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from ..common.errors import FacespaceError, listing
from ..common.text import read_bytes
from .formats import TEXT_SUFFIXES, read_sheets
from .formats.headers import find_header, fold, is_data, survey_headers
from .formats.sheet import MAX_MEGABYTES, Rows, Sheet, refuse_too_many_cells
from .formulas import unescape

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".gz", ".sav", ".zsav")
MISSING = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-", ".")
BY_PLACE = re.compile(r"column_\d+")  # what columns are called in a file with no header


class MissingColumnsError(FacespaceError):
    """The file is some other table."""


class TextTable(NamedTuple):
    path: Path
    header: list[str]  # as the file has it, so two names may be alike
    rows: Rows
    header_row: int
    torn: bool  # a half-written last line was left out
    delimiter: str
    program: str

    def columns(self) -> dict[str, list[str]]:
        """By their folded names."""
        places = find_columns(self.path, self.header_row, self.header, map(fold, self.header))
        return {name: [row[place] for row in self.rows.values()] for name, place in places.items()}


def read_text_table(path: Path, required: Collection[str] = (), raw: bytes | None = None) -> TextTable:
    """A table in any format, trimmed. The header is the first row with the `required` columns."""
    raw = read_bytes(path, MAX_MEGABYTES) if raw is None else raw
    wanted = list(dict.fromkeys(map(fold, required)))
    sheets = read_sheets(path, raw, wanted)
    found = {sheet.name: find_header(sheet.rows, wanted)[0] for sheet in sheets}
    if wanted and len(tables := [name for name in found if found[name] == len(wanted)]) > 1:
        raise FacespaceError(f"{path}: sheets {listing(tables)} each hold a table. Save one to a file.")
    return _tabulate(path, max(sheets, key=lambda sheet: (found[sheet.name], len(sheet.rows))), wanted)


def find_columns(
    path: Path, header_row: int, header: list[str], names: Iterable[str], exact: bool = False
) -> dict[str, int]:
    """The place of each name that the header has, whatever its own spelling.

    A name that fits two columns is refused, unless `exact` lets its very spelling choose between them.
    """
    places: dict[str, list[int]] = {}
    for place, column in enumerate(header):
        places.setdefault(fold(column), []).append(place)
    chosen = {}
    for name in names:
        alike = places.get(fold(name), [])
        if exact:
            alike = [place for place in alike if header[place] == name] or alike
        if len(alike) > 1:
            raise FacespaceError(
                f"{path}, row {header_row}: column {listing([name])} is there twice. Keep one."
            )
        if alike:
            chosen[name] = alike[0]
    return chosen


def refuse_torn(path: Path, torn: bool) -> None:
    """For a table that a person typed or that says who is who, of which no row may be passed over."""
    if torn:
        raise FacespaceError(
            f"{path}: the last row has fewer cells than the others, and may be cut short. "
            "Fill it in, or add an empty line after it."
        )


def wrong_cell(path: Path, row: int, column: str, cell: str, why: str) -> FacespaceError:
    return FacespaceError(f"{path}, row {row}: {column} '{listing([cell])}' {why}.")


def _tabulate(path: Path, sheet: Sheet, required: list[str]) -> TextTable:
    if not (rows := sheet.rows):
        raise FacespaceError(f"{path}: the file is empty.")
    found, top = find_header(rows, required)
    by_place = all(map(BY_PLACE.fullmatch, required)) if required else is_data(rows, top)
    if by_place and not found:
        width = max(map(len, rows.values()))
        rows, top = rows | {top - 1: [f"column_{n + 1}" for n in range(width)]}, top - 1
    header = [unescape(cell.strip()) for cell in rows[top]]
    named = [place for place, name in enumerate(header) if fold(name)]
    if lacking := [name for name in required if name not in map(fold, header)]:
        has = f"It has: {listing(header[place] for place in named)}"
        if not found and is_data(sheet.rows, find_header(sheet.rows, ())[1]):
            has = (
                "It seems to have no header. Add a first line of names, or import it with a map that calls "
                "its columns column_1, column_2 and so on"
            )
        raise MissingColumnsError(f"{path}: no column {listing(lacking)}. {has}.")
    extra = survey_headers(rows, top)
    body = {number: row for number, row in rows.items() if number > top and row not in extra}
    # People who type tables leave out trailing blanks: then a short line is no sign of damage.
    short = [number for number, row in body.items() if len(row) < len(header)]
    torn = sheet.open_ended and short == [max(rows)]
    if torn:
        del body[short.pop()]
    if short and sheet.delimiter == " ":
        raise FacespaceError(
            f"{path}, row {short[0]}: fewer cells than the other rows, and spaces do not show which is "
            "missing. Write NA in its place."
        )
    refuse_too_many_cells(path, len(short) * len(header))
    body = _trimmed(path, header, body)
    if len(named) < len(header):
        body = {number: [row[place] for place in named] for number, row in body.items()}
    program = "Qualtrics" if extra else sheet.program
    names = [header[place] for place in named]
    return TextTable(path, names, body, top, torn or sheet.torn, sheet.delimiter, program)


def _trimmed(path: Path, header: list[str], body: Rows) -> Rows:
    """Rows of the header's width, without the header itself where a batch was pasted below."""
    width, folded, trimmed = len(header), [fold(name) for name in header], {}
    names = {name.lower() for name in header if any(map(str.isalpha, name))}
    for number, row in body.items():
        cells = [*map(str.strip, row), *[""] * (width - len(row))]
        if "'" in "".join(cells):  # seldom, and far quicker to tell for a row than for each cell
            cells = [*map(unescape, cells)]
        repeated = len(names.intersection(map(str.lower, cells)))
        if repeated and [fold(cell) for cell in cells[:width]] == folded and not any(cells[width:]):
            continue
        if repeated > max(2, len(names) / 2):
            raise FacespaceError(
                f"{path}, row {number}: a second header, with other columns or another order. Save the rows "
                "from there on as a file of their own."
            )
        if any(cells[width:]):
            raise FacespaceError(
                f"{path}, row {number}: more cells than the header has. Look for a stray separator or quote."
            )
        trimmed[number] = cells[:width]
    return trimmed


def whole_number(label: str) -> str:
    """A whole number in plain digits, however R, pandas or an East Asian keyboard wrote it.

    A spreadsheet's 1.2E+11 has lost digits, and is left as it is.

    >>> [whole_number(label) for label in ("7.0", "1e+05", "７", "007", "1.10", "1.2E+11")]
    ['7', '100000', '7', '007', '1.10', '1.2E+11']
    """
    if re.fullmatch(r"-?\d{1,15}\.0|-?\d(\.\d+)?(e\+\d|E\+0)\d", label) and float(label).is_integer():
        return f"{Decimal(label):.0f}"
    return unicodedata.normalize("NFKC", label) if label.isdecimal() else label
