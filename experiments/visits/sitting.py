"""One person's visit from start to finish: its sessions, one after another in one window."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from typing import Any

from ...common.errors import FacespaceError, listing
from ...data.columns import Kind
from ...data.recording.attendance import Attendance, attendances, span
from ...data.recording.registry import Registry, add_event, recover_backups
from ...data.recording.session import Session, now
from ...data.recording.stand_in import files_of, standing_in
from ...protocols.study import Study
from ...protocols.visits import STUDY, Part
from ..display.interface import OpenWindow, Screen
from ..session.start import Material, Outcome, check_folders, reopened, run_session, saved_material, window
from .course import Course, last_pages


@dataclass(frozen=True)
class VisitOutcome:
    visit: str
    last: Outcome
    attendance: Attendance

    @property
    def ending(self) -> str:
        return "end" if self.last.ending == "waiting" else self.last.ending

    def __str__(self) -> str:
        attendance = self.attendance
        if self.ending != "end":
            return str(self.last)
        if not attendance.visit:
            coming = "It was their last."
        else:
            coming = f"{attendance.visit} is due {span(attendance.window) if attendance.window else 'next'}."
        return f"{attendance.participant}'s visit {self.visit} is finished. {coming}{self.last.whereabouts}"


def attend(
    study: Study,
    visit: str,
    participant: str | None,
    group: str | None,
    kind: Kind,
    open_window: OpenWindow,
    confirm: Callable[[str], None] | None,
    resuming: bool = False,
) -> VisitOutcome:
    """Run a visit, or the rest of one. Without an ID, a first visit takes the next free one.

    `confirm` is asked about a visit outside its hours, and raises to refuse it. With none, it is agreed.
    """
    check_folders(study, kind)
    registry = Registry(study, kind)
    participant = participant and registry.full_id(participant)
    attendance, group = admit(registry, visit, participant, group, resuming)
    participant = attendance.participant if attendance.has_begun else participant
    parts = [part for part in attendance.remaining if part.visit == visit]
    # A session that has begun goes on by its own saved protocol, whatever has become of the files.
    course = None if all(map(attendance.session, parts)) else _checked_course(registry, attendance, group)
    materials = [_material(study, course, attendance, part) for part in parts]
    if confirm and (question := hours_question(attendance)):
        confirm(question)
    arrival = attendance.arrival()
    with closing(_Sitting(study, kind, course, participant, group, arrival)) as sitting:
        with window(study, open_window) as screen:
            for material in materials[1:]:  # what does not fit is refused now, and is then quick to load
                material.load(screen)
            for part, material in zip(parts, materials, strict=True):
                farewell = study.settings.visits[visit].finished if part == parts[-1] else ""
                outcome = sitting.run(part, screen, material.load(screen), farewell)
                if outcome.ending not in ("end", "waiting"):
                    break
        attendance = sitting.attendance()
    return VisitOutcome(visit, sitting.last_outcome(), attendance)


def admit(
    registry: Registry, visit: str, participant: str | None, group: str | None, resuming: bool = False
) -> tuple[Attendance, str]:
    """The person's attendance and observer group. Refuses someone whose next visit is not this one."""
    study, visits = registry.study, [*registry.study.settings.visits]
    attendance = Attendance(study.settings, registry.of(participant) if participant else [])
    if participant:
        registry.check_id(participant)
    if not attendance.has_begun:
        if visit != visits[0] or resuming:
            due = [
                each.participant
                for each in attendances(study.settings, registry.sessions)
                if each.awaits(visit)
            ]
            who = (
                f"'{participant}' has not begun {visits[0]}"
                if participant
                else "Give the ID with --participant"
            )
            raise FacespaceError(f"{who}. Those who have yet to finish {visit}: {listing(due) or 'nobody'}.")
        group = study.observer_group(group)
        for part in attendance.parts if participant else ():
            excludes = study.protocol(part.protocol).excludes
            registry.check_newcomer(participant or "", group, part.protocol, excludes, part.turn)
        return attendance, group
    who = f"'{attendance.participant}'"
    if attendance.has_left:
        raise FacespaceError(
            f"{who} declined consent, or was given up on. Use another ID for another person."
        )
    if attendance.standing == "running":
        raise FacespaceError(f"{who} is at the visit {attendance.visit} now.")
    if visit != attendance.visit:
        if attendance.visit and visits.index(visit) > visits.index(attendance.visit):
            raise FacespaceError(f"{who} has yet to finish {attendance.visit}, which comes before {visit}.")
        coming = f"Their next is {attendance.visit}" if attendance.visit else "They have no more to come"
        raise FacespaceError(
            f"{who} has finished the visit {visit}. {coming}. Use another ID for another person."
        )
    if attendance.is_under_way and not resuming:
        raise FacespaceError(f"{who} has begun {visit} (interrupted). Add --resume to go on with it.")
    if group and study.observer_group(group) != attendance.group:
        raise FacespaceError(f"{who} began in group {attendance.group}. Leave out --group, or check the ID.")
    return attendance, study.observer_group(attendance.group or None)


def hours_question(attendance: Attendance) -> str:
    """What to confirm before a visit outside its hours. It is blank for one within them."""
    if attendance.goes_straight_on or attendance.timing == "due" or not attendance.window:
        return ""
    beyond = (now() - attendance.window[1]).total_seconds() > attendance.settings.quality.max_delay
    waiting = [
        each.protocol
        for each in attendance.sessions
        if each.waits_for and each.state in ("waiting", "interrupted")
    ]
    lost = (
        f" So late a test of {listing(waiting)} may be left out of the analysis."
        if beyond and waiting
        else ""
    )
    return (
        f"{attendance.participant} is {attendance.timing} for {attendance.visit}, which is due "
        f"{span(attendance.window)}.{lost} Run it all the same? This will be recorded."
    )


