"""A file's trials, one a row, in the columns that its map names, with an account of what was left out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ...common.errors import FacespaceError, listing, suggest
from ..columns import SHOWN_FACES
from ..formats.headers import fold
from ..tables import read_as_named, whole
from .cells import blank, holds_lists, items, plain
from .mapping import ITEM, ImportMap
from .reshape import family, lengthen, named, split_lists, unpack, with_columns

_OF_THE_PERSON = ("participant", "observer_group", "own_group")


@dataclass
class Account:
    """What became of one file's rows."""

    rows: int = 0
    as_read: pd.DataFrame | None = None
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)  # by `row` or `trial`, and reason
    met: dict[str, set[str]] = field(default_factory=dict)  # the values in each column under `keep`
    refused: dict[str, set[str]] = field(default_factory=dict)  # those of them that it does not list


@dataclass
class SecondTable:
    """Says more of each trial than the data do, such as the face that a column showed in each list."""

    path: Path
    keys: Sequence[str]
    columns: list[str]
    rows: dict[tuple[str, ...], list[str]]


def read_second_table(path: Path, keys: Sequence[str], wanted: Iterable[str]) -> SecondTable:
    table = whole(read_as_named(path, keys))
    said = named(table, [name for name in wanted if fold(name) not in map(fold, keys)])
    rows: dict[tuple[str, ...], list[str]] = {}
    for number, key, row in zip(table.index, _keys(table, keys), said.to_numpy().tolist(), strict=True):
        if rows.setdefault(key, row) != row:
            raise FacespaceError(
                f"{path}, row {number}: {_described(keys, key)} has an earlier row too. Keep one."
            )
    return SecondTable(path, keys, list(said.columns), rows)


def read_rows(
    file: Path, mapping: ImportMap, others: Sequence[SecondTable], account: Account
) -> pd.DataFrame:
    wanted = mapping.named_columns
    joined = [name for other in others for name in other.columns]
    made = {*map(fold, joined), *map(fold, [ITEM, *mapping.wide] if mapping.wide else [])}
    in_json = tuple(f"{fold(name)}." for name in mapping.unpack)
    own = [name for name in wanted if fold(name) not in made and not fold(name).startswith(in_json)]
    as_read = account.as_read = read_as_named(file, own)
    for other in others:
        for name in named(as_read, other.columns).columns:
            raise FacespaceError(f"{file}: {other.path.name} has a column {name} too. Rename it there.")
    account.rows = len(as_read) + as_read.attrs["torn"]
    account.left_out["row", "the end of the file is half written"] += as_read.attrs["torn"]
    families = {name: family(as_read, pattern) for name, pattern in mapping.wide.items()}
    table = named(as_read, [*own, *(name for columns in families.values() for name in columns.values())])

    # Rows are sifted as early as they can be, so that those left out need not make sense.
    table, unit = _sift(table, mapping, account, "row", in_lists=True), "row"
    for column in mapping.unpack:
        _require(table := _respelt(table, wanted), [column])
        table, unit = _respelt(unpack(table, column), wanted), "trial"
        table = _sift(table, mapping, account, unit, in_lists=True)
    if families:
        carried = [name for name in wanted if name in table]
        table, unit = _respelt(lengthen(table, families, carried), wanted), "trial"
    if lists := _list_columns(table, mapping):
        table, unit = split_lists(table, lists), "trial"
    for other in others:
        table = _join(_sift(table, mapping, account, unit), other, mapping, account)
    _require(table, wanted)
    return _sift(table, mapping, account, unit)


def unmatched_keeps(mapping: ImportMap, accounts: Sequence[Account]) -> Iterator[str]:
    """A value that no file has may be a slip for one whose rows were left out."""
    for column, wanted in mapping.keep.items():
        met = {plain(value) for account in accounts for value in account.met.get(column, ())}
        refused = sorted({value for account in accounts for value in account.refused.get(column, ())} - {""})
        for value in wanted:
            if refused and plain(value) not in met:
                yield (
                    f"'{value}' matches no row of {column}, while other rows would be left out. "
                    f"{suggest(value, refused[:20])} Mend it, or take it out"
                )


