"""Every task's plan behind one interface, with the optional parts that any of them can have."""

import typing
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import log2
from pathlib import Path
from typing import Any

from ...protocols.factors import cells
from ...protocols.tasks import task_named
from ...protocols.tasks.base import Protocol
from ...protocols.tasks.declaration import Row
from ...stimuli.faceset import FaceSet
from ...stimuli.manifest import Identities
from ..steps import Countdown, Form, Page, Step, Trial, scale
from .counterbalancing import Assignment, between_cell, whole_round
from .listed_faces import listed_faces

CONSENT = "consent"

_SECONDS_FOR_A_PAGE = 6  # a guess, like the time to answer, for telling a technician how long to book


class Planner(typing.Protocol):
    """A task's plan module. It is given the protocol at one person's levels of the between factors."""

    def conditions(self, protocol: Any, groups: tuple[str, ...], /) -> int: ...
    def plan(self, protocol: Any, faces: Identities, assignment: Assignment, /) -> list[Row]: ...
    def script(self, protocol: Any, plan: list[Row], own_group: str, /) -> Iterable[Step]: ...


def _planner(protocol: Protocol) -> Planner:
    return task_named(protocol.task).module("plan")


def read_tables(protocol: Protocol, root: Path, faces: FaceSet) -> Protocol:
    """The protocol with the content of each table that it names, so that a session's record holds it."""
    protocol = protocol.model_copy(update={"faces": listed_faces(root, protocol, faces)})
    own = getattr(_planner(protocol), "read_tables", None)
    return own(protocol, root, faces) if own else protocol


def conditions(protocol: Protocol, groups: tuple[str, ...]) -> int:
    """How many people make one whole counterbalanced round."""
    each = (_planner(protocol).conditions(protocol.at(cell), groups) for cell in cells(protocol.between))
    return whole_round(protocol, each)


def example_slots(protocol: Protocol) -> list[int]:
    """Slots that, among them, have every cell of the between factors with every order of the keys."""
    return list(range(len(cells(protocol.between)) * (1 + protocol.ever_reverses_keys)))


def plan(protocol: Protocol, faces: Identities, assignment: Assignment) -> list[Row]:
    """Every row of a session, before it starts."""
    planner, shared = _planner(protocol), between_cell(protocol, assignment.slot)
    settings = protocol.at(shared)
    assignment = replace(assignment, slot=assignment.slot // len(cells(protocol.between)))
    assignment = assignment.crossed(settings, planner.conditions(settings, assignment.groups))
    rows = planner.plan(settings, faces, assignment)
    if protocol.ever_reverses_keys:
        shared = shared | {"keys_reversed": int(assignment.keys_reversed)}
    return [row | shared for row in rows] if shared else rows


def script(protocol: Protocol, plan: list[Row], own_group: str, groups: tuple[str, ...]) -> list[Step]:
    """Every step of a session, from its plan."""
    protocol = protocol.at({factor: plan[0][factor] for factor in protocol.between})
    steps: list[Step] = []
    if consent := protocol.consent:
        steps.append(Form(CONSENT, consent.text, scale("", (consent.agree, consent.decline), (1, 0))))
    task = _planner(protocol).script
    if protocol.practice:
        steps.append(Page(protocol.practice.before, "notice"))
        steps += task(protocol, [row for row in plan if row["phase"] == "practice"], own_group)
        steps.append(Page(protocol.practice.after, "notice"))
    steps += task(protocol, [row for row in plan if row["phase"] != "practice"], own_group)
    steps += _questionnaire(protocol, groups)  # last, so that asking about contact cannot colour the task
    if protocol.debrief:
        steps.append(Page(protocol.debrief, "notice"))
    return steps


def _questionnaire(protocol: Protocol, groups: tuple[str, ...]) -> Iterator[Form]:
    for item in protocol.questionnaire:
        for group in groups if "{group}" in item.id else ("",):
            ask = scale("", item.labels, item.responses) if item.labels else None
            yield Form(
                item.id.replace("{group}", group), item.text.replace("{group}", group), ask, item.limits
            )


def expected_seconds(steps: list[Step]) -> float:
    return sum(map(_seconds, steps))


def _seconds(step: Step) -> float:
    if isinstance(step, Countdown):
        return step.seconds
    if not isinstance(step, Trial):
        return _SECONDS_FOR_A_PAGE
    if step.duration and step.response_gap is not None:
        return step.lead_in + step.duration + step.blank
    answering = sum(1 + log2(len(ask.options)) / 3 for ask in step.asks)  # slower with more to choose from
    return step.lead_in + max(answering, step.minimum) + step.feedback_duration + step.blank
