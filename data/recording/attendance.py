"""How far each person has got through a study's visits, worked out from their sessions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

from ...protocols.study import StudySettings
from ...protocols.visits import STUDY, TEST, Part
from ..identifiers import person
from .session import Event, Session, now

Standing = Literal["early", "due", "late", "running", "interrupted", "finished", "left"]
_BY_THE_LAB = ("note", "correction", "abandoned", "dropped_out")  # events for which the person is not there


@dataclass(frozen=True)
class Attendance:
    """One person's, or that of someone who has yet to come."""

    settings: StudySettings
    all_sessions: list[Session]  # with any that are no part of the visits

    @cached_property
    def parts(self) -> list[Part]:
        return self.settings.parts

    def session(self, part: Part) -> Session | None:
        theirs = (each for each in self.all_sessions if each.protocol == part.protocol)
        return next((each for each in theirs if each.turn == part.turn), None)

    @cached_property
    def sessions(self) -> list[Session]:
        return [*dict.fromkeys(filter(None, map(self.session, self.parts)))]

    @property
    def has_begun(self) -> bool:
        """Someone who did the first protocol before the study had visits goes on with the rest."""
        return bool(self.parts and self.session(self.parts[0])) or any(each.visit for each in self.sessions)

    @property
    def participant(self) -> str:
        return self.sessions[0].participant

    @property
    def group(self) -> str:
        return next((each.observer_group for each in self.sessions if each.observer_group), "")

    @property
    def slot(self) -> int | None:
        return next((each.summary.slot for each in self.sessions if each.state != "damaged"), None)

    def _is_over(self, part: Part) -> bool:
        session = self.session(part)
        if session is None:
            return False
        if session.has("end") or session.has("abandoned"):
            return True
        return part.half == STUDY and session.has("waiting")

    def _is_begun(self, part: Part) -> bool:
        session = self.session(part)
        if session and part.half == TEST:
            return session.has("waiting") and not session.is_waiting
        return session is not None

    @cached_property
    def remaining(self) -> list[Part]:
        return [part for part in self.parts if not self._is_over(part)]

    @property
    def visit(self) -> str:
        """The one that is under way, or comes next. It is blank after the last."""
        return self.remaining[0].visit if self.remaining else ""

    @property
    def is_under_way(self) -> bool:
        return any(self._is_begun(part) for part in self.parts if part.visit == self.visit)

    @property
    def has_left(self) -> bool:
        return any(each.has("declined") or each.has("dropped_out") for each in self.sessions)

    @cached_property
    def previous_end(self) -> datetime | None:
        """When the person finished the visit before this one."""
        names = [*self.settings.visits]
        earlier = names[: names.index(self.visit)] if self.visit else []
        times = [time for part in self.parts if part.visit in earlier for time in self._times(part)]
        return max(times, default=None)

    @property
    def last_seen(self) -> datetime | None:
        return max((time for part in self.parts for time in self._times(part)), default=None)

    def _times(self, part: Part) -> list[datetime]:
        session, times = self.session(part), []
        for event in session.events if session else ():
            if event["event"] not in _BY_THE_LAB and (time := _time(event.get("time"))):
                times.append(time)
            if event["event"] == "waiting" and part.half == STUDY:
                break
        return times

    @property
    def window(self) -> tuple[datetime, datetime] | None:
        """The earliest and the latest time for the visit to begin."""
        hours = self.settings.visits[self.visit].after_hours if self.visit else None
        if not (hours and self.previous_end):
            return None
        return self.previous_end + timedelta(hours=hours[0]), self.previous_end + timedelta(hours=hours[1])

    @property
    def timing(self) -> Literal["early", "due", "late"]:
        if not self.window:
            return "due"
        return "early" if now() < self.window[0] else "late" if now() > self.window[1] else "due"

    @property
    def standing(self) -> Standing:
        if not self.remaining:
            return "finished"
        if self.has_left:
            return "left"
        if any(each.state == "running" for each in self.sessions):
            return "running"
        return "interrupted" if self.is_under_way else self.timing

    def awaits(self, visit: str) -> bool:
        return self.visit == visit and not self.has_left

    @property
    def goes_straight_on(self) -> bool:
        """Whether the visit stopped so lately that taking it up is no new arrival."""
        limit = timedelta(seconds=self.settings.quality.max_delay)
        return bool(self._arrivals and self.last_seen and now() - self.last_seen <= limit)

    @property
    def _arrivals(self) -> list[Event]:
        events = (event for session in self.sessions for event in session.events)
        return [event for event in events if event["event"] == "visit" and event["visit"] == self.visit]

    def arrival(self) -> dict[str, Any]:
        """What each session of the visit records of its time, if the person comes now."""
        if self.goes_straight_on:
            latest = max(self._arrivals, key=lambda event: str(event.get("time")))
            return {key: latest[key] for key in ("visit", "hours", "timing")}
        hours = self.previous_end and round((now() - self.previous_end) / timedelta(hours=1), 3)
        return {"visit": self.visit, "hours": hours, "timing": self.timing}


def attendances(settings: StudySettings, sessions: Iterable[Session]) -> list[Attendance]:
    """Of all who have begun the visits."""
    by_person: dict[str, list[Session]] = {}
    for session in sessions if settings.visits else ():
        by_person.setdefault(person(session.participant), []).append(session)
    return [each for theirs in by_person.values() if (each := Attendance(settings, theirs)).has_begun]


def span(window: tuple[datetime, datetime]) -> str:
    first, last = (time.astimezone() for time in window)  # the clocks may change overnight
    day = "" if last.date() == first.date() else f"{last:%a %Y-%m-%d} "
    return f"from {first:%a %Y-%m-%d %H:%M} to {day}{last:%H:%M}"


def came_outside_hours(arrival: Event) -> str:
    """For a `visit` event that was early or late."""
    return f"{arrival['visit']} was {arrival['timing']}: {arrival['hours']:.1f} hours after the visit before"


def _time(stored: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(stored)).astimezone()
    except ValueError:
        return None
