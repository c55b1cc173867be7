"""Mean ratings and their correlations."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ...published import otoole1994 as paper
from ...ratings.by_face import RATES, FaceTable
from ...ratings.means import RATERS_AND_FACES, Means
from ...results import Result
from ...wording import apa, bounded, label, number
from ..blocks import BesidePaper, Block, Table, Text
from ..figures import in_words


def draw_means(result: Result) -> Iterator[Block]:
    means: Means = result.details
    if "structure_means" in result.tables:
        yield from _means(means.face_tables)
    for pair, contrasts in means.differences.items():
        yield from _differences(*pair, contrasts)
    if "rating_reliability" in result.tables:
        caption = "Reliability of each mean rating: Cronbach's alpha over raters, within each face group."
        yield Table(result.tables["rating_reliability"], caption, folded=True)
    else:
        yield Text("Reliability needs at least two raters whose answers vary.")
    yield from (_triangle(*each) for each in means.correlations.items())


def _means(found: Sequence[FaceTable]) -> Iterator[Block]:
    shown = pd.DataFrame(
        {
            f"{sample}, n = {len(sample.table)}": {
                name: number(values.mean()) + (f" ({number(values.std())})" if len(values) > 1 else "")
                for name, values in sample.table.drop(columns=RATES, errors="ignore")
                .to_dict("series")
                .items()
            }
            for sample in found
            if len(sample.table)
        }
    )
    caption = (
        "Ratings and recognition of each group of faces. Means (SD) over faces. Scales start at 1, and "
        "higher is more of the quality. A yes/no question gives the "
        "share of yes."
    )
    yield Table(_named_rows(shown), caption, source="structure_means", main=True)
    published = pd.DataFrame(paper.MEANS, pd.Index(["paper: own group", "paper: other group"])).T
    caption = "Means (SD) over faces, beside the paper's Table 2."
    if "typicality" in found[0].table:
        caption += " Its own-group typicality is as scanned; its t test implies about 1.95."
    yield BesidePaper(1994, Table(_named_rows(shown.join(published)), caption, source="structure_means"))


def _named_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(axis=1, how="all").rename(index=in_words).reset_index(names="")


def _differences(first: FaceTable, second: FaceTable, contrasts: Sequence[Any]) -> Iterator[Block]:
    published = {name: f"t(158) = {number(t)}" for name, t in paper.T_VALUES.items() if first.own}
    leading = {each.measure: apa(each.test) for each in contrasts if each.over == RATERS_AND_FACES}
    shown = pd.DataFrame(
        {
            "": label(each.measure),
            "difference": each.test.difference,
            "over raters and faces": leading.get(each.measure),
            "over faces": apa(each.test),
            "paper, where reliable": published.get(each.measure),
        }
        for each in contrasts
        if each.over != RATERS_AND_FACES
    )
    if shown.empty:
        return
    caption = f"{first}, less {second.group} faces. The test over faces holds only for these people."
    ours = shown.drop(columns="paper, where reliable")
    yield Table(ours.dropna(axis=1, how="all"), caption, source="structure_tests")
    if shown["paper, where reliable"].notna().any():
        beside = shown.drop(columns="over raters and faces")
        yield BesidePaper(1994, Table(beside, caption, source="structure_tests"))


def _triangle(sample: FaceTable, frame: pd.DataFrame) -> Table:
    def square(column: str) -> pd.DataFrame:
        cells = frame.pivot(index="first", columns="second", values=column)
        return cells.loc[sample.variables[1:], sample.variables[:-1]].rename(index=label, columns=label)

    shown = square("r").map(bounded, na_action="ignore").fillna("").reset_index(names="")
    marked = square("reliable").reset_index(names="").eq(True)
    caption = f"{sample}: correlations over faces. Bold is p < .05."
    return Table(shown, caption, marked=marked, source="structure_correlations")
