"""The columns that an import left behind although they look like factors, listed beside its tables."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ..formats.headers import fold
from ..recording.safe_writes import create, read_if_there

NOT_IMPORTED = "not-imported.txt"
_HEADING = "# These columns look like factors, and were not imported. Delete the line of any that is not one."


def not_imported(folder: Path) -> list[str]:
    lines = read_if_there(folder / NOT_IMPORTED).decode("utf-8-sig", "replace").splitlines()
    return [line.strip() for line in lines if line.strip() not in ("", _HEADING)]


def note_not_imported(folder: Path, dropped: Iterable[str], imported: Collection[str]) -> None:
    """What an earlier import dropped stays listed, unless it is among the columns `imported` now."""
    earlier = (name for name in not_imported(folder) if fold(name) not in {*map(fold, imported)})
    if names := dict.fromkeys([*earlier, *(" ".join(name.split()) for name in dropped)]):
        create(folder / NOT_IMPORTED, "\n".join([_HEADING, *names, ""]).encode(), sync=False)
    else:
        (folder / NOT_IMPORTED).unlink(missing_ok=True)
