"""The 1994 study's Experiment 2 and simulations, as sections of the report."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd

from ...protocols.errors import listing
from .. import structure_paper as paper
from ..dataset import CannotAnalyseError, Dataset
from ..inference import correlation
from ..structure import (
    RATES,
    Difference,
    Sample,
    answered_ratings,
    face_table,
    group_differences,
    pairs,
    reliability,
    samples,
)
from . import network
from .blocks import Block, Caution, Section, Table, Text, attempt
from .statistics import ALPHA, apa, interval
from .structure_axes import components_section
from .structure_canonical import canonical_section
from .structure_parts import calibration, described, label, stacked
from .style import bounded, number

UNRELIABLE = 0.6


def sections(data: Dataset) -> list[Section]:
    """Ratings, principal components, canonical correlation and the network, or what each lacks."""
    table = cache(lambda: face_table(data))
    every = cache(lambda: samples(table(), data))

    def rated() -> list[Sample]:
        raters = set(data.task("rating")["observer_group"].unique())
        return [sample for sample in every() if sample.observers in raters]

    return [
        attempt(title := "Ratings of the faces", lambda: _ratings(title, rated(), table(), data)),
        attempt(
            title := "Structure of ratings and performance", lambda: components_section(title, rated(), data)
        ),
        attempt(title := "Canonical correlation", lambda: canonical_section(title, rated(), data)),
        *network.sections(data, every, rated),
    ]


def _ratings(title: str, found: Sequence[Sample], table: pd.DataFrame, data: Dataset) -> Section:
    ratings, subset = answered_ratings(data), data.choices.structure.faces_per_group
    analysed = [(sample.observers, sample.group, face) for sample in found for face in sample.table.index]
    blocks: list[Block] = [
        *calibration(data),
        *(Caution(note) for sample in found for note in _left_out(sample)),
        Table("structure_by_face", table.assign(analysed=table.index.isin(analysed)).reset_index()),
        *_means(found),
    ]
    findings, results, tests = [], [], []
    for first, second in pairs(found):
        if differences := group_differences(first, second, ratings):
            frame, shown = _differences(first, second, differences)
            tests.append(frame)
            blocks.append(shown)
            findings += _rated_differently(first, second, differences)
            results += [
                f"{described(first)} less {second.group} faces, in {each.variable}: "
                f"{number(test.difference)}, {interval(test)}, {apa(test)} over raters and faces."
                for each in differences
                if (test := each.over_both) and np.isfinite(test.p)
            ]
    blocks += [Table("structure_tests", pd.concat(tests))] if tests else []
    blocks += [*_reliability(reliability(ratings)), *_correlations(found)]
    chosen = (
        f"Up to {subset} random faces of each group, half of each sex where known," if subset else "All faces"
    )
    choice = (
        f"{chosen} with complete data were analysed, with ratings and performance from one observer group."
    )
    return Section(title, blocks, findings, results, [choice])


def _left_out(sample: Sample) -> list[str]:
    notes = []
    if sample.undefined:
        why = " d′ and C need a face answered both as old and as new." * ("d_prime" in sample.undefined)
        notes.append(f"Left out, as no face has a value: {listing(map(label, sample.undefined))}.{why}")
    if sample.constant:
        notes.append(f"Constant, so in no correlation or component: {listing(map(label, sample.constant))}.")
    if lacking := sample.lacking:
        counts = listing(f"{label(name)} for {count}" for name, count in lacking.items())
        notes.append(f"Faces that lack a value are left out ({counts}), which leaves {len(sample.table)}.")
    return [f"{described(sample)}. {note}" for note in notes]


def _means(found: Sequence[Sample]) -> list[Block]:
    rows = [
        sample.keys | {"variable": name, "faces": len(values), "mean": values.mean(), "sd": values.std()}
        for sample in found
        for name, values in sample.table.items()
        if len(values)
    ]
    if not rows:
        return []
    shown = pd.DataFrame(
        {
            f"{described(sample)}, n = {len(sample.table)}": {
                name: number(values.mean()) + (f" ({number(values.std())})" if len(values) > 1 else "")
                for name, values in sample.table.drop(columns=RATES, errors="ignore")
                .to_dict("series")
                .items()
            }
            for sample in found
            if len(sample.table)
        }
    )
    published = pd.DataFrame(paper.MEANS, pd.Index(["paper: own group", "paper: other group"])).T
    shown = shown.join(published).dropna(axis=1, how="all").rename(index=label).reset_index(names="")
    caption = (
        "Mean (SD) over faces, as in the paper's Table 2. A yes/no question gives the proportion of yes."
    )
    if "typicality" in found[0].table:
        caption += " The paper's own-group typicality is as scanned; its t test implies about 1.95."
    return [Table("structure_means", pd.DataFrame(rows), caption, shown)]


def _differences(
    first: Sample, second: Sample, differences: Sequence[Difference]
) -> tuple[pd.DataFrame, Table]:
    keys = first.keys | {"minus_face_group": second.group}
    frame = pd.DataFrame(
        keys | {"variable": each.variable, "over": over} | test.row()
        for each in differences
        for over, test in {"faces": each.over_faces, "raters and faces": each.over_both}.items()
        if test
    )
    published = {name: f"t(158) = {number(t)}" for name, t in paper.T_VALUES.items() if first.own}
    shown = pd.DataFrame(
        {
            "": label(each.variable),
            "difference": each.over_faces.difference,
            "over raters and faces": apa(each.over_both) if each.over_both else None,
            "over faces, as in the paper": apa(each.over_faces),
            "paper, where reliable": published.get(each.variable),
        }
        for each in differences
    )
    caption = (
        f"{described(first)}, less {second.group} faces. The test over faces holds only for these people. "
        "For d′ and C over people, see the recognition results."
    )
    return frame, Table(None, shown.dropna(axis=1, how="all"), caption)


def _rated_differently(first: Sample, second: Sample, differences: Sequence[Difference]) -> list[str]:
    tested = {each.variable: each.over_both for each in differences if each.over_both}
    parts = [
        f"{word} than {second.group} faces in {' and '.join(names)}"
        for word, sign in (("higher", 1), ("lower", -1))
        if (names := [name for name, test in tested.items() if test.p < ALPHA and sign * test.difference > 0])
    ]
    how = ", and ".join(parts) or f"neither reliably higher nor lower than {second.group} faces"
    return [f"{described(first)} were rated {how}."] if tested else []


def _reliability(table: pd.DataFrame) -> list[Block]:
    if table.dropna().empty:
        return [Text("Reliability needs at least two raters whose answers vary.")]
    caption = "Reliability of each mean rating: Cronbach's alpha over raters, within each face group."
    blocks: list[Block] = [Table("rating_reliability", table, caption, folded=True)]
    if weak := sorted(set(table.loc[table["alpha"] < UNRELIABLE, "question"])):
        text = (
            f"Raters agree little on {listing(weak)} (alpha under {bounded(UNRELIABLE)} in a face group), "
            "which weakens correlations and loadings. More raters would help."
        )
        blocks.append(Caution(text))
    return blocks


def _correlations(found: Sequence[Sample]) -> list[Block]:
    blocks, frames = [], []
    for sample in found:
        names = sample.variables
        with suppress(CannotAnalyseError):
            rows = [
                {"first": first, "second": second}
                | correlation(sample.table[first], sample.table[second]).row()
                for position, first in enumerate(names)
                for second in names[:position]
            ]
            if rows:
                frames.append((sample.keys, frame := pd.DataFrame(rows)))
                blocks.append(_triangle(sample, frame))
    return [*blocks, Table("structure_correlations", stacked(frames))] if frames else []


def _triangle(sample: Sample, frame: pd.DataFrame) -> Table:
    def square(column: str) -> pd.DataFrame:
        cells = frame.pivot(index="first", columns="second", values=column)
        return cells.loc[sample.variables[1:], sample.variables[:-1]].rename(index=label, columns=label)

    shown = square("r").map(bounded, na_action="ignore").fillna("").reset_index(names="")
    marked = (square("p") < ALPHA).reset_index(names="").eq(True)
    caption = f"{described(sample)}: correlations, as in the paper's Table 3. Bold is p < .05."
    return Table(None, shown, caption, marked=marked)
