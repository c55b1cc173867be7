"""One simulated person's answers to the rows of a plan."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from ...data.columns import SHOWN_FACES
from ...protocols.simulation_parameters import OBSERVER_FILE, ObserverParameters
from ...protocols.tasks import task_named
from ...protocols.tasks.base import PacedProtocol, Protocol
from ...protocols.tasks.declaration import Row
from .observer_model import Observers

CARELESS = ("random", "one-key", "too-fast")


@dataclass(frozen=True)
class Occasion:
    """Who sits a session, and when."""

    person: int | None = None  # a seed that gives the same traits in every session; without one, a stranger
    levels: Mapping[str, str] = field(default_factory=dict)  # the protocol, visit and observer_group
    earlier: Sequence[Row] = ()  # the rows of the person's earlier sessions


ONE_OFF = Occasion()


@dataclass(frozen=True)
class Answers:
    """For each row of the plan, the response as stored and its time in seconds, or None.

    A click that only moves on has a time and no response.
    """

    responses: list[Any]
    rts: list[float | None]
    truth: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Intent:
    """What an attentive person would do on each row."""

    options: list[tuple]  # the responses on offer, in the order of keys or buttons; none if nothing is asked
    choice: np.ndarray  # a position among them
    doubt: np.ndarray  # from 0 to 1
    # Where the pace is not the person's own: which of these response times are soon enough.
    in_time: Callable[[np.ndarray], np.ndarray] | None = None


def respond(
    person: Observers, responder: str, protocol: Protocol, plan: list[Row], faces: pd.Index
) -> tuple[list[Any], list[float | None]]:
    """Responses and their times. `faces` names the rows of the person's perceived."""
    protocol = protocol.at({factor: plan[0][factor] for factor in protocol.between})
    intent = task_named(protocol.task).module("responder").intend(person, protocol, plan, faces)
    choice, rng, timing = intent.choice, person.rng, person.parameters.timing
    if responder in CARELESS:
        place = rng.random(1 if responder == "one-key" else len(plan))
        choice = (place * [len(options) for options in intent.options]).astype(int)
    median = timing.too_fast if responder == "too-fast" else timing.median(protocol.task)
    shown = [positions(plan, column, faces) for column in SHOWN_FACES if column in plan[0]]
    rts = person.seconds(median, intent.doubt[None], *shown)
    given = np.ones(len(plan), bool)
    if intent.in_time:
        given = intent.in_time(rts).ravel() & [bool(options) for options in intent.options]
    rows = list(zip(intent.options, choice.tolist(), rts[0].tolist(), given, strict=True))
    responses = [options[place] if answered and options else None for options, place, _, answered in rows]
    return responses, [rt if answered else None for *_, rt, answered in rows]


def moved_by(protocol: Protocol) -> list[str]:
    """The quantities under `effects` that change the answers to this protocol, the chief one first."""
    responder = task_named(protocol.task).module("responder")
    questions = [f"ratings.{question.id}" for question in getattr(protocol, "questions", ())]
    return [*getattr(responder, "MOVED_BY", ()), *questions, "speed"]


def training_factors(protocol: Protocol, repeated: bool = False) -> list[str]:
    """Those that have an effect of themselves, since they change how much a responder is trained."""
    settings = {*getattr(task_named(protocol.task).module("responder"), "TRAINED_BY", ())}
    varied = [factor for factor in protocol.factors if settings & {*protocol.varied_by(factor)}]
    return varied + ["visit"] * bool(repeated and settings)


def without_effects(
    parameters: ObserverParameters,
    name: str,
    protocol: Protocol,
    compare: Mapping[str, Mapping[str, str]] | None = None,
) -> Iterator[str]:
    """A sentence for each of the protocol's factors that changes nothing in its simulated answers.

    `compare` is that of study.yaml. Its factors can also be given an effect by protocol or by visit.
    """
    quantities = moved_by(protocol)
    stated = [
        at
        for at, effect in parameters.stated_effects()
        if any(effect.on(quantity, own) for quantity in quantities for own in (True, False))
    ]
    has_effect = {f: any(at.get(f) in levels for at in stated) for f, levels in protocol.factors.items()}
    for factor, levels in (compare or {}).items():
        if name in levels.values():
            named = (factor in at or "visit" in at or at.get("protocol") in levels.values() for at in stated)
            has_effect[factor] = any(named)
    for factor in has_effect:
        if not has_effect[factor] and factor not in training_factors(protocol):
            yield (
                f"The factor '{factor}' has no effect on the simulated answers to '{name}', since "
                f"{OBSERVER_FILE} states none under 'effects'."
            )


def time_limit(settings: PacedProtocol) -> float:
    """The seconds that there are to answer in."""
    return inf if settings.pace == "self" else settings.duration + settings.blank - settings.response_gap


def time_limits(protocol: PacedProtocol, plan: list[Row]) -> np.ndarray:
    """For each row, at its levels."""
    limit = cache(lambda *levels: time_limit(protocol.at(dict(zip(protocol.within, levels, strict=True)))))
    return np.array([limit(*map(row.get, protocol.within)) for row in plan])


def attended(observers: Observers, limits: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Which trials are not lost to inattention, as a few are where they do not wait for an answer."""
    return observers.rng.random(shape, observers.real) >= np.where(
        limits < inf, observers.parameters.timing.missed, 0
    ).astype(observers.real)


def in_time(observers: Observers, limits: np.ndarray, rts: np.ndarray) -> np.ndarray:
    """Which answers come before the next face. `rts` is faces x the questions about each, in turn."""
    return attended(observers, limits, limits.shape)[:, None] & (rts.cumsum(axis=-1) < limits[:, None])


def positions(plan: list[Row], column: str, faces: pd.Index) -> np.ndarray:
    """A column of faces, as 1 person x trials."""
    place = {face: place for place, face in enumerate(faces.tolist())}
    return np.array([[place.get(row.get(column), -1) for row in plan]])


def scale_points(labels: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(range(1, len(labels) + 1))


def middling(choice: np.ndarray, points: np.ndarray | int) -> np.ndarray:
    """Answers at the ends of a scale are the sure ones."""
    return 1 - np.abs(2 * choice / (points - 1) - 1)


def evidence_doubt(evidence: np.ndarray) -> np.ndarray:
    return np.exp(-np.abs(evidence))
