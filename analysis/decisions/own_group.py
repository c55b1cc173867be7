"""What choice and matching share: own-group faces against others, and the words for the result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from ...common.errors import CannotAnalyseError, listing
from ...protocols.own_groups import own_groups
from ..findings import Claim, Finding, direction, no_basis, tested
from ..group_interaction import (
    Side,
    crossover_finding,
    harder_faces_caution,
    interaction,
    interaction_finding,
    opposed,
)
from ..recognition.answers import MOST_UNANSWERED
from ..recognition.memory_findings import one_test
from ..results import Result, filled
from ..stats.basic import TTest, jointly, paired_t
from ..stats.contrasts import BOTH, FEWEST_FACES, PEOPLE, Contrast, Effects
from ..wording import interval, label, number, observers_named

PERSON = ["participant", "observer_group"]
CELL = ["observer_group", "face_group"]


@dataclass(frozen=True, eq=False)
class Compared:
    """One observer group's own faces against one other group's."""

    observer_group: str
    own: str
    other: str
    people: int
    faces: pd.Index  # the columns of the effects
    leading: Contrast
    contrasts: Sequence[Contrast]  # for the table of tests
    scores: Mapping[str, Effects]  # those that must agree before two observer groups are said to differ


class Plotted(NamedTuple):
    task: str
    measure: str
    people: pd.DataFrame  # a row for each person and face group
    means: pd.DataFrame  # with the margin of the 95% interval
    own_groups: dict[str, str]


def by_lineup(trials: pd.DataFrame) -> pd.DataFrame:
    """Faces that are always shown together make one another hard or easy, and so count as one `face`."""
    return trials.assign(face=trials["lineup"].mask(trials["lineup"] == "", trials["face"]))


def compare_each(
    trials: pd.DataFrame,
    compare: Callable[[pd.DataFrame, str, str, str], Compared],
    at_fault: Mapping[str, str],
) -> tuple[list[Compared], list[Finding]]:
    """Every comparison that can be made, and why any other cannot. `at_fault` has those below chance."""
    compared, causes = [], [*at_fault.items()]
    for observers, theirs in trials[~trials["observer_group"].isin(at_fault)].groupby("observer_group"):
        observers, stated, seen = str(observers), theirs["own_group"].iloc[0], {*theirs["face_group"]}
        if len(seen) > 1 and not stated:
            why = (
                f"The own face group of {observers_named(observers)} is unknown. Give it under "
                "observer_groups in study.yaml, or give them an observer_group that is the name of a face "
                f"group ({listing(sorted(seen))})."
            )
            causes.append((observers, why))
        own = own_groups(stated)
        for other in sorted(seen - {*own}) if len(own) == 1 and own[0] in seen else ():
            try:
                pair = theirs[theirs["face_group"].isin([*own, other])]
                _require_lineups(pair, observers)
                compared.append(compare(pair, observers, own[0], other))
            except CannotAnalyseError as error:
                causes.append((observers, str(error)))
    return compared, [no_basis("own_group_advantage", why, observer_group=who) for who, why in causes]


def _require_lineups(trials: pd.DataFrame, observers: str) -> None:
    counts = trials.groupby("face_group")["face"].nunique()
    if counts.min() < FEWEST_FACES and (trials["face"] != "").all():
        raise CannotAnalyseError(
            f"An advantage cannot be told from an easy lineup with under {FEWEST_FACES} lineups or faces in "
            f"a face group, and the {observers_named(observers)} saw {counts.min()} of {counts.idxmin()}."
        )


def below_chance(trials: pd.DataFrame, margins: pd.Series, likely_cause: str) -> dict[str, str]:
    """A sentence for each observer group whose `margins` are reliably under 0, which is a guesser's mean."""
    people = margins.groupby([trials[column] for column in PERSON]).mean().dropna()
    return {
        str(observers): f"The {observers_named(str(observers))} are reliably below chance, so no finding is "
        f"stated. {likely_cause}"
        for observers, values in people.groupby("observer_group")
        if len(values) > 1 and direction(paired_t(values)) == -1
    }


def advantage_result(
    title: str,
    task: str,
    verb: str,
    measures: Sequence[str],
    people: pd.DataFrame,
    trials: pd.DataFrame,
    compared: Sequence[Compared],
    findings: Sequence[Finding],
) -> Result:
    """`people` has the `measures` of each person and face group. The first of them is plotted."""
    advantages = {each: _advantage(each, verb) for each in compared}
    claims, crossed = [*advantages.values()], []
    for pair in opposed(each for each in compared if each.people > 1):
        over, tests = _interactions(*pair)
        first, second = (
            Side(c.observer_group, c.own, c.other, c.scores[next(iter(tests))], c.faces, advantages[c])
            for c in pair
        )
        claims += [
            interaction_finding(first, second, _in_one_unit(*tests.values()), 1, over),
            crossover_finding(first, second, 1),
        ]
        keys = {"observer_group": first.observer_group, "against": second.observer_group, "over": over}
        crossed += [keys | {"measure": measure} | test.row() for measure, test in tests.items()]
    means = _means(people, measures)
    tables = {f"{task}_means": means, f"{task}_tests": [*_test_rows(compared)], f"{task}_crossover": crossed}
    margins = people.groupby(CELL)[measures[0]].agg(_margin).to_numpy()
    owned = dict(zip(trials["observer_group"], trials["own_group"], strict=True))
    return Result(
        title,
        filled(**tables),
        [*claims, *findings],
        [*_cautions(trials, compared)],
        [*_described(means, measures[:2]), *(finding.text for finding in claims)],
        [*_choices(trials, compared)],
        drawing="decisions",
        details=Plotted(task, measures[0], people, means.assign(margin=margins), owned),
    )


