"""All that would stop a session from starting, found without opening a window."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from ..common.errors import FacespaceError
from ..common.forks import side_by_side
from ..data.recording.local_backup import backup_folder
from ..data.recording.safe_writes import check_writable
from ..protocols.simulation_parameters import study_observer
from ..protocols.study import Study
from ..stimuli.study_faces import load_face_set, sharing_face_sets
from .session.prepare import Setup
from .visits.course import Course
from .visits.met_faces import shared_face_cautions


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
    study: Study,
    names: Sequence[str] | None = None,
    screen: tuple[int, int] | None = None,
    windowed: bool = False,
) -> Readiness:
    """Of the named protocols or all, with this booth's settings, on its screen or one of a stated size."""
    settings, face_sets = study.settings, []
    visits = [visit for visit in settings.visits if not names or visit in names]
    named = [name for name in names or study.protocol_files if name not in visits]
    protocols = [
        *dict.fromkeys([*(part.protocol for part in settings.parts if part.visit in visits), *named])
    ]
    for name in protocols:
        with suppress(FacespaceError):  # which is met again, and kept, with the protocol
            face_sets.append(load_face_set(study, study.protocol(name).stimuli))
    # Decoding every image takes as long as all the rest.
    damage, found = side_by_side(
        [
            lambda: tuple(dict.fromkeys(problem for faces in face_sets for problem in faces.problems())),
            lambda: _check_sessions(study, protocols, visits, screen, windowed),
        ]
    )
    found.problems = [*damage, *(each for each in found.problems if not each.endswith(damage))]
    return found


def _check_sessions(
    study: Study, protocols: list[str], visits: list[str], screen: tuple[int, int] | None, windowed: bool
) -> Readiness:
    from .booth import Booth

    found, course, booth, setups = Readiness(), None, None, []
    with found.noting():
        study_observer(study)
    for folder in study.data / "real", backup_folder(study.data / "real"):
        with found.noting():  # a session would make the folder, and a check leaves nothing behind
            check_writable(next((up for up in (folder, *folder.parents) if up.exists()), folder), 2**20)
    with found.noting():
        course = Course.load(study)
    inside = [part.protocol for part in study.settings.parts]
    for name in protocols:
        with found.noting():
            if name in inside:
                setups.append(course.setups[name] if course else Setup.alone(study, name))
            else:
                setups.append(Setup.load(study, name))
    with found.noting():
        booth = Booth.find(study, screen, windowed)
        found.screen = booth.words
    for setup in setups:
        with found.noting():
            found.summaries[setup.name] = f"{setup.summary()}. {_round(setup)}"
            found.cautions += setup.cautions()
            if booth:
                with found.noting(f"{setup.name}: "):
                    booth.check_fit(setup)
            if course or setup.name not in inside:  # or its design is not known
                setup.check_real()
    found.summaries |= {visit: course.summary(visit) for visit in visits} if course else {}
    found.cautions += shared_face_cautions(setups)
    return found


def _round(setup: Setup) -> str:
    if setup.conditions == 1:
        return "Any number of people will do."
    return f"A whole counterbalanced round is {setup.conditions} people of one observer group."
