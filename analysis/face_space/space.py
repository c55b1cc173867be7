"""The face space: the MDS solution, its fit, and the density of each group's cluster."""

import numpy as np
import pandas as pd

from ..basis import unfounded, withheld
from ..findings import Claim, Finding, no_basis, tested
from ..results import Result, filled
from ..stats.contrasts import Contrast, bootstrap_interval
from ..wording import bounded, number, p_value
from .observer_group import ObserverGroup
from .scaling import centrality, distance_contrasts, separating, stress_by_dimensions
from .sentences import cluster_sentences, contrasts_table, untested

LOSSES = {"stress-1": "Kruskal, 1964", "s-stress": "Takane et al., 1977"}


def space_stage(title: str, observers: ObserverGroup) -> Result:
    space, ratings, groups = observers.space, observers.ratings, observers.ratings.groups
    fit, options = space.fit, space.options
    quality = f"stress-1 = {bounded(fit.stress, 3)}, RSQ = {bounded(fit.rsq, 3)}"
    sentences = [f"The mean ratings were scaled in {options.dimensions} dimensions ({quality})."]
    contrasts, findings, intervals = [], [], []
    for other in observers.others(groups):
        tests, resampled = distance_contrasts(space, observers.resampled_spaces, observers.own, other)
        contrasts += tests
        sentences += cluster_sentences("distance", observers.own, tests)
        both = tests[0]
        findings += [_density_finding(both)] if both.defined else []
        ends = bootstrap_interval(both.test.difference, resampled, len(ratings.raters))
        if np.isfinite(ends).all():
            intervals.append((other, both.test.difference, *ends))
    findings.append(_separation_finding(fit.coordinates, groups))
    central, face_set = centrality(fit.coordinates, groups), observers.data.face_sets.get("similarity")
    averages = face_set.faces.query("average").index if face_set else []
    tables = filled(
        mds_tests=contrasts_table(contrasts),
        mds_density=pd.DataFrame(intervals, columns=["other_group", "difference", "ci_low", "ci_high"]),
        mds_averages=central.loc[central.index.isin(averages)].reset_index(),
        mds_stress=stress_by_dimensions(space),
        mds_coordinates=fit.coordinates.add_prefix("dimension_").join(central).reset_index(),
    )
    choice = (
        f"Mean similarities were scaled by {options.level} Euclidean MDS in {options.dimensions} dimensions"
        f"{' with primary ties' * (options.level == 'ordinal')}, minimising {options.loss} "
        f"({LOSSES[options.loss]}) from "
        f"{options.starts} starts. The solution was turned to its principal axes and scaled to a mean "
        "squared coordinate of 1."
    )
    cautions = _cautions(observers)
    result = Result(
        title, tables, findings, cautions, sentences, [choice], drawing="face space", details=observers
    )
    if ratings.doubt:  # One rater's map is still that rater's, but a map of noise is nobody's.
        return (withheld if ratings.overlap else unfounded)(result, ratings.doubt)
    return result


def _separation_finding(coordinates: pd.DataFrame, groups: pd.Series) -> Finding:
    dimension, test = separating(coordinates, groups)
    if np.isnan(test.p):
        cause = "There is only one face group" if groups.nunique() == 1 else "Each face group has one face"
        return no_basis("separating_dimension", f"{cause}, so groups cannot be compared in the space.")
    claim = Claim(
        "The face groups",
        f"are separated most by dimension {dimension}:",
        "",
        f"are not reliably apart on any dimension. On dimension {dimension}, the nearest to it,",
        "",
        f" {test.estimate:.0%} of its variance lies between them ({p_value(test.p)}).",
    )
    return tested("separating_dimension", test, claim, 0)


def _density_finding(both: Contrast) -> Finding:
    claim = Claim(
        f"{both.other_group} faces were",
        "denser than",
        "less dense than",
        "not reliably more or less dense than",
        untested(both),
        f" own-group faces (mean distance {number(both.second)} against {number(both.first)}).",
    )
    return tested("other_group_density", both.test, claim, 1, measure="distance")


def _cautions(observers: ObserverGroup) -> list[str]:
    used, asked, fit = observers.space.options, observers.data.options.face_space, observers.space.fit
    faces = len(fit.coordinates)
    cautions = {
        f"{faces} faces cannot support {asked.dimensions} dimensions, so {used.dimensions} are used.": (
            used.dimensions < asked.dimensions
        ),
        "With no more than 4 faces for each dimension, even random ratings give a low stress.": (
            faces <= 4 * used.dimensions
        ),
        "The ordinal solution was degenerate: clumps of points, or too few distinct ratings, gave a stress "
        "near 0 that fixes no distances. The interval level is used in its place.": used.level != asked.level,
        "This solution is degenerate: its points have collapsed into clumps. Its stress is no sign of a good "
        "fit. Try analysis.face_space.level: ratio.": fit.degenerate,
        "The fit did not converge. Try more starts or fewer dimensions under analysis.face_space.": (
            not fit.converged
        ),
    }
    return [text for text, applies in cautions.items() if applies]
