"""The study's face sets, and photographs made into one."""

from contextlib import suppress
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QLineEdit, QSpinBox

from ....common.errors import FacespaceError
from ....protocols.image_formats import PRESETS
from ....protocols.study import Study
from ....stimuli.replacing import set_folder, set_names, why_protected
from ....stimuli.study_faces import load_face_set
from ....stimuli.synthetic.study_sets import sets_to_draw
from ..forms.groups import people_in
from ..job import Job
from ..widgets import Choice, Listing, PathField, box, button, column, confirm, form, open_file, row
from .page import Page

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
FORMATS = {
    "Masked: for new studies": "masked",
    "1994: that paper's recognition and ratings": "1994",
    "2004: that paper's similarity and naming": "2004",
}
MASKS = {"The face, to its outline": "outline", "An inner oval": "oval", "The whole head": "head"}


class FacesPage(Page):
    def __init__(self, root: Path, job: Job) -> None:
        super().__init__(root, job)
        self.sets = Listing("Face set", "Made from", "Labels", "People")
        self.review = button("Open the review page", self._review)
        self.sets.itemSelectionChanged.connect(lambda: self.review.setEnabled(bool(self.sets.chosen)))

        self.photos = PathField(hint="the folder that holds them, or their subfolders")
        self.table = PathField(TABLES, "a table with the columns face, group and sex")
        self.eyes = PathField(TABLES, "optional: a table that corrects where the pupils are")
        self.pattern, self.name, self.format = QLineEdit(), QLineEdit(), Choice([*FORMATS])
        self.pattern.setPlaceholderText("in place of a table, such as {group}/{sex}/{face}")
        self.average_of, self.skip_bad = QSpinBox(), QCheckBox("Leave out photographs that cannot be used")
        self.average_of.setRange(2, 999)
        self.average_of.setValue(PRESETS["2004"].average_of)
        self.mask_choice, self.grey = Choice([*MASKS]), QCheckBox("Make the faces grey")
        self.equate, self.credit = QCheckBox("Equate luminance and contrast"), QLineEdit()
        self.credit.setPlaceholderText("optional: whose they are, for the Method text")
        self._offered = ""
        self.photos.line.textChanged.connect(self._offer_table)
        self.format.currentIndexChanged.connect(self._follow_format)
        self._follow_format()
        left = {"Photographs": self.photos, "Who is who": self.table, "File-name pattern": self.pattern}
        right = {"Format": self.format, "Show": self.mask_choice, "Colour": self.grey, "Tones": self.equate}
        right |= {"Name of the set": self.name, "Faces in an average": self.average_of}
        fields = row(stretch=False)
        fields.addLayout(
            form(left | {"Eye positions": self.eyes, "Credit": self.credit, "": self.skip_bad}), 3
        )
        fields.addLayout(form(right), 2)
        self.setLayout(
            column(
                box("Face sets", self.sets, row(self.review, button("Generate faces", self._generate))),
                box(
                    "Prepare photographs",
                    "They stay on this computer, unchanged. Then choose the set and its groups under Design.",
                    fields,
                    row(button("Prepare", self._prepare)),
                ),
            )
        )

    def refresh(self) -> None:
        study = self.study
        self.sets.fill([_describe(study, name) for name in set_names(study)])
        self.sets.select_some()
        self.review.setEnabled(bool(self.sets.chosen))

    def _follow_format(self) -> None:
        preset = FORMATS[self.format.currentText()]
        if not self.name.isModified():
            self.name.setText(f"faces-{preset}")
        self.average_of.setEnabled(PRESETS[preset].averages != "none")
        for setting in self.mask_choice, self.grey, self.equate:
            setting.setEnabled(bool(PRESETS[preset].mask))

    def _offer_table(self) -> None:
        """The only table in the folder, or beside it and named after it, unless the user has given one."""
        if self.table.text == self._offered and not self.pattern.text():
            folder, tables = Path(self.photos.text), []
            with suppress(OSError):  # a path that is half typed
                beside = [file for file in folder.parent.iterdir() if file.name.startswith(folder.name)]
                files = [*folder.iterdir(), *beside] if folder.name else []
                tables = [file for file in files if file.match("[!.~]*") and file.suffix in (".csv", ".xlsx")]
            self._offered = str(tables[0]) if len(tables) == 1 else ""
            self.table.line.setText(self._offered)

    def _prepare(self) -> None:
        if not self.photos.text or not (self.table.text or self.pattern.text()):
            raise FacespaceError("Choose the photographs, and say who is who with a table or a pattern.")
        name = self.name.text().strip()
        values = {"table": self.table.text, "pattern": self.pattern.text().strip(), "eyes": self.eyes.text}
        values |= {"format": FORMATS[self.format.currentText()], "name": name}
        values |= {"average-of": str(self.average_of.value()), "credit": self.credit.text().strip()}
        options = [f"--{key}={value}" for key, value in values.items() if value]
        options += ["--skip-bad"] * self.skip_bad.isChecked()
        if self.mask_choice.isEnabled():
            options.append(f"--mask={MASKS[self.mask_choice.currentText()]}")
            options += ["--grey"] * self.grey.isChecked() + ["--equate"] * self.equate.isChecked()

        def choose_it() -> None:
            self.sets.select(set_names(self.study).index(name))

        if (replace := self._ask_to_replace(name)) is not None:
            arguments = [*options, *replace, "--", self.photos.text]
            self.command(f"Preparing {name}", "stimuli prepare", *arguments, then=choose_it)

    def _generate(self) -> None:
        groups, names = ", ".join(self.study.settings.face_groups), sets_to_draw(self.study)
        question = f"Draw faces for the groups {groups}, as {' and '.join(names)}? They are for pilots only."
        if confirm(self, question) and (replace := self._ask_to_replace(*names)) is not None:
            self.command("Generating faces", "stimuli generate", *replace)

    def _ask_to_replace(self, *names: str) -> list[str] | None:
        """The options with which to go on, or None. No set of photographs is ever deleted from here."""
        study = self.study
        reasons = [
            f"{name} {why}." for name in names if (why := why_protected(study, name, photographs=True))
        ]
        if not reasons:
            return []
        question = (
            "Replace it? The old set is kept beside the new. Do not change faces in the middle of a sample."
        )
        return ["--replace"] if confirm(self, " ".join([*reasons, question])) else None

    def _review(self) -> None:
        if name := self.sets.chosen:
            page = set_folder(self.study, name) / "review.html"
            self.command(f"Reviewing {name}", "stimuli review", "--", name, then=lambda: open_file(page))


def _describe(study: Study, name: str) -> tuple[str, str, str, str]:
    try:
        faces = load_face_set(study, name)
    except FacespaceError as error:
        return name, "damaged", "", str(error)
    people = ";   ".join(f"{group}: {counts}" for group, counts in people_in(faces).items())
    labels = ", ".join(dict.fromkeys(faces.manifest["expression"]))
    return name, "generated faces" if faces.generated else "photographs", labels, people
