"""Which sessions may be pooled."""

from collections.abc import Iterator, Sequence

from ..data.accounts import Account, grouped
from ..data.columns import KINDS
from ..data.registry import person
from ..protocols.study import Exclusion

# In the order in which the flow of participants shows them.
STAGES = {
    "not trial data": "Not trial data",
    "no trials": "No trials",
    "declined": "Declined consent",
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
_DESIGN_MEND = ". Analyse it separately, or set pool_designs under quality in study.yaml"
_SCALE_MEND = " ({found}, not {usual}). Analyse it separately"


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


def keep_comparable(accounts: list[Account], pool_designs: bool) -> None:
    """Within a task, keep one scale, design and face set."""
    for question in sorted({question for account in accounts for question in account.scales}):
        asked = [account for account in accounts if question in account.scales]
        for rivals in grouped(asked, lambda account: account.task):
            _keep_one(rivals, {a: a.scales[question] for a in rivals}, "another scale", _SCALE_MEND)
            if not pool_designs:
                _keep_one(rivals, {a: a.design for a in rivals}, "other counts, times or faces")
            for same in grouped(rivals, lambda account: account.participant):
                for account in same if len(same) > 1 else ():
                    protocols = " and ".join(sorted(other.protocol for other in same))
                    account.leave_out(
                        "clash",
                        f"one person answered this twice, in {protocols}. Choose one with --protocol, or "
                        "exclude one",
                    )
    for rivals in () if pool_designs else grouped(accounts, lambda account: account.task):
        _keep_one(rivals, {a: a.stimuli_hash for a in rivals}, "other images")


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


def _keep_one(rivals: list[Account], values: dict[Account, str], what: str, mend: str = _DESIGN_MEND) -> None:
    """Of real sessions, keep the commonest sort, and of others the latest, which is the one being tried.

    A table that does not say what it was run with is given the benefit of the doubt.
    """
    camps = grouped((account for account in rivals if values[account]), values.__getitem__)
    if len(camps) < 2:
        return

    def standing(camp: list[Account]) -> tuple:
        started = [str(a.events[0].get("time")) for a in camp if a.events and a.kind != "real"]
        return max(started, default=""), len(camp), camp[0].rows, values[camp[0]]

    kept = max(camps, key=standing)
    for account in (account for camp in camps if camp is not kept for account in camp):
        advice = mend.format(found=values[account], usual=values[kept[0]])
        account.leave_out(
            "design", f"it had {what} than the {len(kept)} {kept[0].protocol} sessions kept{advice}"
        )
