"""A recorded session: its header (JSON), its trials (CSV) and its events (JSON Lines)."""

import json
import re
from bisect import insort
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from ...common.errors import FacespaceError
from ...protocols.tasks import task_named
from ...protocols.tasks.base import Protocol
from ...protocols.tasks.declaration import Row
from ..columns import KINDS, Kind
from .safe_writes import read_if_there

FORMAT_VERSION = 3
SESSION_ID = re.compile(r"(?P<participant>[^~]+)~(?P<protocol>.+)~[0-9a-f]{8}")

Event = dict[str, Any]
State = Literal["running", "finished", "waiting", "interrupted", "abandoned", "declined", "damaged"]
_NEEDED = {
    "answer": {"item", "response", "label"},
    "note": {"text"},
    "visit": {"visit", "hours", "timing"},
    "withdrawn": {"participant", "kind", "sessions"},
    "amendment": {"time", "protocol", "reason", "changes", "sessions", "design"},
}


class ShownImage(NamedTuple):
    face: str
    expression: str
    group: str
    sha256: str


class Summary(BaseModel, frozen=True, defer_build=True):
    """The part of a header that an overview needs, which is quick to read and small to keep."""

    format_version: int = FORMAT_VERSION
    observer_group: str
    slot: int
    cells: int  # the conditions of one counterbalanced round
    started: datetime
    design: str
    stimuli_hash: str
    planned_trials: int
    person_key: str = ""  # the same in all of one person's sessions, and blank in format 1
    # Formats 1 and 2 lack these.
    site: str = ""
    visit: str = ""  # the one in which it began
    waits_for: str = ""  # the visit that has its test, if it stops after the faces are learned
    turn: int = 0  # how many sessions of this protocol the person had before


class Header(Summary, frozen=True):
    """All that is known before the first trial. It is written once."""

    session_id: str
    kind: Kind
    participant: str
    own_group: str
    face_groups: tuple[str, ...]
    protocol_name: str
    protocol: dict[str, Any]
    seed: int
    generated_faces: bool
    software: dict[str, str]
    display: dict[str, Any]
    simulation: dict[str, Any] | None = None
    stimulus_hashes: dict[str, dict[str, str]]  # by expression, then by face
    plan: list[Row]
    # Format 1 lacks these two.
    study_seed: int | None = None
    design_images: list[ShownImage] | None = None  # those that the design shows to anyone, practice aside
    schedule: str = ""  # the visits up to the protocol's end, which are part of its design
    longest_wait: float | None = None  # the seconds that they allow before the test, if they set a limit

    @cached_property
    def settings(self) -> Protocol:
        """The protocol as it was when the session began."""
        return task_named(self.protocol["task"]).protocol.model_validate(self.protocol)

    @property
    def planned_delay(self) -> float:
        """The most seconds that are planned from the end of learning to the test, at any level."""
        wait = (inf if self.longest_wait is None else self.longest_wait) if self.waits_for else 0
        return max(wait, *(settings.planned_delay for settings in self.settings.in_every_cell()))


H = TypeVar("H", bound=Summary)


def now() -> datetime:
    return datetime.now().astimezone()


def event_line(event: str, **details: Any) -> bytes:
    entry = {"time": now().isoformat(), "event": event, **details}
    return json.dumps(entry, ensure_ascii=False).encode() + b"\n"


def read_events(file: Path) -> list[Event]:
    """The events in a file, less any line that is half written or damaged."""
    events = []
    for line in read_if_there(file).splitlines():
        with suppress(ValueError, RecursionError):
            events.append(json.loads(line))
    events = [event for event in events if isinstance(event, dict) and isinstance(event.get("event"), str)]
    return [event for event in events if event.keys() >= _NEEDED.get(event["event"], set())]


def merged_events(files: Iterable[Path]) -> list[Event]:
    """Each event of any copy of a file, once. Those that the fullest copy lacks are put in by their time."""
    fullest, *others = sorted(map(read_events, files), key=len, reverse=True) or [[]]
    for event in (event for copy in others for event in copy if event not in fullest):
        insort(fullest, event, key=lambda each: str(each.get("time")))
    return fullest


def corrections(events: list[Event]) -> dict[str, str]:
    """The values that corrections have replaced, by column."""
    columns = ("participant", "observer_group", "own_group")
    mended = [event for event in events if event["event"] == "correction"]
    return {column: event[column] for event in mended for column in columns if column in event}


def is_waiting(events: list[Event]) -> bool:
    """Whether a session has stopped as planned, and has been neither taken up nor given up since."""
    turns = [
        event["event"] for event in events if event["event"] in ("waiting", "resume", "end", "abandoned")
    ]
    return turns[-1:] == ["waiting"]


def count_rows(trials: bytes) -> int:
    return max(trials.count(b"\n") - 1, 0)


