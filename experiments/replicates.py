"""A whole study as arrays, to be run again and again on new faces and new people."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ..analysis.identification import naming_advantage
from ..analysis.inference import Effects
from ..analysis.signal_detection import advantage
from ..analysis.similarity import density_difference
from ..data.columns import Row
from ..protocols.errors import FacespaceError
from ..protocols.observer import ObserverParameters
from ..protocols.seeds import stream
from ..protocols.study import StudySettings
from ..protocols.tasks import NamingProtocol
from ..stimuli import labels
from .design import Assignment
from .observer import Observers
from .population import Population
from .responders import evidence_doubt, in_time, looks_before, positions
from .tasks import expected_seconds, plan, script

MOST_VALUES = 20_000_000  # in one array of a replicate


class Replicator(ABC):
    """The protocol's own plans for `people` of one observer group, on faces that have no images.

    The own group is compared with one other: the model treats all the others alike.
    """

    measure: ClassVar[str]  # the effect in words; the papers predict that it is positive
    setting: ClassVar[str] = "faces_per_group"
    face_axes: ClassVar[int] = 2  # of the largest array, besides that of people
    pools_people: ClassVar[bool] = False  # whether a person's effects depend on who else took part

    def __init__(self, protocol: Any, settings: StudySettings, own_group: str, people: int) -> None:
        self.protocol, self.settings, self.own_group, self.people = protocol, settings, own_group, people
        groups = settings.face_groups
        pool = self._stand_ins()
        self.seconds = expected_seconds(script(protocol, self._plan(pool, 0), own_group, groups))
        self.faces = pool.loc[~pool["spare"]]
        self.own = (self.faces["group"] == own_group).to_numpy()
        self.other = (self.faces["group"] == next(name for name in groups if name != own_group)).to_numpy()
        self.read(self._plan(self.faces, slot, practice=None) for slot in range(people))

    def _plan(self, faces: pd.DataFrame, slot: int, **changes: object) -> list[Row]:
        if isinstance(self.protocol, NamingProtocol):  # a design may have more faces than the list has names
            changes["names"] = tuple(faces.index)
        groups, seed = self.settings.face_groups, self.settings.seed
        assignment = Assignment(groups, seed, slot, stream(seed, "power", slot))
        return plan(self.protocol.model_copy(update=changes), faces, assignment)

    def _stand_ins(self) -> pd.DataFrame:
        """The faces that the protocol needs, and spare ones for its practice."""
        protocol, count = self.protocol, getattr(self.protocol, self.setting)
        sexes = [labels.sex(sex) for sex in protocol.sexes] or [""]
        sexes = sexes if self.setting == "faces_per_cell" else sexes[:1]
        groups = self.settings.face_groups
        if self.people * (count * len(sexes) * len(groups)) ** self.face_axes > MOST_VALUES:
            raise FacespaceError(
                f"{self.people} participants with {self.setting} {count} are too many to simulate. "
                "Lower --participants or --faces."
            )
        kinds = [(False, False)] * count + [(True, False)] * getattr(protocol, "averages", 0)
        kinds += [(False, True)] * (protocol.practice.trials + 1 if protocol.practice else 0)
        rows = [(group, sex, *kind) for group in groups for sex in sexes for kind in kinds]
        return pd.DataFrame(rows, columns=["group", "sex", "average", "spare"]).rename(index=str)

    def replicate(
        self, parameters: ObserverParameters, sizes: Sequence[int], rng: np.random.Generator
    ) -> list[Effects]:
        """One study, on new faces: the effects among its first n people, for each n in `sizes`."""
        population = Population.draw(self.faces, parameters, "default", rng)
        answers = self.run(population.observers(self.people, self.own_group, rng))
        if self.pools_people:
            return [self.effects(answers[:size]) for size in sizes]
        everyone = self.effects(answers)
        return [Effects(everyone.values[:size], everyone.deviations[:size]) for size in sizes]

    @abstractmethod
    def read(self, plans: Iterator[list[Row]]) -> None:
        """Keep what the plans ask, as arrays."""

    @abstractmethod
    def run(self, observers: Observers) -> np.ndarray:
        """Everyone's answers, a row a person."""

    @abstractmethod
    def effects(self, answers: np.ndarray) -> Effects:
        """What `analyze` would test."""

    def worsen(self, parameters: ObserverParameters, amount: float) -> dict[str, Any]:
        """The setting that gives other-group faces a disadvantage, from none at 0."""
        return {"distance": parameters.own.distance * np.exp(-amount)}

    def _all_faces(self) -> np.ndarray:
        return np.tile(np.arange(len(self.faces)), (self.people, 1))


class Recognition(Replicator):
    measure = "d′ for own-group faces less d′ for the other group's"
    setting = "faces_per_cell"
    face_axes = 1

    def read(self, plans: Iterator[list[Row]]) -> None:
        self.studied = np.zeros((self.people, len(self.faces)), bool)
        for studied, rows in zip(self.studied, plans, strict=True):
            studied[positions(rows, "face", self.faces.index)[0]] = [row["studied"] for row in rows]

    def run(self, observers: Observers) -> np.ndarray:
        evidence = observers.evidence(self._all_faces(), self.studied)
        rts = observers.seconds(observers.parameters.timing.recognition, evidence_doubt(evidence))
        return np.where(in_time(observers, self.protocol, rts[..., None])[..., 0], evidence > 0, np.nan)

    def effects(self, answers: np.ndarray) -> Effects:
        faces, correction = self.own | self.other, self.settings.analysis.recognition.rate_correction
        return advantage("d_prime", answers[:, faces], self.studied[:, faces], self.own[faces], correction)

    def worsen(self, parameters: ObserverParameters, amount: float) -> dict[str, Any]:
        mean = parameters.own.d_prime.mean - amount
        return {"d_prime": parameters.other.d_prime.model_copy(update={"mean": mean})}


class Similarity(Replicator):
    measure = "mean similarity among the other group's faces less that among own-group faces"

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


class Naming(Replicator):
    measure = "the share of own-group faces named rightly less that of the other group's"
    pools_people = True

    def read(self, plans: Iterator[list[Row]]) -> None:
        self.looks = looks_before(next(plans))[-1]  # the same for every face, by the time of the test

    def run(self, observers: Observers) -> np.ndarray:
        face = self._all_faces()
        chances = observers.name(face, np.full(face.shape, self.looks), np.array(True))
        return observers.rng.multinomial(self.protocol.test.cycles, chances)

    def effects(self, answers: np.ndarray) -> Effects:
        return naming_advantage(answers, self.own, self.other)


REPLICATORS: dict[str, type[Replicator]] = {
    "recognition": Recognition,
    "similarity": Similarity,
    "naming": Naming,
}
