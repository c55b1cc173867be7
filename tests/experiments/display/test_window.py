"""Sessions in a real PsychoPy window under Xvfb, answered by real key and mouse events."""

import time
from statistics import NormalDist

import numpy as np
import pytest
from PIL import Image
from support_participant import Participant, make_quick
from support_runner import small_study

from facespace.experiments.steps import View
from support import COMMAND, Record, edit, facespace, rows_of, wait_for


@pytest.fixture
def study(tmp_path):
    make_quick(study := small_study(tmp_path / "my study"))
    return study


def seat(desk, study, protocol, **changes):
    edit(study / "protocols" / f"{protocol}.yaml", **changes)
    person = Participant(desk, study, protocol)
    person.sit_down()
    return person


def test_london_photographs_from_keys_to_d_prime_across_a_kill(desk, study, reference):
    london = reference / "london"
    edit(study / "study.yaml", face_groups=["white", "black"], observer_groups={"A": "white"})
    table = ["--table", london / "london_info.csv"]
    facespace("stimuli", "prepare", london / "neutral_front", *table, "--name", "london", cwd=study)
    person = seat(desk, study, "recognition", stimuli="london", sexes=[], faces_per_cell=8)
    person.play(stop=lambda: len(person.sent) == 5)
    person.next_trial()
    person.process.kill()
    person.process.wait()
    person.sit_down(COMMAND)
    person.finish()
    person.check_record(kills=1)
    assert [row["trial"] for row in person.record.rows if row["interrupted"] == "1"] == ["14"]

    facespace("analyze", cwd=study)
    table = {row["face_group"]: row for row in rows_of(study / "results/tables/sdt_by_observer.csv")}
    for group in "white", "black":

        def z(studied, group=group):
            plan = person.header.plan
            said = [
                int(k) <= 3
                for n, k in person.sent.items()
                if (plan[n]["face_group"], plan[n]["studied"]) == (group, studied)
            ]
            return NormalDist().inv_cdf((sum(said) + 0.5) / (len(said) + 1))

        assert float(table[group]["d_prime"]) == pytest.approx(z(1) - z(0), abs=1e-9)
        assert table[group]["participant"] == "007"


@pytest.mark.parametrize("protocol", ["memorability", "similarity", "naming"])
def test_each_task_killed_and_resumed_holds_what_was_sent(desk, study, protocol):
    """test_templates.py does so for recognition, and test_lineup_window.py for choice and matching."""
    person = seat(desk, study, protocol)
    answers = person.rng.randint(2, 5)
    person.play_and_kill(stop=lambda: len(person.sent) >= answers)
    edit(study / "protocols" / f"{protocol}.yaml", blank=500)  # the saved protocol holds
    person.sit_down()
    assert "is finished" in person.finish()
    person.check_record(kills=1)


def test_taps_held_keys_the_number_pad_and_silence(desk, study):
    person = seat(desk, study, "recognition", pace="fixed", duration=1.2, blank=0.5, faces_per_cell=2)
    while person.next_trial() < 4:
        pass
    ((face, left, top),) = person.layout.scene(person.view(4)).faces
    shown = np.asarray(desk.screenshot().crop((left, top, left + 151, top + 225)))
    assert (shown == np.asarray(Image.open(person.faces.path(face.face)))[..., None]).all()
    desk.key("2")
    desk.key("5")  # the first answer stands
    assert person.next_trial() == 5
    desk.xdotool("keydown", "3")  # and held, repeating, all through the next trial
    assert person.next_trial() == 6
    assert person.next_trial() == 7
    desk.xdotool("keyup", "3")
    desk.key("KP_Left")  # the 4 of the number pad, with NumLock off
    assert person.next_trial() == 8
    desk.key("9")
    desk.key("KP_6")
    assert person.next_trial() == 9
    desk.key("Escape")
    wait_for(lambda: person.sees(View(person.header.settings.texts.paused)))
    time.sleep(0.1)
    desk.key("q")
    assert "can be resumed" in person.process.communicate()[0]
    rows = person.record.rows[4:]
    assert [row["response"] for row in rows] == ["2", "3", "", "4", "6", ""]
    assert [row["interrupted"] for row in rows] == [*"000001"]
    assert rows[2]["rt"] == ""


def test_sixty_instant_clicks_are_caught_and_a_held_button_answers_once(desk, study):
    test = {"cycles": 14, "instructions": "Name them."}
    person = seat(desk, study, "naming", test=test)
    person.play(stop=lambda: len(person.sent) == 60)
    row = person.next_trial()
    view = person.view(row)
    name = person.sent[row] = view.asks[0].options[0].key
    desk.click(*person.centre(view, f"initial:{name[0]}"))
    wait_for(lambda: person.sees(view._replace(initial=name[0])))
    desk.xdotool("mousemove", *person.centre(view, name), "mousedown", 1)
    assert person.next_trial() == row + 1
    time.sleep(0.4)
    desk.xdotool("mouseup", 1)
    time.sleep(0.2)
    assert len(person.record.rows) == row + 1
    person.answer(row + 1)
    person.finish()
    person.check_record()


