"""The bar at the foot of the console. It runs one command at a time, in a process of its own."""

import secrets
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from PyQt6.QtCore import QProcess, QProcessEnvironment, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QFontDatabase
from PyQt6.QtWidgets import QPlainTextEdit, QProgressBar, QVBoxLayout, QWidget

from ...common.progress import CANCEL_FILE, MARK
from .widgets import RED, button, plain_label, row

TIDYING_MS = 10_000  # how long a cancelled command may take to stop by itself
INTERRUPTED = 3  # the exit code of a session that can be resumed

# A `window` has PsychoPy's chatter on standard error. A `session` is a window that only Escape may stop.
Sort = Literal["work", "window", "session"]


class Job(QWidget):
    busy_changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.process: QProcess | None = None
        self.heading, self.bar, self.output = plain_label(bold=True), QProgressBar(), QPlainTextEdit()
        self.cancel_button = button("Cancel", self.cancel, by_mouse_only=True)
        self.heading.setWordWrap(False)
        self.output.setPlaceholderText("Progress and messages appear here.")
        self.output.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))  # for tables
        self.output.setReadOnly(True)
        self.output.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._deadline = QTimer(self)
        self._deadline.setSingleShot(True)
        self._deadline.timeout.connect(lambda: self.process and self.process.kill())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self.heading, self.bar, self.cancel_button, stretch=False))
        layout.addWidget(self.output)
        self.say("")

    def say(self, heading: str, text: str = "", failed: bool = False) -> None:
        self.heading.setText(heading)
        self.heading.setStyleSheet(f"color: {RED}" * failed)
        self.output.setPlainText(text)
        self.bar.hide()
        self.cancel_button.hide()

    def start(
        self,
        title: str,
        arguments: Sequence[str],
        then: Callable[[], None] | None = None,
        sort: Sort = "work",
    ) -> None:
        """Run `facespace` with these arguments, and call `then` if it succeeds."""
        self._title, self._then, self._sort, self._errors, self._cancelled = title, then, sort, b"", False
        self._cancel_file = Path(tempfile.gettempdir(), f"facespace-cancel-{secrets.token_hex(8)}")
        self.say(f"{title}…", "Escape, in the session's window, pauses it." * (sort == "session"))
        process = self.process = QProcess(self)
        if sort != "session":  # the processor is the participant's
            environment = QProcessEnvironment.systemEnvironment()
            environment.insert(CANCEL_FILE, str(self._cancel_file))
            process.setProcessEnvironment(environment)
            self.bar.setRange(0, 0)
            self.bar.setVisible(sort == "work")
            self.cancel_button.show()
        process.readyReadStandardError.connect(self._read_errors)
        process.finished.connect(self._finish)
        process.errorOccurred.connect(self._fail_to_start)
        self.busy_changed.emit()
        process.start(sys.executable, ["-P", "-X", "utf8", "-m", "facespace.cli", *arguments])

    def cancel(self) -> None:
        self._cancelled = True
        self.say(f"{self._title}: cancelling…")
        self._deadline.start(TIDYING_MS)
        self._cancel_file.touch()

    def _read_errors(self) -> None:
        assert self.process
        *lines, unfinished = (self._errors + self.process.readAllStandardError().data()).split(b"\n")
        self._errors = b""
        for line in lines:
            text, marked, progress = line.partition(MARK.encode())
            self._errors += text + b"\n" * (not marked)
            words = progress.decode(errors="replace").split(maxsplit=2)
            if len(words) == 3 and words[0].isdecimal() and words[1].isdecimal():
                done, total = int(words[0]), int(words[1])
                self.bar.setRange(0, total if done < total else 0)  # more work may follow the last step
                self.bar.setValue(done)
                self.bar.setFormat(f"{words[2].strip()}: %v of %m")
        self._errors += unfinished

    def _fail_to_start(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._errors = f"Error: {sys.executable} would not start. Install facespace again.".encode()
            self._finish(1, QProcess.ExitStatus.NormalExit)

    def _finish(self, code: int, status: QProcess.ExitStatus) -> None:
        assert self.process
        self._read_errors()
        said, errors = (
            raw.decode(errors="replace").replace("\r\n", "\n").strip()
            for raw in (self.process.readAllStandardOutput().data(), self._errors)
        )
        self.process.deleteLater()
        self.process = None
        self._deadline.stop()
        self._cancel_file.unlink(missing_ok=True)
        chatter, is_mistake, mistake = f"\n{errors}".partition("\nError: ")
        remarks = chatter.strip() if self._sort == "work" else ""
        exited = status == QProcess.ExitStatus.NormalExit
        if exited and code == 0:
            self.say(f"{self._title}: done", _lines(said, remarks))
        elif self._cancelled:
            self.say(f"{self._title}: cancelled", said)
        elif exited and code == INTERRUPTED and self._sort == "session":
            self.say(f"{self._title}: interrupted", said)
        elif is_mistake or (exited and code == 1 and said and "Traceback" not in errors):
            self.say(f"{self._title}: there is a problem", _lines(mistake, said, remarks), failed=True)
        else:
            saved = "The trials so far are saved." * (self._sort == "session")
            cause = errors.rpartition("\n")[2] * ("Traceback" in errors)
            self.say(
                f"{self._title}: it stopped unexpectedly", _lines(saved, cause, said, errors), failed=True
            )
        self.busy_changed.emit()
        if exited and code == 0 and self._then:
            self._then()


def _lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
