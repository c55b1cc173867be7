"""How far the ratings, taken together, go with recognition performance."""

from typing import Any

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError
from ..basis import WITHHELD
from ..dataset import Dataset
from ..findings import Claim, Finding, no_basis, tested
from ..models.canonical import CanonicalCorrelation, CollinearError, canonical_correlation, first_in_subsets
from ..published import otoole1994 as paper
from ..results import Result, filled, stacked
from ..stats.basic import ALPHA, Estimate
from ..wording import bounded, number, p_value
from .axes import too_few_faces
from .by_face import PERFORMANCE, RATES, FaceTable, pairs, rated_tables, raters_doubt
from .relations import difference_claim, difference_row, jackknifed_difference

SUBSETS = 200


def canonical_stage(title: str, data: Dataset) -> Result:
    notes, fits = [], []
    for sample in rated_tables(data):
        for moved in (False, True) if "repetition" in sample.variables else (False,):
            try:
                fits.append((sample, moved, _correlate(sample, moved, notes)))
            except CannotAnalyseError as error:
                notes.append(f"{sample}. {error}")
    notes = list(dict.fromkeys(notes))
    if not fits:
        raise CannotAnalyseError(" ".join(notes))
    tests, loadings, rows, findings, sentences = [], [], [], [], []
    doubts = {sample: raters_doubt(sample, data) for sample, _, _ in fits}
    for sample, moved, fit in fits:
        keys, every_pair = sample.keys | {"repetition_as_rating": moved}, fit.tests.assign(r=fit.correlations)
        sets = pd.concat(
            {"ratings": fit.x_loadings, "performance": fit.y_loadings}, names=["set", "variable"]
        )
        tests.append((keys, every_pair.reset_index()))
        loadings.append((keys, sets.melt(value_name="loading", ignore_index=False).reset_index()))
        about = {"observer_group": sample.observers}
        if doubt := doubts[sample]:
            findings += [] if moved else [no_basis("canonical_correlation", f"{sample}. {doubt}", **about)]
            continue
        wilks, f, df1, df2, p, r = every_pair.iloc[0]
        role = ("a rating" if moved else "performance") if "repetition" in sample.variables else None
        published = None if sample.own is None else paper.CANONICAL[moved][not sample.own]
        rows.append((str(sample), role, r, published, r**2, wilks, f, df1, df2, p))
        if not moved:
            related = "were related"
            claim = Claim(
                f"{sample}: ratings",
                related,
                related,
                "were not reliably related",
                "could not be related",
                f" to performance (r = {bounded(r)}, {p_value(p)}).",
            )
            findings.append(tested("canonical_correlation", Estimate(r, p=p), claim, 0, **about))
            sentences.append(
                f"{sample}: the first canonical correlation of ratings with performance was "
                f"{bounded(r)}, Wilks' Λ = {bounded(wilks)}, F({df1:.0f}, {df2:.1f}) = {number(f)}, "
                f"{p_value(p)}."
            )
    unmoved = {sample: fit for sample, moved, fit in fits if not moved}
    differing, compared = _differences(unmoved, doubts, data)
    columns = ["", "repetition as", "r", "paper", "r²", "Wilks' Λ", "F", "df1", "df2", "p"]
    first = pd.DataFrame(rows, columns=columns).dropna(axis=1, how="all")
    return Result(
        title,
        {"canonical_tests": stacked(tests), "canonical_loadings": stacked(loadings)}
        | filled(canonical_differences=compared),
        [*findings, *differing],
        notes,
        sentences,
        ["Canonical correlations were tested by Wilks' Λ and Rao's F."],
        drawing="canonical" if rows else WITHHELD,
        details=first,
    )


def _differences(
    fits: dict[FaceTable, CanonicalCorrelation], doubts: dict[FaceTable, str | None], data: Dataset
) -> tuple[list[Finding], list[dict[str, Any]]]:
    """The paper's claim that ratings tell more of performance for other-group faces."""
    findings, rows = [], []
    for own, other in (pair for pair in pairs(list(fits)) if pair[0].own):
        about, both = {"observer_group": own.observers}, {sample: fits[sample] for sample in (own, other)}
        if doubt := doubts[own] or doubts[other] or _incomparable(both):
            cause = f"The canonical correlations of {own.group} and {other.group} faces cannot be compared."
            findings.append(no_basis("canonical_difference", f"{cause} {doubt}", **about))
            continue
        faces, rng = min(len(sample.table) for sample in both), data.rng(f"canonical {own} {other}")
        sizes, without = zip(*(_among(faces, *each, rng) for each in both.items()), strict=True)
        test = jackknifed_difference(sizes, without)
        what = f"canonical correlation of ratings with performance in {faces} faces"
        claim = difference_claim(what, own, other, sizes, test)
        findings.append(tested("canonical_difference", test, claim, -1, **about))
        rows.append(difference_row("canonical correlation", own, other, sizes, test))
    return findings, rows


def _among(
    faces: int, sample: FaceTable, fit: CanonicalCorrelation, rng: np.random.Generator
) -> tuple[float, np.ndarray]:
    """The mean first correlation among this many of the faces, and that without each face in turn.

    Chance raises the correlation the more, the fewer the faces, so two compare only at one number.
    """
    sets = [sample.table.loc[:, side.index] for side in (fit.x_loadings, fit.y_loadings)]
    count = len(sample.table)
    subsets = rng.permuted(np.tile(np.arange(count) < faces, (SUBSETS if faces < count else 1, 1)), axis=1)
    found = first_in_subsets(sets[0], sets[1], np.vstack([~np.eye(count, dtype=bool), subsets]))
    return float(found[count:].mean()), found[:count]


def _incomparable(fits: dict[FaceTable, CanonicalCorrelation]) -> str | None:
    first, second = ([*fit.x_loadings.index, *fit.y_loadings.index] for fit in fits.values())
    if first != second:
        return "They rest on different variables."
    if not any(fit.tests["p"].iloc[0] < ALPHA for fit in fits.values()):
        return "Neither is reliable."
    return too_few_faces(min(len(sample.table) for sample in fits), len(first))


def canonical_sets(sample: FaceTable, moved: bool, rates: bool = True) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ratings, and performance. Repetition counts as performance unless `moved` (the paper's note 7)."""
    if not set(PERFORMANCE) & set(sample.variables):
        raise CannotAnalyseError("It needs d′ or C by face, from the same observer group as the ratings.")
    ratings = [name for name in sample.questions if moved or name != "repetition"]
    if not ratings:
        raise CannotAnalyseError("It needs a rating that varies, other than repetition.")
    performance = sample.table.drop(columns=ratings + sample.constant + RATES * (not rates), errors="ignore")
    return sample.table.loc[:, ratings], performance


def _correlate(sample: FaceTable, moved: bool, notes: list[str]) -> CanonicalCorrelation:
    try:
        return canonical_correlation(*canonical_sets(sample, moved))
    except CollinearError as error:
        # With very few observers, d' and C are exact linear functions of the two rates.
        result = canonical_correlation(*canonical_sets(sample, moved, rates=False))
        notes.append(f"{sample}. {error} The hit and false alarm rates were left out.")
        return result
