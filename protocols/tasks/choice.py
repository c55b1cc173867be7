"""Forced choice: study some faces, then pick each out from among others."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...common.errors import joined
from ...common.settings import Seconds, mistake_at
from ..design import Presentation
from ..factors import Fixed
from .base import Keys, Labels
from .declaration import CORRECT, Column, Row, Scale, Task
from .lineups import (
    LINEUP_COLUMNS,
    MOST_FACES,
    LineupProtocol,
    exposure,
    list_sentences,
    per_cell,
    showing_sentences,
)
from .method import ever, order_words, quoted, scale_words, stated


class ChoiceProtocol(LineupProtocol):
    alternatives: Annotated[int, Field(ge=2, le=MOST_FACES)] = 2
    retention: Seconds = 0
    retention_text: Presentation[str] = "Please rest. The memory test will start when the time is up."
    keys: Keys = ()
    confidence: Fixed[Labels | None] = None  # from the least sure
    confidence_question: str = "How sure are you?"

    @property
    def lineup_size(self) -> int:
        return self.alternatives

    @property
    def planned_delay(self) -> float:
        return self.retention

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.keys and not self.trial_list and len(self.keys) != self.alternatives:
            raise mistake_at(
                ("keys",),
                f"keys lists {len(self.keys)} keys for {self.alternatives} alternatives. Give one for each",
            )
        return self


def _method(protocol: ChoiceProtocol, plan: list[Row], faces: str) -> Iterator[str]:
    if protocol.trial_list:
        yield from list_sentences(protocol, plan)
        counts = sorted({row["alternatives"] for row in plan if row["phase"] == "test"})
        yield f"Each trial had one target among {joined([*map(str, counts)], 'or')} faces."
    else:
        targets = per_cell(protocol, lambda each: (each.faces_per_cell or 0) // each.lineup_size)
        yield (
            f"Participants studied {faces} ({targets}), for {stated(protocol, 'study_duration')} each with "
            f"{stated(protocol, 'study_blank')} between. They then picked each out of "
            f"{stated(protocol, 'alternatives', str)} faces, which were shown {exposure(protocol)}. The "
            f"photograph was {stated(protocol, 'study_image', str)} at study, and "
            f"{stated(protocol, 'test_image', str)} at test. The foils were new faces of the target's group "
            "and sex. The faces of a lineup took turns as its target across participants, and the target's "
            "place was balanced within each participant."
        )
        yield f"Trials came in random order, {order_words(protocol)}."
    if ever(protocol, "retention", 0):
        yield f"The test began after a timed break of {stated(protocol, 'retention')}."
    yield from showing_sentences(protocol, "Studied faces")
    by = stated(protocol, "answer_by", {"keys": "a key", "clicks": "a click"}.__getitem__)
    yield f"The question was {stated(protocol, 'question', quoted)}, and was answered with {by}."
    if protocol.confidence:
        yield (
            f"After each choice came the question {stated(protocol, 'confidence_question', quoted)}, and the "
            f"answer was {scale_words(protocol.confidence)}."
        )


CHOICE = Task(
    name="choice",
    protocol=ChoiceProtocol,
    columns={
        **LINEUP_COLUMNS,
        "alternatives": Column("The number of faces to choose among.", "number"),
        "target_place": Column("The target's place, from 1 at the top left.", "number"),
        "chosen_face": Column("The face that was chosen, or that the clicked name belongs to."),
        **CORRECT,
        "confidence": Column("How sure the person was of the choice, from 1 for the least.", "number"),
        "confidence_rt": Column("Seconds from the choice to the answer about confidence."),
    },
    needs=("face_group",),
    phases=("test", "study"),
    unasked_phases=("study",),
    learning_phases=("study",),
    scale=Scale("choice"),
    chance=lambda alternatives: 1 / alternatives,
    repeats_faces="always",  # in a standard test
    seed_is_design=True,  # it makes the lineups
    method=_method,
    plan="facespace.experiments.tasks.choice",
    responder="facespace.experiments.simulation.responders.choice",
    analysis="facespace.analysis.decisions.choice",
)
