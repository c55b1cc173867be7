"""Many trial files as one table of text, with the reason for each file that could not be read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ...common.errors import FacespaceError, listing
from ...common.text import read_bytes
from ...protocols.tasks import all_tasks
from ..columns import COMMON, KINDS, MEASURED, OPENING, all_columns
from ..formats.headers import fold
from ..formats.sheet import MAX_MEGABYTES
from ..recording.safe_writes import whole_lines
from ..tables import numbers, select
from ..text_tables import MissingColumnsError
from .factor_columns import ALWAYS, declared, factor_name, few_values, stored_as
from .responses import read_answers

PARSED_TOGETHER = 2**21  # bytes
TORN = "the half-written last line was left out"

_LABELS = pa.dictionary(pa.int32(), pa.string())
_AS_WRITTEN = ",".join(OPENING).encode()
_WHOLE_ENDINGS = tuple(f",{kind}".encode() for kind in KINDS)


def text_columns() -> list[str]:
    return [column for column in all_columns() if column not in MEASURED]


def _types() -> dict[str, pa.DataType]:
    return {column: pa.float64() if column in MEASURED else _LABELS for column in all_columns()}


@dataclass
class TrialFile:
    path: Path
    number: int
    sha256: str = ""
    problem: str = ""
    foreign: bool = False  # readable, but some other kind of table
    notes: list[str] = field(default_factory=list)
    other_columns: dict[str, set[str]] = field(default_factory=dict)  # with a few of their values


class _Waiting(NamedTuple):
    file: TrialFile
    raw: bytes


class TrialTableBuilder:
    """Rows from many files. Text is kept as a byte or two a cell, with each column's labels apart."""

    def __init__(self, factors: Collection[str] = ()) -> None:
        self.asked = {ALWAYS, *factors}  # besides those that a file declares
        self._labels = {column: {"": 0} for column in text_columns()}
        self._parts: dict[str, list[np.ndarray]] = {column: [] for column in (*_types(), "file", "row")}
        self.add(pa.table({}), [], [])

    def add(self, table: pa.Table, file: Sequence[int] | np.ndarray, row: Sequence[int] | np.ndarray) -> None:
        present = {name: table[name].combine_chunks() for name in table.column_names}
        for factor in self.factors_among(present, present.get("factors")):
            present[column := stored_as(factor)] = present[factor]
            if column not in self._labels:
                self._labels[column] = {"": 0}
                self._parts[column] = [np.zeros(sum(map(len, self._parts["row"])), np.int8)]
        for column, labels in self._labels.items():
            codes = np.broadcast_to(np.int8(0), len(row))
            if (cells := present.get(column)) is not None:
                known = [labels.setdefault(label, len(labels)) for label in cells.dictionary.to_pylist()]
                codes = np.array(known, np.min_scalar_type(-len(labels))).take(cells.indices.to_numpy())
            self._parts[column].append(codes)
        for column in MEASURED:
            self._parts[column].append(
                np.array(present[column]) if column in present else np.full(len(row), np.nan)
            )
        self._parts["file"].append(np.asarray(file, np.int32))
        self._parts["row"].append(np.asarray(row, np.int32))

    def factors_among(self, columns: Collection[str], declaring: pa.Array | None) -> list[str]:
        """`declaring` is the table's column `factors`."""
        named = declared(declaring.unique().to_pylist()) if declaring is not None else {}
        for lacking in named.keys() - set(columns):
            raise FacespaceError(f"the column factors names '{listing([lacking])}', which is no column.")
        # A recorded session's visits are compared only where the protocol was done more than once.
        wanted = {*named, *self.asked, *["visit"] * ("session_id" not in columns)}
        return [factor_name(name) for name in columns if name in wanted]

    def add_text(self, table: pd.DataFrame, file: int = 0) -> None:
        """A table from `read_table`."""
        columns = {name: pa.array(table[name].tolist(), _LABELS) for name in table if name not in MEASURED}
        columns |= {name: pa.array(numbers(table, name)) for name in MEASURED if name in table}
        self.add(pa.table(columns), np.full(len(table), file), table.index.to_numpy())

    def take(self) -> pd.DataFrame:
        """Text columns as categories, with `file` (a position) and `row`. It empties the builder."""
        columns = {}
        for column in list(self._parts):
            values, labels = np.concatenate(self._parts.pop(column)), self._labels.get(column)
            columns[column] = pd.Categorical.from_codes(values, pd.Index([*labels])) if labels else values
        return pd.DataFrame(columns, copy=False)


