"""What every protocol has, whatever its task."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from .settings import AboutGroup, Count, Distinct, Name, Names, PositiveCount, Settings

# One digit answers a scale, so it has nine points at most.
Labels = Annotated[tuple[str, ...], Field(min_length=2, max_length=9)]


class Texts(Settings):
    """The words that all tasks show."""

    go_on: str
    choose: str
    rest: str
    paused: str
    resumed: str
    finished: str


class Consent(Settings):
    text: str
    agree: str
    decline: str
    declined: str


class Practice(Settings):
    trials: PositiveCount
    before: str
    after: str


class QuestionnaireItem(Settings):
    """Answered by one of `labels`, or else by typing a number. `{group}` asks it for each face group."""

    id: Name
    text: AboutGroup
    labels: Labels | None = None


class Protocol(Settings):
    columns: ClassVar[tuple[str, ...]]  # what the task's rows add to the common columns

    task: str
    stimuli: Name
    sexes: Names
    sample: tuple[Count, ...] = (20,)
    excludes: Names = ()
    texts: Texts
    consent: Consent | None = None
    practice: Practice | None = None
    questionnaire: Annotated[tuple[QuestionnaireItem, ...], Distinct] = ()
    debrief: str | None = None

    @model_validator(mode="after")
    def _check_questionnaire(self) -> Self:
        for item in self.questionnaire:
            if ("{group}" in item.id) != ("{group}" in item.text):
                raise ValueError(
                    f"questionnaire item '{item.id}' needs {{group}} in both its id and its text"
                )
        return self

    def design(self, faces: Iterable[str]) -> str:
        """A fingerprint of counts, times, scales and faces, but not of wording, breaks or optional parts."""
        return "d" + sha256(repr([_design_of(self.model_dump()), sorted(faces)]).encode()).hexdigest()[:8]


_NOT_DESIGN = {*Protocol.model_fields, "break_every", "study_breaks", "block_instructions", "names"}
_DESIGN_WORDS = {"id", "pace", "training_expression", "test_expression"}


def _design_of(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return [(name, _design_of(value[name], name)) for name in sorted(value.keys() - _NOT_DESIGN)]
    if isinstance(value, tuple):
        return [_design_of(item) for item in value]
    return None if isinstance(value, str) and key not in _DESIGN_WORDS else value
