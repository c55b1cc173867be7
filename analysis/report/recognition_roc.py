"""What the confidence ratings add: ROC curves, the unequal-variance model, and accuracy by confidence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ..dataset import Dataset
from ..inference import paired_t
from ..recognition import Comparison, observers_named
from ..roc import accuracy_by_confidence, fit_roc, operating_points, rating_counts, trapezoid_area
from .blocks import Block, Caution, Plot, Section, Table
from .recognition_panels import observer_panels
from .style import GREY, number

ROC, CONFIDENCE = "ROC curves", "Accuracy by confidence"
GROUPS = ["observer_group", "face_group"]
ENOUGH_ANSWERS = 20  # to quote a percentage among the findings
HEADINGS = {"mu": "μ", "sigma": "σ", "d_a": "dₐ", "trapezoid_area": "observed area"}


def curves(data: Dataset, comparisons: Sequence[Comparison]) -> Section:
    old, new = rating_counts(data.task("recognition"))
    fits = fit_roc(old, new).assign(trapezoid_area=trapezoid_area(old, new))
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
    caption = "Medians of the fits to each person. New faces are N(0, 1), and old faces N(μ, σ)."
    blocks: list[Block] = [
        _plot(data, *(pd.DataFrame(counts.groupby(GROUPS).sum()) for counts in (old, new))),
        Table("roc_medians", summary, caption, summary.dropna(axis=1, how="all").rename(columns=HEADINGS)),
        Table("roc_by_observer", fits.reset_index()),
    ]
    fitted = fits.loc[fits["converged"]]
    if failed := len(fits) - len(fitted):
        blocks.append(
            Caution(
                f"The model has no best fit for {failed} of {len(fits)} curves (a person with a face group), "
                "as happens with few trials or few ratings in use. Those have an observed area only."
            )
        )
    if rows := [row for comparison in comparisons for row in _tests(comparison, fits)]:
        frame = pd.DataFrame(rows)
        caption = "Own against other faces, by paired t tests. These take the faces as fixed."
        blocks.append(Table("roc_tests", frame, caption, frame.replace({"measure": HEADINGS}), folded=True))
    findings = []
    if len(fitted) > len(fits) / 2:  # or else the median is of a few odd curves
        sigma = fitted["sigma"].median()
        findings = [
            f"The evidence for old faces has {number(sigma)} times the spread of that for new faces (the "
            f"median σ; z-ROC slope {number(1 / sigma)}). d′ assumes equal spreads, and dₐ does not."
        ]
    choice = "The unequal-variance model was fitted to each person's ratings by maximum likelihood."
    return Section(ROC, blocks, findings, choices=[choice])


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


def _plot(data: Dataset, old: pd.DataFrame, new: pd.DataFrame) -> Plot:
    figure, axes = observer_panels(data, rows=2)
    fits, line = fit_roc(old, new), np.linspace(-4, 4, 81)
    for place, (observers, axis, looks) in enumerate(axes):
        in_z = place >= len(axes) / 2
        scale, limits, name = (np.asarray, (-2.5, 2.5), "z({})") if in_z else (ndtr, (0, 1), "{}")
        axis.plot(limits, limits, ":", color=GREY, lw=0.8)
        for group, look in looks.items():
            if (key := (observers, group)) in fits.index:
                z_false, z_hit = (
                    ndtri(operating_points(np.asarray(counts.loc[key]))[1:-1]) for counts in (new, old)
                )
                axis.plot(scale(z_false), scale(z_hit), "o", ms=4, **look)
                fitted = (line + fits["mu"][key]) / fits["sigma"][key]
                axis.plot(scale(line), scale(fitted), color=look["color"], lw=1)
        axis.set(
            xlim=limits, ylim=limits, xlabel=name.format("false-alarm rate"), ylabel=name.format("hit rate")
        )
        if not in_z and observers in fits.index:
            axis.legend(loc="lower right")
    caption = (
        "ROC (above) and z-ROC (below). Points are the ratings pooled over people, lines are the "
        "unequal-variance model fitted to them, and the dotted line is chance."
    )
    return Plot("recognition_roc", figure, caption)


def confidence(data: Dataset, comparisons: Sequence[Comparison]) -> Section:
    old, new = rating_counts(data.task("recognition"))
    tables = {
        key: accuracy_by_confidence(counts, new.loc[counts.index]) for key, counts in old.groupby(GROUPS)
    }
    frame = pd.concat(tables).droplevel(-1).rename_axis(GROUPS).reset_index()
    points = old.shape[1]
    figure, axes = observer_panels(data)
    for observers, axis, looks in axes:
        axis.axhline(0.5, ls=":", color=GREY, lw=0.8)
        for place, (group, look) in enumerate(looks.items()):
            if (table := tables.get((observers, group))) is not None:
                x = table["response"] + 0.1 * (place - (len(looks) - 1) / 2)
                axis.plot(x, table["accuracy"], "o-", ms=4, lw=1, **look)
                axis.vlines(x, table["ci_low"], table["ci_high"], color=look["color"], lw=1)
        axis.set(xticks=old.columns, ylim=(0, 1.02), ylabel="share of answers that were right")
        axis.set_xlabel(f"rating (1 = certain old, {points} = certain new)")
        if observers in old.index:
            axis.legend(loc="lower center")
    certain = (
        frame.query(f"response == 1 and answers >= {ENOUGH_ANSWERS}").set_index(GROUPS)["accuracy"].to_dict()
    )
    findings = [
        f"When {observers_named(c.observer_group)} were certain that a face was old, they were right "
        f"{own:.0%} of the time for their own group's faces and {other:.0%} for {c.other} faces."
        for c in comparisons
        if (own := certain.get((c.observer_group, c.own))) is not None
        and (other := certain.get((c.observer_group, c.other))) is not None
    ]
    caption = "Accuracy at each rating, with 95% intervals over people. It depends on the share of old faces."
    blocks = [
        Plot("recognition_confidence", figure, caption),
        Table("accuracy_by_confidence", frame, "Accuracy at each rating, in numbers.", folded=True),
    ]
    return Section(CONFIDENCE, blocks, findings)
