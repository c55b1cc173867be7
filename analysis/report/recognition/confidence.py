"""ROC curves, and accuracy by confidence."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from ...recognition.confidence import Curve
from ...results import Result
from ..blocks import Block, Plot, Table, Text
from ..figures import GREY, changed, legend
from .panels import OwnGroups, label_axes, observer_panels


def draw_roc(result: Result) -> Iterator[Block]:
    own_groups, curves, spread = result.details
    caption = (
        "ROC (above) and z-ROC (below). Points are the ratings pooled over people, lines are the "
        "unequal-variance model fitted to them, and the thin diagonal is chance."
    )
    yield Plot("recognition_roc", partial(_roc_figure, own_groups, curves), caption)
    yield from [Text(spread)] if spread else []
    caption = "Medians of the fits to each person. New faces are N(0, 1), and old faces N(μ, σ)."
    yield Table(result.tables["roc_medians"].dropna(axis=1, how="all"), caption, source="roc_medians")
    if "roc_tests" in result.tables:
        caption = (
            "Own against other faces, by paired t tests. These take the faces as fixed, so go by the "
            "findings above."
        )
        yield Table(result.tables["roc_tests"], caption, folded=True)


def _roc_figure(own_groups: OwnGroups, curves: dict[tuple[str, str], Curve]) -> Figure:
    figure, axes = observer_panels(own_groups, rows=2)
    for place, (observers, axis, looks) in enumerate(axes):
        in_z = int(place >= len(axes) / 2)
        limits, ticks = ((-2.5, 2.5), (-2, 0, 2)) if in_z else ((0, 1), (0, 0.5, 1))
        axis.plot(limits, limits, color=GREY, lw=0.5)
        for group, look in looks.items():
            if curve := curves.get((observers, group)):
                axis.plot(*curve.observed[in_z], **changed(look, linestyle=""))
                axis.plot(*curve.fitted[in_z], **changed(look, marker="", label=""))
        axis.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks)
        label_axes(figure, axis, *(name + " (z)" * in_z for name in ("False-alarm rate", "Hit rate")))
    legend(figure, figure.axes)
    return figure


def draw_confidence(result: Result) -> Iterator[Block]:
    (own_groups, points, described), frame = result.details, result.tables["accuracy_by_confidence"]
    caption = "Accuracy at each rating, with 95% intervals over people. It depends on the share of old faces."
    yield Plot("recognition_confidence", partial(_confidence_figure, own_groups, points, frame), caption)
    yield from map(Text, described)
    yield Table(frame, "Accuracy at each rating, in numbers.", folded=True)


def _confidence_figure(own_groups: OwnGroups, points: int, frame: pd.DataFrame) -> Figure:
    tables = dict(iter(frame.groupby(["observer_group", "face_group"])))
    figure, axes = observer_panels(own_groups, most_across=2)
    for observers, axis, looks in axes:
        axis.axhline(0.5, color=GREY, lw=0.5)
        for place, (group, look) in enumerate(looks.items()):
            if (table := tables.get((observers, group))) is not None:
                x = table["response"] + 0.1 * (place - (len(looks) - 1) / 2)
                axis.plot(x, table["accuracy"], **look)
                axis.vlines(x, table["ci_low"], table["ci_high"], color=look["color"], lw=0.8)
        axis.set(xticks=range(1, points + 1), ylim=(0, 1.02))
        label_axes(
            figure,
            axis,
            f"Rating (1 = certain old, {points} = certain new)",
            "Share of right answers",
        )
    legend(figure, figure.axes)
    return figure
