"""Ratings, from each face's attributes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ....analysis.factors.measures import Measure, Score, mean_of
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.rating import RatingProtocol
from ..many_studies import ManyStudies
from ..observer_model import Observers
from ..power_designs import Replicator
from ..responses import Intent, in_time, middling, positions, time_limits


def intend(person: Observers, protocol: RatingProtocol, plan: list[Row], faces: pd.Index) -> Intent:
    face, asked = positions(plan, "face", faces), np.array([row["question"] for row in plan])
    choice, doubt = np.zeros(len(plan), int), np.zeros(len(plan))
    for question in protocol.questions:
        rows, points = asked == question.id, len(question.labels)
        steps = person.on(rows).rate(face[:, rows], question.id, points)[0]
        choice[rows], doubt[rows] = np.argsort(question.responses)[steps], middling(steps, points)
    options = {question.id: question.responses for question in protocol.questions}
    return Intent(
        [options[question] for question in asked],
        choice,
        doubt,
        lambda rts: in_time(
            person, time_limits(protocol, plan[:: len(options)]), rts.reshape(-1, len(options))
        ),
    )


class PowerDesign(Replicator):
    """For the effects of factors on the first question."""

    measure = ""
    setting = "faces_per_cell"

    @property
    def unit(self) -> str:
        return f"mean {self.protocol.questions[0].id}"

    @classmethod
    def step(cls, protocol: Any) -> int:
        return protocol.share_among * super().step(protocol)

    def scored(self, rows: list[Row]) -> list[Row]:
        return [row for row in super().scored(rows) if row["question"] == self.protocol.questions[0].id]

    def run(self, observers: ManyStudies) -> np.ndarray:
        question = self.protocol.questions[0]
        steps = observers.rate(observers.in_each_study(self.shown[0]), question.id, len(question.labels))
        return steps.astype(np.float32)

    def measured(self, answers: np.ndarray) -> tuple[Measure, Mapping[str, np.ndarray]]:
        return Measure(self.unit, [Score(self.unit, mean_of("response"))]), {"response": answers}
