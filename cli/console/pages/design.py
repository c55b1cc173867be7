"""The study's groups, its protocols and their factors."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from PyQt6.QtWidgets import QLayout, QLineEdit, QScrollArea, QWidget

from ....common.errors import FacespaceError
from ....common.settings import YamlFile
from ....common.settings_editing import change_settings, comments
from ....data.recording.registry import Registry
from ....experiments import protocol_editing as editing
from ....experiments.fitting_counts import FACE_COUNTS, face_count, fitting_counts
from ....experiments.session.prepare import Setup
from ....experiments.study_editing import rename_group, set_groups
from ....protocols.study import Study, StudySettings
from ....stimuli.replacing import set_names
from ....stimuli.study_faces import load_face_set, sharing_face_sets
from ..forms.consent import ConsentForm
from ..forms.factor import MEETINGS, FactorForm
from ..forms.groups import GroupsForm
from ..forms.settings import Options, SettingsForm
from ..job import Job
from ..widgets import Choice, Listing, ask, box, button, column, confirm, form, open_file, plain_label, row
from .page import Page

SEXES = {"female and male": ["female", "male"], "female": ["female"], "male": ["male"], "any": []}
HINTS = {
    "stimuli": "the face set",
    "sexes": "'any' takes faces whatever their sex",
    "faces_per_cell": "faces of each face group and sex",
    "study_image": "the photograph that is studied",
    "test_image": "the photograph that is tested or rated",
    "rotation": "degrees clockwise, so that 180 is upside down",
    "study_rotation": "where it differs from the rotation at test",
    "faces": "the IDs of the only faces to use, one to a line",
    "keys": "one for each answer, in place of the digits",
    "counterbalance_keys": "whether half of the people have the answers the other way round",
    "excludes": "protocols that its participants must not have done, one to a line",
}
FIRST = ("stimuli", "sexes", *FACE_COUNTS, "study_image", "test_image")  # what a new face set calls for
NEW_FACTOR = editing.Factor("", "mixed", [editing.Level("", {})] * 2)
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
        self.factors = Listing("Factor", "Who meets its levels", "Levels")
        self._summaries: dict[str, Summary] = {}
        self._for_one = [
            button("Edit…", self._edit),
            button("Consent…", self._edit_consent),
            button("Open its file", lambda: open_file(self.study.protocol_files[self._chosen])),
            button("Put aside", self._put_aside),
        ]
        self._new_factor = button("Add a factor…", lambda: self._edit_factor(""))
        self._for_factor = [
            button("Change the factor…", lambda: self._edit_factor(self.factors.chosen or "")),
            button("Remove the factor", self._remove_factor),
        ]
        self._factors_box = box("", self.factors, row(self._new_factor, *self._for_factor))
        self.factors.itemDoubleClicked.connect(lambda item: self._edit_factor(item.text(0)))
        self.factors.itemSelectionChanged.connect(self._enable)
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
        layout.addWidget(self._factors_box, 1)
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
        with sharing_face_sets():
            self._summaries = {name: _summarise(study, name) for name in study.protocol_files}
        self.protocols.fill(
            [(*each[:-1], each.session.partition("\n")[0]) for each in self._summaries.values()]
        )
        self.protocols.select_some()
        self._follow_choice()

    def _follow_choice(self) -> None:
        summary = self._summaries.get(self._chosen)
        self.details.setText(summary.session if summary and summary.state != "ready" else "")
        self.details.setVisible(bool(self.details.text()))
        factors = self._factors_if_readable()
        self._factors_box.setTitle(f"Factors of {self._chosen.replace('&', '&&') or 'the selected protocol'}")
        self.factors.fill([(f.name, MEETINGS[f.meeting], _levels(f)) for f in factors.values()])
        self.factors.select_some()
        self._enable()

    def _factors_if_readable(self) -> dict[str, editing.Factor]:
        with suppress(FacespaceError):  # the protocol's row says why
            return editing.factors_of(self.study, self._chosen)
        return {}

    def _enable(self) -> None:
        for each in *self._for_one, self._new_factor:
            each.setEnabled(bool(self._chosen))
        for each in self._for_factor:
            each.setEnabled(bool(self.factors.chosen))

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
            lambda: set_groups(self.study, groups.face_groups, groups.observers),
        )

    def _rename(self) -> None:
        settings, new = self.study.settings, QLineEdit()
        old = Choice([*dict.fromkeys([*settings.face_groups, *settings.observer_groups])])
        self._ask(
            "Rename a group",
            ["Its sessions and its faces go on under the new name.", form({"Group": old, "New name": new})],
            lambda: rename_group(self.study, old.currentText(), new.text()),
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
        keys = dict.fromkeys([*FIRST, *values, *model.model_fields])
        fields = model.model_fields.items()
        usual = {key: field.default for key, field in fields if isinstance(field.default, str | int | float)}
        varied = {
            key: f"unless a level of {factor} changes it"
            for factor, _, levels in self._factors_if_readable().values()
            for level in levels
            for key in level.changes
            if not key.endswith(("instructions", "question"))  # a hint would leave a text too little room
        }
        settings = SettingsForm(
            model,
            usual | values,
            [key for key in keys if key in model.model_fields and key not in ("task", "blocked")],
            comments(file) | HINTS | varied,
            _options(study),
        )
        area = QScrollArea()
        area.setWidget(settings)
        area.setWidgetResizable(True)
        area.setMinimumSize(760, 440)
        note = "Times are in seconds. For practice, the questionnaire and the shared texts, open the file."
        self._ask(
            f"Edit {name}",
            [*self._warning(name), note, area],
            lambda: editing.change_protocol(study, name, settings.changes),
        )

    def _edit_consent(self) -> None:
        study, name = self.study, self._chosen
        page = ConsentForm(editing.consent_of(study, name))
        self._ask(f"Consent in {name}", [page], lambda: editing.change_consent(study, name, page.consent))

    def _edit_factor(self, old: str) -> None:
        study, name = self.study, self._chosen
        factor = editing.factors_of(study, name).get(old, NEW_FACTOR)
        levels = FactorForm(editing.protocol_model(study.protocol_files[name]), factor, _options(study))
        self._ask(
            f"A factor of {name}",
            [*self._warning(name), levels],
            lambda: editing.change_factor(study, name, old, levels.factor),
        )

    def _remove_factor(self) -> None:
        name, factor = self._chosen, self.factors.chosen or ""
        question = f"Remove {factor} from {name}, with any effect of it on simulated people?"
        if confirm(self, " ".join([*self._warning(name), question])):
            editing.change_factor(self.study, name, factor, None)
            self.refresh()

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
        study = self.study
        changes = fitting_counts(study)
        lines = [f"{name}: {_in_words(count)}" for name, count in changes.items()]
        question = ["Lower these counts to the most that the faces allow?", *lines]
        if changes and not confirm(self, "\n".join([*self._warning(), *question])):
            return
        for name, count in changes.items():
            editing.change_protocol(study, name, count)
        self.refresh()
        if stuck := [f"{s.protocol}: {s.session}" for s in self._summaries.values() if s.state != "ready"]:
            advice = "Press Edit to choose other sexes, photographs or another face set."
            self.job.say("No lower count is enough", "\n".join([advice, *stuck]), failed=True)
        else:
            self.job.say("The counts fit the faces", "\n".join(lines))


def _options(study: Study) -> dict[str, Options]:
    labels = {}
    for name in set_names(study):
        with suppress(FacespaceError):
            labels |= {label: label for label in load_face_set(study, name).manifest["expression"]}
    sets = {name: name for name in set_names(study)}
    return {"stimuli": sets, "sexes": SEXES, "study_image": labels, "test_image": labels}


def _levels(factor: editing.Factor) -> str:
    """Such as `upright;   inverted (rotation 180)`."""
    words = []
    for name, changes, _ in factor.levels:
        each = (f"{key.replace('_', ' ')} {shorten(str(value), 40)}" for key, value in changes.items())
        words.append(f"{name} ({', '.join(each)})" if changes else name)
    return ";   ".join(words)


def _in_words(count: Mapping[str, int]) -> str:
    return "".join(f"{n} {key.removeprefix('faces_').replace('_', ' ')}" for key, n in count.items())


def _summarise(study: Study, name: str) -> Summary:
    face_set = faces = ""
    try:
        protocol = study.protocol(name)
        face_set, count, sexes = protocol.stimuli, face_count(protocol), " and ".join(protocol.sexes)
        faces = f"{_in_words(count)}, {sexes or 'any sex'}" if count else "those of its trial list"
        return Summary(name, face_set, faces, "ready", Setup.load(study, name).summary())
    except FacespaceError as error:
        problem = str(error).replace(str(study.protocol_files[name]), "").lstrip(":, ")
        return Summary(name, face_set, faces, "cannot run", problem)
