"""Columns of labels as categories, so that each spelling is looked at once however many rows have it."""

import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from ...protocols.tasks import all_tasks
from ...protocols.tasks.declaration import Task
from ..columns import SHOWN_FACES, SHOWN_GROUPS
from ..formats.headers import fold
from ..identifiers import without_zeros
from ..text_tables import whole_number
from .factor_columns import declared, factor_columns

GROUPS = (*SHOWN_GROUPS, "own_group", "observer_group")
FACES = (*SHOWN_FACES, "chosen_face")
_NO_LEVEL = {"na", "n/a", "#n/a", "nan", "null"}  # "none" is a usual name for a level


def relabel(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    before = column.cat.categories.tolist()
    if (labels := [change(label) for label in before]) == before:
        return column
    codes, distinct = pd.factorize(np.array(labels, object))
    recoded = codes.astype(column.array.codes.dtype)[column.array.codes]
    return pd.Series(pd.Categorical.from_codes(recoded, pd.Index(distinct), validate=False), column.index)


def lookup(column: pd.Series, value: Callable[[pd.Series], Iterable]) -> np.ndarray:
    """For each row, what `value` gives for its label in lower case."""
    return np.asarray(value(pd.Series(column.cat.categories, dtype=str).str.casefold()))[column.array.codes]


def respell(trials: pd.DataFrame, groups: Iterable[str], faces: Iterable[str]) -> None:
    """Give labels that mean the same one spelling: the study's, or else the fullest."""
    _one_id_a_session(trials)
    changes = {
        GROUPS: _changes(trials, GROUPS, fold, groups),
        FACES: _changes(trials, FACES, without_zeros, faces),
    }
    changes |= {(name,): _changes(trials, (name,), str.casefold, ()) for name in ("protocol", "site")}
    levels = declared(trials["factors"].cat.categories)
    for factor, column in factor_columns(trials).items():
        known = levels.get(factor, ())
        absent = (label for label in trials[column].cat.categories if label.casefold() in _NO_LEVEL)
        changes[(column,)] = _changes(trials, (column,), _same_level, known)
        changes[(column,)] |= {label: "" for label in absent if label not in known}
    if changes[FACES]:
        apart = _side_by_side(trials)
        changes[FACES] = {old: new for old, new in changes[FACES].items() if without_zeros(old) not in apart}
    for columns, new in changes.items():
        for column in columns:
            trials[column] = relabel(trials[column], lambda label, new=new: new.get(label, label))


def _same_level(label: str) -> str:
    """A spreadsheet takes the last zero from 0.50."""
    return re.sub(r"^(-?\d+\.\d*[1-9])0+$", r"\1", without_zeros(whole_number(label)))


def _changes(
    trials: pd.DataFrame, columns: Iterable[str], same: Callable[[str], str], known: Iterable[str]
) -> dict[str, str]:
    labels = {label for column in columns for label in trials[column].cat.categories} - {""}
    known = set(known)
    ranked = sorted(
        labels | known, key=lambda label: (label in known, not label.endswith(".0"), len(label), label)
    )
    best = {same(label): label for label in ranked}
    return {label: best[same(label)] for label in labels - known if best[same(label)] != label}


def _side_by_side(trials: pd.DataFrame) -> set[str]:
    """Faces such as `01` and `1` that one session has both of, and which are therefore two faces."""
    sides = [
        trials[["file", "participant", column]].drop_duplicates().rename(columns={column: "face"})
        for column in FACES
    ]
    shown = pd.concat([side.astype({"face": str}) for side in sides]).drop_duplicates()
    shown["face"] = relabel(shown["face"].astype("category"), without_zeros)
    return set(shown.loc[shown.duplicated(), "face"])


def of_tasks(trials: pd.DataFrame, wanted: Callable[[Task], object]) -> np.ndarray:
    """Which rows are of a task whose declaration is as wanted."""
    names, tasks = {task.name for task in all_tasks().values() if wanted(task)}, trials["task"].array
    return np.array([label.casefold() in names for label in tasks.categories.tolist()], bool)[tasks.codes]


def _one_id_a_session(trials: pd.DataFrame) -> None:
    """A spreadsheet may have changed the ID in a session's earlier rows alone, as from 007 to 7."""
    session, ids = trials["session_id"].array.codes, trials["participant"].array.codes
    last = np.zeros(len(trials["session_id"].cat.categories), ids.dtype)
    last[session] = ids
    recorded = lookup(trials["session_id"], lambda labels: labels.str.contains("~"))
    trials["participant"] = pd.Categorical.from_codes(
        np.where(recorded, last[session], ids), trials["participant"].cat.categories
    )


def rename_groups(trials: pd.DataFrame, renamed: Mapping[str, str]) -> None:
    """Give the groups the names that they have now."""
    names = {fold(old): new for old, new in renamed.items()}

    def current(label: str) -> str:
        return "".join(names.get(fold(part), part) for part in re.split(r"( [>+] )", label))

    for column in (*GROUPS, "block_order") if names else ():
        trials[column] = relabel(trials[column], current)
