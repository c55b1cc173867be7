"""Cleaned rows of many sessions, as the plain tables that stages and exports take."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ...data.loading.factor_columns import declared, factor_columns
from ...data.loading.inclusion import SessionStatus
from ...protocols.tasks.declaration import Scale, Task

_WHO = ("participant", "observer_group", "own_group", "protocol")
_COMMON = ("phase", "block", "trial", "rt", "response")
SITE, NO_SITE = "site", "unnamed"


def rows_of(
    trials: pd.DataFrame,
    statuses: Sequence[SessionStatus],
    columns: Sequence[str],
    factors: Collection[str] = (),
) -> pd.DataFrame:
    """The sessions' rows, in an order that does not depend on the files."""
    statuses = sorted(statuses, key=lambda a: (a.participant, a.protocol, a.visit, sorted(a.levels.items())))
    place = np.full(trials["session"].max() + 1, -1)
    place[[status.number for status in statuses]] = np.arange(len(statuses))
    owner = place[trials["session"].to_numpy()]
    chosen = np.flatnonzero(owner >= 0)
    chosen = chosen[np.lexsort((trials["trial"].to_numpy()[chosen], owner[chosen]))]
    table = {
        column: _text([getattr(status, column) for status in statuses], owner[chosen]) for column in _WHO
    }
    for column in columns:
        if isinstance(cells := trials[column].array, pd.Categorical):
            table[column] = _text(cells.categories, cells.codes[chosen])
        else:
            table[column] = pd.Series(np.asarray(cells)[chosen], dtype=float)
    for factor in factors:
        levels = [_levels_of(status).get(factor, "") for status in statuses]
        if column := factor_columns(trials).get(factor):
            by_trial = _text(trials[column].cat.categories, trials[column].array.codes[chosen])
            carried = _carried_over(statuses, owner[chosen], by_trial)
            levels = [level or other for level, other in zip(levels, carried, strict=True)]
            table[factor] = by_trial.where(by_trial != "", _text(levels, owner[chosen]))
        else:
            table[factor] = _text(levels, owner[chosen])
    return pd.DataFrame(table, copy=False)


def _carried_over(statuses: Sequence[SessionStatus], owner: np.ndarray, levels: pd.Series) -> list[str]:
    """For each session with no level of a factor between people, that of the person's others in its sample.

    A pre-test may have been run before the study had the visits that gave it the factor.
    """
    met = pd.DataFrame({"place": owner, "level": levels}).loc[levels != ""].drop_duplicates()
    people = [(status.sample, status.participant) for status in statuses]
    known = {(people[place], level) for place, level in met.itertuples(index=False)}
    between = dict(known) if len(dict(known)) == len(known) else {}
    levelled = {*met["place"]}
    return ["" if place in levelled else between.get(person, "") for place, person in enumerate(people)]


def factors_of(trials: pd.DataFrame, statuses: Sequence[SessionStatus]) -> dict[str, tuple[str, ...]]:
    """The factors of these sessions. Levels are in their stated order, and any others follow, sorted."""
    columns = factor_columns(trials)
    theirs = trials.loc[trials["session"].isin([a.number for a in statuses]), ["factors", *columns.values()]]
    stated = declared(theirs["factors"].unique())
    met = {factor: {*theirs[column].unique()} - {""} for factor, column in columns.items()}
    for status in statuses:
        stated |= status.level_order
        for factor, level in _levels_of(status).items():
            met.setdefault(factor, set()).add(level)
    if len(met[SITE]) < 2:
        del met[SITE]
    return {
        factor: tuple(level for level in dict.fromkeys(levels) if level in met[factor])
        for factor in dict.fromkeys([*stated, *sorted(met, key=lambda factor: (factor == SITE, factor))])
        if met.get(factor)
        for levels in [(*stated.get(factor, ()), *sorted(met[factor], key=_by_number))]
    }


def _levels_of(status: SessionStatus) -> dict[str, str]:
    return status.levels | {SITE: status.site or NO_SITE}


def _by_number(level: str) -> tuple[float, str]:
    """So that 500 ms comes before 2000 ms."""
    number = re.search(r"-?\d+(\.\d+)?", level)
    return float(number[0]) if number else math.inf, level


def scored_trials(
    trials: pd.DataFrame, statuses: Sequence[SessionStatus], task: Task, factors: Collection[str] = ()
) -> pd.DataFrame:
    """One task's table, as `Dataset` describes it."""
    derived = ["value", "interrupted", *["said_old"] * bool(task.scale.sides)]
    table = rows_of(trials, statuses, [*_COMMON, *task.columns, *derived], factors)
    cut, value = table.pop("interrupted") == 1, table.pop("value")
    kept = ~cut & ~table["phase"].isin(["practice", *task.unasked_phases])
    if task.scale.kind != "name":
        table["response"] = value
    if task.scale.kind == "old/new":
        table["studied"] = table["studied"] == 1
    if task.unasked_phases and cut.any():
        kept &= ~_half_studied(table, cut, task)
    if task.scale == Scale("number") and "question" in table:  # an unstated scale spans the answers
        answers = table.groupby("question")["response"]
        table = table.fillna({"scale_min": answers.transform("min"), "scale_max": answers.transform("max")})
    table["phase"] = table["phase"].replace("", task.phases[0])
    return table[kept].reset_index(drop=True)


def _half_studied(table: pd.DataFrame, cut: pd.Series, task: Task) -> np.ndarray:
    """A face whose every study was cut short is neither old nor new. It may be studied in several views."""
    shown = table["phase"].isin(task.unasked_phases) & (table["face"] != "")
    spoilt = cut[shown].groupby([table.loc[shown, "participant"], table.loc[shown, "face"]]).all()
    return pd.MultiIndex.from_frame(table[["participant", "face"]]).isin(spoilt.index[spoilt])


def _text(labels: Sequence[str] | pd.Index, codes: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(list(labels), dtype=str).take(codes))
