"""A row for each person across their tasks and questionnaire, and how their measures go together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...common.seeds import stream
from ...data.loading.inclusion import SessionStatus
from ...protocols.tasks import task_named
from ..dataset import Dataset
from ..results import Result, filled
from ..screening.load import Batch
from ..stats.basic import Correlation
from ..stats.multiple import holm
from .correlations import FEWEST, reliability, within_cells
from .measures import Tallies
from .visits import visits_table

TITLE = "People across tasks"
SPLITS = 200
QUESTIONNAIRE = "questionnaire"
# The numbers of these items' answers are no amounts.
_CATEGORIES = re.compile(r"sex|gender|ethnic.*|race|nationality|country|language|hand(edness)?", re.I)


class Person(NamedTuple):
    participant: str
    observer_group: str
    key: str  # tells apart two people who were given one ID


@dataclass(frozen=True, eq=False)
class Source:
    """What one observer group did in one session: a task, or one question of a rating."""

    name: str
    session: str
    people: list[Person]
    tallies: Tallies


def across_tasks(batch: Batch, datasets: Iterable[tuple[str, Dataset]]) -> Result:
    """`datasets` has each task's name with the data that its stages were given."""
    people = _people(batch)
    facts: dict[Person, dict[str, str]] = {person: {} for person in sorted(people.values())}
    for status, person in people.items():
        facts[person] |= {"site": status.site} if status.site else {}
    sources = [*_sources(people, datasets, facts)]
    values: dict[str, dict[Person, object]] = defaultdict(dict)
    origin: dict[str, str] = {}
    for source in sources:
        for measure, scores in source.tallies.measures().items():
            values[f"{source.name}_{measure}"].update(zip(source.people, scores.tolist(), strict=True))
            origin[f"{source.name}_{measure}"] = source.session
    for column, answers in _answers(batch, people).items():
        column = f"{QUESTIONNAIRE}_{column}" if column in {*values, *Person._fields, "site"} else column
        values[column] = answers
        if not any(isinstance(answer, str) for answer in answers.values()):
            origin[column] = QUESTIONNAIRE
    cells = pd.DataFrame([*facts.values()]).fillna("")
    measures = pd.DataFrame({name: [*map(column.get, facts)] for name, column in values.items()})
    who = pd.DataFrame([*facts], columns=Person._fields)
    seed = batch.study.settings.seed if batch.study else 0
    parts = [
        _correlate(group, [*facts], cells, measures[[*origin]].astype(float), origin, sources, seed)
        for group in sorted(set(who["observer_group"]))
    ]
    tables = filled(
        people=pd.concat([who.drop(columns="key"), cells, measures], axis=1),
        people_correlations=[row for correlations, _ in parts for row in correlations],
        people_reliability=[row for _, reliabilities in parts for row in reliabilities],
        visits=visits_table(batch.statuses),
    )
    method = (
        "People's measures were correlated across tasks within each observer group, with the means of sites "
        "and of between-people levels taken out, and with Holm's (1979) correction. A measure's "
        f"reliability is the mean of {SPLITS} random splits of the faces, with the Spearman–Brown correction "
        "(Parsons et al., 2019)."
    )
    return Result(TITLE, tables, choices=[method] * ("people_correlations" in tables), drawing="across_tasks")


def _people(batch: Batch) -> dict[SessionStatus, Person]:
    sessions = Counter(status.participant for status in batch.included)
    keys = {s: batch.records.person_key(s) for s in batch.included if sessions[s.participant] > 1}
    known: dict[str, set[str]] = defaultdict(set)
    for status, key in keys.items():
        known[status.participant] |= {key} - {""}
    return {
        status: Person(status.participant, status.observer_group, keys[status] if shared else "")
        for status in batch.included
        for shared in [len(known[status.participant]) > 1]
    }


def _session_name(status: SessionStatus) -> str:
    if "visit" in status.levels:
        return f"{status.protocol}_{status.levels['visit']}"
    return status.protocol if status.levels else status.sample


