"""The own-group advantage in recognition, bias, and the interaction with the observers' group."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

import pandas as pd

from ...common.errors import CannotAnalyseError
from ..dataset import Dataset
from ..findings import no_basis
from ..group_interaction import harder_faces_caution
from ..models.signal_detection import MEASURES, Correction, by_observer, detection_table
from ..results import Result, filled
from ..stats.basic import TTest, paired_t
from ..stats.contrasts import BOTH, FEWEST_FACES, Contrast
from ..wording import bounded, interval, label, number, observers_named
from .answers import (
    FEWEST_TRIALS,
    GROUPS,
    MOST_UNANSWERED,
    POOLED_D_A,
    POOLED_D_PRIME,
    USUAL_OLD_SD,
    WIDE_OLD_SD,
    Score,
    answer_grid,
    sharing_new_faces,
)
from .chance import below_chance
from .comparisons import Comparison, Interaction, interactions, mean_test, own_groups_of, sampled
from .memory_findings import advantage_finding, bias_finding, group_findings, one_test

CORRECTIONS = {
    "log-linear": "For d′ and C, every hit and false-alarm rate was taken as (count + 0.5) / (n + 1) "
    "(Hautus, 1995).",
    "half-count": "For d′ and C, rates of 0 and 1 were replaced by 1/(2n) and 1 − 1/(2n).",
}


class Plotted(NamedTuple):
    own_groups: dict[str, dict[str, bool]]
    margins: dict[tuple[str, str], float]  # of the 95% interval of mean d', by observer group and face group
    comparisons: list[Comparison]  # those with a test
    scores: pd.DataFrame  # by participant and face group, over the levels of any factors


def advantage_stage(
    title: str, data: Dataset, comparisons: Sequence[Comparison], lacking: Sequence[str]
) -> Result:
    trials, correction = data.task("recognition"), data.options.recognition.rate_correction
    scores, factors = by_observer(trials, correction), list(data.factors_of("recognition"))
    scored = scores.dropna(subset="d_prime")
    pooled = _pooled(trials, correction)
    if pooled["d_prime"].isna().all():
        raise CannotAnalyseError("No observer group answered both old and new faces of a face group.")
    crossed, compared = interactions(comparisons), [c for c in comparisons if c.people > 1]
    tables = filled(
        recognition_tests=[
            c.row()
            | {"measure": measure, "people": c.people, "own": each.first, "other": each.second}
            | _row(each)
            for c in compared
            for measure, contrasts in c.contrasts.items()
            for each in contrasts
        ],
        recognition_crossover=[
            {"observer_group": c.first.observer_group, "against": c.second.observer_group}
            | {"over": over, **test.row()}
            for c in crossed
            for over, test in c.in_d_prime.items()
        ],
        recognition_leading_tests=[*_leading_rows(compared, crossed)],
        recognition_unanswered=_unanswered(trials),
        sdt_pooled=pooled,
        sdt_means=_means(scored),
        sdt_by_observer=_by_level(trials, factors, correction) if factors else scores,
    )
    choices = [
        *_split_of_ratings(trials),
        CORRECTIONS[correction] + " Reported rates and A′ (Snodgrass & Corwin, 1988) use the raw rates.",
        "A positive C is a leaning to answer new.",
        f"Unanswered recognition trials ({trials['said_old'].isna().sum()} of {len(trials)}) were left out.",
        *dict.fromkeys(choice for c in compared for choice in _choices(c)),
    ]
    turned = data.shared(below_chance)
    believed = [c for c in comparisons if c.observer_group not in turned]
    claims = [finding(c) for finding in (advantage_finding, bias_finding) for c in believed]
    claims += [each for c in crossed if {c.first, c.second} <= {*believed} for each in group_findings(c)]
    findings = [
        *(no_basis("own_group_advantage", why, observer_group=who) for who, why in turned.items()),
        *claims,
        *(no_basis("own_group_advantage", why, measure="d_prime") for why in lacking),
    ]
    described = [c for c in compared if c in believed and not c.answers.few_trials]
    sentences = [*map(_rates_in_apa, described), *map(_advantage_in_apa, described)]
    sentences += [finding.text for finding in claims]
    margins = {
        cast(tuple[str, str], key): paired_t(values).ci[1] - values.mean()
        for key, values in scored.groupby(GROUPS)["d_prime"]
        if len(values) > 1
    }
    plotted = Plotted(own_groups_of(trials), margins, compared, scored)
    cautions = _cautions([c for c in compared if c in believed], crossed, scores)
    return Result(title, tables, findings, cautions, sentences, choices, drawing="advantage", details=plotted)


def _by_level(trials: pd.DataFrame, factors: Sequence[str], correction: Correction) -> pd.DataFrame:
    return detection_table(sharing_new_faces(trials, factors), ["participant", *GROUPS, *factors], correction)


def _row(contrast: Contrast) -> dict[str, Any]:
    return {"over": contrast.over, **contrast.test.row()}


def _means(scored: pd.DataFrame) -> pd.DataFrame:
    groups = scored.groupby(GROUPS)
    means, spreads = pd.DataFrame(groups[MEASURES].mean()), pd.DataFrame(groups[MEASURES].std())
    return groups.agg(people=("participant", "size")).join([means, spreads.add_suffix("_sd")]).reset_index()


def _pooled(trials: pd.DataFrame, correction: Correction) -> pd.DataFrame:
    """Counts and measures over everyone in an observer group, with the interval of d'."""
    table, ends = detection_table(trials, GROUPS, correction), []
    for _, theirs in trials.groupby(GROUPS):
        answers = answer_grid(theirs, theirs["face_group"].iloc[0], correction)
        test = mean_test(answers.measured(Score(POOLED_D_PRIME)).effects, sampled(theirs)[1])
        ends.append(test.ci if test else (float("nan"),) * 2)
    return table.join(pd.DataFrame(ends, columns=["ci_low", "ci_high"]))


