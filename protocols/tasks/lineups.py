"""What choice and matching share. Their trials are made from lineups of faces, or read from a list."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, Self

from pydantic import Field, model_validator

from ...common.errors import joined
from ...common.settings import Count, Name, Names, PositiveCount, PositiveSeconds, Seconds, Settings
from ..design import Presentation
from ..factors import Fixed, PerBlock, PerTrial
from .base import Degrees, Protocol
from .declaration import BLOCK_ORDER, FACE, PICTURE, Column, Row
from .method import ever, picture_sentences, rest_sentences, stated, turned

MOST_FACES = 8  # on the screen at once
JOINER = " | "

LINEUP_COLUMNS = {
    **FACE,
    **PICTURE,
    "shown_faces": Column("The IDs of all the faces shown, in reading order, with a bar between them."),
    "shown_images": Column("Which photograph of each of those faces was shown."),
    "lineup": Column("The faces that are only ever shown with one another. Blank with a trial list."),
    "block_name": Column("The block's name in a trial list."),
    **BLOCK_ORDER,
}


class ListedTrial(Settings):
    """One row of a trial list, once it is read."""

    phase: Literal["test", "study", "practice"]
    block: str = ""
    faces: tuple[str, ...]
    images: tuple[str, ...]
    answer: int | None = None  # the target's place, or 1 for the same person and 0 for two
    alternatives: int | None = None
    duration: PositiveSeconds | None = None
    levels: dict[str, str] = Field(default_factory=dict)
    instructions: Presentation[str] = ""


class LineupProtocol(Protocol):
    sexes: Fixed[Names] = ()
    faces_per_cell: PositiveCount | None = None
    trial_list: Fixed[str | tuple[ListedTrial, ...]] = ()  # a table's name, until it is read
    shuffle_list: bool = False
    order: Literal["blocked", "mixed"] = "mixed"  # by face group
    study_image: PerTrial[Name] = "neutral"
    study_rotation: PerTrial[Degrees | None] = None  # where it is not that of the test
    study_duration: PerTrial[PositiveSeconds] = 3
    study_blank: PerTrial[Seconds] = 0.5
    test_image: PerTrial[Name] = "neutral"
    duration: PerTrial[PositiveSeconds | None] = None  # without one, faces stay until the answer
    blank: PerTrial[Seconds] = 0.5
    answer_by: Literal["keys", "clicks"] = "keys"
    break_every: Presentation[Count] = 0
    study_instructions: PerBlock[Presentation[str]] = ""
    test_instructions: PerBlock[Presentation[str]] = ""
    question: PerTrial[str]

    @property
    def images(self) -> set[str]:
        return set() if self.trial_list else {self.study_image, self.test_image}

    @property
    def lineup_size(self) -> int:
        return 2

    @property
    def turned_at_study(self) -> int:
        return self.rotation if self.study_rotation is None else self.study_rotation

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if bool(self.faces_per_cell) == bool(self.trial_list):
            raise ValueError("give either faces_per_cell, to have the trials made, or a trial_list")
        if self.trial_list and self.faces:
            raise ValueError("the trial_list says which faces are shown. Remove the setting faces")
        if (self.faces_per_cell or 0) % self.lineup_size:
            raise ValueError(
                f"faces_per_cell is {self.faces_per_cell}, but faces are shown in lineups of "
                f"{self.lineup_size}. Use a multiple of {self.lineup_size}"
            )
        if self.answer_by == "clicks" and getattr(self, "keys", ()):
            raise ValueError("keys are listed, but answer_by is clicks. Remove one of the two")
        return self


def exposure(protocol: LineupProtocol) -> str:
    return stated(
        protocol, "duration", lambda time: f"for at most {time:g} s" if time else "until the answer"
    )


def per_cell(protocol: LineupProtocol, count: Callable[[LineupProtocol], int]) -> str:
    """A number for each face group and sex, or its values among the between factors' levels."""
    counts = dict.fromkeys(str(count(each)) for each in protocol.in_every_cell())
    return f"{joined([*counts], 'or')} for each group" + " and sex" * (len(protocol.sexes) > 1)


def list_sentences(protocol: LineupProtocol, plan: list[Row]) -> Iterator[str]:
    asked, views = ([row for row in plan if row["phase"] == phase] for phase in ("test", "study"))
    blocks = [
        f"{name}: {count}" for name, count in Counter(row["block_name"] for row in asked).items() if name
    ]
    orders = {True: "in random order within each block", False: "in one order for everybody"}
    yield (
        f"Participants did a fixed list of {len(asked)} trials"
        + f" ({'; '.join(blocks)})" * bool(blocks)
        + f", {stated(protocol, 'shuffle_list', orders.__getitem__)}"
        + f", with {len(views)} views to learn" * bool(views)
        + "."
    )
    for rows, what, limit, usual in (
        (views, "Views to learn", "", f"for {stated(protocol, 'study_duration')}"),
        (asked, "Faces to be judged", "at most ", exposure(protocol)),
    ):
        times = sorted({row["listed_duration"] or 0 for row in rows})
        if shown := dict.fromkeys(f"for {limit}{time:g} s" if time else usual for time in times):
            yield f"{what} were shown {joined([*shown], 'or')}."


def showing_sentences(protocol: LineupProtocol, first: str) -> Iterator[str]:
    """`first` names the faces that `study_rotation` turns."""
    yield f"There were {stated(protocol, 'blank')} between trials."
    yield from rest_sentences(protocol, "trials")
    yield from picture_sentences(protocol)
    if ever(protocol, "study_rotation", None):
        angle = stated(protocol, "study_rotation", lambda by: "likewise" if by is None else turned(by))
        yield f"{first}, however, were shown {angle}."
