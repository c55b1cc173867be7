"""Other programs' tables, turned into facespace's columns by a map. The originals are only read."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import pandas as pd

from ..protocols.errors import FacespaceError, listing
from .cleaning import Cleaner, as_a_spreadsheet_would
from .import_map import ImportMap, Source, load_map
from .reading import Pile
from .tables import MISSING, fold, numbers, read_table, refuse, table_bytes


def import_files(files: Sequence[Path], map_name: str, folder: Path) -> dict[Path, tuple[Path, int]]:
    """Each file's new place and its number of trials. If any file fails, none is written."""
    mapping, problems = load_map(map_name), []
    contents: dict[Path, bytes] = {}
    done = {}
    for file in files:
        target = folder / f"{file.stem}.csv"
        try:
            table = convert(file, mapping)
            content = table_bytes(table)
            if contents.setdefault(target, target.read_bytes() if target.exists() else content) != content:
                raise FacespaceError(
                    f"{file}: {target} is taken by other data. Delete it, or choose another --out."
                )
            done[file] = target, len(table)
        except FacespaceError as error:
            problems.append(str(error))
    if problems:
        raise FacespaceError("\n".join([*problems, "Nothing was imported."]))
    folder.mkdir(parents=True, exist_ok=True)
    for target, content in contents.items():
        target.write_bytes(content)
    return done


def convert(file: Path, mapping: ImportMap) -> pd.DataFrame:
    by_question = mapping.questions or {None: {}}
    sources = [source for each in (mapping.columns, *by_question.values()) for source in each.values()]
    table = read_table(file, {*mapping.keep, *mapping.need, *(name for s in sources for name in s.column)})
    for column, wanted in mapping.keep.items():
        table = table[table[fold(column)].map(_plain).isin([_plain(value) for value in wanted])]
    for column in mapping.need:
        table = table[~table[fold(column)].str.casefold().isin(MISSING)]
    if table.empty:
        raise FacespaceError(f"{file}: no rows pass the map's keep and need.")

    parts = []
    for question, own in by_question.items():
        columns = {
            target: _column(table, target, source) for target, source in (mapping.columns | own).items()
        }
        parts.append(
            pd.DataFrame(columns | {"task": mapping.task} | ({"question": question} if question else {}))
        )
    converted = pd.concat(parts).sort_index(kind="stable").fillna("")
    converted.attrs = table.attrs
    if scale := mapping.scale:
        converted = converted.assign(scale_min=str(scale.min), scale_max=str(scale.max))
    pile = Pile()
    pile.add_text(converted)
    for problem in Cleaner(pile.take()).problems.values():
        raise FacespaceError(f"{file}, {problem}. Mend the file or the map.")
    if scale and scale.reversed:
        converted["response"] = scale.min + scale.max - numbers(converted, "response")
    return converted


def _plain(cell: str) -> str:
    words = (as_a_spreadsheet_would(word) for word in cell.split())
    return " ".join({"true": "1", "false": "0"}.get(word, word) for word in words)


def _column(table: pd.DataFrame, target: str, source: Source) -> pd.Series:
    if source.column:
        parts = [table[fold(name)] for name in source.column]
        blank = pd.concat([part.str.casefold().isin(MISSING) for part in parts], axis=1).all(axis=1)
        cells = reduce(lambda left, right: left + " " + right, parts)
        cells = cells.mask(blank, "")
    else:
        cells = pd.Series(
            table.attrs["path"].stem if source.file_name else source.value, table.index, dtype=str
        )
    label = listing(source.column) or target
    work = pd.DataFrame({label: cells})
    work.attrs = table.attrs
    if source.pattern:
        found = cells.str.extract(source.pattern, expand=False)
        refuse(work, label, found.isna() & (cells != ""), f"does not match the pattern for {target}")
        work[label] = cells = found.fillna("")
    if source.values is not None:
        meanings = {"": ""} | {_plain(given): meant or "" for given, meant in source.values.items()}
        recoded = cells.map(_plain).map(meanings)
        refuse(
            work,
            label,
            recoded.isna(),
            f"is not among the map's values for {target}: {listing(source.values)}",
        )
        work[label] = cells = recoded
    if source.multiply is not None:
        cells = (numbers(work, label) * source.multiply).map("{:.12g}".format, na_action="ignore")
    return cells
