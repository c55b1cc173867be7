"""The section on naming: learning, confusions, and hits, false alarms and A' for each face group."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from ..comparisons import BOTH, FACES, PEOPLE, Comparison
from ..identification import MEASURES, learning_curves, naming_comparisons, rates_by_face
from .blocks import Plot, Section, Table, Text
from .cohort import MEASURE_NAMES, Cohort, conclusion, draw_matrix, tested, tests_table
from .style import bounded, panels

PAPER = {
    ("hit_rate", FACES): "56.8, 36.6; t(42) = 3.43",
    ("false_alarm_rate", FACES): "1.1, 1.4; t(42) = 2.49",
    ("a_prime", FACES): ".885, .824; t(42) = 3.51",
} | {(measure, PEOPLE): "t(29) > 3.5" for measure in MEASURES}


def identification_section(title: str, cohort: Cohort) -> Section:
    confusions, own = cohort.confusions, cohort.own
    groups, by_face = confusions.groups, rates_by_face(confusions.matrix)
    comparisons, findings, results = [], [], []
    for other in cohort.others(groups):
        tests = naming_comparisons(confusions, own, other)
        if not tests[0].defined:
            continue
        comparisons += tests
        findings.append(f"Own-group faces were {hits_finding(tests[0])}.")
        for each in (test for test in tests if test.over == BOTH):
            first, second = (rate_text(each.measure, value) for value in (each.first, each.second))
            results.append(
                f"In naming, mean {MEASURE_NAMES[each.measure]}: {first} for {own} faces and {second} for "
                f"{other} faces ({tested(each)})."
            )
    curves = learning_curves(cohort.trials["naming"])
    figure, (learning, matrix) = panels(2, size=(4.6, 3.6))
    _draw_curves(learning, curves, cohort)
    draw_matrix(matrix, confusions.matrix, groups, cohort, norm=PowerNorm(0.5, 0, 1))
    matrix.set(xlabel="Face named", ylabel="Face shown")
    cells = (
        confusions.matrix.rename_axis(columns="chosen_face")
        .stack()
        .reset_index()
        .rename(columns={0: "proportion"})
    )
    blocks = [
        Text(
            f"Identifiers: {len(confusions.people)}. Faces: {len(groups)}. Answered test trials: "
            f"{confusions.counts.sum():,.0f}. A hit is a face named rightly. A false alarm for a face is "
            f"its name given to another. {cohort.beside_paper}"
        ),
        *cohort.cautions(groups),
        *tests_table("identification_tests", comparisons, "Hits, false alarms and A′ in the test.", PAPER),
        Plot(
            f"identification_{cohort.name}",
            figure,
            "Left: right answers in each cycle of each phase, with standard errors over people. The shipped "
            "protocol offers 4 names in the first two phases and all of them after that. Right: the "
            "confusion matrix of the test, as shares of each face's trials, by face group.",
        ),
        Table("learning_curves", curves),
        Table("confusions", cells.assign(count=confusions.counts.sum(axis=0).ravel().astype(int))),
        Table(
            "identification_by_face", pd.concat([groups.rename("face_group"), by_face], axis=1).reset_index()
        ),
        Table("identification_by_observer", confusions.by_person()),
    ]
    choice = (
        "Naming confusions were taken from answered test trials and averaged over people. Tests over people "
        "and faces used a jackknife that left out each face both as a stimulus and as an answer."
    )
    return Section(title, blocks, findings, results, [choice])


def hits_finding(hits: Comparison) -> str:
    named = conclusion(
        hits, "named better than", "named worse than", "not reliably named better or worse than"
    )
    return f"{named} {hits.other_group} faces ({hits.first:.1%} against {hits.second:.1%} hits)"


def rate_text(measure: str, value: float) -> str:
    return bounded(value, 3) if measure == "a_prime" else f"{value:.1%}"


def _draw_curves(axes: Axes, curves: pd.DataFrame, cohort: Cohort) -> None:
    steps = curves.groupby(["phase", "cycle"], sort=False).ngroup() + pd.factorize(curves["phase"])[0]
    colours = cohort.colours(cohort.confusions.groups)
    for group, colour in colours.items():
        rows = curves.set_index(steps).loc[(curves["face_group"] == group).to_numpy()]
        # The step left blank between phases breaks the line.
        rows = rows[["correct", "se"]].reindex(np.arange(steps.max() + 1)) * 100
        axes.errorbar(
            rows.index,
            rows["correct"],
            rows["se"],
            fmt="o-",
            color=colour,
            markersize=3,
            label=cohort.label(group),
        )
    middles = steps.groupby(curves["phase"]).mean()
    axes.set_xticks(middles, [str(phase).replace("_", "\n") for phase in middles.index])
    axes.set(ylabel="Named rightly (%)", ylim=(0, 102))
    axes.legend(loc="lower left")
