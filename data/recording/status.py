"""A study at a glance, for `status` and the console."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...common.errors import FacespaceError
from .attendance import attendances, came_outside_hours, span
from .registry import Registry
from .session import Session

_WORDS = {
    "running": "running",
    "interrupted": "interrupted",
    "due": "due now",
    "early": "not yet",
    "late": "overdue",
}


class Entry(NamedTuple):
    participant: str
    protocol: str
    group: str
    state: str
    trials: str
    started: str
    notes: str
    session: Session | None


class Fill(NamedTuple):
    protocol: str
    group: str
    finished: tuple[int, ...]  # in each counterbalancing condition
    under_way: tuple[int, ...]
    site: str = ""

    def __str__(self) -> str:
        return "  ".join(
            f"{done}+{open_}" if open_ else str(done)
            for done, open_ in zip(self.finished, self.under_way, strict=True)
        )


class Due(NamedTuple):
    """Someone who has a visit to come, or to finish."""

    participant: str
    group: str
    visit: str
    state: str
    hours: str


@dataclass(frozen=True)
class Overview:
    entries: list[Entry]
    fills: list[Fill]
    due: list[Due]


def overview(registry: Registry, left_out: Mapping[str, str]) -> Overview:
    """`left_out` has the reason for each session that the analysis leaves out."""
    registry.left_out = left_out
    sessions = sorted(
        registry.sessions, key=lambda each: () if each.state == "damaged" else (each.summary.started,)
    )
    entries = [_entry(session, left_out.get(session.id)) for session in sessions]
    entries += [
        Entry(gone, "", "", "withdrawn", "", "", "", None)
        for gone in dict.fromkeys(entry["participant"] for entry in registry.withdrawals)
    ]
    holders: dict[tuple[str, str, str], list[Session]] = {}
    for session in registry.sessions:
        if registry.holds_slot(session) and not session.turn:
            site = session.site or registry.study.settings.site
            holders.setdefault((session.protocol, session.observer_group, site), []).append(session)
    fills = [_fill(*key, sessions) for key, sessions in sorted(holders.items())]
    return Overview(entries, fills, [] if registry.kind == "simulated" else _due(registry))


def _due(registry: Registry) -> list[Due]:
    """Those who need attention come first."""
    coming = [
        each for each in attendances(registry.study.settings, registry.sessions) if each.standing in _WORDS
    ]
    coming.sort(key=lambda each: ([*_WORDS].index(each.standing), each.window or (), each.participant))
    return [
        Due(
            each.participant,
            each.group,
            each.visit,
            _WORDS[each.standing],
            span(each.window) if each.window else "any",
        )
        for each in coming
    ]


def _entry(session: Session, why_left_out: str | None) -> Entry:
    notes = [event["text"] for event in session.events if event["event"] == "note"]
    arrivals = {event["visit"]: event for event in session.events if event["event"] == "visit"}
    notes += [
        visit if each["timing"] == "due" else came_outside_hours(each) for visit, each in arrivals.items()
    ]
    notes += ["did not come back"] * session.has("dropped_out")
    notes += [f"left out: {why_left_out}"] if why_left_out else []
    try:
        planned, started = session.summary.planned_trials, f"{session.summary.started:%Y-%m-%d %H:%M}"
    except FacespaceError as error:
        planned, started, notes = "?", "", [str(error), *notes]
    facts = session.participant, session.protocol, session.observer_group, session.state
    return Entry(*facts, f"{session.trials_done}/{planned}", started, "; ".join(notes), session)


def _fill(protocol: str, group: str, site: str, sessions: list[Session]) -> Fill:
    conditions = max(sessions, key=lambda session: session.summary.started).summary.cells
    counts = Counter((session.state == "finished", session.summary.slot % conditions) for session in sessions)
    return Fill(
        protocol,
        group,
        *(tuple(counts[done, condition] for condition in range(conditions)) for done in (True, False)),
        site=site,
    )
