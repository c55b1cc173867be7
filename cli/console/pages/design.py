"""The study's groups and protocols."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtWidgets import QLayout, QLineEdit, QScrollArea, QWidget

from ....common.errors import FacespaceError
from ....common.settings import YamlFile
from ....common.settings_editing import change_settings, comments
from ....data.recording.registry import Registry
from ....experiments import study_editing as editing
from ....experiments.session.prepare import Setup
from ....protocols.study import Study, StudySettings
from ....stimuli.replacing import set_names
from ..forms.groups import GroupsForm
from ..forms.settings import SettingsForm
from ..job import Job
from ..widgets import Choice, Listing, ask, box, button, column, confirm, form, open_file, plain_label, row
from .page import Page

SEXES = {"female and male": ["female", "male"], "female": ["female"], "male": ["male"], "any": []}
HINTS = {
    "stimuli": "the face set",
    "sexes": "'any' takes faces whatever their sex",
    "faces_per_cell": "faces of each face group and sex",
    "excludes": "protocols that its participants must not have done, one to a line",
}
MID_STUDY = "Real sessions have been run. A change to what they measure needs an amendment, under Sessions."


class Summary(NamedTuple):
    protocol: str
    face_set: str
    faces: str
    state: str
    session: str


class DesignPage(Page):
    def __init__(self, root: Path, job: Job) -> None:
        super().__init__(root, job)
        self.groups, self.details = plain_label(), plain_label()
        self.protocols = Listing("Protocol", "Face set", "Faces", "State", "A session")
        self._summaries: dict[str, Summary] = {}
        self._for_one = [
            button("Edit…", self._edit),
            button("Open its file", lambda: open_file(self.study.protocol_files[self._chosen])),
            button("Put aside", self._put_aside),
        ]
        self.protocols.itemSelectionChanged.connect(self._follow_choice)
        self.protocols.itemDoubleClicked.connect(lambda: self._edit())
        for_study = row(
            button("Choose groups…", self._choose_groups),
            button("Rename a group…", self._rename),
            button("Change the title…", self._retitle),
            button("Open the study's folder", lambda: open_file(self.root)),
        )
        for_all = button("Add…", self._add), button("Fit the counts to the faces", self._fit)
        layout = column(box("Groups", self.groups, for_study))
        layout.addWidget(box("Protocols", self.protocols, self.details, row(*self._for_one, *for_all)), 1)
        self.setLayout(layout)

    @property
    def _chosen(self) -> str:
        return self.protocols.chosen or ""

    def refresh(self) -> None:
        study = self.study
        observers = ", ".join(f"{name} (own: {own})" for name, own in study.settings.observer_groups.items())
        self.groups.setText(
            f"Face groups: {', '.join(study.settings.face_groups)}\nObserver groups: {observers}"
        )
        self._summaries = {name: _summarise(study, name) for name in study.protocol_files}
        self.protocols.fill(
            [(*each[:-1], each.session.partition("\n")[0]) for each in self._summaries.values()]
        )
        self._follow_choice()

    def _follow_choice(self) -> None:
        summary = self._summaries.get(self._chosen)
        self.details.setText(summary.session if summary and summary.state != "ready" else "")
        self.details.setVisible(bool(self.details.text()))
        for each in self._for_one:
            each.setEnabled(summary is not None)

    def _ask(self, title: str, parts: Sequence[QWidget | QLayout | str], save: Callable[[], object]) -> None:
        ask(self, title, parts, save)
        self.refresh()

    def _warning(self, protocol: str | None = None) -> list[str]:
        run = {session.protocol for session in Registry(self.study, "real").sessions}
        return [MID_STUDY] * (protocol in run if protocol else bool(run))

    def _choose_groups(self) -> None:
        groups = GroupsForm(self.study)
        self._ask(
            "Groups",
            [*self._warning(), groups],
            lambda: editing.set_groups(self.study, groups.face_groups, groups.observers),
        )

    def _rename(self) -> None:
        settings, new = self.study.settings, QLineEdit()
        old = Choice([*dict.fromkeys([*settings.face_groups, *settings.observer_groups])])
        self._ask(
            "Rename a group",
            ["Its sessions and its faces go on under the new name.", form({"Group": old, "New name": new})],
            lambda: editing.rename_group(self.study, old.currentText(), new.text()),
        )

    def _retitle(self) -> None:
        title = QLineEdit(self.study.settings.title)
        self._ask(
            "Title",
            [form({"Title of the report": title})],
            lambda: change_settings(self.root / "study.yaml", StudySettings, {"title": title.text()}),
        )

    def _edit(self) -> None:
        study, name = self.study, self._chosen
        file = study.protocol_files[name]
        model, values = editing.protocol_model(file), YamlFile(file).values
        keys = dict.fromkeys(["stimuli", "sexes", *editing.FACE_COUNTS, *values, *model.model_fields])
        settings = SettingsForm(
            model,
            values,
            [key for key in keys if key in model.model_fields and key != "task"],
            comments(file) | HINTS,
            {"stimuli": {each: each for each in set_names(study)}, "sexes": SEXES},
        )
        area = QScrollArea()
        area.setWidget(settings)
        area.setWidgetResizable(True)
        area.setMinimumSize(760, 440)
        note = "Times are in seconds. Consent, practice and questions are in the protocol's file."
        self._ask(
            f"Edit {name}",
            [*self._warning(name), note, area],
            lambda: editing.change_protocol(study, name, settings.changes),
        )

    def _add(self) -> None:
        texts, name = editing.starting_points(self.study), QLineEdit()
        source = Choice([*texts], self._chosen)
        self._ask(
            "Add a protocol",
            [form({"Copy of": source, "Name": name})],
            lambda: editing.add_protocol(self.study, name.text().strip(), texts[source.currentText()]),
        )

    def _put_aside(self) -> None:
        editing.put_aside(self.study, name := self._chosen)
        self.job.say(f"{name} is put aside", "Its sessions stay. To use it again, press Add and choose it.")
        self.refresh()

    def _fit(self) -> None:
        study, changes = self.study, {}
        for name in study.protocol_files:
            with suppress(FacespaceError):
                changes[name] = editing.fewer_faces(study, name)
        lines = [f"{name}: {_count(key, n)}" for name, change in changes.items() for key, n in change.items()]
        if not lines:
            self.job.say("No lower count helps", "Select a protocol that cannot run to see why.")
        elif confirm(self, "\n".join(["Lower these counts to the most that the faces allow?", *lines])):
            for name, change in changes.items():
                if change:
                    editing.change_protocol(study, name, change)
            self.refresh()


def _count(key: str, number: int) -> str:
    return f"{number} {key.removeprefix('faces_').replace('_', ' ')}"


def _summarise(study: Study, name: str) -> Summary:
    face_set = faces = ""
    try:
        protocol = study.protocol(name)
        counts = [
            _count(key, getattr(protocol, key)) for key in editing.FACE_COUNTS if hasattr(protocol, key)
        ]
        face_set, faces = protocol.stimuli, ", ".join([*counts, " and ".join(protocol.sexes) or "any sex"])
        return Summary(name, face_set, faces, "ready", Setup.load(study, name).summary())
    except FacespaceError as error:
        problem = str(error).replace(str(study.protocol_files[name]), "").lstrip(":, ")
        return Summary(name, face_set, faces, "cannot run", problem)
