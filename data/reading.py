"""Many trial files as one table of text, with the reason for each file that could not be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ..protocols.errors import FacespaceError
from ..protocols.text import read_bytes
from .columns import KINDS, MEANINGS, OPENING
from .durable import whole_lines
from .tables import MAX_MEGABYTES, MissingColumnsError, numbers, read_table

REQUIRED = ("participant", "task")
MEASURES = ("rt", "onset", "duration", "gap")  # the columns with too many values to take one by one
TEXT = tuple(column for column in MEANINGS if column not in MEASURES)
SCHEMA = pa.schema(
    [(column, pa.dictionary(pa.int32(), pa.string())) for column in TEXT]
    + [(m, pa.float64()) for m in MEASURES]
)
PARSED_TOGETHER = 2**23  # bytes
TORN = "the half-written last line was left out"

_AS_WRITTEN = ",".join(OPENING).encode()
_WHOLE_ENDINGS = tuple(f",{kind}".encode() for kind in KINDS)


@dataclass
class TrialFile:
    path: Path
    sha256: str = ""
    problem: str = ""
    foreign: bool = False  # readable, but some other kind of table
    notes: list[str] = field(default_factory=list)


class _Body(NamedTuple):
    number: int
    raw: bytes
    start: int  # of the first trial


def read_trials(paths: Sequence[Path]) -> tuple[list[TrialFile], pd.DataFrame]:
    """The files, and their rows: text columns as categories, with `file` (a position) and `row`."""
    files = [TrialFile(path) for path in paths]
    table = pa.concat_tables([_located(SCHEMA.empty_table(), [], []), *_parts(files)])
    return files, table.unify_dictionaries().to_pandas(split_blocks=True, use_threads=False)


def _parts(files: list[TrialFile]) -> Iterator[pa.Table]:
    """Files just as facespace wrote them are parsed many at once. The others go through the table reader."""
    waiting: dict[bytes, list[_Body]] = {}
    size = 0
    for number, file in enumerate(files):
        try:
            raw = read_bytes(file.path, MAX_MEGABYTES)
        except FacespaceError as error:
            file.problem = str(error)
            continue
        file.sha256 = sha256(raw).hexdigest()
        header = raw[: raw.find(b"\n") + 1]
        if not (header.startswith(_AS_WRITTEN) and header.endswith(b",kind\n")):
            yield from _read_one(file, number, raw)
            continue
        if not raw.endswith(b"\n"):
            torn = not raw.endswith(_WHOLE_ENDINGS)
            raw = whole_lines(raw) if torn else raw + b"\n"
            file.notes += [TORN] * torn
        waiting.setdefault(header, []).append(_Body(number, raw, len(header)))
        if (size := size + len(raw)) > PARSED_TOGETHER:
            yield from (
                part for header, bodies in waiting.items() for part in _read_many(files, header, bodies)
            )
            waiting, size = {}, 0
    yield from (part for header, bodies in waiting.items() for part in _read_many(files, header, bodies))


def _read_many(files: list[TrialFile], header: bytes, bodies: list[_Body]) -> Iterator[pa.Table]:
    joined = b"".join([header, *(memoryview(body.raw)[body.start :] for body in bodies)])
    lengths = [np.count_nonzero(np.frombuffer(body.raw, np.uint8) == ord("\n")) - 1 for body in bodies]
    names = header.split(b",")
    try:
        table = csv.read_csv(
            pa.BufferReader(joined),
            csv.ReadOptions(use_threads=False, block_size=len(joined) + 1),
            convert_options=csv.ConvertOptions(
                column_types=SCHEMA, include_columns=SCHEMA.names, include_missing_columns=True
            ),
        )
    except pa.ArrowException:
        table = None
    if table is not None and len(table) == sum(lengths) and len(set(names)) == len(names):
        numbers_ = np.repeat([body.number for body in bodies], lengths)
        yield _located(table, numbers_, np.concatenate([np.arange(2, length + 2) for length in lengths]))
    elif len(bodies) == 1:
        yield from _read_one(files[bodies[0].number], bodies[0].number, bodies[0].raw)
    else:  # halve until the odd file stands alone
        yield from _read_many(files, header, bodies[: len(bodies) // 2])
        yield from _read_many(files, header, bodies[len(bodies) // 2 :])


def _read_one(file: TrialFile, number: int, raw: bytes) -> Iterator[pa.Table]:
    try:
        table = read_table(file.path, REQUIRED, raw)
        if _ends_in_half_a_kind(table):
            table = table.iloc[:-1]
            table.attrs["torn"] = True
        yield _typed(table, number)
        file.notes += [TORN] * table.attrs["torn"]
    except FacespaceError as error:
        file.problem, file.foreign = str(error), isinstance(error, MissingColumnsError)


def _typed(table: pd.DataFrame, number: int) -> pa.Table:
    columns = {
        name: pa.array(table[name].tolist(), pa.string()).dictionary_encode()
        for name in TEXT
        if name in table
    }
    columns |= {name: pa.array(numbers(table, name)) for name in MEASURES if name in table}
    whole = [columns.get(column.name, pa.nulls(len(table), column.type)) for column in SCHEMA]
    return _located(pa.table(whole, schema=SCHEMA), np.full(len(table), number), table.index.to_numpy())


def as_trials(table: pd.DataFrame) -> pd.DataFrame:
    """One table of text, in the form that `read_trials` gives."""
    return _typed(table, 0).to_pandas()


def _ends_in_half_a_kind(table: pd.DataFrame) -> bool:
    if table.empty or table.columns[-1] != "kind" or "session_id" not in table:
        return False
    return any(kind.startswith(last := table["kind"].iloc[-1]) and kind != last for kind in KINDS)


def _located(table: pa.Table, file: Sequence[int] | np.ndarray, row: Sequence[int] | np.ndarray) -> pa.Table:
    return table.append_column("file", pa.array(file, pa.int32())).append_column(
        "row", pa.array(row, pa.int32())
    )
