"""Trials as they were typed or saved, turned into checked values.

Columns are categories, so each spelling is looked at once however many rows have it.
"""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..protocols.tasks import TASKS
from .cells import unescape
from .columns import KINDS
from .reading import TEXT
from .tables import MISSING, fold, to_numbers

COUNTS = ("trial", "block", "cycle", "scale_min", "scale_max", "planned_trials", "dropped_frames")
NUMBERS = (*COUNTS, "planned_duration", "studied", "correct", "interrupted", "generated_faces")
GROUPS = ("face_group", "left_group", "right_group", "own_group", "observer_group")
FACES = ("face", "left_face", "right_face", "chosen_face")
NEEDED = {
    "recognition": ("face_group", "studied"),
    "rating": ("face", "face_group", "question"),
    "similarity": ("left_face", "right_face", "left_group", "right_group"),
    "naming": ("face", "face_group"),
}
PHASES = {
    "recognition": ("test", "study"),
    "rating": ("rating", "test"),
    "similarity": ("similarity", "test"),
    "naming": ("test", "training_1", "training_2", "training_3"),
}
USUAL_SCALE_MAX = {"recognition": 6, "similarity": 7}
_WORDS = {"yes": "1", "y": "1", "old": "1", "no": "0", "n": "0", "new": "0"}


