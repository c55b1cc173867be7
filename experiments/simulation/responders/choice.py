"""Forced choice: the face that feels most familiar is picked."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from ....analysis.decisions.choice import ACCURACY, RATES
from ....analysis.factors.measures import Measure
from ....protocols.tasks.choice import ChoiceProtocol
from ....protocols.tasks.declaration import Row
from ..many_studies import ManyStudies
from ..observer_model import Observers
from ..responses import Intent, scale_points
from .lineups import LineupDesign

MOVED_BY = ("d_prime",)


def familiarity(observers: Observers, faces: np.ndarray, is_target: np.ndarray) -> np.ndarray:
    """People x trials x alternatives. Targets vary as much as foils, so a choice's d' is the stated one."""
    spread = np.where(is_target, observers.parameters.recognition.old_sd, 1)
    return observers.evidence(faces, is_target) / spread


def intend(person: Observers, protocol: ChoiceProtocol, plan: list[Row], faces: pd.Index) -> Intent:
    offered = np.array([row.get("alternatives", 0) for row in plan])
    places = np.arange(offered.max())
    shown = [row["pictures"][place % len(row["pictures"])][0] for row in plan for place in places]
    is_target = np.array([[row.get("target_place")] for row in plan]) == places + 1
    positions = faces.get_indexer(pd.Index(shown)).reshape(1, len(plan), -1)
    felt = familiarity(person, positions, is_target[None])[0]
    felt = np.where(places < np.maximum(offered, 2)[:, None], felt, -np.inf)
    choice, lead = felt.argmax(axis=1), np.diff(np.sort(felt)[:, -2:])[:, 0]
    options: list[tuple] = [tuple(range(1, count + 1)) for count in offered]
    if labels := protocol.confidence:
        steps = np.linspace(0, person.parameters.recognition.confidence_range, len(labels) + 1)[1:-1]
        choice = choice * len(labels) + np.searchsorted(steps, lead)
        options = [tuple(product(each, scale_points(labels))) for each in options]
    return Intent(options, choice, np.exp(-lead))


class PowerDesign(LineupDesign):
    measure = "the share of right choices with own-group faces less that with the other group's"
    rates = RATES

    @property
    def unit(self) -> str:
        return "the share of right choices"

    @cached_property
    def _alternatives(self) -> np.ndarray:
        return self.grid(lambda row: row["alternatives"])

    @cached_property
    def _lineups(self) -> np.ndarray:
        """People x trials x alternatives, with the target first, and -1 where a lineup has run out."""

        def positions(row: Row) -> list[int]:
            faces = [self.position[face] for face, _, _ in row["pictures"]]
            faces.insert(0, faces.pop(row["target_place"] - 1))
            return faces + [-1] * (self._alternatives.max() - len(faces))

        return self.grid(positions)

    def run(self, observers: ManyStudies) -> np.ndarray:
        faces, is_target = (
            observers.in_each_study(self._lineups.clip(0)),
            np.arange(self._alternatives.max()) == 0,
        )
        felt = np.where(self._lineups < 0, -np.inf, familiarity(observers, faces, is_target))
        return (felt.argmax(axis=-1) == 0).astype(np.float32)

    def measured(self, answers: np.ndarray) -> tuple[Measure, Mapping[str, np.ndarray]]:
        return ACCURACY, {"correct": answers, "alternatives": self._alternatives}
