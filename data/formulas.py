"""Text that a spreadsheet would run as a formula is stored behind an apostrophe. A number runs nothing."""

import re
from typing import Any

OPENERS = tuple("'=+-@\t\r")  # text that opens otherwise is never escaped
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)


def escape(cell: Any) -> Any:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
