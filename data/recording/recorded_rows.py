"""The rows that a session has so far, as they were written, even if a spreadsheet has saved them since."""

from typing import Any

import numpy as np

from ...common.errors import FacespaceError
from ...protocols.tasks.declaration import Row
from ..columns import ANSWER, MEASURED, OPENING, TIMING
from ..identifiers import without_zeros
from .safe_writes import read_if_there, whole_lines
from .session import Session, count_rows

_TIMES = (*MEASURED, "planned_duration")


def read_recorded_rows(session: Session, columns: tuple[str, ...]) -> tuple[tuple[str, ...], list[Row]]:
    """The columns that the session began with, or else `columns`, and its rows."""
    file, plan = session.file(".csv"), session.header.plan
    found = read_if_there(file)
    if not count_rows(found) and ",".join(columns).encode().startswith(found):
        return columns, []
    from ..tables import numbers, read_table, refuse

    planned_columns = [column for column in plan[0] if column in columns]
    try:
        as_written = found.startswith(",".join(OPENING).encode()) and b",kind\n" in found
        table = read_table(
            file, [*OPENING, *ANSWER, *TIMING, *planned_columns], whole_lines(found) if as_written else found
        )
        table = table.iloc[np.argsort(numbers(table, "trial"))]
        refuse(
            table,
            "trial",
            numbers(table, "trial") != np.arange(1, len(table) + 1),
            "does not follow the last",
        )
        refuse(table, "trial", numbers(table, "trial") > len(plan), "is past the end of the session")
        for column in planned_columns:
            planned = [without_zeros(str(row[column])) for row in plan[: len(table)]]
            refuse(table, column, table[column].map(without_zeros) != planned, "is not what was shown")
        times = {
            column: [None if np.isnan(time) else time for time in numbers(table, column)] for column in _TIMES
        }
    except FacespaceError as error:
        raise FacespaceError(
            f"{error} The file was changed by another program, so rows cannot be added to it. Undo the "
            "change, or abandon the session. It can still be analysed."
        ) from error
    rows: list[Any] = table.to_dict("records")
    for place, row in enumerate(rows):
        row |= plan[place] | {column: values[place] for column, values in times.items()}
    known = [column for column in columns if column in table]
    return tuple(table.columns if as_written else known), rows
