"""The recognition sections of the report, and the first of them: the own-group advantage."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..inference import ALPHA, paired_t
from ..recognition import Comparison, Crossover, Tests, compare, crossovers, observers_named
from ..signal_detection import MEASURES, by_observer
from . import recognition_details as details
from . import recognition_roc as roc
from .blocks import Block, Caution, Plot, Section, Table, Text, attempt
from .recognition_panels import observer_panels
from .statistics import apa, interval, verdict
from .style import GREY, number

TITLE = "Recognition"
CORRECTIONS = {
    "log-linear": "For d′ and C, every hit and false-alarm rate was taken as (count + 0.5) / (n + 1).",
    "half-count": "For d′ and C, rates of 0 and 1 were replaced by 1/(2n) and 1 − 1/(2n).",
}
PUBLISHED = [
    ("1994: Caucasian", None, 26, 1.36, 0.77, "t(25) = 3.95, p < .001"),
    ("1994: Asian", None, 9, 1.53, 0.84, "t(8) = 6.16, p < .001"),
]


def sections(data: Dataset) -> list[Section]:
    if "recognition" not in data.trials:
        return [Section(TITLE, lacks="There are no recognition sessions.")]
    comparisons, lacking = compare(data.task("recognition"), data.choices.recognition.rate_correction)
    stages = {
        details.BY_FACE: details.faces,
        details.ORDER: details.order,
        roc.ROC: roc.curves,
        roc.CONFIDENCE: roc.confidence,
        details.MIXED: details.mixed_model,
        details.PEOPLE: details.people,
    }
    rest = [attempt(title, partial(stage, data, comparisons)) for title, stage in stages.items()]
    return [_advantage(data, comparisons, lacking), *rest]


def headline(data: Dataset) -> pd.DataFrame:
    """Mean d' for own and other faces. p is over people and faces where the faces are named."""
    comparisons, _ = compare(data.task("recognition"), data.choices.recognition.rate_correction)
    rows = [
        _means(c) | {"difference": c.advantages.mean(), "p": c.tests["d_prime"].main.p if c.tests else np.nan}
        for c in comparisons
    ]
    return pd.DataFrame(
        rows, columns=["observer_group", "comparison", "people", "own", "other", "difference", "p"]
    )


def _means(comparison: Comparison, measure: str = "d_prime") -> dict[str, object]:
    own, other = comparison.means(measure)
    return comparison.row() | {"people": len(comparison.own_scores), "own": own, "other": other}


def _advantage(data: Dataset, comparisons: Sequence[Comparison], lacking: Sequence[str]) -> Section:
    trials, correction = data.task("recognition"), data.choices.recognition.rate_correction
    scores = by_observer(trials, correction)
    scored = scores.dropna(subset="d_prime")
    if scored.empty:
        return Section(TITLE, lacks="No participant answered both old and new faces of a face group.")
    crossed = crossovers(comparisons, correction)
    blocks: list[Block] = [Caution(text) for text in _cautions(comparisons, crossed, scores)]
    blocks += [_plot(data, scored), *_tests(data, comparisons, crossed), _summary(scored)]
    blocks.append(Table("sdt_by_observer", scores))
    choices = [
        CORRECTIONS[correction] + " Reported rates and A′ use the raw rates.",
        f"Unanswered recognition trials ({trials['said_old'].isna().sum()} of {len(trials)}) were left out.",
    ]
    if any(c.tests and c.tests["d_prime"].over_both for c in comparisons):
        choices.append(
            "Own-group effects in recognition were tested over both people and faces (Obuchowski & Rockette, "
            "1995; Satterthwaite's df), as well as by paired t tests. All tests are two-sided."
        )
    findings = [*map(_finding, comparisons), *map(_crossover_finding, crossed), *lacking]
    results = [_result(c) for c in comparisons if c.tests] + [
        f"The interaction of observer group ({c.first.observer_group}, {c.second.observer_group}) and face "
        f"group in d′ was {_both_tests(c.tests)}."
        for c in crossed
    ]
    return Section(TITLE, blocks, findings, results, choices)


