"""The included sessions as a BIDS behavioural dataset, free of dates, machine names and notes."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ..common.errors import FacespaceError
from ..data.columns import ANSWER, TIMING, all_columns
from ..data.loading.inclusion import SessionStatus, grouped
from ..data.results_folder import replace_output
from ..data.tables import table_bytes
from ..protocols.tasks import task_named
from .screening.load import Batch
from .screening.selection import people_in_two_groups
from .screening.tidy import SITE, factors_of, rows_of

BIDS_VERSION = "1.10.0"
# BIDS keeps `onset` and `duration` for recordings, and has a name of its own for `rt`.
RENAMED = {"rt": "response_time", "onset": "face_onset", "duration": "face_duration"}
_ROW = re.compile(rb'(?:[^"\n]++|"[^"]*+")*+\n')  # a cell in quotes may hold a line end


def write_bids(batch: Batch, folder: Path) -> None:
    if not batch.included:
        raise FacespaceError("There is no session to export.")
    if doubts := list(people_in_two_groups(batch.included)):
        raise FacespaceError("\n".join(doubts))
    subjects = _labels(status.participant for status in batch.included)
    tasks = _labels(_task(status) for status in batch.included)
    files = _description(batch) | _participants(batch, subjects)
    for statuses in grouped(batch.included, _task):
        task = tasks[_task(statuses[0])]
        factors = {
            name: levels for name, levels in factors_of(batch.trials, statuses).items() if name != SITE
        }
        table = _trials(batch, statuses, factors)
        files[f"task-{task}_beh.json"] = _json(_dictionary(batch, statuses[0], table.columns, factors))
        names = dict(_file_names(batch, statuses, subjects, task))
        files |= {names[session]: text for session, text in _by_session(table.rename(columns=RENAMED))}
    replace_output(folder, files)


def _task(status: SessionStatus) -> str:
    """Designs that are analysed side by side are exported so too."""
    return status.protocol + "".join(re.findall(r" \(design \d+\)$", status.sample))


def _labels(names: Iterable[str]) -> dict[str, str]:
    """BIDS labels have letters and digits only, and must differ even on a disk that ignores case."""
    labels: dict[str, str] = {}
    taken = {""}
    for name in sorted(set(names)):
        label = plain = re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", name))
        repeats = 1
        while label.lower() in taken:
            label = f"{plain}x{(repeats := repeats + 1)}"
        labels[name] = label
        taken.add(label.lower())
    return labels


def _file_names(
    batch: Batch, statuses: list[SessionStatus], subjects: Mapping[str, str], task: str
) -> Iterator[tuple[Any, str]]:
    """By the session's number. A protocol that is in several visits has a run for each."""
    visits = [*(batch.study.settings.visits if batch.study else ()), *sorted({a.visit for a in statuses})]
    runs = sorted({status.visit for status in statuses}, key=visits.index)
    repeated = len({status.participant for status in statuses}) < len(statuses)
    for status in statuses:
        subject = f"sub-{subjects[status.participant]}"
        run = f"_run-{runs.index(status.visit) + 1}" * repeated
        yield status.number, f"{subject}/beh/{subject}_task-{task}{run}_beh.tsv"


def _trials(batch: Batch, statuses: list[SessionStatus], factors: Iterable[str]) -> pd.DataFrame:
    """Indexed by the session's number."""
    planned = ["trial", "phase", "block", "visit", *task_named(statuses[0].task).columns, "keys_reversed"]
    table = rows_of(batch.trials, statuses, [*planned, *ANSWER, *TIMING, "value", "session"], [*factors])
    numeric = table["value"].notna()
    table.loc[numeric, "response"] = table.loc[numeric, "value"].map("{:.15g}".format)
    table = table.set_index("session")[[*dict.fromkeys([*planned, *factors, *ANSWER, *TIMING])]]
    return table.replace("", None).dropna(axis="columns", how="all").convert_dtypes()


