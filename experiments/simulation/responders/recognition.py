"""Old/new answers, by unequal-variance signal detection."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....analysis.recognition.answers import D_PRIME, Answers
from ....analysis.stats.contrasts import Effects
from ....protocols.simulation_parameters import ObserverParameters
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.recognition import RecognitionProtocol
from ..observer_model import Observers
from ..power_designs import Replicator, Sample
from ..responses import Intent, in_time, positions, scale_points

MOVED_BY = ("d_prime", "criterion")


def evidence_doubt(evidence: np.ndarray) -> np.ndarray:
    return np.exp(-np.abs(evidence))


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
        lambda rts: in_time(person, protocol, rts.reshape(-1, 1)),
    )


class PowerDesign(Replicator):
    measure = "d′ for own-group faces less d′ for the other group's"
    setting = "faces_per_cell"
    face_axes = 1
    fewest_faces = step = 2  # half of each cell is studied

    def read(self, plans: Iterator[list[Row]]) -> None:
        self.studied = np.zeros((self.people, len(self.faces)), bool)
        for studied, rows in zip(self.studied, plans, strict=True):
            studied[positions(rows, "face", self.faces.index)[0]] = [row["studied"] for row in rows]

    def run(self, observers: Observers) -> np.ndarray:
        evidence = observers.evidence(self._all_faces(), self.studied)
        rts = observers.seconds(
            observers.parameters.timing.median(self.protocol.task), evidence_doubt(evidence)
        )
        answered = in_time(observers, self.protocol, rts[..., None])[..., 0]
        return np.where(answered, observers.confidence(evidence, len(self.protocol.labels)), np.nan)

    def effects(self, answers: np.ndarray) -> Effects:
        return self._grid(answers).effects(D_PRIME)

    def samples(self, answers: np.ndarray, sizes: Sequence[int]) -> list[Sample]:
        grid = self._grid(answers)
        scores, advantages = grid.scores(grid.rated), grid.d_primes @ [1, -1]

        def leading(size: int) -> Iterator[Effects]:
            return (grid.measured(score, size).effects for score in scores)

        return [Sample(advantages[:size], leading(size)) for size in sizes]

    def _grid(self, ratings: np.ndarray) -> Answers:
        faces, points = self.own | self.other, len(self.protocol.labels)
        ratings, studied = ratings[:, faces], self.studied[:, faces]
        side = np.sign((points + 1) / 2 - ratings)
        said_old = np.where(side == 0, np.nan, (side + 1) / 2)
        correction, shown = self.settings.analysis.recognition.rate_correction, np.full(ratings.shape, True)
        return Answers(said_old, ratings, points, studied, shown, self.own[faces], correction)

    def worsen(self, parameters: ObserverParameters, amount: float) -> dict[str, Any]:
        mean = parameters.own.d_prime.mean - amount
        return {"d_prime": parameters.other.d_prime.model_copy(update={"mean": mean})}
