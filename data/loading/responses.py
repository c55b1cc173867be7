"""What each response means, and whether it is on its scale."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from ...protocols.tasks import all_tasks
from ...protocols.tasks.declaration import Scale
from ..formats.headers import fold
from ..tables import read_as_named, select, to_numbers
from ..text_tables import MISSING, MissingColumnsError
from .labels import lookup, of_tasks
from .problems import Problems

# Answers needed to conclude that a scale stops at this point. One person may well shun its far end.
ENOUGH_IN_ALL = {2: 40, 3: 40, 4: 40, 5: 200}
ENOUGH_IN_ONE_FILE = {2: 40, 3: 200, 4: 200}
MOST_ALTERNATIVES = 100
REQUIRED = ("participant", "task", "response")


def read_answers(path: Path, raw: bytes) -> pd.DataFrame:
    """A table of trials, as `read_as_named` gives it. For some tasks, `correct` can stand for `response`."""
    try:
        return read_as_named(path, REQUIRED, raw)
    except MissingColumnsError:
        with suppress(MissingColumnsError):
            table = read_as_named(path, ("participant", "task", "correct"), raw)
            scored = {task.name for task in all_tasks().values() if task.scale.needs == "correct"}
            if {*map(fold, select(table, ["task"])["task"].unique())} - {""} <= scored:
                return table
        raise


def read_responses(trials: pd.DataFrame, problems: Problems) -> None:
    """Add `value`, `said_old` and `answered`, and fill in the scales that go without saying.

    `said_old` is 1 for the first of a detection task's two words, be that old or same.
    """
    cells = trials["response"]
    detection = of_tasks(trials, lambda task: task.scale.sides)
    by_question = of_tasks(trials, lambda task: task.scale == Scale("number"))
    by_name = of_tasks(trials, lambda task: task.scale.kind == "name")
    by_choice = of_tasks(trials, lambda task: task.scale.needs == "correct")
    yes = lookup(cells, lambda labels: labels.map({"yes": 1, "no": 0}).astype(np.float32))
    in_words = by_question & ~np.isnan(yes)
    value = trials["value"] = np.where(by_name, np.nan, np.where(in_words, yes, lookup(cells, to_numbers)))
    given = ~lookup(cells, lambda labels: labels.isin(MISSING))
    unread = given & np.isnan(value) & ~by_name & ~by_choice
    by_sides = {
        task.scale.sides: of_tasks(trials, lambda each, task=task: each.scale.sides == task.scale.sides)
        for task in all_tasks().values()
        if task.scale.sides and task.name in trials["task"].cat.categories
    }
    old = np.full(len(trials), np.nan, np.float32)
    for sides, rows in by_sides.items():
        words = dict(zip(sides, (1, 0), strict=True))
        old[rows] = lookup(cells, lambda labels, words=words: labels.map(words).astype(np.float32))[rows]
    problems.note(unread & np.isnan(old), "response", "is not an answer on the scale")

    for sides, rows in by_sides.items():
        unstated = rows & trials["scale_max"].isna().to_numpy() & ~np.isnan(value)
        _refuse_short_scales(trials, unstated, sides[0], problems)
    for task in all_tasks().values():
        if task.scale.points:
            _assume_scale(trials, (trials["task"] == task.name).to_numpy(), 1, task.scale.points)
    _assume_scale(trials, in_words, 0, 1)
    _check_unstated_ratings(trials, by_question, problems)
    low, high = trials["scale_min"].to_numpy(), trials["scale_max"].to_numpy()
    off = (value < low) | (value > high) | (detection & (value % 1 > 0))
    for (lowest, highest), rows in trials[off].groupby(["scale_min", "scale_max"], dropna=False):
        why = f"is off the scale of {lowest:g} to {highest:g}".replace("nan", "?")
        problems.note(trials.index.isin(rows.index), "response", why)
    why = "is not 1. Import the table with a map that has a scale"
    problems.note(detection & (low != 1), "scale_min", why)
    for sides, rows in by_sides.items():
        why = "leaves a middle point, neither {} nor {}. Import the table with a map whose values recode it"
        problems.note(rows & (high % 2 == 1), "scale_max", why.format(*sides))

    trials["said_old"] = np.where(
        detection, np.where(np.isnan(value), old, value <= high / 2), np.float32("nan")
    )
    trials["answered"] = given | (by_name & (trials["chosen_face"] != ""))
    if by_name.any():
        _read_names(trials, by_name, problems)
    if by_choice.any():
        _read_choices(trials, by_choice, problems)
    if (pairs := of_tasks(trials, lambda task: task.scale.kind == "same/different")).any():
        judged = pairs & trials["phase"].isin(["", "test"])
        problems.note(judged & ~trials["same"].isin([0, 1]), "same", "must be 1 or 0")
        right = (trials["said_old"] == trials["same"]).where(trials["answered"])
        _hold_correct(trials, pairs, right, "disagrees with same and response", problems)


def _assume_scale(trials: pd.DataFrame, rows: np.ndarray, low: float, high: float) -> None:
    for column, end in ("scale_min", low), ("scale_max", high):
        if (unstated := rows & np.isnan(trials[column].to_numpy())).any():
            trials.loc[unstated, column] = end


def _refuse_short_scales(trials: pd.DataFrame, unstated: np.ndarray, word: str, problems: Problems) -> None:
    """Confidence with no stated scale has six points, unless the answers plainly stop short."""
    answers = trials.loc[unstated, ["file", "value"]]
    files = [(rows, ENOUGH_IN_ONE_FILE) for _, rows in answers.groupby("file")]
    for rows, enough in [(answers, ENOUGH_IN_ALL), *files]:
        used = set(rows["value"].unique())
        if used == set(range(1, len(used) + 1)) and len(rows) >= enough.get(len(used), np.inf):
            why = f"is absent, and the answers stop at {len(used)}. Add it, to say which of them mean {word}"
            problems.note(trials["file"].isin(rows["file"]), "scale_max", why)


def _check_unstated_ratings(trials: pd.DataFrame, by_question: np.ndarray, problems: Problems) -> None:
    """They take the scale that other sessions state. Failing that, they must resemble most sessions'."""
    unstated = by_question & trials["scale_min"].isna().to_numpy() & trials["scale_max"].isna().to_numpy()
    for question in trials.loc[unstated, "question"].unique():
        asked = by_question & (trials["question"] == question).to_numpy()
        if len(stated := trials.loc[asked, ["scale_min", "scale_max"]].dropna()):
            _assume_scale(trials, asked & unstated, *stated.value_counts().index[0])
            continue
        by_session = trials[asked].groupby("session")["value"]
        low, high = (
            by_session.quantile(q, interpolation="nearest").quantile(0.5, "lower") for q in (0.1, 0.9)
        )
        far = (trials["value"] - (low + high) / 2).abs() > 2.5 * max(high - low, 3)
        why = (
            f"is far from most sessions' {low:g} to {high:g}. If it is an answer, add scale_min and scale_max"
        )
        problems.note(asked & far, "response", why)


