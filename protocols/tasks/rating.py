"""Ratings of single faces, as in Experiment 2 of 1994."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...common.settings import AboutGroup, Distinct, Name, PositiveCount, Settings
from ..design import Presentation
from ..factors import Fixed, PerBlock
from .base import Keys, Labels, PacedProtocol, check_keys
from .declaration import BLOCK_ORDER, FACE, PICTURE, SCALE, Column, Row, Scale, Task, rows_by_phase
from .method import (
    count_sentences,
    ever,
    in_words,
    key_sentences,
    pace_sentences,
    quoted,
    scale_words,
    stated,
)


class Question(Settings):
    id: Name
    text: str
    labels: Labels
    keys: Keys = ()  # where they are not the protocol's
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
    share_among: PositiveCount = 1
    instructions: PerBlock[Presentation[str]]
    block_instructions: Presentation[BlockInstructions | None] = None
    questions: Fixed[Annotated[tuple[Question, ...], Field(min_length=1), Distinct]]
    one_at_a_time: bool = False

    @model_validator(mode="after")
    def _check_questions(self) -> Self:
        for number, question in enumerate(self.questions):
            check_keys(question.keys or self.keys, question.labels, ("questions", number))
        if self.block_instructions and self.order == "mixed":
            raise ValueError("with order: mixed, no block has one face group. Remove block_instructions")
        return self


def _method(protocol: RatingProtocol, plan: list[Row], faces: str) -> Iterator[str]:
    count = rows_by_phase(plan)["rating"] // len(protocol.questions)
    photographs = f" from {stated(protocol, 'test_image', str)} photographs"
    yield f"Participants judged {count} {faces}{photographs * ever(protocol, 'test_image', 'neutral')}."
    yield from count_sentences(
        protocol,
        plan,
        faces_per_cell="{} faces in each cell".format,
        share_among="{} raters for the set".format,
    )
    if ever(protocol, "share_among", 1):
        yield f"Every {stated(protocol, 'share_among', str)} participants shared the whole set out at random."
    for question in protocol.questions:
        first, *_, last = question.responses
        yield (
            f"For {in_words(question.id)}, the question was {quoted(question.text)}, and the answer "
            f"{scale_words(question.labels)}, scored from {first} for the first to {last} for the last."
        )
    yield from key_sentences(protocol, {question.id: question.keys for question in protocol.questions})
    if ever(protocol, "block_instructions", None):
        own = stated(protocol, "block_instructions", lambda pages: quoted(pages.own) if pages else "nothing")
        other = stated(
            protocol, "block_instructions", lambda pages: quoted(pages.other) if pages else "nothing"
        )
        yield (f"Participants read {own} before own-group faces, and {other} before the others.").replace(
            "{group}", "…"
        )
    yield from pace_sentences(protocol)


RATING = Task(
    name="rating",
    protocol=RatingProtocol,
    columns={
        **FACE,
        **PICTURE,
        "question": Column("The ID of the rating question."),
        **BLOCK_ORDER,
        **SCALE,
    },
    needs=("face", "face_group", "question"),
    phases=("rating", "test"),
    scale=Scale("number"),
    joined_with="recognition",
    method=_method,
    shipped_protocols={
        name: {"faces_per_cell": 2, "duration": 2.5, "blank": 1.5}
        for name in ("memorability", "typicality", "familiarity")
    },
    plan="facespace.experiments.tasks.rating",
    responder="facespace.experiments.simulation.responders.rating",
    analysis="facespace.analysis.ratings.stages",
)
