"""The section on similarity ratings: their reliability, and similarity within and between groups."""

import math

import numpy as np
import pandas as pd

from ..comparisons import FACES, if_possible
from ..inference import cronbach_alpha
from ..similarity import (
    DENSITY,
    OTHER_CLUSTER,
    OWN_CLUSTER,
    cluster_comparisons,
    density_comparisons,
    means_by_face,
)
from .blocks import Block, Caution, Plot, Section, Table, Text
from .cohort import Cohort, cluster_results, conclusion, draw_matrix, tests_table
from .style import bounded, number, panels

PAPER = {
    (DENSITY, FACES): "3.9, 4.6; t(42) = 5.47",
    (OWN_CLUSTER, FACES): "3.9, 2.9; t(42) = 11.62",
    (OTHER_CLUSTER, FACES): "4.6, 2.9; t(42) = 11.64",
}


def similarity_section(title: str, cohort: Cohort) -> Section:
    ratings, own = cohort.ratings, cohort.own
    groups, means = ratings.groups, means_by_face(ratings.matrix, ratings.groups)
    comparisons, findings, results = [], [], []
    for other in cohort.others(groups):
        both, by_people = density_comparisons(ratings, own, other)
        tests = [both, *cluster_comparisons(means, groups, own, other), by_people]
        comparisons += tests
        results += cluster_results("similarity", own, tests)
        alike = conclusion(both, "less alike than", "more alike than", "not reliably more or less alike than")
        values = f"{number(both.second)} against {number(both.first)}"
        if both.defined:
            findings.append(f"{other} faces were {alike} own-group faces (mean similarity {values}).")
    alpha = if_possible(lambda: cronbach_alpha(ratings.values.T))
    counts = np.isfinite(ratings.values).sum(axis=0)
    summary = {"raters": len(ratings.raters), "faces": len(groups), "pairs_rated": np.count_nonzero(counts)}
    if alpha is not None and math.isfinite(alpha):
        # Spearman and Brown: where raters share the pairs, each mean rests on only some of them.
        share = counts[counts > 0].mean() / len(ratings.raters)
        summary["alpha"] = alpha = share * alpha / (1 + (share - 1) * alpha)
        results.insert(0, f"The reliability of the mean similarity ratings was α = {bounded(alpha)}.")
        reliability = f"Cronbach's α, with raters as items, is {bounded(alpha)} (the paper's is .90)."
    else:
        reliability = "Reliability needs at least 2 raters with varied ratings of the same pairs."
    blocks: list[Block] = [
        Text(
            f"Raters: {len(ratings.raters)}. Faces: {len(groups)}. Ratings of each pair: "
            f"{number(counts.mean(), 1)} on average. {reliability} {cohort.beside_paper}"
        ),
        *cohort.cautions(groups),
    ]
    if missing := np.count_nonzero(counts == 0):
        blocks.append(Caution(f"Nobody rated {missing} of the {len(counts)} pairs. They get no weight."))
    figure, (axes,) = panels(size=(4.4, 3.8))
    draw_matrix(axes, ratings.matrix, groups, cohort)
    first, second = np.triu_indices(len(groups), 1)
    pairs = {"first_face": groups.index[first], "second_face": groups.index[second], "raters": counts}
    blocks += [
        *tests_table(
            "similarity_tests", comparisons, "Mean similarity within and between face groups.", PAPER
        ),
        Plot(
            f"similarity_matrix_{cohort.name}",
            figure,
            "The mean rating of each pair, by face group. Darker is more alike.",
        ),
        Table("similarity_reliability", pd.DataFrame([summary])),
        Table("similarity_by_pair", pd.DataFrame(pairs | {"similarity": ratings.mean()})),
        Table("similarity_by_face", means.add_prefix("to_").join(groups.rename("face_group")).reset_index()),
    ]
    choice = (
        "Similarity within groups was tested over people and faces together, with a jackknife over faces."
    )
    return Section(title, blocks, findings, results, [choice])
