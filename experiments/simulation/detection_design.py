"""The power design of any task that is answered on a scale from certain yes to certain no."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ...analysis.factors.measures import Measure, detection
from ...analysis.power.advantages import Detections
from ...analysis.power.summaries import Scores
from ...analysis.recognition.comparisons import RATES
from ...protocols.tasks.declaration import Row
from .many_studies import ManyStudies
from .power_designs import Replicator


class DetectionDesign(Replicator):
    measure = "d′ for own-group faces less d′ for the other group's"
    setting = "faces_per_cell"
    fewest_faces = 2
    signal: ClassVar[str] = "studied"  # the column that marks the trials whose right answer is yes

    @property
    def unit(self) -> str:
        return "d′"

    @property
    def most_df(self) -> float:
        return max(1, len({*self.shown[0]}) - RATES)

    @classmethod
    def step(cls, protocol: Any) -> int:
        return 2 * super().step(protocol)  # half of each cell is signal

    @cached_property
    def signals(self) -> np.ndarray:
        return self.grid(self._is_signal)

    def _is_signal(self, row: Row) -> bool:
        return bool(row[self.signal])

    def run(self, observers: ManyStudies) -> np.ndarray:
        face = observers.in_each_study(self.shown[0])
        evidence = observers.evidence(face, self.signals)
        ratings = observers.confidence(evidence, len(self.protocol.labels)).astype(np.float32)
        ratings[~self.answered(observers, face, evidence)] = np.nan
        return ratings

    def answered(self, observers: ManyStudies, face: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        return np.ones(evidence.shape, bool)

    def measured(self, answers: np.ndarray) -> tuple[Measure, Mapping[str, np.ndarray]]:
        points = len(self.protocol.labels)
        said_old = np.where(np.isnan(answers), answers, answers <= points / 2)
        first = pd.DataFrame({"response": answers[0][self.asked], "said_old": said_old[0][self.asked]})
        measure = detection(first.assign(scale_max=points), self._correction)
        return measure, {"response": answers, "said_old": said_old, "studied": self.signals}

    def advantage(self, answers: np.ndarray, own: np.ndarray) -> Scores:
        points, own = len(self.protocol.labels), own[self.shown[0]]
        starts = np.flatnonzero(np.diff(self.shown[0], prepend=-1))
        starts = starts if len(starts) < len(own) else None
        return Detections(
            answers, points, self.signals, self.asked, own, self._correction, self.sizes, starts
        ).scores()

    @property
    def _correction(self) -> Any:
        return self.settings.analysis.recognition.rate_correction
