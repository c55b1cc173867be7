"""Which of a table's columns are factors, and which others look as if they might be."""

from collections.abc import Collection, Iterable

import pandas as pd

from ...common.errors import FacespaceError, listing
from ...protocols.factors import parse_factors
from ..columns import IN_RESULTS, all_columns
from ..formats.headers import fold

ALWAYS = "condition"  # a column of this name is a factor
MOST_LEVELS = 8  # of a column that looks like one
_PREFIX = "factor:"  # among the trials, where a user's name for a factor might be one of the loader's own
# Columns of facespace's that no stage needs for anything else, and that a lab's table may use for a factor.
_FREE = ("block", "block_order", "list", "expression", "rotation", "study_image", "visit")


def stored_as(factor: str) -> str:
    return _PREFIX + factor


def factor_columns(trials: pd.DataFrame) -> dict[str, str]:
    """The column of the loaded trials that holds each factor."""
    return {name.removeprefix(_PREFIX): name for name in trials.columns if name.startswith(_PREFIX)}


def declared(labels: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The factors that cells of the column `factors` name, with any levels in order."""
    levels: dict[str, tuple[str, ...]] = {}
    for label in sorted(labels):
        for name, some in parse_factors(label).items():
            levels[fold(name)] = (*dict.fromkeys([*levels.get(fold(name), ()), *some]),)
    return levels


def factor_name(typed: str) -> str:
    """As a column, if a factor may have this name."""
    name = fold(typed)
    if name == "site":
        raise FacespaceError("A column named site needs no declaring: its sites are always compared.")
    if name == "protocol":
        raise FacespaceError(
            "Each protocol is analysed by itself. To compare protocols, list them under compare in "
            "study.yaml, or in your own table call the column condition."
        )
    if name in {*all_columns(), *IN_RESULTS} - {*_FREE} or not name or {*name} & {*":;,"}:
        raise FacespaceError(
            f"'{listing([typed])}' cannot be a factor: facespace has another use for that name, or it holds "
            "a comma, colon or semicolon. Give the column another name."
        )
    return name


def few_values(table: pd.DataFrame, used: Collection[str]) -> dict[str, set[str]]:
    """Each of the other columns, with enough of its values to tell whether it looks like a factor."""
    others = ((str(name), cells) for name, cells in table.items() if fold(str(name)) not in used)
    return {name: {*cells.unique()[: MOST_LEVELS + 2]} - {""} for name, cells in others}


def looks_like_factor(values: Collection[str], trials: int) -> bool:
    return 2 <= len(values) <= min(MOST_LEVELS, trials / 4)
