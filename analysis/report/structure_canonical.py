"""How far the ratings, taken together, go with recognition performance."""

from collections.abc import Sequence

import pandas as pd

from .. import structure_paper as paper
from ..canonical import CanonicalCorrelation, CollinearError, canonical_correlation
from ..dataset import CannotAnalyseError, Dataset
from ..structure import Sample, canonical_sets
from .blocks import Caution, Section, Table, Text
from .statistics import ALPHA
from .structure_parts import calibration, described, stacked
from .style import bounded, number, p_value

_GUIDE = (
    "The first canonical correlation is the highest that any weighting of the ratings has with any weighting "
    "of d′, C, the hit and false alarm rates, and repetition. It is well above 0 by chance alone, the more "
    "so with few faces, so go by the test. The paper's was higher for other-group faces."
)


def canonical_section(title: str, found: Sequence[Sample], data: Dataset) -> Section:
    notes, fits = [], []
    for sample in found:
        for moved in (False, True) if "repetition" in sample.variables else (False,):
            try:
                fits.append((sample, moved, _correlate(sample, moved, notes)))
            except CannotAnalyseError as error:
                notes.append(f"{described(sample)}. {error}")
    notes = list(dict.fromkeys(notes))
    if not fits:
        raise CannotAnalyseError(" ".join(notes))
    tests, loadings, rows, findings, results = [], [], [], [], []
    for sample, moved, fit in fits:
        keys, every_pair = sample.keys | {"repetition_as_rating": moved}, fit.tests.assign(r=fit.correlations)
        sets = pd.concat(
            {"ratings": fit.x_loadings, "performance": fit.y_loadings}, names=["set", "variable"]
        )
        tests.append((keys, every_pair.reset_index()))
        loadings.append((keys, sets.melt(value_name="loading", ignore_index=False).reset_index()))
        wilks, f, df1, df2, p, r = every_pair.iloc[0]
        role = ("a rating" if moved else "performance") if "repetition" in sample.variables else None
        published = None if sample.own is None else paper.CANONICAL[moved][not sample.own]
        rows.append((described(sample), role, r, published, r**2, wilks, f, df1, df2, p))
        if not moved:
            how = "were related" if p < ALPHA else "were not reliably related"
            findings.append(
                f"{described(sample)}: ratings {how} to performance (r = {bounded(r)}, {p_value(p)})."
            )
            results.append(
                f"{described(sample)}: the first canonical correlation of ratings with performance was "
                f"{bounded(r)}, Wilks' Λ = {bounded(wilks)}, F({df1:.0f}, {df2:.1f}) = {number(f)}, "
                f"{p_value(p)}."
            )
    columns = ["", "repetition as", "r", "paper", "r²", "Wilks' Λ", "F", "df1", "df2", "p"]
    first = pd.DataFrame(rows, columns=columns).dropna(axis=1, how="all")
    blocks = [
        *calibration(data),
        *map(Caution, notes),
        Text(_GUIDE),
        Table(None, first, "First canonical correlations, and likelihood-ratio tests of any relation."),
        Table("canonical_tests", stacked(tests), "Every pair, tested with those after it.", folded=True),
        Table("canonical_loadings", stacked(loadings)),
    ]
    choice = "Canonical correlations were tested by Wilks' Λ and Rao's F."
    return Section(title, blocks, findings, results, [choice])


def _correlate(sample: Sample, moved: bool, notes: list[str]) -> CanonicalCorrelation:
    try:
        return canonical_correlation(*canonical_sets(sample, moved))
    except CollinearError as error:
        # With very few observers, d' and C are exact linear functions of the two rates.
        result = canonical_correlation(*canonical_sets(sample, moved, rates=False))
        notes.append(f"{described(sample)}. {error} The hit and false alarm rates were left out.")
        return result
