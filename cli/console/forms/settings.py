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

Options = Mapping[str, Any]  # the values to choose from, by their words


class SettingsForm(QWidget):
    """`values` are as a settings file has them. `options` gives some settings a list to choose from."""

    def __init__(
        self,
        model: type[Settings],
        values: Mapping[str, Any],
        order: Sequence[str],
        hints: Mapping[str, str],
        options: Mapping[str, Options] | None = None,
    ) -> None:
        super().__init__()
        self._fields: dict[str, Field] = {}
        rows = {}
        for key in order:
            if field := field_for(model, key, values.get(key), (options or {}).get(key)):
                self._fields[key] = field
                rows[label_of(key)] = field.with_hint(hints.get(key, ""))
        self.setLayout(form(rows))

    @property
    def values(self) -> dict[str, Any]:
        return {key: field.read() for key, field in self._fields.items()}

    @property
    def changes(self) -> dict[str, Any]:
        return {key: field.read() for key, field in self._fields.items() if field.is_changed}


def label_of(key: str) -> str:
    return key.replace("_", " ").capitalize()


class Field:
    def __init__(self, widget: QWidget) -> None:
        self.widget, self._at_first = widget, self.read()

    def read(self) -> Any: ...

    @property
    def is_changed(self) -> bool:
        return self.read() != self._at_first

    def with_hint(self, hint: str) -> QWidget:
        if not hint:
            return self.widget
        both, label = QWidget(), plain_label(hint)
        label.setStyleSheet("color: #6b7280")
        self.widget.setFixedWidth(NARROW)
        both.setLayout(layout := row(self.widget, label, stretch=False))
        layout.setContentsMargins(0, 0, 0, 0)
        return both


class _OneOf(Field):
    def __init__(self, options: Options, value: Any) -> None:
        label = next((label for label, option in options.items() if option == value), None)
        if label is None:
            label = ", ".join(value) if isinstance(value, list) else str(value or "")
        self._options = {**options, label: value}
        self._choice = Choice([*self._options], label)
        super().__init__(self._choice)

    def read(self) -> Any:
        return self._options[self._choice.currentText()]


class _Line(Field):
    def __init__(self, value: Any, numbers: bool = False) -> None:
        parts = value if isinstance(value, list | tuple) else [] if value is None else [value]
        self._line = QLineEdit(", ".join(map(str, parts)))
        self._line.setCursorPosition(0)
        self._numbers = numbers
        super().__init__(self._line)

    def read(self) -> Any:
        text = self._line.text().strip()
        return (re.split(r"[\s,x×]+", text) if self._numbers else text) if text else None


class _Lines(Field):
    def __init__(self, value: Any, is_list: bool = False) -> None:
        lines = [str(item or "") for item in value] if isinstance(value, list) else [value or ""]
        self._box = QPlainTextEdit("\n".join(lines).rstrip("\n"))
        self._box.setFixedHeight(5 * self._box.fontMetrics().lineSpacing() + 12)
        self._box.setTabChangesFocus(True)
        self._box.setPlaceholderText("one to a line" * is_list)
        self._is_list = is_list
        super().__init__(self._box)

    def read(self) -> Any:
        text = self._box.toPlainText().rstrip()
        return text.splitlines() if self._is_list else text or None


def field_for(
    model: type[Settings], key: str, value: Any, options: Options | None, may_be_blank: bool = False
) -> Field | None:
    """None for a setting that has settings of its own."""
    kind = _bare(model.model_fields[key].annotation)
    if kind is bool and value is not None:
        value = str(value).casefold() in ("true", "yes", "on", "y", "t", "1")
    if not options and kind is bool:
        options = {"yes": True, "no": False}
    if not options and get_origin(kind) is Literal:
        options = {str(option): option for option in get_args(kind)}
    if options:
        return _OneOf({"": None, **options} if may_be_blank else options, value)
    if get_origin(kind) is tuple:
        item = _bare(get_args(kind)[0])
        return _Lines(value, is_list=True) if item is str else _Line(value, True) if item is int else None
    is_long = isinstance(value, str) and (len(value) > LONG or "\n" in value)
    if kind is str and (is_long or key.endswith(("instructions", "debrief"))):
        return _Lines(value)
    if kind not in (int, float, str):
        return None
    line = _Line(value)
    if kind is not str and not may_be_blank:
        line.widget.setFixedWidth(NARROW)
    return line


def _bare(annotation: Any) -> Any:
    """A type without its limits, or the None that it may also be."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation
