"""The status of each session in a batch of files: who it is, and why it is left out, if it is."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import counted
from ..formats.unread import advice_on
from ..identifiers import person, without_zeros
from ..recording.ledgers import read_ledger
from ..recording.session import SESSION_ID, Event, corrections, merged_events, read_events
from .find_files import Found
from .read_trials import TrialFile

_FACTS = ("session_id", "participant", "observer_group", "own_group", "protocol", "task", "kind")
_SETTING = ("stimuli", "stimuli_hash", "design", "site", "visit")


class Exclusion(Enum):
    """Why a session is left out, in the order in which the flow of sessions shows them."""

    NOT_TRIAL_DATA = "Not trial data"
    NO_TRIALS = "No trials"
    DECLINED = "Declined consent"
    UNREADABLE = "Unreadable, or with an impossible value"
    COPY = "Copies"
    KIND = "Of another kind (real, pilot or simulated)"
    PROTOCOL = "Of a protocol that was not asked for"
    WITHDRAWN = "Withdrawn"
    CLASH = "Different sessions under one ID"
    DESIGN = "Of a design that was tried earlier"
    UNFINISHED = "Unfinished"
    DELAY = "Tested too long after learning"
    MANUAL = "Excluded in study.yaml"
    QUALITY = "Excluded by a quality check"

    @property
    def phrase(self) -> str:
        """For the middle of a sentence."""
        return self.value[0].lower() + self.value[1:]


@dataclass(eq=False)
class SessionStatus:
    """One session in one file, or a file that gave none. It is included while it has no `reason`."""

    file: Path
    sha256: str = ""
    number: int = -1  # its `session` among the trials
    session_id: str = ""
    participant: str = ""
    observer_group: str = ""
    own_group: str = ""
    protocol: str = ""
    task: str = ""
    kind: str = ""
    stimuli: str = ""
    stimuli_hash: str = ""
    design: str = ""
    site: str = ""
    visit: str = ""  # the one in which it began
    rows: int = 0
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    scales: dict[str, str] = field(default_factory=dict)  # by question; blank where none is stated
    copies: list["SessionStatus"] = field(default_factory=list)
    sample: str = ""  # the name under which it is analysed: its protocol's, unless that is split or pooled
    # Where its sample compares a person's sessions: its level of that factor, and all the levels in order.
    levels: dict[str, str] = field(default_factory=dict)
    level_order: dict[str, tuple[str, ...]] = field(default_factory=dict)
    delay: float = np.nan  # seconds from the end of learning to the test, as measured
    exclusion: Exclusion | None = None
    reason: str = ""

    @property
    def label(self) -> str:
        """With its folder, since booths' files may share a name."""
        return f"{self.file.parent.name}/{self.file.name}"

    @property
    def began(self) -> str:
        """The time of its first event, as text that sorts. It is blank where there is none."""
        return str(self.events[0].get("time")) if self.events else ""

    @property
    def place(self) -> tuple[str, ...]:
        """No two sessions of one sample have the same."""
        return self.participant, *(self.levels[factor] for factor in sorted(self.levels))

    def leave_out(self, exclusion: Exclusion, reason: str) -> None:
        if not self.reason:
            self.exclusion, self.reason = exclusion, reason


def grouped(
    statuses: Iterable[SessionStatus], key: Callable[[SessionStatus], Hashable]
) -> list[list[SessionStatus]]:
    """The statuses still included, in groups."""
    groups: dict[Hashable, list[SessionStatus]] = {}
    for status in statuses:
        if not status.reason:
            groups.setdefault(key(status), []).append(status)
    return list(groups.values())


