"""The own-group advantage."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...published import otoole1994 as paper
from ...recognition.own_group import Plotted
from ...results import Result
from ...wording import apa, bounded, number
from ..blocks import BesidePaper, Block, Plot, Table, Text
from ..figures import changed, faces_named, person_lines, wrapped
from .panels import label_axes, observer_panels

_MEANS = {
    "d_prime": number,
    "criterion": number,
    "hit_rate": bounded,
    "false_alarm_rate": bounded,
    "a_prime": bounded,
}


def draw_advantage(result: Result) -> Iterator[Block]:
    tables, plotted = result.tables, result.details
    few_trials = any(c.answers.few_trials for c in plotted.comparisons)
    if "sdt_means" in tables:
        caption = (
            "Recognition of each group of faces. Higher d′ is better memory. Each grey line is one person, "
            "and the points are means with 95% intervals over people."
        )
        yield Plot("recognition_d_prime", partial(_figure, plotted), caption, main=True)
        yield _means(tables["sdt_means"], main=not few_trials)
    if plotted.comparisons:
        caption = (
            "The tests behind the findings, as own less other faces. A difference is put down to memory only "
            "if all of its tests find it. An ROC area is .5 at chance and 1 for perfect memory."
        )
        leading = tables["recognition_leading_tests"].drop(columns="effect_size")
        yield Table(leading, caption, digits=3, source="recognition_leading_tests")
        yield BesidePaper(1994, _beside_paper(plotted))
        yield Text(
            "The paired t test, over people, asks whether other people would show the effect with these very "
            "faces. The test over people and faces asks whether it would hold with other faces too. "
            "Both are of d′, which can take a laxer criterion for worse memory."
        )
        caption = "Own against other faces on every measure. The effect size is Cohen's d for paired scores."
        yield Table(tables["recognition_tests"], caption, folded=True)
    if "recognition_crossover" in tables:
        caption = "The interaction of observer group and face group in d′: the sum of the two advantages."
        yield Table(tables["recognition_crossover"], caption)
    caption = (
        "Answers pooled over people. The interval is that of d′. Quote these where people have few trials."
    )
    pooled = tables["sdt_pooled"].loc[
        :, ["observer_group", "face_group", *[*_MEANS][:0:-1], "d_prime", "ci_low", "ci_high"]
    ]
    yield Table(pooled, caption, source="sdt_pooled", main=few_trials)
    unanswered = tables["recognition_unanswered"]
    caption = "Unanswered trials, by face group and by old (studied) or new."
    yield Table(unanswered, caption, digits=3, folded=not unanswered["unanswered"].any())


def _means(means: pd.DataFrame, main: bool) -> Table:
    def cell(row: Any, measure: str) -> str:
        mean, sd = (_MEANS[measure](row[column]) for column in (measure, f"{measure}_sd"))
        return mean + f"\xa0({sd})" * bool(np.isfinite(row[f"{measure}_sd"]))

    cells = {measure: [cell(row, measure) for row in means.to_dict("records")] for measure in _MEANS}
    shown = means.loc[:, ["observer_group", "face_group", "people"]].assign(**cells)
    caption = (
        "Recognition by observer group and face group. Means (SD) over people. A positive C is a leaning to "
        "say new."
    )
    return Table(shown, caption, source="sdt_means", main=main)


def _beside_paper(plotted: Plotted) -> Table:
    ours = [
        (*c.row().values(), c.people, *c.means(), tests["people"], tests.get("people and faces"))
        for c in plotted.comparisons
        for tests in [{each.over: apa(each.test) for each in c.contrasts["d_prime"]}]
    ]
    published = [(f"1994: {observers}", None, *values, None) for observers, *values in paper.RECOGNITION]
    columns = ["observers", "faces", "people", "own d′", "other d′", "over people", "over people and faces"]
    caption = "This study beside the paper's, whose faces were Caucasian and Japanese."
    return Table(pd.DataFrame([*ours, *published], columns=columns), caption, source="recognition_tests")


def _figure(plotted: Plotted) -> Figure:
    scored = plotted.scores
    many = max(map(len, plotted.own_groups.values())) > 2
    figure, axes = observer_panels(plotted.own_groups, most_across=1 if many else 3)
    for observers, axis, looks in axes:
        theirs = scored.loc[scored["observer_group"] == observers]
        values = theirs.pivot(index="participant", columns="face_group", values="d_prime")
        values = values.reindex(columns=list(looks))
        person_lines(axis, values)
        for place, (group, look) in enumerate(looks.items()):
            margin = plotted.margins.get((observers, group))
            axis.errorbar(
                place, values[group].mean(), margin, **changed(look, linestyle=""), lw=1.8, ms=5.5, zorder=3
            )
        room = (axis.get_position().width * figure.get_figwidth() - 0.1) / len(looks)
        names = [faces_named(group, group * plotted.own_groups[observers][group]) for group in looks]
        axis.set_xticks(
            range(len(looks)),
            ["\n(".join(wrapped(part, room) for part in name.split(" (")) for name in names],
        )
        axis.set_xlim(-0.5, len(looks) - 0.5)
        label_axes(figure, axis, "", "Sensitivity (d′)")
    return figure
