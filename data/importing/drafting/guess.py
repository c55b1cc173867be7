"""A map in the making: which column seems to be which, by its name and its values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ...tables import to_numbers
from ..cells import blank
from ..mapping import FILL_IN
from ..reshape import unpack
from .recognise import identifies, looks_personal, words

FEW = 12  # values, of a scale or of a group
FILE = ""  # the column that says which file a row is from. No file's own column has this name
MEANS_STUDIED = r"studied|(is|was|face) ?old|old|seen"

# What each column tends to be called, as words, the likeliest first.
_NAMES = {
    "participant": (
        r"(participant|subject|subj|sub|observer|rater|part|pp) ?(private )?(id|idx|nr|no|num|number|code)?",
        r"prolific p?id|worker ?id",
        r"response ?id|run id|[ps]?id",
    ),
    "face": (
        r"face|face ?id|stim|stimulus|item|target (face|image|stim)",
        r".*\b(face|stim|stimulus|im(a?g)e?|pic(ture)?|photo)s?\b.*",
    ),
    "left_face": (r"(left|first)( face| image| stim\w*)?|(face|stim|stimulus|image) (1|a|left)",),
    "right_face": (r"(right|second)( face| image| stim\w*)?|(face|stim|stimulus|image) (2|b|right)",),
    "response": (
        r"resp|responses?|answers?|ratings?",
        r"(.* )?(resp|responses?|keys?|key press|rating|answers?|choice|judge?ment)|(says|said).*",
        r"(.* )?(resp|response|rating|answer) .*",
    ),
    "confidence": (r"conf|confidence", r"(.* )?conf(idence)?( .*)?"),
    "studied": (
        MEANS_STUDIED,
        r".*(studied|old|target|same).*",
        r"(.* )?(type|status|stimulus|condition|cresp)|corr(ect)? ans(wer)?",
    ),
    "same": (
        r"(is )?(same|match)|same (or )?diff(erent)?",
        r"(.* )?(type|match|pair|condition|cresp)|corr(ect)? ans(wer)?",
    ),
    "correct": (r"correct|acc(uracy)?|is correct", r".* (corr|correct|acc)"),
    "alternatives": (r"((n|num|number of) )?(alternatives|choices|afc)|(set|lineup|array) size",),
    "target_place": (r"(target|correct) (place|pos(ition)?|loc(ation)?|side)",),
    "foils": (r"(foil|distractor|lure|filler)s?( (face|image|stim))?( ?\d)?",),
    "face_group": (
        r"(face|stim|stimulus) ?(group|race|ethnicity)",
        r".*(race|ethnic|white|black|asian).*|group",
    ),
    "observer_group": (r"(observer|participant|subject) ?(group|race|ethnicity)", r".*(race|ethnic).*|group"),
    "rt": (r"rt|(reaction|response) ?time|latency", r"(.* )?rt", r"rt .*|time"),
    "trial": (r"trial ?(index|number|num|nr|no)?",),
    "list": (r"(study )?list|version|counterbalance|condition",),
}


@dataclass
class Guess:
    table: pd.DataFrame  # the trials, as far as the guesses have brought them
    files: Sequence[Path]
    program: str
    settings: dict[str, Any] = field(default_factory=lambda: {"columns": {}})  # as a map has them
    used: dict[str, list[str]] = field(default_factory=dict)  # the file's columns behind each of facespace's
    items: pd.DataFrame | None = None  # the second table of a wide file, to fill in

    @property
    def names(self) -> list[str]:
        return [name for name in self.table.columns if name != FILE]

    @property
    def unused(self) -> list[str]:
        taken = {name for names in self.used.values() for name in names}
        return [name for name in self.names if name not in taken]

    def values(self, column: str) -> list[str]:
        """Those that are not blank, with numbers in their order."""
        cells = pd.Series(self.table[column].unique(), dtype=str)
        cells = cells[~blank(cells)]
        numbers = to_numbers(cells)
        return list(cells[numbers.sort_values().index]) if numbers.notna().all() else sorted(cells)

    def words(self, column: str) -> str:
        """Of its name, without that of the column which it was unpacked from."""
        holders = [f"{name}." for name in self.settings.get("unpack", []) if column.startswith(f"{name}.")]
        return words(column.removeprefix(max(holders, key=len, default="")))

    def personal(self, column: str) -> bool:
        return identifies(column, self.table[column])

    def per_person(self, column: str) -> bool:
        """Whether each person has one value of it."""
        return self.table.groupby([FILE, *self.used.get("participant", [])])[column].nunique().max() <= 1

    def find(self, role: str, fits: Callable[[str], object] = lambda name: True) -> str | None:
        """The fullest of the unused columns with the likeliest name."""
        for pattern in _NAMES[role]:
            named = [name for name in self.unused if re.fullmatch(pattern, self.words(name))]
            allowed = [name for name in named if role == "participant" or not self.personal(name)]
            if found := [name for name in allowed if self.values(name) and fits(name)]:
                return min(found, key=lambda name: blank(self.table[name]).sum())
        return None

    def take(self, role: str, column: str | None, **options: Any) -> None:
        self.used[role] = [column] if column else []
        self.settings["columns"][role] = (
            {"column": column, **options} if column and options else column or FILL_IN
        )

    def fix(self, role: str, value: str) -> None:
        self.settings["columns"][role] = {"value": value}

    def keep(self, column: str, values: Sequence[str]) -> None:
        if values and not (kept := self.table[column].isin(values)).all():
            self.settings.setdefault("keep", {})[column] = list(values)
            self.table = self.table[kept]

    def need(self, column: str) -> None:
        if blank(self.table[column]).any():
            self.settings.setdefault("need", []).append(column)
            self.table = self.table[~blank(self.table[column])]

    def unpack(self, column: str) -> None:
        self.settings.setdefault("unpack", []).append(column)
        self.table = unpack(self.table, column).drop(columns=column)

    def take_participant(self) -> None:
        def tells_people_apart(name: str) -> bool:
            return not blank(self.table[name]).any() and (len(self.values(name)) > 1 or len(self.files) == 1)

        self.take("participant", column := self.find("participant", tells_people_apart))
        personal = column and self.personal(column)
        if not column and (len(self.files) > 1 or self.program in ("PsychoPy", "jsPsych")):
            self.settings["columns"]["participant"] = {"file_name": True}
            personal = any(looks_personal(file.name) for file in self.files)
        if personal:
            self.settings["codes"] = "codes.csv"

    def take_observer_group(self) -> None:
        column = self.find(
            "observer_group", lambda name: len(self.values(name)) <= FEW and self.per_person(name)
        )
        if column and (len(self.values(column)) > 1 or self.words(column) != "group"):
            self.take("observer_group", column)
        else:
            self.fix("observer_group", FILL_IN)

    def take_time(self, column: str) -> None:
        """Nobody's usual answer takes over 100 s, or under 100 ms."""
        times = to_numbers(self.table[column])
        self.take("rt", column, **{"multiply": 0.001} if (times > 100).sum() > times.count() / 2 else {})
