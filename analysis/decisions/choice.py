"""The analysis of the choice task."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError
from ...protocols.analysis_options import AnalysisOptions
from ...protocols.tasks.choice import ChoiceProtocol
from ..dataset import Dataset
from ..factors.cells import Cells, Scored
from ..factors.measures import Measure, Score, mean_of, pooled_mean_of
from ..factors.pooling import noting_pooled
from ..factors.response_times import response_time_stages
from ..factors.stage import cell_stages, planned_tests
from ..findings import Finding
from ..models.forced_choice import Choices, choice_d_prime, d_prime_at
from ..results import Headline, Result, attempt, filled
from ..stats.basic import ratio
from ..stats.contrasts import BOTH, FEWEST_FACES, over_people, within_faces_df
from ..wording import observers_named
from .own_group import CELL, PERSON, Compared, advantage_result, below_chance, by_lineup, compare_each

TITLE, TASK = "Choice", "choice"
RATES = 2  # in a comparison: each face group's accuracy


def _pooled_d_prime(cells: Cells) -> Scored:
    """Of everyone's choices in each cell, at the number of alternatives whose chance is the cell's."""
    chances = cells.sums(1 / cells.columns["alternatives"]).sum(axis=0)
    alternatives = np.rint(ratio(cells.sums(np.ones(len(cells.cell))).sum(axis=0), chances, 2))
    return pooled_mean_of("correct", partial(d_prime_at, alternatives=alternatives))(cells)


# Near chance or near 1, accuracy alone would show interactions that d' does not.
ACCURACY = Measure(
    "accuracy",
    [Score("accuracy", mean_of("correct")), Score("pooled_d_prime", _pooled_d_prime)],
    choice="An effect on accuracy was claimed only where d′ from the pooled choices showed it too.",
    digits=3,
)


def stages(data: Dataset) -> list[Result]:
    if TASK not in data.trials:
        return []
    trials = data.task(TASK)
    believed = by_lineup(trials[~trials["observer_group"].isin(data.shared(_below_chance))])
    first, *details = noting_pooled([attempt(TITLE, _advantage_stage, data), *_details(trials)], data, TASK)
    if believed.empty:
        return [first, *details]
    by_cell = cell_stages(TITLE, data, TASK, believed, ACCURACY)
    if believed["alternatives"].nunique() > 1:
        caution = (
            "The number of alternatives varies, and more of them lower accuracy even where memory is the "
            "same. An effect is claimed only if d′ shows it too."
        )
        by_cell = [replace(each, cautions=[caution, *each.cautions]) for each in by_cell]
    times = response_time_stages(TITLE, data, TASK, believed, believed["correct"] == 1)
    return [first, *by_cell, *times, *details]


def headlines(data: Dataset) -> list[Headline]:
    return [Headline(c.observer_group, c.own, c.people, c.leading) for c in data.shared(_compare_each)[0]]


def planned(protocol: ChoiceProtocol, options: AnalysisOptions) -> Iterator[str]:
    yield "The measure will be the share of right choices, which will also be given as d′."
    yield (
        "In each observer group, accuracy for own-group faces will be compared with that for each other "
        "group's, by a two-sided test over people and faces at alpha = .05. It is predicted to be higher."
    )
    yield from planned_tests(protocol, "accuracy")


def scores(trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Of the answered trials, for each combination of the columns `by` and each number of alternatives."""
    cells = trials.groupby([*dict.fromkeys([*by, "alternatives"])])["correct"]
    table = pd.DataFrame(cells.agg(trials="count", correct="sum", accuracy="mean")).reset_index()
    table["d_prime"] = choice_d_prime(table["correct"], table["trials"], table["alternatives"])
    return table.astype({"correct": int, "alternatives": int})


