"""Naming: learning curves, confusions, and the tests of hits, false alarms and A'."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from ...face_space.observer_group import ObserverGroup
from ...published import byatt2004 as paper
from ...results import Result
from ...wording import bounded, observers_named
from ..blocks import Block, Plot, Table, Text
from ..figures import face_looks, faces_named, in_words, legend, panels
from .shared import draw_matrix, tests_table


def draw_naming(result: Result) -> Iterator[Block]:
    observers = result.details
    confusions, groups = observers.confusions, observers.confusions.groups
    yield Text(
        f"Identifiers: {len(confusions.people)}. Faces: {len(groups)}. Answered test trials: "
        f"{confusions.counts.sum():,.0f}. A hit is a face named rightly. A false alarm for a face is "
        "its name given to another."
    )
    yield from tests_table(
        result, "identification_tests", "Hits, false alarms and A′ in the test.", paper.NAMING_TESTS
    )
    caption = (
        f"Learning and naming by {observers_named(observers.name)}. Left: right answers in each cycle "
        "of each phase, with standard errors over people. Early phases offer fewer names. Right: who was "
        "taken for whom in the test."
    )
    figure = partial(_figure, observers, result.tables["learning_curves"])
    yield Plot(f"identification_{observers.name}", figure, caption, main=True)
    yield _means(observers, result.tables["identification_by_observer"])


def _means(observers: ObserverGroup, by_person: pd.DataFrame) -> Table:
    def cell(values: pd.Series) -> str:
        return bounded(values.mean(), 3) + f"\xa0({bounded(values.std(), 3)})" * (len(values) > 1)

    rows = [
        {"faces": faces_named(str(group), observers.own), "people": theirs["participant"].nunique()}
        | {measure: cell(theirs[measure]) for measure in ("hit_rate", "false_alarm_rate", "a_prime")}
        for group, theirs in by_person.dropna(subset="a_prime").groupby("face_group")
    ]
    caption = f"Naming in the test by {observers_named(observers.name)}. Means (SD) over people."
    return Table(pd.DataFrame(rows), caption, source="identification_by_observer", main=bool(rows))


def _figure(observers: ObserverGroup, curves: pd.DataFrame) -> Figure:
    figure, (learning, matrix) = panels(2, size=(3.4, 2.8))
    confusions, meaning = observers.confusions, "Share of the face's trials"
    _draw_curves(learning, curves, observers)
    draw_matrix(
        matrix, confusions.matrix, confusions.groups, observers.own, meaning, norm=PowerNorm(0.5, 0, 1)
    )
    matrix.set(xlabel="Face named", ylabel="Face shown")
    legend(figure, [learning])
    return figure


def _draw_curves(axes: Axes, curves: pd.DataFrame, observers: ObserverGroup) -> None:
    steps = curves.groupby(["phase", "cycle"], sort=False).ngroup() + pd.factorize(curves["phase"])[0]
    for group, look in face_looks(observers.confusions.groups, observers.own).items():
        rows = curves.set_index(steps).loc[(curves["face_group"] == group).to_numpy()]
        # The step left blank between phases breaks the line.
        rows = rows[["correct", "se"]].reindex(np.arange(steps.max() + 1)) * 100
        axes.errorbar(rows.index, rows["correct"], rows["se"], markersize=3, **look)
    middles = steps.groupby(curves["phase"]).mean()
    axes.set_xticks(
        middles,
        [in_words(str(phase)) for phase in middles.index],
        rotation=30,
        ha="right",
        rotation_mode="anchor",
    )
    axes.set(ylabel="Named rightly (%)", ylim=(0, 102))
