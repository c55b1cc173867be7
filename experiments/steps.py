"""The steps that a session is made of, and what each shows.

They are plain data, with no screen and no clock, and survive a trip through JSON, where
`type` tells them apart.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple

from ..protocols.tasks.declaration import Row


class Option(NamedTuple):
    key: str  # the key to press, or the button to click
    label: str
    response: int | str | None


class Ask(NamedTuple):
    text: str
    options: tuple[Option, ...]
    by_mouse: bool = False
    initials: bool = False  # with A-Z buttons that light up the options by first letter
    on_faces: bool = False  # each option stands under its face, and a click on the face counts too
    column: str = ""  # of a follow-up, whose answer and time go in the row of the question before it


def scale(
    text: str,
    labels: Sequence[str],
    responses: Sequence[int | None] | None = None,
    keys: Sequence[str] = (),
    reverse: bool = False,
) -> Ask:
    """The keys keep their places, from left to right, when the answers are reversed."""
    points, step = range(1, len(labels) + 1), -1 if reverse else 1
    return Ask(
        text, tuple(map(Option, keys or map(str, points), labels[::step], (responses or points)[::step]))
    )


def keys_reversed(plan: Sequence[Row]) -> bool:
    """Only the plans of a protocol that counterbalances its keys have this column."""
    return bool(plan and plan[0].get("keys_reversed"))


def with_keys(text: str, ask: Ask) -> str:
    """Instructions, with this person's keys in the place of `{keys}`."""
    return text.replace("{keys}", ", ".join(f"{key.upper()} = {label}" for key, label, _ in ask.options))


class Picture(NamedTuple):
    face: str
    image: str = "neutral"  # the photograph's label in the manifest
    rotation: float = 0  # degrees, clockwise


class Preview(NamedTuple):
    """Faces that a trial shows before those that it asks about."""

    faces: tuple[Picture, ...]
    duration: float
    blank: float


class View(NamedTuple):
    """All that is on the screen at one moment. It has `text` or else belongs to a trial."""

    text: str | None = None
    footer: str = ""
    faces: tuple[Picture, ...] = ()
    asks: tuple[Ask, ...] = ()
    chosen: tuple[str, ...] = ()  # the key that answered each question so far
    initial: str = ""
    feedback: str = ""  # stands in for the question
    progress: float | None = None
    right: str = ""  # the key of the right answer, where feedback marks it
    cross: bool = False  # in the place of the faces


class Press(NamedTuple):
    key: str  # empty for a click beside the buttons
    time: float
    click: bool = False


@dataclass(frozen=True)
class Page:
    """Text until the space bar. Instructions are shown again when a session is resumed."""

    text: str
    kind: Literal["instructions", "break", "notice"] = "instructions"
    type: Literal["page"] = "page"


@dataclass(frozen=True)
class Countdown:
    """A break that ends `seconds` after the previous trial."""

    text: str
    seconds: float
    type: Literal["countdown"] = "countdown"


@dataclass(frozen=True)
class Form:
    """Consent or a questionnaire item: answered from `ask`, or else by typing a number."""

    item: str
    text: str
    ask: Ask | None
    limits: tuple[int, int] | None = None  # of a typed number
    type: Literal["form"] = "form"


class Judgement(NamedTuple):
    """What follows from one answer."""

    columns: Row  # added to the trial's row
    feedback: str = ""
    right: str = ""  # the key that the feedback marks


class Answer(NamedTuple):
    option: Option
    time: float


class Progress(NamedTuple):
    """How far a person has got with one trial."""

    answers: tuple[Answer, ...] = ()
    initial: str = ""


@dataclass(frozen=True)
class Trial:
    """One showing of some faces. It has a row for each question but follow-ups, or one if it asks nothing."""

    rows: tuple[Row, ...]
    faces: tuple[Picture, ...]
    blank: float
    asks: tuple[Ask, ...] = ()
    in_turn: bool = False  # whether the questions are shown one at a time
    fixation: float = 0  # seconds of a cross before the faces
    duration: float | None = None  # of the face; without one it stays until the answer
    response_gap: float | None = None  # set where the pace is fixed: answers close this long before the end
    minimum: float = 0  # earlier answers do not count
    progress: float | None = None
    feedback_duration: float = 0
    judge: dict[str, Judgement] = field(default_factory=dict)  # by the key of the answer
    preview: Preview | None = None
    type: Literal["trial"] = "trial"

    def view(self, progress: Progress, face: bool = True) -> View:
        chosen = tuple([answer.option.key for answer in progress.answers])
        faces, asks = self.faces if face else (), self.asks
        if self.in_turn:
            current = min(len(chosen), len(asks) - 1)
            asks, chosen = asks[current : current + 1], chosen[current:]
        return View(None, "", faces, asks, chosen, progress.initial, "", self.progress)

    @property
    def opening(self) -> View:
        """The first view that has a face."""
        view = self.view(Progress())
        return view._replace(faces=self.preview.faces) if self.preview else view

    @property
    def lead_in(self) -> float:
        """Seconds before the faces that are asked about."""
        return self.fixation + (self.preview.duration + self.preview.blank if self.preview else 0)

    def row_of(self, ask: int) -> int:
        """Which of its rows takes the answer to the question in this place."""
        return sum(not each.column for each in self.asks[: ask + 1]) - 1

    @property
    def panels(self) -> tuple[tuple[Ask, ...], ...]:
        """The questions that share the screen, at each stage of the trial."""
        return tuple((ask,) for ask in self.asks) if self.in_turn else (self.asks,)

    def react(self, progress: Progress, press: Press) -> Progress:
        if len(progress.answers) == len(self.asks):
            return progress
        ask = self.asks[len(progress.answers)]
        if press.click != ask.by_mouse:
            return progress
        if press.key.startswith(INITIAL):
            return progress._replace(initial=press.key.removeprefix(INITIAL))
        for option in ask.options:
            if option.key == press.key or len(ask.options) == 1:  # with nothing to choose, any click goes on
                return Progress((*progress.answers, Answer(option, press.time)))
        return progress


INITIAL = "initial:"  # opens the key of an A-Z button

Step = Page | Countdown | Form | Trial


def runs(plan: Iterable[Row], *columns: str) -> Iterator[tuple[Any, list[Row]]]:
    """Neighbouring rows that agree in the columns."""
    for key, rows in groupby(plan, lambda row: tuple(row[column] for column in columns)):
        yield key, list(rows)


def with_breaks(trials: Sequence[Trial], every: int, text: str) -> Iterator[Step]:
    for done, trial in enumerate(trials):
        if done and every and done % every == 0:
            yield Page(text, "break")
        yield trial
