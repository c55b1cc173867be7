"""A technician at the console, who finds each thing by the words on the screen, and clicks or types."""

import sys

from PyQt6.QtCore import QPoint, Qt, QTimer
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QTreeWidget,
    QWidget,
)

from support import facespace, wait_for


class Technician:
    def __init__(self, console, monkeypatch):
        self.console, self.opened, self.errors = console, [], []
        monkeypatch.setattr("facespace.cli.console.widgets.QDesktopServices.openUrl", self._open)
        monkeypatch.setattr(sys, "excepthook", lambda _, error, __: self.errors.append(error))
        console.show()

    def spare_processes(self):
        """From now on, commands run in this process, which spares their start-up."""
        job = self.console.job

        def start(title, arguments, then=None, sort="work"):
            job.say(f"{title}: done", facespace(*arguments, cwd=".").stdout)
            job.busy_changed.emit()
            if then:
                then()

        job.start = start

    def _open(self, url):
        self.opened.append(url.toLocalFile())
        return True

    @property
    def window(self):
        return QApplication.activeModalWidget() or self.console

    def visible(self, kind, within=None):
        QApplication.processEvents()
        return [each for each in (within or self.window).findChildren(kind) if each.isVisible()]

    @property
    def words(self):
        """All that the labels and the foot of the window say."""
        return "\n".join(
            [*(each.text() for each in self.visible(QLabel)), self.console.job.output.toPlainText()]
        )

    def click(self, widget, point=None):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or widget.rect().center())

    def write(self, widget, text):
        self.click(widget)
        widget.selectAll()
        QTest.keyClicks(widget, text)

    def button(self, name, within=None):
        buttons = self.visible(QAbstractButton, within)
        (found,) = (each for each in buttons if each.text().replace("&", "") == name)
        return found

    def press(self, name, then=None, within=None):
        """`then` is what is done in the dialog that opens."""
        found, done = self.button(name, within), []
        assert found.isEnabled(), name

        def in_dialog():
            dialog = wait_for(lambda: QApplication.processEvents() or QApplication.activeModalWidget(), 10)
            try:
                then()
                QApplication.processEvents()
                assert not dialog.isVisible(), self.words
            except BaseException as error:
                self.errors.append(error)
                dialog.reject()
            done.append(True)

        if then:
            QTimer.singleShot(0, in_dialog)
        self.click(found, QPoint(8, found.height() // 2) if isinstance(found, QCheckBox) else None)
        if self.errors:
            raise self.errors.pop()
        assert done or not then, "no dialog opened"

    def field(self, label):
        (found,) = (each for each in self.visible(QWidget) if each.accessibleName() == label)
        return found

    def fill(self, label, text):
        field = self.field(label)
        field = field.findChild(QComboBox) or field
        if isinstance(field, QComboBox):
            assert field.findText(text) >= 0, text
            self.click(field)
            self.pick(field.view(), field.findText(text))
            assert field.currentText() == text
        else:
            self.write(field.findChild(QLineEdit) or field, text)

    def pick(self, view, row):
        """By keys, since a list that has just opened ignores a click."""
        for key in Qt.Key.Key_Home, *[Qt.Key.Key_Down] * row, Qt.Key.Key_Return:
            QTest.keyClick(view, key)

    def _click_item(self, view: QAbstractItemView, index):
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center())

    def select(self, first_cell):
        (item,) = (item for item in self._items() if item.text(0) == first_cell)
        view = item.treeWidget()
        self._click_item(view, view.indexFromItem(item))

    def rows(self):
        return {item.text(0): [item.text(n) for n in range(1, item.columnCount())] for item in self._items()}

    def _items(self):
        views = self.visible(QTreeWidget)
        return [view.topLevelItem(n) for view in views for n in range(view.topLevelItemCount())]

    def go_to(self, tab):
        for bar in self.visible(QTabBar):
            for index in range(bar.count()):
                if bar.tabText(index) == tab:
                    return self.click(bar, bar.tabRect(index).center())
        raise AssertionError(f"there is no tab {tab}")

    def choose(self, label, path):
        """Through the file dialog."""

        def in_dialog():
            name = self.window.findChild(QLineEdit, "fileNameEdit")
            name.setCompleter(None)
            self.write(name, str(path))
            self.press("Choose" if path.is_dir() else "Open")

        self.press("Choose…", in_dialog, within=self.field(label))

    def until(self, condition):
        wait_for(lambda: QApplication.processEvents() or condition(), 300)
        if self.errors:
            raise self.errors.pop()

    def wait(self):
        """For the command to end. It gives the heading at the foot of the window."""
        self.until(lambda: self.console.job.process is None)
        return self.console.job.heading.text()
