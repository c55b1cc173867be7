"""A real window that loses the focus, or is minimised."""

import shutil
import time

import pytest
from support_participant import Participant, make_quick
from support_runner import small_study

from facespace.experiments.display.layout import pause_page
from support import COMMAND, edit, wait_for


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path / "my study")


@pytest.fixture
def person(desk, study):
    if not shutil.which("openbox"):
        pytest.skip("this test needs the window manager openbox")
    make_quick(study)
    edit(study / "protocols/recognition.yaml", faces_per_cell=2)
    return Participant(desk, study, "recognition")


def reasons(person):
    return [event["reason"] for event in person.record.events if event["event"] == "pause"]


def sees_how_to_go_on(person):
    """The middle of the screen only, since the other window may cover a corner."""
    page, middle = pause_page(person.header.settings.texts, needs_click=True), (220, 200, 1280, 720)
    return person.desk.screenshot().crop(middle).tobytes() == person.picture(page).crop(middle).tobytes()


def type_elsewhere(person):
    """Keys that would answer, go on and stop. None of them may leave a trace."""
    before = person.record.events, person.record.rows
    for key in "3", "space", "4", "Escape", "q", "space":
        person.desk.key(key)
        time.sleep(0.05)
    time.sleep(0.3)
    assert (person.record.events, person.record.rows) == before and person.process.poll() is None


@pytest.mark.parametrize("managed", [True, False])
def test_keys_typed_into_another_window_answer_nothing(desk, person, managed):
    if managed:
        desk.start_window_manager()
    person.sit_down()
    person.play(stop=lambda: len(person.sent) == 2)
    row = person.next_trial()
    desk.open_other_window()
    desk.key("5")  # at once, before the session can have paused
    wait_for(lambda: sees_how_to_go_on(person))
    type_elsewhere(person)
    assert reasons(person) == ["focus_lost"]
    assert [(cut["trial"], cut["key"]) for cut in person.record.rows if cut["interrupted"] == "1"] == [
        (str(row + 1), "")
    ]
    del person.seen[row]  # it was cut short on purpose
    desk.click(640, 360)
    desk.xdotool("search", "--name", "^facespace$", "windowraise")
    person.finish()
    person.check_record(kills=1)


def test_a_minimised_study_phase_is_not_logged_as_seen(desk, study, person):
    edit(study / "protocols/recognition.yaml", study_duration=1.5)
    desk.start_window_manager()
    person.sit_down()
    row = person.next_trial()
    window = desk.xdotool("getactivewindow").strip()
    desk.xdotool("windowminimize", window)
    wait_for(lambda: "minimised" in reasons(person))
    time.sleep(1.6)
    type_elsewhere(person)
    assert [cut["interrupted"] for cut in person.record.rows[row:]] == ["1"]
    del person.seen[row]  # it was cut short on purpose
    desk.xdotool("windowactivate", window)
    wait_for(lambda: sees_how_to_go_on(person))
    person.finish()
    person.check_record(kills=1)


def test_a_window_that_opens_without_the_focus_waits_for_a_click(desk, study, person):
    refused_until_clicked = (  # as Windows refuses a program that is not in front
        "import pyglet.window.xlib as x; window = x.XlibWindow; real = window.activate\n"
        "window.activate = lambda self: self._mouse_x and real(self)\n"
        "from facespace.cli import main; main()"
    )
    desk.open_other_window()
    person.sit_down(command=[*COMMAND[:2], "-c", refused_until_clicked])
    wait_for(lambda: reasons(person) == ["focus_lost"])
    type_elsewhere(person)
    desk.click(600, 300)
    person.finish()
    person.check_record()


def test_a_keyboard_that_the_system_denies_ends_in_a_message(desk, study):
    denied = (
        "from psychtoolbox import hid; hid.get_keyboard_indices = lambda: 1 / 0\n"
        "import sys; sys.argv += 'run recognition --participant 1 --group A'.split()\n"
        "from facespace.cli import main; main()"
    )
    said = desk.start(cwd=study, command=[*COMMAND[:2], "-c", denied]).communicate()[0]
    assert "Input Monitoring" in said and "Traceback" not in said
