"""The section on the GCM: the paper's Tables 1 and 2, the race-feature test, and checks on the fit."""

import numpy as np
import pandas as pd

from ...protocols.errors import listing
from ..comparisons import FACES, bootstrap_interval
from ..face_space import separation
from ..gcm_checks import (
    SPLITS,
    Modelling,
    Resampled,
    fit_checks,
    model_naming,
    predicted_comparisons,
    resample_model,
)
from ..identification import MEASURES, rates_by_face
from .blocks import Block, Caution, Plot, Section, Table, Text
from .cohort import MEASURE_NAMES, Cohort, tested, tests_table
from .identification import hits_finding, rate_text
from .style import GREY, bounded, number, panels

PAPER_TESTS = {
    ("hit_rate", FACES): "55.3, 37.0; t(42) = 4.97",
    ("false_alarm_rate", FACES): "0.9, 1.6; t(42) = 4.69",
    ("a_prime", FACES): ".882, .828; t(42) = 5.13",
}
PAPER_RATES = {
    "paper: own, observed": (0.568, 0.011, 0.885),
    "paper: own, predicted": (0.553, 0.009, 0.882),
    "paper: other, observed": (0.366, 0.014, 0.824),
    "paper: other, predicted": (0.370, 0.016, 0.828),
}
PAPER_FITS = {  # SSE, r2, c, weights
    "paper: all": (2.16, 0.813, 12.6, 0.05, 0.22, 0.19, 0.14, 0.27, 0.13),
    "paper: own": (0.69, 0.910, 11.5, 0.12, 0.33, 0.14, 0.12, 0.07, 0.22),
    "paper: other": (1.36, 0.632, 9.7, 0.08, 0.14, 0.22, 0.21, 0.34, 0.00),
}
CHECK_HEADINGS = {
    "gcm_r2": "GCM r²",
    "baseline_r2": "groups only r²",
    "held_out_gcm_r2": "GCM r², held out",
    "held_out_baseline_r2": "groups only r², held out",
}


def gcm_section(title: str, cohort: Cohort) -> Section:
    loss = cohort.data.choices.identification.loss
    model = model_naming(cohort.space, cohort.confusions, loss)
    resampled = resample_model(model, cohort.space, cohort.resampled_spaces, cohort.rng("identifiers"))
    checks, overall = fit_checks(model, cohort.rng("halves")), model.overall
    (gcm, errors, _), (baseline, baseline_errors, _) = checks["gcm_r2"], checks["baseline_r2"]
    findings = [
        f"Distances in face space explain {gcm:.0%} of the variance in naming, and each face's group alone "
        f"{baseline:.0%}. For the errors only, they explain {errors:.0%} and {baseline_errors:.0%}."
    ]
    results = [
        f"The GCM fitted the naming confusions with c = {number(overall.c)}, SSE = {number(overall.sse)} and "
        f"r² = {bounded(overall.r2, 3)} (groups only: {bounded(baseline, 3)})."
    ]
    comparisons = []
    for other in cohort.others(model.confusions.groups):
        both, by_faces, *rest = predicted_comparisons(model, resampled, cohort.own, other)
        if not both.defined:
            continue
        comparisons += [both, by_faces, *rest]
        findings.append(f"In the model's predictions, own-group faces were {hits_finding(both)}.")
        results.append(
            f"Predicted hits were {both.first:.1%} for {cohort.own} faces and {both.second:.1%} for "
            f"{other} faces ({tested(both)}; {tested(by_faces)})."
        )
    blocks = [
        Text(
            "The generalized context model (GCM) predicts who is taken for whom from distances in the face "
            f"space above, with a sensitivity c and a weight for each dimension. {cohort.beside_paper}"
        ),
        *_cautions(cohort, model),
        _rates_table(cohort, model),
        *tests_table("gcm_tests", comparisons, "Tests of the predicted values.", PAPER_TESTS),
        _plot(cohort, model),
        _fits_table(cohort, model),
        *_intervals_table(model, resampled),
        *_race_feature(cohort, model, resampled),
        Table(
            "gcm_checks",
            checks,
            "How far to trust the fit. The hits dominate r² over all cells, so compare the GCM with a model "
            "that knows only each face's group. Held out: fitted to half the people and tested on the rest, "
            f"over {SPLITS} splits. The noise ceiling is the held-out r² that a perfect model would reach.",
            checks.rename(columns=CHECK_HEADINGS),
            digits=3,
        ),
    ]
    method = "least squares" if loss == "sse" else "maximum likelihood"
    choices = [f"The GCM was fitted without bias terms by {method}."]
    if count := len(resampled.parameters):
        choices.append(
            f"Its intervals are symmetric ones from {count} bootstrap samples of raters and identifiers, "
            "each taken through MDS, a Procrustes rotation to the solution, and the GCM."
        )
    return Section(title, blocks, findings, results, choices)


