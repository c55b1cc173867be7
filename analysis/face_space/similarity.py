"""The analysis of the similarity task: its ratings, the face space, and differences between raters."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...common.errors import if_possible
from ...protocols.analysis_options import AnalysisOptions
from ...protocols.tasks.base import Protocol
from ..dataset import Dataset
from ..factors.measures import Measure, Score, mean_of
from ..factors.pooling import noting_pooled
from ..factors.response_times import response_time_stages
from ..factors.stage import cell_stages, planned_tests
from ..findings import Claim, Finding, no_basis, tested
from ..group_interaction import Side
from ..models.raters import reliability_of_means
from ..representations.stage import model_stages
from ..results import Headline, Result, attempt, filled
from ..stats.contrasts import Contrast
from ..wording import bounded, number
from .observer_group import ObserverGroup, between_groups, for_each_group, group_headlines, observer_groups
from .pairs import Ratings, cluster_contrasts, density_contrasts, density_difference, means_by_face
from .raters import raters_stage
from .sentences import cluster_sentences, contrasts_table, untested
from .space import space_stage


def stages(data: Dataset) -> list[Result]:
    individuals = "Differences between raters (INDSCAL)"
    rated = [
        *for_each_group("Similarity ratings", ratings_stage, data, "similarity"),
        *between_groups("Similarity: observer groups compared", data, "similarity", _sides, predicted=-1),
    ]
    spaces = [
        *for_each_group("Face space (MDS)", space_stage, data, "similarity"),
        *([attempt(individuals, raters_stage, data)] if "similarity" in data.trials else []),
    ]
    believed = "similarity" in data.trials and not any(map(_is_reversed, data.shared(observer_groups)))
    return [
        *noting_pooled(rated, data, "similarity"),
        *(_by_cell(data) if believed else []),
        *noting_pooled(spaces, data, "similarity"),
        *(model_stages(data, "similarity") if believed else []),
    ]


def _is_reversed(observers: ObserverGroup) -> bool:
    return bool(if_possible(lambda: observers.ratings.reversal))


def planned(protocol: Protocol, options: AnalysisOptions) -> Iterator[str]:
    yield (
        "For each observer group, mean similarity among own-group faces will be compared with that within "
        "each other face group, over both people and faces, two-sided at alpha = .05. Other-group faces are "
        "predicted to be more alike."
    )
    yield f"The mean ratings will be scaled in {options.face_space.dimensions} dimensions."
    yield from planned_tests(protocol, "mean similarity", timed="answered")


def _by_cell(data: Dataset) -> list[Result]:
    """A pair has a face group only if both of its faces are of that group."""
    trials, faces = data.task("similarity").dropna(subset="response"), ("left_face", "right_face")
    trials = trials.query("left_group == right_group != '' and left_face != right_face")
    if trials.empty:
        return []
    trials = trials.assign(face_group=trials["left_group"])
    choice = "Similarity ratings and their response times were analysed by cell in pairs from one face group."
    scores = [Score("similarity", mean_of("response"))]
    measure = Measure("similarity", scores, -1, "other_group_density", faces, choice=choice)
    return [
        *cell_stages("Similarity", data, "similarity", trials, measure),
        *response_time_stages("Similarity", data, "similarity", trials, faces=faces),
    ]


def headlines(data: Dataset) -> list[Headline]:
    def leading(observers: ObserverGroup) -> Iterator[Contrast]:
        for other in [] if _is_reversed(observers) else observers.others(observers.ratings.groups):
            yield density_contrasts(observers.ratings, observers.own, other)[0]

    return group_headlines(data, "similarity", "similarity within the group", leading)


def _sides(observers: ObserverGroup) -> Iterator[Side]:
    ratings, own = observers.ratings, observers.own
    for other in observers.others(ratings.groups):
        effects = density_difference(ratings.values, ratings.groups == own, ratings.groups == other)
        finding = _density_finding(density_contrasts(ratings, own, other)[0], ratings)
        yield Side(observers.name, own, other, effects, ratings.groups.index, finding)


def ratings_stage(title: str, observers: ObserverGroup) -> Result:
    ratings, own = observers.ratings, observers.own
    groups, means = ratings.groups, means_by_face(ratings.matrix, ratings.groups)
    contrasts, findings, sentences = [], [], []
    for other in observers.others(groups):
        both, by_people = density_contrasts(ratings, own, other)
        tests = [both, *cluster_contrasts(means, groups, own, other), by_people]
        contrasts += tests
        sentences += [] if _noise(ratings) else cluster_sentences("similarity", own, tests)
        findings += [_density_finding(both, ratings)] if both.defined else []
    counts = np.isfinite(ratings.values).sum(axis=0)
    summary = {"raters": len(ratings.raters), "faces": len(groups), "pairs_rated": np.count_nonzero(counts)}
    if math.isfinite(alpha := reliability_of_means(ratings.values.T)):
        summary["alpha"] = alpha
        sentences.insert(0, f"The reliability of the mean similarity ratings was α = {bounded(alpha)}.")
    cautions = observers.cautions(groups)
    if missing := np.count_nonzero(counts == 0):
        cautions.append(f"Nobody rated {missing} of the {len(counts)} pairs. They get no weight.")
    first, second = np.triu_indices(len(groups), 1)
    pairs = {"first_face": groups.index[first], "second_face": groups.index[second], "raters": counts}
    tables = filled(
        similarity_tests=contrasts_table(contrasts),
        similarity_reliability=[summary],
        similarity_by_pair=pd.DataFrame(pairs | {"similarity": ratings.mean()}),
        similarity_by_face=means.add_prefix("to_").join(groups.rename("face_group")).reset_index(),
    )
    choice = (
        "Similarity within groups was tested over people and faces together, with a jackknife over faces "
        "(Arvesen, 1969). Reliability is Cronbach's (1951) α, with raters as items."
    )
    details = observers, counts.mean()
    return Result(
        title, tables, findings, cautions, sentences, [choice], drawing="similarity", details=details
    )


def _noise(ratings: Ratings) -> str | None:
    """Raters who share no pair cannot be seen to agree, but their own differences can still be tested."""
    return ratings.doubt if ratings.overlap else ratings.reversal


def _density_finding(both: Contrast, ratings: Ratings) -> Finding:
    if cause := _noise(ratings):
        return no_basis("other_group_density", cause, measure="similarity")
    claim = Claim(
        f"{both.other_group} faces were",
        "less alike than",
        "more alike than",
        "not reliably more or less alike than",
        untested(both),
        f" own-group faces (mean similarity {number(both.second)} against {number(both.first)}).",
    )
    return tested("other_group_density", both.test, claim, -1, measure="similarity")
