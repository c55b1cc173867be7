"""Power and false-positive rates, from the outcomes of simulated studies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..stats.basic import ALPHA, wilson_interval
from ..stats.factorial import Summary, over_both, over_people_only
from .summaries import Scores

if TYPE_CHECKING:
    from .pilot_effect import Pilot

Weights = tuple[Sequence[np.ndarray], np.ndarray]  # on the groups, all of which must show it; on the cells


@dataclass(frozen=True, eq=False)
class Power:
    """`table` has a row for each `test` of each design: `participants`, the protocol's `setting` for faces,
    `faces` in all, `session_minutes`, `lab_hours`, and the columns of `rejection_rates`."""

    protocol: str
    setting: str
    effects: Mapping[str, tuple[str, str]]  # by test: its effect in words, and where its size came from
    table: pd.DataFrame
    replicates: int
    target: float
    seed: int
    pilot: "Pilot | None" = None
    observer_groups: Sequence[str] = ()  # each has so many participants
    between_cells: int = 1  # among which those are shared
    shortages: Mapping[int, str] = field(default_factory=dict)  # by each value of `setting` that lacks faces
    cautions: Sequence[str] = ()
    alpha: float = ALPHA

    def of(self, test: str) -> Self:
        table = self.table.loc[self.table["test"] == test]
        return replace(self, effects={test: self.effects[test]}, table=table)

    @property
    def designs(self) -> pd.DataFrame:
        """A row a design, with the power of its weakest test, from the fewest lab hours to the most.

        It is `trusted` unless a test is clearly too liberal, by a family-wise 95% bound on the null rate.
        """
        z = ndtri(1 - 0.025 / len(self.table))
        bound = ALPHA + z * np.sqrt(ALPHA * (1 - ALPHA) / self.replicates)
        table = self.table.assign(trusted=self.table["false_positives"] <= bound)
        designs = table.groupby(["lab_hours", "participants", self.setting], as_index=False)
        return pd.DataFrame(designs[["power", "trusted"]].min())

    def smallest(self, with_own_faces: bool = False) -> pd.DataFrame:
        """The rows of the trusted design in which every test reaches the target in the fewest lab hours."""
        designs = self.designs
        enough = designs["trusted"] & (designs["power"] >= self.target)
        if with_own_faces:
            enough &= ~designs[self.setting].isin([*self.shortages])
        return self._rows(designs.loc[enough].head(1))

    def strongest(self) -> pd.DataFrame:
        """The rows of the design whose weakest test has the most power."""
        return self._rows(self.designs.sort_values(["trusted", "power"], kind="stable").tail(1))

    def _rows(self, designs: pd.DataFrame) -> pd.DataFrame:
        return self.table.merge(designs[["participants", self.setting]])


def outcomes(
    groups: Sequence[Scores], tests: Sequence[Weights], by_cell: bool, most_df: float = np.inf
) -> np.ndarray:
    """Studies x tests x sizes x 4: the estimate and p over people alone, then those of the leading test.

    As in `basic.jointly`, the leading p is the largest of all the scores', and 1 if they differ in sign. A
    score cannot mend one that has failed, so it is made only for the studies that may still claim something.
    """
    quoted = [summary for scores in groups for summary in scores.quoted(slice(None))]
    found = np.zeros((len(quoted[0].means), len(tests), quoted[0].means.shape[1], 4))
    for place, (between, within) in enumerate(tests):
        alone = [over_people_only(*_weighed(quoted, each), within) for each in between]
        found[:, place, :, 0] = np.mean([test.estimate for test in alone], axis=0)
        agreed = alone[0].estimate * alone[-1].estimate
        found[:, place, :, 1] = np.where(agreed < 0, 1, np.max([test.p for test in alone], axis=0))

    live = slice(None)
    for turn in range(max(len(scores.leading) for scores in groups)):
        scores = [each.leading[min(turn, len(each.leading) - 1)] for each in groups]
        is_quoted = all(score is each.quoted for score, each in zip(scores, groups, strict=True))
        summaries = quoted if is_quoted and not turn else [each for score in scores for each in score(live)]
        for place, (between, within) in enumerate(tests):
            for side, weights in enumerate(between):
                test = over_both(*_weighed(summaries, weights), within)
                if not by_cell and np.count_nonzero(weights) == 1:  # one group's own advantage
                    test = test._replace(df2=np.minimum(test.df2, most_df))
                if turn == side == 0:
                    found[:, place, :, 2] = test.estimate
                p = test.p if turn else np.nan_to_num(test.p, nan=1)  # a later one that fails is passed over
                p = np.where(np.isfinite(p) & (test.estimate * found[live, place, :, 2] < 0), 1, p)
                found[live, place, :, 3] = np.fmax(found[live, place, :, 3], p)
        live = np.flatnonzero((found[..., 3] < ALPHA).any(axis=(1, 2)))
        if not len(live):
            break
        live = live if len(live) < len(found) else slice(None)
    return found


def _weighed(groups: Sequence[Summary], weights: np.ndarray) -> tuple[list[Summary], np.ndarray]:
    """Without the groups that a test is not about."""
    used = np.flatnonzero(weights.any(axis=0)).tolist()
    return [groups[place] for place in used], weights[:, used]


def rejection_rates(found: np.ndarray, null: np.ndarray, direction: float = 1) -> dict[str, float]:
    """Summarise replicates x `outcomes`, simulated with an effect in that direction and with none.

    Power counts two-sided p < .05, unless the effect is the wrong way round; false positives count either.

    >>> found = np.array([[0.5, 0.001, 0.1, 0.01], [-0.5, 0.001, -0.1, 0.01]])
    >>> rates = rejection_rates(found, found)
    >>> rates["power"], rates["false_positives"]
    (0.5, 1.0)
    """
    paired_power, power = ((found[:, 1::2] < ALPHA) & ~(direction * found[:, ::2] < 0)).mean(axis=0).tolist()
    paired_false, false = (null[:, 1::2] < ALPHA).mean(axis=0).tolist()
    rates = {"effect": float(pd.Series(found[:, 0]).mean())}
    for name, rate, replicates in ("power", power, len(found)), ("false_positives", false, len(null)):
        low, high = wilson_interval(rate, replicates)
        rates |= {name: rate, f"{name}_low": float(low), f"{name}_high": float(high)}
    return rates | {"paired_t_power": paired_power, "paired_t_false_positives": paired_false}