def relabel(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """A categorical column with each label changed."""
    before = column.cat.categories.tolist()
    if (labels := [change(label) for label in before]) == before:
        return column
    codes, distinct = pd.factorize(np.array(labels, object))
    recoded = codes.astype(column.array.codes.dtype)[column.array.codes]
    return pd.Series(pd.Categorical.from_codes(recoded, pd.Index(distinct), validate=False), column.index)


def lookup(column: pd.Series, value: Callable[[pd.Series], Iterable]) -> np.ndarray:
    """For each row of a categorical column, what `value` gives for its label."""
    return np.asarray(value(pd.Series(column.cat.categories, dtype=str)))[column.array.codes]


class Cleaner:
    """`trials` gains `session` (a number), `value`, `said_old` and `answered`; `problems` is by session."""

    def __init__(self, trials: pd.DataFrame, groups: Iterable[str] = (), faces: Iterable[str] = ()) -> None:
        self.trials, self.problems = trials, dict[int, str]()
        for column in TEXT:
            trials[column] = relabel(
                trials[column], lambda cell: normalize("NFC", unescape(cell.strip("\0").strip()))
            )
        for column in ("task", "kind", "phase", "question", "expression"):
            trials[column] = relabel(trials[column], fold)
        self._drop_empty_rows()
        self._respell(GROUPS, fold, groups)
        self._respell(FACES, as_a_spreadsheet_would, faces)
        self._respell(("protocol",), str.casefold, ())
        self.trials["list"] = relabel(self.trials["list"], as_a_spreadsheet_would)
        self._identify_sessions()
        for column in NUMBERS:
            self._to_numbers(column)
        self._check_labels()
        self._read_responses()
        self._trace_names()

    def _refuse(self, wrong: np.ndarray | pd.Series, column: str, why: str) -> None:
        """Note the first wrong row of each session."""
        if not wrong.any():
            return
        first = self.trials.loc[np.asarray(wrong), ["session", "row", column]].drop_duplicates("session")
        for session, row, cell in first.itertuples(index=False):
            shown = (
                ""
                if pd.isna(cell) or cell == ""
                else f" '{cell:g}'"
                if isinstance(cell, float)
                else f" '{cell}'"
            )
            self.problems.setdefault(session, f"row {row}: {column}{shown} {why}")

    def _drop_empty_rows(self) -> None:
        trials = self.trials
        empty = (trials["participant"] == "") & (trials["task"] == "") & (trials["response"] == "")
        header_again = trials["task"] == "task"  # files pasted end to end
        if (empty | header_again).any():
            self.trials = trials[~(empty | header_again)].reset_index(drop=True)

    def _respell(
        self, columns: tuple[str, ...], same: Callable[[str], str], preferred: Iterable[str]
    ) -> None:
        """Give labels that mean the same one spelling, unless a single file or the study has both."""
        spellings: dict[str, set[str]] = {}
        for label in {label for column in columns for label in self.trials[column].cat.categories.tolist()}:
            spellings.setdefault(same(label), set()).add(label)
        known: dict[str, set[str]] = {}
        for label in preferred:
            known.setdefault(same(label), set()).add(label)
        chosen = {}
        for key, labels in spellings.items():
            choices = known.get(key, labels)
            if len(labels | choices) > 1 and not (columns == FACES and self._side_by_side(labels)):
                best = max(choices, key=lambda label: (not label.endswith(".0"), len(label), label))
                chosen |= dict.fromkeys(labels - known.get(key, set()), best)
        for column in columns if chosen else ():
            self.trials[column] = relabel(self.trials[column], lambda label: chosen.get(label, label))

    def _side_by_side(self, faces: set[str]) -> bool:
        shown = self.trials.loc[self.trials["face"].isin(faces), ["file", "participant", "face"]]
        return bool(shown.drop_duplicates().duplicated(["file", "participant"]).any())

    def _identify_sessions(self) -> None:
        trials = self.trials
        key = trials["file"].to_numpy(np.int64)
        for column in ("session_id", "participant", "protocol", "task"):
            key = key * len(trials[column].cat.categories) + trials[column].array.codes
            if key.max(initial=0) > 2**40:
                key = pd.factorize(key)[0]
        trials["session"] = pd.factorize(key)[0]

    def _to_numbers(self, column: str) -> None:
        cells = self.trials[column]
        words = _WORDS if column in ("studied", "correct", "interrupted") else {}
        labels = pd.Series(cells.cat.categories, dtype=str).str.casefold()
        values = to_numbers(labels.replace(words))
        if (text := (values.isna() & ~labels.isin(MISSING)).to_numpy()).any():
            self._refuse(text[cells.array.codes], column, "is not a number")
        # Counts are exact in half the memory.
        self.trials[column] = values.to_numpy(float if column == "planned_duration" else np.float32)[
            cells.array.codes
        ]

    def _check_labels(self) -> None:
        trials = self.trials
        self._refuse(trials["participant"] == "", "participant", "is blank")
        self._refuse(~trials["task"].isin(TASKS), "task", f"is not one of {', '.join(TASKS)}")
        self._refuse(~trials["kind"].isin(["", *KINDS]), "kind", f"is not one of {', '.join(KINDS)}")
        for task in TASKS.keys() & set(trials["task"].cat.categories):
            rows = (trials["task"] == task).to_numpy()
            allowed = (*PHASES[task], "practice")
            self._refuse(
                rows & ~trials["phase"].isin(["", *allowed]), "phase", f"is not one of {', '.join(allowed)}"
            )
            for column in NEEDED[task]:
                cells = trials[column]
                if column == "studied":
                    judged = rows & trials["phase"].isin(["", "test"])
                    self._refuse(judged & (cells != 0) & (cells != 1), column, "must be 1 or 0")
                else:
                    self._refuse(rows & (cells == ""), column, f"is blank or absent, and {task} needs it")
        first = np.flatnonzero(~trials["session"].duplicated())[trials["session"].to_numpy()]
        for column in ("observer_group", "kind"):
            codes = trials[column].array.codes
            self._refuse(codes != codes[first], column, "differs from this person's earlier rows")

    def _read_responses(self) -> None:
        trials, cells = self.trials, self.trials["response"]
        task = {name: (trials["task"] == name).to_numpy() for name in TASKS}
        value = lookup(cells, to_numbers)
        old = lookup(cells, lambda labels: labels.str.casefold().map({"old": 1.0, "new": 0.0}))
        yes = lookup(cells, lambda labels: labels.str.casefold().map({"yes": 1.0, "no": 0.0}))
        value = np.where(task["rating"] & np.isnan(value), yes, value)
        given = ~lookup(cells, lambda labels: labels.str.casefold().isin(MISSING))
        unread = given & np.isnan(value) & ~task["naming"] & ~(task["recognition"] & ~np.isnan(old))
        self._refuse(unread, "response", "is not an answer on the scale")

        low, high = trials["scale_min"].to_numpy(copy=True), trials["scale_max"].to_numpy(copy=True)
        self._refuse_short_scales(task["recognition"] & np.isnan(high) & ~np.isnan(value), value)
        for name, points in USUAL_SCALE_MAX.items():
            low[task[name] & np.isnan(low)], high[task[name] & np.isnan(high)] = 1, points
        between = task["recognition"] & (value != np.round(value)) & ~np.isnan(value)
        off = (value < low) | (value > high) | between
        for bounds in {*zip(low[off], high[off], strict=True)}:
            why = f"is off the scale of {bounds[0]:g} to {bounds[1]:g}"
            self._refuse(off & (low == bounds[0]) & (high == bounds[1]), "response", why)
        self._refuse(
            task["recognition"] & ((low != 1) | (high % 2 == 1)),
            "scale_max",
            "must be even, on a scale from 1",
        )
        self._refuse(trials["rt"].to_numpy() < 0, "rt", "is below zero")

        trials["scale_min"], trials["scale_max"] = low, high
        trials["value"] = np.where(task["naming"], np.nan, value)
        trials["said_old"] = np.where(
            task["recognition"], np.where(np.isnan(value), old, value <= high / 2), np.nan
        )
        trials["answered"] = np.where(task["naming"], (cells != "") | (trials["chosen_face"] != ""), given)

    def _refuse_short_scales(self, unstated: np.ndarray, value: np.ndarray) -> None:
        """A file that names no scale is taken to have six points, unless it plainly has two or four."""
        files = self.trials["file"].to_numpy()
        for file, answers in pd.Series(value[unstated]).groupby(files[unstated]):
            if len(answers) >= 40 and set(answers) in ({1, 2}, {1, 2, 3, 4}):
                why = (
                    f"is absent, and the answers stop at {answers.max():g}. Add it, to say which of them "
                    "mean old"
                )
                self._refuse(files == file, "scale_max", why)

    def _trace_names(self) -> None:
        """Work out `chosen_face` and `correct` where a table gives only the names."""
        trials = self.trials
        naming = trials["answered"] & (trials["task"] == "naming")
        lacking = naming & ((trials["chosen_face"] == "") | trials["correct"].isna())
        if not lacking.any():
            return
        rows = trials.loc[
            trials["task"] == "naming", ["session", "face", "name", "response", "chosen_face"]
        ].astype(str)
        owners = dict(
            zip(zip(rows["session"], rows["name"].str.casefold(), strict=True), rows["face"], strict=True)
        )
        asked = rows[lacking[rows.index]]
        named = zip(asked["session"], asked["response"].str.casefold(), strict=True)
        traced = pd.Series([owners.get(name, "") for name in named], asked.index)
        chosen = trials["chosen_face"].astype(str)
        chosen = chosen.mask(lacking & (chosen == ""), traced)
        self._refuse(lacking & (chosen == ""), "response", "is not the name of any of this person's faces")
        trials["chosen_face"] = chosen.astype("category")
        trials.loc[lacking, "correct"] = (chosen[lacking] == asked["face"]).astype(float)


def as_a_spreadsheet_would(label: str) -> str:
    """What is left of a label that has been through one: `007` and `7.0` are `7`."""
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", label).casefold()
