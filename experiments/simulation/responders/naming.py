"""Names, by the GCM."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....analysis.face_space.confusions import naming_advantage
from ....analysis.stats.contrasts import Effects
from ....protocols.tasks.declaration import Row
from ....protocols.tasks.naming import NamingProtocol
from ...alphabet import alphabetical
from ...tasks.naming import INTRODUCING
from ..observer_model import Observers
from ..power_designs import Replicator
from ..responses import Intent, positions

MOVED_BY = ("sensitivity",)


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
    pools_people = True

    def changes(self, faces: pd.DataFrame) -> dict[str, Any]:
        return {"names": tuple(faces.index)}  # a design may have more faces than the list has names

    def read(self, plans: Iterator[list[Row]]) -> None:
        self.looks = looks_before(next(plans))[-1]  # the same for every face, by the time of the test

    def run(self, observers: Observers) -> np.ndarray:
        face = self._all_faces()
        chances = observers.name(face, np.full(face.shape, self.looks), np.array(True))
        return observers.rng.multinomial(self.protocol.test.cycles, chances)

    def effects(self, answers: np.ndarray) -> Effects:
        return naming_advantage(answers, self.own, self.other)
