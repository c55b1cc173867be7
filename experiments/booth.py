"""This computer's screen, or a stated one, and whether a session fits it. No window is opened."""

from typing import NamedTuple, Self

from ..protocols.display import Display, on_this_booth
from ..protocols.study import Study
from .display.desktop import Monitor, monitor
from .display.layout import Size, lay_out
from .display.typeface import Typeface
from .session.prepare import Setup
from .session.start import Material
from .visits.course import last_pages

USUAL_SCREEN = Monitor((1920, 1080))


class Booth(NamedTuple):
    display: Display
    size: Size  # of the session's window
    monitor_width: int
    words: str

    @classmethod
    def find(cls, study: Study, stated: Size | None, windowed: bool) -> Self:
        display = on_this_booth(study.settings.display, study.root)
        Typeface(display.font)  # a missing font is one problem, not one for each protocol
        known = Monitor(stated) if stated else monitor(display.screen)
        whole, density = known or USUAL_SCREEN
        size = (round(display.window[0] * density), round(display.window[1] * density)) if windowed else whole
        words = f"a {'window' if windowed else 'screen'} of {size[0]} x {size[1]}"
        guessed = "" if known or windowed else ", since this computer has none. State a booth's with --screen"
        return cls(display, size, whole[0], words + guessed)

    def check_fit(self, setup: Setup) -> None:
        pages = last_pages(setup.study, setup.name)
        material = Material(setup.protocol, setup.faces, setup.example_steps(), pages)
        lay_out(self.display, self.size, self.monitor_width, setup.faces, material.steps, material.views)
