"""The console's small parts. They show users' text as it is, never as markup."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtGui import QColor, QDesktopServices, QWheelEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...common.errors import FacespaceError, explain

FIELD_WIDTH = 320  # pixels, in a form that does not fill its page
RED = "#c81e1e"
STATE_COLOURS = {"running": "#1d4ed8", "interrupted": "#c2410c", "withdrawn": "#6b7280"}
STATE_COLOURS |= {"damaged": RED, "cannot run": RED, "overdue": RED, "due now": "#15803d"}


class Listing(QTreeWidget):
    def __init__(self, *headings: str) -> None:
        super().__init__()
        self.setHeaderLabels(headings)
        self.setRootIsDecorated(False)
        self.setAlternatingRowColors(True)
        self.setMinimumHeight(60)
        self._rows: Sequence[Sequence[str]] = ()

    @property
    def chosen(self) -> str | None:
        """The first cell of the selected row."""
        return next((item.text(0) for item in self.selectedItems()), None)

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        if rows == self._rows:
            return
        self._rows, before = rows, self.chosen
        self.clear()
        for cells in rows:
            item = QTreeWidgetItem(self, cells)
            for column, cell in enumerate(cells):
                if cell in STATE_COLOURS:
                    item.setForeground(column, QColor(STATE_COLOURS[cell]))
        for column in range(self.columnCount() - 1):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + 10)
        self.setColumnWidth(self.columnCount() - 1, 50)  # it stretches over what is left
        self.select(next((number for number, cells in enumerate(rows) if cells[0] == before), None))

    def select_some(self) -> None:
        """The first row, unless one is selected."""
        if self.chosen is None:
            self.select(0)

    def select(self, row: int | None) -> None:
        if row is None:
            self.clearSelection()
        elif (item := self.topLevelItem(row)) and not item.isSelected():
            self.setCurrentItem(item)


class Choice(QComboBox):
    def __init__(self, options: Sequence[str] = (), current: str = "") -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.offer(options)
        self.setCurrentText(current)

    def offer(self, options: Sequence[str]) -> None:
        """Change the options, and keep the choice if it is still among them. It sends no signal."""
        if list(options) != [self.itemText(index) for index in range(self.count())]:
            before, was_blocked = self.currentText(), self.blockSignals(True)
            self.clear()
            self.addItems(options)
            self.setCurrentText(before)
            self.blockSignals(was_blocked)

    def wheelEvent(self, e: QWheelEvent | None) -> None:
        if e:  # scrolling past a list must not change a setting, or a participant's group
            e.ignore()


class PathField(QWidget):
    """A folder, or with `files` a file that fits that filter."""

    def __init__(self, files: str = "", hint: str = "") -> None:
        super().__init__()
        self.line, self._files = QLineEdit(), files
        self.line.setPlaceholderText(hint)
        self.setLayout(layout := row(self.line, button("Choose…", self._choose), stretch=False))
        layout.setContentsMargins(0, 0, 0, 0)

    @property
    def text(self) -> str:
        return self.line.text().strip().strip('"')  # Windows copies a path with quotes

    def _choose(self) -> None:
        if self._files:
            chosen = QFileDialog.getOpenFileName(self, "Choose a file", self.text, self._files)[0]
        else:
            chosen = QFileDialog.getExistingDirectory(self, "Choose a folder", self.text)
        if chosen:
            self.line.setText(str(Path(chosen)))


def plain_label(text: str = "", bold: bool = False) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    font = label.font()
    font.setBold(bold)
    label.setFont(font)
    return label


def button(name: str, action: Callable[[], object], by_mouse_only: bool = False) -> QPushButton:
    made = QPushButton(name)
    made.setAutoDefault(False)
    if by_mouse_only:  # the participant's space bar must never press it
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.clicked.connect(lambda: action())
    return made


def row(*widgets: QWidget, stretch: bool = True) -> QHBoxLayout:
    layout = QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget)
    if stretch:
        layout.addStretch()
    return layout


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for label, field in fields.items():
        field.setAccessibleName(label)
        layout.addRow(label, field)
    return layout


def column(*parts: QWidget | QLayout | str, stretch: bool = False) -> QVBoxLayout:
    layout = QVBoxLayout()
    for part in parts:
        if isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(plain_label(part) if isinstance(part, str) else part)
    if stretch:
        layout.addStretch()
    return layout


def box(title: str, *parts: QWidget | QLayout | str, stretch: bool = False) -> QGroupBox:
    made = QGroupBox(title)
    made.setLayout(column(*parts, stretch=stretch))
    return made


def open_file(path: Path) -> None:
    """In the program that the system has for it."""
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
        raise FacespaceError(f"This computer has no program that opens {path}.")


def _message(parent: QWidget | None, text: str, buttons: QMessageBox.StandardButton) -> QMessageBox:
    message = QMessageBox(QMessageBox.Icon.Warning, "facespace", text, buttons, parent)
    message.setTextFormat(Qt.TextFormat.PlainText)
    return message


def tell(parent: QWidget | None, text: str) -> None:
    _message(parent, text, QMessageBox.StandardButton.Ok).exec()


def confirm(parent: QWidget, question: str) -> bool:
    message = _message(parent, question, QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    message.setDefaultButton(QMessageBox.StandardButton.No)
    return message.exec() == QMessageBox.StandardButton.Yes


def ask(
    parent: QWidget, title: str, parts: Sequence[QWidget | QLayout | str], save: Callable[[], object]
) -> bool:
    """A dialog that stays open, with what was typed, until `save` takes it or the user cancels."""
    dialog, problem = QDialog(parent), plain_label()
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(480)
    problem.setStyleSheet(f"color: {RED}")
    problem.hide()

    def try_to_save() -> None:
        try:
            save()
            dialog.accept()
        except (FacespaceError, OSError) as error:
            problem.setText(explain(error))
            problem.show()

    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(try_to_save)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, problem, buttons))
    saved = bool(dialog.exec())
    dialog.deleteLater()
    return saved
