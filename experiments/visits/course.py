"""A study's visits, checked and ready to run: their protocols, and each person's way through them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby
from math import lcm, prod
from typing import Any, Self

from ...common.errors import FacespaceError, listing, suggest
from ...data.columns import all_columns
from ...data.recording.attendance import Attendance, attendances
from ...data.recording.registry import Registry, free_slot
from ...data.recording.session import Header
from ...protocols.factors import MAX_CELLS
from ...protocols.study import Study
from ...protocols.tasks import task_named
from ...protocols.tasks.base import Protocol
from ...protocols.visits import STUDY, TEST, Part
from ...stimuli.study_faces import load_face_set
from ..session.left_out import left_out
from ..session.prepare import Setup, about
from ..session.resume import before_test
from ..steps import Countdown
from ..tasks import expected_seconds
from .allotment import allot, are_joined, needs_new_faces
from .met_faces import check_as_allotted, check_unmet


@dataclass(frozen=True)
class Course:
    """All the visits. A person has one slot throughout, and so one level of each between factor."""

    study: Study
    setups: Mapping[str, Setup]

    @classmethod
    def load(cls, study: Study, *others: Setup) -> Self:
        """`others` are protocols outside the visits that take their faces from one inside."""
        check_names(study)
        parts, faces = study.settings.parts, cache(lambda name: load_face_set(study, name))
        names = dict.fromkeys(part.protocol for part in parts)
        setups = {name: Setup.alone(study, name, faces) for name in names}
        protocols = {name: setup.protocol for name, setup in setups.items()}
        _check_together(parts, protocols)
        between = _between(protocols)
        for factor in between.keys() & study.settings.compare.keys():
            raise FacespaceError(f"study.yaml compares by '{factor}', which is a between factor. Rename it.")
        for name, protocol in protocols.items():
            own = {factor: protocol.between.get(factor, levels) for factor, levels in between.items()}
            shared = protocol.model_copy(update={"between": own})
            setups[name] = replace(setups[name], protocol=shared, schedule=_schedule(study, name))
        setups |= {setup.name: setup for setup in others}
        met = allot(study.settings, setups)
        return cls(study, {name: replace(setup, met=met[name]) for name, setup in setups.items()})

    @cached_property
    def parts(self) -> list[Part]:
        return self.study.settings.parts

    @property
    def conditions(self) -> int:
        return lcm(*(setup.conditions for setup in self.setups.values()))

    def summary(self, visit: str) -> str:
        """Such as `training, posttest; about 40 min; 20 to 28 hours after day1`."""
        parts = [part for part in self.parts if part.visit == visit]
        seconds, visits = sum(map(self._seconds, parts)), self.study.settings.visits
        words = f"{_listed(parts)}; {about(seconds)}"
        if hours := visits[visit].after_hours:
            words += f"; {hours[0]:g} to {hours[1]:g} hours after {[*visits][[*visits].index(visit) - 1]}"
        return words

    def _seconds(self, part: Part) -> float:
        setup = self.setups[part.protocol]
        steps = max(setup.example_scripts, key=expected_seconds)
        learning = before_test(steps, setup.protocol)
        test = [step for step in steps[len(learning) :] if not isinstance(step, Countdown)]
        return expected_seconds({STUDY: learning, TEST: test}.get(part.half, steps))

    def _next_slot(self, registry: Registry, group: str) -> int:
        """The slot of someone who left, is overdue or is left out of the analysis is given out again."""
        registry.left_out = left_out(self.study, registry.kind, registry.sessions)
        taken = [
            each.slot
            for each in attendances(self.study.settings, registry.at_this_site)
            if each.group == group and each.slot is not None
            if each.standing not in ("left", "late") and all(map(registry.holds_slot, each.sessions))
        ]
        return free_slot(taken, self.conditions)

    def slot_for(self, registry: Registry, attendance: Attendance, group: str) -> int:
        """Refuses someone who has met the faces that are to come.

        A session from before the study had visits did not rotate, so its faces decide the rotation.
        """
        recorded = [each for each in attendance.sessions if each.state != "damaged" and each.visit]
        slot = recorded[0].summary.slot if recorded else attendance.slot
        slot = self._next_slot(registry, group) if slot is None else slot
        outside = [
            each for each in attendance.all_sessions if each not in attendance.sessions or not each.visit
        ]
        coming = [part for part in attendance.remaining if not attendance.session(part)]

        def check(slot: int) -> int:
            for part in coming if attendance.all_sessions else ():
                setup = self.setups[part.protocol]
                repeated = part.protocol if len(setup.met) == 1 else None  # with the same faces, on purpose
                for guard, sessions in (check_unmet, outside), (check_as_allotted, recorded):
                    others = [each for each in sessions if each.protocol != repeated]
                    guard(setup, setup.faces_in(slot, part.turn), others)
            return slot

        if attendance.sessions and not recorded:
            levels = self.setups[self.parts[0].protocol].between_cells
            for other in range(slot, slot + self.conditions, levels):
                with suppress(FacespaceError):
                    return check(other)
        return check(slot)

    def header(
        self,
        registry: Registry,
        attendance: Attendance,
        participant: str,
        group: str,
        display: dict[str, Any],
        seed: int | None = None,
    ) -> Header:
        """The record of the person's next session."""
        part = attendance.remaining[0]
        setup = self.setups[part.protocol]
        registry.check_newcomer(participant, group, part.protocol, setup.protocol.excludes, part.turn)
        slot = self.slot_for(registry, attendance, group)
        header = setup.record(registry, participant, group, display, slot, seed, part.turn)
        test = self.parts[self._places(part)[-1]]
        task, names = task_named(setup.protocol.task), _names_learned(attendance, part)
        plan = [
            row
            | {"visit": part.visit if row["phase"] in ("practice", *task.learning_phases) else test.visit}
            | ({"name": names[row["face"]]} if row.get("face") in names else {})
            for row in header.plan
        ]
        changes = {"visit": part.visit, "plan": plan, "longest_wait": self.wait(part, max)}
        changes |= {"protocol": self.as_run(part, attendance).model_dump(mode="json")}
        return header.model_copy(update=changes | {"waits_for": test.visit if part.half else ""})

    def check_apart(self, setup: Setup, attendance: Attendance) -> None:
        """Refuse a protocol outside the visits that would show faces which must be new at one."""
        for part in attendance.remaining if attendance.slot is not None and not attendance.has_left else ():
            later = self.setups[part.protocol]
            tasks = task_named(later.protocol.task), task_named(setup.protocol.task)
            shared = later.faces_in(attendance.slot or 0, part.turn) & setup.every_face
            if shared and needs_new_faces(*tasks):
                raise FacespaceError(
                    f"'{attendance.participant}' has yet to do {part} at {part.visit}, and {setup.name} "
                    f"would show {len(shared)} of its faces first. Run it after their last visit."
                )

    def _places(self, part: Part) -> list[int]:
        """Of the one or two parts of its session."""
        return [
            n for n, each in enumerate(self.parts) if (each.protocol, each.turn) == (part.protocol, part.turn)
        ]

    def wait(self, part: Part, pick: Callable[[Sequence[float]], float]) -> float | None:
        """The seconds from study to test, with this pick from each visit's hours. None if one has none."""
        spanned = self.parts[self._places(part)[0] : self._places(part)[-1] + 1]
        hours = [
            self.study.settings.visits[visit].after_hours for visit, _ in groupby(spanned, lambda p: p.visit)
        ]
        if not part.half or None in hours[1:]:
            return None
        waits = 3600 * sum(map(pick, filter(None, hours[1:])))
        return waits + sum(map(self._seconds, spanned[1:-1]))

    def as_run(self, part: Part, attendance: Attendance) -> Protocol:
        """Consent comes once, before all else. The debriefing comes last, where it can give nothing away."""
        protocols = [setup.protocol for setup in self.setups.values()]
        asked = any(each.has("consent") for each in attendance.sessions)
        first = next((each for each in attendance.remaining if not attendance.session(each)), None)
        consents = (each.consent for each in protocols if each.consent and part == first and not asked)
        debriefs = dict.fromkeys(each.debrief for each in protocols if each.debrief)
        debrief = (
            "\n\n".join(debriefs) if debriefs and self._places(part)[-1] == len(self.parts) - 1 else None
        )
        changes = {"consent": next(consents, None), "debrief": debrief}
        return self.setups[part.protocol].protocol.model_copy(update=changes)


