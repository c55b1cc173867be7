"""Ratings, from each face's attributes."""

import numpy as np
import pandas as pd

from ....protocols.tasks.declaration import Row
from ....protocols.tasks.rating import RatingProtocol
from ..observer_model import Observers
from ..responses import Intent, in_time, middling, positions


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
        lambda rts: in_time(person, protocol, rts.reshape(-1, len(options))),
    )
