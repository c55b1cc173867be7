"""How raters, and observer groups, differ in the weight that they give each dimension."""

from dataclasses import replace
from itertools import combinations

import pandas as pd

from ..basis import withheld
from ..dataset import Dataset
from ..findings import Finding, Verdict, no_basis, stated
from ..models.indscal import fit_indscal
from ..results import Result, filled
from ..stats.basic import ALPHA, Estimate, independent_t
from .pairs import Ratings
from .scaling import most_dimensions, separation


def raters_stage(title: str, data: Dataset) -> Result:
    trials = data.task("similarity")
    ratings = Ratings.from_trials(trials)
    dimensions = min(data.options.face_space.dimensions, most_dimensions(len(ratings.groups)))
    fit = fit_indscal(-ratings.values, dimensions)
    numbers = pd.RangeIndex(1, dimensions + 1, name="dimension")
    weights = pd.DataFrame(fit.weights, pd.Index(ratings.raters[fit.raters], name="participant"), numbers)
    coordinates = pd.DataFrame(fit.coordinates, ratings.groups.index, numbers)
    observers = trials.groupby("participant")["observer_group"].first().loc[weights.index]
    summary = pd.DataFrame({"variance between face groups": separation(coordinates, ratings.groups)})
    for name, rows in weights.groupby(observers):
        summary[f"mean weight, observers {name}"], summary[f"SD, observers {name}"] = rows.mean(), rows.std()
    by_rater = pd.concat([observers, weights.add_prefix("weight_")], axis=1).assign(r2=fit.r2).reset_index()
    tests = compare_observers(weights, observers)
    result = Result(
        title,
        filled(
            indscal_tests=tests,
            indscal_weights=by_rater,
            indscal_coordinates=coordinates.add_prefix("dimension_").reset_index(),
        ),
        [_finding(tests)] if len(tests) else [],
        [] if fit.converged else ["The fit did not converge. Try fewer dimensions."],
        choices=[
            f"INDSCAL (Carroll & Chang, 1970) was fitted in {dimensions} dimensions to each rater's "
            "standardised ratings."
        ],
        drawing="raters",
        details=(summary.dropna(axis=1).reset_index(), fit.r2.mean()),
    )
    if ratings.doubt:
        unweighted = no_basis("dimension_weights", ratings.doubt, measure="weight")
        return withheld(replace(result, findings=[unweighted]), ratings.doubt)
    return result


def _finding(tests: pd.DataFrame) -> Finding:
    differing = ", ".join(map(str, sorted(set(tests["dimension"][tests["adjusted_p"] < ALPHA]))))
    text = (
        f"For these faces, observer groups differed in the weight they gave to dimension {differing}."
        if differing
        else "Observer groups did not reliably differ in the weight they gave to any dimension."
    )
    verdict = Verdict.SUPPORTED if differing else Verdict.NOT_SHOWN
    return stated("dimension_weights", text, verdict, Estimate(p=tests["adjusted_p"].min()), measure="weight")


def compare_observers(weights: pd.DataFrame, observers: pd.Series) -> pd.DataFrame:
    groups = [(name, rows) for name, rows in weights.groupby(observers) if len(rows) > 1]
    tests = pd.DataFrame(
        {"first_group": first, "second_group": second, "dimension": dimension}
        | independent_t(ones[dimension], others[dimension]).row()
        for (first, ones), (second, others) in combinations(groups, 2)
        for dimension in weights
    ).dropna()
    return tests.assign(adjusted_p=(tests["p"] * len(tests)).clip(upper=1)) if len(tests) else tests
