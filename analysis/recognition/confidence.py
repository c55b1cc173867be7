"""What the confidence ratings add: ROC curves, the unequal-variance model, and accuracy by confidence."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ...common.errors import if_possible
from ..dataset import Dataset
from ..models.roc import accuracy_by_confidence, fit_roc, operating_points, rating_counts, trapezoid_area
from ..results import Result, filled, stacked
from ..stats.basic import paired_t
from ..wording import number, observers_named
from .answers import GROUPS, sharing_new_faces
from .comparisons import Comparison, own_groups_of

ENOUGH_ANSWERS = 20  # to quote a percentage in words


class Curve(NamedTuple):
    """False alarms and hits, as rows: first as rates and then as z scores."""

    observed: np.ndarray
    fitted: np.ndarray


def roc_stage(title: str, data: Dataset, comparisons: Sequence[Comparison]) -> Result:
    old, new = rating_counts(data.task("recognition"))
    fits = _fits(old, new)
    # One person's sigma can be huge, and would carry a mean with it.
    summary = (
        fits.groupby(GROUPS)
        .agg(
            people=("converged", "size"),
            fitted=("converged", "sum"),
            **{name: (name, "median") for name in ("mu", "sigma", "d_a", "area", "trapezoid_area")},
        )
        .reset_index()
    )
    fitted, cautions, spread = fits.loc[fits["converged"]], [], ""
    if failed := len(fits) - len(fitted):
        cautions.append(
            f"The model has no best fit for {failed} of {len(fits)} curves (a person with a face group), "
            "as happens with few trials or few ratings in use. Those have an observed area only."
        )
    if len(fitted) > len(fits) / 2:  # or else the median is of a few odd curves
        sigma = fitted["sigma"].median()
        spread = (
            f"The median σ, the spread of the evidence for old faces over that for new, is {number(sigma)} "
            f"(z-ROC slope {number(1 / sigma)}). d′ assumes that it is 1, and dₐ does not."
        )
    tests = [row for comparison in comparisons for row in _tests(comparison, fits)]
    return Result(
        title,
        filled(roc_medians=summary, roc_by_observer=_by_level(data, fits), roc_tests=tests),
        cautions=cautions,
        choices=[
            "The unequal-variance model was fitted to each person's ratings by maximum likelihood "
            "(Dorfman & Alf, 1969)."
        ],
        drawing="roc",
        details=(own_groups_of(data.task("recognition")), _pooled_curves(old, new), spread),
    )


def _fits(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    return fit_roc(old, new).assign(trapezoid_area=trapezoid_area(old, new))


def _by_level(data: Dataset, fits: pd.DataFrame) -> pd.DataFrame:
    """Each person's fits, at each combination of any factors' levels."""
    if not (factors := list(data.factors_of("recognition"))):
        return fits.reset_index()
    return stacked(
        (dict(zip(factors, map(str, levels), strict=True)), _fits(*counts).reset_index())
        for levels, trials in sharing_new_faces(data.task("recognition"), factors).groupby(factors)
        if (counts := if_possible(partial(rating_counts, trials)))
    )


def _tests(c: Comparison, fits: pd.DataFrame) -> list[dict[str, object]]:
    rows = []
    people = c.own_scores.index
    for measure in ("d_a", "area", "trapezoid_area"):
        own, other = (
            fits[measure].reindex([(c.observer_group, group, person) for person in people]).to_numpy()
            for group in (c.own, c.other)
        )
        both = np.isfinite(own - other)
        if both.sum() > 1:
            means = {"people": int(both.sum()), "own": own[both].mean(), "other": other[both].mean()}
            rows.append({**c.row(), "measure": measure, **means, **paired_t(own, other).row()})
    return rows


def _pooled_curves(old: pd.DataFrame, new: pd.DataFrame) -> dict[Any, Curve]:
    """By observer group and face group."""
    old, new = (pd.DataFrame(counts.groupby(GROUPS).sum()) for counts in (old, new))
    fits, line, curves = fit_roc(old, new), np.linspace(-4, 4, 81), {}
    for key in fits.index:
        observed = ndtri([operating_points(np.asarray(counts.loc[key]))[1:-1] for counts in (new, old)])
        fitted = np.array([line, (line + fits["mu"][key]) / fits["sigma"][key]])
        curves[key] = Curve(*(np.array([ndtr(z), z]) for z in (observed, fitted)))
    return curves


def confidence_stage(title: str, data: Dataset, comparisons: Sequence[Comparison]) -> Result:
    old, new = rating_counts(data.task("recognition"))
    tables = {
        key: accuracy_by_confidence(counts, new.loc[counts.index]) for key, counts in old.groupby(GROUPS)
    }
    frame = pd.concat(tables).droplevel(-1).rename_axis(GROUPS).reset_index()
    certain = (
        frame.query(f"response == 1 and answers >= {ENOUGH_ANSWERS}").set_index(GROUPS)["accuracy"].to_dict()
    )
    described = [
        f"When {observers_named(c.observer_group)} were certain that a face was old, they were right "
        f"{own:.0%} of the time for their own group's faces and {other:.0%} for {c.other} faces."
        for c in comparisons
        if (own := certain.get((c.observer_group, c.own))) is not None
        and (other := certain.get((c.observer_group, c.other))) is not None
    ]
    choice = "Accuracy at each rating has Wilson's (1927) interval, widened where people differed."
    details = own_groups_of(data.task("recognition")), old.shape[1], described
    return Result(
        title, {"accuracy_by_confidence": frame}, choices=[choice], drawing="confidence", details=details
    )