def drop_out(registry: Registry, participant: str, visit: str | None = None) -> None:
    """Give up on a person's remaining visits. What they have finished is kept, and their slot is free."""
    attendance = Attendance(registry.study.settings, registry.of(registry.full_id(participant)))
    if not attendance.has_begun or attendance.standing in ("finished", "left"):
        raise FacespaceError(
            f"'{participant}' has no visit to come. 'facespace status' lists those who have."
        )
    if visit not in (None, attendance.visit):  # this cannot be undone, and the ID may be a slip
        raise FacespaceError(
            f"The next visit of '{attendance.participant}' is {attendance.visit}. Check the ID. To give up "
            "on all that they have left, name that visit."
        )
    if attendance.standing == "running" or registry.is_ambiguous(attendance.participant):
        raise FacespaceError(f"'{participant}' is being run now, or the ID stands for two people.")
    for session in attendance.sessions:
        if session.state in ("interrupted", "waiting"):
            registry.abandon(session)
    add_event(attendance.sessions[-1], "dropped_out", visit=attendance.visit)


def visit_to_resume(registry: Registry, protocol: str, participant: str) -> str:
    """The visit that resuming this protocol goes on with. It is blank if that is no part of one."""
    attendance = Attendance(registry.study.settings, registry.of(registry.full_id(participant)))
    for part in attendance.remaining:
        if part.protocol == protocol and (session := attendance.session(part)) and session.visit:
            return part.visit
    return ""


def _checked_course(registry: Registry, attendance: Attendance, group: str) -> Course:
    """Before a first visit the later ones are checked too, so that nobody begins what they cannot finish."""
    course = Course.load(registry.study)
    coming = [part for part in attendance.remaining if not attendance.session(part)]
    coming = [part for part in coming if part.visit == attendance.visit or not attendance.has_begun]
    setups = [course.setups[name] for name in dict.fromkeys(part.protocol for part in coming)]
    for faces in dict.fromkeys(setup.faces for setup in setups):
        faces.check()
    for setup in setups:
        setup.fingerprint(registry)  # worked out now, so that no session waits for it
        if registry.kind == "real":
            setup.check_real()
            for caution in setup.cautions():
                print(f"Caution: {caution}", flush=True)
    if attendance.all_sessions:
        course.slot_for(registry, attendance, group)
    return course


def _material(study: Study, course: Course | None, attendance: Attendance, part: Part) -> Material:
    if session := attendance.session(part):
        return saved_material(study, session)
    assert course
    setup, protocol = course.setups[part.protocol], course.as_run(part, attendance)
    return Material(protocol, setup.faces, setup.example_steps(protocol), last_pages(study, part.protocol))


class _Sitting:
    """Runs a visit's parts in turn. If the study folder vanishes, the rest are recorded in a stand-in."""

    def __init__(
        self,
        study: Study,
        kind: Kind,
        course: Course | None,
        participant: str | None,
        group: str,
        arrival: dict[str, Any],
    ) -> None:
        self._study = self._recording_in = study
        self._kind: Kind = kind
        self._course, self._participant, self._group, self._arrival = course, participant, group, arrival
        self._outcomes: list[Outcome] = []
        self._held = ExitStack()

    def run(self, part: Part, screen: Screen, display: dict[str, Any], farewell: str | None) -> Outcome:
        with ExitStack() as held:
            # As it is now, whatever other booths have done.
            with Registry.editing(self._recording_in, self._kind) as registry:
                session, resuming = self._take_up(registry, part, display, held)
                add_event(session, "visit", **self._arrival)
                files = files_of(registry.of(session.participant))
            outcome = run_session(
                Session(session.folder, session.id), screen, resuming, part.half == STUDY, farewell
            )
        self._outcomes.append(outcome)
        if outcome.kept_locally and self._recording_in == self._study:
            self._recording_in = self._held.enter_context(standing_in(self._study, self._kind, files))
        return outcome

    def _take_up(
        self, registry: Registry, part: Part, display: dict[str, Any], held: ExitStack
    ) -> tuple[Session, bool]:
        """The part's session, and whether it had begun."""
        self._participant = participant = self._who(registry)
        attendance = Attendance(self._study.settings, registry.of(participant))
        if attendance.remaining[:1] != [part] or attendance.has_left:
            raise FacespaceError(
                f"The study folder does not have {part} as the next for '{participant}'. Close any "
                "program that has their files open, see 'facespace status', and go on with --resume."
            )
        if found := attendance.session(part):
            session = held.enter_context(reopened(found))
            add_event(session, "display", **display)
            return session, True
        assert self._course
        header = self._course.header(
            registry, attendance, participant, attendance.group or self._group, display
        )
        return registry.add(header, held), False

    def _who(self, registry: Registry) -> str:
        """The ID is read anew, since it may be corrected while the person sits."""
        sat = {outcome.session.id for outcome in self._outcomes}
        corrected = (session.participant for session in registry.sessions if session.id in sat)
        return next(corrected, self._participant) or registry.next_id()

    def attendance(self) -> Attendance:
        registry = Registry(self._recording_in, self._kind)
        return Attendance(self._study.settings, registry.of(self._who(registry)))

    def close(self) -> None:
        self._held.close()
        if self._recording_in != self._study:
            with suppress(OSError):  # it is still out of reach
                recover_backups(self._study)

    def last_outcome(self) -> Outcome:
        """After closing, when it is known where the rows are."""
        local = self._recording_in.data / self._kind
        if self._recording_in == self._study:
            return self._outcomes[-1]
        return replace(self._outcomes[-1], kept_locally=local if local.exists() else None)
