"""Folders of results. Each lists what was written there, so that stale results go and nothing else does."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ..common.errors import FacespaceError

MARK = ".facespace-output"
DESCRIPTION = "description.html"
_WORK = ".facespace-replacing"


def written_in(folder: Path) -> list[str]:
    mark = folder / MARK
    names = mark.read_text(encoding="utf-8").splitlines() if mark.is_file() else []
    return [name for name in names if name and (folder / name).resolve().is_relative_to(folder.resolve())]


def replace_output(folder: Path, files: Mapping[str, bytes]) -> None:
    """The earlier files stay until all the new ones can take their place."""
    earlier = written_in(folder)
    if earlier and not files.keys() & earlier:
        raise FacespaceError(
            f"{folder} holds other output of facespace, such as {earlier[-1]}. Choose another folder."
        )
    for name in files.keys() - set(earlier):
        if (folder / name).exists():
            raise FacespaceError(
                f"{folder / name} was not written by facespace. Move it, or choose another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)
    work = folder / _WORK
    shutil.rmtree(work, ignore_errors=True)
    moves = [(folder / name, work / "old" / name) for name in earlier if (folder / name).exists()]
    moves += [(work / "new" / name, folder / name) for name in files]
    try:
        for name, content in files.items():
            (work / "new" / name).parent.mkdir(parents=True, exist_ok=True)
            (work / "new" / name).write_bytes(content)
        _list(folder, {*earlier, *files})  # both for now, in case of a crash
        _move_all_or_none(moves)
    except OSError as error:
        raise FacespaceError(
            f"{error.filename or folder} cannot be replaced ({error.strerror}). Close any program that has "
            "it open, see that the disk has space, and try again. The earlier results are as they were."
        ) from error
    finally:
        shutil.rmtree(work, ignore_errors=True)
    _list(folder, files)
    _remove_empty_folders(folder, earlier)


def _list(folder: Path, names: Iterable[str]) -> None:
    (folder / MARK).write_text("\n".join(sorted(names)), encoding="utf-8")


def _move_all_or_none(moves: Iterable[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


def _remove_empty_folders(folder: Path, names: Iterable[str]) -> None:
    for parent in (parent for name in names for parent in Path(name).parents[:-1]):
        with suppress(OSError):  # it has other files
            (folder / parent).rmdir()


def remove_outputs(study_root: Path) -> list[Path]:
    """Delete every report and export in a study's folder. Gives the files that would not go."""
    stuck = []
    for folder in [mark.parent for mark in study_root.rglob(MARK)]:
        names = written_in(folder)
        # The reviews of face sets and the study's description hold nobody's answers.
        if not (folder.is_relative_to(study_root / "stimuli") or DESCRIPTION in names):
            left = delete(folder / name for name in names)
            shutil.rmtree(folder / _WORK, ignore_errors=True)
            _list(folder, (file.relative_to(folder).as_posix() for file in left))
            _remove_empty_folders(folder, names)
            stuck += left
    return stuck


def delete(files: Iterable[Path]) -> list[Path]:
    """Gives the files that would not go, as one that is open in Excel will not."""
    stuck = []
    for file in files:
        try:
            file.unlink(missing_ok=True)
        except OSError:
            stuck.append(file)
    return stuck