def read_trials(paths: Sequence[Path], factors: Collection[str] = ()) -> tuple[list[TrialFile], pd.DataFrame]:
    """Files just as facespace wrote them are parsed many at once. The others go through the table reader."""
    files = [TrialFile(path, number) for number, path in enumerate(paths)]
    builder = TrialTableBuilder(factors)
    waiting: dict[bytes, list[_Waiting]] = {}
    for file in files:
        try:
            raw = read_bytes(file.path, MAX_MEGABYTES)
        except FacespaceError as error:
            file.problem = str(error)
            continue
        file.sha256 = sha256(raw).hexdigest()
        header = raw[: raw.find(b"\n") + 1]
        if not (header.startswith(_AS_WRITTEN) and header.endswith(b",kind\n")):
            _read_one(builder, file, raw)
            continue
        if not raw.endswith(b"\n"):
            torn = not raw.endswith(_WHOLE_ENDINGS)
            raw = whole_lines(raw) if torn else raw + b"\n"
            file.notes += [TORN] * torn
        waiting.setdefault(header, []).append(_Waiting(file, raw))
        if len(waiting[header]) * len(raw) > PARSED_TOGETHER:
            _read_many(builder, header, waiting.pop(header))
    for header, alike in waiting.items():
        _read_many(builder, header, alike)
    return files, builder.take()


def _read_many(builder: TrialTableBuilder, header: bytes, alike: list[_Waiting]) -> None:
    joined = b"".join([header, *(memoryview(raw)[len(header) :] for _, raw in alike)])
    lengths = [int(np.count_nonzero(np.frombuffer(raw, np.uint8) == ord("\n"))) - 1 for _, raw in alike]
    try:
        reading = csv.ReadOptions(use_threads=False, block_size=len(joined) + 1)
        types = dict.fromkeys(header.decode().strip().split(","), _LABELS) | _types()
        table = csv.read_csv(pa.BufferReader(joined), reading, None, csv.ConvertOptions(column_types=types))
        names = table.column_names
        factors = builder.factors_among(names, table["factors"] if names.count("factors") == 1 else None)
    except (pa.ArrowException, UnicodeError, FacespaceError):
        table, names, factors = None, [], []
    if (
        table is not None
        and len(table) == sum(lengths)
        and len({*_types(), *factors} & {*names}) == len(names)
    ):
        rows = np.concatenate([np.arange(2, length + 2) for length in lengths])
        builder.add(table, np.repeat([file.number for file, _ in alike], lengths), rows)
    elif len(alike) == 1:
        _read_one(builder, *alike[0])
    else:  # halve until the odd file stands alone
        _read_many(builder, header, alike[: len(alike) // 2])
        _read_many(builder, header, alike[len(alike) // 2 :])


def _read_one(builder: TrialTableBuilder, file: TrialFile, raw: bytes) -> None:
    try:
        whole = read_answers(file.path, raw)
        known = select(whole, all_columns())
        factors = {*builder.asked, *declared(known["factors"].unique() if "factors" in known else ())}
        table = select(whole, {*all_columns(), *factors})
        file.other_columns = few_values(whole, {*_understood(known), *factors})
        half_a_kind = not raw.endswith(b"\n") and whole.columns[-1] == "kind" and _ends_in_half_a_kind(table)
        builder.add_text(table.iloc[: len(table) - half_a_kind], file.number)
        file.notes += [TORN] * (half_a_kind or table.attrs["torn"])
    except FacespaceError as error:
        file.problem, file.foreign = str(error), isinstance(error, MissingColumnsError)


def _understood(table: pd.DataFrame) -> set[str]:
    """In a lab's own table, another task's column may be a factor, and so may what no stage divides by."""
    if "session_id" in table:
        return {*all_columns()}
    tasks = {*map(fold, table["task"].unique())}
    theirs = {column for task in all_tasks().values() if task.name in tasks for column in task.columns}
    return {*COMMON, *theirs, "correct"} - {"expression", "rotation", "study_image"}


def _ends_in_half_a_kind(table: pd.DataFrame) -> bool:
    if table.empty or "session_id" not in table:
        return False
    last = table["kind"].iloc[-1]
    return any(kind.startswith(last) and kind != last for kind in KINDS)
