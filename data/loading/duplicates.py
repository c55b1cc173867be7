"""Rows and sessions that are there twice: copies count once, and sessions that clash not at all."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from ...protocols.tasks import all_tasks, task_named
from ..columns import SHOWN_FACES, SHOWN_GROUPS
from ..identifiers import person
from .factor_columns import factor_columns
from .inclusion import Exclusion, SessionStatus, grouped
from .labels import FACES, of_tasks

_CONTENT = [*FACES, *SHOWN_GROUPS, "question", "studied", "value", "said_old", "correct", "same"]
_PLACE = ["session", "phase", "block", "cycle", "question", "face_group"]


def drop_repeated_rows(trials: pd.DataFrame, statuses: list[SessionStatus]) -> pd.DataFrame:
    """Count a trial pasted twice once, and leave out a session that has two versions of one trial."""
    session, trial = trials["session"].to_numpy(), trials["trial"].to_numpy()
    levels = _factors(trials)
    unnumbered = np.isnan(trial)
    _notice_doubled_faces(trials[unnumbered], statuses, "number the rows in a column trial")
    if not (stepping_back := _stepping_back(session[~unnumbered], trial[~unnumbered])).size:
        return trials
    doubtful = trials[np.isin(session, stepping_back) & ~unnumbered]
    again = doubtful.duplicated([*{*_PLACE, "trial", *_content(trials), "rt"}])
    for number, count in Counter(doubtful.loc[again, "session"]).items():
        statuses[number].rows -= count
        statuses[number].notes.append(f"{count} repeated rows were counted once")
    clashes = doubtful[~again][doubtful[~again].duplicated([*_PLACE, *levels, "trial"])].drop_duplicates(
        "session"
    )
    for number, row, twice in clashes[["session", "row", "trial"]].itertuples(index=False):
        why = f"row {row}: trial {twice:g} is there twice with different content. Is it two sessions?"
        statuses[number].leave_out(Exclusion.CLASH, why)
    # Two people who met the face groups in opposite orders share no trial of any one group.
    renumbered = doubtful[~again].duplicated(
        ["session", "phase", "block", "cycle", "question", *levels, "trial"]
    )
    suspects = doubtful["session"].isin(doubtful.loc[renumbered.index[renumbered], "session"])
    _notice_doubled_faces(doubtful[suspects & ~again], statuses, "give each trial a number of its own")
    return trials.drop(again.index[again]).reset_index(drop=True)


def _factors(trials: pd.DataFrame) -> list[str]:
    """In a lab's table, one face or one trial number may come once at each level."""
    return [*factor_columns(trials).values()]


def _content(trials: pd.DataFrame) -> list[str]:
    return [column for column in _CONTENT if column in trials] + _factors(trials)


def _stepping_back(session: np.ndarray, trial: np.ndarray) -> np.ndarray:
    """The sessions whose trial numbers do not rise all the way, wherever in the table their rows lie."""
    if (np.diff(session) < 0).any():
        order = np.argsort(session, kind="stable")
        session, trial = session[order], trial[order]
    return session[1:][(np.diff(session) == 0) & (np.diff(trial) <= 0)]


def _notice_doubled_faces(rows: pd.DataFrame, statuses: list[SessionStatus], mend: str) -> None:
    """Where trial numbers do not tell, every face twice is the only sign of two people under one ID."""
    if rows.empty:
        return
    named = rows[
        ((rows["face"] != "") | (rows["left_face"] != ""))
        & of_tasks(rows, lambda task: task.repeats_faces != "always")
    ]
    doubled = (
        named.duplicated([*_PLACE, *_factors(rows), *SHOWN_FACES], keep=False)
        .groupby(named["session"])
        .mean()
    )
    why = f"most faces are there twice: is it two sessions under one ID? If not, {mend}"
    for status in (statuses[number] for number in doubled.index[doubled > 0.5]):
        if status.task in all_tasks() and task_named(status.task).repeats_faces == "never":
            status.leave_out(Exclusion.CLASH, why)
        else:  # raters are often asked twice
            status.flags.append(why)


def leave_out_copies(trials: pd.DataFrame, statuses: list[SessionStatus]) -> None:
    """Keep the fullest copy of each session, with its `copies`."""
    if not (alike := list(_same_identity(statuses))):
        return
    order = np.argsort(trials["session"].to_numpy(), kind="stable")
    bounds = np.concatenate([[0], np.bincount(trials["session"]).cumsum()])
    hashes = pd.util.hash_pandas_object(trials[_content(trials)], index=False).to_numpy()[order]

    def is_copy(copy: SessionStatus, original: SessionStatus) -> bool:
        part, whole = (
            Counter(hashes[bounds[a.number] : bounds[a.number + 1]].tolist()) for a in (copy, original)
        )
        same_id = copy.session_id in (original.session_id, "")
        return same_id and copy.observer_group in (original.observer_group, "") and part <= whole

    for same in alike:
        same.sort(
            key=lambda a: (-a.rows, not a.session_id, a.file.stem != a.session_id, not a.observer_group)
        )
        for place, status in enumerate(same):
            for original in same[:place]:
                if not status.reason and not original.reason and is_copy(status, original):
                    status.leave_out(Exclusion.COPY, f"a copy of {original.label}")
                    original.copies.append(status)


def leave_out_clashes(statuses: list[SessionStatus]) -> None:
    """Of different sessions under one ID, nothing says which is right."""
    for same in list(_same_identity(statuses)):
        for status in same:
            other = same[status is same[0]]
            twins = status.session_id and status.session_id == other.session_id
            what = "a copy of this session that differs from it" if twins else "another session under this ID"
            status.leave_out(
                Exclusion.CLASH, f"{other.label} is {what}. Remove, correct or exclude one of them"
            )


def _same_identity(statuses: list[SessionStatus]) -> Iterator[list[SessionStatus]]:
    """Groups of included sessions that claim one session ID, or one person and protocol."""
    by_id = grouped(statuses, lambda status: status.session_id or status.number)
    for same in by_id + grouped(statuses, _who):
        spellings = {(status.file, status.participant) for status in same}
        two_people = len(spellings) > len({file for file, _ in spellings})  # one table lists both 7 and 007
        yield from (
            part
            for part in (grouped(same, lambda a: a.participant) if two_people else [same])
            if len(part) > 1
        )


def _who(status: SessionStatus) -> Hashable:
    """Ratings of different questions may be in files of their own, and so are a protocol's visits."""
    part = status.visit, frozenset(status.scales), frozenset(status.levels.items())
    return status.kind, status.protocol, status.task, person(status.participant), part
