"""What each response means, and whether it is on its scale."""

import numpy as np
import pandas as pd

from .labels import lookup
from .problems import Problems
from .tables import MISSING, to_numbers

USUAL_SCALE_MAX = {"recognition": 6, "similarity": 7}
# Answers needed to conclude that a scale stops at this point. One person may well shun its far end.
ENOUGH_IN_ALL = {2: 40, 3: 40, 4: 40, 5: 200}
ENOUGH_IN_ONE_FILE = {2: 40, 3: 200, 4: 200}


def read_responses(trials: pd.DataFrame, problems: Problems) -> None:
    """Add `value`, `said_old` and `answered`, and fill in the scales that go without saying."""
    cells = trials["response"]
    recognition, rating, naming = (
        (trials["task"] == task).to_numpy() for task in ("recognition", "rating", "naming")
    )
    old = lookup(cells, lambda labels: labels.map({"old": 1, "new": 0}).astype(np.float32))
    yes = lookup(cells, lambda labels: labels.map({"yes": 1, "no": 0}).astype(np.float32))
    in_words = rating & ~np.isnan(yes)
    value = trials["value"] = np.where(naming, np.nan, np.where(in_words, yes, lookup(cells, to_numbers)))
    given = ~lookup(cells, lambda labels: labels.isin(MISSING))
    unread = given & np.isnan(value) & ~naming & ~(recognition & ~np.isnan(old))
    problems.note(unread, "response", "is not an answer on the scale")

    _refuse_short_scales(
        trials, recognition & trials["scale_max"].isna().to_numpy() & ~np.isnan(value), problems
    )
    for task, points in USUAL_SCALE_MAX.items():
        _assume_scale(trials, (trials["task"] == task).to_numpy(), 1, points)
    _assume_scale(trials, in_words, 0, 1)
    _check_unstated_ratings(trials, rating, problems)
    low, high = trials["scale_min"].to_numpy(), trials["scale_max"].to_numpy()
    off = (value < low) | (value > high) | (recognition & (value % 1 > 0))
    for (lowest, highest), rows in trials[off].groupby(["scale_min", "scale_max"], dropna=False):
        why = f"is off the scale of {lowest:g} to {highest:g}".replace("nan", "?")
        problems.note(trials.index.isin(rows.index), "response", why)
    problems.note(
        recognition & ((low != 1) | (high % 2 == 1)), "scale_max", "must be even, on a scale from 1"
    )

    trials["said_old"] = np.where(
        recognition, np.where(np.isnan(value), old, value <= high / 2), np.float32("nan")
    )
    trials["answered"] = given | (naming & (trials["chosen_face"] != ""))
    if naming.any():
        _read_names(trials, naming, problems)


def _assume_scale(trials: pd.DataFrame, rows: np.ndarray, low: float, high: float) -> None:
    for column, end in ("scale_min", low), ("scale_max", high):
        if (unstated := rows & np.isnan(trials[column].to_numpy())).any():
            trials.loc[unstated, column] = end


def _refuse_short_scales(trials: pd.DataFrame, unstated: np.ndarray, problems: Problems) -> None:
    """Recognition with no stated scale has six points, unless the answers plainly stop short."""
    answers = trials.loc[unstated, ["file", "value"]]
    files = [(rows, ENOUGH_IN_ONE_FILE) for _, rows in answers.groupby("file")]
    for rows, enough in [(answers, ENOUGH_IN_ALL), *files]:
        used = set(rows["value"].unique())
        if used == set(range(1, len(used) + 1)) and len(rows) >= enough.get(len(used), np.inf):
            why = f"is absent, and the answers stop at {len(used)}. Add it, to say which of them mean old"
            problems.note(trials["file"].isin(rows["file"]), "scale_max", why)


def _check_unstated_ratings(trials: pd.DataFrame, rating: np.ndarray, problems: Problems) -> None:
    """They take the scale that other sessions state. Failing that, they must resemble most sessions'."""
    unstated = rating & trials["scale_min"].isna().to_numpy() & trials["scale_max"].isna().to_numpy()
    for question in trials.loc[unstated, "question"].unique():
        asked = rating & (trials["question"] == question).to_numpy()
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


def _read_names(trials: pd.DataFrame, naming: np.ndarray, problems: Problems) -> None:
    """Work out `chosen_face` where a table gives only the names, and hold `correct` to it."""

    def note(wrong: pd.Series, column: str, why: str) -> None:
        problems.note(trials.index.isin(wrong.index[wrong]), column, why)

    owners = trials.loc[naming & (trials["name"] != ""), ["session", "name", "face"]].drop_duplicates()
    note(owners.duplicated(["session", "name"]), "name", "belongs to another face too")
    answered = naming & trials["answered"].to_numpy()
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
