"""Deleting a person's data. Only their ID stays on record. It is safe to repeat until it is done."""

from collections.abc import Sequence
from contextlib import ExitStack

from ...common.errors import FacespaceError, listing
from ...protocols.study import Study
from ..columns import Kind
from ..recording.ledgers import WITHDRAWN, add_entry
from ..recording.local_backup import backups
from ..recording.registry import Registry, recover_backups
from ..results_folder import delete, remove_outputs
from .holdings import Holdings
from .identify import identify


def withdrawal_warning(study: Study, kind: Kind, participant: str, chosen: Sequence[str] = ()) -> str:
    """The question to confirm first. `chosen` names sessions or tables, where the ID is ambiguous."""
    entry = identify(Registry(study, kind), Holdings.of(study), participant, chosen)
    names = [*entry["sessions"], *(f"their rows in {name}" for name, _ in entry["tables"])]
    who = entry["participant"]
    return f"Delete {who}'s data ({listing(names)}) and the study's results? This cannot be undone."


def withdraw(study: Study, kind: Kind, participant: str, chosen: Sequence[str] = ()) -> str:
    """Delete what is theirs alone, and the results. Gives what is left for the user to do."""
    with Registry.editing(study, kind) as registry:
        holdings = Holdings.of(study)
        entry = identify(registry, holdings, participant, chosen)
        ids = entry["sessions"]
        with ExitStack() as held:
            for session in (session for session in registry.sessions if session.id in ids):
                held.enter_context(session.hold())
            if not any(entry.items() <= earlier.items() for earlier in registry.withdrawals):
                add_entry(registry.folder, WITHDRAWN, "withdrawn", **entry)  # first, so that a retry knows
            registry.forget(ids)
            stuck = remove_outputs(study.root)
            theirs, shared = holdings.traces(entry)
            local = [
                each.file(suffix) for each in backups() if each.id in ids for suffix in (".jsonl", ".csv")
            ]
            stuck += delete([*theirs, *local])
        delete(file for file in study.root.rglob(".locks/*.lock") if file.stem in ids)
    recover_backups(study)  # which deletes any visit of theirs that still waits on this computer
    left = [str(file) for file in shared if file.exists() and file not in stuck]
    by_hand = (
        f" Their ID or rows are also in {listing(left, len(left))}: remove them by hand." if left else ""
    )
    if stuck:
        raise FacespaceError(
            f"The withdrawal is not complete: {listing(dict.fromkeys(stuck), len(stuck))} cannot be deleted. "
            f"Close any program that has them open, and withdraw {participant} again.{by_hand}"
        )
    return f"Withdrawn.{by_hand} Delete any backups, exports and reports outside the study folder too."
