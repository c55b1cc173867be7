"""What every protocol has, whatever its task."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from .settings import Count, Distinct, Name, Names, PositiveCount, Settings

# One digit answers a scale, so it has nine points at most.
Labels = Annotated[tuple[str, ...], Field(min_length=2, max_length=9)]


class Texts(Settings):
    """The words that all tasks show."""

    go_on: str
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
    text: str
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
