"""Sessions that were run with labels from new to old, whose stored answers mean the opposite."""

import numpy as np
import pandas as pd

from ...data.loading.factor_columns import stored_as
from ...data.loading.inclusion import SessionStatus, grouped
from ...protocols.factors import cells
from ...protocols.tasks import task_named
from .records import Records


def turn_reversed_answers(trials: pd.DataFrame, statuses: list[SessionStatus], records: Records) -> list[str]:
    """Make 1 mean old, or same, in every session whose labels are on record. Gives a caution a protocol."""
    judged = [status for status in statuses if not status.reason and task_named(status.task).scale.sides]
    turned = np.zeros(len(trials), bool)
    for same in grouped(judged, records.key):
        if (protocol := next(filter(None, map(records.protocol, same)), None)) is None:
            continue
        for levels in cells(protocol.factors):
            if task_named(protocol.task).scale.is_reversed(protocol.at(levels).model_dump()["labels"]):
                rows = trials["session"].isin([status.number for status in same])
                for factor, level in levels.items():
                    rows &= trials[stored_as(factor)] == level
                turned |= rows.to_numpy()
    if not turned.any():
        return []
    trials.loc[turned, "value"] = (1 + trials["scale_max"] - trials["value"])[turned]
    trials.loc[turned, ["said_old", "correct"]] = 1 - trials.loc[turned, ["said_old", "correct"]]
    sessions = [statuses[number] for number in trials.loc[turned, "session"].unique()]
    for status in sessions:
        status.notes.append("its labels ran the wrong way, so its answers were turned")
    return [
        f"Sessions of {name} were run with labels that go from {second} to {first}. Their answers were "
        f"turned for the analysis, so that 1 means {first}. The data files are unchanged."
        for name, task in dict.fromkeys((status.protocol, status.task) for status in sessions)
        for first, second in [task_named(task).scale.sides]
    ]
