"""Which photograph shows whom: from a table, from patterns on the file names, or from both."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...common.errors import FacespaceError, listing, suggest
from ...data.formats.headers import fold
from ...data.identifiers import without_zeros
from ...data.tables import read_table, refuse, whole
from ...data.text_tables import MissingColumnsError
from .. import labels

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".heic")
OCCASIONS = ("view", "lighting", "day", "label")  # what else may tell a person's photographs apart
FIELDS = ("face", "group", "sex", "expression", "number", *OCCASIONS)
HEADINGS = {
    "group": ("group", "face_group", "ethnicity", "race", "face_eth"),
    "face": ("face", "face_id", "id", "identity", "model"),
    "sex": ("sex", "gender", "face_sex", "face_gender"),
    "file": ("file", "filename", "file_name", "image", "photo", "photograph"),
    "expression": ("expression", "emotion"),
    **{name: (name,) for name in OCCASIONS},
}

Fields = dict[str, str]


class Photographs:
    """The images in a folder and below it, named by their paths inside it."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise FacespaceError(f"{folder} is not a folder. Name the folder that holds the photographs.")
        self.folder = folder
        found = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
        shown = (path for path in found if not any(part.startswith((".", "__MACOSX")) for part in path.parts))
        self.files = sorted(path.as_posix() for path in shown)
        if not self.files:
            raise FacespaceError(f"{folder} holds no JPEG, PNG, TIFF or BMP images.")
        self._by_ending = defaultdict(list)
        for file in self.files:
            for parts in (self.full_name(file).split("/"), self.full_name(_bare(file)).split("/")):
                for start in range(len(parts)):
                    self._by_ending[_key("/".join(parts[start:]))].append(file)

    def full_name(self, file: str) -> str:
        """With the folder's own name, which may tell the group or the expression."""
        return unicodedata.normalize("NFC", f"{self.folder.resolve().name}/{file}")

    def named_in(self, table: pd.DataFrame) -> pd.Series:
        """The photograph that each row's `file` names, or blank. Folders and suffix may be left off."""
        fits = table["file"].str.replace("\\", "/").str.removeprefix("./").map(self._fitting)
        refuse(table, "file", fits.map(len) > 1, "fits several photographs. Add its folder and suffix")
        files = fits.map("".join)
        refuse(table, "file", files.duplicated() & (files != ""), "is listed twice. Keep one row")
        return files

    def _fitting(self, typed: str) -> list[str]:
        return [typed] if typed in self.files else self._by_ending.get(_key(typed), [])


