"""Naming: who was taken for whom, and hits, false alarms and A' by face and by person."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtr, bdtrc

from ...common.errors import CannotAnalyseError, listing
from ..models.signal_detection import a_prime
from ..stats.basic import ALPHA, ratio
from ..stats.contrasts import Contrast, Effects, jackknife, over_faces, over_people
from .pairs import face_groups

MEASURES = ("hit_rate", "false_alarm_rate", "a_prime")


@dataclass(frozen=True, eq=False)
class Confusions:
    """`counts` is people x faces shown x faces named, over the answered trials of the test."""

    people: pd.Index
    groups: pd.Series  # each face's group
    counts: np.ndarray
    # Faces x faces: whether the one's name could be given to the other, as they were learned together.
    offered: np.ndarray | bool = True

    @classmethod
    def from_trials(cls, trials: pd.DataFrame) -> Self:
        groups = face_groups(trials, ("face", "face_group"))
        learned = np.zeros(((sessions := session_numbers(trials)).max() + 1, len(groups)))
        learned[sessions, groups.index.get_indexer(pd.Index(trials["face"]))] = 1
        trials = trials.loc[(trials["phase"] == "test") & (trials["chosen_face"] != "")]
        if trials.empty:
            raise CannotAnalyseError("No naming trial of the phase 'test' has a chosen_face.")
        shown, named = (
            groups.index.get_indexer(pd.Index(trials[column])) for column in ("face", "chosen_face")
        )
        if (named < 0).any():
            raise CannotAnalyseError(
                f"chosen_face has {listing(sorted(set(trials['chosen_face'][named < 0])))}, which no trial "
                "showed. It must hold the face whose name was chosen, spelt as in the column face."
            )
        person, people = pd.factorize(trials["participant"], sort=True)
        counts = np.zeros((len(people), len(groups), len(groups)))
        np.add.at(counts, (person, shown, named), 1)
        return cls(pd.Index(people), groups, counts, learned.T @ learned + counts.sum(axis=0) > 0)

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

    @cached_property
    def doubt(self) -> str | None:
        """Why the answers can carry no claim, unless a binomial test puts them above chance."""
        right, trials = int(np.einsum("pff->", self.counts)), int(self.counts.sum())
        names = np.broadcast_to(self.offered, self.counts.shape[1:]).sum(axis=1)
        chance = np.average(1 / names, weights=self.counts.sum(axis=(0, 2)))
        if bdtrc(right - 1, trials, chance) < ALPHA / 2:
            return None
        rates = f"({right / trials:.1%} right, where guessing gives {chance:.1%})"
        if bdtr(right, trials, chance) < ALPHA / 2:
            return (
                f"Naming is reliably below chance {rates}. Most likely 'chosen_face' is out of step with "
                "'face': it must hold the face whose name this person chose on the same trial."
            )
        return f"Naming is not reliably above chance {rates}, so the answers may be guesses."

    def by_face(self) -> pd.DataFrame:
        return rates_by_face(self.matrix, self.offered)

    def by_person(self) -> pd.DataFrame:
        """A row for each participant and face group."""
        tables = []
        for group in sorted(set(self.groups)):
            rates = _group_rates(self._shares, (self.groups == group).to_numpy(), self.offered)[:, :, 0]
            keys = {"participant": self.people, "face_group": group}
            tables.append(pd.DataFrame(keys | dict(zip(MEASURES, rates, strict=True))))
        return pd.concat(tables).sort_values(["participant", "face_group"], ignore_index=True)


def session_numbers(trials: pd.DataFrame) -> np.ndarray:
    """Each trial's session, from 0. A person may have had several, as with a pre-test and a post-test."""
    keys = [name for name in ("participant", "protocol", "visit") if name in trials]
    return trials.groupby(keys).ngroup().to_numpy()


def rates_by_face(confusions: pd.DataFrame, offered: np.ndarray | bool = True) -> pd.DataFrame:
    """Each face's hit rate, the share of the other faces' trials on which its name was given, and A'.

    Byatt and Rhodes (2004), note 3. `confusions` has a column for each face, and a row for each shown.

    >>> rates_by_face(pd.DataFrame([[0.75, 0.25], [0.5, 0.5]])).round(3)
       hit_rate  false_alarm_rate  a_prime
    0      0.75              0.50    0.708
    1      0.50              0.25    0.708
    """
    cells = confusions.reindex(confusions.columns, fill_value=0).to_numpy()
    right, shown = cells.diagonal(), cells.sum(axis=1)
    others = shown @ (offered * (1 - np.eye(len(shown))))
    hits, false_alarms = ratio(right, shown), ratio(cells.sum(axis=0) - right, others)
    measures = hits, false_alarms, a_prime(hits, false_alarms)
    return pd.DataFrame(dict(zip(MEASURES, measures, strict=True)), confusions.columns)


