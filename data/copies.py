"""Rows and sessions that are there twice: copies count once, and rivals not at all."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from .accounts import Account, grouped
from .labels import FACES, SHOWN_FACES, SHOWN_GROUPS, as_a_spreadsheet_would
from .registry import person

_CONTENT = [*FACES, *SHOWN_GROUPS, "question", "studied", "value", "said_old"]
_PLACE = ["session", "phase", "block", "cycle", "question", "face_group"]


def drop_repeated_rows(trials: pd.DataFrame, accounts: list[Account]) -> pd.DataFrame:
    """Count a trial pasted twice once, and leave out a session that has two versions of one trial."""
    session, trial = trials["session"].to_numpy(), trials["trial"].to_numpy()
    _notice_doubled_faces(trials[np.isnan(trial)], accounts)
    back = (np.diff(session) < 0) | ((np.diff(session) == 0) & (np.diff(trial) <= 0))
    if not back.any():
        return trials
    doubtful = trials[np.isin(session, session[1:][back]) & ~np.isnan(trial)]
    again = doubtful.duplicated([*{*_PLACE, "trial", *_CONTENT, "rt"}])
    for number, count in Counter(doubtful.loc[again, "session"]).items():
        accounts[number].rows -= count
        accounts[number].notes.append(f"{count} repeated rows were counted once")
    clashes = doubtful[~again][doubtful[~again].duplicated([*_PLACE, "trial"])].drop_duplicates("session")
    for number, row, twice in clashes[["session", "row", "trial"]].itertuples(index=False):
        why = f"row {row}: trial {twice:g} is there twice with different content. Is it two sessions?"
        accounts[number].leave_out("clash", why)
    return trials.drop(again.index[again]).reset_index(drop=True)


def _notice_doubled_faces(unnumbered: pd.DataFrame, accounts: list[Account]) -> None:
    """Without trial numbers, every face twice is the only sign of two people under one ID."""
    named = unnumbered[
        ((unnumbered["face"] != "") | (unnumbered["left_face"] != "")) & (unnumbered["task"] != "naming")
    ]
    doubled = named.duplicated([*_PLACE, *SHOWN_FACES], keep=False).groupby(named["session"]).mean()
    why = (
        "most faces are there twice: is it two sessions under one ID? If not, number the rows in a column "
        "trial"
    )
    for account in (accounts[number] for number in doubled.index[doubled > 0.5]):
        if account.task == "recognition":
            account.leave_out("clash", why)
        else:  # raters are often asked twice
            account.flags.append(why)


def leave_out_copies(trials: pd.DataFrame, accounts: list[Account]) -> None:
    """Keep the fullest copy of each session, with its `copies`."""
    if not (rivals := list(_rivals(accounts))):
        return
    order = np.argsort(trials["session"].to_numpy(), kind="stable")
    bounds = np.concatenate([[0], np.bincount(trials["session"]).cumsum()])
    hashes = pd.util.hash_pandas_object(trials[_CONTENT], index=False).to_numpy()[order]

    def is_copy(copy: Account, original: Account) -> bool:
        part, whole = (
            Counter(hashes[bounds[a.number] : bounds[a.number + 1]].tolist()) for a in (copy, original)
        )
        alike = copy.session_id in (original.session_id, "") and copy.observer_group in (
            original.observer_group,
            "",
        )
        return alike and part <= whole

    for same in rivals:
        same.sort(
            key=lambda a: (-a.rows, not a.session_id, a.file.stem != a.session_id, not a.observer_group)
        )
        for place, account in enumerate(same):
            for original in same[:place]:
                if not account.reason and not original.reason and is_copy(account, original):
                    account.leave_out("copy", f"a copy of {original.label}")
                    original.copies.append(account)


def leave_out_clashes(accounts: list[Account]) -> None:
    """Of different sessions under one ID, nothing says which is right."""
    for same in list(_rivals(accounts)):
        for account in same:
            other = same[account is same[0]]
            twins = account.session_id and account.session_id == other.session_id
            what = "a copy of this session that differs from it" if twins else "another session under this ID"
            account.leave_out("clash", f"{other.label} is {what}. Remove, correct or exclude one of them")


def _rivals(accounts: list[Account]) -> Iterator[list[Account]]:
    """Groups of included sessions that claim one session ID, or one person and protocol."""
    for same in grouped(accounts, lambda account: account.session_id or account.number) + grouped(
        accounts, _who
    ):
        spellings = {(account.file, account.participant) for account in same}
        two_people = len(spellings) > len({file for file, _ in spellings})  # one table lists both 7 and 007
        yield from (
            part
            for part in (grouped(same, lambda a: a.participant) if two_people else [same])
            if len(part) > 1
        )


def _who(account: Account) -> Hashable:
    """Ratings of different questions may be in files of their own."""
    who = person(as_a_spreadsheet_would(account.participant))
    return account.kind, account.protocol, account.task, who, frozenset(account.scales)