@contextmanager
def holding(file_lock: BaseFileLock, timeout: float) -> Iterator[None]:
    file_lock.acquire(timeout, poll_interval=0.01)
    try:
        yield
    finally:
        with suppress(OSError):  # a share that has gone took its locks with it
            file_lock.release()


def lock(folder: Path, name: str) -> BaseFileLock:
    """A lock that the system frees when its holder dies, and that holds across a network share."""
    return FileLock(folder / ".locks" / f"{name}.lock", thread_local=False)


@dataclass(frozen=True)
class Session:
    """A session as it stood on disk when first looked at."""

    folder: Path
    id: str
    renamed: Mapping[str, str] = field(default_factory=dict, compare=False)  # groups, as in study.yaml

    def file(self, suffix: str) -> Path:
        return self.folder / f"{self.id}{suffix}"

    @cached_property
    def header(self) -> Header:
        return self._read(Header)

    @cached_property
    def summary(self) -> Summary:
        return self._read(Summary)

    def _read(self, model: type[H]) -> H:
        file = self.file(".json")
        try:
            header = model.model_validate_json(file.read_bytes())
        except (OSError, ValidationError) as error:
            raise FacespaceError(
                f"{file} is missing or damaged, so the session cannot be resumed until it is restored from a "
                "backup. Its trials are safe in the CSV, which can still be analysed."
            ) from error
        if header.format_version > FORMAT_VERSION:
            raise FacespaceError(f"{file} comes from a later facespace. Upgrade this one.")
        return header

    @cached_property
    def events(self) -> list[Event]:
        return read_events(self.file(".jsonl"))

    @cached_property
    def _named(self) -> dict[str, str]:
        # The name, unlike the header, is still there when a file is damaged.
        match = SESSION_ID.fullmatch(self.id)
        return match.groupdict() if match else {}

    @property
    def participant(self) -> str:
        return corrections(self.events).get("participant") or self._named.get("participant", "")

    @property
    def protocol(self) -> str:
        return self._named.get("protocol", "")

    @property
    def observer_group(self) -> str:
        recorded = "" if self.state == "damaged" else self.summary.observer_group
        group = corrections(self.events).get("observer_group", recorded)
        return self.renamed.get(group, group)

    @property
    def person_key(self) -> str:
        corrected = [event["person_key"] for event in self.events if "person_key" in event]
        return corrected[-1] if corrected else self._summarised("person_key")

    def _summarised(self, name: str) -> Any:
        return Summary.model_fields[name].default if self.state == "damaged" else getattr(self.summary, name)

    @property
    def site(self) -> str:
        return self._summarised("site")

    @property
    def visit(self) -> str:
        return self._summarised("visit")

    @property
    def waits_for(self) -> str:
        return self._summarised("waits_for")

    @property
    def turn(self) -> int:
        return self._summarised("turn")

    def has(self, event: str) -> bool:
        return any(each["event"] == event for each in self.events)

    @property
    def is_waiting(self) -> bool:
        return is_waiting(self.events)

    @property
    def trials_done(self) -> int:
        return count_rows(read_if_there(self.file(".csv")))

    @cached_property
    def state(self) -> State:
        try:
            _ = self.summary
        except FacespaceError:
            return "damaged"
        happened = {event["event"] for event in self.events}
        if "declined" in happened:
            return "declined"
        if "end" in happened:
            return "finished"
        if "abandoned" in happened:
            return "abandoned"
        return "running" if self._is_held() else "waiting" if self.is_waiting else "interrupted"

    @property
    def holds_slot(self) -> bool:
        if self.state == "abandoned":  # with every trial done, it is analysed all the same
            return self.trials_done == self.summary.planned_trials
        return self.state in ("running", "waiting", "interrupted", "finished")

    def _is_held(self) -> bool:
        try:
            with holding(lock(self.folder, self.id), timeout=0):
                return False
        except OSError as error:  # on a read-only copy nothing can be running
            return isinstance(error, Timeout)

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Take the session for this process alone."""
        with ExitStack() as held:
            try:  # an overview elsewhere holds it for a moment
                held.enter_context(holding(lock(self.folder, self.id), timeout=1))
            except Timeout as error:
                raise FacespaceError(
                    f"{self.participant}'s {self.protocol} session is running now."
                ) from error
            yield


def sessions_in(folder: Path, renamed: Mapping[str, str] | None = None) -> list[Session]:
    files = (file for file in folder.glob("[!.]*") if file.suffix in (".json", ".csv"))
    return [
        Session(folder, name, renamed or {})
        for name in sorted({f.stem for f in files if SESSION_ID.fullmatch(f.stem)})
    ]


def sessions_using(data_folder: Path, set_name: str) -> list[Path]:
    """The real and pilot sessions that showed a face set, or may have."""
    sessions = (s for kind in KINDS if kind != "simulated" for s in sessions_in(data_folder / kind))
    return [
        session.file(".csv")
        for session in sessions
        if session.state == "damaged" or session.header.protocol["stimuli"].casefold() == set_name.casefold()
    ]