def stated_test(contrast: Contrast) -> str:
    """The end of a sentence that gives two means."""
    if direction(contrast.test) is None:
        return "."
    return f"; {one_test(contrast)}, {interval(contrast.test)} for the difference."


def _advantage(c: Compared, verb: str) -> Finding:
    leading, own, other = c.leading, "their own group's faces", f"{c.other} faces"
    claim = Claim(
        f"The {f'{c.people} ' * (c.people > 1)}{observers_named(c.observer_group)}",
        f"{verb} {own} better than {other}",
        f"{verb} {own} worse than {other}",
        f"showed no reliable difference between {own} and {other}",
        "cannot be tested for an advantage, which needs two people whose differences vary",
        f": {label(leading.measure)} {number(leading.first)} for {c.own} faces and {number(leading.second)} "
        f"for {other}{stated_test(leading)}",
    )
    about = {"observer_group": c.observer_group, "measure": leading.measure}
    return tested("own_group_advantage", leading.test, claim, 1, **about)


def _interactions(first: Compared, second: Compared) -> tuple[str, dict[str, TTest]]:
    both = first.leading.over == second.leading.over == BOTH

    def side(c: Compared, score: str) -> tuple[Effects, pd.Index]:
        return Effects(c.scores[score].values, both * c.scores[score].deviations), c.faces

    shared = [score for score in first.scores if score in second.scores]
    tests = {score: interaction(side(first, score), side(second, score)) for score in shared}
    return BOTH if both else PEOPLE, tests


def _in_one_unit(first: TTest, *others: TTest) -> TTest:
    """The joint test. Its interval spans them all, so each is scaled to the first's standard error."""
    return jointly(first, *(TTest(each.t * first.se, first.se, each.df) for each in others))


def _test_rows(compared: Sequence[Compared]) -> Iterator[dict[str, Any]]:
    for c in (c for c in compared if c.people > 1):
        about = {"observer_group": c.observer_group, "comparison": f"{c.own} against {c.other}"}
        for each in c.contrasts:
            means = {"measure": each.measure, "people": c.people, "own": each.first, "other": each.second}
            yield about | means | {"over": each.over, **each.test.row()}


def _means(people: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    cells = people.groupby(CELL)
    means, spreads = (pd.DataFrame(cells[list(measures)].agg(how)) for how in ("mean", "std"))
    return cells.agg(people=(measures[0], "count")).join([means, spreads.add_suffix("_sd")]).reset_index()


def _margin(values: pd.Series) -> float:
    return paired_t(values.dropna()).ci[1] - values.mean() if values.count() > 1 else float("nan")


def _described(means: pd.DataFrame, measures: Sequence[str]) -> Iterator[str]:
    for row in means[means["people"] > 1].to_dict("records"):
        values = " and ".join(
            f"mean {label(name)} was {number(row[name])} (SD = {number(row[f'{name}_sd'])})"
            for name in measures
        )
        yield f"For {observers_named(row['observer_group'])} and {row['face_group']} faces, {values}."


def _choices(trials: pd.DataFrame, compared: Sequence[Compared]) -> Iterator[str]:
    if any(c.leading.over == BOTH for c in compared):
        lineups = ", with the faces that were shown together counting as one" * any(trials["lineup"])
        yield (
            f"Face groups were compared by a test that takes both people and faces as samples{lineups}. Its "
            "df were at most the number of faces, less the number of rates that were compared."
        )
    if any("roc_area" in c.scores for c in compared):
        yield "A difference was claimed only where both the observed and the fitted ROC area showed it."


def _cautions(trials: pd.DataFrame, compared: Sequence[Compared]) -> Iterator[str]:
    partnered = {side for pair in opposed(c for c in compared if c.people > 1) for side in pair}
    yield from dict.fromkeys(harder_faces_caution(c.other) for c in compared if c not in partnered)
    if any(c.leading.over != BOTH for c in compared):
        yield (
            "Not every trial names its face, so the test takes the faces as fixed. It speaks of these faces "
            "only, and its p is too small for a claim about faces at large. Add a column 'face'."
        )
    unanswered = trials["correct"].isna().groupby([trials[column] for column in CELL]).mean().max()
    if compared and unanswered > MOST_UNANSWERED:
        yield (
            f"Up to {unanswered:.0%} of a face group's trials had no answer. If those were the hard ones, "
            "leaving them out makes that group look easier than it is."
        )