def _sift(
    table: pd.DataFrame, mapping: ImportMap, account: Account, unit: str, in_lists: bool = False
) -> pd.DataFrame:
    """By `keep` and `need`, on the columns that there are so far. A cell may yet prove to be a list."""
    keep = {column: wanted for column, wanted in mapping.keep.items() if column in table}
    for column in keep:
        account.met.setdefault(column, set()).update(
            value for cell in table[column].unique() for value in (cell, *items(cell))
        )
    for column, wanted in keep.items():
        listed = set(map(plain, wanted))
        refused = [
            cell
            for cell in table[column].unique()
            if listed.isdisjoint(map(plain, [cell, *(items(cell) if in_lists else ())]))
        ]
        account.refused.setdefault(column, set()).update(refused)
        out = table[column].isin(refused)
        values = listing((cell[:40] or "blank" for cell in refused), 4)
        account.left_out[unit, f"keep does not list their {column} ({values})"] += int(out.sum())
        table = table[~out]
    for column in (column for column in mapping.need if column in table):
        account.left_out[unit, f"{column} is blank, and the map needs it"] += int(blank(table[column]).sum())
        table = table[~blank(table[column])]
    return table


def _list_columns(table: pd.DataFrame, mapping: ImportMap) -> list[str]:
    """Cells are lists of trials only if both the answers and what was shown are. Alone, `3,5` is a number."""

    def with_lists(names: Iterable[str]) -> list[str]:
        return [name for name in names if name in table and holds_lists(table[name])]

    shown = [*mapping.read_for(*SHOWN_FACES, "studied", "same"), *mapping.join_columns]
    answers = [name for name in mapping.answer_columns if name in table]
    unanswered = answers and all(blank(table[name]).all() for name in answers)
    if not ((unanswered or with_lists(answers)) and with_lists(shown)):
        return []
    return with_lists(name for name in mapping.named_columns if name not in mapping.read_for(*_OF_THE_PERSON))


def _join(table: pd.DataFrame, other: SecondTable, mapping: ImportMap, account: Account) -> pd.DataFrame:
    _require(table, other.keys)
    answers = [name for name in mapping.answer_columns if name in table]
    unanswered = table[answers].apply(blank).all(axis="columns") & bool(mapping.wide and answers)
    found = [other.rows.get(key) for key in _keys(table, other.keys)]
    for place in (place for place, row in enumerate(found) if row is None and not unanswered.iloc[place]):
        key = _described(other.keys, table[list(other.keys)].iloc[place])
        raise FacespaceError(
            f"{table.attrs['path']}, row {table.index[place]}: {other.path.name} has no row for {key}. "
            "Add one."
        )
    rows = [row for row in found if row is not None]
    account.left_out["trial", f"they have no answer, and no row in {other.path.name}"] += found.count(None)
    table = table.iloc[[place for place, row in enumerate(found) if row is not None]]
    return with_columns(
        table, {name: [row[place] for row in rows] for place, name in enumerate(other.columns)}
    )


def _keys(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[str, ...]]:
    columns = [named(table, [key])[key] for key in keys]
    return zip(*(cells.map({cell: plain(cell) for cell in cells.unique()}) for cells in columns), strict=True)


def _described(names: Iterable[str], values: Iterable[str]) -> str:
    return listing(f"{name} '{value}'" for name, value in zip(names, values, strict=True))


def _respelt(table: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """With the columns that were just made under the map's spelling too."""
    found = named(table, [name for name in wanted if name not in table])
    return with_columns(table, {name: found[name].tolist() for name in found.columns})


def _require(table: pd.DataFrame, names: Iterable[str]) -> None:
    if table.index.empty:
        raise FacespaceError(f"{table.attrs['path']}: no rows pass the map's keep and need.")
    if lacking := [name for name in names if name not in table]:
        raise FacespaceError(
            f"{table.attrs['path']}: no column {listing(lacking)}. It has: {listing(table.columns, 30)}."
        )
