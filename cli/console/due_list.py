"""The people who have a visit to come."""

from collections.abc import Callable, Sequence

from PyQt6.QtWidgets import QGroupBox

from ...data.recording.status import Due
from .widgets import Listing, button, column, row


class DueList(QGroupBox):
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