def learning_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """The mean over people of the share named rightly, for each phase, cycle and face group, in order."""
    asked = trials.loc[trials["correct"].notna()].fillna({"cycle": 1}).astype({"cycle": int})
    keys = ["phase", "cycle", "face_group"]
    people = asked.groupby([*keys, "participant"])["correct"].mean()
    curves = people.groupby(keys).agg(people="size", correct="mean", se="sem").reset_index()
    return curves.sort_values("phase", key=lambda phases: phases == "test", kind="stable", ignore_index=True)


def naming_advantages(
    counts: ArrayLike, own: ArrayLike, other: ArrayLike, offered: np.ndarray | bool = True
) -> dict[str, Effects]:
    """Each person's `MEASURES` for the `own` faces less those for the `other`, for `over_people_and_faces`.

    `counts` is people x faces shown x faces named. A face moves the result twice: by its own trials, and
    by drawing answers from its neighbours. So the jackknife also takes away its name, and shares those
    answers among the rest in proportion (the constant-ratio rule: Clarke, 1957).

    >>> counts = [[[4, 0, 0, 0], [2, 2, 0, 0], [0, 0, 1, 3], [0, 0, 3, 1]]]
    >>> naming_advantages(counts, [True, True, False, False], [False, False, True, True])["hit_rate"].values
    array([0.5])
    """
    counts, own, other = np.asarray(counts, float), np.asarray(own, bool), np.asarray(other, bool)
    shares = ratio(counts, counts.sum(axis=2, keepdims=True), 0)
    ours, theirs = (_group_rates(shares, members, offered) for members in (own, other))
    return {
        measure: jackknife(differences[:, 0], differences[:, 1:], (own, other, ~own & ~other))
        for measure, differences in zip(MEASURES, ours - theirs, strict=True)
    }


def _group_rates(shares: np.ndarray, members: np.ndarray, offered: np.ndarray | bool) -> np.ndarray:
    """`MEASURES` x people x (1 + faces) for one group: with all faces, then without each in turn."""
    answered = shares.any(axis=2).astype(float)
    pooled = ratio(shares.sum(axis=0), answered.sum(axis=0)[:, None], 0)
    same = np.eye(len(members))
    rates = []
    for cells in (same * members, (1 - same) * members * offered):  # the hits, then the false alarms
        # Of the answers that face i loses with name j, the share that moves into these cells.
        moving = ratio((cells * pooled).sum(axis=1, keepdims=True) - cells * pooled, 1 - pooled, 0)
        rows, slots = np.einsum("pij,ij->pi", shares, cells), answered * cells.sum(axis=1)
        lost = rows + np.einsum("pij,ij->pj", shares, (cells - moving) * (1 - same))
        lost_slots = slots + answered @ (cells * (1 - same))
        total, total_slots = rows.sum(axis=1, keepdims=True), slots.sum(axis=1, keepdims=True)
        rates.append(np.hstack([ratio(total, total_slots), ratio(total - lost, total_slots - lost_slots)]))
    hits, false_alarms = np.clip(rates, 0, 1)
    return np.array([hits, false_alarms, a_prime(hits, false_alarms)])


def naming_contrasts(confusions: Confusions, own: str, other: str) -> list[Contrast]:
    """Each measure tested over people and faces, then by faces and by people as in the paper."""
    ours, theirs = ((confusions.groups == group).to_numpy() for group in (own, other))
    faces = confusions.by_face()
    people = confusions.by_person().set_index(["face_group", "participant"])
    comparisons = []
    for measure, effects in naming_advantages(confusions.counts, ours, theirs, confusions.offered).items():
        paired = np.asarray(people.loc[own, measure]), np.asarray(people.loc[other, measure])
        both, by_people = over_people(measure, other, paired, effects, min(ours.sum(), theirs.sum()))
        comparisons += [
            both,
            over_faces(measure, other, faces[measure][ours], faces[measure][theirs]),
            by_people,
        ]
    return comparisons
