"""Mean ratings: how the face groups differ, how far raters agree, and how the variables correlate."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, listing
from ..dataset import Dataset
from ..findings import Claim, Finding, no_basis, tested
from ..group_interaction import Side, compare_groups
from ..recognition.chance import below_chance
from ..results import Result, filled, stacked
from ..stats.basic import ALPHA, correlation
from ..stats.contrasts import FACES, Contrast, Effects, mean_differences, over_faces, over_people_and_faces
from ..wording import apa, bounded, interval, label, number, observers_named
from .by_face import (
    PERFORMANCE,
    RATES,
    FaceTable,
    face_table,
    pairs,
    rated_tables,
    rating_scores,
    reliability,
    shared_out,
)

UNRELIABLE = 0.6
RATERS_AND_FACES = "raters and faces"


class Means(NamedTuple):
    face_tables: list[FaceTable]
    differences: dict[tuple[FaceTable, FaceTable], list[Contrast]]
    correlations: dict[FaceTable, pd.DataFrame]  # a row for each pair of variables, with `reliable`


def means_stage(title: str, data: Dataset) -> Result:
    found, table = rated_tables(data), data.shared(face_table)
    analysed = [(sample.observers, sample.group, face) for sample in found for face in sample.table.index]
    differences = {pair: each for pair in pairs(found) if (each := group_differences(*pair, data))}
    correlations = {each: frame for each in found if len(frame := _correlations(each))}
    alphas = reliability(data.shared(rating_scores))
    tables = filled(
        structure_by_face=table.assign(analysed=table.index.isin(analysed)).reset_index(),
        structure_means=[
            sample.keys | {"variable": name, "faces": len(values), "mean": values.mean(), "sd": values.std()}
            for sample in found
            for name, values in sample.table.items()
            if len(values)
        ],
        structure_tests=[
            first.keys
            | {"minus_face_group": second.group, "variable": each.measure, "over": each.over}
            | each.test.row()
            for (first, second), contrasts in differences.items()
            for each in contrasts
        ],
        rating_reliability=alphas if len(alphas.dropna()) else [],
        structure_correlations=stacked((each.keys, frame) for each, frame in correlations.items()),
    )
    leading = [
        (first, each) for (first, _), found in differences.items() for each in found if each.over != FACES
    ]
    sentences = [
        f"{first} less {each.other_group} faces, in {each.measure}: {number(each.test.difference)}, "
        f"{interval(each.test)}, {apa(each.test)} over raters and faces."
        for first, each in leading
        if np.isfinite(each.test.p)
    ]
    cautions = [note for sample in found for note in _left_out(sample)]
    cautions += [
        f"d′ and C of {observers_named(group)} are left out, as their recognition is below chance."
        for group in data.shared(below_chance)
    ]
    if weak := sorted(set(alphas.loc[alphas["alpha"] < UNRELIABLE, "question"])):
        cautions.append(
            f"Raters agree little on {listing(weak)} (alpha under {bounded(UNRELIABLE)} in a face group), "
            "which weakens correlations and loadings. More raters would help."
        )
    subset = data.options.structure.faces_per_group
    chosen = (
        f"Up to {subset} random faces of each group, half of each sex where known," if subset else "All faces"
    )
    choice = (
        f"{chosen} with complete data were analysed, with ratings and performance from one observer group."
    )
    if data.shared(shared_out):
        choice += (
            " As raters judged different faces, each face's mean was adjusted for its raters' own levels, by "
            "least squares, and α was stepped down to the mean number of ratings of a face."
        )
    marked = {each: frame.assign(reliable=frame["p"] < ALPHA) for each, frame in correlations.items()}
    details = Means(found, differences, marked)
    findings = [*(_finding(*each) for each in leading), *_untested(differences)]
    return Result(
        title, tables, findings, cautions, sentences, [choice], drawing="mean ratings", details=details
    )


def group_differences(first: FaceTable, second: FaceTable, data: Dataset) -> list[Contrast]:
    """First less second on each variable that both have: over faces, and for a rating over raters too."""
    found = []
    for name in first.table.columns.intersection(second.table.columns).drop(RATES, errors="ignore"):
        by_faces = over_faces(name, second.group, first.table[name], second.table[name])
        if np.isnan(by_faces.test.se):  # too few faces
            continue
        found.append(by_faces)
        if name not in PERFORMANCE:
            with suppress(CannotAnalyseError):
                test = over_people_and_faces(_by_rater(first, second, data, name)[0])
                found.append(replace(by_faces, over=RATERS_AND_FACES, test=test))
    return found


def _by_rater(first: FaceTable, second: FaceTable, data: Dataset, name: str) -> tuple[Effects, pd.Index]:
    """Each rater's mean for the first group less that for the second, and the faces."""
    every = data.shared(rating_scores)
    scores = pd.concat(
        {
            each.group: every[each.observers, each.group, name].loc[each.table.index]
            for each in (first, second)
        }
    )
    return mean_differences(scores.T, scores.index.get_level_values(0) == first.group), scores.index


