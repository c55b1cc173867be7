"""A folder on this computer that stands in for a vanished study, so that a person's visit can go on.

It holds that person's sessions alone, which is all that their next session depends on.
"""

import secrets
import shutil
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ...protocols.study import Study
from ..columns import Kind
from . import safe_writes
from .local_backup import backups, belongs_elsewhere, discard, mark_origin, restore, spool
from .session import Session, event_line, holding, lock, sessions_in

_STAND_INS = "stand-ins"


def files_of(sessions: Iterable[Session]) -> dict[str, bytes]:
    """By name. They are read while the study folder is still there."""
    files = (session.file(suffix) for session in sessions for suffix in (".json", ".csv", ".jsonl"))
    return {file.name: content for file in files if (content := safe_writes.read_if_there(file))}


@contextmanager
def standing_in(study: Study, kind: Kind, files: Mapping[str, bytes]) -> Iterator[Study]:
    stand_in = Study(spool() / _STAND_INS / secrets.token_hex(4), study.settings)
    with holding(lock(stand_in.root, "visit"), timeout=0):
        mark_origin(folder := stand_in.data / kind, study.data / kind)
        for name, content in files.items():
            safe_writes.create(folder / name, content)
        for backup in (backup for backup in backups() if f"{backup.id}.json" in files):
            restore(backup, Session(folder, backup.id))
        yield stand_in


def stand_in_folders(kind: str) -> list[Path]:
    return [*spool().glob(f"{_STAND_INS}/*/data/{kind}")]


def hand_back(folder: Path, withdrawn: Container[str]) -> None:
    """Give a study's folder of sessions what stood in for it, unless the person has withdrawn since."""
    for local in stand_in_folders(folder.name):
        root, copies = local.parents[1], sessions_in(local)
        with suppress(OSError):  # the visit is still running, or a file is open. The next try will do
            with holding(lock(root, "visit"), timeout=0):
                is_spent = (
                    _discard(copies) if any(c.id in withdrawn for c in copies) else _give(copies, folder)
                )
            if is_spent:
                shutil.rmtree(root)


def _discard(copies: list[Session]) -> bool:
    for backup in backups():
        if any(backup.id == copy.id for copy in copies):
            discard(backup)
    return True


def _give(copies: list[Session], folder: Path) -> bool:
    """Whether the copies are needed no more. A study is known by holding one of their sessions."""
    pairs = [(copy, Session(folder, copy.id)) for copy in copies]
    known = [(copy, session) for copy, session in pairs if session.file(".json").exists()]
    if not known or any(belongs_elsewhere(*pair) for pair in known):
        return False
    restored, missed = [], _missed_corrections(known)
    for copy, session in pairs:
        with holding(lock(folder, session.id), timeout=0):
            if (copy, session) not in known and copy.file(".json").exists():
                safe_writes.add_lines(session.file(".jsonl"), missed)
                safe_writes.create(session.file(".json"), copy.file(".json").read_bytes())
            restored.append(restore(copy, session))
    return all(restored)


def _missed_corrections(known: list[tuple[Session, Session]]) -> list[bytes]:
    """Those that another computer made to the visit meanwhile, which hold for its later sessions too."""
    copy, session = max(known, key=lambda pair: [str(event.get("time")) for event in pair[0].events[-1:]])
    missed = (each for each in session.events if each["event"] == "correction" and each not in copy.events)
    return [event_line(**event) for event in missed]
