"""The settings that every protocol has, and those that several tasks share."""

import re
from itertools import count
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ...common.errors import suggest
from ...common.settings import (
    AboutGroup,
    Count,
    Distinct,
    Name,
    Names,
    Place,
    PositiveCount,
    PositiveSeconds,
    Seconds,
    Settings,
    mistake_at,
)
from ..design import Presentation
from ..factors import FactorialSettings, Fixed, PerBlock, PerTrial

# One digit answers a scale, so it has nine points at most.
Labels = Annotated[tuple[str, ...], Field(min_length=2, max_length=9)]
Degrees = Annotated[int, Field(ge=-360, le=360)]  # clockwise
NAMED_KEYS = ("left", "right", "up", "down", "space", "comma", "period", "slash")
USUAL_RANGES = {"age": (1, 120)}  # by questionnaire item, where it gives none


def _key(typed: str) -> str:
    if not re.fullmatch("[a-z0-9]", key := typed.casefold()) and key not in NAMED_KEYS:
        raise ValueError(f"'{typed}' is no key here. Use a letter, a digit or one of {', '.join(NAMED_KEYS)}")
    return key


Keys = Annotated[tuple[Annotated[str, AfterValidator(_key)], ...], Distinct]


def check_keys(keys: tuple[str, ...], labels: tuple[str, ...], place: Place = ("keys",)) -> None:
    if keys and len(keys) != len(labels):
        raise mistake_at(
            place, f"keys lists {len(keys)} keys for {len(labels)} labels. Give one key for each label"
        )


class Texts(Settings):
    """The words that all tasks show."""

    go_on: str
    choose: str
    rest: str
    paused: str
    focus_lost: str = "Another window took the keyboard. Click here first."
    resumed: str
    finished: str


class Consent(Settings):
    text: str
    agree: str
    decline: str
    declined: str

    @property
    def is_placeholder(self) -> bool:
        words = " ".join(self.text.casefold().split())
        return not words or "wording that your ethics board approved" in words


class Practice(Settings):
    trials: PositiveCount
    before: str
    after: str


class QuestionnaireItem(Settings):
    """Answered by one of `labels`, or else by typing a number. `{group}` asks it for each face group."""

    id: Name
    text: AboutGroup
    labels: Labels | None = None
    missing: tuple[str, ...] = ()  # the labels that mean no answer
    range: tuple[int, int] | None = None  # of a typed number

    @model_validator(mode="after")
    def _check(self) -> Self:
        for label in set(self.missing) - set(self.labels or ()):
            raise ValueError(
                f"missing names '{label}', which is not a label. {suggest(label, self.labels or ())}"
            )
        if self.range and (self.labels or self.range[0] > self.range[1]):
            raise ValueError("range is for a typed number, so it needs no labels, and its lowest value first")
        return self

    @property
    def responses(self) -> list[int | None]:
        """What each label is stored as. Those that mean no answer take no place on the scale."""
        points = count(1)
        return [
            None if label in self.missing or declines(label) else next(points) for label in self.labels or ()
        ]

    @property
    def limits(self) -> tuple[int, int] | None:
        return self.range or USUAL_RANGES.get(self.id.casefold())


def declines(label: str) -> bool:
    """Whether a label means no answer, whatever the protocol says."""
    return bool(re.fullmatch(r"(i('d| would)? )?(prefer|rather) not( to)? (say|answer)\.?", label.casefold()))


class Protocol(FactorialSettings):
    task: Fixed[str]
    stimuli: Fixed[Presentation[Name]]  # its images are design, and its name is not
    sexes: Fixed[Names]
    faces: Fixed[Presentation[tuple[str, ...] | str]] = ()  # IDs or a table. Again, the images are design
    rotation: PerTrial[Degrees] = 0
    fixation: PerTrial[Seconds] = 0
    sample: Fixed[Presentation[tuple[Count, ...]]] = (20,)
    excludes: Fixed[Presentation[Names]] = ()
    texts: Fixed[Presentation[Texts]]
    consent: Fixed[Presentation[Consent | None]] = None
    practice: Presentation[Practice | None] = None
    questionnaire: Fixed[Presentation[Annotated[tuple[QuestionnaireItem, ...], Distinct]]] = ()
    debrief: Presentation[str | None] = None

    @model_validator(mode="after")
    def _check_questionnaire(self) -> Self:
        for item in self.questionnaire:
            if ("{group}" in item.id) != ("{group}" in item.text):
                raise ValueError(
                    f"questionnaire item '{item.id}' needs {{group}} in both its id and its text"
                )
        return self

    @property
    def images(self) -> set[str]:
        """The labels of the photographs that every face needs."""
        return {"neutral"}

    @property
    def images_at_any_level(self) -> list[str]:
        return sorted({image for settings in self.in_every_cell() for image in settings.images})

    @property
    def ever_reverses_keys(self) -> bool:
        return any(settings.key_orders > 1 for settings in self.in_every_cell())

    @property
    def key_orders(self) -> int:
        """2 where half of the people have the answers the other way round."""
        return 1

    @property
    def faces_in_average(self) -> int:
        """How many faces each average face that is shown should be made of. It is 0 where none is shown."""
        return 0

    @property
    def planned_delay(self) -> float:
        """Seconds from the end of learning to the test."""
        return 0


class KeyedProtocol(Protocol):
    """Answered on a scale, by its digits or by keys of the lab's choice."""

    keys: Keys = ()
    counterbalance_keys: bool = False

    @property
    def key_orders(self) -> int:
        return 1 + self.counterbalance_keys


class PacedProtocol(KeyedProtocol):
    """Single faces from cells of group x sex, paced as in the 1994 test."""

    faces_per_cell: PositiveCount
    test_image: PerTrial[Name] = "neutral"
    order: Literal["blocked", "mixed"] = "blocked"  # by face group
    duration: PerTrial[PositiveSeconds]
    blank: PerTrial[Seconds]
    pace: PerBlock[Literal["fixed", "self"]]
    response_gap: PerTrial[Seconds]
    break_every: Presentation[Count]

    @property
    def images(self) -> set[str]:
        return {self.test_image}


class GroupedProtocol(Protocol):
    """The same number of faces from each group, self-paced, as in 2004."""

    faces_per_group: PositiveCount
    averages: Fixed[bool]
    blank: PerTrial[Seconds]
    break_every: Presentation[Count]

    @property
    def faces_in_average(self) -> int:
        return self.faces_per_group * self.averages
