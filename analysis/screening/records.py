"""What the sessions' JSON files say, where they came along: the protocol as run, and its design."""

from contextlib import suppress

from ...common.errors import FacespaceError
from ...data.loading.find_files import Found
from ...data.loading.inclusion import SessionStatus
from ...data.recording.design import Design, is_complete
from ...data.recording.session import Header, Session
from ...protocols.study import Study


class Records:
    def __init__(self, found: Found, study: Study | None) -> None:
        self._files, self._settings = found.headers, study.settings if study else None
        self._read: dict[str, tuple[Design, float]] = {}

    def header(self, status: SessionStatus) -> Header | None:
        if session := self._session(status):
            with suppress(FacespaceError):
                return session.header
        return None

    def turn(self, status: SessionStatus) -> int | None:
        return session.turn if (session := self._session(status)) else None

    def person_key(self, status: SessionStatus) -> str:
        return session.person_key if (session := self._session(status)) else ""

    def _session(self, status: SessionStatus) -> Session | None:
        file = self._files.get(status.session_id)
        return Session(file.parent, file.stem) if file else None

    def design(self, status: SessionStatus) -> Design | None:
        return self._facts(status)[0]

    def planned_delay(self, status: SessionStatus) -> float | None:
        return self._facts(status)[1]

    def _facts(self, status: SessionStatus) -> tuple[Design, float] | tuple[None, None]:
        """Headers are large, so one is read for all the sessions that are known to share a design."""
        key = status.design if is_complete(status.design) else status.session_id
        if key not in self._read and (header := self.header(status)):
            self._read[key] = Design.recorded(header, self._settings), header.planned_delay
        return self._read.get(key, (None, None))