def _cautions(cohort: Cohort, model: Modelling) -> list[Block]:
    rated, named = set(cohort.ratings.groups.index), set(cohort.confusions.groups.index)
    failed = [group for group, fit in model.by_group.items() if not fit.converged]
    lists = {
        "Rated but not named, and so left out": sorted(rated - named),
        "Named but not rated, and so left out, with the answers that gave their names": sorted(named - rated),
        "The fit did not converge, so c and the weights mean nothing, for face group": failed,
    }
    return [Caution(f"{what}: {listing(names, 50)}.") for what, names in lists.items() if names]


def _rates_table(cohort: Cohort, model: Modelling) -> Table:
    groups = model.confusions.groups.rename("face_group")
    sources = {"observed": model.overall.observed, "predicted": model.overall.predicted}
    means = {
        source: pd.DataFrame(rates_by_face(cells).groupby(groups).mean()) for source, cells in sources.items()
    }
    frame = pd.concat(means, names=["source"]).reset_index().sort_values(["face_group", "source"])
    rows = {
        f"{cohort.label(group)}, {source}": rates
        for source, group, *rates in frame.itertuples(index=False, name=None)
    }
    shown = pd.DataFrame(
        [(label, *map(rate_text, MEASURES, rates)) for label, rates in (rows | PAPER_RATES).items()],
        columns=["", *MEASURE_NAMES.values()],
    )
    return Table(
        "gcm_rates", frame, "Observed and predicted identification, as in the paper's Table 1.", shown
    )


def _fits_table(cohort: Cohort, model: Modelling) -> Table:
    rows = [(fit.sse, fit.r2, fit.c, *fit.weights) for fit in model.fits]
    weights = [f"weight_{dimension}" for dimension in model.coordinates]
    frame = pd.DataFrame(rows, _fit_names(model), ["sse", "r2", "c", *weights])
    frame = frame.assign(converged=[fit.converged for fit in model.fits]).reset_index(names="faces")
    labels = ["All faces", *map(cohort.label, model.by_group)]
    shown = pd.DataFrame([pd.Series(row) for row in (*rows, *PAPER_FITS.values())], [*labels, *PAPER_FITS])
    shown.columns = ["SSE", "r²", "c", *(f"weight {number}" for number in range(1, shown.shape[1] - 2))]
    caption = (
        "The fits, as in the paper's Table 2. A group's fit is to its own rows, with all names as answers. "
        "The paper's c is on another scale and its dimensions are its own, so compare only the pattern."
    )
    return Table("gcm_fits", frame, caption, shown.reset_index(names=""))


def _fit_names(model: Modelling) -> list[str]:
    return ["all", *model.by_group]


