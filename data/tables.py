"""The one table reader and writer: files as people save them in, files safe for a spreadsheet out."""

import csv
import io
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from .formats.headers import fold
from .formulas import escape
from .text_tables import MISSING, find_columns, read_text_table, refuse_torn, wrong_cell


def read_table(path: Path, required: Collection[str] = (), raw: bytes | None = None) -> pd.DataFrame:
    """A table in any format as trimmed text, indexed by the row numbers that a spreadsheet shows.

    The header is the first row with the `required` columns, and its names are folded. Blank cells are empty
    strings. `attrs["torn"]` is set where a half-written last line was left out.
    """
    table = read_as_named(path, required, raw)
    return select(table, map(fold, table.columns))


def whole(table: pd.DataFrame) -> pd.DataFrame:
    """The table, unless its last row is torn."""
    refuse_torn(table.attrs["path"], table.attrs["torn"])
    return table


def read_as_named(path: Path, required: Collection[str] = (), raw: bytes | None = None) -> pd.DataFrame:
    """As `read_table`, but with the file's own names for its columns, of which two may be alike."""
    text = read_text_table(path, required, raw)
    table = pd.DataFrame(list(text.rows.values()), index=list(text.rows), columns=text.header, dtype=str)
    table.attrs.update(
        path=path, torn=text.torn, header_row=text.header_row, delimiter=text.delimiter, program=text.program
    )
    return table


def select(table: pd.DataFrame, names: Iterable[str], exact: bool = False) -> pd.DataFrame:
    """Those of the named columns that `find_columns` finds, under the names as given."""
    chosen = find_columns(table.attrs["path"], table.attrs["header_row"], list(table.columns), names, exact)
    return table.iloc[:, list(chosen.values())].set_axis(list(chosen), axis="columns")


def to_numbers(cells: pd.Series) -> pd.Series:
    """Text as numbers, NaN where it is none. Takes decimal commas, TRUE and FALSE."""
    codes, distinct = pd.factorize(cells)
    plain = distinct.str.casefold().str.replace(",", ".").str.replace("−", "-")
    values = pd.to_numeric(pd.Series(plain).replace({"true": "1", "false": "0"}), errors="coerce")
    values = values.to_numpy(float)
    return pd.Series(np.where(np.isfinite(values), values, np.nan)[codes], index=cells.index)


def numbers(table: pd.DataFrame, column: str) -> pd.Series:
    """A column from `read_table` as numbers, NaN where blank. Anything else is named by its row."""
    cells = table[column]
    values = to_numbers(cells)
    refuse(table, column, values.isna() & ~cells.str.casefold().isin(MISSING), "is not a number")
    with_comma = cells.str.contains(",")
    if with_comma.any() and (table.attrs.get("delimiter") == "," or cells.str.contains(r"\d\.").any()):
        maybe_thousands = cells.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}")
        if maybe_thousands.equals(with_comma):
            refuse(table, column, with_comma, "could be a decimal or thousands. Write it without the comma")
    return values


def refuse(table: pd.DataFrame, column: str, wrong: pd.Series, why: str) -> None:
    """Stop at the first wrong cell of a table from `read_table`, naming its file and row."""
    if wrong.any():
        first = int(wrong.to_numpy().argmax())
        raise wrong_cell(table.attrs["path"], table.index[first], column, table[column].iloc[first], why)


def table_bytes(table: pd.DataFrame, separator: str = ",", missing: str = "") -> bytes:
    """The columns as CSV, without the index. No text in it can run as a formula."""

    def cells(column: pd.Series) -> list[str]:
        codes, distinct = column.array.factorize()  # most columns have few values, and each is written once
        return np.array([*(str(escape(value)) for value in distinct), missing], object)[codes].tolist()

    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n")
    writer.writerow(map(escape, table.columns))
    writer.writerows(zip(*(cells(column) for _, column in table.items()), strict=True))
    return text.getvalue().encode()


def write_table(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(table_bytes(table))
