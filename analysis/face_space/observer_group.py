"""One observer group's similarity and naming data, and the fits that several stages share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, if_possible
from ...protocols.own_groups import own_groups
from ..dataset import Dataset
from ..group_interaction import Side, compare_groups
from ..results import Headline, Result, attempt, stacked
from ..stats.contrasts import Contrast
from .confusions import Confusions
from .pairs import Ratings
from .scaling import FaceSpace, derive_space, resample_spaces


@dataclass(frozen=True, eq=False)
class ObserverGroup:
    """One observer group. Its fits are made once, when a section first needs them."""

    data: Dataset
    name: str
    own: str
    trials: Mapping[str, pd.DataFrame]

    @cached_property
    def ratings(self) -> Ratings:
        if "similarity" not in self.trials:
            raise CannotAnalyseError(f"There are no similarity sessions from observer group {self.name}.")
        return Ratings.from_trials(self.trials["similarity"])

    @cached_property
    def confusions(self) -> Confusions:
        return Confusions.from_trials(self.trials["naming"])

    @cached_property
    def space(self) -> FaceSpace:
        return derive_space(self.ratings, self.data.options.face_space)

    @cached_property
    def resampled_spaces(self) -> list[np.ndarray]:
        times = 0 if self.ratings.doubt else self.data.options.identification.resamples
        return resample_spaces(self.space, times, self.rng("raters"))

    def rng(self, purpose: str) -> np.random.Generator:
        return self.data.rng(f"2004 {purpose} {self.name}")

    def others(self, groups: pd.Series) -> list[str]:
        """The face groups to compare with the own one."""
        return sorted(set(groups) - {self.own}) if self.own in set(groups) else []

    def cautions(self, groups: pd.Series) -> list[str]:
        # The analysis by cell compares the face groups for observers with no own group, or with several.
        if self.others(groups) or (self.own and len(own_groups(self.own)) != 1):
            return []
        return [
            (
                f"No groups are compared: that needs faces of observer group {self.name}'s own face group "
                "and of another. Name its own group under observer_groups in study.yaml."
            )
        ]


def observer_groups(data: Dataset) -> list[ObserverGroup]:
    trials: dict[str, dict[str, pd.DataFrame]] = {}
    for task in ("similarity", "naming"):
        if task in data.trials:
            for name, rows in data.trials[task].groupby("observer_group"):
                trials.setdefault(str(name), {})[task] = rows
    return [
        ObserverGroup(data, name, max(str(rows["own_group"].max()) for rows in tasks.values()), tasks)
        for name, tasks in sorted(trials.items())
    ]


def for_each_group(
    title: str, stage: Callable[[str, ObserverGroup], Result], data: Dataset, task: str
) -> list[Result]:
    """A result for each observer group that did the task. Its tables and findings name the group."""
    everyone, results = data.shared(observer_groups), []
    for observers in (each for each in everyone if task in each.trials):
        name = observers.name
        result = attempt(f"{title}: observer group {name}" if len(everyone) > 1 else title, stage, observers)
        tables = {key: stacked([({"observer_group": name}, table)]) for key, table in result.tables.items()}
        findings = [replace(finding, observer_group=name) for finding in result.findings]
        results.append(replace(result, tables=tables, findings=findings))
    return results or [Result(title, lacks=f"There are no {task} sessions.")]


def between_groups(
    title: str, data: Dataset, task: str, sides: Callable[[ObserverGroup], Iterable[Side]], predicted: int
) -> list[Result]:
    """The interaction of observer group and face group, where two groups did the task."""
    groups = [observers for observers in data.shared(observer_groups) if task in observers.trials]
    if len(groups) < 2:
        return []
    found = [side for each in groups for side in if_possible(lambda each=each: list(sides(each))) or ()]
    return compare_groups(title, f"{task}_interaction", [found], predicted)


def group_headlines(
    data: Dataset, task: str, words: str, leading: Callable[[ObserverGroup], Iterable[Contrast]]
) -> list[Headline]:
    return [
        Headline(
            observers.name,
            observers.own,
            observers.trials[task]["participant"].nunique(),
            contrast,
            words,
        )
        for observers in data.shared(observer_groups)
        if task in observers.trials
        for contrast in if_possible(lambda observers=observers: list(leading(observers))) or ()
        if contrast.defined
    ]
