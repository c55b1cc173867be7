"""What facespace needs to know of a task. No other code asks for a task by its name."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal, NamedTuple

from .base import Protocol

Row = dict[str, Any]


class Column(NamedTuple):
    meaning: str
    holds: Literal["text", "number", "yes/no"] = "text"


FACE = {"face": Column("The ID of the face shown."), "face_group": Column("The group of the face shown.")}
PICTURE = {
    "expression": Column("Which photograph of the face was shown."),
    "rotation": Column("Degrees, clockwise, by which the face was turned.", "number"),
}
BLOCK_ORDER = {"block_order": Column("The face groups in the order of their blocks.")}
CORRECT = {"correct": Column("1 if the answer was right, else 0.", "yes/no")}
SCALE = {
    "scale_min": Column("The lowest possible response.", "number"),
    "scale_max": Column("The highest possible response.", "number"),
}


class Scale(NamedTuple):
    """How responses are read.

    `old/new` is a word, or a confidence rating whose lower half means old. `number` is a point on a scale.
    `name` is the name of one of the faces. Where a table states no scale, it runs from 1 to `points`; with
    no `points`, each question has a scale of its own, which may be yes and no.
    `same/different` is read as `old/new` is. `choice` is a place among faces, and `correct` alone will do.
    """

    kind: Literal["old/new", "same/different", "number", "name", "choice"]
    points: int | None = None

    @property
    def sides(self) -> tuple[str, ...]:
        """The two words of a detection task, with that for the lower half of its scale first."""
        return tuple(self.kind.split("/")) if "/" in self.kind else ()

    def is_reversed(self, labels: Sequence[str]) -> bool:
        """Whether a detection task's labels plainly run the wrong way, such as from new to old."""
        first, last = (
            {*re.findall(r"\w+", label.casefold())} & {*self.sides} for label in (labels[0], labels[-1])
        )
        return bool(self.sides) and (first, last) == ({self.sides[1]}, {self.sides[0]})

    @property
    def needs(self) -> str:
        """The column without which a table holds no answers."""
        return "correct" if self.kind == "choice" else "response"


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    name: str
    protocol: type[Protocol]  # its settings
    columns: Mapping[str, Column]  # what its rows add to the common columns
    needs: tuple[str, ...]  # the columns that no row may leave blank
    phases: tuple[str, ...]  # besides practice. The first is the one that is scored
    unasked_phases: tuple[str, ...] = ()  # those in which faces are only shown
    learning_phases: tuple[str, ...] = ()  # those whose faces the scored phase tests memory for
    scale: Scale
    chance: Callable[[int], float] | None = None  # the share of guesses that are right, given the faces
    repeats_faces: Literal["never", "sometimes", "always"] = "sometimes"  # within a phase
    seed_is_design: bool = False  # whether the study's seed fixes more than the choice of faces
    joined_with: str | None = None  # the task whose results its analysis joins to its own, face by face
    # Sentences for the Method text, from the protocol, a session's plan and a phrase for the faces.
    method: Callable[[Any, list[Row], str], Iterable[str]]
    # The shipped protocols, each with the settings that make it last under a minute.
    shipped_protocols: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # Modules, which are imported only when they are needed.
    plan: str
    responder: str
    analysis: str

    def module(self, part: Literal["plan", "responder", "analysis"]) -> Any:
        return import_module(getattr(self, part))


def rows_by_phase(plan: list[Row]) -> Counter[str]:
    return Counter(row["phase"] for row in plan)
