"""Checks of the protocols and of this computer, the study's description, and this booth's screen."""

from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QLineEdit

from ....protocols.display import Display, load_booth, save_booth
from ..forms.settings import SettingsForm
from ..job import Job
from ..widgets import FIELD_WIDTH, ask, box, button, column, form, open_file, plain_label, row
from .page import Page

HINTS = {
    "screen": "which monitor, counting from 0",
    "window": "width and height in pixels, where a session is not on the full screen",
    "font": "a font's name or file",
    "scale": "how many times faces are enlarged",
    "face_degrees": "in place of a scale: their size in degrees of visual angle",
    "distance_cm": "from the eyes to the screen",
    "width_cm": "of the screen's picture",
    "photodiode": "a corner patch that is white while a face is shown",
}
PHOTODIODE = {"as in the study": None, "yes": True, "no": False}


class CheckPage(Page):
    def __init__(self, root: Path, job: Job) -> None:
        super().__init__(root, job)
        self.booth, self.other_screen = plain_label(), QLineEdit()
        self.other_screen.setPlaceholderText("this computer's, or a size such as 1920x1080")
        self.other_screen.setMaximumWidth(FIELD_WIDTH)
        self.windowed = QCheckBox("In a window, not the full screen")
        self.setLayout(
            column(
                box(
                    "Protocols",
                    "This finds what would stop a session: in the settings, the faces, or the screen.",
                    form({"Screen": self.other_screen}),
                    row(button("Check the protocols", self._check_protocols)),
                ),
                box(
                    "Description",
                    "This writes the Method, pictures of the screens and the planned tests, for an ethics "
                    "board or a preregistration. A Word file is beside the page that opens.",
                    row(button("Describe the study", self._describe)),
                ),
                box(
                    "This computer",
                    "This opens a session's window, times its frames, and asks for a key and a click.",
                    row(button("Test the screen, keys and mouse", self._check_display), self.windowed),
                ),
                box("This booth's screen", self.booth, row(button("Change…", self._edit_booth))),
                stretch=True,
            )
        )

    def refresh(self) -> None:
        given = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in load_booth().items())
        self.booth.setText(f"Its own settings, for every study: {given or 'none, so it follows each study'}.")

    def _check_protocols(self) -> None:
        size = self.other_screen.text().strip()
        self.command("Checking the protocols", "check", *[f"--screen={size}"] * bool(size))

    def _describe(self) -> None:
        page = self.root / "description" / "description.html"
        self.command("Describing the study", "describe", then=lambda: open_file(page))

    def _check_display(self) -> None:
        options = ["--display", *["--windowed"] * self.windowed.isChecked()]
        self.command("Testing this computer", "check", *options, sort="window")

    def _edit_booth(self) -> None:
        settings = SettingsForm(
            Display, load_booth(), [*Display.model_fields], HINTS, {"photodiode": PHOTODIODE}
        )
        settings.setMinimumWidth(720)
        note = "These hold for this account on this computer. A setting that is left blank follows the study."
        ask(self, "This booth's screen", [note, settings], lambda: save_booth(settings.values))
        self.refresh()
