"""Rotated principal components: their loadings, and the faces at their ends."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ....stimuli.faceset import FaceSet
from ...published import otoole1994 as paper
from ...ratings.axes import (
    SALIENT,
    PublishedLoading,
    Solution,
    axes_table,
    loadings_table,
    published_loadings,
)
from ...ratings.components import Solved
from ...results import Result
from ...wording import bounded, label
from ..blocks import BesidePaper, Block, Plot, Table, Text
from ..figures import OTHER, OWN, in_words, mosaic, wrapped, wrapped_panels

_LOWEST, _HIGHEST = ("lowest", "2nd lowest", "3rd lowest"), ("3rd highest", "2nd highest", "highest")
_ODD = "In the paper, memorable faces had a small odd feature, and unfamiliar ones an odd shape."
DIFFERENCES = "Own-group faces less other-group faces, with intervals from a jackknife over faces."


def draw_components(result: Result) -> Iterator[Block]:
    solved: Solved = result.details
    if solved.solutions:
        caption = (
            "Loadings of each measure on the rotated axes. A loading is a correlation over faces. Those "
            "of .30 or more in size are bold, and darker cells are larger."
        )
        yield Plot("pca_loadings", partial(_loadings_figure, solved.solutions), caption, main=True)
    if "structure_differences" in result.tables:
        yield Table(result.tables["structure_differences"], DIFFERENCES)
    yield from solution_blocks(solved.solutions)
    for solution in solved.solutions:
        yield from _extremes(solution, solved.face_set)


def _loadings_figure(solutions: Sequence[Solution]) -> Figure:
    tallest = max(len(each.loadings) for each in solutions)
    figure, axes = wrapped_panels(len(solutions), 2, (3.3, 1.0 + 0.21 * tallest))
    shades = LinearSegmentedColormap.from_list("", [OTHER, "white", OWN])
    for axis, solution in zip(axes, solutions, strict=True):
        loadings = solution.loadings
        axis.pcolormesh(loadings, cmap=shades, vmin=-1, vmax=1, edgecolors="white", linewidth=0.6)
        for (row, column), value in np.ndenumerate(loadings):
            ink = {
                "color": "white" if value > 0.6 else "black",
                "weight": "bold" if abs(value) >= SALIENT else "normal",
            }
            axis.text(
                column + 0.5, row + 0.5, bounded(value), ha="center", va="center", in_layout=False, **ink
            )
        names = [str(name).capitalize().replace("/", "/\n") for name in loadings.columns]
        slanted = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if len(names) > 3 else {}
        axis.set_xticks(np.arange(len(names)) + 0.5, names, **slanted)
        axis.set_yticks(
            np.arange(len(loadings)) + 0.5, [wrapped(in_words(name), 1.3) for name in loadings.index]
        )
        axis.set(title=wrapped(str(solution.sample), 2.4), ylim=(len(loadings), 0), frame_on=False)
        axis.tick_params(length=0)
    return figure


def solution_blocks(solutions: Sequence[Solution]) -> list[Block]:
    """Each solution's loadings, and how they compare with the paper's."""
    guide = (
        "A loading is a variable's correlation with an axis. Those of .30 or more in size are bold, and "
        "brackets hold 95% bootstrap intervals over faces. An axis is named after memorability, familiarity, "
        "C (criterion) or d′ (accuracy) if that variable loads most on it, and by .50 or more."
    )
    axes = {each: axes_table(each) for each in solutions}
    loadings = (_loadings(each, loadings_table(each), axes[each]) for each in solutions)
    human = all(each.analysis == "human" for each in solutions)
    compared = [*_findings(solutions), *_congruence(axes), *([*_published(), Text(_ODD)] if human else ())]
    return [Text(guide), *loadings, *(BesidePaper(1994, each) for each in compared)]


def _source(solution: Solution, table: str) -> str:
    return "network_" * (solution.analysis != "human") + table


def _congruence(axes: dict[Solution, pd.DataFrame]) -> list[Table]:
    rows = [
        {
            "simulation": None if each.analysis == "human" else each.analysis,
            "faces": str(each.sample),
            "as in": f"Table {paper.TABLES[each.analysis]}{'BA'[bool(each.sample.own)]}",
            "congruence": ", ".join(
                f"{row['axis']} {bounded(row['congruence'])}"
                + f" (with {row['published_axis']})" * (row["published_axis"] != row["axis"])
                for row in table.to_dict("records")
            ),
        }
        for each, table in axes.items()
        if "congruence" in table
    ]
    caption = (
        "Each axis's congruence with the closest of the paper's Table 5. From about .85, two axes are alike."
    )
    shown = pd.DataFrame(rows).dropna(axis=1, how="all")
    return [Table(shown, caption, source=_source(next(iter(axes)), "pca_axes"))] if rows else []


def _findings(solutions: Sequence[Solution]) -> list[Table]:
    found = [(each, finding) for each in solutions for finding in published_loadings(each)]
    if not found:
        return []
    shown = pd.DataFrame(
        {
            "simulation": None if each.analysis == "human" else each.analysis,
            "faces": str(each.sample),
            "the paper found that": _in_words(one),
            "paper": one.published,
            "here": one.loading,
        }
        for each, one in found
    )
    caption = (
        "The paper's loadings and this sample's, each as the first variable's on the second's main axis. "
        "They describe, and do not test: face groups that do not differ at all still match most of them."
    )
    return [Table(shown.dropna(axis=1, how="all"), caption, source=_source(solutions[0], "pca_findings"))]


def _in_words(finding: PublishedLoading) -> str:
    verb = {1: "goes with", -1: "opposes", 0: "is apart from"}[finding.direction]
    return f"{label(finding.variable)} {verb} {label(finding.anchor)}"


def _loadings(solution: Solution, loadings: pd.DataFrame, axes: pd.DataFrame) -> Table:
    cells = loadings["loading"].map(bounded)
    if "ci_low" in loadings:
        cells += " [" + loadings["ci_low"].map(bounded) + ", " + loadings["ci_high"].map(bounded) + "]"
    values = solution.loadings
    shown = pd.DataFrame(cells.to_numpy().reshape(values.shape), values.index, values.columns)
    footer = {"share of variance": axes["variance"].map(bounded), "rank": axes["rank"].map(str)}
    caption = f"{solution.sample}, n = {len(solution.scores)}"
    if solution.analysis != "human":
        caption = f"Simulation {solution.analysis}. {caption}"
    shown = pd.concat([shown, pd.DataFrame(footer).T.set_axis(values.columns, axis=1)])
    return _with_salient(shown, values, f"{caption}.", source=_source(solution, "pca_loadings"))


def _published() -> list[Table]:
    captions = (
        "The paper's Table 5A: own-group faces. Its third axis is turned, so that it rises with C.",
        "The paper's Table 5B: other-group faces.",
    )
    return [
        _with_salient(table.map(bounded), table, caption, folded=True)
        for table, caption in zip(paper.LOADINGS, captions, strict=True)
    ]


def _with_salient(cells: pd.DataFrame, loadings: pd.DataFrame, caption: str, **options: Any) -> Table:
    shown = cells.rename(index=label).reset_index(names="")
    marked = np.pad(loadings.abs() >= SALIENT, ((0, len(cells) - len(loadings)), (1, 0)))
    return Table(shown, caption, marked=pd.DataFrame(marked), **options)


def _extremes(solution: Solution, face_set: FaceSet | None) -> list[Block]:
    count, sample = min(len(_LOWEST), len(solution.scores) // 2), solution.sample
    ends = {axis: scores.sort_values(kind="stable") for axis, scores in solution.scores.items()}
    ends = {str(axis): pd.concat([scores.head(count), scores.tail(count)]) for axis, scores in ends.items()}
    headings = [*_LOWEST[:count], *_HIGHEST[-count:]]
    named = [[axis, *(f"{face} ({score:+.1f})" for face, score in end.items())] for axis, end in ends.items()]
    caption = f"{sample}: the faces at the ends of each axis"
    table = pd.DataFrame(named, columns=["axis", *headings])
    if not (face_set and all(map(face_set.has, solution.scores.index))):
        return [Table(table, f"{caption}, with their z scores.", source="pca_scores")]

    def figure() -> Figure:
        size = face_set.image(str(solution.scores.index[0])).size
        images = [
            [np.asarray(face_set.image(str(face)).resize(size)) for face in end.index]
            for end in ends.values()
        ]
        return mosaic(images, [*map(str.capitalize, ends)], headings)

    return [
        Plot(f"pca_extremes_{sample.observers}_{sample.group}", figure, f"{caption}."),
        Table(table, "Which faces those are, with their z scores.", folded=True, source="pca_scores"),
    ]