def catalogue(
    photos: Photographs, table: Path | None, patterns: Sequence[str], groups: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """A row a photograph (file, face, group, sex, expression), and notes on what was passed over."""
    if table is None and not patterns:
        raise FacespaceError(
            "Say who is in each photograph: give --table with columns face, group and sex, "
            "or a --pattern such as '{group}/{face}'."
        )
    compiled = [compile_pattern(pattern) for pattern in patterns]
    named = {file: _from_name(photos.full_name(_bare(file)), compiled) for file in photos.files}
    known = {file: fields for file, fields in named.items() if fields is not None}
    notes = _passed_over("fit no --pattern", [file for file in named if file not in known])
    if table is not None:
        people = _read_people(table, groups_named=any("group" in each.groupindex for each in compiled))
        known, more = _from_table(known, people, photos)
        notes += more
    if not known:
        raise FacespaceError("\n".join([f"No photograph in {photos.folder} could be identified.", *notes]))
    rows = pd.DataFrame(
        {"file": file, "face": Path(photos.full_name(file)).stem, "group": "", "sex": ""}
        | {"expression": _expression_in(photos.full_name(file))}
        | fields
        for file, fields in known.items()
    )
    rows["face"], rows["group"] = labels.respell(rows["face"]), labels.respell(rows["group"], groups)
    rows["sex"], rows["expression"] = rows["sex"].map(labels.sex), rows["expression"].map(labels.expression)
    if rows.duplicated(["face", "expression"]).any():
        rows["expression"] = _full_labels(rows)
    rows = rows.drop(columns=list(OCCASIONS), errors="ignore")
    return rows.sort_values(["group", "face", "expression", "file"], ignore_index=True), notes


def _full_labels(rows: pd.DataFrame) -> list[str]:
    """Such as `smiling-left` or `day2`: the expression and all else that varies, less what is plain."""
    parts = [rows["expression"]]
    for name in (name for name in OCCASIONS if name in rows):
        values = rows[name].fillna("").str.casefold()
        if values.groupby(rows["face"]).nunique().max() > 1:
            parts.append(values.str.replace(r"^(?=\d+$)", name, regex=True))
    return [
        labels.expression("-".join(part for part in each if part not in ("", "neutral", "front", "frontal")))
        for each in zip(*parts, strict=True)
    ]


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`{sex}` stands for any text, `{sex:1}` for one character, and `*` for text to ignore.

    >>> compile_pattern("{sex:1}{face}_*").search("photos/F07_front").groupdict()
    {'sex': 'F', 'face': '07'}
    """
    text = unicodedata.normalize("NFC", pattern).replace("\\", "/")
    text = _bare(text) if text.lower().endswith(SUFFIXES) else text
    pieces, seen = [], []
    for name, length, other in re.findall(r"\{(\w+)(?::([1-9]\d?))?\}|(.)", text):
        if name and name not in FIELDS:
            raise FacespaceError(f"--pattern '{pattern}': {{{name}}} is unknown. {suggest(name, FIELDS)}")
        if name in seen or other in ("{", "}"):
            raise FacespaceError(f"--pattern '{pattern}': write each field once, as {{sex}} or {{sex:1}}.")
        if name:
            seen.append(name)
            pieces.append(f"(?P<{name}>[^/]{f'{{{length}}}' if length else '+?'})")
        else:
            pieces.append("[^/]*" if other == "*" else re.escape(other))
    return re.compile(f"(?<![^/]){''.join(pieces)}$", re.IGNORECASE)


def _from_name(name: str, patterns: Sequence[re.Pattern[str]]) -> Fields | None:
    match = next(filter(None, (pattern.search(name) for pattern in patterns)), None)
    if match is None:
        return None if patterns else {}
    fields = match.groupdict()
    if fields.pop("number", None) and "face" not in fields:  # numbers start again in each group and sex
        spans = [match.span(field) for field in ("group", "sex", "number") if field in match.re.groupindex]
        fields["face"] = re.sub("/(.*/)?", "-", name[min(spans)[0] : max(spans)[1]])
    return fields


def _expression_in(name: str) -> str:
    """The last of the whole words neutral, smile, smiling and happy in a path."""
    words = re.findall(r"(?<![a-z])(neutral|smile|smiling|happy)(?![a-z])", name.lower())
    return words[-1] if words else "neutral"


def _read_people(path: Path, groups_named: bool) -> pd.DataFrame:
    """The table needs no groups where a pattern takes them from the files' names."""
    for heading in *HEADINGS["group"], *(HEADINGS["face"] + HEADINGS["file"]) * groups_named:
        try:
            table = whole(read_table(path, [heading]))
            break
        except MissingColumnsError:
            continue
    else:
        table = read_table(path, ["group"])  # for its message
    for name, headings in HEADINGS.items():
        found = [heading for heading in headings if heading in table]
        if len(found) > 1 and name not in found:
            raise FacespaceError(
                f"{path}: columns {listing(found)} could each be the {name}. Call one '{name}'."
            )
        table = table.rename(columns=dict.fromkeys(found[:1], name))
    if "face" not in table and "file" not in table:
        raise FacespaceError(f"{path}: no column face or file. It has: {listing(table.columns)}.")
    return table[[name for name in HEADINGS if name in table]]


def _from_table(
    known: dict[str, Fields], table: pd.DataFrame, photos: Photographs
) -> tuple[dict[str, Fields], list[str]]:
    """Join by `file`, or else by `face`. What the table says wins over a pattern."""
    column = "file" if "file" in table else "face"
    refuse(table, column, table[column] == "", "is blank. Fill it in, or remove the row")
    if column == "file":
        row_of = {file: row for row, file in photos.named_in(table).items() if file in known}
    else:
        keys = table["face"].map(_key)
        refuse(table, "face", keys.duplicated(), "is listed twice. Keep one row, or add a file column")
        by_key, row_of = dict(zip(keys, table.index, strict=True)), {}
        for file, fields in known.items():
            # The ID is spelt as in the file's name, where no spreadsheet has taken its zeros.
            stem = Path(photos.full_name(file)).stem
            for face in [fields["face"]] if "face" in fields else _openings(stem):
                if _key(face) in by_key:
                    row_of[file], known[file] = by_key[_key(face)], fields | {"face": face}
                    break
    cells = table.drop(columns=column).to_dict("index")
    joined = {
        file: known[file] | {str(name): cell for name, cell in cells[row].items() if cell}
        for file, row in row_of.items()
    }
    notes = _passed_over(
        f"have no row in {table.attrs['path']}", [file for file in known if file not in joined]
    )
    if unused := table[column].drop(list(row_of.values())).tolist():
        notes.append(f"{table.attrs['path']} has rows with no photograph: {listing(unused, 50)}.")
    return joined, notes


def _openings(stem: str) -> list[str]:
    """`a_1_front`, `a_1`, `a`."""
    return [stem[: word.end()] for word in re.finditer(r"[^\W_]+", stem)][::-1]


def _passed_over(why: str, files: list[str]) -> list[str]:
    return [f"Photographs that {why} are left out: {listing(files, 50)}."] if files else []


def _bare(file: str) -> str:
    return file.removesuffix(Path(file).suffix)


def _key(text: str) -> str:
    """Blind to case, and to the leading zeros that a spreadsheet drops."""
    return re.sub(r"[^/]+$", lambda name: without_zeros(name[0]), fold(text))
