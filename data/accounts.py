"""An account of each session in a pile of files: who it is, and whether it is a copy or a clash."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from .cleaning import as_a_spreadsheet_would
from .files import Found
from .reading import TrialFile
from .registry import person
from .sessions import SESSION_ID, Event, corrections, read_events

_CONTENT = ["face", "left_face", "right_face", "question", "studied", "value", "said_old", "chosen_face"]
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
    stage: str = ""  # the step of the screening at which it was left out
    reason: str = ""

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
    return accounts


def file_accounts(accounts: list[Account], files: list[TrialFile], found: Found) -> list[Account]:
    """An account for each file that gave no session."""
    with_sessions = {account.file for account in accounts}
    rest = []
    for file in files:
        if file.path not in with_sessions:
            reason = file.problem.removeprefix(str(file.path)).lstrip(":, ") or "it holds no trials"
            stage = "not trial data" if file.foreign else "unreadable" if file.problem else "no trials"
            rest.append(Account(file.path, file.sha256, stage=stage, reason=reason))
    rest += [Account(path, stage="unreadable", reason=why) for path, why in found.unlisted.items()]
    rest += [
        Account(path, stage="not trial data", reason="not a CSV file or a workbook") for path in found.others
    ]
    tables = {match[0] for file in files if (match := SESSION_ID.match(file.path.name))}
    for session_id in found.headers.keys() - tables - {account.session_id for account in accounts}:
        rest.append(
            Account(found.headers[session_id], stage="no trials", reason="this session's CSV is missing")
        )
    return rest


def drop_repeated_rows(trials: pd.DataFrame, accounts: list[Account]) -> pd.DataFrame:
    """Count a trial pasted twice once, and leave out a session that has two versions of one trial."""
    session, trial = trials["session"].to_numpy(), trials["trial"].to_numpy()
    back = (np.diff(session) < 0) | ((np.diff(session) == 0) & (np.diff(trial) <= 0))
    if not back.any():
        return trials
    doubtful = trials[np.isin(session, session[1:][back]) & ~np.isnan(trial)]
    place = ["session", "phase", "block", "cycle", "trial", "question", "face_group"]
    again = doubtful.duplicated([*{*place, *_CONTENT, "rt"}])
    for number, count in doubtful.loc[again, "session"].value_counts().items():
        accounts[int(str(number))].rows -= count
        accounts[int(str(number))].notes.append(f"{count} repeated rows were counted once")
    clashes = doubtful[~again][doubtful[~again].duplicated(place)].drop_duplicates("session")
    for number, row, trial_number in clashes[["session", "row", "trial"]].itertuples(index=False):
        accounts[number].leave_out(
            "clash",
            f"row {row}: trial {trial_number:g} is there twice with different content. Is it two sessions?",
        )
    return trials.drop(again.index[again]).reset_index(drop=True)


def leave_out_withdrawn(accounts: list[Account], found: Found) -> None:
    entries = [entry for file in found.withdrawals for entry in read_events(file)]
    sessions = {session for entry in entries for session in entry["sessions"]}
    people = {(entry["kind"], person(entry["participant"])) for entry in entries}
    for account in accounts if entries else ():
        if account.session_id in sessions or (account.kind, person(account.participant)) in people:
            account.leave_out("withdrawn", "the participant has withdrawn: delete this copy")


def leave_out_copies(trials: pd.DataFrame, accounts: list[Account]) -> None:
    """Keep the fullest copy of each session. Different sessions under one ID are all left out."""
    by_session = [same for same in grouped(accounts, lambda a: a.session_id or a.number) if len(same) > 1]
    by_person = [same for same in grouped(accounts, _who) if len(same) > 1]
    if not by_session and not by_person:
        return
    order = np.argsort(trials["session"].to_numpy(), kind="stable")
    bounds = np.concatenate([[0], np.bincount(trials["session"]).cumsum()])
    hashes = pd.util.hash_pandas_object(trials[_CONTENT], index=False).to_numpy()[order]

    def content(account: Account) -> Counter[int]:
        return Counter(hashes[bounds[account.number] : bounds[account.number + 1]].tolist())

    for same in (part for group in by_session + by_person for part in _one_person(group)):
        same = sorted(
            (a for a in same if not a.reason), key=lambda a: (-a.rows, -len(a.session_id), len(str(a.file)))
        )
        kept: list[Account] = []
        for account in same:
            original = next(
                (
                    k
                    for k in kept
                    if account.session_id in (k.session_id, "") and content(account) <= content(k)
                ),
                None,
            )
            if original:
                account.leave_out("copy", f"a copy of {original.file.name}")
            else:
                kept.append(account)
        for account in kept if len(kept) > 1 else ():
            other = next(other for other in kept if other is not account)
            twins = account.session_id and account.session_id == other.session_id
            what = "a copy of this session with other answers" if twins else "another session under this ID"
            account.leave_out("clash", f"{other.file.name} is {what}. Remove, correct or exclude one of them")


def _who(account: Account) -> Hashable:
    return account.kind, account.protocol, account.task, person(as_a_spreadsheet_would(account.participant))


def _one_person(same: list[Account]) -> list[list[Account]]:
    """A table that lists `7` and `007` side by side means two people."""
    spellings = {(account.file, account.participant) for account in same}
    apart = len(spellings) > len({file for file, _ in spellings})
    return grouped(same, lambda account: account.participant) if apart else [same]
