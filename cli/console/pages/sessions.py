"""Running participants, and looking after their sessions."""

from collections.abc import Callable
from pathlib import Path

from filelock import BaseFileLock
from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication, QCheckBox, QLineEdit, QPushButton, QTabBar

from ....common.errors import FacespaceError, explain
from ....data.columns import KINDS, Kind
from ....data.recording.registry import Registry, add_event, recover_backups
from ....data.recording.session import Session
from ....data.recording.status import Due, Entry, Fill
from ....data.withdrawal import withdraw, withdrawal_warning
from ....experiments.session import start
from ....experiments.session.amend import DesignChangedError, amend
from ....experiments.session.overview import condition_labels, study_overview
from ....experiments.session.prepare import Setup
from ....experiments.visits import sitting
from ....experiments.visits.course import Course
from ....protocols.shipped_protocols import one_of_each_task
from ..job import Job
from ..widgets import RED, Choice, Listing, ask, box, button, column, confirm, form, plain_label, row
from .overviews import Counterbalancing, DueList
from .page import Page

REFRESH_MS = 3000
BANNERS = {
    "real": ("REAL SESSIONS: these count as the study's data", "#14532d"),
    "pilot": ("PILOT SESSIONS: for trying things out, and never pooled with real data", "#9a3412"),
    "simulated": ("SIMULATED SESSIONS: a model answers, and no person takes part", "#5b21b6"),
}


