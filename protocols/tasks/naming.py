"""Learning names for faces, as in 2004."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from ...common.settings import Count, Name, Names, PositiveSeconds, Seconds, Settings, placeholder
from ..design import Presentation
from ..factors import PerTrial
from .base import GroupedProtocol
from .declaration import CORRECT, FACE, PICTURE, Column, Row, Scale, Task, rows_by_phase
from .method import count_sentences, picture_sentences, quoted, rest_sentences, stated

TRAINING = ("training_1", "training_2", "training_3")


class NamingPhase(Settings):
    cycles: Count
    instructions: Presentation[str]


class NamingProtocol(GroupedProtocol):
    set_size: Annotated[int, Field(ge=2, le=12)]
    study_minimum: PerTrial[Seconds]
    feedback_duration: PerTrial[PositiveSeconds]
    study_image: PerTrial[Name]
    test_image: PerTrial[Name]
    training_1: NamingPhase
    training_2: NamingPhase
    training_3: NamingPhase
    test: NamingPhase
    study_prompt: Presentation[str]
    question: str
    right: Presentation[Annotated[str, placeholder("name")]]
    wrong: Presentation[Annotated[str, placeholder("name")]]
    names: Presentation[Names]

    @property
    def images(self) -> set[str]:
        return {self.study_image, self.test_image}

    @model_validator(mode="before")
    @classmethod
    def _read_format_1(cls, given: Any) -> Any:
        """Stored protocols and sessions have other names for the two photographs."""
        names = {"training_expression": "study_image", "test_expression": "test_image"}
        renamed = {new: given[old] for old, new in names.items() if old in given}
        return renamed | {key: value for key, value in given.items() if key not in names}

    @field_validator("blocked")
    @classmethod
    def _check_mixed(cls, blocked: tuple[str, ...]) -> tuple[str, ...]:
        if blocked:
            raise ValueError("all names are learned together, so no factor of this task can be blocked")
        return blocked

    @field_validator("test")
    @classmethod
    def _check_test(cls, phase: NamingPhase) -> NamingPhase:
        if not phase.cycles:
            raise ValueError("the test needs at least 1 cycle")
        return phase


def _method(protocol: NamingProtocol, plan: list[Row], faces: str) -> Iterator[str]:
    rows, count = rows_by_phase(plan), len({row["face"] for row in plan if row["phase"] == "test"})
    training = ", ".join(str(rows[phase]) for phase in TRAINING)
    yield (
        f"Participants learned randomly dealt names for {count} {faces} from "
        f"{stated(protocol, 'study_image', str)} photographs, in three phases with feedback ({training} "
        f"trials), and then named the {stated(protocol, 'test_image', str)} photographs in {rows['test']} "
        f"trials without feedback. The question was {stated(protocol, 'question', quoted)}, and the answer "
        "a click on a name."
    )
    yield from count_sentences(
        protocol,
        plan,
        faces_per_group="{} faces in each group".format,
        **{phase: f"{{.cycles}} cycles in {phase.replace('_', ' phase ')}".format for phase in TRAINING},
        test="{.cycles} cycles in the test".format,
    )
    yield (
        f"The set size in the first two phases was {stated(protocol, 'set_size', str)}. A face stayed with "
        f"its name for at least {stated(protocol, 'study_minimum')}, feedback lasted "
        f"{stated(protocol, 'feedback_duration')}, and there were {stated(protocol, 'blank')} between trials."
    )
    yield from rest_sentences(protocol, "trials in the last two phases")
    yield from picture_sentences(protocol)


NAMING = Task(
    name="naming",
    protocol=NamingProtocol,
    columns={
        **FACE,
        **PICTURE,
        "cycle": Column("The pass through the set of faces, from 1.", "number"),
        "name": Column("The name that this person learned for the face."),
        "chosen_face": Column("The face that the clicked name belongs to."),
        **CORRECT,
    },
    needs=("face", "face_group"),
    phases=("test", *TRAINING),
    learning_phases=TRAINING,
    scale=Scale("name"),
    chance=lambda faces: 1 / faces,
    repeats_faces="always",
    joined_with="similarity",
    method=_method,
    shipped_protocols={
        "naming": {"faces_per_group": 1, "study_minimum": 1, "feedback_duration": 0.5}
        | {f"{phase}.cycles": 1 for phase in (*TRAINING, "test")}
    },
    plan="facespace.experiments.tasks.naming",
    responder="facespace.experiments.simulation.responders.naming",
    analysis="facespace.analysis.face_space.naming",
)