def _finding(c: Comparison) -> str:
    who = observers_named(c.observer_group)
    means = "d′ " + " against ".join(map(number, c.means()))
    if not c.tests:
        return (
            f"The {who} are one person, with {means} for own ({c.own}) and {c.other} faces. A test needs "
            "two people."
        )
    tests = c.tests["d_prime"]
    if np.isnan(tests.main.p):
        return (
            f"The {who} all have the same advantage, so no test is possible: {means} for {c.own} and "
            f"{c.other} faces."
        )
    own, other = "their own group's faces", f"{c.other} faces"
    found = verdict(
        tests.main,
        f"recognised {own} better than {other}",
        f"recognised {own} worse than {other}",
        f"showed no reliable difference between {own} and {other}",
    )
    finding = f"The {len(c.own_scores)} {who} {found}: {means}; {_main_test(tests)}."
    if tests.over_people.p < ALPHA <= tests.main.p:
        finding += f" The difference does hold for these particular faces: {apa(tests.over_people)}."
    return finding


def _crossover_finding(c: Crossover) -> str:
    groups = f"{c.first.observer_group} and {c.second.observer_group}"
    crosses = min(c.first.advantages.mean(), c.second.advantages.mean()) > 0
    found = verdict(
        c.tests.main,
        "cross over, which one harder set of faces cannot explain"
        if crosses
        else "differ as an other-race effect predicts, but do not cross over",
        "differ in the direction opposite to an other-race effect",
        "show no reliable crossover" if np.isfinite(c.tests.main.p) else "cannot be tested for a crossover",
    )
    return f"The {groups} observers {found}; {_main_test(c.tests)}."


def _main_test(tests: Tests) -> str:
    return f"over people {'and faces' if tests.over_both else 'only'}, {apa(tests.main)}"


def _both_tests(tests: Tests) -> str:
    paper = f"; over people only, {apa(tests.over_people)}" if tests.over_both else ""
    return f"{number(tests.main.difference)}, {interval(tests.main)}; {_main_test(tests)}{paper}"


def _result(c: Comparison) -> str:
    own, other = (
        f"{group} faces (M = {number(scores.mean())}, SD = {number(scores.std())})"
        for group, table in ((c.own, c.own_scores), (c.other, c.other_scores))
        for scores in [table.loc[:, "d_prime"]]
    )
    return (
        f"For {len(c.own_scores)} {observers_named(c.observer_group)}, the difference in d′ between {own} "
        f"and {other} was {_both_tests(c.tests['d_prime'])}."
    )


def _cautions(
    comparisons: Sequence[Comparison], crossed: Sequence[Crossover], scores: pd.DataFrame
) -> list[str]:
    partnered = {side for crossover in crossed for side in (crossover.first, crossover.second)}
    cautions = [
        f"One observer group alone cannot tell an other-race effect from a harder face set: {c.other} faces "
        f"may be harder for everyone. To tell, test two or more people whose own group is {c.other} as well."
        for c in comparisons
        if c.tests and c not in partnered
    ]
    if any(c.tests and not c.tests["d_prime"].over_both for c in comparisons):
        cautions.append(
            "Not every trial names its face, so the test takes the faces as fixed. It speaks of these faces "
            "only, and its p is too small for a claim about faces at large. Add a column 'face'."
        )
    if unscored := scores.loc[scores["d_prime"].isna(), "participant"].nunique():
        cautions.append(
            f"For {unscored} of the participants, a face group has no answered old trial or no answered new "
            "one. They have no d′ for it, and are left out of its comparisons."
        )
    return list(dict.fromkeys(cautions))


