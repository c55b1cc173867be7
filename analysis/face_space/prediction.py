"""Naming predicted from face space: the GCM's fits, the race-feature test, and checks on the fit."""

from typing import Any

import numpy as np
import pandas as pd

from ...common.errors import listing
from ..basis import WITHHELD, lacking
from ..findings import Claim, Finding, direction, no_basis, tested
from ..results import Result, filled
from ..stats.basic import Estimate
from ..stats.contrasts import bootstrap_interval
from ..wording import bounded, interval_end, number, p_value
from .confusions import rates_by_face
from .gcm_fits import (
    Modelling,
    Resampled,
    errors_follow_distance,
    fit_checks,
    model_naming,
    predicted_contrasts,
    resample_model,
)
from .observer_group import ObserverGroup
from .scaling import separating
from .sentences import contrasts_table, hits_finding, in_words


def gcm_stage(title: str, observers: ObserverGroup) -> Result:
    loss = observers.data.options.identification.loss
    model = model_naming(observers.space, observers.confusions, loss)
    if cause := _doubt(observers, model):
        findings = [lacking("space_predicts_naming", cause, measure="r")]
        return _without_model(title, observers, model, findings, cause)
    related = errors_follow_distance(model, observers.rng("shuffles"))
    findings = [_distance_finding(related)]
    if not (direction(related) and model.overall.converged):
        cause = (
            "The GCM did not converge"
            if direction(related)
            else "The errors do not reliably follow the distances"
        ) + ", so the model's c, weights and predictions mean nothing."
        return _without_model(title, observers, model, findings, cause)
    resampled = resample_model(
        model, observers.space, observers.resampled_spaces, observers.rng("identifiers")
    )
    checks, overall = fit_checks(model, observers.rng("halves")), model.overall
    (gcm, errors, _), (baseline, baseline_errors, _) = checks["gcm_r2"], checks["baseline_r2"]
    explained = (
        f"Distances in face space explain {gcm:.0%} of the variance in naming, and each face's group alone "
        f"{baseline:.0%}. For the errors only, they explain {errors:.0%} and {baseline_errors:.0%}."
    )
    sentences = [
        f"The GCM fitted the naming confusions with c = {number(overall.c)}, SSE = {number(overall.sse)} and "
        f"r² = {bounded(overall.r2, 3)} (groups only: {bounded(baseline, 3)}).",
        explained,
    ]
    contrasts = []
    for other in observers.others(model.confusions.groups):
        both, by_faces, *rest = predicted_contrasts(model, resampled, observers.own, other)
        if not both.defined:
            continue
        contrasts += [both, by_faces, *rest]
        findings.append(hits_finding("predicted_advantage", "In the model's predictions, own-group", both))
        sentences.append(
            f"Predicted hits were {both.first:.1%} for {observers.own} faces and {both.second:.1%} for "
            f"{other} faces ({in_words(both)}; {in_words(by_faces)})."
        )
    race_feature = _race_feature(observers, model, resampled)
    findings += [_race_feature_finding(row, observers.own, model) for row in race_feature]
    tables = filled(
        gcm_rates=_rates(model),
        gcm_tests=contrasts_table(contrasts),
        gcm_fits=_fits(model),
        gcm_intervals=_intervals(model, resampled),
        gcm_race_feature=race_feature,
        gcm_checks=checks,
    )
    cautions = _cautions(observers, model)
    if "gcm_intervals" not in tables:
        cautions.append("Intervals need 2 raters, 2 identifiers and 20 resamples, nearly all converging.")
    method = "least squares" if loss == "sse" else "maximum likelihood"
    choices = [f"The GCM (Nosofsky, 1986) was fitted without bias terms by {method}."]
    choices += ["Whether errors follow distances was tested by shuffling faces within groups (Mantel, 1967)."]
    if count := len(resampled.parameters):
        choices.append(
            f"The GCM's intervals are symmetric ones from {count} bootstrap samples of raters and "
            "identifiers, each taken through MDS, a Procrustes rotation to the solution, and the GCM "
            "(Hall, 1988), and widened for the number of people (Hesterberg, 2015)."
        )
    return Result(
        title,
        tables,
        findings,
        cautions,
        sentences,
        choices,
        drawing="gcm",
        details=(observers, model, explained),
    )


def _doubt(observers: ObserverGroup, model: Modelling) -> str | None:
    if observers.ratings.doubt:
        return f"The GCM needs a face space. {observers.ratings.doubt}"
    if not (model.confusions.counts * (1 - np.eye(len(model.coordinates)))).any():
        return "Nobody named a face wrongly, so there are no errors for the GCM to explain."
    return observers.confusions.doubt


def _without_model(
    title: str, observers: ObserverGroup, model: Modelling, findings: list[Finding], cause: str
) -> Result:
    if observers.others(model.confusions.groups):
        claims = {"predicted_advantage": "hit_rate", "race_feature": "weight"}
        findings = [*findings, *(lacking(name, cause, measure=claims[name]) for name in claims)]
    tables = {"gcm_rates": _rates(model), "gcm_fits": _fits(model).assign(converged=False)}
    return Result(title, tables, findings, drawing=WITHHELD)