def in_course(setup: Setup) -> Setup:
    """A protocol as the visits have it. One that they do not touch is as it was."""
    study, task = setup.study, task_named(setup.protocol.task)
    names = {part.protocol for part in study.settings.parts}
    if setup.name in names:
        return Course.load(study).setups[setup.name]
    tasks = (task_named(study.protocol(name).task) for name in names & study.protocol_files.keys())
    if not task.chance and any(are_joined(task, other) for other in tasks):
        return Course.load(study, setup).setups[setup.name]
    return setup


def last_pages(study: Study, protocol: str) -> list[str]:
    """The `finished` texts of the visits that have this protocol."""
    visits = (study.settings.visits[part.visit] for part in study.settings.parts if part.protocol == protocol)
    return [visit.finished for visit in visits if visit.finished]


def check_names(study: Study) -> None:
    settings, files = study.settings, study.protocol_files
    for visit in settings.visits.keys() & files.keys():
        raise FacespaceError(
            f"study.yaml has a visit {visit}, and a protocol has that name. Rename the visit."
        )
    named = {part.protocol: f"the visit {part.visit}" for part in settings.parts}
    named |= {name: "compare" for levels in settings.compare.values() for name in levels.values()}
    for name in (name for name in named if name not in files):
        raise FacespaceError(
            f"In study.yaml, {named[name]} lists '{name}', which is no protocol. {suggest(name, files)}"
        )
    for factor, levels in settings.compare.items():
        protocols = [*map(study.protocol, levels.values())]
        if len({protocol.task for protocol in protocols}) > 1:
            raise FacespaceError(
                f"study.yaml compares {listing(levels.values())}, which are different tasks."
            )
        if factor in all_columns() or any(factor in protocol.factors for protocol in protocols):
            raise FacespaceError(f"study.yaml compares by '{factor}', which is a column already. Rename it.")