def _tests(data: Dataset, comparisons: Sequence[Comparison], crossed: Sequence[Crossover]) -> list[Block]:
    tested = [c for c in comparisons if c.tests]
    if not tested:
        return []
    ours = [
        (*_means(c).values(), apa(c.tests["d_prime"].over_people), apa(both) if both else None)
        for c in tested
        for both in [c.tests["d_prime"].over_both]
    ]
    columns = ["observers", "faces", "people", "own d′", "other d′", "over people", "over people and faces"]
    beside = pd.DataFrame([*ours, *((*row, None) for row in PUBLISHED)], columns=columns)
    caption = "This study beside O'Toole et al. (1994), whose faces were Caucasian and Japanese."
    if data.simulated:
        caption += " Simulated observers are tuned to that study: agreement is calibration, not replication."
    rows = [
        c.row() | {"measure": measure} | _means(c, measure) | row
        for c in tested
        for measure, tests in c.tests.items()
        for row in _rows(tests)
    ]
    frame = pd.DataFrame(rows)
    blocks: list[Block] = [
        Table(None, beside, caption),
        Text(
            "The paper's paired t test asks whether other people would show the effect with these very "
            "faces. The test over people and faces asks whether it would hold with other faces too."
        ),
        Table(
            "recognition_tests",
            frame,
            "Own against other faces on every measure. The effect size is Cohen's d for paired scores.",
            frame.replace({"measure": {"hit_rate": "hits", "false_alarm_rate": "false alarms"}}),
            folded=True,
        ),
    ]
    if crossed:
        rows = [
            {"observer_group": c.first.observer_group, "against": c.second.observer_group} | row
            for c in crossed
            for row in _rows(c.tests)
        ]
        caption = "The crossover: observer group × face group in d′, which is the sum of the two advantages."
        blocks.append(Table("recognition_crossover", pd.DataFrame(rows), caption))
    return blocks


def _rows(tests: Tests) -> list[dict[str, object]]:
    named = {"people and faces": tests.over_both, "people": tests.over_people}
    return [{"over": over, **test.row()} for over, test in named.items() if test]


def _summary(scored: pd.DataFrame) -> Table:
    groups = scored.groupby(["observer_group", "face_group"])
    means, spreads = pd.DataFrame(groups[MEASURES].mean()), pd.DataFrame(groups[MEASURES].std())
    people = groups.agg(people=("participant", "size"))
    shown = means.map(number) + spreads.map(lambda sd: "" if np.isnan(sd) else f" ({number(sd)})")
    frame, shown = (
        people.join([means, spreads.add_suffix("_sd")]).reset_index(),
        people.join(shown).reset_index(),
    )
    return Table("sdt_means", frame, "Means (SD) over people. A positive C is a leaning to say new.", shown)


def _plot(data: Dataset, scored: pd.DataFrame) -> Plot:
    figure, axes = observer_panels(data)
    for observers, axis, looks in axes:
        theirs = scored.loc[scored["observer_group"] == observers]
        values = theirs.pivot(index="participant", columns="face_group", values="d_prime")
        values = values.reindex(columns=list(looks))
        # One line with gaps draws far faster than a line for each person.
        lines = np.column_stack([values, np.full(len(values), np.nan)])
        axis.plot(
            np.indices(lines.shape)[1].ravel(), lines.ravel(), ".-", color=GREY, alpha=0.3, lw=0.7, ms=3
        )
        for place, (group, look) in enumerate(looks.items()):
            column = values[group].dropna()
            margin = paired_t(column).ci[1] - column.mean() if len(column) > 1 else None
            axis.errorbar(place, column.mean(), margin, fmt="o", color=look["color"], lw=2, zorder=3)
        axis.set_xticks(range(len(looks)), [look["label"] for look in looks.values()])
        axis.set(xlim=(-0.5, len(looks) - 0.5), ylabel="d′")
    caption = "Each grey line is one person. Coloured points are means, with 95% intervals over people."
    return Plot("recognition_d_prime", figure, caption)
