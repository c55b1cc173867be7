"""A running session's record.

A person's rows go to this computer's own disk and, from a thread, to the study folder. So a slow share
never holds up a screen, and a vanished one loses nothing.
"""

import csv
import io
import os
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...common.errors import FacespaceError
from ...protocols.factors import format_factors
from ...protocols.tasks.declaration import Row
from ..columns import session_columns
from ..formulas import OPENERS, escape
from . import safe_writes
from .local_backup import back_up, backup_folder, recover_backup, set_aside, store
from .recorded_rows import read_recorded_rows
from .session import Session, event_line

PATIENCE = 0.02  # seconds that a trial waits for the study folder when the local disk has the row


class SessionWriter:
    """Keeps rows and events in memory and writes them on closing, which is all that a simulation needs."""

    def __init__(self, session: Session) -> None:
        self.session = session
        header, protocol = session.header, session.header.settings
        columns = session_columns(protocol, header.site, header.visit)
        self._columns, self.earlier_rows = read_recorded_rows(session, columns)
        constants = header.model_dump(include={*self._columns} - {"protocol", "visit"}) | {
            "protocol": header.protocol_name,
            "task": protocol.task,
            "stimuli": protocol.stimuli,
            "factors": format_factors(protocol.factors),
            "generated_faces": int(header.generated_faces),
        }
        self._constants = {column: escape(value) for column, value in constants.items()}
        self._text = io.StringIO()
        self._csv = csv.writer(self._text, lineterminator="\n")
        self._csv.writerow(self._columns)
        self._events: list[bytes] = []
        self.rows_written = 0
        self._write(self.earlier_rows)

    def add_rows(self, rows: list[Row]) -> None:
        self._write(rows)
        self._save()

    def _write(self, rows: list[Row]) -> None:
        for row in rows:
            self.rows_written += 1
            cells = row.copy()
            for column, value in row.items():
                if isinstance(value, str) and value.startswith(OPENERS):
                    cells[column] = escape(value)
            cells.update(self._constants, trial=self.rows_written)
            self._csv.writerow(map(cells.get, self._columns))

    def add_event(self, event: str, **details: Any) -> None:
        self._events.append(event_line(event, **details))
        self._save()

    def _trials(self) -> bytes:
        return self._text.getvalue().encode()

    def _save(self) -> None:
        pass

    def close(self) -> Path | None:
        """Finish writing. Gives the local folder if rows are still waiting there."""
        self.session.file(".csv").write_bytes(self._trials())
        with self.session.file(".jsonl").open("ab") as events:
            events.writelines(self._events)


class SafeSessionWriter(SessionWriter):
    """Has every row and event on a disk before it returns."""

    def __init__(self, session: Session) -> None:
        recover_backup(session)
        super().__init__(session)
        file, trials = session.file(".csv"), self._trials()
        found = safe_writes.read_if_there(file)
        if found.startswith(trials) and b"\n" not in found[len(trials) :]:
            os.truncate(file, len(trials))  # drops a half-written last line
        elif not trials.startswith(found):
            set_aside(session, found)
            safe_writes.create(file, trials)
        self._copier = ThreadPoolExecutor(1)
        self._sending: Future[None] = Future()

    def _save(self) -> None:
        content = self._trials(), tuple(self._events)
        self._sending.cancel()  # this copy holds all that a waiting one does
        self._sending = self._copier.submit(store, self.session, *content)
        try:
            back_up(self.session, *content)
        except OSError:
            if error := self._sending.exception():
                raise FacespaceError(
                    f"The session was stopped because nothing can be written ({error}). The trials so far "
                    "are safe. Free some disk space or reconnect the study folder."
                ) from error
        wait([self._sending], PATIENCE)

    def close(self) -> Path | None:
        self._copier.shutdown()
        with suppress(OSError):
            recover_backup(self.session)
        backup = Session(backup_folder(self.session.folder), self.session.id)
        return backup.folder if backup.file(".csv").exists() else None
