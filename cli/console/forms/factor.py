"""The form for one factor: a row for each level, and a column for each setting that the levels change."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QGridLayout, QLabel, QLineEdit, QScrollArea, QWidget

from ....experiments.protocol_editing import Factor, Level
from ....protocols.factors import FIXED, PER_BLOCK, PER_TRIAL
from ....protocols.tasks.base import Protocol
from ..widgets import Choice, button, column, form, plain_label, row
from .settings import NARROW, Field, Options, field_for, label_of

MEETINGS = {
    "mixed": "Each person meets every level, mixed",
    "blocked": "Each person meets every level, in blocks",
    "between": "Each person meets one level",
}
DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
NO_SETTING = "(choose a setting)"


class _Row(NamedTuple):
    name: QLineEdit
    level: Level  # as it was when the row was drawn
    fields: dict[str, Field]


class FactorForm(QWidget):
    def __init__(self, model: type[Protocol], factor: Factor, options: Mapping[str, Options]) -> None:
        super().__init__()
        self._model, self._options = model, options
        self._name, self._meeting = QLineEdit(factor.name), Choice([*MEETINGS.values()])
        self._name.setPlaceholderText("in small letters, such as orientation or photograph")
        self._meeting.setCurrentText(MEETINGS[factor.meeting])
        self._meeting.currentIndexChanged.connect(lambda: self._draw(self._levels()))
        self._settings = [*dict.fromkeys(key for level in factor.levels for key in level.changes)] or [""]
        self._rows: list[_Row] = []
        self._area = QScrollArea()
        self._area.setWidgetResizable(True)
        self._area.setMinimumSize(760, 220)
        self.setLayout(
            column(
                form({"Factor": self._name, "Its levels": self._meeting}),
                "Name each level. At the head of a column, choose a setting that the levels change. "
                "Where a level is left blank, it has the protocol's own value.",
                self._area,
                row(
                    button("Add a level", lambda: self._draw([*self._levels(), Level("", {})])),
                    button("Add a setting", lambda: self._choose(len(self._settings), "")),
                ),
            )
        )
        self._draw(factor.levels)

    @property
    def factor(self) -> Factor:
        return Factor(self._name.text().strip(), [*MEETINGS][self._meeting.currentIndex()], self._levels())

    def _levels(self) -> list[Level]:
        levels = []
        for name, level, fields in self._rows:
            changes = {key: value for key, value in level.changes.items() if key in self._settings}
            for key, field in fields.items():
                if key in self._settings and field.is_changed:
                    changes[key] = field.read()
                    if changes[key] in (None, []):
                        del changes[key]
            levels.append(level._replace(name=name.text().strip(), changes=changes))
        return levels

    def _can_vary(self) -> list[str]:
        allowed = [{PER_TRIAL}, {PER_TRIAL, PER_BLOCK}, None][self._meeting.currentIndex()]
        return sorted(
            key
            for key, field in self._model.model_fields.items()
            if FIXED not in field.metadata and self._field(key, None)
            if not allowed or any(mark in field.metadata for mark in allowed)
        )

    def _field(self, key: str, value: Any) -> Field | None:
        known = key in self._model.model_fields
        return (
            field_for(self._model, key, value, self._options.get(key), may_be_blank=True) if known else None
        )

    def _choose(self, place: int, key: str) -> None:
        self._settings[place : place + 1] = [key]
        self._draw(self._levels())
        self._headings[place].setFocus()

    def _heading(self, place: int, can_vary: list[str]) -> Choice:
        key = self._settings[place]
        keys = [*dict.fromkeys(["", *(k for k in can_vary if k == key or k not in self._settings), key])]
        choice = Choice([label_of(each) or NO_SETTING for each in keys], label_of(key))
        choice.setAccessibleName(f"Setting {place + 1}")
        choice.currentIndexChanged.connect(lambda index: self._choose(place, keys[index]))
        return choice

    def _draw(self, levels: list[Level]) -> None:
        grid, self._rows, can_vary = QGridLayout(), [], self._can_vary()
        grid.addWidget(plain_label("Level", bold=True), 0, 0)
        self._headings = [self._heading(place, can_vary) for place in range(len(self._settings))]
        for place, heading in enumerate(self._headings, 1):
            grid.addWidget(heading, 0, place)
            grid.setColumnStretch(place, 1)
        for number, level in enumerate(levels, 1):
            name, fields = QLineEdit(level.name), {}
            name.setAccessibleName(f"Level {number}")
            name.setFixedWidth(NARROW)
            grid.addWidget(name, number, 0, Qt.AlignmentFlag.AlignTop)
            for place, key in enumerate(self._settings, 1):
                if field := self._field(key, level.changes.get(key)):
                    fields[key] = field
                    field.widget.setAccessibleName(f"{label_of(key)} {number}")
                    grid.addWidget(field.widget, number, place)
                elif key:
                    grid.addWidget(plain_label("as in the protocol's file"), number, place)
            remove = button("Remove", lambda gone=number - 1: self._remove(gone))
            remove.setAccessibleName(f"Remove level {number}")
            grid.addWidget(remove, number, len(self._settings) + 1, Qt.AlignmentFlag.AlignTop)
            self._rows.append(_Row(name, level, fields))
        table = QWidget()
        table.setLayout(column(grid, stretch=True))
        if old := self._area.takeWidget():  # one of its lists or buttons may still be sending this signal
            old.setParent(self)
            old.deleteLater()
        self._area.setWidget(table)
        cells = table.findChildren(QWidget, options=DIRECT)
        for one, next_one in pairwise([self._meeting, *(c for c in cells if not isinstance(c, QLabel))]):
            self.setTabOrder(one, next_one)

    def _remove(self, gone: int) -> None:
        self._draw([level for place, level in enumerate(self._levels()) if place != gone])
