"""Trials as they were typed or saved, turned into checked values."""

from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

import numpy as np
import pandas as pd

from ...protocols.tasks import all_tasks
from ...protocols.tasks.declaration import Column
from ..columns import COMMON, KINDS, all_columns
from ..formats.headers import fold
from ..formulas import unescape
from ..identifiers import without_zeros
from ..tables import to_numbers
from ..text_tables import MISSING, whole_number
from .factor_columns import factor_columns
from .labels import lookup, of_tasks, relabel, respell
from .problems import Problems
from .read_trials import text_columns
from .responses import read_responses

_MARK_WORDS = {"yes": "1", "y": "1", "old": "1", "no": "0", "n": "0", "new": "0"}
_MARK_WORDS |= {"same": "1", "different": "0"}


def clean(
    trials: pd.DataFrame, groups: Iterable[str] = (), faces: Iterable[str] = ()
) -> tuple[pd.DataFrame, dict[int, str]]:
    """The trials with `session` (a number), `value`, `said_old` and `answered`, and each session's problem.

    `groups` and `faces` are the study's spellings.
    """
    for column in (*text_columns(), *factor_columns(trials).values()):
        trials[column] = relabel(
            trials[column], lambda cell: normalize("NFC", unescape(cell.strip("\0").strip()))
        )
    for column in ("task", "kind", "phase", "question", "expression"):
        trials[column] = relabel(trials[column], fold)
    trials["participant"] = relabel(trials["participant"], whole_number)
    trials["list"] = relabel(trials["list"], without_zeros)
    empty = (trials["participant"] == "") & (trials["task"] == "") & (trials["response"] == "")
    header_again = trials["task"] == "task"  # files pasted end to end
    if (empty | header_again).any():
        trials = trials[~(empty | header_again)].reset_index(drop=True)
    respell(trials, groups, faces)
    trials["session"] = _session_numbers(trials)
    problems = Problems(trials)
    for name, column in all_columns().items():
        if column.holds != "text":
            trials[name] = _numbers(trials, name, column, problems)
    _check_labels(trials, problems)
    read_responses(trials, problems)
    return trials, problems.by_session


def _session_numbers(trials: pd.DataFrame) -> np.ndarray:
    key = trials["file"].to_numpy(np.int64)
    for column in ("session_id", "participant", "protocol", "task"):
        key = key * len(trials[column].cat.categories) + trials[column].array.codes
        if key.max(initial=0) > 2**40:
            key = pd.factorize(key)[0]
    return pd.factorize(key)[0]


def _numbers(trials: pd.DataFrame, name: str, column: Column, problems: Problems) -> np.ndarray:
    cells = trials[name]
    values, wrong = _read_labels(tuple(cells.cat.categories), column.holds == "yes/no")
    if wrong.any():  # to the other tasks, a column of this name is the lab's own
        theirs = of_tasks(trials, lambda task: name in COMMON or name in task.columns)
        problems.note(theirs & wrong[cells.array.codes], name, "is not a number")
    kind = float if name == "planned_duration" else np.float32  # counts are exact in half the memory
    return values.astype(kind)[cells.array.codes]


@lru_cache(64)  # most columns have the same few labels
def _read_labels(labels: tuple[str, ...], in_words: bool) -> tuple[np.ndarray, np.ndarray]:
    plain = pd.Series(labels, dtype=str).str.casefold()
    values = to_numbers(plain.replace(_MARK_WORDS) if in_words else plain)
    return values.to_numpy(), (values.isna() & ~plain.isin(MISSING)).to_numpy()


def _check_labels(trials: pd.DataFrame, problems: Problems) -> None:
    problems.note(trials["participant"] == "", "participant", "is blank")
    no_id = lookup(
        trials["participant"], lambda labels: labels.isin(MISSING) | labels.str.fullmatch("#.*[!?]")
    )
    problems.note(
        no_id & (trials["session_id"] == ""), "participant", "stands for a missing value, not an ID"
    )
    problems.note(~trials["task"].isin(all_tasks()), "task", f"is not one of {', '.join(all_tasks())}")
    problems.note(~trials["kind"].isin(["", *KINDS]), "kind", f"is not one of {', '.join(KINDS)}")
    for task in (task for task in all_tasks().values() if task.name in trials["task"].cat.categories):
        rows, phases = trials["task"] == task.name, (*task.phases, "practice")
        problems.note(
            rows & ~trials["phase"].isin(["", *phases]), "phase", f"is not one of {', '.join(phases)}"
        )
        for column in task.needs:
            blank = (trials[column] == "") | trials[column].isna()
            problems.note(rows & blank, column, f"is blank or absent, and {task.name} needs it")
    judged = of_tasks(trials, lambda task: task.scale.kind == "old/new") & trials["phase"].isin(["", "test"])
    problems.note(judged & (trials["studied"] != 0) & (trials["studied"] != 1), "studied", "must be 1 or 0")
    problems.note(trials["rt"] < 0, "rt", "is below zero")
    first = np.flatnonzero(~trials["session"].duplicated())[trials["session"].to_numpy()]
    for column in ("observer_group", "kind"):
        codes = trials[column].array.codes
        problems.note(codes != codes[first], column, "differs from this person's earlier rows")
