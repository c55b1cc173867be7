"""Two people under one ID, as when two booths' copies of a study are merged."""

from collections.abc import Iterable

from .session import Session


def may_be_several_people(sessions: Iterable[Session]) -> bool:
    """Whether sessions under one ID were begun as different people, or cannot be one person's."""
    whole = [session for session in sessions if session.state != "damaged"]
    protocols = [(session.protocol, session.turn) for session in whole]
    done = {session.protocol for session in whole if session.state != "declined"}
    # The key decides where there is one. Format 1 has none.
    unkeyed = [session for session in whole if not session.person_key and session.protocol in done]
    return len(whole) > 1 and (
        len({(session.person_key, session.observer_group) for session in whole}) > 1
        or len(set(protocols)) < len(protocols)
        or any((done - {session.protocol}) & {*session.header.settings.excludes} for session in unkeyed)
    )


def is_named(name: str, typed: str) -> bool:
    """A session goes by its ID or by the end of that, and a table by its path or the end of that."""
    typed = typed.strip().replace("\\", "/")
    return any(
        f"/{name}".endswith(mark + each) for mark in "/~" for each in (typed, typed.removesuffix(".csv"))
    )


def several_people(
    participant: str, sessions: Iterable[Session], mend: str, tables: Iterable[str] = ()
) -> str:
    lines = [
        session.id
        if session.state == "damaged"
        else f"{session.id}  group {session.observer_group}, begun {session.summary.started:%Y-%m-%d %H:%M}"
        for session in sessions
    ]
    return "\n  ".join(
        [f"The ID '{participant}' may stand for more than one person. {mend}:", *lines, *tables]
    )
