"""The technician's window: a page for each step of a study, above the command that is running."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import QApplication, QSplitter, QStackedWidget, QTabWidget, QWidget

from ...common.errors import FacespaceError, explain
from ...common.launchers import note_this_python, write_launchers
from ...protocols.study import Study
from .job import Job
from .pages.check import CheckPage
from .pages.design import DesignPage
from .pages.faces import FacesPage
from .pages.page import Page
from .pages.results import ResultsPage
from .pages.sessions import SessionsPage
from .pages.simulate import SimulatePage
from .welcome import Welcome, remember
from .widgets import button, column, tell

PAGES: dict[str, type[Page]] = {"Faces": FacesPage, "Design": DesignPage, "Check": CheckPage}
PAGES |= {"Simulate": SimulatePage, "Sessions": SessionsPage, "Results": ResultsPage}
FIRST_STEPS = (
    "Go through the pages from left to right: prepare your photographs, choose the groups and protocols, "
    "check them, try them on simulated sessions, run participants, and analyse."
)


class Console(QWidget):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.resize(1240, 680)
        self.job, self.tabs, self.pages = Job(), QTabWidget(), dict[str, Page]()
        self.welcome, self._screens = Welcome(self.job, self.open_study), QStackedWidget()
        self.tabs.setCornerWidget(button("Another study", self.close_study, by_mouse_only=True))
        for screen in self.welcome, self.tabs:
            self._screens.addWidget(screen)
        splitter = QSplitter(Qt.Orientation.Vertical)
        for part in self._screens, self.job:
            splitter.addWidget(part)
        splitter.setChildrenCollapsible(False)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([540, 130])
        self.setLayout(column(splitter))
        self.tabs.currentChanged.connect(self._refresh)
        self.job.busy_changed.connect(self._refresh)

        self.close_study()
        if (folder / "study.yaml").is_file():
            self.open_study(folder, new=False)
        elif not any(folder.glob("[!.]*")):
            self.welcome.folder.line.setText(str(folder.resolve()))

    def open_study(self, folder: Path, new: bool) -> None:
        try:
            study = Study.open(folder)
        except FacespaceError as error:
            self.job.say("The study cannot be opened", str(error), failed=True)
            return
        with suppress(OSError):
            remember(study.root)
            write_launchers(study.root)
        pages = {name: page(study.root, self.job) for name, page in PAGES.items()}
        for name, page in pages.items():
            self.tabs.addTab(page, name)
        self.tabs.setCurrentWidget(pages["Faces" if new else "Sessions"])
        self.pages = pages
        self._screens.setCurrentWidget(self.tabs)
        self.setWindowTitle(f"facespace: {study.root}")
        self.job.say("The study is made" * new, FIRST_STEPS * new)
        self._refresh()

    def close_study(self) -> None:
        pages, self.pages = self.pages, {}
        self.tabs.clear()
        for page in pages.values():
            page.leave()
            page.deleteLater()
        self._screens.setCurrentWidget(self.welcome)
        self.setWindowTitle("facespace")
        self.job.say("")
        self.welcome.refresh()

    def _refresh(self) -> None:
        self._screens.setEnabled(idle := self.job.process is None)
        if idle and self.pages and isinstance(page := self.tabs.currentWidget(), Page):
            try:
                page.refresh()
            except (FacespaceError, OSError) as error:
                self.job.say("The study cannot be read", explain(error), failed=True)

    def closeEvent(self, a0: QCloseEvent | None) -> None:
        if a0 and self.job.process:  # closing would end its process too
            a0.ignore()
            self.job.output.setPlainText("The console stays open until this has ended.")


def open_console(folder: Path) -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        raise FacespaceError("The console needs a screen. 'facespace status' gives the same overview here.")
    with suppress(OSError):
        note_this_python()
    application = QApplication(sys.argv[:1])
    sys.excepthook = _show_error  # without a hook, Qt ends the process at the first error
    console = Console(folder)
    console.show()
    application.exec()


def _show_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    expected = isinstance(error, FacespaceError | OSError)
    if not expected:
        sys.__excepthook__(kind, error, trace)
    tell(QApplication.activeWindow(), explain(error) if expected else f"facespace has a fault: {error!r}")
