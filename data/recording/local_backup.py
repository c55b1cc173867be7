"""This computer's backups of running sessions, which the study folder gets when it can be reached."""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from pathlib import Path

from platformdirs import user_state_path

from . import safe_writes
from .session import SESSION_ID, Session, count_rows, holding, lock, sessions_in

_ORIGIN = "origin"  # a file that says which folder the backups beside it were made for


def spool() -> Path:
    return Path(os.environ.get("FACESPACE_SPOOL") or user_state_path("facespace", appauthor=False))


def backup_folder(folder: Path) -> Path:
    """Where this computer keeps its backups of the sessions in one folder of a study."""
    return spool() / sha256(os.fsencode(folder)).hexdigest()[:16]


def backups() -> list[Session]:
    """Those of every study, since a study's folder may come back under another path."""
    return [backup for folder in spool().glob("*/") for backup in sessions_in(folder)]


def back_up(session: Session, trials: bytes, events: Iterable[bytes]) -> None:
    backup = Session(backup_folder(session.folder), session.id)
    if not (backup.folder / _ORIGIN).exists():
        mark_origin(backup.folder, session.folder)
    store(backup, trials, events)


def mark_origin(local: Path, folder: Path) -> None:
    """Make a local folder for copies of the sessions in a study's folder."""
    local.mkdir(parents=True, exist_ok=True)
    (local / _ORIGIN).write_bytes(os.fsencode(folder))


def store(session: Session, trials: bytes, events: Iterable[bytes]) -> None:
    """Give the session's files what they lack."""
    # Trials first, so that no copy has an `end` without every row.
    try:
        safe_writes.extend(session.file(".csv"), trials)
    except safe_writes.DivergedError:
        keep_both(session, trials)
    safe_writes.add_lines(session.file(".jsonl"), events)


def keep_both(session: Session, trials: bytes) -> None:
    """Where the CSV holds something else, as when a spreadsheet saved it or another booth resumed it.

    The version with more rows gets the session's name, and the other is kept beside it.
    """
    file = session.file(".csv")
    found = file.read_bytes()
    if found.startswith(trials):
        return
    ours_lead = count_rows(trials) >= count_rows(found)
    set_aside(session, found if ours_lead else trials)
    if ours_lead:
        safe_writes.create(file, trials)


def set_aside(session: Session, trials: bytes) -> None:
    safe_writes.create(session.file(f" (other version {sha256(trials).hexdigest()[:6]}).csv"), trials)


def recover_backup(session: Session) -> None:
    """Give the study folder what only this computer has of a session that the caller holds."""
    for backup in (backup for backup in backups() if backup.id == session.id):
        if restore(backup, session) and not belongs_elsewhere(backup, session):
            discard(backup)


def catch_up_with_copies(folder: Path) -> None:
    """After booths' folders are merged with "keep both", a session's renamed copy may have gone further."""
    for file in folder.glob("[!.]*.jsonl"):
        if (named := SESSION_ID.match(file.stem)) and named[0] != file.stem:
            session, copy = Session(folder, named[0]), Session(folder, file.stem)
            with suppress(OSError):
                if session.file(".json").exists() and any(each not in session.events for each in copy.events):
                    with holding(lock(folder, session.id), timeout=0):
                        restore(copy, session)


def restore(backup: Session, session: Session) -> bool:
    """Whether the session's folder is then seen to hold all of the backup."""
    trials, events = (
        safe_writes.whole_lines(safe_writes.read_if_there(backup.file(suffix)))
        for suffix in (".csv", ".jsonl")
    )
    store(session, trials, events.splitlines(keepends=True))
    if not _holds(session, trials):  # `store` compares only the ends of the files
        keep_both(session, trials)
    return _holds(session, trials)


def _holds(session: Session, trials: bytes) -> bool:
    versions = (file for file in session.folder.glob("*.csv") if file.name.startswith(session.id))
    return any(file.read_bytes().startswith(trials) for file in chain([session.file(".csv")], versions))


def belongs_elsewhere(backup: Session, session: Session) -> bool:
    """Whether the session's folder is only a copy of the one that the backup was made for."""
    origin = Path(os.fsdecode(safe_writes.read_if_there(backup.folder / _ORIGIN)))
    original = Session(origin, backup.id).file(".json")
    return os.path.exists(original) and not origin.samefile(session.folder)  # noqa: PTH110 (never raises)


def discard(backup: Session) -> None:
    for suffix in (".jsonl", ".csv"):
        backup.file(suffix).unlink(missing_ok=True)
