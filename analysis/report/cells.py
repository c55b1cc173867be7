"""The analysis by cell: interaction plots, and the tests of each factor."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...common.errors import joined
from ..factors.stage import Means
from ..results import Result
from ..wording import label, observers_named
from .blocks import Block, Plot, Table
from .figures import face_looks, in_words, legend, wrapped, wrapped_panels

_DODGE = 0.07  # between face groups, so that their intervals do not hide each other


def draw_cells(result: Result) -> Iterator[Block]:
    plotted, tables = result.details, result.tables
    for place, means in enumerate(plotted.means):
        caption = (
            f"{in_words(means.measure.name)} by {joined([*means.factors, 'face group'])}. Points are means "
            "over people, with 95% intervals over people. Judge a difference by its test, not by these."
        )
        name = "_".join([plotted.task, means.measure.name, "by", *means.factors])
        yield Plot(
            name, partial(_figure, means, plotted.own_groups), caption, main=plotted.leading and not place
        )
    measures = joined(map(label, tables["cell_means"]["measure"].unique()))
    caption = f"Mean {measures} in each cell. The SDs and 95% intervals are over people."
    yield Table(
        tables["cell_means"], caption, digits=3, main=plotted.leading and len(tables["cell_means"]) <= 16
    )
    if "advantage_by_level" in tables:
        caption = "The first faces less the second. At a level of one factor, any others are averaged."
        shown = _without_blank_columns(tables["advantage_by_level"])
        yield Table(shown, caption, digits=3, source="advantage_by_level")
    if "factor_tests" in tables:
        caption = (
            "Every effect, on every score. A difference is a factor's second level less its first. Rows over "
            "people alone are the classical analysis of variance, which takes the faces as fixed."
        )
        shown = _without_blank_columns(tables["factor_tests"])
        yield Table(shown, caption, digits=3, folded=True, source="factor_tests")


def _without_blank_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, (table != "").any()]


def _figure(means: Means, own_groups: Mapping[str, str]) -> Figure:
    """Lines join the levels of the first factor, and break between the levels of the others, named above."""
    names = [*means.factors][::-1]
    cells, run = list(product(*(means.factors[name] for name in names))), len(means.factors[names[-1]])
    places = np.arange(len(cells)) + np.arange(len(cells)) // run / 2
    observers = sorted(means.table["observer_group"].unique())
    across, width = (2, 3.2) if len(cells) <= 4 else (1, 6.5)
    figure, axes = wrapped_panels(len(observers), across, (width, 2.4 + 0.2 * len(names)))
    for axis, name in zip(axes, observers, strict=True):
        axis.sharey(axes[0])
        theirs = means.table.loc[means.table["observer_group"] == name]
        looks = face_looks(means.table["face_group"], own_groups[name] if len(observers) == 1 else "")
        for place, (group, look) in enumerate(looks.items()):
            rows = pd.DataFrame(cells, columns=names).merge(theirs.loc[theirs["face_group"] == group], "left")
            x = places + _DODGE * (place - (len(looks) - 1) / 2)
            points = np.array([x, rows["mean"], rows["ci_high"] - rows["mean"]], float)
            axis.errorbar(*np.insert(points, range(run, len(cells), run), np.nan, axis=1), **look)
        axis.set_xticks(places, [wrapped(cell[-1], width / (places[-1] + 1)) for cell in cells])
        lines_above = 0
        if len(names) > 1:
            named = (
                [*map(": ".join, zip(map(in_words, names), cell[:-1], strict=False))] for cell in cells[::run]
            )
            runs = [
                "\n".join(wrapped(each, 0.85 * width * run / len(cells)) for each in some) for some in named
            ]
            axis.set_xticks(places.reshape(-1, run).mean(axis=1), runs, minor=True)
            axis.tick_params("x", which="minor", length=0, labeltop=True, labelbottom=False)
            axis.xaxis.set_remove_overlapping_locs(False)
            lines_above = 1.4 + max(text.count("\n") for text in runs)
        unit = f" ({means.measure.unit.strip()})" * bool(means.measure.unit)
        own = f" (own group: {own_groups[name]})" * (own_groups[name] not in ("", name))
        axis.set_title(wrapped(observers_named(name) + own, width), pad=6 + 10 * lines_above)
        axis.set(
            xlabel=wrapped(in_words(names[-1]), width),
            ylabel=wrapped(in_words(label(means.measure.name)) + unit, 2),
            xlim=(-0.5, places[-1] + 0.5),
        )
    legend(figure, axes)
    return figure


DRAWINGS = {"cells": draw_cells}
TABLES = {
    "cell_means": "One row for each measure, observer group, face group and combination of levels.",
    "cells_by_observer": "One row for each measure, person, face group and combination of levels.",
    "factor_tests": "One row for each main effect or interaction, score and kind of test.",
    "advantage_by_level": "One row for each observer group, pair of face groups and level of a factor.",
    "rt_by_observer": "One row for each person, face group and combination of levels.",
}
COLUMNS = {
    "cell_means.mean": "The mean of the people's scores.",
    "cell_means.sd": "The SD of the people's scores.",
    "cells_by_observer.value": "The person's score on the measure in this cell.",
    "cells_by_observer.trials": "The person's trials in this cell. For response times, the correct ones.",
    "factor_tests.effect": "The factor, or the factors that interact, joined by x.",
    "factor_tests.score": "The scale on which the effect was tested.",
    "factor_tests.F": "The F ratio of the effect.",
    "df_effect": "The degrees of freedom of the effect.",
    "df_error": "The degrees of freedom of its error.",
    "partial_eta_squared": "The effect's share of its own and its error's sums of squares.",
    "advantage_by_level.factor": "The factor. Blank where the row is over all levels.",
    "advantage_by_level.level": "The factor's level.",
    "advantage_by_level.first": "The mean for the first faces of the comparison.",
    "advantage_by_level.second": "The mean for the second faces of the comparison.",
    "rt_by_observer.trials": "The timed trials that were correct, or answered where none is right or wrong.",
    "rt_by_observer.kept": "Those of them that were not outliers.",
    "mean_rt": "The mean response time of the kept trials, in seconds.",
    "median_rt": "The median response time of the kept trials, in seconds.",
}
