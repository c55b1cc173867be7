"""Other programs' tables, turned into facespace's columns by a map. The originals are only read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ...common.errors import FacespaceError, counted
from ..columns import MEASURED
from ..loading.read_trials import TrialTableBuilder
from ..loading.validate import clean
from ..recording.safe_writes import create
from ..tables import table_bytes
from .codes import Codes
from .mapping import find_map, load_map
from .sources import make_columns, stem
from .trials import Account, read_rows, read_second_table, unmatched_keeps
from .unused import UnusedColumns


@dataclass(frozen=True)
class Imported:
    source: Path
    target: Path
    trials: int
    people: int
    account: Account
    cautions: list[str] = field(default_factory=list)  # about all the files, and so with the last

    def lines(self) -> Iterator[str]:
        yield (
            f"{self.source.name}: {counted(self.account.rows, 'row')} read. "
            f"{counted(self.trials, 'trial')} of {counted(self.people, 'participant')} in {self.target}"
        )
        left_out = +self.account.left_out
        yield from (f"  {counted(count, unit)} left out: {why}." for (unit, why), count in left_out.items())
        if not left_out:
            yield "  No row was left out." if self.cautions else "  Nothing was left out."
        yield from self.cautions


def import_files(files: Sequence[Path], map_name: str, folder: Path) -> list[Imported]:
    """If any file fails, none is written."""
    mapping = load_map(map_file := find_map(map_name))
    others = [
        read_second_table(map_file.parent / name, keys, mapping.named_columns)
        for name, keys in mapping.join.items()
    ]
    codes = Codes(map_file.parent / mapping.codes) if mapping.codes else None
    builder, accounts = TrialTableBuilder(), [Account() for _ in files]
    contents: dict[Path, bytes] = {}
    done, problems, unused = [], [], UnusedColumns(mapping, map_file.parent)
    for number, (file, name, account) in enumerate(zip(files, _names(files), accounts, strict=True)):
        try:
            table = make_columns(rows := read_rows(file, mapping, others, account), mapping)
            if table.empty:
                raise FacespaceError(f"{file}: no rows pass the map's keep and need.")
            unused.add(rows if account.as_read is None else account.as_read, rows, table)
            account.as_read = None  # a batch of files need not fit in memory at once
            if codes:
                table, name = _coded(table, name, codes)
            builder.add_text(table, number)
            target, content = folder / f"{name}.csv", table_bytes(_with_decimal_points(table))
            if contents.setdefault(target, target.read_bytes() if target.exists() else content) != content:
                raise FacespaceError(
                    f"{file}: {target} is taken by other data. Delete it, or choose another --out."
                )
            done.append(Imported(file, target, len(table), table["participant"].nunique(), account))
        except FacespaceError as error:
            problems.append(str(error))
    problems += [f"{map_file}, keep: {slip}." for slip in unmatched_keeps(mapping, accounts)]
    trials, wrong = clean(builder.take())
    faulty = trials.loc[trials["session"].isin(wrong), ["file", "session"]].drop_duplicates("file")
    problems += [
        f"{files[file]}, {wrong[session]}. Mend the file or the map." for file, session in faulty.to_numpy()
    ]
    if problems:
        raise FacespaceError("\n".join([*problems, "Nothing was imported."]))
    if codes:
        codes.save()
    folder.mkdir(parents=True, exist_ok=True)
    for target, content in contents.items():
        create(target, content, sync=False)
    unused.note_in(folder)
    for last in done[-1:]:
        last.cautions.extend(unused.cautions())
    return done


def _names(files: Sequence[Path]) -> list[str]:
    """Files of one name, as in a folder for each person, are told apart by their folders."""
    folders = Counter(name for name, _ in {(stem(file).casefold(), file.resolve().parent) for file in files})
    return [
        f"{file.resolve().parent.name}-{stem(file)}" if folders[stem(file).casefold()] > 1 else stem(file)
        for file in files
    ]


def _coded(table: pd.DataFrame, name: str, codes: Codes) -> tuple[pd.DataFrame, str]:
    """A file of one person's trials is often named after them."""
    ids = table["participant"]
    table = table.assign(participant=codes.of(ids))
    if ids.nunique() == 1 and ids.iloc[0]:
        name = re.sub(
            re.escape(ids.iloc[0]), lambda _: table["participant"].iloc[0], name, flags=re.IGNORECASE
        )
    return table, name


def _with_decimal_points(table: pd.DataFrame) -> pd.DataFrame:
    """Between semicolons, `1,234` was plainly a decimal. Between commas it would not be."""
    return table.assign(**{name: table[name].str.replace(",", ".") for name in MEASURED if name in table})
