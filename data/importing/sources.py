"""Facespace's columns, each made from its source in the map, with the responses put on facespace's scale."""

from collections import Counter
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import listing
from ...protocols.tasks import task_named
from ..tables import numbers, refuse
from .cells import blank, plain
from .mapping import ImportMap, Source


def stem(file: Path) -> str:
    return Path(file.stem).stem if file.suffix.lower() == ".gz" else file.stem


def make_columns(table: pd.DataFrame, mapping: ImportMap) -> pd.DataFrame:
    parts = []
    for question, own in (mapping.questions or {None: {}}).items():
        columns = {
            target: _column(table, target, source) for target, source in (mapping.columns | own).items()
        }
        fixed = {"task": mapping.task} | ({"question": question} if question else {})
        if scale := mapping.scale:  # a question's own scale wins
            fixed |= {"scale_min": str(scale.min), "scale_max": str(scale.max)}
        columns |= {name: value for name, value in fixed.items() if name not in columns}
        parts.append(pd.DataFrame(columns, table.index))
    converted = pd.concat(parts).sort_index(kind="stable").fillna("").astype(str)
    converted.attrs = table.attrs
    sides = task_named(mapping.task).scale.sides
    if (scale := mapping.scale) and (scale.reversed or (sides and scale.min != 1)):
        return _rescaled(converted, bool(scale.reversed), sides)
    return converted


def _column(table: pd.DataFrame, target: str, source: Source) -> pd.Series:
    constant = stem(table.attrs["path"]) if source.file_name else source.value
    parts = [table[name] for name in source.column] or [pd.Series(constant, table.index, dtype=str)]
    cells = reduce(lambda left, right: left + " " + right, parts)
    given = ~reduce(np.logical_and, map(blank, parts))
    label = listing(source.column) or target

    def as_table() -> pd.DataFrame:
        named = cells.to_frame(label)
        named.attrs = table.attrs
        return named

    if source.pattern:
        found = cells.str.extract(source.pattern, expand=False)
        refuse(as_table(), label, found.isna() & given, f"does not match the pattern for {target}")
        cells = found.fillna("")
    if source.values is not None:
        recoded = _recode(cells, source.values)
        why = f"is not among the map's values for {target}: {listing(source.values)}"
        refuse(as_table(), label, recoded.isna() & given, why)
        cells = recoded.fillna("")
    if source.multiply is not None:
        cells = _as_text(numbers(as_table(), label) * source.multiply)
    return cells


def _recode(cells: pd.Series, values: dict[str, str | None]) -> pd.Series:
    """By exact spelling, or else by any spelling that fits one value alone."""
    exact = {given: meant or "" for given, meant in values.items()}
    spellings = Counter(map(plain, exact))
    loose = {plain(given): meant for given, meant in exact.items() if spellings[plain(given)] == 1}
    return cells.map({cell: exact.get(cell, loose.get(plain(cell))) for cell in cells.unique()}).astype(str)


def _rescaled(table: pd.DataFrame, turn: bool, sides: tuple[str, ...]) -> pd.DataFrame:
    """Confidence is renumbered from 1. On a scale such as -3 to 3, it passes over 0."""
    low, high, response = (numbers(table, name) for name in ("scale_min", "scale_max", "response"))
    if (off := (response < low) | (response > high)).any():
        refuse(table, "response", off, f"is off the scale of {low[off].iloc[0]:g} to {high[off].iloc[0]:g}")
    signed = (low == -high) & bool(sides)
    why = f"is neither {' nor '.join(sides)}. Recode the scale with values"
    refuse(table, "response", signed & (response == 0), why)
    response = low + high - response if turn else response
    if sides:
        response, high = response - low + 1 - (signed & (response > 0)), high - low + 1 - signed
        table = table.assign(scale_min="1", scale_max=_as_text(high))
    return table.assign(response=_as_text(response))


def _as_text(values: pd.Series) -> pd.Series:
    return values.map("{:.12g}".format, na_action="ignore").astype(str).fillna("")
