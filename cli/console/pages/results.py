"""Analysing and exporting the sessions."""

from pathlib import Path

from ....data.columns import KINDS
from ....data.recording.registry import Registry
from ..job import Job
from ..widgets import FIELD_WIDTH, Choice, box, button, column, form, open_file, row
from .page import Page


class ResultsPage(Page):
    def __init__(self, root: Path, job: Job) -> None:
        super().__init__(root, job)
        self.kinds = Choice()
        self.kinds.setMaximumWidth(FIELD_WIDTH)
        self._report, self._export = self.study.results / "report.html", root / "bids"
        self._opening = {
            button(name, lambda path=path: open_file(path)): path
            for name, path in {
                "Open the last report": self._report,
                "Open its tables": self._report.with_name("tables"),
                "Open the last export": self._export,
            }.items()
        }
        report, tables, export = self._opening
        self.setLayout(
            column(
                box("Sessions", form({"Take": self.kinds})),
                box(
                    "Analyse",
                    "This writes the report and its tables in place of the last ones, and opens it.",
                    row(button("Analyse", self._analyse), report, tables),
                ),
                box(
                    "Export",
                    "This writes the sessions that the analysis includes as a BIDS dataset, for sharing.",
                    row(button("Export", self._write_export), export),
                ),
                stretch=True,
            )
        )
        self._chosen_by_hand = False
        self.kinds.activated.connect(lambda: setattr(self, "_chosen_by_hand", True))

    def refresh(self) -> None:
        study, before = self.study, self.kinds.currentIndex()
        counts = [len(Registry(study, kind).sessions) for kind in KINDS]
        self.kinds.offer([f"{kind} sessions ({count})" for kind, count in zip(KINDS, counts, strict=True)])
        first = next((index for index, count in enumerate(counts) if count), 0)
        self.kinds.setCurrentIndex(before if self._chosen_by_hand else first)
        for each, path in self._opening.items():
            each.setEnabled(path.exists())

    @property
    def _kind(self) -> list[str]:
        kind = KINDS[self.kinds.currentIndex()]
        return [f"--{kind}"] * (kind != "real")

    def _analyse(self) -> None:
        self.command("Analysing", "analyze", *self._kind, then=lambda: open_file(self._report))

    def _write_export(self) -> None:
        self.command("Exporting", "export bids", *self._kind)
