"""Similarity ratings of pairs of faces, as in 2004."""

from collections.abc import Iterator
from typing import Self

from pydantic import model_validator

from ...common.settings import Name, PositiveCount
from ..design import Presentation
from ..factors import Fixed, PerBlock, PerTrial
from .base import GroupedProtocol, KeyedProtocol, Labels, check_keys
from .declaration import PICTURE, SCALE, Column, Row, Scale, Task, rows_by_phase
from .method import (
    count_sentences,
    ever,
    key_sentences,
    picture_sentences,
    quoted,
    rest_sentences,
    scale_words,
    stated,
)


class SimilarityProtocol(GroupedProtocol, KeyedProtocol):
    share_among: PositiveCount
    test_image: PerTrial[Name] = "neutral"
    instructions: PerBlock[Presentation[str]]
    question: PerTrial[str]
    labels: Fixed[Labels]

    @property
    def images(self) -> set[str]:
        return {self.test_image}

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        check_keys(self.keys, self.labels)
        return self


def _method(protocol: SimilarityProtocol, plan: list[Row], faces: str) -> Iterator[str]:
    photographs = f" in {stated(protocol, 'test_image', str)} photographs"
    yield (
        f"Participants each rated {rows_by_phase(plan)['similarity']} pairs of {faces}"
        f"{photographs * ever(protocol, 'test_image', 'neutral')}, at their own pace, with order and sides "
        f"drawn anew for each person. The question was {stated(protocol, 'question', quoted)}, and the "
        f"answer {scale_words(protocol.labels)}."
    )
    yield from count_sentences(
        protocol,
        plan,
        faces_per_group="{} faces in each group".format,
        share_among="{} raters for the set".format,
    )
    yield f"There were {stated(protocol, 'blank')} between trials."
    yield from rest_sentences(protocol, "pairs")
    yield from picture_sentences(protocol)
    yield from key_sentences(protocol)


SIMILARITY = Task(
    name="similarity",
    protocol=SimilarityProtocol,
    columns={
        "left_face": Column("The ID of the face on the left."),
        "right_face": Column("The ID of the face on the right."),
        "left_group": Column("The group of the face on the left."),
        "right_group": Column("The group of the face on the right."),
        **PICTURE,
        **SCALE,
    },
    needs=("left_face", "right_face", "left_group", "right_group"),
    phases=("similarity", "test"),
    scale=Scale("number", points=7),
    method=_method,
    shipped_protocols={"similarity": {"faces_per_group": 2}},
    plan="facespace.experiments.tasks.similarity",
    responder="facespace.experiments.simulation.responders.similarity",
    analysis="facespace.analysis.face_space.similarity",
)
