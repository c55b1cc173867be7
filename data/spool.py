"""The local copies of running sessions, and their way home to the study folder."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from platformdirs import user_state_path

from . import durable
from .sessions import Session


def spool_folder(home: Path) -> Path:
    """Where this computer keeps its copies of the sessions in one folder of a study."""
    root = os.environ.get("FACESPACE_SPOOL") or user_state_path("facespace", appauthor=False)
    return Path(root) / sha256(os.fsencode(home)).hexdigest()[:16]


def copy_to(session: Session, trials: bytes, events: Iterable[bytes]) -> None:
    # Trials first, so that no copy has an `end` without every row.
    durable.extend(session.file(".csv"), trials)
    durable.add_lines(session.file(".jsonl"), events)


def bring_home(session: Session) -> None:
    """Give the study folder what only this computer has of a session that the caller holds."""
    local = Session(spool_folder(session.folder), session.id)
    if not local.file(".csv").exists():
        return
    trials, events, at_home = (
        durable.whole_lines(file.read_bytes()) if file.exists() else b""
        for file in (local.file(".csv"), local.file(".jsonl"), session.file(".csv"))
    )
    try:
        if not at_home.startswith(trials):
            durable.extend(session.file(".csv"), trials)
    except durable.DivergedError:  # it was resumed in another booth meanwhile: keep both
        durable.create(session.file(f" (kept locally {sha256(trials).hexdigest()[:6]}).csv"), trials)
    else:
        durable.add_lines(session.file(".jsonl"), events.splitlines(keepends=True))
    discard(local)


def discard(local: Session) -> None:
    for suffix in (".jsonl", ".csv"):
        local.file(suffix).unlink(missing_ok=True)
