"""Old/new recognition, as in Experiment 1 of 1994."""

from collections.abc import Iterator
from typing import Self

from pydantic import field_validator, model_validator

from ...common.settings import Count, Name, PositiveCount, PositiveSeconds, Seconds
from ..design import Presentation
from ..factors import Fixed, PerBlock, PerTrial
from .base import Degrees, Labels, PacedProtocol, check_keys
from .declaration import BLOCK_ORDER, FACE, PICTURE, SCALE, Column, Row, Scale, Task, rows_by_phase
from .method import ever, key_sentences, pace_sentences, quoted, scale_words, stated, turned


class RecognitionProtocol(PacedProtocol):
    list_pairs: PositiveCount
    study_image: PerTrial[Name] = "neutral"
    study_rotation: PerTrial[Degrees | None] = None  # where it is not that of the test
    study_duration: PerTrial[PositiveSeconds]
    study_blank: PerTrial[Seconds]
    study_breaks: Presentation[Count]
    retention: Seconds
    study_instructions: PerBlock[Presentation[str]]
    retention_text: Presentation[str]
    test_instructions: PerBlock[Presentation[str]]
    question: PerTrial[str]
    labels: Fixed[Labels]

    @property
    def images(self) -> set[str]:
        return {self.study_image, self.test_image}

    @property
    def planned_delay(self) -> float:
        return self.retention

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

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        check_keys(self.keys, self.labels)
        return self


def _method(protocol: RecognitionProtocol, plan: list[Row], faces: str) -> Iterator[str]:
    rows = rows_by_phase(plan)
    count = stated(
        protocol, "faces_per_cell", lambda n: str(rows["study"] * n // protocol.at(plan[0]).faces_per_cell)
    )
    yield (
        f"Participants studied {count} {faces} in random order, for {stated(protocol, 'study_duration')} "
        f"each with {stated(protocol, 'study_blank')} between. Study lists came in complementary pairs."
    )
    if ever(protocol, "study_breaks", 0):
        rests = stated(protocol, "study_breaks", lambda count: f"{count} rest{'s' * (count != 1)}")
        yield f"The study list had {rests}."
    if ever(protocol, "retention", 0):
        yield f"A timed break of {stated(protocol, 'retention')} followed."
    yield (
        f"In the test they judged the studied faces and as many new ones. The question was "
        f"{stated(protocol, 'question', quoted)}, and the answer {scale_words(protocol.labels)}."
    )
    if ever(protocol, "study_image", "neutral") or ever(protocol, "test_image", "neutral"):
        yield (
            f"The photograph was {stated(protocol, 'study_image', str)} at study, and "
            f"{stated(protocol, 'test_image', str)} at test."
        )
    yield from key_sentences(protocol)
    yield from pace_sentences(protocol)
    if ever(protocol, "study_rotation", None):
        at_study = stated(
            protocol, "study_rotation", lambda angle: "as at test" if angle is None else turned(angle)
        )
        yield f"At study, however, faces were shown {at_study}."


RECOGNITION = Task(
    name="recognition",
    protocol=RecognitionProtocol,
    columns={
        **FACE,
        **PICTURE,
        "studied": Column("1 if the face is in this person's study list, else 0.", "yes/no"),
        "study_image": Column("Which photograph of the face is shown at study, to those who study it."),
        "list": Column("The study list. Lists 1 and 2 are complementary, as are 3 and 4, and so on."),
        **BLOCK_ORDER,
        **SCALE,
    },
    needs=("face_group",),
    phases=("test", "study"),
    unasked_phases=("study",),
    learning_phases=("study",),
    scale=Scale("old/new", points=6),
    chance=lambda faces: 0.5,
    repeats_faces="never",
    seed_is_design=True,  # it makes the study lists
    method=_method,
    shipped_protocols={
        "recognition": {"faces_per_cell": 2, "study_duration": 2, "study_blank": 0.5, "study_breaks": 0}
        | {"retention": 3, "duration": 2, "blank": 1.5}
    },
    plan="facespace.experiments.tasks.recognition",
    responder="facespace.experiments.simulation.responders.recognition",
    analysis="facespace.analysis.recognition.stages",
)
