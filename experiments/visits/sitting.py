"""One person's visit from start to finish: its sessions, one after another in one window."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ...common.errors import FacespaceError, listing
from ...data.columns import Kind
from ...data.recording.attendance import Attendance, attendances, span
from ...data.recording.namesakes import several_people
from ...data.recording.registry import Registry, add_event
from ...data.recording.session import Session, now
from ...protocols.study import Study
from ...protocols.visits import STUDY, Part
from ..display.interface import OpenWindow, Screen
from ..session.start import Material, Outcome, check_folders, reopened, run_session, saved_material, window
from .course import Course


@dataclass(frozen=True)
class VisitOutcome:
    visit: str
    last: Outcome
    attendance: Attendance
    has_more: bool  # whether any of its protocols were not reached

    @property
    def ending(self) -> str:
        if self.last.ending in ("end", "waiting"):
            return "cut" if self.has_more else "end"
        return self.last.ending

    def __str__(self) -> str:
        attendance = self.attendance
        if self.ending == "cut":
            return f"{self.last}\nThe visit {self.visit} is not finished. Then go on with it (--resume)."
        if self.ending != "end" or self.last.kept_locally:
            return str(self.last)
        if not attendance.visit:
            coming = "It was their last."
        else:
            coming = f"{attendance.visit} is due {span(attendance.window) if attendance.window else 'next'}."
        return f"{attendance.participant}'s visit {self.visit} is finished. {coming}"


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
    arrival, outcomes = attendance.arrival(), []

    with window(study, open_window) as screen:
        for material in materials[
            :0:-1
        ]:  # what does not fit is refused now, and the rest is then quick to load
            material.load(screen)
        for part, material in zip(parts, materials, strict=True):
            farewell = study.settings.visits[visit].finished if part == parts[-1] else ""
            display = material.load(screen)
            outcome = _run_part(
                registry, course, part, participant, group, screen, display, arrival, farewell
            )
            participant = outcome.session.participant
            outcomes.append(outcome)
            if outcome.ending not in ("end", "waiting") or outcome.kept_locally:
                break  # the next session could not be put on record
    theirs = [] if outcomes[-1].kept_locally else Registry(study, kind).of(outcomes[-1].session.participant)
    return VisitOutcome(visit, outcomes[-1], Attendance(study.settings, theirs), len(outcomes) < len(parts))


def admit(
    registry: Registry, visit: str, participant: str | None, group: str | None, resuming: bool = False
) -> tuple[Attendance, str]:
    """The person's attendance and observer group. Refuses someone whose next visit is not this one."""
    study, visits = registry.study, [*registry.study.settings.visits]
    theirs = registry.of(participant) if participant else []
    attendance = Attendance(study.settings, theirs)
    if participant and registry.is_ambiguous(participant):
        raise FacespaceError(
            several_people(participant, theirs, "Give one another ID with 'facespace correct'")
        )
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
    waiting = [each.protocol for each in attendance.sessions if each.waits_for and each.state != "finished"]
    lost = f" So late a test of {listing(waiting)} may be left out of the analysis." * bool(
        beyond and waiting
    )
    return (
        f"{attendance.participant} is {attendance.timing} for {attendance.visit}, which is due "
        f"{span(attendance.window)}.{lost} Run it all the same? This will be recorded."
    )


def drop_out(registry: Registry, participant: str) -> None:
    """Give up on a person's remaining visits. What they have finished is kept, and their slot is free."""
    attendance = Attendance(registry.study.settings, registry.of(registry.full_id(participant)))
    if not attendance.has_begun or attendance.standing in ("finished", "left"):
        raise FacespaceError(
            f"'{participant}' has no visit to come. 'facespace status' lists those who have."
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
    return Material(protocol, setup.faces, setup.example_steps(protocol))


def _run_part(
    registry: Registry,
    course: Course | None,
    part: Part,
    participant: str | None,
    group: str,
    screen: Screen,
    display: dict[str, Any],
    arrival: dict[str, Any],
    farewell: str | None,
) -> Outcome:
    study = registry.study
    with ExitStack() as held:
        with Registry.editing(study, registry.kind) as registry:  # as it is now, whatever other booths did
            participant = participant or registry.next_id()
            attendance = Attendance(study.settings, registry.of(participant))
            if attendance.remaining[:1] != [part]:
                raise FacespaceError(
                    f"The study folder does not have {part} as the next for '{participant}'. Close any "
                    "program that has their files open, see 'facespace status', and go on with --resume."
                )
            if found := attendance.session(part):
                session = held.enter_context(reopened(found))
                add_event(session, "display", **display)
            else:
                assert course
                session = registry.add(course.header(registry, attendance, participant, group, display), held)
        add_event(session, "visit", **arrival)
        session = Session(session.folder, session.id)
        return run_session(session, screen, bool(found), until_test=part.half == STUDY, farewell=farewell)