def session_statuses(trials: pd.DataFrame, files: list[TrialFile], found: Found) -> list[SessionStatus]:
    """A status for each session, in the order of their numbers, with corrections applied."""
    firsts = trials.loc[~trials["session"].duplicated(), ["session", "file", *_FACTS, *_SETTING]]
    sizes = np.bincount(trials["session"])
    statuses = []
    for number, position, *cells in zip(*(firsts[column].tolist() for column in firsts), strict=True):
        file = files[position]
        status = SessionStatus(
            file.path, file.sha256, number, *cells, rows=int(sizes[number]), notes=[*file.notes]
        )
        status.kind, status.protocol = status.kind or "real", status.protocol or status.task
        if recorded := SESSION_ID.fullmatch(status.session_id):  # a spreadsheet leaves this column alone
            if without_zeros(status.participant) != without_zeros(recorded["participant"]):
                status.notes.append(
                    f"the participant column says '{status.participant}'; session_id was followed"
                )
            status.participant = recorded["participant"]
        status.events = merged_events(found.events.get(status.session_id, ()))
        for column, value in corrections(status.events).items():
            if getattr(status, column) != value:
                status.notes.append(f"{column} was corrected from {getattr(status, column)} to {value}")
                setattr(status, column, value)
        if notes := sum(event["event"] == "note" for event in status.events):  # their words may name people
            status.notes.append(f"the lab added {counted(notes, 'note')}, which 'facespace status' shows")
        statuses.append(status)
    scales = trials[["session", "question", "scale_min", "scale_max"]].drop_duplicates()
    for number, question, low, high in zip(*(scales[column].tolist() for column in scales), strict=True):
        statuses[number].scales[question] = "" if np.isnan(low + high) else f"{low:g} to {high:g}"
    return statuses


def file_statuses(statuses: list[SessionStatus], files: list[TrialFile], found: Found) -> list[SessionStatus]:
    """A status for each file that gave no session."""
    with_sessions = {status.file for status in statuses}
    rest = [
        SessionStatus(path, exclusion=Exclusion.UNREADABLE, reason=why)
        for path, why in found.unlisted.items()
    ]
    rest += [
        SessionStatus(
            path,
            exclusion=Exclusion.NOT_TRIAL_DATA,
            reason=advice_on(path) or "not a table that analyze reads. Try facespace import",
        )
        for path in found.others
    ]
    for file in (file for file in files if file.path not in with_sessions):
        rest.append(status := SessionStatus(file.path, file.sha256))
        if file.problem:
            reason = file.problem.removeprefix(str(file.path)).lstrip(":, ")
            status.leave_out(Exclusion.NOT_TRIAL_DATA if file.foreign else Exclusion.UNREADABLE, reason)
        status.leave_out(*_why_no_trials(found.events.get(file.path.stem, [])))
    with_tables = {match[0] for file in files if (match := SESSION_ID.match(file.path.name))}
    companions = {name: files[0] for name, files in found.events.items()} | found.headers
    for name in companions.keys() - with_tables - {status.session_id for status in statuses}:
        rest.append(status := SessionStatus(companions[name]))
        status.leave_out(*_why_no_trials(found.events.get(name, []), has_table=False))
    for status in rest:
        if named := SESSION_ID.fullmatch(status.file.stem):
            status.participant, status.protocol = named["participant"], named["protocol"]
    return rest


def _why_no_trials(event_files: list[Path], has_table: bool = True) -> tuple[Exclusion, str]:
    happened = {event["event"] for file in event_files for event in read_events(file)}
    if "declined" in happened:
        return Exclusion.DECLINED, "the participant declined consent"
    if "end" in happened or not has_table:
        return Exclusion.UNREADABLE, "this session's trials are missing: look for its CSV"
    return Exclusion.NO_TRIALS, "it holds no trials"


def leave_out_withdrawn(statuses: list[SessionStatus], found: Found) -> None:
    entries = read_ledger(found.withdrawals, "withdrawn")
    ids = {(entry["kind"], person(entry["participant"])) for entry in entries if not entry.get("shared_id")}
    for status in statuses if entries else ():
        if any(is_withdrawn(status, entry) for entry in entries):
            status.leave_out(Exclusion.WITHDRAWN, "the participant has withdrawn: delete their rows")
        elif (status.kind, person(status.participant)) in ids:
            status.leave_out(
                Exclusion.WITHDRAWN,
                "someone with this ID has withdrawn, but not this session. If it is theirs, withdraw it too "
                "(--session). If it is another person's, correct its ID",
            )


def is_withdrawn(status: SessionStatus, entry: Event) -> bool:
    tables = (name for name, participant in entry.get("tables", ()) if participant == status.participant)
    in_table = any(status.file.as_posix().endswith(f"/{name}") for name in tables)
    return status.session_id in entry["sessions"] or (in_table and not status.session_id)
