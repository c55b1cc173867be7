"""The columns of a session's CSV."""

from typing import Literal, get_args

from ..common.errors import FacespaceError
from ..protocols.tasks import all_tasks, task_named
from ..protocols.tasks.base import Protocol
from ..protocols.tasks.declaration import Column

Kind = Literal["real", "pilot", "simulated"]
KINDS: tuple[Kind, ...] = get_args(Kind)

OPENING = ("participant", "observer_group", "protocol", "task", "trial", "phase", "block")
ANSWER = ("key", "response", "rt")
TIMING = ("onset", "duration", "planned_duration", "dropped_frames", "gap", "interrupted")
# `kind` comes last: a line that was cut short cannot end in a whole one.
CLOSING = (
    *("own_group", "stimuli", "stimuli_hash", "generated_faces", "design"),
    *("planned_trials", "session_id", "kind"),
)
FACE_GROUP, OBSERVER_GROUP = "face_group", "observer_group"
SHOWN_GROUPS = ("face_group", "left_group", "right_group")
SHOWN_FACES = ("face", "left_face", "right_face")
MEASURED = ("rt", "onset", "duration", "gap")  # numbers with too many values to read as labels
# Columns of the tables by observer, beside which the factors stand.
IN_RESULTS = (
    *("relation", "measure", "value", "people", "trials", "kept", "mean", "sd", "ci_low", "ci_high"),
    *("hits", "misses", "false_alarms", "correct_rejections", "hit_rate", "false_alarm_rate", "said_old"),
    *("d_prime", "criterion", "a_prime", "accuracy", "mu", "sigma", "area", "mean_rt", "median_rt", "log_rt"),
)

COMMON = {
    "participant": Column("The person's ID, as text."),
    "observer_group": Column("The group that the person belongs to."),
    "protocol": Column("The name of the protocol that was run."),
    "task": Column("The task that the protocol runs."),
    "trial": Column("The row's place in the session, from 1.", "number"),
    "phase": Column("The part of the session: practice, or one of the task's phases."),
    "block": Column("The block, or the set of faces, within the phase, from 1.", "number"),
    "key": Column("The key pressed, or the button clicked."),
    "response": Column(
        "The answer, or blank if there was none. In recognition 1 is certain old, and in matching 1 is "
        "certain same. In ratings and similarity a high number means more, yes is 1 and no is 0. In naming "
        "it is the name that was clicked, and in choice the place that was chosen."
    ),
    "rt": Column(
        "Seconds from the face's onset, or from the answer to the previous question on it, to the answer."
    ),
    "onset": Column("Seconds from the start of the session to the face's appearance, as measured."),
    "duration": Column("Seconds for which the face was shown, feedback aside, as measured."),
    "planned_duration": Column(
        "Seconds for which the face was to be shown. Blank where the answer ends it.", "number"
    ),
    "dropped_frames": Column(
        "By how many refreshes of the screen the face's start and end missed their times. It is blank if "
        "both were on time and the screen does not wait for refreshes.",
        "number",
    ),
    "gap": Column(
        "Seconds since the previous trial, where the session was paused or resumed before this one."
    ),
    "interrupted": Column("1 if a crash or a pause cut the trial short, else 0.", "yes/no"),
    "site": Column("The site at which the session was run. It is there only if the study names one."),
    "visit": Column("The visit in which the row was run. It is there only in a study's visits."),
    "own_group": Column(
        "The observer group's own face group. Several are joined by ' + '. With no own group it is 'none'."
    ),
    "stimuli": Column("The name of the face set."),
    "stimuli_hash": Column("A fingerprint of the face set's images."),
    "generated_faces": Column("1 if the faces are computer-generated, else 0.", "yes/no"),
    "design": Column(
        "A fingerprint of the design: the settings that change what is measured, and the faces shown."
    ),
    "planned_trials": Column("The number of rows in the whole session.", "number"),
    "factors": Column(
        "The names of the factors, each with its levels. It is there only if the protocol has factors."
    ),
    "keys_reversed": Column(
        "1 if the answers ran from right to left. It is there only if the protocol can reverse its keys.",
        "yes/no",
    ),
    "session_id": Column("The session's unique name, which its files share."),
    "kind": Column("Whether the session is real, pilot or simulated."),
}


def all_columns() -> dict[str, Column]:
    """The common columns, and those of every task."""
    return COMMON | {name: column for task in all_tasks().values() for name, column in task.columns.items()}


def session_columns(protocol: Protocol, site: str = "", visit: str = "") -> tuple[str, ...]:
    planned = (
        *protocol.factors,
        *task_named(protocol.task).columns,
        *["keys_reversed"] * protocol.ever_reverses_keys,
    )
    optional = {"site": site, "visit": visit, "factors": protocol.factors}
    return OPENING + planned + ANSWER + TIMING + tuple(name for name in optional if optional[name]) + CLOSING


def check_factor_names(protocol: Protocol) -> None:
    for factor in protocol.factors.keys() & {*all_columns(), *IN_RESULTS}:
        raise FacespaceError(
            f"A factor becomes a column, and '{factor}' is one already. Call it '{factor}_level', for "
            "example."
        )
