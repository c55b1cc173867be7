"""The columns of a session's CSV."""

from typing import Any, Literal, get_args

from ..protocols.base import Protocol

Row = dict[str, Any]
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

MEANINGS = {
    "participant": "The person's ID, as text.",
    "observer_group": "The group that the person belongs to.",
    "protocol": "The name of the protocol that was run.",
    "task": "recognition, rating, similarity or naming.",
    "trial": "The row's place in the session, from 1.",
    "phase": "practice, study, test, rating, similarity, training_1, training_2 or training_3.",
    "block": "The block, or the set of faces, within the phase, from 1.",
    "face": "The ID of the face shown.",
    "face_group": "The group of the face shown.",
    "studied": "1 if the face is in this person's study list, else 0.",
    "list": "The study list. Lists 1 and 2 are complementary, as are 3 and 4, and so on.",
    "block_order": "The face groups in the order of their blocks.",
    "question": "The ID of the rating question.",
    "left_face": "The ID of the face on the left.",
    "right_face": "The ID of the face on the right.",
    "left_group": "The group of the face on the left.",
    "right_group": "The group of the face on the right.",
    "expression": "Which photograph of the face was shown.",
    "cycle": "The pass through the set of faces, from 1.",
    "name": "The name that this person learned for the face.",
    "chosen_face": "The face that the clicked name belongs to.",
    "correct": "1 if the right name was clicked, else 0.",
    "scale_min": "The lowest possible response.",
    "scale_max": "The highest possible response.",
    "key": "The key pressed, or the button clicked.",
    "response": "What the key means: 1 is certain old in recognition, high is more in ratings and "
    "similarity, yes is 1 and no is 0. In naming, the name clicked. Blank if unanswered.",
    "rt": "Seconds from the face's onset, or from the answer to the previous question on it, to the answer.",
    "onset": "Seconds from the start of the session to the face's appearance, as measured.",
    "duration": "Seconds for which the face was shown, feedback aside, as measured.",
    "planned_duration": "Seconds for which the face was to be shown. Blank where the answer ends it.",
    "dropped_frames": "Refreshes by which the face's onset and offset came late.",
    "gap": "Seconds since the previous trial, where the session was paused or resumed before this one.",
    "interrupted": "1 if a crash or a pause cut the trial short, else 0.",
    "own_group": "The face group that is the observer group's own.",
    "stimuli": "The name of the face set.",
    "stimuli_hash": "A fingerprint of the face set's images.",
    "generated_faces": "1 if the faces are computer-generated, else 0.",
    "design": "A fingerprint of the protocol's counts, times and scales, and of the faces chosen.",
    "planned_trials": "The number of rows in the whole session.",
    "session_id": "The session's unique name, which its files share.",
    "kind": "real, pilot or simulated.",
}


def session_columns(protocol: Protocol) -> tuple[str, ...]:
    return OPENING + protocol.columns + ANSWER + TIMING + CLOSING
