"""A fixed list of trials, as a lab types it into a spreadsheet."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import pandas as pd

from ...common.errors import FacespaceError, listing, nearest, suggest
from ...data.formats.headers import fold
from ...data.identifiers import without_zeros
from ...data.tables import numbers, read_table, refuse, whole
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.lineups import MOST_FACES, LineupProtocol, ListedTrial
from ...stimuli import labels
from ...stimuli.faceset import FaceSet
from ...stimuli.manifest import Identities
from .counterbalancing import Assignment, shuffled
from .lineups import shown_row

P = TypeVar("P", bound=LineupProtocol)
# From a row's cells and its faces, the task's own fields of the trial.
ReadAnswer = Callable[[Mapping[str, str], list[str]], dict[str, Any]]

MOST_TRIALS = 5000
PHASES = ("test", "study", "practice")
OPTIONAL = ("phase", "block", "image", "answer", "alternatives", "duration", "instructions")
_NUMBERED = re.compile(r"(face|image)_?(\d+)")


def with_trial_list(protocol: P, root: Path, faces: FaceSet, read_answer: ReadAnswer) -> P:
    """The protocol with the rows of the table that `trial_list` names."""
    if not isinstance(protocol.trial_list, str):
        if protocol.trial_list:
            raise FacespaceError("trial_list takes the name of a table, such as lists/test.csv.")
        return protocol
    path = root / protocol.trial_list.replace("\\", "/")
    table = _read(path, protocol)
    reader, trials, blocks = _RowReader(protocol, faces, read_answer), [], {}
    for number, cells, duration in zip(
        table.index, table.to_dict("records"), numbers(table, "duration"), strict=True
    ):
        practice = cells["phase"] == "practice"
        block = blocks[practice] = cells["block"] or blocks.get(practice, "")
        try:
            trials.append(reader.trial({str(k): v for k, v in cells.items()}, block, duration))
        except FacespaceError as error:
            raise FacespaceError(f"{path}, row {number}: {error}") from error
    phases = {trial.phase for trial in trials}
    if "test" not in phases:
        raise FacespaceError(f"{path} has no test trial. Add some.")
    if any(bool(each.practice) != ("practice" in phases) for each in protocol.in_every_cell()):
        raise FacespaceError(
            f"Practice needs both rows of the phase practice in {path}, and the setting practice with its "
            "two pages. Add the one that is missing, or remove the other."
        )
    return protocol.model_copy(update={"trial_list": tuple(trials)})


def _read(path: Path, protocol: LineupProtocol) -> pd.DataFrame:
    table = whole(read_table(path))
    table.columns = [f"{m[1]}_{int(m[2])}" if (m := _NUMBERED.fullmatch(c)) else c for c in table.columns]
    known = [*OPTIONAL, *protocol.within]
    known += [f"{kind}_{place + 1}" for kind in ("face", "image") for place in range(MOST_FACES)]
    for name in (name for name in ("face_1", *protocol.within) if name not in table):
        raise FacespaceError(f"{path}: no column {name}. It has: {listing(table.columns, 20)}.")
    for name in table.columns[table.columns.duplicated()]:
        raise FacespaceError(f"{path}: column {name} is there twice. Keep one.")
    for name in (name for name in table.columns if name not in known):
        if _NUMBERED.fullmatch(name):
            raise FacespaceError(f"{path}: there is a column {name}, but places run from 1 to {MOST_FACES}.")
        if (meant := nearest(name, OPTIONAL)) and meant not in table:
            raise FacespaceError(f"{path}: column {name} would be ignored. Call it {meant}, or remove it.")
    if len(table) > MOST_TRIALS:
        raise FacespaceError(f"{path} has {len(table):,} rows, and {MOST_TRIALS:,} is the limit.")
    table = table.reindex(columns=known, fill_value="")
    table["phase"] = table["phase"].map(fold).replace("", PHASES[0])
    refuse(table, "phase", ~table["phase"].isin(PHASES), f"is not one of {listing(PHASES)}")
    seconds = numbers(table, "duration")
    refuse(table, "duration", (seconds <= 0) | (seconds > 120), "must be in seconds, above 0 and up to 120")
    return table


class _RowReader:
    def __init__(self, protocol: LineupProtocol, faces: FaceSet, read_answer: ReadAnswer) -> None:
        self._protocol, self._faces, self._read_answer = protocol, faces, read_answer
        self._ids = {without_zeros(fold(face)): face for face in faces.identities}
        self._files: dict[str, set[tuple[str, str]]] = {}
        for face, image, file in faces.manifest[["face", "expression", "file"]].to_numpy():
            for name in file, PureWindowsPath(file).name, PureWindowsPath(file).stem:
                self._files.setdefault(fold(name), set()).add((face, image))

    def trial(self, cells: dict[str, str], block: str, duration: float) -> ListedTrial:
        places = [place for place in range(1, MOST_FACES + 1) if cells[f"face_{place}"]]
        if not places or places[-1] != len(places):
            raise FacespaceError("the faces must start at face_1, and leave no gap.")
        levels = {
            factor: _level(cells[factor], factor, [*known]) for factor, known in self._protocol.within.items()
        }
        shown = [
            self._picture(cells[f"face_{place}"], cells[f"image_{place}"] or cells["image"])
            for place in places
        ]
        faces, images = ([*side] for side in zip(*shown, strict=True))
        if cells["phase"] == "study" and cells["answer"]:
            raise FacespaceError("a view to study asks nothing. Clear its answer, or change its phase.")
        if cells["phase"] == "test" and not cells["answer"]:
            raise FacespaceError("answer is blank. Fill it in, or make the phase study.")
        return ListedTrial.model_validate(
            {"phase": cells["phase"], "block": block, "faces": faces, "images": images, "levels": levels}
            | {"duration": None if pd.isna(duration) else duration, "instructions": cells["instructions"]}
            | (self._read_answer(cells, faces) if cells["answer"] else {})
        )

    def _picture(self, typed: str, image: str) -> tuple[str, str]:
        """By a face's ID and a photograph's label, or by the name of its file."""
        known = self._faces.identities
        if face := typed if typed in known else self._ids.get(without_zeros(fold(typed))):
            theirs = self._faces.manifest.loc[self._faces.manifest["face"] == face, "expression"].tolist()
            label = theirs[0] if len(theirs) == 1 and not image else labels.expression(image)
            if label not in theirs:
                raise FacespaceError(f"'{face}' has no photograph '{label}'. {suggest(label, theirs)}")
            return face, label
        if len(found := self._files.get(fold(typed.replace("\\", "/")), ())) == 1:
            return next(iter(found))
        if found:
            raise FacespaceError(f"several images are called '{typed}'. Give its folder too.")
        meant = nearest(typed, [*known, *self._faces.manifest["file"]])
        raise FacespaceError(
            f"'{listing([typed])}' is neither a face nor a file of '{self._protocol.stimuli}'."
            + f" Did you mean '{meant}'?" * bool(meant)
        )


def _level(typed: str, factor: str, levels: list[str]) -> str:
    for level in (level for level in levels if fold(level) == fold(typed)):
        return level
    raise FacespaceError(f"'{typed}' is not a level of {factor}. {suggest(typed, levels)}")


def listed_rows(
    protocol: LineupProtocol, faces: Identities, assignment: Assignment, about: Callable[[ListedTrial], int]
) -> Iterator[tuple[ListedTrial, Row]]:
    """Each trial with its row, practice first. `about` gives the place of the face that a row is about."""
    if isinstance(trials := protocol.trial_list, str):
        raise FacespaceError(
            f"This needs trials that are made from faces_per_cell, and not read from {trials}."
        )
    if met := sorted({face for trial in trials for face in trial.faces} & assignment.met):
        raise FacespaceError(
            f"The trial_list shows {listing(met, 4)}, which people meet in another protocol. Use other faces."
        )
    group, blocks = {face: identity.group for face, identity in faces.items()}, {}
    for (phase, name), run in groupby(
        sorted(trials, key=lambda trial: trial.phase != "practice"), lambda trial: (trial.phase, trial.block)
    ):
        in_order, numbers = list(run), blocks.setdefault(phase == "practice", {})
        shared = {"block": numbers.setdefault(name, len(numbers) + 1), "block_name": name}
        shuffling = protocol.shuffle_list and phase == "test"
        for place, trial in zip(
            in_order, shuffled(in_order, assignment.rng) if shuffling else in_order, strict=True
        ):
            row = shown_row(phase, trial.faces, trial.images, group, about(trial)) | trial.levels | shared
            yield trial, row | {"listed_duration": trial.duration, "instructions": place.instructions}
