"""Random codes in place of IDs that could identify someone, and the one table that links the two."""

import secrets
from pathlib import Path

import pandas as pd

from ..recording.safe_writes import create
from ..tables import read_table, refuse, table_bytes, whole
from ..text_tables import whole_number
from .cells import blank

_LETTERS = "bcdfghjkmnpqrstvwxz"  # no spreadsheet takes these for a number or a date
_COLUMNS = ["participant", "original_id"]


def _spelt(original: str) -> str:
    return whole_number(original).casefold()


class Codes:
    def __init__(self, path: Path) -> None:
        self._path = path
        empty = pd.DataFrame(columns=_COLUMNS, dtype=str)
        self._table = whole(read_table(path, _COLUMNS)) if path.exists() else empty
        ids, codes = self._table["original_id"].map(_spelt), self._table["participant"]
        refuse(self._table, "participant", codes == "", "is blank. Put its code back")
        refuse(self._table, "original_id", ids.duplicated() & (ids != ""), "is there twice. Keep one")
        self._known: dict[str, str] = dict(zip(ids, codes, strict=True))
        self._new: list[tuple[str, str]] = []

    def of(self, ids: pd.Series) -> pd.Series:
        """A person has one code, however often and from whichever file they are imported."""
        return ids.map({each: self._code(each) for each in ids[~blank(ids)].unique()}).astype(str).fillna("")

    def save(self) -> None:
        if self._new:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            create(
                self._path, table_bytes(pd.concat([self._table, pd.DataFrame(self._new, columns=_COLUMNS)]))
            )

    def _code(self, original: str) -> str:
        if _spelt(original) not in self._known:
            code = self._known[_spelt(original)] = "".join(secrets.choice(_LETTERS) for _ in range(10))
            self._new.append((code, original))
        return self._known[_spelt(original)]
