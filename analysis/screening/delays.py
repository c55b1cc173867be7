"""How long after learning each memory test came."""

import numpy as np
import pandas as pd

from ...data.loading.inclusion import Exclusion, SessionStatus
from ...data.loading.labels import of_tasks
from ...data.recording.attendance import came_outside_hours
from ...data.recording.session import is_waiting
from ...protocols.study import QualityRules
from ...protocols.tasks import all_tasks
from .records import Records


def measure_delays(
    trials: pd.DataFrame, statuses: list[SessionStatus], records: Records, rules: QualityRules
) -> None:
    """Note each session's `delay`, and leave out one whose faces waited far longer than planned."""
    learning = np.zeros(len(trials), bool)
    for task in all_tasks().values():
        learning |= ((trials["task"] == task.name) & trials["phase"].isin(task.learning_phases)).to_numpy()
    timed = of_tasks(trials, lambda task: task.learning_phases) & (trials["phase"] != "practice").to_numpy()
    timed &= trials["onset"].notna().to_numpy()
    if not timed.any():
        return
    rows = trials.loc[timed, ["session", "trial", "onset", "duration", "gap"]].assign(
        learning=learning[timed]
    )
    rows = rows.sort_values(["session", "trial"], kind="stable")
    follows = rows["session"].diff() == 0
    rows["wait"] = (rows["onset"] - (rows["onset"] + rows["duration"]).shift()).where(follows)
    starts_test = follows & ~rows["learning"] & rows["learning"].shift(fill_value=False)
    delays = rows.loc[starts_test].groupby("session")["wait"].first().to_dict()
    # A test that is taken up days later is as late as one that starts then.
    longest = rows.loc[follows & ~starts_test].groupby("session")["wait"].max().to_dict()
    stops = rows.loc[follows].groupby("session")["gap"].max().to_dict()
    for status in (status for status in statuses if status.number in stops and not status.reason):
        status.delay, planned = delays.get(status.number, np.nan), records.planned_delay(status)
        # Without the plan, only the rows that say so are known to follow a stop.
        late = (
            stops[status.number]
            if planned is None
            else np.fmax(status.delay - planned, longest.get(status.number, 0))
        )
        if late > rules.max_delay:
            status.leave_out(
                Exclusion.DELAY,
                f"it went on {in_units(late)} later than planned, after faces had been learned. To keep it, "
                "raise max_delay under quality in study.yaml",
            )


def check_hours(statuses: list[SessionStatus], rules: QualityRules) -> None:
    """Flag the sessions of a visit that came too early or too late."""
    for status in statuses:
        if is_waiting(status.events):
            status.notes.append("it waits for the visit that has its test")
        outside = [event for event in status.events if event["event"] == "visit" and event["timing"] != "due"]
        for event in {event["visit"]: event for event in outside}.values():
            status.flags.append(flag := came_outside_hours(event))
            if "off_hours" in rules.exclude:
                status.leave_out(Exclusion.QUALITY, flag)


def in_units(seconds: float) -> str:
    """In the largest unit of which there are two.

    >>> in_units(20.4), in_units(305), in_units(259_200)
    ('20 s', '5.1 min', '3.0 days')
    """
    for unit, size in ("days", 86_400), ("hours", 3600), ("min", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.0f} s"