def _advantage_stage(title: str, data: Dataset) -> Result:
    trials = data.task(TASK)
    if trials["correct"].isna().all():
        raise CannotAnalyseError("No trial was answered.")
    people = scores(trials, [*PERSON, "face_group"])
    people["d_prime"] *= people["trials"]  # weighted, where someone chose among several numbers of faces
    people = people.groupby([*PERSON, "face_group"], as_index=False)[["trials", "correct", "d_prime"]].sum()
    people = people.assign(
        accuracy=people["correct"] / people["trials"], d_prime=people["d_prime"] / people["trials"]
    )
    result = advantage_result(
        title, TASK, "picked out", ("accuracy", "d_prime"), people, trials, *data.shared(_compare_each)
    )
    by_observer = scores(trials, [*PERSON, "face_group", *data.factors_of(TASK)])
    choices = [
        "Choices were tested as the share that were right. d′ was found from that share for an unbiased "
        "observer (Hacker & Ratcliff, 1979), with a score of none or all moved by half a trial.",
        f"Unanswered choices ({trials['correct'].isna().sum()} of {len(trials)}) were left out.",
    ]
    return replace(
        result,
        tables={**result.tables, "choice_by_observer": by_observer},
        choices=[*choices, *result.choices],
    )


def _below_chance(data: Dataset) -> dict[str, str]:
    trials = data.task(TASK)
    cause = "Check that 'correct' is 1 for a right choice, and that 'alternatives' is given."
    return below_chance(trials, trials["correct"] - 1 / trials["alternatives"], cause)


def _compare_each(data: Dataset) -> tuple[list[Compared], list[Finding]]:
    return compare_each(by_lineup(data.task(TASK)), _compare, data.shared(_below_chance))


def _compare(trials: pd.DataFrame, observers: str, own: str, other: str) -> Compared:
    trials = trials.dropna(subset="correct")
    trials = trials[trials.groupby("participant")["face_group"].transform("nunique") == 2]
    who = observers_named(observers)
    if trials.empty:
        raise CannotAnalyseError(f"None of the {who} chose among faces of both {own} and {other}.")
    if np.ptp((1 / trials["alternatives"]).groupby(trials["face_group"]).mean().to_numpy()) > 0.01:
        raise CannotAnalyseError(
            f"The {who} had more alternatives with one of {own} and {other} faces than with the other, so "
            "their accuracies cannot be compared. Compare d′ in choice_by_observer.csv."
        )
    counts = trials.groupby(["participant", "face_group", "face"])["correct"].agg(["sum", "size"])
    right, answered = (counts[name].unstack(["face_group", "face"], fill_value=0) for name in counts)
    faces = right.columns
    choices = Choices(right.to_numpy(), answered.to_numpy(), faces.get_level_values(0) == own)
    named = min(choices.own.sum(), (~choices.own).sum()) * (trials["face"] != "").all()
    contrasts = over_people("accuracy", other, tuple(choices.accuracies.T), choices.advantage(), named)
    contrasts = [
        within_faces_df(each, len(faces), RATES)
        for each in contrasts
        if each.over != BOTH or named >= FEWEST_FACES
    ]
    alternatives = int(trials["alternatives"].mode().iloc[0])
    effects = {"accuracy": choices.advantage(), "pooled_d_prime": choices.pooled_advantage(alternatives)}
    return Compared(observers, own, other, len(right), faces, contrasts[0], contrasts, effects)


def _details(trials: pd.DataFrame) -> list[Result]:
    def where(known: pd.Series, by: Sequence[str]) -> pd.DataFrame:
        return scores(trials[known], by) if known.any() else pd.DataFrame()

    tables = filled(
        choice_by_block=where(trials["block_name"] != "", [*PERSON, "block", "block_name"]),
        choice_by_confidence=where(trials["confidence"].notna(), [*CELL, "confidence"]),
        choice_by_place=where(trials["target_place"].notna(), ["observer_group", "target_place"]),
        choice_by_face=where(trials["face"] != "", ["face", *CELL]),
    )
    for name in tables.keys() & {"choice_by_confidence", "choice_by_place"}:
        del tables[name]["d_prime"]  # these trials are picked by the answer, or favoured by a bias
    return [Result("Choices in detail", tables, drawing="decisions in detail")] if tables else []
