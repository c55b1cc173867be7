"""The section on how raters, and observer groups, differ in the weight they give each dimension."""

from itertools import combinations

import pandas as pd

from ..dataset import Dataset
from ..face_space import most_dimensions, separation
from ..indscal import fit_indscal
from ..inference import independent_t
from ..similarity import Ratings
from .blocks import Block, Caution, Section, Table, Text
from .statistics import ALPHA
from .style import bounded


def indscal_section(title: str, data: Dataset) -> Section:
    trials = data.task("similarity")
    ratings = Ratings.from_trials(trials)
    dimensions = min(data.choices.face_space.dimensions, most_dimensions(len(ratings.groups)))
    fit = fit_indscal(-ratings.values, dimensions)
    numbers = pd.RangeIndex(1, dimensions + 1, name="dimension")
    weights = pd.DataFrame(fit.weights, pd.Index(ratings.raters[fit.raters], name="participant"), numbers)
    coordinates = pd.DataFrame(fit.coordinates, ratings.groups.index, numbers)
    observers = trials.groupby("participant").first().loc[weights.index, "observer_group"]
    summary = pd.DataFrame({"variance between face groups": separation(coordinates, ratings.groups)})
    for name, rows in weights.groupby(observers):
        summary[f"mean weight, observers {name}"], summary[f"SD, observers {name}"] = rows.mean(), rows.std()
    by_rater = pd.concat([observers, weights.add_prefix("weight_")], axis=1).assign(r2=fit.r2).reset_index()
    blocks: list[Block] = [
        Text(
            "This goes beyond the paper. INDSCAL fits one space to all raters, with each rater's own weight "
            "on each dimension. Its dimensions are not those of the MDS solution, and they are well defined "
            f"only as far as raters truly differ. The mean r² of a rater is {bounded(fit.r2.mean())}."
        ),
        *([] if fit.converged else [Caution("The fit did not converge. Try fewer dimensions.")]),
        Table(None, summary.dropna(axis=1).reset_index(), "Weights by dimension. Each rater's sum to 1."),
        Table("indscal_weights", by_rater, "Each rater's weights.", folded=True),
        Table("indscal_coordinates", coordinates.add_prefix("dimension_").reset_index()),
    ]
    findings = []
    if len(tests := _compare_observers(weights, observers)):
        caption = "Observer groups compared, for these very faces. The adjusted p is Bonferroni's."
        blocks.insert(-2, Table("indscal_tests", tests, caption, digits=3))
        differing = ", ".join(map(str, sorted(set(tests["dimension"][tests["adjusted_p"] < ALPHA]))))
        findings.append(
            f"For these faces, observer groups differed in the weight they gave to dimension {differing}."
            if differing
            else "Observer groups did not reliably differ in the weight they gave to any dimension."
        )
    choice = f"INDSCAL was fitted in {dimensions} dimensions to each rater's standardised ratings."
    return Section(title, blocks, findings, choices=[choice])


def _compare_observers(weights: pd.DataFrame, observers: pd.Series) -> pd.DataFrame:
    groups = [(name, rows) for name, rows in weights.groupby(observers) if len(rows) > 1]
    tests = pd.DataFrame(
        {"first_group": first, "second_group": second, "dimension": dimension}
        | independent_t(ones[dimension], others[dimension]).row()
        for (first, ones), (second, others) in combinations(groups, 2)
        for dimension in weights
    ).dropna()
    return tests.assign(adjusted_p=(tests["p"] * len(tests)).clip(upper=1)) if len(tests) else tests
