"""Names, by the GCM."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from math import gcd
from typing import Any, Self

import numpy as np
import pandas as pd

from ....analysis.factors.measures import Measure, accuracy
from ....analysis.power.advantages import naming_advantage
from ....analysis.power.summaries import Scores
from ....protocols.simulation_parameters import ObserverParameters
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.naming import TRAINING, NamingProtocol
from ...alphabet import alphabetical
from ...tasks.naming import INTRODUCING
from ..many_studies import ManyStudies
from ..observer_model import Observers
from ..power_designs import Replicator, closer_together
from ..responses import Intent, positions

MOVED_BY = ("sensitivity",)
TRAINED_BY = TRAINING


def looks_before(plan: list[Row], earlier: Sequence[Row] = ()) -> np.ndarray:
    """How often each row's face has been seen with its name, in this session or in `earlier` rows."""
    seen, looks = Counter(), []
    for row in (*earlier, *plan):
        pairing = row.get("face"), row.get("name")
        looks.append(seen[pairing])
        seen[pairing] += row["phase"] != "test"
    return np.array(looks[len(earlier) :])


def intend(person: Observers, protocol: NamingProtocol, plan: list[Row], faces: pd.Index) -> Intent:
    face, looks = positions(plan, "face", faces), looks_before(plan, person.earlier)
    named = dict(zip(face[0].tolist(), (row["name"] for row in plan), strict=True))
    # A block's buttons are the names of its faces: a small set at first, and later all of them.
    blocks = pd.factorize(pd.Series([(row["phase"], row["block"]) for row in plan]))[0]
    offered = np.zeros((blocks.max() + 1, len(faces)), bool)
    offered[blocks, face[0]] = True
    chances = person.name(face, looks[None], offered[blocks])[0]
    chosen = person.rng.multinomial(1, chances).argmax(axis=1)
    buttons = [tuple(alphabetical(named[each] for each in np.flatnonzero(block))) for block in offered]
    choice = np.array([buttons[block].index(named[each]) for block, each in zip(blocks, chosen, strict=True)])
    studying = [row["phase"] in INTRODUCING and row["cycle"] == 1 for row in plan]
    options = [() if study else buttons[block] for block, study in zip(blocks, studying, strict=True)]
    return Intent(options, choice, 1 - chances.max(axis=1))


class PowerDesign(Replicator):
    measure = "the share of own-group faces named rightly less that of the other group's"
    face_axes = 2

    @property
    def unit(self) -> str:
        return "the share named rightly"

    def changes(self, faces: pd.DataFrame) -> dict[str, Any]:
        return {"names": tuple(faces.index)}  # a design may have more faces than the list has names

    def scored(self, rows: list[Row]) -> list[Row]:
        named = [row | {"name": row["face"]} for row in rows]  # as a person's names last from visit to visit
        return super().scored([row | {"looks": n} for row, n in zip(rows, looks_before(named), strict=True)])

    @cached_property
    def _looks(self) -> np.ndarray:
        return self.grid(lambda row: row["looks"])

    def levelled(self) -> Self:
        alike = copy(self)
        alike._looks = np.full_like(self._looks, self._looks.max())
        return alike

    def run(self, observers: ManyStudies) -> np.ndarray:
        """The position of the face whose name was given. A test's cycles all have the same chances."""
        cycles = gcd(*(at.test.cycles for each in self.sessions for at in each.protocol.in_every_cell()))
        once = slice(None, None, cycles)
        face, looks = observers.in_each_study(self.shown[0, once]), self._looks[:, once]
        chances = observers.on(once).name(face, looks, self._offered)
        return _draws(chances, cycles, observers.rng).reshape(*chances.shape[:2], -1).astype(np.float32)

    @cached_property
    def _offered(self) -> np.ndarray | None:
        """Sessions with faces of their own each offer only their own names."""
        pool = self.faces["pool"].to_numpy()
        return pool[np.unique(self.shown[0]), None] == pool if pool.any() else None

    def measured(self, answers: np.ndarray) -> tuple[Measure, Mapping[str, np.ndarray]]:
        return accuracy(), {"correct": answers == self.shown[0]}

    def advantage(self, answers: np.ndarray, own: np.ndarray) -> Scores:
        if not self.asked.all():  # the levels of a between factor have tests of different lengths
            return super().advantage(answers, own)
        other = (self.own | self.other) & ~own
        return Scores.of(naming_advantage(answers.astype(int), self.shown[0], own, other, self.sizes))

    def worsen(self, parameters: ObserverParameters, amount: float) -> dict[str, Any]:
        return closer_together(parameters, amount)


def _draws(chances: np.ndarray, times: int, rng: np.random.Generator) -> np.ndarray:
    """Positions on the last axis, drawn so many times by their `chances`. NumPy's own way is far slower."""
    left = rng.random((times, *chances.shape[:-1]), np.float32)
    found = np.zeros(left.shape, np.int16)
    for chance in np.moveaxis(chances, -1, 0)[:-1]:
        left -= np.ascontiguousarray(chance)
        found += left >= 0
    return np.moveaxis(found, 0, -1)