def _distance_finding(test: Estimate) -> Finding:
    claim = Claim(
        "Beyond what their groups explain, faces that lie nearer in face space were",
        "confused more often",
        "confused less often",
        "not reliably confused more often",
        "",
        f" (r = {bounded(test.estimate)}, {p_value(test.p)}).",
    )
    return tested("space_predicts_naming", test, claim, 1, measure="r")


def _cautions(observers: ObserverGroup, model: Modelling) -> list[str]:
    rated, named = set(observers.ratings.groups.index), set(observers.confusions.groups.index)
    failed = [group for group, fit in model.by_group.items() if not fit.converged]
    lists = {
        "Rated but not named, and so left out": sorted(rated - named),
        "Named but not rated, and so left out, with the answers that gave their names": sorted(named - rated),
        "The fit did not converge, so c and the weights mean nothing, for face group": failed,
    }
    return [f"{what}: {listing(names, 50)}." for what, names in lists.items() if names]


def _rates(model: Modelling) -> pd.DataFrame:
    groups = model.confusions.groups.rename("face_group")
    sources = {"observed": model.overall.observed, "predicted": model.overall.predicted}
    means = {
        source: pd.DataFrame(rates_by_face(cells).groupby(groups).mean()) for source, cells in sources.items()
    }
    return pd.concat(means, names=["source"]).reset_index().sort_values(["face_group", "source"])


def _fits(model: Modelling) -> pd.DataFrame:
    rows = [(fit.sse, fit.r2, fit.c, *fit.weights) for fit in model.fits]
    weights = [f"weight_{dimension}" for dimension in model.coordinates]
    frame = pd.DataFrame(rows, _fit_names(model), ["sse", "r2", "c", *weights])
    return frame.assign(converged=[fit.converged for fit in model.fits]).reset_index(names="faces")


def _fit_names(model: Modelling) -> list[str]:
    return ["all", *model.by_group]


def _intervals(model: Modelling, resampled: Resampled) -> pd.DataFrame:
    parameters = ["c", *(f"weight_{dimension}" for dimension in model.coordinates)]
    rows = []
    for faces, fit, draws in zip(
        _fit_names(model), model.fits, resampled.parameters.swapaxes(0, 1), strict=True
    ):
        estimates = [fit.c, *fit.weights]
        ends = np.array(
            [bootstrap_interval(*pair, resampled.people) for pair in zip(estimates, draws.T, strict=True)]
        ).clip(min=0)
        ends[1:] = ends[1:].clip(max=1)
        if fit.converged and np.isfinite(ends).all():
            rows += [(faces, *row) for row in zip(parameters, estimates, *ends.T, strict=True)]
    return pd.DataFrame(rows, columns=["faces", "parameter", "estimate", "ci_low", "ci_high"])


def _race_feature(observers: ObserverGroup, model: Modelling, resampled: Resampled) -> list[dict[str, Any]]:
    """The weight on the dimension that separates the groups, for other-group faces and for own."""
    groups, own = model.confusions.groups, observers.own
    fitted = {group: row for row, (group, fit) in enumerate(model.by_group.items(), start=1) if fit.converged}
    rows = []
    for other in observers.others(groups):
        if own not in fitted or other not in fitted or model.coordinates.shape[1] == 1:
            continue
        dimension = _apart(model, own, other)[0]
        ours, theirs = (model.by_group[group].weights.loc[dimension] for group in (own, other))
        weights = resampled.parameters[:, :, dimension]
        differences = weights[:, fitted[other]] - weights[:, fitted[own]]
        low, high = bootstrap_interval(theirs - ours, differences, resampled.people)
        rows.append((other, dimension, ours, theirs, theirs - ours, low, high))
    columns = ["other_group", "dimension", "own_weight", "other_weight", "difference", "ci_low", "ci_high"]
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _apart(model: Modelling, own: str, other: str) -> tuple[int, Estimate]:
    groups = model.confusions.groups
    return separating(model.coordinates, groups.loc[groups.isin([own, other])])


def _race_feature_finding(row: dict[str, Any], own: str, model: Modelling) -> Finding:
    if not direction(_apart(model, own, row["other_group"])[1]):
        cause = (
            f"No dimension reliably separates {own} from {row['other_group']} faces, so none is a group "
            "feature."
        )
        return no_basis("race_feature", cause, measure="weight")
    low, high = row["ci_low"], row["ci_high"]
    spread = (
        f"95% CI of the difference [{interval_end(low)}, {interval_end(high)}]"
        if np.isfinite(low)
        else "no interval"
    )
    claim = Claim(
        "The group-feature hypothesis expects more weight on the dimension that separates the groups for "
        f"other-group faces. Dimension {row['dimension']} has the weight {bounded(row['other_weight'])} for "
        f"{row['other_group']} faces and {bounded(row['own_weight'])} for own-group faces ({spread}).",
        "That supports it",
        "That goes against it",
        "The data do not decide",
        "A test needs 2 raters, 2 identifiers and 20 resamples, nearly all converging",
    )
    return tested("race_feature", Estimate(row["difference"], (low, high)), claim, 1, measure="weight")
