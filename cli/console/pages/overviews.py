"""The overviews beside the list of sessions: how the conditions are filled, and who is due."""

from collections.abc import Callable, Sequence

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QGroupBox, QHeaderView, QTableWidget, QTableWidgetItem

from ....data.recording.status import Due, Fill
from ..widgets import Listing, button, column, row

EMPTY, UNDER_WAY, FILLED = "#ffffff", "#dbeafe", "#dcfce7"
NARROWEST, WIDEST = 280, 480  # pixels


class Counterbalancing(QTableWidget):
    """A row for each condition, and a column for each observer group."""

    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        across, down = self.horizontalHeader(), self.verticalHeader()
        assert across is not None and down is not None
        across.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        across.setStretchLastSection(True)
        across.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("00 + 0") + 8)
        down.setMinimumSectionSize(0)
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)

    def fill(self, labels: Sequence[str], fills: Sequence[Fill]) -> None:
        self.setRowCount(len(labels))
        self.setColumnCount(len(fills))
        self.setVerticalHeaderLabels(labels)
        self.setHorizontalHeaderLabels([fill.group for fill in fills])
        self.clearContents()
        for place, fill in enumerate(fills):
            for condition, (finished, under_way) in enumerate(
                zip(fill.finished, fill.under_way, strict=True)
            ):
                cell = QTableWidgetItem(f"{finished} + {under_way}" if under_way else str(finished))
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                cell.setBackground(QColor(UNDER_WAY if under_way else FILLED if finished else EMPTY))
                cell.setForeground(QColor("black" if finished or under_way else "#9ca3af"))
                self.setItem(condition, place, cell)
        across, down = self.horizontalHeader(), self.verticalHeader()
        assert across is not None and down is not None
        cells = sum(map(across.sectionSizeHint, range(len(fills))))
        self.setFixedWidth(min(max(down.sizeHint().width() + cells + 24, NARROWEST), WIDEST))


class DueList(QGroupBox):
    """The people who have a visit to come."""

    def __init__(self, start: Callable[[Due], None], give_up: Callable[[Due], None]) -> None:
        super().__init__("Visits to come")
        self._due: Sequence[Due] = ()
        self.people = Listing("ID", "Group", "Next visit", "State", "Its hours")
        self.start = button("Start their visit", lambda: self._with_chosen(start), by_mouse_only=True)
        self.give_up = button("Give up on them", lambda: self._with_chosen(give_up), by_mouse_only=True)
        self.setLayout(column(self.people, row(self.start, self.give_up)))
        self.people.itemSelectionChanged.connect(self._enable)

    @property
    def _chosen(self) -> Due | None:
        return next((each for each in self._due if each.participant == self.people.chosen), None)

    def fill(self, due: Sequence[Due]) -> None:
        self._due = due
        self.people.fill(due)
        self._enable()

    def _with_chosen(self, action: Callable[[Due], None]) -> None:
        if self._chosen:
            action(self._chosen)

    def _enable(self) -> None:
        state = self._chosen.state if self._chosen else None
        self.start.setText("Resume their visit" if state == "interrupted" else "Start their visit")
        for each in self.start, self.give_up:
            each.setEnabled(state not in (None, "running"))