def _check_together(parts: Sequence[Part], protocols: Mapping[str, Protocol]) -> None:
    for place, part in enumerate(parts):
        protocol = protocols[part.protocol]
        if part.half and not task_named(protocol.task).learning_phases:
            raise FacespaceError(
                f"In study.yaml, the visit {part.visit} lists {part}, but in {protocol.task} nothing is "
                f"studied. List {part.protocol} whole."
            )
        earlier = {each.protocol for each in parts[:place] if part.half != TEST} - {part.protocol}
        for other in sorted(earlier & {*protocol.excludes}):
            raise FacespaceError(
                f"The visits have {part.protocol} after {other}, which it excludes. Take {other} out of "
                f"excludes in the protocol {part.protocol}."
            )
    asking = {protocol.consent: name for name, protocol in protocols.items() if protocol.consent}
    if len(asking) > 1:
        raise FacespaceError(
            f"{listing(asking.values())} have different consent pages, and the visits ask once. Keep one "
            "that covers them all."
        )


def _between(protocols: Mapping[str, Protocol]) -> dict[str, dict[str, dict[str, Any]]]:
    """Every between factor of any protocol, with levels that change nothing."""
    found: dict[str, tuple[str, tuple[str, ...]]] = {}
    for name, protocol in protocols.items():
        for factor, levels in protocol.between.items():
            first, its_levels = found.setdefault(factor, (name, tuple(levels)))
            if its_levels != tuple(levels):
                raise FacespaceError(
                    f"{first} and {name} both have the between factor {factor}, and a person has one level "
                    "of it in all their visits. List the same levels, in the same order, in both."
                )
    for name, protocol in protocols.items():
        for factor in found.keys() & protocol.within.keys():
            raise FacespaceError(
                f"{factor} is between people in {found[factor][0]} and within them in {name}. Rename one."
            )
    shared = {factor: levels for factor, (_, levels) in found.items()}
    for name, protocol in protocols.items():
        if (count := prod(map(len, (protocol.factors | shared).values()))) > MAX_CELLS:
            raise FacespaceError(
                f"With the visits' between factors, {name} has {count} cells. The limit is {MAX_CELLS}."
            )
    return {factor: {level: {} for level in levels} for factor, levels in shared.items()}


def _schedule(study: Study, protocol: str) -> str:
    """What comes before a protocol's end is part of its design. The visits' names are not."""
    parts = study.settings.parts
    parts = parts[: max(place for place, part in enumerate(parts) if part.protocol == protocol) + 1]
    words = []
    for visit, its_parts in groupby(parts, lambda part: part.visit):
        hours = study.settings.visits[visit].after_hours
        words.append((f"after {hours[0]:g} to {hours[1]:g} hours, " if hours else "") + _listed(its_parts))
    return "; ".join(words) if len(parts) > 1 else ""


def _listed(parts: Iterable[Part]) -> str:
    return ", ".join(map(str, parts))


def _names_learned(attendance: Attendance, part: Part) -> dict[str, str]:
    """Taken from the record, so that they hold even if the list of names has been edited since."""
    earlier = (each for each in attendance.sessions if each.protocol == part.protocol)
    plans = (each.header.plan for each in earlier if each.state != "damaged")
    return {row["face"]: row["name"] for plan in plans for row in plan if "name" in row}