def test_a_closed_window_and_a_full_disk_keep_the_data(desk, study):
    import resource

    person = seat(desk, study, "similarity")
    person.play(stop=lambda: len(person.sent) == 3)
    row = person.next_trial()
    desk.close_window()
    assert "The window was closed" in person.process.communicate()[0]
    assert len(person.record.rows) == row
    del person.seen[row]  # an untimed trial that was left in good order is shown again

    person.sit_down()
    person.play(stop=lambda: len(person.sent) == 11)
    row = person.next_trial()
    room = person.record.file(".csv").stat().st_size + 40  # for part of one more row
    resource.prlimit(person.process.pid, resource.RLIMIT_FSIZE, (room, room))
    person.answer(row)
    said = person.process.communicate()[0]
    assert "nothing can be written" in said and "--resume" in said and "Traceback" not in said
    assert not person.record.file(".csv").read_bytes().endswith(b"\n")

    person.sit_down()
    person.finish()
    person.check_record(kills=1)


def test_the_participant_carries_on_while_the_study_folder_is_gone(desk, study, spool):
    person = seat(desk, study, "similarity")
    person.next_trial()
    pictures = [person.picture(person.view(row)).tobytes() for row in range(15)]
    away = study.rename(study.with_name("away"))
    for row, picture in enumerate(pictures):
        wait_for(lambda picture=picture: desk.screenshot().tobytes() == picture)
        time.sleep(0.06)
        person.answer(row)
    while person.process.poll() is None:
        desk.key("space")
    assert "could not be reached" in person.process.communicate()[0]
    away.rename(study)
    assert "finished" in facespace("status", cwd=study).stdout
    person.check_record()


def test_a_destroyed_window_ends_in_a_message(desk, study):
    person = seat(desk, study, "naming")
    person.next_trial()
    desk.xdotool("search", "--name", "^facespace$", "windowclose")
    said = person.process.communicate(timeout=60)[0]
    assert said.startswith("The window was closed") and "Traceback" not in said


def test_a_keyboard_that_delivers_nothing_is_found_out_before_the_first_trial(desk, study):
    deaf = (
        "from psychopy.hardware.keyboard import Keyboard; Keyboard.getKeys = lambda *_, **__: []\n"
        "import sys; sys.argv += 'run recognition --participant 1 --group A'.split()\n"
        "from facespace.cli import main; main()"
    )
    process, files = (
        desk.start(cwd=study, command=[*COMMAND[:2], "-c", deaf]),
        Record(study, "recognition", "1"),
    )
    wait_for(lambda: files.events)
    while process.poll() is None:
        desk.key("space")
        time.sleep(0.2)
    assert "Keys reach the window but not PsychoPy's keyboard" in process.communicate()[0]
    assert not files.rows


def test_the_tour_takes_keys_in_each_of_its_windows(desk, tmp_path):
    process, study = desk.start("demo", "--try", cwd=tmp_path), tmp_path / "demo-try"
    for number, protocol in enumerate(["recognition", "memorability", "similarity", "naming"], start=1):
        files = Record(study, protocol, f"pilot{number:03}", "pilot")
        for key, event in ("Escape", "pause"), ("q", "quit"):
            wait_for(lambda f=files, k=key, e=event: f.events and (f.events[-1]["event"] == e or desk.key(k)))
    assert "To try any task again" in process.communicate()[0] and process.returncode == 0


def test_faces_too_large_are_refused_before_the_session_begins(desk, study):
    edit(study / "study.yaml", display={"scale": 2})
    process = desk.start_warm("run", "naming", "--participant", "1", "--group", "A", cwd=study)
    assert "Faces of 600 x 800 pixels" in process.communicate()[0]
    assert not Record(study, "naming", "1").exists


def test_a_responder_can_be_watched_and_the_photodiode_patch_follows_the_faces(desk, study):
    edit(study / "study.yaml", display={"photodiode": True})
    edit(study / "protocols/similarity.yaml", faces_per_group=1, averages=False, blank=0.5)
    process = desk.start_warm("simulate", "similarity", "--window", cwd=study)
    patch = set()
    while process.poll() is None:
        picture = desk.screenshot()
        patch.add((picture.getpixel((20, 20)), picture.getpixel((470, 300)) != picture.getpixel((100, 20))))
        time.sleep(0.05)
    assert process.returncode == 0, process.communicate()[0]
    assert ((255, 255, 255), True) in patch and ((255, 255, 255), False) not in patch
    (row,) = Record(study, "similarity", "sim001", "simulated").rows
    assert row["kind"] == "simulated" and 1 <= int(row["response"]) <= 7


def test_the_display_check_reports_keys_and_clicks(desk, tmp_path):
    process = desk.start_warm("check", "--display", cwd=tmp_path)
    while process.poll() is None:
        desk.key("space")
        desk.click(100, 100)
        time.sleep(0.5)
    said = process.communicate()[0]
    assert "Keyboard   works" in said and "Mouse      works" in said
    assert "will not do as it is: the screen does not sync" in said and process.returncode == 1  # as Xvfb
