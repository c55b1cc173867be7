"""Observer groups that are reliably below chance, as when a scale is read the wrong way round."""

from ..dataset import Dataset
from ..findings import direction
from ..models.signal_detection import COUNTS, detection_table
from ..stats.basic import TTest
from ..wording import observers_named


def below_chance(data: Dataset) -> dict[str, str]:
    """The likely cause, for each observer group with reliably more false alarms than hits in all."""
    if "recognition" not in data.trials:
        return {}
    causes = {}
    for row in detection_table(data.trials["recognition"], ["observer_group"]).dropna().to_dict("records"):
        hits, misses, false_alarms, rejections = (row[name] for name in COUNTS)
        old, new = hits + misses, false_alarms + rejections
        rate = (hits + false_alarms) / (old + new)
        se = (rate * (1 - rate) * (1 / old + 1 / new)) ** 0.5
        if direction(TTest(hits / old - false_alarms / new, se, old + new - 1)) == -1:
            causes[row["observer_group"]] = (
                f"The {observers_named(row['observer_group'])} are reliably below chance, with "
                f"{hits / old:.0%} hits and {false_alarms / new:.0%} false alarms, so no finding is stated. "
                "Most likely the scale is read the wrong way round: here 1 means certain old. If facespace "
                "ran the sessions, check that the protocol's labels and instructions go from old to new. "
                "If the table is your own, import it with 'reversed: true' under 'scale' in its map, or "
                "check that old and new are not swapped, and that 'studied' is 1 for an old face."
            )
    return causes
