"""What the sessions' JSON files say, where they came along: the protocol as run, and its design."""

from contextlib import suppress
from typing import NamedTuple

from ...common.errors import FacespaceError
from ...data.loading.find_files import Found
from ...data.loading.inclusion import SessionStatus
from ...data.recording.design import Design, is_complete
from ...data.recording.session import Header, Session
from ...protocols.study import Study
from ...protocols.tasks.base import Protocol


class _Shared(NamedTuple):
    design: Design
    protocol: Protocol
    planned_delay: float


class Records:
    def __init__(self, found: Found, study: Study | None) -> None:
        self._files, self._settings = found.headers, study.settings if study else None
        self._read: dict[str, _Shared] = {}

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
        return shared.design if (shared := self._shared(status)) else None

    def protocol(self, status: SessionStatus) -> Protocol | None:
        """Only the settings that are part of the design are sure to be this session's own."""
        return shared.protocol if (shared := self._shared(status)) else None

    def planned_delay(self, status: SessionStatus) -> float | None:
        return shared.planned_delay if (shared := self._shared(status)) else None

    def key(self, status: SessionStatus) -> str:
        """The same for the sessions that are known to share a design."""
        return status.design if is_complete(status.design) else status.session_id

    def _shared(self, status: SessionStatus) -> _Shared | None:
        """Headers are large, so one is read for each design."""
        if (key := self.key(status)) not in self._read and (header := self.header(status)):
            design = Design.recorded(header, self._settings)
            self._read[key] = _Shared(design, header.settings, header.planned_delay)
        return self._read.get(key)
