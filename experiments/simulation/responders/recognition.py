"""Old/new answers, by unequal-variance signal detection."""

from functools import cached_property

import numpy as np
import pandas as pd

from ....protocols.tasks.declaration import Row
from ....protocols.tasks.recognition import RecognitionProtocol
from ..detection_design import DetectionDesign
from ..many_studies import ManyStudies
from ..observer_model import Observers
from ..responses import (
    Intent,
    attended,
    evidence_doubt,
    in_time,
    positions,
    scale_points,
    time_limit,
    time_limits,
)

MOVED_BY = ("d_prime", "criterion")
NEVER_LATE = 4  # SDs of the log of a response time. With as long as that to answer in, power draws no times


def intend(person: Observers, protocol: RecognitionProtocol, plan: list[Row], faces: pd.Index) -> Intent:
    evidence = person.evidence(
        positions(plan, "face", faces), np.array([[bool(r["studied"]) for r in plan]])
    )[0]
    studying = [row["phase"] == "study" or (row["phase"], row["block"]) == ("practice", 1) for row in plan]
    options = [() if study else scale_points(protocol.labels) for study in studying]
    return Intent(
        options,
        person.confidence(evidence, len(protocol.labels)) - 1,
        evidence_doubt(evidence),
        lambda rts: in_time(person, time_limits(protocol, plan), rts.reshape(-1, 1)),
    )


class PowerDesign(DetectionDesign):
    @cached_property
    def _limits(self) -> np.ndarray:
        return np.where(self.asked, self.grid(lambda row: time_limit(self.settings_of(row))), np.inf)

    def answered(self, observers: ManyStudies, face: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        answered = attended(observers, self._limits, evidence.shape)
        parameters, median = observers.parameters, observers.parameters.timing.median(self.protocol.task)
        slowest = parameters.timing.doubt / 2 - np.min(observers.shift("speed", face))
        slowest += NEVER_LATE * np.hypot(parameters.timing.sd, parameters.people.speed)
        if median * np.exp(slowest) > self._limits.min():
            answered &= observers.seconds(median, evidence_doubt(evidence), face) < self._limits
        return answered
