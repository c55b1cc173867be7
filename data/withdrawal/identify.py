"""Which sessions and tables an ID stands for."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...common.errors import FacespaceError
from ..identifiers import person
from ..loading.inclusion import SessionStatus, is_withdrawn
from ..recording.namesakes import is_named, may_be_several_people, several_people
from ..recording.registry import Registry
from ..recording.session import Event, Session
from .holdings import Holdings


def identify(registry: Registry, holdings: Holdings, participant: str, chosen: Sequence[str]) -> Event:
    """The entry for the record of withdrawals, with all that earlier tries knew of the person."""
    if not holdings.tables_of(registry.kind, participant):
        participant = registry.on_record(participant)
    earlier = [entry for entry in registry.withdrawals if person(entry["participant"]) == person(participant)]
    gone = {name for entry in registry.withdrawals for name in entry["sessions"]}
    sessions = [each for each in holdings.sessions_of(registry, participant) if each.id not in gone]
    tables = holdings.tables_of(registry.kind, participant)
    tables = [each for each in tables if not any(is_withdrawn(each, entry) for entry in earlier)]
    if not (earlier or sessions or tables):
        raise FacespaceError(
            f"'{participant}' has no {registry.kind} sessions. 'facespace status' lists the IDs."
        )
    sources = sum(map(bool, (earlier, sessions, tables)))
    ambiguous = sources > 1 or may_be_several_people(sessions) or _clash(tables)
    done = {*_known(earlier, "sessions"), *(name for name, _ in _known(earlier, "tables"))}
    names = {*done, *(each.id for each in sessions), *map(holdings.path, tables)}
    if (ambiguous and not chosen) or any(
        sum(is_named(name, typed) for name in names) != 1 for typed in chosen
    ):
        listed = [f"{holdings.path(each)}  as '{each.participant}'" for each in tables]
        listed += [f"{name}  withdrawn already" for name in sorted(done)]
        mend = "Name each session or table to delete with --session"
        raise FacespaceError(several_people(participant, sessions, mend, listed))
    candidates = len(sessions) + len(tables)
    if ambiguous:
        sessions, tables = _chosen(sessions, tables, participant, chosen)
    ids = [each.id for each in sessions]
    originals = [*tables, *(status for status in holdings.statuses if status.session_id in ids)]
    copies = [copy for status in originals for copy in (status, *status.copies) if not copy.session_id]
    found = {
        "sessions": ids,
        "tables": [[holdings.path(each), each.participant] for each in copies],
        "first_events": [digest for name in ids for digest in holdings.first_events(name)],
    }
    entry = {key: _known([*earlier, found], key) for key in found}
    shared = len(sessions) + len(tables) < candidates
    return {"participant": participant, "kind": registry.kind, **entry, "shared_id": shared}


def _known(entries: Iterable[Event], key: str) -> list[Any]:
    """The entries' values, each once."""
    return [*{str(value): value for entry in entries for value in entry.get(key, ())}.values()]


def _clash(tables: list[SessionStatus]) -> bool:
    """Whether other programs' tables have the ID in two groups, or twice for one task."""
    parts = [(each.protocol, each.task, frozenset(each.scales)) for each in tables]
    return len(set(parts)) < len(parts) or len({each.observer_group for each in tables} - {""}) > 1


def _chosen(
    sessions: list[Session], tables: list[SessionStatus], participant: str, chosen: Sequence[str]
) -> tuple[list[Session], list[SessionStatus]]:
    """Those named, and any session that was begun as the same person's."""
    named = [each for each in sessions if any(is_named(each.id, typed) for typed in chosen)]
    keys = {each.person_key for each in named} - {""}
    tables = [each for each in tables if any(is_named(each.file.as_posix(), typed) for typed in chosen)]
    spelt_so = [each for each in tables if each.participant == participant]  # one table may list 7 and 007
    return [each for each in sessions if each in named or each.person_key in keys], spelt_so or tables
