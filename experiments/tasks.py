"""The four tasks behind one interface, with the optional parts that any of them can have."""

from collections.abc import Iterator
from math import log2
from types import ModuleType

import pandas as pd

from ..data.columns import Row
from ..protocols.base import Protocol
from . import naming, rating, recognition, similarity
from .design import Assignment
from .steps import Countdown, Form, Page, Step, Trial, scale

_MODULES: dict[str, ModuleType] = {
    "recognition": recognition,
    "rating": rating,
    "similarity": similarity,
    "naming": naming,
}
CONSENT = "consent"

_SECONDS_FOR_A_PAGE = 6  # a guess, like the time to answer, for telling a technician how long to book


def cells(protocol: Protocol, groups: tuple[str, ...]) -> int:
    """How many people make one whole counterbalanced round."""
    return _MODULES[protocol.task].cells(protocol, groups)


def plan(protocol: Protocol, faces: pd.DataFrame, assignment: Assignment) -> list[Row]:
    """Every row of a session, before it starts."""
    return _MODULES[protocol.task].plan(protocol, faces, assignment)


def script(protocol: Protocol, plan: list[Row], own_group: str, groups: tuple[str, ...]) -> list[Step]:
    """Every step of a session, from its plan."""
    steps: list[Step] = []
    if consent := protocol.consent:
        steps.append(Form(CONSENT, consent.text, scale("", (consent.agree, consent.decline), (1, 0))))
    task = _MODULES[protocol.task].script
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
            ask = scale("", item.labels) if item.labels else None
            yield Form(item.id.replace("{group}", group), item.text.replace("{group}", group), ask)


def expected_seconds(steps: list[Step]) -> float:
    return sum(map(_seconds, steps))


def _seconds(step: Step) -> float:
    if isinstance(step, Countdown):
        return step.seconds
    if not isinstance(step, Trial):
        return _SECONDS_FOR_A_PAGE
    if step.duration and step.response_gap is not None:
        return step.duration + step.blank
    answering = sum(1 + log2(len(ask.options)) / 3 for ask in step.asks)  # slower with more to choose from
    return max(answering, step.minimum) + step.feedback_duration + step.blank
