"""Rotated principal components, laid out as in the 1994 paper's Tables 4 to 7."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from ...protocols.errors import listing
from .. import structure_paper as paper
from ..dataset import CannotAnalyseError, Dataset
from ..structure import Sample
from ..structure_axes import SALIENT, Finding, Solution, axes_table, findings, loadings_table, solve
from .blocks import Block, Caution, Plot, Section, Table, Text
from .structure_parts import calibration, described, label, mosaic, stacked
from .style import bounded

EXTREMES = 3  # faces at each end of an axis
FACES_PER_VARIABLE = 5  # under this, loadings change much from one sample of faces to the next


def components_section(title: str, found: Sequence[Sample], data: Dataset) -> Section:
    solutions, notes = [], []
    for sample in found:
        try:
            solutions.append(solve(sample, data))
        except CannotAnalyseError as error:
            notes.append(f"{described(sample)}. {error}")
    if not solutions:
        raise CannotAnalyseError(" ".join(notes))
    summaries = [
        f"{described(each.sample)} gave these axes: {listing(each.loadings.columns)}." for each in solutions
    ]
    results = [
        f"{described(each.sample)}: the rotated components of {len(each.scores)} faces were "
        + listing((f"{axis} ({share:.0%} of the variance)" for axis, share in each.variance.items()), 99)
        + "."
        for each in solutions
    ]
    blocks = [
        *calibration(data),
        *map(Caution, notes),
        *solution_blocks(solutions, "pca"),
        *(block for each in solutions for block in _extremes(each, data)),
    ]
    choices = data.choices.structure
    choice = (
        f"Principal components of z scores{', with hit and false alarm rates,' * choices.add_rates} were "
        f"kept if they explained more than {100 * choices.keep_above:g}% of the variance, and given a "
        "varimax rotation with Kaiser normalisation."
    )
    if choices.resamples:
        choice += f" Intervals are percentiles of {choices.resamples} bootstrap resamples of the faces."
    return Section(title, blocks, [*summaries, *tally(solutions)], results, [choice])


def tally(solutions: Sequence[Solution]) -> list[str]:
    holds = [finding.holds for each in solutions for finding in findings(each)]
    return (
        [f"The loadings show {sum(holds)} of the paper's {len(holds)} findings tested here."] if holds else []
    )


def solution_blocks(solutions: Sequence[Solution], name: str) -> list[Block]:
    """The findings, then each solution's loadings; and the files, whose names begin with `name`."""
    keys = [each.sample.keys | {"analysis": each.analysis} for each in solutions]
    loadings, axes = [*map(loadings_table, solutions)], [*map(axes_table, solutions)]
    scores = [
        each.scores.melt(var_name="axis", value_name="score", ignore_index=False).reset_index()
        for each in solutions
    ]
    unstable = dict.fromkeys(
        f"{described(each.sample)}: {len(each.scores)} faces are too few for stable loadings."
        for each in solutions
        if len(each.scores) < FACES_PER_VARIABLE * len(each.loadings)
    )
    guide = (
        "A loading is a variable's correlation with an axis. Those of .30 or more in size are bold, and "
        "brackets hold 95% bootstrap intervals over faces. An axis is named after memorability, familiarity, "
        "C (indictability) or d′ (accuracy) if that variable loads most on it, and by .50 or more. "
        "Congruence is with the closest axis of the paper's Table 5; from about .85, two axes are alike."
    )
    return [
        *map(Caution, unstable),
        *_findings(solutions, f"{name}_findings"),
        Text(guide),
        *map(_loadings, solutions, loadings, axes),
        *_published(),
        Table(f"{name}_loadings", stacked(zip(keys, loadings, strict=True))),
        Table(f"{name}_axes", stacked(zip(keys, axes, strict=True))),
        Table(f"{name}_scores", stacked(zip(keys, scores, strict=True))),
    ]


