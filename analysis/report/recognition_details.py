"""Recognition by face, by list and block order, as a mixed model, and from person to person."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from ..dataset import CannotAnalyseError, Dataset
from ..individual_differences import SPLITS, contact, order_effects, spearman_brown, split_half
from ..inference import ALPHA, correlation
from ..mixed_model import fit_mixed_model
from ..recognition import Comparison, observers_named
from ..signal_detection import by_face
from .blocks import Block, Caution, Plot, Section, Table, Text
from .recognition_panels import observer_panels
from .statistics import apa, interval, verdict
from .style import GREY, bounded, number, p_value, panels

BY_FACE, ORDER = "Recognition by face", "Lists and block order"
MIXED, PEOPLE = "Mixed model of recognition", "Differences between people"
RELIABLE = 0.7
T = TypeVar("T")


def faces(data: Dataset, comparisons: Sequence[Comparison]) -> Section:
    table = by_face(data.task("recognition"), data.choices.recognition.rate_correction)
    defined = table.dropna(subset="d_prime")
    why = np.where(
        table["hit_rate"].isna(), "undefined: never answered as old", "undefined: never answered as new"
    )
    saved = Table("sdt_by_face", table.assign(note=np.where(table["d_prime"].isna(), why, "")))
    if defined.empty:
        text = (
            "d′ by face is undefined: no face was answered both as old and as new within an observer group. "
            "That takes lists that swap old and new faces between people. sdt_by_face.csv has the counts."
        )
        return Section(BY_FACE, [Caution(text), saved])
    summary = defined.groupby(["observer_group", "face_group"]).agg(
        faces=("face", "size"),
        d_prime=("d_prime", "mean"),
        **{"SD of d′": ("d_prime", "std")},
        criterion=("criterion", "mean"),
        **{"SD of C": ("criterion", "std")},
    )
    edges = np.arange(np.floor(min(defined["d_prime"])) - 0.25, max(defined["d_prime"]) + 0.5, 0.5)
    figure, axes = observer_panels(data)
    for observers, axis, looks in axes:
        theirs = defined.loc[defined["observer_group"] == observers]
        for group, look in looks.items():
            counts, _ = np.histogram(theirs.loc[theirs["face_group"] == group, "d_prime"], edges)
            axis.stairs(counts, edges, lw=1.5, **look)
        axis.set(xlabel="d′ of a face", ylabel="faces")
        axis.margins(y=0.35)
        axis.legend(loc="upper left", borderaxespad=0.2)
    caption = (
        "Means over faces. In 1994, Caucasian observers gave own-group faces d′ 1.36 (SD 1.00) and C −0.11 "
        "(SD 0.59), and other-group faces d′ 0.77 and C −0.05."
    )
    blocks: list[Block] = [
        Plot("recognition_by_face", figure, "d′ by face, with answers pooled over an observer group."),
        Table(None, summary.reset_index(), caption),
        Text("With few observers, d′ by face shrinks towards 0. Compare faces within an observer group."),
        saved,
    ]
    if len(defined) < len(table):
        text = (
            f"d′ by face is undefined in {len(table) - len(defined)} of the {len(table)} rows of "
            "sdt_by_face.csv, where an observer group did not answer the face both as old and as new."
        )
        blocks.insert(0, Caution(text))
    return Section(BY_FACE, blocks)


def order(data: Dataset, comparisons: Sequence[Comparison]) -> Section:
    found, _ = _each(comparisons, order_effects)
    frame = pd.DataFrame(
        {**c.row(), "factor": factor.replace("_", " "), "measure": measure, **test.row()}
        for c, tests in found.items()
        for (factor, measure), test in tests.items()
        if np.isfinite(test.f)
    )
    if frame.empty:
        raise CannotAnalyseError("This needs two or more lists or block orders, and more people than those.")
    effects = [
        f"{row['factor']} on {row['measure']} in {who} ({p_value(row['p'])})"
        for row in frame.loc[frame["p"] < ALPHA].to_dict("records")
        for who in [observers_named(row["observer_group"])]
    ]
    text = (
        f"There is a sign of an effect of {', and of '.join(effects)}. These {len(frame)} tests are not "
        "corrected for their number: 1 in 20 shows an effect by chance."
        if effects
        else f"None of these {len(frame)} tests shows a reliable effect."
    )
    caption = "One-way analyses of variance. The 1994 study found no effect of its lists, and pooled them."
    return Section(
        ORDER, [Text(text), Table("recognition_order_effects", frame, caption, folded=not effects)]
    )


def mixed_model(data: Dataset, comparisons: Sequence[Comparison]) -> Section:
    if not data.choices.recognition.mixed_model:
        raise CannotAnalyseError("It is turned off by analysis.recognition.mixed_model in study.yaml.")
    models, cautions = _each(comparisons, lambda c: fit_mixed_model(c.trials, c.own))
    effects = pd.DataFrame(
        {**c.row(), "effect": name, "estimate": test.difference, "SE": test.se, **test.row()}
        for c, model in models.items()
        for name, test in (("mean d′", model.d_prime), ("advantage", model.advantage))
    ).drop(columns=["difference", "effect_size"])
    spreads = pd.DataFrame({**c.row(), **model.spreads} for c, model in models.items())
    findings = [
        f"In {observers_named(c.observer_group)}, the model finds "
        + verdict(
            test, "an own-group advantage", "an own-group disadvantage", "no reliable own-group advantage"
        )
        + f" against {c.other} faces: {number(test.difference)} in d′, {interval(test)}, {apa(test)}."
        for c, test in ((c, model.advantage) for c, model in models.items())
    ]
    blocks = [
        *cautions,
        Table("mixed_model", effects, "Fixed effects, in units of d′."),
        Table("mixed_model_spreads", spreads, "Standard deviations of the random effects."),
        Text("The model takes differences between faces out of the noise, so its d′ tends to be the larger."),
    ]
    choice = (
        "Old/new answers were also fitted by a probit mixed model (gpboost, Laplace approximation) for each "
        "observer group and other face group, with crossed, uncorrelated random effects: criterion, d′ and "
        "advantage by participant, and criterion and, where faces were both old and new, d′ by face."
    )
    return Section(MIXED, blocks, findings, findings, [choice])


def people(data: Dataset, comparisons: Sequence[Comparison]) -> Section:
    correction = data.choices.recognition.rate_correction
    halves, cautions = _each(
        comparisons, lambda c: split_half(c, data.rng(f"split-half {c.row()}"), correction)
    )
    names = {"own": "own d′", "other": "other d′", "advantage": "advantage"}
    frame = pd.DataFrame(
        {**c.row(), "measure": names[measure], "people": half.n, "reliability": spearman_brown(half.r)}
        | dict(zip(("ci_low", "ci_high"), map(spearman_brown, half.ci), strict=True))
        for c, found in halves.items()
        for measure, half in found.items()
    )
    findings = [
        f"Among {observers_named(c.observer_group)}, a person's advantage over {c.other} faces has a "
        f"split-half reliability of {bounded(r)}, 95% CI [{bounded(low)}, {bounded(high)}]"
        + (": too low to rank people by." if r < RELIABLE else ".")
        for c, found in halves.items()
        for r, low, high in [map(spearman_brown, (found["advantage"].r, *found["advantage"].ci))]
    ]
    blocks = [
        *cautions,
        Table("recognition_reliability", frame, "Split-half reliability, stepped up to the whole test."),
        Text(
            "A difference between two scores is often less reliable than either. That leaves the group's "
            "effect standing, but shrinks every correlation with the advantage, such as that with contact."
        ),
    ]
    related, more = _contact(data, comparisons)
    choice = (
        f"Split-half reliability is the mean of {SPLITS} random splits, with the Spearman–Brown correction."
    )
    return Section(PEOPLE, [*blocks, *more], [*findings, *related], related, [choice])


def _contact(data: Dataset, comparisons: Sequence[Comparison]) -> tuple[list[str], list[Block]]:
    groups = set(data.task("recognition")["face_group"].unique())
    asked = [(c, *found) for c in comparisons for found in contact(c, data.questionnaire, groups).items()]
    enough = [(c, item, pairs) for c, item, pairs in asked if len(pairs) > 3 and pairs.nunique().min() > 1]
    if not enough:
        why = "fewer than 4 people of a group answered, or all alike" if asked else "it was not asked about"
        return [], [Text(f"Contact with the other group was not analysed: {why}.")]
    columns = min(len(enough), 2)
    figure, axes = panels(columns, -(-len(enough) // columns))
    findings, rows = [], []
    for axis, (c, item, pairs) in zip(axes, enough, strict=False):
        who, test = observers_named(c.observer_group), correlation(pairs["contact"], pairs["advantage"])
        how = (
            "has no reliable relation to" if test.p >= ALPHA else "falls with" if test.r < 0 else "rises with"
        )
        findings.append(
            f"In {who}, the advantage over {c.other} faces {how} {item}: {apa(test)}, {interval(test)}."
        )
        rows.append({**c.row(), "item": item, **test.row()})
        axis.plot(pairs["contact"], pairs["advantage"], "o", ms=4, alpha=0.6)
        axis.axhline(0, ls=":", color=GREY, lw=0.8)
        axis.set(title=who, xlabel=item, ylabel=f"advantage over {c.other} faces (d′)")
    for axis in axes[len(enough) :]:
        axis.remove()
    return findings, [
        Plot("recognition_contact", figure, "Each person's advantage against their answer on contact."),
        Table("recognition_contact", pd.DataFrame(rows), "Correlations, not corrected for their number."),
    ]


def _each(
    comparisons: Sequence[Comparison], stage: Callable[[Comparison], T]
) -> tuple[dict[Comparison, T], list[Caution]]:
    """The stage's result for each comparison that allows it, and what the others lack."""
    found, lacking = {}, []
    for comparison in comparisons:
        try:
            found[comparison] = stage(comparison)
        except CannotAnalyseError as error:
            lacking.append(f"{observers_named(comparison.observer_group)}, {comparison.other} faces: {error}")
    if not found:
        raise CannotAnalyseError(" ".join(lacking) or "It needs a comparison of own and other faces.")
    return found, [Caution(text) for text in lacking]
