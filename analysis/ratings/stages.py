"""The analysis of the rating task: the 1994 study's Experiment 2, and its simulations."""

from collections.abc import Iterator

import pandas as pd

from ...common.errors import if_possible, joined
from ...protocols.analysis_options import AnalysisOptions
from ...protocols.tasks.base import Protocol
from ..dataset import Dataset
from ..factors.measures import Measure, Score, mean_of
from ..factors.pooling import noting_pooled
from ..factors.response_times import response_time_stages
from ..factors.stage import by_cell, planned_tests
from ..network.stages import network_stages
from ..results import Result, attempt
from .by_face import answered_ratings
from .canonical import canonical_stage
from .components import components_stage
from .means import between_groups, means_stage


def stages(data: Dataset) -> list[Result]:
    means = [
        attempt("Ratings of the faces", means_stage, data),
        *(if_possible(lambda: between_groups("Ratings: observer groups compared", data)) or ()),
    ]
    structure = [
        attempt("Structure of ratings and performance", components_stage, data),
        attempt("Canonical correlation", canonical_stage, data),
    ]
    return [
        *noting_pooled(means, data, "rating", "recognition"),
        *(if_possible(lambda: _by_cell(data)) or ()),
        *noting_pooled(structure, data, "rating", "recognition"),
        *network_stages(data),
    ]


def planned(protocol: Protocol, options: AnalysisOptions) -> Iterator[str]:
    yield (
        "Each face's mean rating will be compared between the face groups, over raters and faces together, "
        "two-sided at alpha = .05."
    )
    yield (
        "Within each face group, the ratings, with d′ and C where there are recognition sessions, will enter "
        "a principal components analysis with a varimax rotation."
    )
    yield from planned_tests(protocol, "each question's mean rating", timed="answered")


def _by_cell(data: Dataset) -> list[Result]:
    """Questions of different protocols may have different factors, or none."""
    trials, factors = answered_ratings(data), list(data.factors_of("rating"))
    alike: dict[tuple[str, ...], dict[str, pd.DataFrame]] = {}
    for question, rows in trials.groupby("question"):
        theirs = tuple(name for name in factors if any(rows[name].unique()))
        alike.setdefault(theirs, {})[str(question)] = rows
    scores = {name: [Score(name, mean_of("response"))] for name in trials["question"].unique()}
    results = []
    for theirs, questions in alike.items():
        title = f"Ratings of {joined(questions)}" if len(alike) > 1 else "Ratings"
        measured = [
            (rows, Measure(name, scores[name], 0, "face_group_difference"))
            for name, rows in questions.items()
        ]
        results += by_cell(title, data, "rating", measured) if theirs else []
        results += response_time_stages(title, data, "rating", pd.concat(questions.values()))
    return results
