"""The files under some paths, sorted into tables, their companions and the rest."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...common.errors import FacespaceError
from ..recording.ledgers import AMENDMENTS, WITHDRAWN, is_ledger
from ..recording.session import SESSION_ID
from ..results_folder import written_in
from ..text_tables import TABLE_SUFFIXES
from .not_imported import NOT_IMPORTED

_STUDY_PARTS = ("results", "stimuli", "protocols", "truth", "study.yaml", "observer.yaml")
_LITTER = ("thumbs.db", "desktop.ini", "__macosx", NOT_IMPORTED)


@dataclass
class Found:
    tables: list[Path] = field(default_factory=list)
    events: dict[str, list[Path]] = field(default_factory=dict)  # by session ID
    headers: dict[str, Path] = field(default_factory=dict)  # by session ID
    withdrawals: list[Path] = field(default_factory=list)
    amendments: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    unlisted: dict[Path, str] = field(default_factory=dict)  # folders that would not open, and why


def find_files(paths: Iterable[Path]) -> Found:
    found = Found()
    for file in sorted({file for path in paths for file in _files(path.resolve(), found)}, key=str):
        suffix, session = file.suffix.lower(), SESSION_ID.match(file.name)
        if suffix in TABLE_SUFFIXES:
            found.tables.append(file)
        elif session and suffix == ".jsonl":
            found.events.setdefault(session[0], []).append(file)
        elif session and suffix == ".json":
            found.headers[session[0]] = file
        elif is_ledger(file, WITHDRAWN):
            found.withdrawals.append(file)
        else:
            (found.amendments if is_ledger(file, AMENDMENTS) else found.others).append(file)
    return found


def _files(path: Path, found: Found) -> Iterator[Path]:
    if not path.exists():
        raise FacespaceError(f"{path}: no such file or folder.")
    if path.is_file():
        yield from [path] * (path.name != NOT_IMPORTED)  # as when the shell expands imported/*
        if SESSION_ID.fullmatch(path.stem):  # its design and corrections hold however the session was named
            yield from filter(Path.exists, map(path.with_suffix, (".json", ".jsonl")))
        return

    def note(error: OSError) -> None:
        found.unlisted[Path(error.filename)] = f"the folder cannot be read ({error.strerror})"

    seen = set()
    for folder, folders, files in os.walk(path, onerror=note, followlinks=True):
        here, skipped = Path(folder).resolve(), {*_LITTER, *(_STUDY_PARTS if "study.yaml" in files else ())}
        skipped |= {Path(name).parts[0].lower() for name in written_in(here)}
        if here in seen:  # a link back up the tree
            folders[:] = files = []
        seen.add(here)
        for names in folders, files:
            names[:] = [
                name for name in names if not name.startswith((".", "~$")) and name.lower() not in skipped
            ]
        yield from (here / name for name in files if not name.startswith("Open console."))
