"""Trying a design on simulated people: one study of them, or many to find its power."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from ....common.errors import FacespaceError
from ....data.recording.registry import Registry
from ....experiments.simulation.responses import CARELESS
from ..job import Job
from ..widgets import FIELD_WIDTH, Choice, box, button, column, confirm, form, open_file, plain_label, row
from .page import Page

EVERY_PROTOCOL, USUAL_GROUPS = "every protocol", "those of the protocol's sample"
USUAL_TESTS = "the own-group advantage and stated effects"
SIZES = {
    "effect": ("Size of the effect", "as observer.yaml states, or such as -0.4"),
    "participants": ("Numbers of people", "in each observer group, such as 24, 48, 96"),
    "faces": ("Numbers of faces", "as the protocol counts them, such as 8, 16"),
}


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
        self.planned, self.test = Choice(), Choice()
        self.planned.currentIndexChanged.connect(self._offer_tests)
        self.sizes = {option: QLineEdit() for option in SIZES}
        for_power: dict[str, QWidget] = {"Protocol to plan": self.planned, "Test": self.test}
        for option, (label, hint) in SIZES.items():
            self.sizes[option].setPlaceholderText(hint)
            for_power[label] = self.sizes[option]
        for field in *fields.values(), *for_power.values():
            field.setMaximumWidth(FIELD_WIDTH)
        one_study = box(
            "Simulate",
            "A model answers in place of people, so that you can try the design and see its report. It is "
            "tuned to the papers, so its results are no evidence about people.",
            form(fields),
            row(button("Simulate", self._simulate)),
            stretch=True,
        )
        power = box(
            "Power",
            "This simulates a thousand studies of each size, and counts those that find the effect. It shows "
            "how many people and faces you need. You may leave the numbers blank.",
            form(for_power),
            row(button("Find the power", self._find_power)),
            stretch=True,
        )
        both = row(one_study, power, stretch=False)
        self.setLayout(column(both, box("Simulated sessions", self.count, row(self.delete)), stretch=True))

    def refresh(self) -> None:
        study = self.study
        self.protocol.offer([EVERY_PROTOCOL, *study.protocol_files])
        self.planned.offer([*study.protocol_files])
        self._offer_tests()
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

    def _offer_tests(self) -> None:
        from ....experiments.simulation import power_tests

        study, names = self.study, []
        for wanted in [], [power_tests.CROSSOVER]:  # the second needs two observer groups, and has more tests
            with suppress(FacespaceError):
                sessions = power_tests.planned_sessions(study, self.planned.currentText())
                who = power_tests.participants_for(sessions, study.settings, wanted)
                names = [test.name for test in power_tests.every_test(who)]
        self.test.offer([USUAL_TESTS, *names])

    def _find_power(self) -> None:
        name, typed = (
            self.planned.currentText(),
            {key: line.text().strip() for key, line in self.sizes.items()},
        )
        if not re.fullmatch(r"([-+]?\d*\.?\d+)?", typed["effect"]):
            raise FacespaceError("Type the size of the effect as a number with a point, such as -0.4.")
        if not re.fullmatch(r"[\d, ]*", typed["participants"] + typed["faces"]):
            raise FacespaceError("Type whole numbers of people and faces, with commas between them.")
        options = [f"--{key}={text}" for key, text in typed.items() if text]
        options += [f"--test={self.test.currentText()}"] * (self.test.currentIndex() > 0)
        page = self.study.results / "power" / name / "report.html"
        self.command("Finding the power", "power", *options, "--", name, then=lambda: open_file(page))

    def _delete(self) -> None:
        if confirm(self, "Delete the simulated sessions? Real and pilot sessions stay."):
            shutil.rmtree(self.study.data / "simulated")
            self.refresh()
