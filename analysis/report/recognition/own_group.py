"""The own-group advantage, beside the 1994 paper's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...published import otoole1994 as paper
from ...recognition.own_group import Plotted
from ...results import Result
from ...wording import apa, number
from ..blocks import Block, Plot, Table, Text
from ..figures import GREY
from .panels import observer_panels


def draw_advantage(result: Result) -> Iterator[Block]:
    tables, plotted = result.tables, result.details
    if "sdt_means" in tables:
        yield _plot(plotted, tables["sdt_by_observer"].dropna(subset="d_prime"))
    if plotted.comparisons:
        caption = (
            "The tests behind the findings, as own less other faces. A difference is put down to memory only "
            "if all of its tests find it. An ROC area is .5 at chance and 1 for perfect memory."
        )
        yield Table(tables["recognition_leading_tests"].drop(columns="effect_size"), caption, digits=3)
        yield _beside_paper(plotted)
        yield Text(
            "The paper's paired t test asks whether other people would show the effect with these very "
            "faces. The test over people and faces asks whether it would hold with other faces too. "
            "Both are of d′, which can take a laxer criterion for worse memory."
        )
        caption = "Own against other faces on every measure. The effect size is Cohen's d for paired scores."
        yield Table(tables["recognition_tests"], caption, folded=True)
    if "recognition_crossover" in tables:
        caption = "The interaction of observer group and face group in d′: the sum of the two advantages."
        yield Table(tables["recognition_crossover"], caption)
    caption = (
        "Answers pooled over people, with the 95% interval of d′. Quote these where people have few trials."
    )
    yield Table(tables["sdt_pooled"], caption)
    unanswered = tables["recognition_unanswered"]
    caption = "Unanswered trials, by face group and by old (studied) or new."
    yield Table(unanswered, caption, digits=3, folded=not unanswered["unanswered"].any())
    if "sdt_means" in tables:
        yield _means(tables["sdt_means"].copy())


def _means(means: pd.DataFrame) -> Table:
    for column in means.filter(regex="_sd$").columns.tolist():
        measure, spreads = column.removesuffix("_sd"), means.pop(column)
        means[measure] = means[measure].map(number) + spreads.map(_in_brackets)
    return Table(means, "Means (SD) over people. A positive C is a leaning to say new.")


def _beside_paper(plotted: Plotted) -> Table:
    ours = [
        (*c.row().values(), c.people, *c.means(), tests["people"], tests.get("people and faces"))
        for c in plotted.comparisons
        for tests in [{each.over: apa(each.test) for each in c.contrasts["d_prime"]}]
    ]
    published = [(f"1994: {observers}", None, *values, None) for observers, *values in paper.RECOGNITION]
    columns = ["observers", "faces", "people", "own d′", "other d′", "over people", "over people and faces"]
    caption = "This study beside O'Toole et al. (1994), whose faces were Caucasian and Japanese."
    if plotted.simulated:
        caption += " Simulated observers are tuned to that study: agreement is calibration, not replication."
    return Table(pd.DataFrame([*ours, *published], columns=columns), caption)


def _plot(plotted: Plotted, scored: pd.DataFrame) -> Plot:
    figure, axes = observer_panels(plotted.own_groups)
    for observers, axis, looks in axes:
        theirs = scored.loc[scored["observer_group"] == observers]
        values = theirs.pivot(index="participant", columns="face_group", values="d_prime")
        values = values.reindex(columns=list(looks))
        # One line with gaps draws far faster than a line for each person.
        lines = np.column_stack([values, np.full(len(values), np.nan)])
        axis.plot(
            np.indices(lines.shape)[1].ravel(), lines.ravel(), ".-", color=GREY, alpha=0.3, lw=0.7, ms=3
        )
        for place, (group, look) in enumerate(looks.items()):
            column = values[group].dropna()
            margin = plotted.margins.get((observers, group))
            axis.errorbar(place, column.mean(), margin, fmt="o", color=look["color"], lw=2, zorder=3)
        axis.set_xticks(range(len(looks)), [look["label"] for look in looks.values()])
        axis.set(xlim=(-0.5, len(looks) - 0.5), ylabel="d′")
    caption = "Each grey line is one person. Coloured points are means, with 95% intervals over people."
    return Plot("recognition_d_prime", figure, caption)


def _in_brackets(sd: Any) -> str:
    return "" if np.isnan(sd) else f" ({number(sd)})"
