"""Files as text, whichever way an editor or a spreadsheet saved them."""

import logging
import secrets
from pathlib import Path

from .errors import FacespaceError


def read_bytes(path: Path, megabytes: int) -> bytes:
    """A file's bytes, refused at once past the size limit."""
    try:
        if path.stat().st_size > megabytes * 2**20:
            raise FacespaceError(f"{path}: larger than the limit of {megabytes} MB. Split the file.")
        return path.read_bytes()
    except OSError as error:
        raise FacespaceError(f"{path}: cannot be read ({error.strerror}).") from error


def decode(raw: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # it complains of files that are not text at all
    return UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def replace_text(path: Path, text: str) -> None:
    """In one step, so that another booth never reads half a file."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
