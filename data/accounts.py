"""An account of each session in a pile of files: who it is, and whether it is a copy or a clash."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from .files import Found
from .labels import as_a_spreadsheet_would
from .reading import TrialFile
from .registry import person
from .sessions import SESSION_ID, Event, corrections, read_events

_FACTS = ("session_id", "participant", "observer_group", "own_group", "protocol", "task", "kind")
_SETTING = ("stimuli", "stimuli_hash", "design")


@dataclass(eq=False)
class Account:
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
    rows: int = 0
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    scales: dict[str, str] = field(default_factory=dict)  # by question; blank where none is stated
    copies: list["Account"] = field(default_factory=list)
    stage: str = ""  # the step of the screening at which it was left out
    reason: str = ""

    @property
    def label(self) -> str:
        """With its folder, since booths' files may share a name."""
        return f"{self.file.parent.name}/{self.file.name}"

    def leave_out(self, stage: str, reason: str) -> None:
        if not self.reason:
            self.stage, self.reason = stage, reason


def grouped(accounts: Iterable[Account], key: Callable[[Account], Hashable]) -> list[list[Account]]:
    """The accounts still included, in groups."""
    groups: dict[Hashable, list[Account]] = {}
    for account in accounts:
        if not account.reason:
            groups.setdefault(key(account), []).append(account)
    return list(groups.values())


def session_accounts(trials: pd.DataFrame, files: list[TrialFile], found: Found) -> list[Account]:
    """An account for each session, in the order of their numbers, with corrections applied."""
    firsts = trials.loc[~trials["session"].duplicated(), ["session", "file", *_FACTS, *_SETTING]]
    sizes = np.bincount(trials["session"])
    accounts = []
    for number, position, *cells in zip(*(firsts[column].tolist() for column in firsts), strict=True):
        file = files[position]
        account = Account(
            file.path, file.sha256, number, *cells, rows=int(sizes[number]), notes=[*file.notes]
        )
        account.kind, account.protocol = account.kind or "real", account.protocol or account.task
        if recorded := SESSION_ID.fullmatch(account.session_id):  # a spreadsheet leaves this column alone
            if as_a_spreadsheet_would(account.participant) != as_a_spreadsheet_would(recorded["participant"]):
                account.notes.append(
                    f"the participant column says '{account.participant}'; session_id was followed"
                )
            account.participant = recorded["participant"]
        copies = map(read_events, found.events.get(account.session_id, ()))
        account.events = max(copies, key=len, default=[])
        for column, value in corrections(account.events).items():
            if getattr(account, column) != value:
                account.notes.append(f"{column} was corrected from {getattr(account, column)} to {value}")
                setattr(account, column, value)
        accounts.append(account)
    scales = trials[["session", "question", "scale_min", "scale_max"]].drop_duplicates()
    for number, question, low, high in zip(*(scales[column].tolist() for column in scales), strict=True):
        accounts[number].scales[question] = "" if np.isnan(low + high) else f"{low:g} to {high:g}"
    return accounts


def file_accounts(accounts: list[Account], files: list[TrialFile], found: Found) -> list[Account]:
    """An account for each file that gave no session."""
    with_sessions = {account.file for account in accounts}
    rest = [Account(path, stage="unreadable", reason=why) for path, why in found.unlisted.items()]
    rest += [
        Account(path, stage="not trial data", reason="not a CSV file or a workbook") for path in found.others
    ]
    for file in (file for file in files if file.path not in with_sessions):
        rest.append(account := Account(file.path, file.sha256))
        if file.problem:
            reason = file.problem.removeprefix(str(file.path)).lstrip(":, ")
            account.leave_out("not trial data" if file.foreign else "unreadable", reason)
        account.leave_out(*_why_no_trials(found.events.get(file.path.stem, [])))
    with_tables = {match[0] for file in files if (match := SESSION_ID.match(file.path.name))}
    companions = {name: files[0] for name, files in found.events.items()} | found.headers
    for name in companions.keys() - with_tables - {account.session_id for account in accounts}:
        rest.append(account := Account(companions[name]))
        account.leave_out(*_why_no_trials(found.events.get(name, []), has_table=False))
    for account in rest:
        if named := SESSION_ID.fullmatch(account.file.stem):
            account.participant, account.protocol = named["participant"], named["protocol"]
    return rest


def _why_no_trials(event_files: list[Path], has_table: bool = True) -> tuple[str, str]:
    happened = {event["event"] for file in event_files for event in read_events(file)}
    if "declined" in happened:
        return "declined", "the participant declined consent"
    if "end" in happened or not has_table:
        return "unreadable", "this session's trials are missing: look for its CSV"
    return "no trials", "it holds no trials"


def leave_out_withdrawn(accounts: list[Account], found: Found) -> None:
    entries = [entry for file in found.withdrawals for entry in read_events(file)]
    sessions = {session for entry in entries for session in entry["sessions"]}
    people = {(entry["kind"], person(entry["participant"])) for entry in entries}
    for account in accounts if entries else ():
        if account.session_id in sessions or (account.kind, person(account.participant)) in people:
            account.leave_out("withdrawn", "the participant has withdrawn: delete this copy")
