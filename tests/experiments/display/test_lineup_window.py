"""Choice and matching in a real window, in colour."""

import numpy as np
import pytest
from PIL import Image
from support_lineups import NO_FACTORS, change
from support_participant import Participant

QUICK = {"blank": 0.05, "fixation": 0, "study_duration": 0.3, "study_blank": 0.05, "faces_per_cell": 4}


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("choice", {"answer_by": "clicks", "alternatives": 4, "retention": 0}),
        ("matching", {"shown": "in_turn", "sexes": ["male"], "faces_per_cell": 2} | NO_FACTORS),
    ],
)
def test_a_killed_session_holds_what_was_sent_and_colour_is_shown_as_saved(
    desk, lineup_study, task, settings
):
    change(lineup_study, task, **QUICK | settings)
    person = Participant(desk, lineup_study, task)
    person.sit_down()
    person.play(stop=lambda: len(person.sent) == 1)
    row, screen = person.next_trial(), desk.screenshot()
    for (face, label, _), left, top in person.layout.scene(person.view(row)).faces:
        saved = np.asarray(Image.open(person.faces.path(face, label)))
        assert (saved[..., 0] != saved[..., 2]).mean() > 0.3
        assert (np.asarray(screen)[top : top + len(saved), left : left + saved.shape[1]] == saved).all()
    person.process.kill()
    person.process.wait()
    person.sit_down()
    assert "is finished" in person.finish()
    person.check_record(kills=1)
    assert [int(each["trial"]) for each in person.record.rows if each["interrupted"] == "1"] == [row + 1]
