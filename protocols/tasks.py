"""Each task's settings and output columns."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from .base import Labels, Protocol
from .settings import (
    AboutGroup,
    Count,
    Distinct,
    Name,
    Names,
    PositiveCount,
    PositiveSeconds,
    Seconds,
    Settings,
    placeholder,
)

SCALE_COLUMNS = ("scale_min", "scale_max")


class PacedProtocol(Protocol):
    """Single faces from cells of group x sex, blocked by group and paced as in the 1994 test."""

    faces_per_cell: PositiveCount
    duration: PositiveSeconds
    blank: Seconds
    pace: Literal["fixed", "self"]
    response_gap: Seconds
    break_every: Count


class RecognitionProtocol(PacedProtocol):
    columns = ("face", "face_group", "studied", "list", "block_order", *SCALE_COLUMNS)

    list_pairs: PositiveCount
    study_duration: PositiveSeconds
    study_blank: Seconds
    study_breaks: Count
    retention: Seconds
    study_instructions: str
    retention_text: str
    test_instructions: str
    question: str
    labels: Labels

    @field_validator("faces_per_cell")
    @classmethod
    def _check_halves(cls, count: int) -> int:
        if count % 2:
            raise ValueError(f"half of each cell is studied, so {count} will not do. Use an even number")
        return count

    @field_validator("labels")
    @classmethod
    def _check_sides(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if len(labels) % 2:
            raise ValueError("the first half mean old and the second half new. Give an even number of labels")
        return labels


class Question(Settings):
    id: Name
    text: str
    labels: Labels
    yes_no: bool = False
    reversed: bool = False

    @model_validator(mode="after")
    def _check_yes_no(self) -> Self:
        if self.yes_no and len(self.labels) != 2:
            raise ValueError("a yes_no question has two labels, the one for yes first")
        return self

    @property
    def responses(self) -> tuple[int, ...]:
        """What keys 1, 2, ... are stored as: high is more of the quality, and yes is 1."""
        values = (1, 0) if self.yes_no else tuple(range(1, len(self.labels) + 1))
        return values[::-1] if self.reversed else values


class BlockInstructions(Settings):
    """Shown before a block of the observer's own group, or of another. `{group}` is its name."""

    own: AboutGroup
    other: AboutGroup


class RatingProtocol(PacedProtocol):
    columns = ("face", "face_group", "question", "block_order", *SCALE_COLUMNS)

    instructions: str
    block_instructions: BlockInstructions | None = None
    questions: Annotated[tuple[Question, ...], Field(min_length=1), Distinct]


class GroupedProtocol(Protocol):
    """The same number of faces from each group, self-paced, as in 2004."""

    faces_per_group: PositiveCount
    averages: bool
    blank: Seconds
    break_every: Count


class SimilarityProtocol(GroupedProtocol):
    columns = ("left_face", "right_face", "left_group", "right_group", *SCALE_COLUMNS)

    share_among: PositiveCount
    instructions: str
    question: str
    labels: Labels


class NamingPhase(Settings):
    cycles: Count
    instructions: str


class NamingProtocol(GroupedProtocol):
    columns = ("face", "face_group", "expression", "cycle", "name", "chosen_face", "correct")

    set_size: Annotated[int, Field(ge=2, le=12)]
    study_minimum: Seconds
    feedback_duration: PositiveSeconds
    training_expression: Name
    test_expression: Name
    training_1: NamingPhase
    training_2: NamingPhase
    training_3: NamingPhase
    test: NamingPhase
    study_prompt: str
    question: str
    right: Annotated[str, placeholder("name")]
    wrong: Annotated[str, placeholder("name")]
    names: Names

    @field_validator("test")
    @classmethod
    def _check_test(cls, phase: NamingPhase) -> NamingPhase:
        if not phase.cycles:
            raise ValueError("the test needs at least 1 cycle")
        return phase


TASKS: dict[str, type[Protocol]] = {
    "recognition": RecognitionProtocol,
    "rating": RatingProtocol,
    "similarity": SimilarityProtocol,
    "naming": NamingProtocol,
}
