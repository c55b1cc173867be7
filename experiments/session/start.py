"""A person's session from start to finish: the checks, the window and the record."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...common.errors import FacespaceError, listing
from ...data.columns import Kind
from ...data.recording.attendance import Attendance
from ...data.recording.local_backup import backup_folder
from ...data.recording.registry import Registry, add_event, recover_backups
from ...data.recording.safe_writes import check_writable
from ...data.recording.session import Session, now
from ...data.recording.writer import SafeSessionWriter
from ...protocols.display import on_this_booth
from ...protocols.study import Study
from ...protocols.tasks import task_named
from ...protocols.tasks.base import Protocol
from ...stimuli.faceset import FaceSet
from ...stimuli.study_faces import load_face_set
from ..display.interface import OpenWindow, Screen, Window
from ..display.layout import views_of
from ..steps import Step, View
from ..tasks import script
from ..visits.course import Course, last_pages
from .prepare import Setup, check_consent
from .runner import Runner


@dataclass(frozen=True)
class Outcome:
    session: Session
    ending: str  # end, waiting, declined, quit or closed
    kept_locally: Path | None  # where rows wait if the study folder could not be reached

    def __str__(self) -> str:
        session = self.session
        who = f"{session.participant}'s {session.protocol} session"
        stopped = (
            f"{who} stopped early. The trials so far are saved, and it can be resumed, with --resume or the "
            "console's Resume."
        )
        words = {
            "end": f"{who} is finished. The trials are in {session.file('.csv')}",
            "waiting": f"{who} waits for its test.",
            "declined": f"{session.participant} declined consent. No answers were stored.",
            "closed": f"The window was closed. {stopped}",
        }.get(self.ending, stopped)
        return words + self.whereabouts

    @property
    def whereabouts(self) -> str:
        return (
            "\nThe study folder could not be reached, or the file is open in another program, so the "
            f"latest rows are in {self.kept_locally}. Once that is mended, 'facespace status' on this "
            "computer copies them to the study."
        ) * bool(self.kept_locally)


class Material(NamedTuple):
    """What a window must hold for one session."""

    protocol: Protocol
    faces: FaceSet
    steps: list[Step]
    last_pages: Sequence[str] = ()  # of its visits

    @property
    def views(self) -> list[View]:
        return [*views_of(self.steps, self.protocol), *map(View, self.last_pages)]

    def load(self, screen: Window) -> dict[str, Any]:
        """Refuses a step that does not fit, and gives the facts of the display."""
        return screen.load(self.faces, self.steps, self.views)


def begin(
    study: Study, name: str, participant: str | None, group: str | None, kind: Kind, open_window: OpenWindow
) -> Outcome:
    """Run a new session. Without an ID, the next free one is taken."""
    setup, group = Setup.load(study, name), study.observer_group(group)
    setup.faces.check()
    if kind == "real":
        check_outside_visits(study, name)
        setup.check_real()
        for caution in setup.cautions():
            print(f"Caution: {caution}", flush=True)
    check_folders(study, kind)
    if participant is not None:
        participant = admit(Registry(study, kind), setup, participant, group)
    with ExitStack() as held:
        screen = held.enter_context(window(study, open_window))
        display = Material(setup.protocol, setup.faces, setup.example_steps()).load(screen)
        with Registry.editing(study, kind) as registry:
            session = registry.add(setup.header(registry, participant, group, display), held)
        return run_session(session, screen, resuming=False)


def check_outside_visits(study: Study, name: str) -> None:
    for part in (part for part in study.settings.parts if part.protocol == name):
        raise FacespaceError(f"{name} is part of a visit. Run that instead: facespace run {part.visit}")


def admit(registry: Registry, setup: Setup, typed: str, group: str) -> str:
    """The ID of someone who may begin this protocol by itself."""
    participant, study = registry.full_id(typed), setup.study
    setup.admit(registry, participant, group)
    attendance = Attendance(study.settings, registry.of(participant))
    if attendance.has_begun and all(part.protocol != setup.name for part in attendance.parts):
        Course.load(study).check_apart(setup, attendance)
    return participant


def resume(
    study: Study,
    name: str,
    participant: str,
    group: str | None,
    kind: Kind,
    open_window: OpenWindow,
    session_id: str | None = None,
) -> Outcome:
    """Go on with a session, by its own saved protocol and plan."""
    check_folders(study, kind)
    found = Registry(study, kind).find(participant, name, session_id)
    with reopened(found) as session:
        if group and study.observer_group(group) != found.observer_group:
            raise FacespaceError(
                f"'{found.participant}' began in group {found.observer_group}. Leave out --group."
            )
        material = saved_material(study, session)
        with window(study, open_window) as screen:
            add_event(session, "display", **material.load(screen))
            return run_session(session, screen, resuming=True)


@contextmanager
def reopened(found: Session) -> Iterator[Session]:
    """An unfinished session, held for this process."""
    _ = found.header  # says so if it is damaged
    with found.hold():
        session = Session(found.folder, found.id)  # read again, now that no other booth can change it
        if session.state != "running":  # which an unfinished session is, once held
            raise FacespaceError(
                f"{session.participant}'s {session.protocol} session is {session.state}: nothing to resume."
            )
        yield session


def saved_material(study: Study, session: Session) -> Material:
    """Refuses a session that cannot go on as it began."""
    header = session.header
    if header.kind == "real" and not session.has("consent"):
        check_consent(header.settings, "Abandon this session, write it in the protocol, and begin another")
    _warn_if_late(study, session)
    faces = load_face_set(study, header.settings.stimuli)
    _check_same_images(faces, header.stimulus_hashes)
    steps = script(header.settings, header.plan, header.own_group, header.face_groups)
    return Material(header.settings, faces, steps, last_pages(study, session.protocol))


def window(study: Study, open_window: OpenWindow) -> closing[Window]:
    return closing(open_window(on_this_booth(study.settings.display, study.root)))


def check_folders(study: Study, kind: Kind) -> None:
    for folder in study.data / kind, backup_folder(study.data / kind):
        with suppress(OSError):  # the check says why
            folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder, size=2**20)  # more than a whole session takes
    recover_backups(study)


def _warn_if_late(study: Study, session: Session) -> None:
    protocol, file = session.header.settings, session.file(".csv")
    if task_named(protocol.task).learning_phases and session.trials_done:
        waited = now().timestamp() - file.stat().st_mtime - session.header.planned_delay
        if waited > study.settings.quality.max_delay:
            print(
                f"Caution: this session stopped {waited / 3600:.1f} hours ago. Its memory test will be left "
                "out of the analysis, unless max_delay under quality in study.yaml is raised.",
                flush=True,
            )


def _check_same_images(faces: FaceSet, hashes: dict[str, dict[str, str]]) -> None:
    changed = [
        face
        for expression, by_face in hashes.items()
        for face, digest in by_face.items()
        if faces.hashes.get((face, expression)) != digest
    ]
    if changed:
        raise FacespaceError(
            f"{faces.folder}: the images of {listing(changed)} have changed since the session began. Put "
            "them back."
        )


def run_session(
    session: Session, screen: Screen, resuming: bool, until_test: bool = False, farewell: str | None = None
) -> Outcome:
    writer = SafeSessionWriter(session)
    try:
        ending = Runner(screen, writer, resuming).run(until_test, farewell)
    except KeyboardInterrupt:
        ending = "quit"
    except FacespaceError as error:
        raise FacespaceError(
            f"{error} Then resume {session.participant}'s session, with --resume or the console's Resume."
        ) from error
    finally:
        kept_locally = writer.close()
    return Outcome(session, ending, kept_locally)
