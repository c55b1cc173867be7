"""A whole study as arrays, to be run again and again on new faces and new people."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ...analysis.factors.measures import Measure
from ...analysis.power.summaries import Arrangement, Score, Scores
from ...analysis.stats.contrasts import FEWEST_FACES
from ...analysis.stats.factorial import Summary
from ...common.errors import FacespaceError
from ...common.seeds import stream
from ...data.columns import SHOWN_FACES
from ...protocols.factors import cells
from ...protocols.simulation_parameters import ObserverParameters
from ...protocols.study import StudySettings
from ...protocols.tasks import task_named
from ...protocols.tasks.declaration import Row
from ...stimuli import labels
from ...stimuli.manifest import identities
from ..tasks import conditions, expected_seconds, plan, script
from ..tasks.counterbalancing import Assignment
from .latent_faces import LatentFaces
from .many_studies import ManyStudies
from .observer_model import Levels
from .power_tests import Participants, PlannedSession

MOST_VALUES = 20_000_000  # in one array of a study
BATCH_TRIALS = 600_000  # simulated together: fewer cost time in Python, and more fall out of the cache


class Replicator(ABC):
    """The protocol's own plans for people of each observer group, on faces that have no images.

    The own group is compared with one other: the model treats all the others alike. Scored trials on their
    faces are laid out as people x trials, so that a column has the same faces for everyone.
    """

    measure: ClassVar[str]  # the own-group advantage in words, or blank if the task predicts none
    setting: ClassVar[str] = "faces_per_group"
    fewest_faces: ClassVar[int] = FEWEST_FACES  # the least value of `setting`
    direction: ClassVar[int] = 1  # -1 where the advantage is other-group less own-group
    face_axes: ClassVar[int] = 1  # of the largest array, besides that of people

    def __init__(
        self,
        sessions: Sequence[PlannedSession],
        settings: StudySettings,
        who: Participants,
        sizes: Sequence[int],
    ) -> None:
        self.sessions, self.settings, self.who, self.sizes = sessions, settings, who, sizes
        self.protocol: Any = sessions[0].protocol
        self.people, groups = sizes[-1], settings.face_groups
        pools = self._stand_ins()
        first = self._plans(pools, 0)
        self.seconds = sum(expected_seconds(script(*each, who.faces[0], groups)) for each in first)
        pools = [pool.loc[~pool["spare"]] for pool in pools]
        self.faces = pd.concat(pools)
        self._kinds = self.faces[["group", "average"]].astype({"group": "category"}).reset_index(drop=True)
        self.own, self.other = (self.faces["group"].to_numpy() == group for group in who.faces)
        slots = range(min(self.people, len(pools) * conditions(self.protocol, groups)))
        self._lay_out([self._rows(self._plans(pools, slot, practice=None)) for slot in slots])

    # What a task's design says for itself.

    @abstractmethod
    def run(self, observers: ManyStudies) -> np.ndarray:
        """Everyone's answers, as studies x people x trials, with NaN for none."""

    @abstractmethod
    def measured(self, answers: np.ndarray) -> tuple[Measure, Mapping[str, np.ndarray]]:
        """What the analysis measures in a cell, and the columns that it reads."""

    @property
    @abstractmethod
    def unit(self) -> str:
        """What a factor changes, in words."""

    @property
    def most_df(self) -> float:
        """Of the test of the own-group advantage."""
        return np.inf

    @classmethod
    def step(cls, protocol: Any) -> int:
        """`setting` is a multiple of this."""
        return len(cells(protocol.within))

    def changes(self, faces: pd.DataFrame) -> dict[str, Any]:
        """The settings that must change for a plan of these faces."""
        return {}

    def scored(self, rows: list[Row]) -> list[Row]:
        """Of all of one person's rows."""
        phase = task_named(self.protocol.task).phases[0]
        return [row for row in rows if row["phase"] == phase]

    def advantage(self, answers: np.ndarray, own: np.ndarray) -> Scores:
        """For the faces marked `own` less the rest. By default it is tested as a factor would be."""
        cell = np.where(self.asked, own[self.shown[0]], -1)
        quoted, leading = self._scores(answers, cell, np.zeros(self.people, int))
        own_less_other = np.array([[-1.0, 1]])
        contrasts = [_contrasted(score, own_less_other) for score in leading]
        return Scores(contrasts[leading.index(quoted)], contrasts)

    def worsen(self, parameters: ObserverParameters, amount: float) -> dict[str, Any]:
        """The setting that gives other-group faces a disadvantage, from none at 0."""
        mean = parameters.own.d_prime.mean - amount
        return {"d_prime": parameters.other.d_prime.model_copy(update={"mean": mean})}

    def levelled(self) -> Self:
        """The design in which to count false positives, where its own settings would make levels differ."""
        return self

    # What it can build on.

    def grid(self, value: Callable[[Row], Any]) -> np.ndarray:
        """People x trials, and any axes that `value` gives. It is 0 where someone does not have a trial."""
        found = [np.array([value(row) for row in rows.values()]) for rows in self._round]
        grid = np.zeros((len(found), self.shown.shape[1], *found[0].shape[1:]), np.result_type(*found))
        for values, rows, line in zip(found, self._round, grid, strict=True):
            line[list(rows)] = values
        return grid[np.arange(self.people) % len(grid)]

    def settings_of(self, row: Row) -> Any:
        """The protocol that a row belongs to, at its levels."""
        return self.sessions[row["session"]].protocol.at(row)

    @cached_property
    def position(self) -> dict[str, int]:
        """Of each face in `faces`."""
        return {face: place for place, face in enumerate(self.faces.index)}

    # What power asks of it.

    @property
    def batch(self) -> int:
        """How many studies are simulated together."""
        width = max(self.shown.shape[1] * len(cells(self.who.within)), len(self.faces) ** self.face_axes // 4)
        return max(1, min(BATCH_TRIALS // (self.people * width), 250))

    def replicate(
        self, parameters: ObserverParameters, studies: int, rng: np.random.Generator
    ) -> list[np.ndarray]:
        """Each observer group's answers in so many studies, each with new faces and new people."""
        faces = self._kinds.take(np.tile(np.arange(len(self.faces)), studies))
        latent, answers = LatentFaces.draw(faces, parameters, "default", rng), []
        for name, own in self.who.observer_groups.items():
            levels = Levels([cell | {"observer_group": name} for cell in self._cells], self._place)
            found = self.run(
                ManyStudies.of(latent.observers(studies * self.people, own, rng), studies, levels)
            )
            answers.append(found if self.asked.all() else np.where(self.asked, found, np.float32("nan")))
        return answers

    def by_cell(self, answers: np.ndarray, own: np.ndarray) -> Scores:
        """In the cells of the within factors x (other, own), for each cell of the between factors."""
        within, between = (self._numbered(factors) for factors in (self.who.within, self.who.between))
        cell = np.where(self.asked, 2 * within + own[self.shown[0]], -1)
        return self._scores(answers, cell, between[np.arange(self.people), self.asked.argmax(axis=1)])

    def _scores(self, answers: np.ndarray, cell: np.ndarray, group: np.ndarray) -> Scores:
        measure, columns = self.measured(answers)
        columns = {name: np.broadcast_to(values, answers.shape) for name, values in columns.items()}
        return Arrangement(cell, group, self.shown, self.sizes).scores(measure, columns)

    def _numbered(self, factors: Mapping[str, Sequence[str]]) -> np.ndarray:
        """Each trial's cell of these factors."""
        every = cells(factors)
        return np.array([every.index({name: cell[name] for name in factors}) for cell in self._cells])[
            self._place
        ]

    def _stand_ins(self) -> list[pd.DataFrame]:
        """For each session with faces of its own, those that it needs, and spare ones for practice."""
        protocol, count = self.protocol, getattr(self.protocol, self.setting)
        sexes = [labels.sex(sex) for sex in protocol.sexes] or [""]
        sexes = sexes if self.setting == "faces_per_cell" else sexes[:1]
        groups, pools = self.settings.face_groups, 1 + max(each.faces for each in self.sessions)
        if self.people * prod([count, len(sexes), len(groups), pools]) ** self.face_axes > MOST_VALUES:
            raise FacespaceError(
                f"{self.people} participants with {self.setting} {count} are too many to simulate. "
                "Lower --participants or --faces."
            )
        practice = max(
            at.practice.trials if at.practice else 0
            for each in self.sessions
            for at in each.protocol.in_every_cell()
        )
        kinds = [(False, False)] * count + [(True, False)] * getattr(protocol, "averages", 0)
        kinds += [(False, True)] * self.spare_faces(practice) if practice else []
        rows = [(group, sex, *kind) for group in groups for sex in sexes for kind in kinds]
        pool = pd.DataFrame(rows, columns=["group", "sex", "average", "spare"])
        pool = pool.astype({"group": object, "sex": object})  # which plans read faster than pandas' own text
        names = (pd.Index([f"{n}-{face}" for face in pool.index], dtype=object) for n in range(pools))
        return [pool.assign(pool=n).set_axis(index) for n, index in enumerate(names)]

    def spare_faces(self, practice_trials: int) -> int:
        """In each cell."""
        return practice_trials + 1

    def _plans(self, pools: list[pd.DataFrame], slot: int, **changes: object) -> list[tuple[Any, list[Row]]]:
        """One person's. Sessions that are compared take turns with the faces, from person to person."""
        groups, seed = self.settings.face_groups, self.settings.seed
        rounds, rest = divmod(slot, conditions(self.protocol, groups))
        turn, plans = rounds + rest // len(cells(self.who.between)), []
        for _, protocol, _, pool in self.sessions:
            faces = pools[(pool + turn) % len(pools)]
            protocol = protocol.model_copy(update={"faces": ()} | changes | self.changes(faces))
            assignment = Assignment(groups, seed, slot, stream(seed, "power", slot))
            plans.append((protocol, plan(protocol, identities(faces.index, faces), assignment)))
        return plans

    def _rows(self, plans: list[tuple[Any, list[Row]]]) -> list[Row]:
        for place, (_, rows) in enumerate(plans):
            for row in rows:
                row.update(self.sessions[place].levels, session=place)
        return self.scored([row for _, rows in plans for row in rows])

    def _lay_out(self, one_round: list[list[Row]]) -> None:
        columns = [column for column in SHOWN_FACES if column in one_round[0][0]]
        side = dict(zip(self.position, (self.own + 2 * self.other).tolist(), strict=True))

        def keyed(rows: list[Row]) -> Iterator[tuple[tuple[int, ...], Row]]:
            seen = Counter()
            for row in rows:
                if side[row[columns[0]]] == side[row[columns[-1]]] != 0:
                    faces = tuple(sorted(self.position[row[column]] for column in columns))
                    seen[faces] += 1
                    yield (*faces, seen[faces]), row

        by_key = [dict(keyed(rows)) for rows in one_round]
        keys = {key: place for place, key in enumerate(sorted(set().union(*by_key)))}
        self._round = [{keys[key]: row for key, row in rows.items()} for rows in by_key]
        self.shown = np.array(list(keys))[:, :-1].T  # a row for each face of a trial
        self.asked = self.grid(lambda row: True)
        names, met = list({*self.who.within, *self.who.between, *self.sessions[0].levels}), {}
        self._place = self.grid(lambda row: met.setdefault(tuple(row[name] for name in names), len(met)))
        self._cells = [dict(zip(names, cell, strict=True)) for cell in met]


def closer_together(parameters: ObserverParameters, amount: float) -> dict[str, Any]:
    """`Replicator.worsen`, for tasks that rest on the distances between faces."""
    return {"distance": parameters.own.distance * np.exp(-amount)}


def _contrasted(score: Score, weights: np.ndarray) -> Score:
    def contrast(each: Summary) -> Summary:
        covariance, noise = (weights @ matrix @ weights.T for matrix in (each.covariance, each.noise))
        return Summary(each.people, each.means @ weights.T, covariance, weights @ each.by_face, noise)

    return lambda studies: [contrast(each) for each in score(studies)]
