"""Columns that a map does not use, but that divide the trials as a factor would."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ...common.errors import listing
from ..formats.headers import fold
from ..loading.factor_columns import ALWAYS, MOST_LEVELS, looks_like_factor
from ..loading.not_imported import note_not_imported
from ..tables import read_as_named
from .mapping import ITEM, ImportMap
from .reshape import family

_KNOWN = ["observer_group", "phase", "face_group", "studied", "same", "question", "response", "correct"]


class UnusedColumns:
    """Over all files, since a factor may have one level in each."""

    def __init__(self, mapping: ImportMap, folder: Path) -> None:
        self._wide = mapping.wide.values()
        self._used = {*map(fold, [*mapping.named_columns, ITEM, *mapping.wide])}
        self._imported = set(self._used)
        # By column: each value, with its person and its kind of trial.
        self._met: dict[str, set[tuple[str, str, int]]] = defaultdict(set)
        self._trials = 0
        for name, keys in mapping.join.items():
            table = read_as_named(folder / name, keys)
            self._note(table, pd.DataFrame({"participant": "", "kind": 0}, table.index))

    def add(self, as_read: pd.DataFrame, rows: pd.DataFrame, converted: pd.DataFrame) -> None:
        """A whole file, its `rows` of one trial each, and those in facespace's columns."""
        self._trials += len(converted)
        kind = pd.util.hash_pandas_object(converted.reindex(columns=_KNOWN, fill_value=""), index=False)
        trials = converted[["participant"]].assign(kind=kind.to_numpy())
        answers = [name for pattern in self._wide for name in family(as_read, pattern).values()]
        for table in as_read.drop(columns=answers), rows.loc[:, ~rows.columns.isin(as_read.columns)]:
            self._note(table, trials if table.index.is_unique else trials.assign(kind=0))

    def cautions(self) -> Iterator[str]:
        """They give no values, which may be private."""
        if names := [name for name in self._met if self._is_factor(name)]:
            yield (
                f"Not imported, though it looks like a factor: {listing(names, 20)}. The results will "
                "pool over such a column. To analyse by it, list it under factors in the map."
            )

    def note_in(self, folder: Path) -> None:
        """So that the report can name them too."""
        note_not_imported(folder, filter(self._is_factor, self._met), self._imported)

    def _is_factor(self, name: str) -> bool:
        met = pd.DataFrame([*self._met[name]], columns=["value", "person", "kind"])
        values = {*met["value"]}
        if not looks_like_factor(values, self._trials):
            return fold(name) == ALWAYS and bool(values)
        # The kind of trial settles the right key, say, and a date or an address only tells people apart.
        settled = len(met.drop_duplicates(["value", "kind"])) == met["kind"].nunique()
        personal = len(met.drop_duplicates(["value", "person"])) == len(values) == met["person"].nunique()
        return not settled and (not personal or fold(name) == ALWAYS)

    def _note(self, table: pd.DataFrame, trials: pd.DataFrame) -> None:
        """Both are indexed by the file's rows. Plain lists are quicker here than pandas."""
        in_row = defaultdict(set)
        for row, *trial in zip(
            trials.index.tolist(), trials["participant"].tolist(), trials["kind"].tolist(), strict=True
        ):
            in_row[row].add(tuple(trial))
        rows = [frozenset(in_row[row]) for row in table.index.tolist()]
        for name, cells in table.items():
            if fold(str(name)) in self._used:
                continue
            met = self._met[str(name)]
            filled = [
                (value, row)
                for value, row in {*zip(cells.tolist(), rows, strict=True)}
                if row and value != ""
            ]
            if len({value for value, _ in filled}) > MOST_LEVELS:
                self._used.add(fold(str(name)))
                met.clear()
            else:
                met.update((value, *trial) for value, row in filled for trial in row)