class SessionsPage(Page):
    def __init__(self, root: Path, job: Job) -> None:
        super().__init__(root, job)
        self.entries: list[Entry] = []
        self._offer: tuple[str, BaseFileLock] | None = None
        self._ready, self._running, self._labels = False, "", []
        self._checking = ""  # the protocol that was checked last, and so the one at fault

        self.kinds, self.banner = QTabBar(), plain_label(bold=True)
        for kind in KINDS:
            self.kinds.addTab(kind.capitalize())
        self.protocol = Choice(self._offered(), next(iter(self.study.settings.visits), one_of_each_task()[0]))
        self.participant, self.group, self.checks = QLineEdit(), Choice(), plain_label()
        self.group.setPlaceholderText("choose")  # no default, since a wrong group spoils a session
        self.windowed = QCheckBox("In a window, not the full screen")
        self.start, self.amend = self._button("Start", self._start), self._button("Amend…", self._amend)
        self.start.setMinimumHeight(44)
        self.sessions = Listing("ID", "Protocol", "Group", "State", "Trials", "Started", "Notes")
        self.conditions, self.notes = Counterbalancing(), plain_label()
        self.due = DueList(self._start_visit, self._give_up)
        actions = {"Resume": self._resume, "Add note": self._note, "Correct": self._correct}
        actions |= {"Abandon": self._abandon, "Withdraw": self._withdraw}
        self.buttons = {name: self._button(name, action) for name, action in actions.items()}
        self._lay_out()

        self.kinds.currentChanged.connect(self._change_kind)
        self.protocol.currentIndexChanged.connect(self.refresh)
        self.sessions.itemSelectionChanged.connect(self._enable)
        self.group.currentIndexChanged.connect(self._enable)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._watch)
        self._timer.start(REFRESH_MS)

    def _lay_out(self) -> None:
        fields = {"Protocol": self.protocol, "Participant ID": self.participant, "Observer group": self.group}
        new = box(
            "New session", form(fields), self.windowed, self.start, self.checks, self.amend, stretch=True
        )
        new.setFixedWidth(280)
        top, body = row(self.kinds, stretch=False), row(new, stretch=False)
        top.addWidget(self.banner, 1)
        body.addLayout(
            column(self.due, box("Sessions", self.sessions, self.notes, row(*self.buttons.values()))), 1
        )
        body.addWidget(box("Counterbalancing: finished + under way", self.conditions))
        self.setLayout(layout := column(top))
        layout.addLayout(body, 1)

    def _button(self, name: str, action: Callable[[], None]) -> QPushButton:
        return button(name, lambda: (action(), self._list()), by_mouse_only=True)

    @property
    def kind(self) -> Kind:
        return KINDS[self.kinds.currentIndex()]

    @property
    def selected(self) -> Entry | None:
        rows = self.sessions.selectedIndexes()
        return self.entries[rows[0].row()] if rows and rows[0].row() < len(self.entries) else None

    def _offered(self) -> list[str]:
        """A person's later visits start from the list of those who are due, so that no ID is typed twice."""
        study = self.study
        visits, inside = [*study.settings.visits], {part.protocol for part in study.settings.parts}
        alone = [name for name in study.protocol_files if self.kind == "pilot" or name not in inside]
        return (visits if self.kind == "simulated" else visits[:1]) + alone

    def refresh(self) -> None:
        study, (words, colour) = self.study, BANNERS[self.kind]
        self.banner.setText(words)
        self.banner.setStyleSheet(f"background: {colour}; color: white; padding: 8px")
        self.start.setText("Simulate one" if self.kind == "simulated" else f"Start {self.kind} session")
        self.protocol.offer(self._offered())
        self.due.setVisible(bool(study.settings.visits) and self.kind != "simulated")
        self.group.offer([*study.settings.observer_groups])
        if self._running:
            self.leave()
        self._check()
        self._list()

    def leave(self) -> None:
        """Give up the ID on offer, and be ready for another person."""
        if self._offer:
            self._offer[1].release()
        self._offer, self._running = None, ""
        self.group.setCurrentIndex(-1)
        self.participant.clear()

    def _change_kind(self) -> None:
        self.leave()
        self.refresh()

    def _check(self) -> None:
        study, name, problem, self._labels = self.study, self.protocol.currentText(), None, []
        if self.group.count() == 1:
            self.group.setCurrentIndex(0)
        try:
            if self.kind != "simulated" and not self._offer:
                with Registry.editing(study, self.kind) as registry:
                    self._offer = registry.reserve_id()
                self.participant.setText(self._offer[0])
            course = Course.load(study) if name in study.settings.visits else None
            setups = [*course.setups.values()] if course else [Setup.load(study, name)]
            self._labels = condition_labels(setups[0])
            for setup in setups:
                self._checking = setup.name
                setup.faces.check()
                if self.kind == "real":
                    setup.check_real()
            cautions = [f"Caution: {caution}" for setup in setups for caution in setup.cautions()]
            summary = course.summary(name) if course else setups[0].summary()
            what = "The visits and their faces" if course else "The protocol and its faces"
            lines = [f"{summary}.", *(cautions or [f"{what} are in order."])]
        except (FacespaceError, OSError) as error:
            problem, cautions, lines = error, [], [explain(error).replace(str(self.root), self.root.name)]
        self._ready = problem is None
        self.amend.setVisible(isinstance(problem, DesignChangedError))
        self.checks.setText("\n\n".join(lines))
        self.checks.setStyleSheet(f"color: {RED}" * bool(problem or cautions))

    def _watch(self) -> None:
        # Once a session started here shows as running, the processor is the participant's.
        running = any((e.participant, e.state) == (self._running, "running") for e in self.entries)
        if self.isVisible() and not running and QApplication.activeModalWidget() is None:
            try:
                if not self._ready and not self.job.process:
                    self._check()
                self._list()
            except (FacespaceError, OSError) as error:
                self._ready = False
                self.checks.setText(explain(error))
                self._enable()

    def _list(self) -> None:
        study, before, protocol = self.study, self.selected, self.protocol.currentText()
        recover_backups(study)
        seen = study_overview(study, self.kind)
        protocol = study.settings.parts[0].protocol if protocol in study.settings.visits else protocol
        self.due.fill(seen.due)
        self.entries = seen.entries[::-1]
        self.sessions.fill([entry[:-1] for entry in self.entries])
        # The selection follows its session, as other booths add rows.
        rows = [n for n, entry in enumerate(self.entries) if before and _identity(entry) == _identity(before)]
        self.sessions.select(rows[0] if rows else None)

        fills = {
            group: _unfilled(protocol, group, len(self._labels)) for group in study.settings.observer_groups
        }
        fills |= {f.group: f for f in seen.fills if (f.protocol, f.site) == (protocol, study.settings.site)}
        sizes = {len(fill.finished) for fill in fills.values()}
        numbered = [f"condition {n + 1}" for n in range(max(sizes))]  # where the design has changed
        self.conditions.fill(self._labels if sizes == {len(self._labels)} else numbered, [*fills.values()])
        self._enable()

    def _enable(self) -> None:
        entry = self.selected
        state = entry.state if entry else None
        self.notes.setText(entry.notes if entry else "")
        self.notes.setVisible(bool(self.notes.text()))
        self.participant.setEnabled(self.kind != "simulated")
        self.start.setEnabled(self._ready and self.group.currentIndex() >= 0)
        allowed = {
            "Resume": state == "interrupted" and self.kind != "simulated",
            "Add note": state not in (None, "withdrawn"),
            "Correct": state not in (None, "running", "damaged", "withdrawn"),
            "Abandon": state in ("interrupted", "waiting"),
            "Withdraw": state not in (None, "running"),  # doing it again finishes what a locked file stopped
        }
        for name, each in self.buttons.items():
            each.setEnabled(allowed[name])

    def _run(self, protocol: str, participant: str, *options: str) -> None:
        self._running = participant
        flags = ["--pilot"] * (self.kind == "pilot") + ["--windowed"] * self.windowed.isChecked()
        arguments = [f"--participant={participant}", *options, *flags, "--", protocol]
        self.command(f"{participant}'s {protocol} session", "run", *arguments, sort="session")

    def _start(self) -> None:
        study, protocol, group = self.study, self.protocol.currentText(), self.group.currentText()
        if self.kind == "simulated":
            watch = self.windowed.isChecked()
            arguments = ["--n=1", f"--group={group}", *["--window"] * watch, "--", protocol]
            self.command("Simulating", "simulate", *arguments, sort="window" if watch else "work")
            return
        registry = Registry(study, self.kind)
        participant = registry.full_id(self.participant.text())
        if protocol in study.settings.visits:
            sitting.admit(registry, protocol, participant, group)
        else:
            start.admit(registry, Setup.load(study, protocol), participant, group)
        self._run(protocol, participant, f"--group={group}")

    def _resume(self) -> None:
        if not (entry := self.selected) or not entry.session:
            return
        if visit := sitting.visit_to_resume(
            Registry(self.study, self.kind), entry.protocol, entry.participant
        ):
            self._attend(visit, entry.participant)
        else:
            self._run(entry.protocol, entry.participant, "--resume", f"--session={entry.session.id}")

    def _start_visit(self, due: Due) -> None:
        self._attend(due.visit, due.participant)

    def _attend(self, visit: str, participant: str) -> None:
        attendance, _ = sitting.admit(
            Registry(self.study, self.kind), visit, participant, None, resuming=True
        )
        question = sitting.hours_question(attendance)
        if not question or confirm(self, question):
            self._run(visit, participant, "--resume", *["--yes"] * bool(question))

    def _give_up(self, due: Due) -> None:
        question = (
            f"Give up on {due.participant}'s remaining visits? Their sessions so far are kept, they cannot "
            "come back, and their slot goes to someone else."
        )
        if confirm(self, question):
            with Registry.editing(self.study, self.kind) as registry:
                sitting.drop_out(registry, due.participant)
            self._list()

    def _amend(self) -> None:
        setup, reason = Setup.load(self.study, self._checking), QLineEdit()
        note = (
            "This records that the sessions before and after the change form one sample. The report says so."
        )
        ask(
            self,
            f"Amend {setup.name}",
            [note, form({"Reason for the change": reason})],
            lambda: self.job.say(f"{setup.name} is amended", amend(setup, reason.text())),
        )
        self._check()

    def _note(self) -> None:
        if (entry := self.selected) and (session := entry.session):
            text = QLineEdit()
            ask(
                self,
                f"A note on {entry.participant}'s session",
                [form({"Note": text})],
                lambda: text.text().strip() and add_event(session, "note", text=text.text().strip()),
            )

    def _change(self, entry: Entry, change: Callable[[Registry, Session], None]) -> None:
        with Registry.editing(self.study, self.kind) as registry:
            session_id = entry.session.id if entry.session else None
            change(registry, registry.find(entry.participant, entry.protocol, session_id))

    def _correct(self) -> None:
        if entry := self.selected:
            participant = QLineEdit(entry.participant)
            group = Choice([*dict.fromkeys([entry.group, *self.study.settings.observer_groups])])

            def correct(registry: Registry, session: Session) -> None:
                registry.correct(session, participant.text(), group.currentText())

            fields = form({"Participant ID": participant, "Observer group": group})
            if ask(self, "Correct", [fields], lambda: self._change(entry, correct)):
                self._change_kind()  # the ID on offer may just have been taken

    def _abandon(self) -> None:
        question = (
            "Give up on this session? Its rows are kept, it cannot be resumed, and its slot goes to "
            "someone else."
        )
        if (entry := self.selected) and confirm(self, question):
            self._change(entry, Registry.abandon)

    def _withdraw(self) -> None:
        if entry := self.selected:
            shared = Registry(self.study, self.kind).is_ambiguous(entry.participant)
            who = (
                self.study,
                self.kind,
                entry.participant,
                [entry.session.id] if shared and entry.session else [],
            )
            if confirm(self, withdrawal_warning(*who)):
                self.job.say(f"{entry.participant} is withdrawn", withdraw(*who))


def _identity(entry: Entry) -> str:
    return entry.session.id if entry.session else entry.participant


def _unfilled(protocol: str, group: str, conditions: int) -> Fill:
    return Fill(protocol, group, (0,) * conditions, (0,) * conditions)
