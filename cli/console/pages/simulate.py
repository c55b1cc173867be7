"""Trying a design on simulated people."""

import shutil
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QSpinBox

from ....data.recording.registry import Registry
from ....experiments.simulation.responses import CARELESS
from ..job import Job
from ..widgets import FIELD_WIDTH, Choice, box, button, column, confirm, form, plain_label, row
from .page import Page

EVERY_PROTOCOL, USUAL_GROUPS = "every protocol", "those of the protocol's sample"


class SimulatePage(Page):
    def __init__(self, root: Path, job: Job) -> None:
        super().__init__(root, job)
        self.protocol, self.group, self.people = Choice(), Choice(), QSpinBox()
        self.responder, self.count = Choice(["default", "no-effect", *CARELESS]), plain_label()
        self.watch = QCheckBox("Watch, at the protocol's own pace")
        self.people.setRange(0, 100_000)
        self.people.setSpecialValueText("as in the protocol's sample")
        self.delete = button("Delete them", self._delete)
        fields = {"Protocol": self.protocol, "Observer groups": self.group, "People in each": self.people}
        fields |= {"Responder": self.responder, "": self.watch}
        for field in fields.values():
            field.setMaximumWidth(FIELD_WIDTH)
        self.setLayout(
            column(
                box(
                    "Simulate",
                    "A model answers in place of people, so that you can try the design and see its "
                    "report. It is tuned to the papers, so its results are no evidence about people.",
                    form(fields),
                    row(button("Simulate", self._simulate)),
                ),
                box("Simulated sessions", self.count, row(self.delete)),
                stretch=True,
            )
        )

    def refresh(self) -> None:
        study = self.study
        self.protocol.offer([EVERY_PROTOCOL, *study.protocol_files])
        self.group.offer([USUAL_GROUPS, *study.settings.observer_groups])
        count = len(Registry(study, "simulated").sessions)
        self.count.setText(
            f"The study has {count}. After a change of design, delete them and simulate again."
        )
        self.delete.setEnabled(count > 0)

    def _simulate(self) -> None:
        arguments = [f"--responder={self.responder.currentText()}", *["--window"] * self.watch.isChecked()]
        arguments += [f"--n={self.people.value()}"] * (self.people.value() > 0)
        arguments += [f"--group={self.group.currentText()}"] * (self.group.currentIndex() > 0)
        arguments += ["--", self.protocol.currentText()] * (self.protocol.currentIndex() > 0)
        self.command(
            "Simulating", "simulate", *arguments, sort="window" if self.watch.isChecked() else "work"
        )

    def _delete(self) -> None:
        if confirm(self, "Delete the simulated sessions? Real and pilot sessions stay."):
            shutil.rmtree(self.study.data / "simulated")
            self.refresh()
