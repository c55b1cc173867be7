"""Which sessions may be pooled."""

from collections.abc import Hashable, Iterator, Sequence

import pandas as pd

from ..data.accounts import Account, grouped
from ..data.columns import KINDS
from ..data.registry import person
from ..protocols.study import Exclusion

# In the order in which the flow of participants shows them.
STAGES = {
    "not trial data": "Not trial data",
    "no trials": "No trials",
    "unreadable": "Unreadable, or with an impossible value",
    "copy": "Copies",
    "kind": "Of another kind (real, pilot or simulated)",
    "protocol": "Of a protocol that was not asked for",
    "withdrawn": "Withdrawn",
    "clash": "Different sessions under one ID",
    "design": "Run with other scales, stimuli or settings",
    "unfinished": "Unfinished",
    "manual": "Excluded in study.yaml",
    "quality": "Excluded by a quality check",
}
EXCLUSIONS = ("manual", "quality")  # the report also gives the main results with these put back


def choose_kind(accounts: list[Account], kind: str | None) -> str:
    """Real sessions if there are any, even damaged ones, else pilots, else simulated."""
    present = {account.kind for account in accounts if account.session_id or account.stage != "unreadable"}
    kind = kind or next((kind for kind in KINDS if kind in present), "real")
    for account in accounts:
        if account.kind != kind:
            account.leave_out("kind", f"a {account.kind} session, and {kind} ones are being analysed")
    return kind


def exclude_by_hand(accounts: list[Account], exclusions: Sequence[Exclusion]) -> list[Exclusion]:
    """Gives the exclusions that match no session."""
    unmatched = []
    for exclusion in exclusions:
        matches = [
            account
            for account in accounts
            if person(account.participant) == person(exclusion.participant)
            and exclusion.protocol in (None, account.protocol)
            and any(_is_named(copy, exclusion.session) for copy in (account, *account.copies))
        ]
        for account in matches:
            account.leave_out("manual", exclusion.reason)
        unmatched += [] if matches else [exclusion]
    return unmatched


def _is_named(account: Account, session: str | None) -> bool:
    path = "/" + (session or "").replace("\\", "/")
    return session in (None, account.session_id) or account.file.as_posix().endswith(path)


def keep_comparable(trials: pd.DataFrame, accounts: list[Account], pool_designs: bool) -> None:
    """Within a task, keep the scales, stimuli and settings that most sessions have."""
    scales: dict[int, dict[str, Hashable]] = {account.number: {} for account in accounts}
    distinct = trials[["session", "question", "scale_min", "scale_max"]].drop_duplicates()
    for number, question, low, high in zip(*(distinct[column].tolist() for column in distinct), strict=True):
        scales[number][question] = f"{low:g} to {high:g}" if low == low else ""

    for question in sorted({question for scale in scales.values() for question in scale}):
        asked = [account for account in accounts if question in scales[account.number]]
        for rivals in grouped(asked, lambda account: account.task):
            _keep_commonest(rivals, {a: scales[a.number][question] for a in rivals}, "scale")
            for rest in () if pool_designs else grouped(rivals, lambda account: None):
                _keep_commonest(rest, {a: a.design for a in rest}, "design (counts, times or pace)")
            for same in grouped(rivals, lambda account: account.participant):
                for account in same if len(same) > 1 else ():
                    protocols = " and ".join(sorted(other.protocol for other in same))
                    account.leave_out("clash", f"one person did {protocols}. Choose one with --protocol")
    for rivals in () if pool_designs else grouped(accounts, lambda account: account.task):
        _keep_commonest(rivals, {a: a.stimuli_hash for a in rivals}, "face set")


def mismatched_faces(accounts: list[Account]) -> Iterator[str]:
    """Cautions for tasks that the report joins by face ID, where they showed different images."""
    for first, second in ("recognition", "rating"), ("similarity", "naming"):
        sets = [
            {a.stimuli_hash for a in accounts if a.task == task and not a.reason} - {""}
            for task in (first, second)
        ]
        if all(sets) and sets[0] != sets[1]:
            yield (
                f"The {first} and {second} sessions showed different face sets. Their results are joined by "
                "face ID, which is right only if an ID means the same person in both."
            )


def people_in_two_groups(accounts: list[Account]) -> Iterator[str]:
    for same in grouped(accounts, lambda account: account.participant):
        if len(groups := sorted({account.observer_group for account in same} - {""})) > 1:
            yield (
                f"'{same[0].participant}' is in the observer groups {' and '.join(groups)}. Correct the "
                "group, or the ID if these are two people."
            )


def _keep_commonest(rivals: list[Account], values: dict[Account, Hashable], what: str) -> None:
    """A table that does not say what it was run with is given the benefit of the doubt."""
    camps = grouped((account for account in rivals if values[account]), values.__getitem__)
    if len(camps) < 2:
        return
    usual = max(camps, key=lambda camp: (len(camp), camp[0].rows, str(values[camp[0]])))
    mend = "" if what == "scale" else ", or set pool_designs under quality in study.yaml"
    for account in (account for camp in camps if camp is not usual for account in camp):
        account.leave_out(
            "design",
            f"its {what}, {values[account]}, differs from that of {len(usual)} {usual[0].protocol} sessions, "
            f"{values[usual[0]]}. Analyse it separately{mend}",
        )