def _dictionary(
    batch: Batch, status: SessionStatus, columns: Iterable[str], factors: Mapping[str, Iterable[str]]
) -> dict[str, Any]:
    sidecar: dict[str, Any] = {
        "TaskName": status.protocol,
        "TaskDescription": f"A {status.task} task with faces.",
    }
    protocol = header.protocol if (header := batch.records.header(status)) else {}
    if words := "\n\n".join(_instructions(protocol)) or protocol.get("question"):
        sidecar["Instructions"] = words.replace("{keys}", "(the person's keys)")
    overrides = protocol.get("within", {}) | protocol.get("between", {})
    meanings = all_columns() | dict(task_named(status.task).columns)
    for column in columns:
        if column in factors:
            levels = {
                level: _changes(overrides.get(column, {}).get(level)) or level for level in factors[column]
            }
            sidecar[column] = {"Description": "A factor of the design.", "Levels": levels}
        else:
            units = {"Units": "s"} if (meaning := meanings[column].meaning).startswith("Seconds") else {}
            sidecar[RENAMED.get(column, column)] = {"Description": meaning, **units}
    return sidecar


def _instructions(protocol: Mapping[str, Any]) -> Iterator[str]:
    for part in protocol, *(protocol.get("trial_list") or ()):
        yield from (
            text
            for key, text in part.items()
            if key.endswith("instructions") and text and isinstance(text, str)
        )
    follow_up = {"text": protocol.get("confidence_question"), "labels": protocol.get("confidence")}
    for asked in protocol, *protocol.get("questions", ()), follow_up:
        if labels := asked.get("labels"):
            yield f"{asked.get('text', asked.get('question'))} Answers from 1: {'; '.join(labels)}."


def _changes(overrides: Mapping[str, Any] | None) -> str:
    return "; ".join(f"{setting}: {value}" for setting, value in (overrides or {}).items())


def _participants(batch: Batch, subjects: dict[str, str]) -> dict[str, bytes]:
    people: dict[str, dict[str, Any]] = {}
    meanings = {
        column: {"Description": all_columns()[column].meaning} for column in ("observer_group", "own_group")
    }
    for status in batch.included:
        facts = people.setdefault(f"sub-{subjects[status.participant]}", {})
        facts |= {"observer_group": status.observer_group, "own_group": status.own_group}
        if status.site:
            facts[SITE], meanings[SITE] = status.site, {"Description": all_columns()[SITE].meaning}
        for answer in (event for event in status.events if event["event"] == "answer"):
            # Under a name of their own, since BIDS fixes the values that `age` and `sex` may take.
            column = f"reported_{answer['item']}"
            # Two sessions may have asked the same, and got different answers.
            facts[column] = " / ".join(
                dict.fromkeys(filter(None, [*facts.get(column, "").split(" / "), answer["label"]]))
            )
            meanings[column] = {"Description": f"The answer to the questionnaire item '{answer['item']}'."}
    table = (
        pd.DataFrame.from_dict(people, orient="index")
        .sort_index()
        .rename_axis("participant_id")
        .reset_index()
    )
    return {"participants.tsv": _tsv(table.replace("", None)), "participants.json": _json(meanings)}


def _description(batch: Batch) -> dict[str, bytes]:
    title = batch.study.settings.title if batch.study else "Face memory"
    kind = {"simulated": "SIMULATED data: no person gave these answers.", "pilot": "Pilot sessions."}.get(
        batch.kind, ""
    )
    description = {
        "Name": title + (f" ({batch.kind})" if kind else ""),
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "facespace", "Version": version("facespace")}],
    }
    readme = (
        f"{title}\n"
        f"\n{kind}\n"
        "Each file has a row for each trial of one session, practice and interrupted trials included. The "
        "task-*_beh.json files explain the columns. Faces are given by ID, and their images are not part "
        "of the dataset. Sessions that were left out of the analysis are not here.\n"
    )
    return {"dataset_description.json": _json(description), "README": readme.encode()}


def _tsv(table: pd.DataFrame) -> bytes:
    return table_bytes(table, "\t", "n/a")


def _by_session(table: pd.DataFrame) -> Iterator[tuple[Any, bytes]]:
    """The table is written once and then cut up, since pandas is slow to start on each part.

    >>> [*_by_session(pd.DataFrame({"a": ['x"\\ny', "z", None]}, pd.Index([1, 2, 1], name="session")))]
    [(1, b'a\\n"x""\\ny"\\nn/a\\n'), (2, b'a\\nz\\n')]
    """
    header, *rows = _ROW.findall(_tsv(table))
    for session, places in pd.Series(range(len(table)), table.index).groupby(level="session"):
        yield session, header + b"".join(rows[place] for place in places.tolist())


def _json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, indent=2, ensure_ascii=False).encode()