def _sources(
    people: Mapping[SessionStatus, Person],
    datasets: Iterable[tuple[str, Dataset]],
    facts: dict[Person, dict[str, str]],
) -> Iterator[Source]:
    """Also notes in `facts` each person's level of the factors that are between people."""
    unread = {(s.task, s.protocol, s.levels.get("visit", ""), s.participant): s for s in people}
    for name, data in datasets:
        if name not in data.trials:
            continue
        task, trials = task_named(name), data.trials[name]
        trials = trials.loc[~trials["phase"].isin(task.learning_phases)]
        repeated = "visit" in trials and any(s.task == name and "visit" in s.levels for s in people)
        visit = trials["visit"] if repeated else pd.Series("", trials.index)
        between = [
            factor
            for factor in data.factors_of(name)
            if trials.groupby("participant")[factor].nunique().max() == 1
        ]
        places: dict[tuple[str, str], dict[SessionStatus, np.ndarray]] = defaultdict(dict)
        for key, rows in trials.groupby(["protocol", visit, "participant"]).indices.items():
            if status := unread.pop((name, *key), None):  # type: ignore[misc]
                places[_session_name(status), status.observer_group][status] = np.asarray(rows)
                facts[people[status]] |= {factor: trials[factor].iloc[rows[0]] for factor in between}
        for (session, _), statuses in places.items():
            theirs = trials.iloc[np.concatenate([*statuses.values()])]
            by_id = {status.participant: people[status] for status in statuses}
            for question, rows in theirs.groupby("question") if "question" in theirs else [("", theirs)]:
                tallies = Tallies.of(rows, task, data.options.recognition.rate_correction)
                label = session if question in ("", session) else f"{session}_{question}"
                yield Source(label, session, [by_id[each] for each in tallies.participants], tallies)


def _answers(batch: Batch, people: Mapping[SessionStatus, Person]) -> dict[str, dict[Person, object]]:
    """An item that anyone answered in several sessions has a column for each."""
    answers = [
        (item, _session_name(status), person, label if _CATEGORIES.fullmatch(item) else response)
        for status, person in people.items()
        if any(event["event"] == "answer" for event in status.events)
        for _, _, item, response, label in batch.questionnaire([status]).itertuples(index=False)
    ]
    asked = Counter((item, person) for item, _, person, _ in answers)
    repeated = {item for (item, _), times in asked.items() if times > 1}
    columns: dict[str, dict[Person, object]] = defaultdict(dict)
    for item, session, person, value in answers:
        columns[f"{session}_{item}" if item in repeated else item][person] = value
    return columns


def _correlate(
    group: str,
    everyone: list[Person],
    cells: pd.DataFrame,
    measures: pd.DataFrame,
    origin: Mapping[str, str],
    sources: list[Source],
    seed: int,
) -> tuple[list[dict], list[dict]]:
    """Measures of one session share their trials, and so are not correlated with each other."""
    cell = pd.factorize(pd.Series([tuple(row) for row in cells.to_numpy()]))[0]
    theirs = np.array([person.observer_group == group for person in everyone])
    scores = {str(name): np.where(theirs, column, np.nan) for name, column in measures.items()}
    scores = {name: values for name, values in scores.items() if np.isfinite(values).sum() >= FEWEST}
    pairs = []
    for first, second in (pair for pair in combinations(scores, 2) if origin[pair[0]] != origin[pair[1]]):
        r, n = within_cells(scores[first], scores[second], cell)
        if np.isfinite(r):
            people = int(np.isfinite(scores[first] + scores[second]).sum())
            pairs.append((first, second, people, Correlation(float(r), int(n))))
    related = {origin[name] for pair in pairs for name in pair[:2]}
    place = {person: number for number, person in enumerate(everyone)}
    reliable = {
        f"{source.name}_{measure}": (len(source.people), reliability(halves, its_cells))
        for source in sources
        if source.session in related and source.people[0].observer_group == group
        for its_cells in [cell[[place[person] for person in source.people]]]
        for measure, halves in source.tallies.halves(SPLITS, stream(seed, "halves", source.name)).items()
    }
    values = {name: value for name, (_, value) in reliable.items()}
    adjusted = holm([test.p for *_, test in pairs])
    correlations = [
        {"observer_group": group, "first": first, "second": second, "people": people}
        | {"r": test.r, "ci_low": test.ci[0], "ci_high": test.ci[1], "p": test.p, "holm_p": p}
        | {"first_reliability": values.get(first, np.nan), "second_reliability": values.get(second, np.nan)}
        for (first, second, people, test), p in zip(pairs, adjusted, strict=True)
    ]
    reliabilities = [
        {"observer_group": group, "measure": name, "people": people, "reliability": value}
        for name, (people, value) in reliable.items()
    ]
    return correlations, reliabilities
