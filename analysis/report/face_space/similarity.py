"""Similarity ratings, and the differences between raters."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from ...face_space.observer_group import ObserverGroup
from ...published import byatt2004 as paper
from ...results import Result
from ...wording import bounded, number
from ..blocks import BesidePaper, Block, Plot, Table, Text
from ..figures import panels
from .shared import draw_matrix, tests_table


def draw_similarity(result: Result) -> Iterator[Block]:
    (observers, ratings_a_pair), summary = result.details, result.tables["similarity_reliability"].iloc[0]
    reliability = "Reliability needs at least 2 raters with varied ratings of the same pairs."
    if "alpha" in summary:
        reliability = f"Cronbach's α, with raters as items, is {bounded(summary['alpha'])}."
        yield BesidePaper(2004, Text(f"{reliability} The paper's is {bounded(paper.RELIABILITY)}."))
    yield Text(
        f"Raters: {summary['raters']}. Faces: {summary['faces']}. Ratings of each pair: "
        f"{number(ratings_a_pair, 1)} on average. {reliability}"
    )
    caption = "Mean similarity within and between face groups."
    yield from tests_table(result, "similarity_tests", caption, paper.SIMILARITY_TESTS)
    caption = "The mean rating of each pair, by face group. Darker is more alike."
    yield Plot(f"similarity_matrix_{observers.name}", partial(_matrix_figure, observers), caption)


def _matrix_figure(observers: ObserverGroup) -> Figure:
    figure, (axes,) = panels(size=(3.3, 2.7))
    draw_matrix(
        axes, observers.ratings.matrix, observers.ratings.groups, observers.own, "Mean similarity rating"
    )
    axes.set(xlabel="Faces, by group")
    return figure


def draw_raters(result: Result) -> Iterator[Block]:
    summary, mean_r2 = result.details
    yield Text(
        "INDSCAL fits one space to all raters, with each rater's own weight "
        "on each dimension. Its dimensions are not those of the MDS solution, and they are well defined "
        f"only as far as raters truly differ. The mean r² of a rater is {bounded(mean_r2)}."
    )
    yield Table(summary, "Weights by dimension. Each rater's sum to 1.", source="indscal_weights")
    if "indscal_tests" in result.tables:
        caption = "Observer groups compared, for these very faces. The adjusted p is Bonferroni's."
        yield Table(result.tables["indscal_tests"], caption, digits=3)
    yield Table(result.tables["indscal_weights"], "Each rater's weights.", folded=True)
