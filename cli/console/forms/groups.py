"""The form for a study's face groups and observer groups."""

from contextlib import suppress

from PyQt6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from ....common.errors import FacespaceError
from ....protocols.own_groups import NO_OWN_GROUP, own_groups
from ....protocols.study import Study
from ....stimuli.faceset import FaceSet
from ....stimuli.replacing import set_names
from ....stimuli.study_faces import load_face_set
from ..widgets import box, column, plain_label


def people_in(faces: FaceSet) -> dict[str, str]:
    """Such as `5 female, 8 male`, for each group."""
    counts: dict[str, list[str]] = {}
    for (group, sex), people in faces.faces.query("~average").groupby(["group", "sex"]):
        counts.setdefault(str(group), []).append(f"{len(people)} {sex or 'of unknown sex'}")
    return {group: ", ".join(parts) for group, parts in counts.items()}


class GroupsForm(QWidget):
    """A row for each group that the study or a face set has."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._settings = settings = study.settings
        found: dict[str, list[str]] = {group: [] for group in settings.face_groups}
        for name in set_names(study):
            with suppress(FacespaceError):
                for group, people in people_in(load_face_set(study, name)).items():
                    found.setdefault(group, []).append(f"{name}: {people}")
        grid, self._rows = QGridLayout(), {}
        for place, heading in enumerate(["Face group", "Its faces", "Observer groups whose own group it is"]):
            grid.addWidget(plain_label(heading, bold=True), 0, place)
        for number, (group, sets) in enumerate(found.items(), 1):
            names = [name for name, own in settings.observer_groups.items() if group in own_groups(own)]
            used, observers = QCheckBox(group.replace("&", "&&")), QLineEdit()
            used.setChecked(group in settings.face_groups)
            observers.setText("; ".join(names) if used.isChecked() else group)
            observers.setAccessibleName(f"Observers of {group}")
            observers.setMinimumWidth(280)
            observers.setEnabled(used.isChecked())
            used.toggled.connect(observers.setEnabled)
            faces = plain_label("\n".join(sets) or "in no face set")
            faces.setWordWrap(False)
            for place, widget in enumerate([used, faces, observers]):
                grid.addWidget(widget, number, place)
            self._rows[group] = used, observers
        self._without = QLineEdit(
            "; ".join(n for n, own in settings.observer_groups.items() if not own_groups(own))
        )
        self._without.setAccessibleName("Observers with no own group")
        grid.addWidget(plain_label("None of these"), len(found) + 1, 0, 1, 2)
        grid.addWidget(self._without, len(found) + 1, 2)
        grid.setHorizontalSpacing(24)
        self.setLayout(
            column(
                "Tick the face groups that the study compares. Beside each, name the groups of participants "
                "whose own it is, with ; between two. Leave that blank if none will take part. "
                "A name may stand beside several groups.",
                box("", grid),
            )
        )

    @property
    def face_groups(self) -> list[str]:
        return [group for group, (used, _) in self._rows.items() if used.isChecked()]

    @property
    def observers(self) -> list[tuple[str, str]]:
        """Those that the study has keep their order, which each protocol's `sample` follows."""
        fields = {own: self._rows[own][1] for own in self.face_groups} | {NO_OWN_GROUP: self._without}
        typed = [(name.strip(), own) for own, field in fields.items() for name in field.text().split(";")]
        places = {name: place for place, name in enumerate(self._settings.observer_groups)}
        return sorted((pair for pair in typed if pair[0]), key=lambda pair: places.get(pair[0], len(places)))
