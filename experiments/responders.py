"""One simulated person's answers to the rows of a plan."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.columns import Row
from ..protocols.base import Protocol
from ..protocols.tasks import (
    NamingProtocol,
    PacedProtocol,
    RatingProtocol,
    RecognitionProtocol,
    SimilarityProtocol,
)
from .letters import alphabetical
from .naming import INTRODUCING
from .observer import Observers

CARELESS = ("random", "one-key", "too-fast")


@dataclass(frozen=True)
class Answers:
    """For each row of the plan, the response as stored and its time in seconds, or None.

    A click that only moves on has a time and no response.
    """

    responses: list[Any]
    rts: list[float | None]
    truth: dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Intent:
    """What an attentive person would do on each row."""

    options: list[tuple]  # the responses on offer, in the order of keys or buttons; none if nothing is asked
    choice: np.ndarray  # a position among them
    doubt: np.ndarray  # from 0 to 1


def respond(
    person: Observers, responder: str, protocol: Protocol, plan: list[Row], faces: pd.Index
) -> tuple[list[Any], list[float | None]]:
    """Responses and their times. `faces` names the rows of the person's view."""
    intent = _INTENTS[protocol.task](person, protocol, plan, faces)
    choice, rng, timing = intent.choice, person.rng, person.parameters.timing
    if responder in CARELESS:
        place = rng.random(1 if responder == "one-key" else len(plan))
        choice = (place * [len(options) for options in intent.options]).astype(int)
    median = timing.too_fast if responder == "too-fast" else getattr(timing, protocol.task)
    rts = person.seconds(median, intent.doubt[None])
    given = np.ones(len(plan), bool)
    if isinstance(protocol, PacedProtocol):
        turns = len(protocol.questions) if isinstance(protocol, RatingProtocol) else 1
        given = in_time(person, protocol, rts.reshape(-1, turns)).ravel()
        given &= [bool(options) for options in intent.options]
    rows = list(zip(intent.options, choice.tolist(), rts[0].tolist(), given, strict=True))
    responses = [options[place] if answered and options else None for options, place, _, answered in rows]
    return responses, [rt if answered else None for *_, rt, answered in rows]


def in_time(observers: Observers, protocol: PacedProtocol, rts: np.ndarray) -> np.ndarray:
    """Which answers come before the next face. The last axis holds one face's questions, in turn."""
    if protocol.pace == "self":
        return np.ones(rts.shape, bool)
    attended = observers.rng.random((*rts.shape[:-1], 1)) >= observers.parameters.timing.missed
    return attended & (rts.cumsum(axis=-1) < protocol.duration + protocol.blank - protocol.response_gap)


def evidence_doubt(evidence: np.ndarray) -> np.ndarray:
    return np.exp(-np.abs(evidence))


def positions(plan: list[Row], column: str, faces: pd.Index) -> np.ndarray:
    """A column of faces, as 1 person x trials."""
    return faces.get_indexer(pd.Index([row[column] for row in plan]))[None]


def looks_before(plan: list[Row]) -> np.ndarray:
    """How often each row's face has been seen with its name."""
    seen, looks = Counter(), []
    for row in plan:
        looks.append(seen[row["face"]])
        seen[row["face"]] += row["phase"] != "test"
    return np.array(looks)


def _scale(labels: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(range(1, len(labels) + 1))


def _middling(choice: np.ndarray, points: np.ndarray | int) -> np.ndarray:
    """Answers at the ends of a scale are the sure ones."""
    return 1 - np.abs(2 * choice / (points - 1) - 1)


def _recognition(
    person: Observers, protocol: RecognitionProtocol, plan: list[Row], faces: pd.Index
) -> _Intent:
    evidence = person.evidence(
        positions(plan, "face", faces), np.array([[bool(r["studied"]) for r in plan]])
    )[0]
    studying = [row["phase"] == "study" or (row["phase"], row["block"]) == ("practice", 1) for row in plan]
    options = [() if study else _scale(protocol.labels) for study in studying]
    return _Intent(options, person.confidence(evidence, len(protocol.labels)) - 1, evidence_doubt(evidence))


def _rating(person: Observers, protocol: RatingProtocol, plan: list[Row], faces: pd.Index) -> _Intent:
    face, asked = positions(plan, "face", faces), np.array([row["question"] for row in plan])
    choice, doubt = np.zeros(len(plan), int), np.zeros(len(plan))
    for question in protocol.questions:
        rows, points = asked == question.id, len(question.labels)
        steps = person.rate(face[:, rows], person.view.ratings[question.id], points)[0]
        choice[rows], doubt[rows] = np.argsort(question.responses)[steps], _middling(steps, points)
    options = {question.id: question.responses for question in protocol.questions}
    return _Intent([options[question] for question in asked], choice, doubt)


def _similarity(person: Observers, protocol: SimilarityProtocol, plan: list[Row], faces: pd.Index) -> _Intent:
    left, right = (positions(plan, side, faces) for side in ("left_face", "right_face"))
    choice = person.compare(left, right, len(protocol.labels))[0] - 1
    return _Intent([_scale(protocol.labels)] * len(plan), choice, _middling(choice, len(protocol.labels)))


def _naming(person: Observers, protocol: NamingProtocol, plan: list[Row], faces: pd.Index) -> _Intent:
    face, looks = positions(plan, "face", faces), looks_before(plan)
    named = dict(zip(face[0].tolist(), (row["name"] for row in plan), strict=True))
    # A block's buttons are the names of its faces: a small set at first, and later all of them.
    blocks = pd.factorize(pd.Series([(row["phase"], row["block"]) for row in plan]))[0]
    offered = np.zeros((blocks.max() + 1, len(faces)), bool)
    offered[blocks, face[0]] = True
    chances = person.name(face, looks[None], offered[blocks])[0]
    chosen = person.rng.multinomial(1, chances).argmax(axis=1)
    buttons = [tuple(alphabetical(named[each] for each in np.flatnonzero(block))) for block in offered]
    choice = np.array([buttons[block].index(named[each]) for block, each in zip(blocks, chosen, strict=True)])
    studying = [row["phase"] in INTRODUCING and row["cycle"] == 1 for row in plan]
    options = [() if study else buttons[block] for block, study in zip(blocks, studying, strict=True)]
    return _Intent(options, choice, 1 - chances.max(axis=1))


_INTENTS = {"recognition": _recognition, "rating": _rating, "similarity": _similarity, "naming": _naming}
