"""Cleaned rows of many sessions, as the plain tables that stages and exports take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.accounts import Account
from ..protocols.tasks import TASKS

_WHO = ("participant", "observer_group", "own_group", "protocol")
_COMMON = ("phase", "block", "trial", "rt", "response")


def rows_of(trials: pd.DataFrame, accounts: Sequence[Account], columns: Sequence[str]) -> pd.DataFrame:
    """The sessions' rows, in an order that does not depend on the files."""
    accounts = sorted(accounts, key=lambda account: (account.participant, account.protocol))
    place = np.full(trials["session"].max() + 1, -1)
    place[[account.number for account in accounts]] = np.arange(len(accounts))
    owner = place[trials["session"].to_numpy()]
    chosen = np.flatnonzero(owner >= 0)
    chosen = chosen[np.lexsort((trials["trial"].to_numpy()[chosen], owner[chosen]))]
    table = {
        column: _text([getattr(account, column) for account in accounts], owner[chosen]) for column in _WHO
    }
    for column in columns:
        if isinstance(cells := trials[column].array, pd.Categorical):
            table[column] = _text(cells.categories, cells.codes[chosen])
        else:
            table[column] = pd.Series(np.asarray(cells)[chosen], dtype=float)
    return pd.DataFrame(table, copy=False)


def scored_trials(trials: pd.DataFrame, accounts: Sequence[Account], task: str) -> pd.DataFrame:
    """One task's table, as `Dataset` describes it."""
    derived = ["value", "interrupted", *["said_old"] * (task == "recognition")]
    table = rows_of(trials, accounts, [*_COMMON, *TASKS[task].columns, *derived])
    cut, value = table.pop("interrupted") == 1, table.pop("value")
    kept = ~cut & (table["phase"] != "practice")
    if task != "naming":
        table["response"] = value
    if task == "recognition":
        seen = pd.MultiIndex.from_frame(table.loc[cut & (table["face"] != ""), ["participant", "face"]])
        if len(seen):  # a face whose study was cut short is neither old nor new
            kept &= ~pd.MultiIndex.from_frame(table[["participant", "face"]]).isin(seen)
        kept &= table["phase"] != "study"
        table["studied"] = table["studied"] == 1
    if task == "rating":  # a table that does not state its scale is taken to span it
        answers = table.groupby("question")["response"]
        table = table.fillna({"scale_min": answers.transform("min"), "scale_max": answers.transform("max")})
    table["phase"] = table["phase"].replace("", "test" if task in ("recognition", "naming") else task)
    return table[kept].reset_index(drop=True)


def _text(labels: Sequence[str] | pd.Index, codes: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(list(labels), dtype=str).take(codes))
