"""The data dictionary: what each table's rows are, and what each of its columns means."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from ....data.columns import all_columns
from ..catalogue import declared


def dictionary(
    tables: Mapping[str, pd.DataFrame], factors: Iterable[str], questions: Iterable[str]
) -> pd.DataFrame:
    """A row for each column of each table. Users name the columns of `factors` and of rating `questions`."""
    written = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    rows = written["tables"] | declared("TABLES")
    recorded = {name: column.meaning for name, column in all_columns().items()}
    meanings = recorded | declared("COLUMNS") | written["columns"]
    meanings |= {
        f"trials_*.{name}": recorded[name] for name in recorded if f"trials_*.{name}" not in meanings
    }
    meanings |= {
        f"structure_by_face.{name}": "The face's mean answer to this question." for name in questions
    }
    meanings |= dict.fromkeys(factors, "The level of this factor.")
    patterns = {key: text for key, text in meanings.items() if "*" in key}
    own_tables = {key: text for key, text in patterns.items() if "." in key}

    def meaning(table: str, column: str) -> str:
        place = f"{table}.{column}"
        return (
            meanings.get(place)
            or _fitting(place, own_tables)
            or meanings.get(column)
            or _fitting(column, patterns)
        )

    entries = [
        (name, rows.get(name) or _fitting(name, rows), column, _holds(kind), meaning(name, str(column)))
        for name, table in sorted(tables.items())
        for column, kind in table.dtypes.items()
    ]
    return pd.DataFrame(entries, columns=["table", "a_row_is", "column", "holds", "meaning"])


def _fitting(name: str, patterns: Mapping[str, str]) -> str:
    return next((text for pattern, text in patterns.items() if fnmatchcase(name, pattern)), "")


def _holds(kind: Any) -> str:
    if pd.api.types.is_bool_dtype(kind):
        return "True or False"
    return "number" if pd.api.types.is_numeric_dtype(kind) else "text"
