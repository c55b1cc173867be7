"""Similarity ratings, from the distances between faces."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ....analysis.factors.measures import Measure, Score, mean_of
from ....analysis.power.advantages import density_advantage
from ....analysis.power.summaries import Scores
from ....protocols.simulation_parameters import ObserverParameters
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.similarity import SimilarityProtocol
from ..many_studies import ManyStudies
from ..observer_model import Observers
from ..power_designs import Replicator, closer_together
from ..responses import Intent, middling, positions, scale_points

MOVED_BY = ("similarity",)


def _ratings(observers: Observers, left: np.ndarray, right: np.ndarray, points: int) -> np.ndarray:
    raised = (observers.shift("similarity", left) + observers.shift("similarity", right)) / 2
    return observers.compare(left, right, points, raised)


def intend(person: Observers, protocol: SimilarityProtocol, plan: list[Row], faces: pd.Index) -> Intent:
    left, right = (positions(plan, side, faces) for side in ("left_face", "right_face"))
    choice = _ratings(person, left, right, len(protocol.labels))[0] - 1
    return Intent([scale_points(protocol.labels)] * len(plan), choice, middling(choice, len(protocol.labels)))


class PowerDesign(Replicator):
    measure = "mean similarity among the other group's faces less that among own-group faces"
    direction = -1
    face_axes = 2

    @property
    def unit(self) -> str:
        return "mean similarity"

    @classmethod
    def step(cls, protocol: Any) -> int:
        return 1  # pairs are dealt to the levels, not faces

    def run(self, observers: ManyStudies) -> np.ndarray:
        left, right = map(observers.in_each_study, self.shown)
        return _ratings(observers, left, right, len(self.protocol.labels)).astype(np.float32)

    def measured(self, answers: np.ndarray) -> tuple[Measure, Mapping[str, np.ndarray]]:
        return Measure(self.unit, [Score(self.unit, mean_of("response"))]), {"response": answers}

    def advantage(self, answers: np.ndarray, own: np.ndarray) -> Scores:
        compared = self.own | self.other
        pairs = (compared.cumsum() - 1)[self.shown]
        return Scores.of(density_advantage(answers, self.asked, pairs, own[compared], self.sizes))

    def worsen(self, parameters: ObserverParameters, amount: float) -> dict[str, Any]:
        return closer_together(parameters, amount)
