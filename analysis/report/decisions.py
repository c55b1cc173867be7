"""Choice and matching: each face group's score, and the tables behind it."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from ..decisions.own_group import Plotted
from ..results import Result
from ..wording import number, observers_named
from .blocks import Block, Plot, Table
from .figures import face_looks, in_words, person_lines, wrapped, wrapped_panels

MOST_ROWS_IN_VIEW = 15
PANELS_IN_A_ROW = 3

TABLES = {
    "choice_by_observer": "One row for each person, face group and level of each factor.",
    "choice_means": "One row for each observer group and face group, with means and SDs over people.",
    "choice_tests": "One row for each test of own-group faces against another group's.",
    "choice_crossover": "One row for each test of the interaction of observer group and face group.",
    "choice_by_block": "One row for each person and block of the trial list.",
    "choice_by_confidence": "One row for each observer group, face group and level of confidence.",
    "choice_by_place": "One row for each observer group and place of the target.",
    "choice_by_face": "One row for each face as the target, and each observer group.",
    "matching_by_observer": "One row for each person, face group and level of each factor.",
    "matching_means": "One row for each observer group and face group, with means and SDs over people.",
    "matching_tests": "One row for each test of own-group faces against another group's.",
    "matching_crossover": "One row for each test of the interaction of observer group and face group.",
    "matching_by_block": "One row for each person and block of the trial list.",
    "matching_by_confidence": "One row for each observer group, face group and level of confidence.",
    "matching_by_face": "One row for each face as the first of a pair, and each observer group.",
}
_COUNTED = {
    "trials": "The number of trials that were answered.",
    "correct": "The number of them that were right.",
    "accuracy": "The share of them that were right.",
}
_MATCHED = {
    "hits": "Pairs of one person that were called the same.",
    "misses": "Pairs of one person that were called different.",
    "false_alarms": "Pairs of two people that were called the same.",
    "correct_rejections": "Pairs of two people that were called different.",
    "hit_rate": "The share of pairs of one person that were called the same.",
    "false_alarm_rate": "The share of pairs of two people that were called the same.",
    "criterion": "C. A positive value is a leaning to say different.",
}
COLUMNS = {
    "alternatives": "The number of faces to choose among.",
    "target_place": "The target's place, from 1 at the top left.",
    "block": "The block's number, from 1.",
    "block_name": "The block's name in the trial list.",
    "choice_by_confidence.confidence": "The confidence that was given, from 1 for the least.",
    "matching_by_confidence.confidence": "Steps from the middle of the scale, from 1 for the least sure.",
    "choice_means.accuracy": "The mean share of right choices.",
    "choice_means.accuracy_sd": "The SD over people of the share of right choices.",
    **{
        f"{table}.{column}": meaning
        for table in TABLES
        if "_by_" in table
        for column, meaning in (
            _COUNTED if table.startswith("choice") or table.endswith("confidence") else _MATCHED
        ).items()
    },
    **{
        f"choice_{table}.d_prime": "The d′ at which an unbiased observer would choose rightly this often."
        for table in ("by_observer", "by_block", "by_face", "means")
    },
}


def draw_decisions(result: Result) -> Iterator[Block]:
    plotted: Plotted = result.details
    caption = (
        f"{in_words(plotted.measure)} in the {plotted.task} task, by face group. Each grey line is one "
        "person. Coloured points are means, with 95% intervals over people."
    )
    yield Plot(f"{plotted.task}_{plotted.measure}", partial(_figure, plotted), caption, main=True)
    source = f"{plotted.task}_means"
    means = result.tables[source].copy()
    for column in means.filter(regex="_sd$").columns.tolist():
        spreads = means.pop(column).map(" ({:.2f})".format, na_action="ignore").astype(str).fillna("")
        means[column.removesuffix("_sd")] = means[column.removesuffix("_sd")].map(number) + spreads
    yield Table(
        means, f"Scores in the {plotted.task} task. Means (SD) over people.", source=source, main=True
    )
    yield from draw_details(result, but=source)


def draw_details(result: Result, but: str = "") -> Iterator[Block]:
    for name in (name for name in result.tables if name != but):
        table = result.tables[name]
        yield Table(table, TABLES[name], digits=3, folded=len(table) > MOST_ROWS_IN_VIEW)


def _figure(plotted: Plotted) -> Figure:
    groups = plotted.means.groupby("observer_group")
    figure, axes = wrapped_panels(len(groups), PANELS_IN_A_ROW)
    for axis, (observers, means) in zip(axes, groups, strict=True):
        looks = face_looks(means["face_group"], plotted.own_groups[str(observers)])
        axis.sharey(axes[0])  # before anything is plotted, or the limits would be the first panel's alone
        theirs = plotted.people[plotted.people["observer_group"] == observers]
        values = theirs.pivot(index="participant", columns="face_group", values=plotted.measure)[list(looks)]
        person_lines(axis, values)
        by_group = means.set_index("face_group")
        for place, (group, look) in enumerate(looks.items()):
            axis.errorbar(place, *by_group.loc[group, [plotted.measure, "margin"]], **look, lw=2, zorder=3)
        axis.set_xticks(
            range(len(looks)), [wrapped(look["label"], 2 / len(looks)) for look in looks.values()]
        )
        axis.set(xlim=(-0.5, len(looks) - 0.5), ylabel=in_words(plotted.measure))
        axis.set_title(wrapped(observers_named(str(observers)), 2))
    return figure


DRAWINGS = {"decisions": draw_decisions, "decisions in detail": draw_details}