def between_groups(title: str, data: Dataset) -> list[Result]:
    """For each question, the interaction of observer group and face group."""
    owned = [pair for pair in pairs(rated_tables(data)) if pair[0].own]
    if len({first.observers for first, _ in owned}) < 2:
        return []
    sides = defaultdict(list)
    for first, second in owned:
        for each in group_differences(first, second, data):
            if each.over == RATERS_AND_FACES:
                effects = _by_rater(first, second, data, each.measure)
                side = Side(first.observers, first.group, second.group, *effects, _finding(first, each))
                sides[each.measure].append(side)
    return compare_groups(title, "rating_interaction", sides.values(), predicted=0)


def _finding(first: FaceTable, contrast: Contrast) -> Finding:
    claim = Claim(
        f"{first} were rated",
        "higher than",
        "lower than",
        "neither reliably higher nor lower than",
        "the same by every rater, which leaves nothing to test, against",
        f" {contrast.other_group} faces in {contrast.measure}.",
    )
    return tested(
        "rating_difference", contrast.test, claim, 0, observer_group=first.observers, measure=contrast.measure
    )


def _untested(differences: dict[tuple[FaceTable, FaceTable], list[Contrast]]) -> Iterator[Finding]:
    for (first, second), contrasts in differences.items():
        done = [*PERFORMANCE, *(each.measure for each in contrasts if each.over == RATERS_AND_FACES)]
        for name in (each.measure for each in contrasts if each.measure not in done):
            cause = (
                f"{first} cannot be tested against {second.group} faces in {name}: that needs 2 raters of "
                "both."
            )
            yield no_basis("rating_difference", cause, observer_group=first.observers, measure=name)


def _left_out(sample: FaceTable) -> list[str]:
    notes = []
    if sample.undefined:
        why = " d′ and C need a face answered both as old and as new." * ("d_prime" in sample.undefined)
        notes.append(f"Left out, as no face has a value: {listing(map(label, sample.undefined))}.{why}")
    if sample.constant:
        notes.append(f"Constant, so in no correlation or component: {listing(map(label, sample.constant))}.")
    if lacking := sample.lacking:
        counts = listing(f"{label(name)} for {count}" for name, count in lacking.items())
        notes.append(f"Faces that lack a value are left out ({counts}), which leaves {len(sample.table)}.")
    return [f"{sample}. {note}" for note in notes]


def _correlations(sample: FaceTable) -> pd.DataFrame:
    with suppress(CannotAnalyseError):
        return pd.DataFrame(
            {"first": first, "second": second} | correlation(sample.table[first], sample.table[second]).row()
            for position, first in enumerate(sample.variables)
            for second in sample.variables[:position]
        )
    return pd.DataFrame()