def _findings(solutions: Sequence[Solution], name: str) -> list[Block]:
    found = [(each, finding) for each in solutions for finding in findings(each)]
    if not found:
        return []
    frame = pd.DataFrame(each.sample.keys | {"analysis": each.analysis} | asdict(one) for each, one in found)
    shown = pd.DataFrame(
        {
            "simulation": None if each.analysis == "human" else each.analysis,
            "faces": described(each.sample),
            "the paper found that": _in_words(one),
            "paper": one.published,
            "here": one.loading,
            "holds": one.holds,
            "in resamples": None if np.isnan(one.resamples_holding) else f"{one.resamples_holding:.0%}",
        }
        for each, one in found
    )
    caption = (
        "The paper's findings, each as the first variable's loading on the second's main axis, with the "
        "share of bootstrap resamples in which it holds."
    )
    return [Table(name, frame, caption, shown.dropna(axis=1, how="all"))]


def _in_words(finding: Finding) -> str:
    verb = {1: "goes with", -1: "opposes", 0: "is apart from"}[finding.direction]
    return f"{label(finding.variable)} {verb} {label(finding.anchor)}"


def _loadings(solution: Solution, loadings: pd.DataFrame, axes: pd.DataFrame) -> Table:
    cells = loadings["loading"].map(bounded)
    if "ci_low" in loadings:
        cells += " [" + loadings["ci_low"].map(bounded) + ", " + loadings["ci_high"].map(bounded) + "]"
    values = solution.loadings
    shown = pd.DataFrame(cells.to_numpy().reshape(values.shape), values.index, values.columns)
    footer = {"share of variance": axes["variance"].map(bounded), "rank": axes["rank"].map(str)}
    if "congruence" in axes:
        differs = (" (" + axes["published_axis"] + ")").where(axes["published_axis"] != axes["axis"], "")
        footer["congruence"] = axes["congruence"].map(bounded) + differs
    caption = f"{described(solution.sample)}, n = {len(solution.scores)}"
    if solution.analysis != "human":
        caption = f"Simulation {solution.analysis}. {caption}"
    if solution.sample.own is not None:
        caption += f": as in the paper's Table {paper.TABLES[solution.analysis]}{'BA'[solution.sample.own]}"
    shown = pd.concat([shown, pd.DataFrame(footer).T.set_axis(values.columns, axis=1)])
    return _with_salient(shown, values, f"{caption}.")


def _published() -> list[Table]:
    captions = "The paper's Table 5A: own-group faces.", "The paper's Table 5B: other-group faces."
    return [
        _with_salient(table.map(bounded), table, caption, folded=True)
        for table, caption in zip(paper.LOADINGS, captions, strict=True)
    ]


def _with_salient(cells: pd.DataFrame, loadings: pd.DataFrame, caption: str, folded: bool = False) -> Table:
    shown = cells.rename(index=label).reset_index(names="")
    marked = np.pad(loadings.abs() >= SALIENT, ((0, len(cells) - len(loadings)), (1, 0)))
    return Table(None, shown, caption, marked=pd.DataFrame(marked), folded=folded)


def _extremes(solution: Solution, data: Dataset) -> list[Block]:
    count, sample = min(EXTREMES, len(solution.scores) // 2), solution.sample
    ends = {axis: scores.sort_values(kind="stable") for axis, scores in solution.scores.items()}
    ends = {str(axis): pd.concat([scores.head(count), scores.tail(count)]) for axis, scores in ends.items()}
    headings = ["lowest", "2nd lowest", "3rd lowest"][:count] + ["3rd highest", "2nd highest", "highest"][
        -count:
    ]
    named = [[axis, *(f"{face} ({score:+.1f})" for face, score in end.items())] for axis, end in ends.items()]
    caption = f"{described(sample)}: the faces at the ends of each axis"
    table = pd.DataFrame(named, columns=["axis", *headings])
    face_set, images = data.face_sets.get("recognition") or data.face_sets.get("rating"), []
    if face_set and all(map(face_set.has, solution.scores.index)):
        images = [[np.asarray(face_set.image(str(face))) for face in end.index] for end in ends.values()]
    if len({image.shape for row in images for image in row}) != 1:
        return [Table(None, table, f"{caption}, with their z scores.")]
    caption += ". In the paper, memorable faces had a small odd feature, and unfamiliar ones an odd shape."
    figure = mosaic(images, list(ends), headings)
    return [
        Plot(f"pca_extremes_{sample.observers}_{sample.group}", figure, caption),
        Table(None, table, "Which faces those are, with their z scores.", folded=True),
    ]
