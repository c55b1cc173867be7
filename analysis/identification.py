"""Naming: who was taken for whom, and hits, false alarms and A' by face and by person."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..protocols.errors import listing
from .dataset import CannotAnalyseError
from .inference import Effects, mean_differences
from .matrices import face_groups, ratio
from .signal_detection import a_prime

MEASURES = ("hit_rate", "false_alarm_rate", "a_prime")


@dataclass(frozen=True, eq=False)
class Confusions:
    """`counts` is people x faces shown x faces named, over the answered trials of the test."""

    people: pd.Index
    groups: pd.Series  # each face's group
    counts: np.ndarray

    @classmethod
    def from_trials(cls, trials: pd.DataFrame) -> Self:
        groups = face_groups(trials["face"], trials["face_group"])
        trials = trials.loc[(trials["phase"] == "test") & (trials["chosen_face"] != "")]
        if trials.empty:
            raise CannotAnalyseError("No naming trial of the phase 'test' has a chosen_face.")
        shown, named = (groups.index.get_indexer(trials[column]) for column in ("face", "chosen_face"))
        if (named < 0).any():
            raise CannotAnalyseError(
                f"chosen_face has {listing(sorted(set(trials['chosen_face'][named < 0])))}, which no trial "
                "showed. It must hold the face whose name was chosen, spelt as in the column face."
            )
        person, people = pd.factorize(trials["participant"], sort=True)
        counts = np.zeros((len(people), len(groups), len(groups)))
        np.add.at(counts, (person, shown, named), 1)
        return cls(pd.Index(people), groups, counts)

    @cached_property
    def _shares(self) -> np.ndarray:
        return ratio(self.counts, self.counts.sum(axis=2, keepdims=True), 0)

    def mean(self, people: np.ndarray | slice = slice(None)) -> np.ndarray:
        """P(name | face), averaged over all people or those at these positions. Unanswered rows are 0."""
        total = self._shares[people].sum(axis=0)
        return ratio(total, total.sum(axis=1, keepdims=True), 0)

    @cached_property
    def matrix(self) -> pd.DataFrame:
        return pd.DataFrame(self.mean(), self.groups.index, self.groups.index)

    def by_person(self) -> pd.DataFrame:
        """A row for each participant and face group: the mean rates of its faces, and their A'."""
        hits, false_alarms = rates(self.counts)
        table = pd.DataFrame(
            {"hit_rate": hits.ravel(), "false_alarm_rate": false_alarms.ravel()},
            pd.MultiIndex.from_product([self.people, self.groups], names=["participant", "face_group"]),
        )
        table = table.groupby(level=[0, 1]).mean()
        return table.assign(a_prime=a_prime(table["hit_rate"], table["false_alarm_rate"]))


def rates(confusions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each face's hit rate, and the share of the other faces' trials on which its name was given.

    Byatt and Rhodes (2004), note 3. The last two axes are faces shown and faces named.

    >>> rates(np.array([[3, 1], [2, 2]]))
    (array([0.75, 0.5 ]), array([0.5 , 0.25]))
    """
    right, shown = np.diagonal(confusions, axis1=-2, axis2=-1), confusions.sum(axis=-1)
    others = shown.sum(axis=-1, keepdims=True) - shown
    return ratio(right, shown), ratio(confusions.sum(axis=-2) - right, others)


def rates_by_face(confusions: pd.DataFrame) -> pd.DataFrame:
    """Hits, false alarms and A' for each face named in the columns of observed or predicted confusions."""
    hits, false_alarms = rates(confusions.reindex(confusions.columns, fill_value=0).to_numpy())
    measures = hits, false_alarms, a_prime(hits, false_alarms)
    return pd.DataFrame(dict(zip(MEASURES, measures, strict=True)), confusions.columns)


def learning_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """The mean over people of the share named rightly, for each phase, cycle and face group, in order."""
    asked = trials.loc[trials["correct"].notna()].fillna({"cycle": 1})
    keys = ["phase", "cycle", "face_group"]
    people = asked.groupby([*keys, "participant"])["correct"].mean()
    curves = people.groupby(keys).agg(people="size", correct="mean", se="sem").reset_index()
    return curves.sort_values("phase", key=lambda phases: phases == "test", kind="stable", ignore_index=True)


def naming_advantage(counts: ArrayLike, own: ArrayLike, other: ArrayLike) -> Effects:
    """Each person's hit rate for the `own` faces less that for the `other`, for `over_people_and_faces`.

    `counts` is people x faces shown x faces named. A face moves the result twice: by its own hit rate,
    and by drawing answers from its neighbours. So the jackknife also takes away its name, and shares
    those answers among the rest in proportion (Clarke's constant-ratio rule, 1957).

    >>> naming_advantage([[[3, 1], [2, 2]]], [True, False], [False, True]).values
    array([0.25])
    """
    counts, own, other = np.asarray(counts, float), np.asarray(own, bool), np.asarray(other, bool)
    shown = counts.sum(axis=2)
    hits = ratio(np.diagonal(counts, axis1=1, axis2=2), shown)
    compared = own | other
    direct = mean_differences(hits[:, compared], own[compared])
    pooled = ratio(counts.sum(axis=0), shown.sum(axis=0)[:, None], 0)
    regained = ratio(pooled.diagonal()[:, None], 1 - pooled, 0)  # by i, of each answer that j loses
    np.fill_diagonal(regained, 0)
    weights = np.zeros(shown.shape)
    for sign, faces in ((1, own), (-1, other)):
        answered = np.count_nonzero(shown[:, faces], axis=1, keepdims=True)
        weights[:, faces] = ratio(np.array(sign), shown[:, faces] * answered, 0)
    deviations = -np.einsum("pi,pij->pj", weights, counts * regained)
    for faces in (own, other, ~compared):
        if faces.any():
            deviations[:, faces] -= deviations[:, faces].mean(axis=1, keepdims=True)
    deviations[:, compared] += direct.deviations
    return Effects(direct.values, deviations)
