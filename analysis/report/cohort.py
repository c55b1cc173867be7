"""What the sections on the 2004 study share: one observer group's data and fits, and tables of tests."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..comparisons import FACES, FEWEST_FACES, Comparison
from ..dataset import CannotAnalyseError, Dataset
from ..face_space import FaceSpace, derive_space, resample_spaces
from ..identification import Confusions
from ..inference import TTest
from ..similarity import Ratings
from .blocks import Block, Caution, Table
from .statistics import apa, interval, verdict
from .style import COLOURS, GREY, number

MEASURE_NAMES = {"hit_rate": "hits", "false_alarm_rate": "false alarms", "a_prime": "A′"}
PERCENTAGES = ("hit_rate", "false_alarm_rate")


@dataclass(frozen=True, eq=False)
class Cohort:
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
        return derive_space(self.ratings, self.data.choices.face_space)

    @cached_property
    def resampled_spaces(self) -> list[np.ndarray]:
        return resample_spaces(self.space, self.data.choices.identification.resamples, self.rng("raters"))

    def rng(self, purpose: str) -> np.random.Generator:
        return self.data.rng(f"2004 {purpose} {self.name}")

    def others(self, groups: pd.Series) -> list[str]:
        """The face groups to compare with the own one."""
        return sorted(set(groups) - {self.own}) if self.own in set(groups) else []

    def cautions(self, groups: pd.Series) -> list[Block]:
        if self.others(groups):
            return []
        return [
            Caution(
                f"No groups are compared: that needs faces of observer group {self.name}'s own face group "
                "and of another. Name its own group under observer_groups in study.yaml."
            )
        ]

    def colours(self, groups: pd.Series) -> dict[str, str]:
        """The own group first."""
        ordered = sorted(set(groups), key=lambda group: (group != self.own, group))
        return {group: COLOURS[position % len(COLOURS)] for position, group in enumerate(ordered)}

    def label(self, group: str) -> str:
        return f"Faces {group}" + (" (own)" if group == self.own else "")

    @property
    def beside_paper(self) -> str:
        calibration = " The simulation is tuned to them, so agreement shows calibration, not replication."
        return "The paper's values are from Byatt and Rhodes (2004)." + calibration * self.data.simulated


def cohorts(data: Dataset) -> list[Cohort]:
    trials: dict[str, dict[str, pd.DataFrame]] = {}
    for task in ("similarity", "naming"):
        if task in data.trials:
            for name, rows in data.trials[task].groupby("observer_group"):
                trials.setdefault(str(name), {})[task] = rows
    return [
        Cohort(data, name, max(str(rows["own_group"].max()) for rows in tasks.values()), tasks)
        for name, tasks in sorted(trials.items())
    ]


def tested(comparison: Comparison) -> str:
    """The test and its interval, as the end of a sentence. Rates differ by percentage points."""
    test, in_points = comparison.test, comparison.measure.endswith("_rate")
    if math.isnan(test.se):
        return f"too little data for a test over {comparison.over}"
    shown = TTest(100 * test.difference, 100 * test.se, test.df) if in_points else test
    spread = f", difference {interval(shown, 2 if shown.se > 0.05 else 3)}{' points' * in_points}"
    return f"over {comparison.over}, {apa(test)}{spread * math.isfinite(test.p)}"


def conclusion(comparison: Comparison, higher: str, lower: str, neither: str) -> str:
    """The words between "X faces were" and "Y faces"."""
    if math.isnan(comparison.test.p):
        return "too few, or too thinly sampled, to test against"
    return verdict(comparison.test, higher, lower, neither)


def cluster_results(quantity: str, own: str, comparisons: Sequence[Comparison]) -> list[str]:
    """Sentences on the density test over both, and on the paper's three tests that follow it."""
    both, by_faces, own_cluster, other_cluster, *_ = comparisons
    if not all(each.defined for each in comparisons):
        return []
    return [
        f"Mean {quantity} was {number(both.first)} among {own} faces and {number(both.second)} among "
        f"{both.other_group} faces ({tested(both)}; {tested(by_faces)}).",
        f"Between the groups it was {number(own_cluster.second)} (against that among {own} faces: "
        f"{tested(own_cluster)}; among {both.other_group} faces: {tested(other_cluster)}).",
    ]


def tests_table(
    name: str, comparisons: Sequence[Comparison], caption: str, paper: Mapping[tuple[str, str], str]
) -> list[Block]:
    """The tests that could be made, beside the `paper`'s for the same measure and sample."""
    frame = pd.DataFrame([each.row() for each in comparisons if math.isfinite(each.test.p)])
    if frame.empty:
        few = (
            f"The tests need at least 2 people and {FEWEST_FACES} faces in each group, and answers that vary."
        )
        return [Caution(few)] if comparisons else []
    measures: list[str] = frame["measure"].tolist()
    shown = frame.drop(columns="effect_size").assign(
        measure=[MEASURE_NAMES.get(each, each) + "\xa0%" * (each in PERCENTAGES) for each in measures],
        paper=[
            paper.get(key, "").replace(" = ", "\xa0=\xa0")
            for key in zip(measures, frame["over"], strict=True)
        ],
    )
    shown.loc[frame["measure"].isin(PERCENTAGES), ["first", "second", "difference", "ci_low", "ci_high"]] *= (
        100
    )
    if len(set(frame["other_group"])) == 1:
        shown = shown.drop(columns="other_group")
    if measures[0] in MEASURE_NAMES:
        shown = shown.rename(columns={"first": "own", "second": "other"})
    note = (
        f" Trust the tests over both. The others are as in the paper: those over {FACES} take each face's "
        "value as independent of the rest, and those over people hold only for these very faces, so both "
        "find effects too easily. The paper's t is shown without its sign."
    )
    return [Table(name, frame, caption + note, shown)]


def draw_matrix(axes: Axes, matrix: pd.DataFrame, groups: pd.Series, cohort: Cohort, **style: object) -> None:
    """A faces x faces table as a picture, in blocks by face group."""
    members = {group: groups.loc[groups == group].index for group in cohort.colours(groups)}
    order = [face for faces in members.values() for face in faces]
    image = axes.imshow(matrix.loc[order, order].to_numpy(), cmap="Blues", interpolation="none")
    image.set(**style)
    sizes = np.array([len(faces) for faces in members.values()])
    edges = sizes.cumsum() - 0.5
    for edge in edges[:-1]:
        axes.axhline(edge, color=GREY, linewidth=0.6)
        axes.axvline(edge, color=GREY, linewidth=0.6)
    axes.set_xticks(edges - sizes / 2, list(members))
    axes.set_yticks(edges - sizes / 2, list(members))
    axes.spines[:].set(visible=True, color=GREY)
    axes.figure.colorbar(image, ax=axes, shrink=0.8)
