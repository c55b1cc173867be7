"""Similarity ratings, from the distances between faces."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ....analysis.face_space.pairs import density_difference
from ....analysis.stats.contrasts import Effects
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.similarity import SimilarityProtocol
from ..observer_model import Observers
from ..power_designs import Replicator
from ..responses import Intent, middling, positions, scale_points

MOVED_BY = ("similarity",)


def intend(person: Observers, protocol: SimilarityProtocol, plan: list[Row], faces: pd.Index) -> Intent:
    left, right = (positions(plan, side, faces) for side in ("left_face", "right_face"))
    raised = (person.shift("similarity", left) + person.shift("similarity", right)) / 2
    choice = person.compare(left, right, len(protocol.labels), raised)[0] - 1
    return Intent([scale_points(protocol.labels)] * len(plan), choice, middling(choice, len(protocol.labels)))


class PowerDesign(Replicator):
    measure = "mean similarity among the other group's faces less that among own-group faces"
    direction = -1

    def read(self, plans: Iterator[list[Row]]) -> None:
        self.left, self.right = np.triu_indices(len(self.faces), 1)
        pair = squareform(np.arange(len(self.left)))
        self.rated = np.zeros((self.people, len(self.left)), bool)
        for rated, rows in zip(self.rated, plans, strict=True):
            left, right = (positions(rows, side, self.faces.index) for side in ("left_face", "right_face"))
            rated[pair[left, right]] = True

    def run(self, observers: Observers) -> np.ndarray:
        left, right = (np.broadcast_to(side, self.rated.shape) for side in (self.left, self.right))
        return np.where(self.rated, observers.compare(left, right, len(self.protocol.labels)), np.nan)

    def effects(self, answers: np.ndarray) -> Effects:
        return density_difference(answers, self.other, self.own)
