"""Tables with many trials to a row, brought to one a row. Each trial keeps the number of its row."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ...common.errors import FacespaceError, listing
from ..formats.json_records import records
from ..formats.sheet import refuse_too_many_cells
from ..tables import select
from ..text_tables import MISSING
from .cells import items
from .mapping import ITEM


def unpack(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """JSON in a column's cells, as columns called `column.name`. A list of records gives a row for each."""
    found = []
    for row, cell in table[column].items():
        try:
            found.append(_fields(cell) or [{}])
        except ValueError as error:
            raise FacespaceError(
                f"{table.attrs['path']}, row {row}: {column} is not readable JSON ({error}). A spreadsheet "
                "cuts long cells short, so use the file as it was first saved."
            ) from error
    rows = [record for some in found for record in some]
    names = list(dict.fromkeys(name for record in rows for name in record))
    refuse_too_many_cells(table.attrs["path"], len(rows) * len(names))
    fields = {f"{column}.{name}": [record.get(name, "") for record in rows] for name in names}
    # A whole session's JSON is not repeated beside each of its trials.
    table = table.assign(
        **{column: table[column].where(np.array([len(some) == 1 for some in found], bool), "")}
    )
    return with_columns(_repeat(table, map(len, found)), fields)


def _fields(cell: str) -> list[dict[str, str]]:
    if re.match(r"[\[\s]*\{", cell):
        return records(cell)
    return [{str(place): item for place, item in enumerate(items(cell), 1)}] if cell.startswith("[") else []


def family(table: pd.DataFrame, pattern: str) -> dict[str, str]:
    """The columns whose whole name fits, by the bracketed part."""
    found: dict[str, str] = {}
    for name in table.columns:
        match = re.fullmatch(pattern, name, re.IGNORECASE)
        if match and (first := found.setdefault(match[1] or "", name)) != name:
            both = listing([first, name])
            raise FacespaceError(
                f"{table.attrs['path']}: columns {both} are one item to the pattern under wide. "
                "Put the brackets around more of the name."
            )
    if not found:
        raise FacespaceError(
            f"{table.attrs['path']}: no column fits '{pattern}' under wide. "
            f"It has: {listing(table.columns, 30)}."
        )
    return found


def lengthen(
    table: pd.DataFrame, families: Mapping[str, Mapping[str, str]], carried: Sequence[str]
) -> pd.DataFrame:
    """A row for each item of the first family, with a column for each family."""
    shown = list(next(iter(families.values())))
    new = {ITEM: shown * len(table)}
    for name, columns in families.items():
        side_by_side = table.reindex(columns=[columns.get(item) for item in shown], fill_value="")
        new[name] = side_by_side.to_numpy().ravel().tolist()
    return with_columns(_repeat(table[list(carried)], [len(shown)] * len(table)), new)


def split_lists(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """A row for each place in the lists that these columns hold side by side."""
    new: dict[str, list[str]] = {column: [] for column in columns}
    counts = []
    for row, *cells in table[list(columns)].itertuples(name=None):
        lists = {
            name: items(cell)
            for name, cell in zip(columns, cells, strict=True)
            if cell.casefold() not in MISSING
        }
        lists = {name: some for name, some in lists.items() if some}
        if len(lengths := {len(some) for some in lists.values()}) > 1:
            sizes = listing(f"{name} has {len(some)}" for name, some in lists.items())
            raise FacespaceError(
                f"{table.attrs['path']}, row {row}: the lists differ in length ({sizes}). Give each an item "
                "for every trial, with NA for no answer."
            )
        count = max(lengths, default=0)
        count -= count > 0 and not any(some[-1] for some in lists.values())  # a separator at the very end
        counts.append(count)
        for name in columns:
            new[name] += lists.get(name, [""] * count)[:count]
    return with_columns(_repeat(table, counts), new)


def with_columns(table: pd.DataFrame, new: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    added = pd.DataFrame(dict(new), table.index, dtype=str)
    joined = pd.concat([table.drop(columns=list(new), errors="ignore"), added], axis="columns")
    joined.attrs = table.attrs
    return joined


def named(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    return select(table, names, exact=True)


def _repeat(table: pd.DataFrame, counts: Iterable[int]) -> pd.DataFrame:
    return table.iloc[np.repeat(np.arange(len(table)), np.fromiter(counts, int))]