def _unanswered(trials: pd.DataFrame) -> pd.DataFrame:
    missing = trials["said_old"].isna() & trials["response"].isna()
    cells = missing.groupby([trials[name] for name in (*GROUPS, "studied")])
    return pd.DataFrame(cells.agg(trials="size", unanswered="sum", share="mean")).reset_index()


def _leading_rows(compared: Sequence[Comparison], crossed: Sequence[Interaction]) -> Iterator[dict[str, Any]]:
    def rows(keys: dict, over: str, tests: dict[Score, TTest], unequal: TTest | None) -> Iterator[dict]:
        for score, test in (tests | ({Score(POOLED_D_A): unequal} if unequal else {})).items():
            scored = {"measure": score.measure, "unanswered": "as guesses" if score.guessing else "left out"}
            yield keys | scored | {"over": over} | test.row()

    for c in compared:
        yield from rows(
            c.row(), c.over, {key: each.test for key, each in c.scored.items()}, c.unequal_variance
        )
    for pair in crossed:
        groups = f"{pair.first.observer_group} and {pair.second.observer_group}"
        keys = {"observer_group": groups, "comparison": "interaction"}
        yield from rows(keys, pair.over, pair.scored, pair.unequal_variance)


def _split_of_ratings(trials: pd.DataFrame) -> Iterator[str]:
    for points in sorted(trials.loc[trials["response"].notna(), "scale_max"].dropna().unique()):
        if points > 2:
            yield f"Ratings 1 to {points / 2:g} of {points:g} counted as old, and the rest as new."


def _choices(c: Comparison) -> Iterator[str]:
    if c.over == BOTH:
        yield (
            "Own-group effects in recognition were tested over both people and faces, by a test adapted from "
            "Obuchowski and Rockette (1995), as well as by paired t tests. Its df are Satterthwaite's "
            "(1946), from people − 1 and faces − 2 as in a quasi-F (compare Hillis, 2007), up to faces − 4. "
            "In a person's cell of n trials the faces' variance was multiplied by n / (n − 1.5)."
        )
    if c.rated:
        yield (
            "A difference in memory was claimed only where both the area under each person's observed ROC "
            "(DeLong et al., 1988) and that under a line fitted to the pooled z-ROC showed it."
        )
    if c.unequal_variance:
        yield (
            "Where C differed between the face groups, a result in d′ also had to hold with old faces "
            f"{WIDE_OLD_SD} times as variable as new ones, where about {USUAL_OLD_SD} is usual (Ratcliff et "
            "al., 1992)."
        )
    if any(score.guessing for score in c.scored):
        yield (
            f"Where over {MOST_UNANSWERED:.0%} of a face group's trials were unanswered, a difference also "
            "had to hold with those trials counted as guesses."
        )


def _every_test(contrasts: Sequence[Contrast]) -> str:
    leading = contrasts[0].test
    return "; ".join([f"{number(leading.difference)}, {interval(leading)}", *map(one_test, contrasts)])


def _rates_in_apa(c: Comparison) -> str:
    own, other = (
        " and ".join(
            f"a {label(rate)} of {bounded(table[rate].mean())} (SD = {bounded(table[rate].std())})"
            for rate in ("hit_rate", "false_alarm_rate")
        )
        for table in (c.own_scores, c.other_scores)
    )
    who = observers_named(c.observer_group)
    return f"On average, {who} had {own} for {c.own} faces, and {other} for {c.other} faces."


def _advantage_in_apa(c: Comparison) -> str:
    own, other = (
        f"{group} faces (M = {number(scores.mean())}, SD = {number(scores.std())})"
        for group, table in ((c.own, c.own_scores), (c.other, c.other_scores))
        for scores in [table.loc[:, "d_prime"]]
    )
    return (
        f"For {c.people} {observers_named(c.observer_group)}, the difference in d′ between {own} "
        f"and {other} was {_every_test(c.contrasts['d_prime'])}."
    )


def _cautions(
    comparisons: Sequence[Comparison], crossed: Sequence[Interaction], scores: pd.DataFrame
) -> list[str]:
    partnered = {side for pair in crossed for side in (pair.first, pair.second)}
    cautions = [harder_faces_caution(c.other) for c in comparisons if c not in partnered]
    if any(c.over != BOTH for c in comparisons):
        cautions.append(
            f"Not every trial names its face, or a group has under {FEWEST_FACES} faces, so the test takes "
            "the faces as fixed. It speaks of these faces only, and its p is too small for a claim about "
            "faces at large. Add a column 'face' if there is none."
        )
    if any(c.answers.few_trials for c in comparisons):
        cautions.append(
            f"With under {FEWEST_TRIALS} old or new trials of a face group, there are too few for a person's "
            "d′: it is pulled far towards 0, and so is the mean of them. Quote the pooled d′ and its "
            "interval."
        )
    if unscored := scores.loc[scores["d_prime"].isna(), "participant"].nunique():
        cautions.append(
            f"For {unscored} of the participants, a face group has no answered old trial or no answered new "
            "one. They have no d′ for it, and are left out of its comparisons."
        )
    return list(dict.fromkeys(cautions))
