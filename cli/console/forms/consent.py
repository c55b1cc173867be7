"""The form for the page on which a participant agrees to take part."""

from collections.abc import Mapping

from PyQt6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from ....common.errors import FacespaceError
from ..widgets import column, form

ANSWERS = {
    "agree": ("To agree", "I agree to take part"),
    "decline": ("To decline", "I do not agree"),
    "declined": ("After declining", "No answers have been recorded. Please tell the experimenter."),
}


class ConsentForm(QWidget):
    def __init__(self, consent: Mapping[str, str]) -> None:
        super().__init__()
        self._asks, self._text = QCheckBox("Ask for consent on the screen"), QPlainTextEdit()
        self._text.setPlainText(consent.get("text", ""))
        self._text.setPlaceholderText("the wording that your ethics board approved")
        self._text.setMinimumSize(600, 260)
        self._text.setTabChangesFocus(True)
        self._answers = {key: QLineEdit(consent.get(key, usual)) for key, (_, usual) in ANSWERS.items()}
        fields = {ANSWERS[key][0]: line for key, line in self._answers.items()}
        self._asks.setChecked(True)
        for field in self._text, *fields.values():
            self._asks.toggled.connect(field.setEnabled)
        self.setLayout(column(self._asks, form({"Text": self._text, **fields})))

    @property
    def consent(self) -> dict[str, str] | None:
        if not self._asks.isChecked():
            return None
        typed = {"text": self._text.toPlainText()} | {key: line.text() for key, line in self._answers.items()}
        if not all(map(str.strip, typed.values())):
            raise FacespaceError("Fill in the text and the three lines below it, or take the tick away.")
        return typed