def _read_choices(trials: pd.DataFrame, by_choice: np.ndarray, problems: Problems) -> None:
    """Without `response`, a trial with a `correct` was answered. With it, a blank one was not."""
    trials.loc[by_choice & trials["alternatives"].isna(), "alternatives"] = 2
    odd = by_choice & ~trials["alternatives"].isin(range(2, MOST_ALTERNATIVES + 1))
    shown_only = trials["phase"].isin([p for task in all_tasks().values() for p in task.unasked_phases])
    problems.note(odd, "alternatives", f"must be a whole number from 2 to {MOST_ALTERNATIVES}")
    beyond = (trials["target_place"] < 1) | (trials["target_place"] > trials["alternatives"])
    why = "is not among the alternatives. Count from 1, and add a column alternatives if they are over 2"
    problems.note(by_choice & beyond, "target_place", why)
    responds = trials["answered"].groupby(trials["session"]).transform("any")
    trials["answered"] |= by_choice & ~responds & ~shown_only & trials["correct"].notna()
    asked = by_choice & trials["answered"]
    placed = trials["value"].notna() & trials["target_place"].notna()
    right = trials["correct"].mask(placed, (trials["value"] == trials["target_place"]).astype(np.float32))
    problems.note(asked & ~right.isin([0, 1]), "correct", "must be 1 or 0")
    _hold_correct(trials, by_choice, right.where(asked), "disagrees with response and target_place", problems)


def _hold_correct(
    trials: pd.DataFrame, rows: np.ndarray, right: pd.Series, why: str, problems: Problems
) -> None:
    """Set `correct` to what the answers show, which is NaN where there is none."""
    right = right.astype(np.float32)
    problems.note(rows & ((trials["correct"] - right).abs() > 0), "correct", why)
    trials.loc[rows, "correct"] = right[rows]


def _read_names(trials: pd.DataFrame, by_name: np.ndarray, problems: Problems) -> None:
    """Work out `chosen_face` where a table gives only the names, and hold `correct` to it."""

    def note(wrong: pd.Series, column: str, why: str) -> None:
        problems.note(trials.index.isin(wrong.index[wrong]), column, why)

    owners = trials.loc[by_name & (trials["name"] != ""), ["session", "name", "face"]].drop_duplicates()
    note(owners.duplicated(["session", "name"]), "name", "belongs to another face too")
    answered = by_name & trials["answered"].to_numpy()
    if (lacking := answered & (trials["chosen_face"] == "")).any():
        faces = {(session, name.casefold()): face for session, name, face in owners.itertuples(index=False)}
        given = trials.loc[lacking, ["session", "response"]]
        traced = pd.Series(
            [faces.get((s, name.casefold()), "") for s, name in given.itertuples(index=False)], given.index
        )
        note(traced == "", "response", "is not the name of any of this person's faces")
        trials["chosen_face"] = trials["chosen_face"].astype(str).mask(lacking, traced).astype("category")
    asked = trials.loc[answered, ["face", "chosen_face", "correct"]]
    right = asked["face"].astype(str) == asked["chosen_face"].astype(str)
    note(
        asked["correct"].notna() & (asked["correct"] != right),
        "correct",
        "disagrees with the face that was chosen",
    )
    trials.loc[answered, "correct"] = right.astype(np.float32)