def _intervals_table(model: Modelling, resampled: Resampled) -> list[Block]:
    parameters = ["c", *(f"weight_{dimension}" for dimension in model.coordinates)]
    rows, shown = [], []
    for faces, fit, draws in zip(
        _fit_names(model), model.fits, resampled.parameters.swapaxes(0, 1), strict=True
    ):
        estimates = [fit.c, *fit.weights]
        ends = np.array([*map(bootstrap_interval, estimates, draws.T)]).clip(min=0)
        ends[1:] = ends[1:].clip(max=1)
        if fit.converged and np.isfinite(ends).all():
            rows += [(faces, *row) for row in zip(parameters, estimates, *ends.T, strict=True)]
            shown.append([faces, *(f"{number(low)} to {number(high)}" for low, high in ends)])
    if not rows:
        return [Caution("Intervals need 2 raters, 2 identifiers and 20 resamples, nearly all converging.")]
    frame = pd.DataFrame(rows, columns=["faces", "parameter", "estimate", "ci_low", "ci_high"])
    caption = (
        "95% intervals for these very faces, from resampling raters and identifiers through both MDS and the "
        "GCM. Noise in the ratings lowers c, so its interval holds only for this number of raters."
    )
    return [Table("gcm_intervals", frame, caption, pd.DataFrame(shown, columns=["faces", *parameters]))]


def _race_feature(cohort: Cohort, model: Modelling, resampled: Resampled) -> list[Block]:
    groups, own = model.confusions.groups, cohort.own
    fitted = {group: row for row, (group, fit) in enumerate(model.by_group.items(), start=1) if fit.converged}
    blocks: list[Block] = []
    rows = []
    for other in cohort.others(groups):
        if own not in fitted or other not in fitted or model.coordinates.shape[1] == 1:
            continue
        dimension = 1 + int(separation(model.coordinates, groups.loc[groups.isin([own, other])]).argmax())
        ours, theirs = (model.by_group[group].weights.loc[dimension] for group in (own, other))
        weights = resampled.parameters[:, :, dimension]
        low, high = bootstrap_interval(theirs - ours, weights[:, fitted[other]] - weights[:, fitted[own]])
        rows.append((other, dimension, ours, theirs, theirs - ours, low, high))
        answer = (
            "That supports it"
            if low > 0
            else "That goes against it"
            if high < 0
            else "The data do not decide"
        )
        spread = (
            f"95% CI of the difference [{number(low)}, {number(high)}]" if np.isfinite(low) else "no interval"
        )
        blocks.append(
            Text(
                "The race-feature hypothesis expects more weight on the dimension that separates the groups "
                f"for other-group faces. Dimension {dimension} has the weight {bounded(theirs)} for {other} "
                f"faces and {bounded(ours)} for own-group faces ({spread}). {answer}. The paper found .08 "
                "and .12, against the hypothesis."
            )
        )
    columns = ["other_group", "dimension", "own_weight", "other_weight", "difference", "ci_low", "ci_high"]
    return [*blocks, Table("gcm_race_feature", pd.DataFrame(rows, columns=columns))] if rows else []


def _plot(cohort: Cohort, model: Modelling) -> Plot:
    observed, predicted = model.overall.observed, model.overall.predicted
    groups = model.confusions.groups.loc[observed.index].to_numpy()
    hits = observed.index.to_numpy()[:, None] == observed.columns.to_numpy()
    figure, panes = panels(2, size=(3.7, 3.5))
    for axes, cells, name, size in zip(panes, (hits, ~hits), ("Hits", "Errors"), (4, 1.5), strict=True):
        for group, colour in cohort.colours(model.confusions.groups).items():
            x, y = (
                100 * table.to_numpy()[cells & (groups == group)[:, None]] for table in (predicted, observed)
            )
            axes.plot(
                x, y, "o", color=colour, markersize=size, label=cohort.label(group), rasterized=len(x) > 2000
            )
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        axes.set(title=name, xlabel="Predicted (%)", ylabel="Observed (%)")
    panes[0].legend()
    caption = "Observed against predicted: each face's hits, and each wrong name given to it."
    return Plot(f"gcm_{cohort.name}", figure, caption)
