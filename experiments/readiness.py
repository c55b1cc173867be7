"""All that would stop a session from starting, found without opening a window."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ..common.errors import FacespaceError
from ..common.forks import side_by_side
from ..data.recording.local_backup import backup_folder
from ..data.recording.safe_writes import check_writable
from ..protocols.display import Display, on_this_booth
from ..protocols.simulation_parameters import study_observer
from ..protocols.study import Study
from ..stimuli.study_faces import sharing_face_sets
from .display.desktop import Monitor, monitor
from .display.layout import Size, lay_out
from .display.typeface import Typeface
from .session.prepare import Setup
from .session.start import Material
from .visits.course import Course, last_pages
from .visits.met_faces import shared_face_cautions

USUAL_SCREEN = Monitor((1920, 1080))


class _Booth(NamedTuple):
    display: Display
    size: Size  # of the session's window
    monitor_width: int
    words: str


@dataclass
class Readiness:
    screen: str = ""  # in words, the one that was checked for
    summaries: dict[str, str] = field(default_factory=dict)  # by protocol or visit
    problems: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @contextmanager
    def noting(self, opening: str = "") -> Iterator[None]:
        """Keeps a problem and goes on, so that one check finds them all."""
        try:
            yield
        except FacespaceError as error:
            if (problem := f"{opening}{error}") not in self.problems:
                self.problems.append(problem)


@sharing_face_sets()
def check_study(
    study: Study, names: Sequence[str] | None = None, screen: Size | None = None, windowed: bool = False
) -> Readiness:
    """Of the named protocols or all, with this booth's settings, on its screen or one of a stated size."""
    found = Readiness()
    with found.noting():
        study_observer(study)
    for folder in study.data / "real", backup_folder(study.data / "real"):
        with found.noting():  # a session would make the folder, and a check leaves nothing behind
            check_writable(next((up for up in (folder, *folder.parents) if up.exists()), folder), 2**20)
    course, setups, settings = None, [], study.settings
    with found.noting():
        course = Course.load(study)
    inside = [part.protocol for part in settings.parts]
    visits = [visit for visit in settings.visits if not names or visit in names]
    named = [name for name in names or study.protocol_files if name not in visits]
    for name in dict.fromkeys([*(part.protocol for part in settings.parts if part.visit in visits), *named]):
        with found.noting():
            if name in inside:
                setup = course.setups[name] if course else Setup.alone(study, name)
            else:
                setup = Setup.load(study, name)
            setups.append(setup)

    def check_sessions() -> None:
        booth = None
        with found.noting():
            booth = _booth(study, screen, windowed)
            found.screen = booth.words
        for setup in setups:
            with found.noting():
                found.summaries[setup.name] = f"{setup.summary()}. {_round(setup)}"
                found.cautions += setup.cautions()
                if booth:
                    with found.noting(f"{setup.name}: "):
                        _check_fit(setup, booth)
                if course or setup.name not in inside:  # or its design is not known
                    setup.check_real()

    # Decoding every image takes as long as all the rest.
    damage, _ = side_by_side([partial(_image_problems, setups), check_sessions])
    found.problems = [*damage, *(each for each in found.problems if not each.endswith(damage))]
    found.summaries |= {visit: course.summary(visit) for visit in visits} if course else {}
    found.cautions += shared_face_cautions(setups)
    return found


def _image_problems(setups: Sequence[Setup]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(problem for setup in setups for problem in setup.faces.problems()))


def _round(setup: Setup) -> str:
    if setup.conditions == 1:
        return "Any number of people will do."
    return f"A whole counterbalanced round is {setup.conditions} people of one observer group."


def _booth(study: Study, stated: Size | None, windowed: bool) -> _Booth:
    display = on_this_booth(study.settings.display, study.root)
    Typeface(display.font)  # a missing font is one problem, not one for each protocol
    known = Monitor(stated) if stated else monitor(display.screen)
    whole, density = known or USUAL_SCREEN
    size = (round(display.window[0] * density), round(display.window[1] * density)) if windowed else whole
    words = f"a {'window' if windowed else 'screen'} of {size[0]} x {size[1]}"
    guessed = "" if known or windowed else ", since this computer has none. State a booth's with --screen"
    return _Booth(display, size, whole[0], words + guessed)


def _check_fit(setup: Setup, booth: _Booth) -> None:
    material = Material(
        setup.protocol, setup.faces, setup.example_steps(), last_pages(setup.study, setup.name)
    )
    lay_out(booth.display, booth.size, booth.monitor_width, setup.faces, material.steps, material.views)
