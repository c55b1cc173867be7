"""The principal components of ratings and performance, and the paper's findings about them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import NamedTuple

import pandas as pd

from ...common.errors import CannotAnalyseError, listing
from ...stimuli.faceset import FaceSet
from ..basis import WITHHELD
from ..dataset import Dataset
from ..findings import Finding, Verdict, no_basis, stated
from ..results import Result, filled, stacked
from ..stats.basic import Estimate
from ..wording import p_value
from .axes import Solution, axes_table, loadings_table, published_loadings, scores_table, solve
from .by_face import FaceTable, rated_tables
from .relations import differences, shared_findings


class Solved(NamedTuple):
    solutions: Sequence[Solution]
    face_set: FaceSet | None
    simulated: bool


def components_stage(title: str, data: Dataset) -> Result:
    solutions, findings = [], []
    for sample in rated_tables(data):
        try:
            solutions.append(solve(sample, data))
            findings.append(_axes_finding(solutions[-1]))
        except CannotAnalyseError as error:
            findings.append(no_axes(sample, str(error)))
    differing, rows = differences(solutions)
    claims = [*shared_findings(solutions), *differing]
    founded = [each for each in solutions if not each.doubt]
    sentences = [
        f"{each.sample}: the rotated components of {len(each.scores)} faces were "
        + listing((f"{axis} ({share:.0%} of the variance)" for axis, share in each.variance.items()), 99)
        + "."
        for each in founded
    ]
    sentences += [each.text for each in claims if each.verdict != Verdict.NO_BASIS]
    options = data.options.structure
    choice = (
        f"Principal components of z scores{', with hit and false alarm rates,' * options.add_rates} were "
        f"kept if they explained more than {100 * options.keep_above:g}% of the variance, and given a "
        "varimax rotation with Kaiser (1958) normalisation, where Bartlett's (1950) test found the variables "
        "correlated. Differences in structure were tested on correlations, with a jackknife over faces."
    )
    if options.resamples:
        choice += f" Intervals are percentiles of {options.resamples} bootstrap resamples of the faces."
    return Result(
        title,
        solution_tables(solutions, "pca") | filled(structure_differences=rows),
        [*findings, *claims],
        [],
        sentences,
        [choice],
        drawing="components" if founded else WITHHELD,
        details=Solved(
            founded, data.face_sets.get("recognition") or data.face_sets.get("rating"), data.simulated
        ),
    )


def no_axes(sample: FaceTable, cause: str, measure: str = "") -> Finding:
    return no_basis("axes", f"{sample}. {cause}", observer_group=sample.observers, measure=measure)


def _axes_finding(solution: Solution) -> Finding:
    sample = solution.sample
    if solution.doubt:
        return no_axes(sample, solution.doubt)
    text = (
        f"{sample}: the measures are correlated ({p_value(solution.p)}). Their rotated axes, which describe "
        f"this sample, are {listing(solution.loadings.columns)}."
    )
    return stated("axes", text, Verdict.SUPPORTED, Estimate(p=solution.p), observer_group=sample.observers)


def solution_tables(solutions: Sequence[Solution], name: str) -> dict[str, pd.DataFrame]:
    """The tables' names begin with `name`."""
    parts: dict[str, Callable[[Solution], pd.DataFrame]] = {
        "findings": lambda each: pd.DataFrame(map(asdict, published_loadings(each))),
        "loadings": loadings_table,
        "axes": axes_table,
        "scores": scores_table,
    }
    tables = {
        f"{name}_{part}": stacked(
            (each.sample.keys | {"analysis": each.analysis}, table)
            for each in solutions
            if len(table := make(each))
        )
        for part, make in parts.items()
    }
    return filled(**tables)
