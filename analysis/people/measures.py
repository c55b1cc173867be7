"""Each person's measures on one task, from all its faces or from any share of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...protocols.own_groups import own_groups
from ...protocols.tasks.declaration import Task
from ..models.signal_detection import Correction, z_rate
from ..stats.basic import ratio


@dataclass(frozen=True, eq=False)
class Tallies:
    """One observer group's answers, added up by person and by item. An item is a face, or a pair."""

    participants: list[str]
    counts: dict[str, np.ndarray]  # each is items x people
    own: np.ndarray  # for each item, whether it is of an own face group
    strata: np.ndarray  # items that a split should deal evenly have one number
    name: str  # of the measure that is a plain mean
    correction: Correction

    @classmethod
    def of(cls, trials: pd.DataFrame, task: Task, correction: Correction) -> Self:
        who, participants = pd.factorize(trials["participant"])
        group = trials.get("face_group", pd.Series("", trials.index))
        if task.scale.sides:
            old = trials["studied" if "studied" in trials else "same"].to_numpy() == 1
            yes, answered = trials["said_old"].to_numpy() == 1, trials["said_old"].notna().to_numpy()
            values = {"hits": yes & old, "old": answered & old, "false": yes & ~old, "new": answered & ~old}
            name = ""
        else:
            name, column = ("accuracy", "correct") if "correct" in task.columns else ("mean", "response")
            old = np.zeros(len(trials), bool)
            values = {"sum": trials[column].fillna(0).to_numpy(), "trials": trials[column].notna().to_numpy()}
        item, items = pd.factorize(group + "\n" + _items(trials, group, old))
        first = np.unique(item, return_index=True)[1]
        shape, place = (len(items), len(participants)), item * len(participants) + who
        counts = {
            key: np.bincount(place, value, shape[0] * shape[1]).reshape(shape)
            for key, value in values.items()
        }
        own = group.isin(own_groups(trials["own_group"].iloc[0])).to_numpy()
        strata = 2 * pd.factorize(group)[0] + old
        return cls([*participants], counts, own[first], strata[first], name, correction)

    def measures(self, chosen: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """By name, for each person. `chosen` is ... x items, and adds its leading axes."""
        chosen = np.ones(len(self.own), bool) if chosen is None else chosen
        found = self._overall(chosen)
        if self.own.any() and not self.own.all():
            leading = next(iter(found))
            own, other = (self._overall(chosen & side)[leading] for side in (self.own, ~self.own))
            found[f"{leading}_own_less_other"] = own - other
        return found

    def _overall(self, chosen: np.ndarray) -> dict[str, np.ndarray]:
        total = {key: chosen.astype(float) @ counts for key, counts in self.counts.items()}
        if self.name:
            return {self.name: ratio(total["sum"], total["trials"])}
        hits = z_rate(total["hits"], total["old"], self.correction)
        false_alarms = z_rate(total["false"], total["new"], self.correction)
        return {"d_prime": hits - false_alarms, "criterion": -(hits + false_alarms) / 2}

    def halves(self, splits: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Each measure as 2 x splits x people. All people share a split, since all share the faces."""
        ranks = (self.strata + rng.random((splits, len(self.strata)))).argsort().argsort()
        return self.measures(np.array([ranks % 2 == 0, ranks % 2 == 1]))


def _items(trials: pd.DataFrame, group: pd.Series, old: np.ndarray) -> pd.Series:
    if "face" not in trials:
        left, right = trials["left_face"], trials["right_face"]
        return left.where(left < right, right) + "\n" + right.where(left < right, left)
    if (trials["face"] != "").all():
        return trials["face"]
    turn = trials.groupby([trials["participant"], group, old]).cumcount()
    return (2 * turn + old).astype(str)
