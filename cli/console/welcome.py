"""The console's first screen: make a study, or open one."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from PyQt6.QtWidgets import QCheckBox, QFileDialog, QWidget

from ...common.errors import FacespaceError
from ...protocols.templates import PAPERS, all_templates, template_named
from .job import Job
from .widgets import Choice, Listing, PathField, box, button, column, form, row

REMEMBERED = 10


class Welcome(QWidget):
    def __init__(self, job: Job, open_study: Callable[[Path, bool], None]) -> None:
        """`open_study` takes the folder, and whether the study is new."""
        super().__init__()
        self._job, self._open_study = job, open_study
        self.recent, self.folder = Listing("Recent studies"), PathField(hint="a new or empty folder")
        self.short = QCheckBox("Short protocols, of under a minute each, for trying facespace out")
        self._templates = {f"{name}: {each.about.title}": name for name, each in all_templates().items()}
        self.design = Choice([*self._templates], f"{PAPERS}: {template_named(PAPERS).about.title}")
        self.recent.itemClicked.connect(lambda item: open_study(Path(item.text(0)), False))
        self.setLayout(
            column(
                box("Open a study", self.recent, row(button("Open another folder…", self._open))),
                box(
                    "Make a study",
                    "It starts with a template's protocols, and generated faces for pilots.",
                    form({"Folder": self.folder, "Template": self.design, "": self.short}),
                    row(button("Make the study", self._make)),
                ),
            )
        )

    def refresh(self) -> None:
        self.recent.fill([(name,) for name in _recent()])

    def _open(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Choose a study's folder"):
            if not Path(chosen, "study.yaml").is_file():
                raise FacespaceError(f"{Path(chosen)} is no study. Choose the folder that holds study.yaml.")
            self._open_study(Path(chosen), False)

    def _make(self) -> None:
        if not self.folder.text:
            raise FacespaceError("Choose a folder for the study.")
        folder = Path.home() / self.folder.text.removeprefix("~/")  # a bare name goes in the home folder
        arguments = [
            "init",
            f"--template={self._templates[self.design.currentText()]}",
            *["--short"] * self.short.isChecked(),
            "--",
            str(folder),
        ]
        self._job.start("Making the study", arguments, lambda: self._open_study(folder, True))


def remember(study_folder: Path) -> None:
    names = [*dict.fromkeys([str(study_folder), *_recent()])][:REMEMBERED]
    _recent_file().write_bytes(os.fsencode("\n".join(names)))


def _recent() -> list[str]:
    with suppress(OSError):
        return os.fsdecode(_recent_file().read_bytes()).splitlines()
    return []


def _recent_file() -> Path:
    return user_state_path("facespace", appauthor=False, ensure_exists=True) / "recent-studies.txt"
