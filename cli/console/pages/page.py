"""What the console's pages share."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtWidgets import QWidget

from ....protocols.study import Study
from ..job import Job, Sort


class Page(QWidget):
    def __init__(self, root: Path, job: Job) -> None:
        super().__init__()
        self.root, self.job = root, job

    @property
    def study(self) -> Study:
        """As it is now, since another booth or a text editor may have changed it."""
        return Study.open(self.root)

    def refresh(self) -> None:
        """Called when the page is shown, and when a command has ended."""

    def leave(self) -> None:
        """Called when the study is closed."""

    def command(
        self,
        title: str,
        name: str,
        *arguments: str,
        then: Callable[[], None] | None = None,
        sort: Sort = "work",
    ) -> None:
        self.job.start(title, [*name.split(), f"--study={self.root}", *arguments], then, sort)
