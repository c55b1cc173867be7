"""Putting a new set in an old one's place, without losing anything that cannot be made again."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ..common.errors import FacespaceError, listing, suggest
from ..data.recording.session import sessions_using
from ..data.text_tables import TABLE_SUFFIXES
from ..protocols.study import Study
from .faceset import CREDIT_FILE, EYES_FILE, FORMAT_FILE, MANIFEST_FILE, NOTES_FILE, FaceSet


def is_plain_name(name: str) -> bool:
    """Whether it can name a file or a folder that is not hidden, on any system."""
    return bool(name.strip()) and not name.startswith(".") and not set(name) & set('/\\:*?"<>|')


def set_names(study: Study) -> list[str]:
    return [path.parent.name for path in sorted(study.stimuli.glob(f"[!.]*/{MANIFEST_FILE}"))]


def set_folder(study: Study, name: str, existing: bool = False) -> Path:
    if not is_plain_name(name):
        raise FacespaceError(f"'{name}' cannot name a face set. Use a plain name, such as faces-1994.")
    if existing and not (study.stimuli / name).is_dir():
        raise FacespaceError(f"{study.stimuli} has no set '{name}'. {suggest(name, set_names(study))}")
    return study.stimuli / name


def why_protected(study: Study, name: str, photographs: bool = False) -> str | None:
    """Sessions may have used the set, or it may hold something that the new one does not make again."""
    folder = set_folder(study, name)
    if sessions := sessions_using(study.data, name):
        return f"has been used by {listing((session.name for session in sessions), 3)}"
    if not any(folder.glob("*")):
        return None
    if not (folder / FORMAT_FILE).is_file():
        return "was not made by 'facespace stimuli'"
    tables = {file.name for file in folder.glob("[!.~]*") if file.suffix.lower() in TABLE_SUFFIXES}
    if added := sorted(tables - {MANIFEST_FILE, NOTES_FILE, EYES_FILE, CREDIT_FILE}):
        return f"holds {listing(added, 3)}, which 'facespace stimuli' did not make"
    return "holds prepared photographs" if photographs and not FaceSet.load(folder).generated else None


def refuse_to_replace(study: Study, name: str, with_generated: bool = False) -> None:
    if why := why_protected(study, name, photographs=with_generated):
        other = "" if with_generated else "give the new set another --name, or "
        raise FacespaceError(
            f"{study.stimuli / name} {why}, so it stays as it is. To go on, {other}add --replace, which "
            f"keeps the old set as {name}-old-N. Do not change faces in the middle of a sample."
        )


@contextmanager
def replacing(folder: Path, keep_old: bool = False) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` if the block ends well."""
    # Not mkdtemp: on Windows it retries for ever where access is denied, and keeps other accounts out.
    work = folder.with_name(f".preparing-{secrets.token_hex(4)}")
    new, old = work / "new", work / "old"
    if keep_old:
        old = next(
            path for n in count(1) if not (path := folder.with_name(f"{folder.name}-old-{n}")).exists()
        )
    try:
        new.mkdir(parents=True)
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    except OSError as error:
        raise FacespaceError(
            f"{folder}: cannot be written ({error.strerror}). Close programs that use it, and check that the "
            "study's folder has space and may be written to."
        ) from error
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(work, ignore_errors=True)
