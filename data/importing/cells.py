"""What one cell says, however it is spelt, and the list that it may hold."""

import json
from contextlib import suppress
from unicodedata import normalize

import pandas as pd

from ..formats.json_records import cell_text
from ..identifiers import without_zeros
from ..text_tables import MISSING, whole_number

_SEPARATORS = "|;,"  # a comma comes last, as it may be a decimal one between the others


def plain(cell: str) -> str:
    """The same for `TRUE`, `1.0` and `01`, and for words in any case or with a full stop."""
    words = (
        word.rstrip(".") or word for word in normalize("NFKC", cell).replace("−", "-").strip("\0").split()
    )
    spelt = (without_zeros(whole_number(word)) for word in words)
    return " ".join({"true": "1", "false": "0"}.get(word, word) for word in spelt)


def blank(cells: pd.Series) -> pd.Series:
    return cells.str.casefold().isin(MISSING)


def items(cell: str) -> list[str]:
    """The items of a list, as JSON, Python or a person writes it. Any other cell is its own one item.

    >>> items("3, 5,,1"), items("['f', None]"), items("1,5; 2"), items("old")
    (['3', '5', '', '1'], ['f', 'None'], ['1,5', '2'], ['old'])
    """
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            return [cell_text(item) for item in json.loads(cell)]
        cell = cell[1:-1]
    separator = next((mark for mark in _SEPARATORS if mark in cell), ",")
    return [item.strip().strip("'\"") for item in cell.split(separator)]


def holds_lists(cells: pd.Series) -> bool:
    return any(len(items(cell)) > 1 for cell in cells.unique())
