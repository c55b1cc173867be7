"""A form for the plain settings of any model, so that a new setting or task needs nothing here."""

import re
from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from PyQt6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from ....common.settings import Settings
from ..widgets import Choice, form, plain_label, row

LONG = 60  # characters, past which a text gets several lines
NARROW = 170  # pixels


class SettingsForm(QWidget):
    """`values` are as a settings file has them. `options` gives some settings a list to choose from."""

    def __init__(
        self,
        model: type[Settings],
        values: Mapping[str, Any],
        order: Sequence[str],
        hints: Mapping[str, str],
        options: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        super().__init__()
        self._fields: dict[str, _Field] = {}
        rows = {}
        for key in order:
            field = _field_for(model.model_fields[key].annotation, values.get(key), (options or {}).get(key))
            if field:
                self._fields[key] = field
                rows[key.replace("_", " ").capitalize()] = field.with_hint(hints.get(key, ""))
        self._at_first = self.values
        self.setLayout(form(rows))

    @property
    def values(self) -> dict[str, Any]:
        return {key: field.read() for key, field in self._fields.items()}

    @property
    def changes(self) -> dict[str, Any]:
        return {key: value for key, value in self.values.items() if value != self._at_first[key]}


class _Field:
    widget: QWidget

    def read(self) -> Any: ...

    def with_hint(self, hint: str) -> QWidget:
        if not hint:
            return self.widget
        both, label = QWidget(), plain_label(hint)
        label.setStyleSheet("color: #6b7280")
        self.widget.setFixedWidth(NARROW)
        both.setLayout(layout := row(self.widget, label, stretch=False))
        layout.setContentsMargins(0, 0, 0, 0)
        return both


class _OneOf(_Field):
    def __init__(self, options: Mapping[str, Any], value: Any) -> None:
        label = next((label for label, option in options.items() if option == value), None)
        if label is None:
            label = ", ".join(value) if isinstance(value, list) else str(value or "")
        self._options = {**options, label: value}
        self.widget = self._choice = Choice([*self._options], label)

    def read(self) -> Any:
        return self._options[self._choice.currentText()]


class _Line(_Field):
    def __init__(self, value: Any, numbers: bool = False) -> None:
        parts = value if isinstance(value, list | tuple) else [] if value is None else [value]
        self.widget = self._line = QLineEdit(", ".join(map(str, parts)))
        self._line.setCursorPosition(0)
        self._numbers = numbers

    def read(self) -> Any:
        text = self._line.text().strip()
        return (re.split(r"[\s,x×]+", text) if self._numbers else text) if text else None


class _Lines(_Field):
    def __init__(self, value: Any, is_list: bool = False) -> None:
        lines = [str(item or "") for item in value] if isinstance(value, list) else [value or ""]
        self.widget = self._box = QPlainTextEdit("\n".join(lines).rstrip("\n"))
        self._box.setFixedHeight(5 * self._box.fontMetrics().lineSpacing() + 12)
        self._box.setTabChangesFocus(True)
        self._box.setPlaceholderText("one to a line" * is_list)
        self._is_list = is_list

    def read(self) -> Any:
        text = self._box.toPlainText().rstrip()
        return text.splitlines() if self._is_list else text or None


def _field_for(annotation: Any, value: Any, options: Mapping[str, Any] | None) -> _Field | None:
    kind = _bare(annotation)
    if options:
        return _OneOf(options, value)
    if kind is bool:
        truth = None if value is None else str(value).casefold() in ("true", "yes", "on", "y", "t", "1")
        return _OneOf({"yes": True, "no": False}, truth)
    if get_origin(kind) is Literal:
        return _OneOf({str(option): option for option in get_args(kind)}, value)
    if get_origin(kind) is tuple:
        item = _bare(get_args(kind)[0])
        return _Lines(value, is_list=True) if item is str else _Line(value, True) if item is int else None
    if kind is str and isinstance(value, str) and (len(value) > LONG or "\n" in value):
        return _Lines(value)
    if kind not in (int, float, str):
        return None
    line = _Line(value)
    if kind is not str:
        line.widget.setFixedWidth(NARROW)
    return line


def _bare(annotation: Any) -> Any:
    """A type without its limits, or the None that it may also be."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation
