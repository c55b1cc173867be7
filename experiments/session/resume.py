"""Where a session stopped, worked out from what is on disk."""

from dataclasses import dataclass

from ...data.recording.session import Event
from ...data.recording.writer import SessionWriter
from ...protocols.tasks import task_named
from ...protocols.tasks.base import Protocol
from ...protocols.tasks.declaration import Row
from ..steps import Form, Page, Step, Trial
from ..tasks import CONSENT


@dataclass(frozen=True)
class Position:
    cut: list[Row]  # rows of a trial that may have been on the screen, and so is not shown again
    steps: list[Step]  # what remains after that
    next_row: int
    last_seen: float  # seconds into the session at which the last whole trial ended
    phase: str | None


def position(steps: list[Step], writer: SessionWriter) -> Position:
    events, written = writer.session.events, writer.rows_written
    spent = _rows_spent(events, written)
    answered = {event.get("item", CONSENT) for event in events if event["event"] in ("answer", "consent")}

    row, passed, cut = 0, 0, []
    for index, step in enumerate(steps):
        if isinstance(step, Trial) and row < spent:
            cut += step.rows[max(written - row, 0) :]
            row, passed = row + len(step.rows), index + 1
    rest = [step for step in steps[passed:] if not (isinstance(step, Form) and step.item in answered)]

    timed = [row for row in writer.earlier_rows if row["onset"] is not None]
    last_seen = timed[-1]["onset"] + timed[-1]["duration"] if timed else 0
    phase = timed[-1]["phase"] if timed else None
    if (
        writer.session.has("waiting")
        and phase in task_named(writer.session.header.settings.task).learning_phases
    ):
        phase = None  # a wait that was planned is no gap
    return Position(cut, _reminders(steps[:passed], rest) + rest, row, last_seen, phase)


def before_test(steps: list[Step], protocol: Protocol) -> list[Step]:
    """The steps up to the last trial in which faces are learned."""
    learning = task_named(protocol.task).learning_phases
    ends = [
        n + 1 for n, step in enumerate(steps) if isinstance(step, Trial) and step.rows[0]["phase"] in learning
    ]
    return steps[: max(ends, default=0)]


def _rows_spent(events: list[Event], written: int) -> int:
    """The rows whose faces may have been seen. An event with a `trial` came just before that trial."""
    marks = [event for event in events if "trial" in event]
    if not marks:
        return written
    reached = max(written, marks[-1]["trial"] - 1)
    waiting = marks[-1]["event"] != "trials" and marks[-1]["trial"] > reached
    return reached if waiting else reached + 1


def _reminders(done: list[Step], rest: list[Step]) -> list[Step]:
    """The instructions in force, unless new ones come before the next trial."""
    for step in rest:
        if _instructs(step):
            return []
        if isinstance(step, Trial):
            break
    else:
        return []
    pages: list[Step] = []
    for step in reversed(done):
        if _instructs(step):
            pages.insert(0, step)
        elif pages:
            break
    return pages


def _instructs(step: Step) -> bool:
    return isinstance(step, Page) and step.kind == "instructions"
