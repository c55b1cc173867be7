"""Canonical correlations of ratings with performance."""

from collections.abc import Iterator

from ...results import Result
from ..blocks import BesidePaper, Block, Table, Text
from .components import DIFFERENCES

_GUIDE = (
    "The first canonical correlation is the highest that any weighting of the ratings has with any weighting "
    "of d′, C, the hit and false alarm rates, and repetition. It is well above 0 by chance alone, the more "
    "so with few faces, so go by the test."
)


def draw_canonical(result: Result) -> Iterator[Block]:
    first_pairs = result.details
    yield Text(_GUIDE)
    caption = "First canonical correlations, and likelihood-ratio tests of any relation."
    yield Table(first_pairs.drop(columns="paper", errors="ignore"), caption, source="canonical_tests")
    if "paper" in first_pairs:
        caption = "First canonical correlations. The paper's was higher for other-group faces."
        shown = first_pairs.filter(["", "repetition as", "r", "paper"])
        yield BesidePaper(1994, Table(shown, caption, source="canonical_tests"))
    if "canonical_differences" in result.tables:
        yield Table(result.tables["canonical_differences"], DIFFERENCES)
    yield Table(result.tables["canonical_tests"], "Every pair, tested with those after it.", folded=True)
