"""Same/different answers, by signal detection."""

from functools import cached_property

import numpy as np
import pandas as pd

from ....analysis.recognition.comparisons import RATES
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.matching import MatchingProtocol
from ..detection_design import DetectionDesign
from ..many_studies import ManyStudies
from ..observer_model import Observers
from ..responses import Intent, evidence_doubt, positions, scale_points
from .lineups import LineupDesign

MOVED_BY = ("d_prime", "criterion")


def intend(person: Observers, protocol: MatchingProtocol, plan: list[Row], faces: pd.Index) -> Intent:
    same = np.array([[bool(row.get("same")) for row in plan]])
    evidence = person.evidence(positions(plan, "face", faces), same)[0]
    options = [scale_points(protocol.labels) if "same" in row else () for row in plan]
    return Intent(options, person.confidence(evidence, len(protocol.labels)) - 1, evidence_doubt(evidence))


class PowerDesign(LineupDesign, DetectionDesign):
    signal = "same"
    rates = RATES

    @cached_property
    def _first_faces(self) -> np.ndarray:
        return self.grid(lambda row: self.position[row["pictures"][0][0]])

    def scored(self, rows: list[Row]) -> list[Row]:
        """In one order for everybody, so that a column is one pair."""
        return sorted(super().scored(rows), key=lambda row: row["shown_faces"])

    def run(self, observers: ManyStudies) -> np.ndarray:
        evidence = observers.evidence(observers.in_each_study(self._first_faces), self.signals)
        return observers.confidence(evidence, len(self.protocol.labels)).astype(np.float32)
