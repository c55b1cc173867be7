"""Deleting a person's data. Only their ID stays on record."""

from contextlib import ExitStack

from ..protocols.errors import FacespaceError, listing
from ..protocols.study import Study
from . import durable
from .accounts import leave_out_withdrawn, session_accounts
from .cleaning import clean
from .columns import Kind
from .files import find_files
from .output import remove_outputs
from .reading import read_trials
from .registry import WITHDRAWN, Registry
from .sessions import Session, event_line
from .spool import discard, spool_folder


def withdrawal_warning(study: Study, kind: Kind, participant: str) -> str:
    """The question to confirm first."""
    protocols = [session.protocol for session in Registry(study, kind).of(participant)]
    if not protocols:
        raise FacespaceError(f"'{participant}' has no {kind} sessions. 'facespace status' lists the IDs.")
    return (
        f"Delete {participant}'s sessions ({listing(protocols)}) and the study's results? This cannot be "
        "undone."
    )


def withdraw(study: Study, kind: Kind, participant: str) -> str:
    """Delete the sessions, their copies and the results. Gives what is left for the user to delete."""
    with Registry.editing(study, kind) as registry, ExitStack() as held:
        sessions = registry.of(participant)
        for session in sessions:
            held.enter_context(session.hold())
        ids = [session.id for session in sessions]
        entry = event_line("withdrawn", participant=participant, kind=kind, sessions=ids)
        durable.add_lines(registry.folder / WITHDRAWN, [entry])
        for session_id in ids:
            discard(Session(spool_folder(registry.folder), session_id))
        for file in list(study.data.rglob("*~*")):
            if file.suffix != ".lock" and any(session_id in file.name for session_id in ids):
                file.unlink()
    remove_outputs(study.root)
    remaining = _delete_renamed_copies(study, set(ids))
    by_hand = f" Rows of withdrawn IDs are still in {listing(remaining, 20)}: remove them by hand." * bool(
        remaining
    )
    return f"Withdrawn.{by_hand} Delete any backups, exports and reports outside the study folder too."


def _delete_renamed_copies(study: Study, session_ids: set[str]) -> list[str]:
    """Gives the files that may hold other people's data too, and so are left."""
    found = find_files([study.root])
    files, rows = read_trials(found.tables)
    accounts = session_accounts(clean(rows)[0], files, found)
    leave_out_withdrawn(accounts, found)
    theirs = {account.file for account in accounts if account.reason}
    shared = {account.file for account in accounts if account.session_id not in session_ids}
    for file in theirs - shared:
        file.unlink()
    return sorted(map(str, theirs & shared))
