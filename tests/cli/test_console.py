"""The console, by clicks. Its commands run in real processes, and the sessions open real windows."""

import shutil
import time
from pathlib import Path

import pytest
from support_runner import come, crash_at, record, register, run, small_study, study_with_visits

from facespace.common.errors import FacespaceError
from facespace.data.recording.session import Session
from facespace.experiments.display.text_panels import Painter
from facespace.protocols.display import load_booth
from facespace.protocols.study import Study
from support import Record, edit, rows_of

pytest.importorskip("PyQt6.QtWidgets", reason="Qt needs the system's GL libraries", exc_type=ImportError)
from PyQt6.QtWidgets import QApplication
from support_console import Technician

from facespace.cli.console.window import Console

KEPT = []  # a process can have only one application in its life


@pytest.fixture
def sit_at(monkeypatch, tmp_path):
    for name in "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA":
        monkeypatch.setenv(name, str(tmp_path / "state"))
    KEPT.append(QApplication.instance() or QApplication(["facespace", "-platform", "offscreen"]))
    Painter()  # as in a session, before Qt has taken the system's font of the same name for later tests
    consoles = []

    def sit_at(folder):
        consoles.append(Console(folder))
        return Technician(consoles[-1], monkeypatch)

    yield sit_at
    for console in consoles:
        if process := console.job.process:
            process.kill()
            process.waitForFinished()
        console.close_study()
        console.close()


def states(user):
    user.console.pages["Sessions"].refresh()
    return [(participant, cells[2]) for participant, cells in user.rows().items()]


def enabled(user):
    return [name for name, button in user.console.pages["Sessions"].buttons.items() if button.isEnabled()]


def save(user, **fields):
    def in_dialog():
        for label, text in fields.items():
            user.fill(label.replace("_", " "), text)
        user.press("Save")

    return in_dialog


def test_from_an_empty_folder_and_the_london_photographs_to_a_report(sit_at, reference, tmp_path):
    (root := tmp_path / "our study").mkdir()
    user = sit_at(root)
    user.fill("Template", "inversion: Recognition of upright and inverted faces")
    user.press("Make the study")
    assert user.wait() == "The study is made"
    user.spare_processes()

    people = rows_of(reference / "london/london_info.csv")
    for group in "black", "white":
        men = [row["face_id"] for row in people if (row["face_eth"], row["face_gender"]) == (group, "male")]
        for file in (file for man in men[:4] for file in reference.glob(f"london/*_front/{man}_*")):
            (folder := tmp_path / "london" / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)
    shutil.copy(reference / "london/london_info.csv", tmp_path)  # it is offered, since it lies beside them
    user.choose("Photographs", tmp_path / "london")
    user.press("Prepare")
    assert user.rows()["faces-masked"] == [
        "photographs",
        "neutral, smiling",
        "black: 4 male;   white: 4 male",
    ]
    user.press("Open the review page")
    assert Path(user.opened.pop()).samefile(root / "stimuli/faces-masked/review.html")

    def choose_groups():
        for group in "A", "B", "black", "white":
            user.press(group)
        user.fill("Observers of white", "London")
        user.press("Save")

    user.go_to("Design")
    user.press("Choose groups…", choose_groups)
    assert user.rows()["recognition"][2] == "cannot run"
    user.press("Fit the counts to the faces")
    assert user.wait() == "No lower count is enough" and "black female" in user.words
    user.press("Edit…", save(user, Sexes="male"))
    photograph = {"Factor": "photograph", "Its levels": "Each person meets one level", "Level 1": "same"}
    photograph |= {"Setting 1": "Study image", "Level 2": "changed", "Study image 2": "smiling"}
    user.press("Add a factor…", save(user, **photograph))
    user.press("Fit the counts to the faces", lambda: user.press("Yes"))
    assert user.rows()["recognition"][1:3] == ["4 per cell, male", "ready"]
    user.press("Consent…", save(user, Text="You may stop: at any time."))

    user.go_to("Check")
    user.press("Check the protocols")
    assert "12 trials" in user.words
    user.press("Describe the study")
    description = Path(user.opened.pop()).read_text(encoding="utf-8")
    assert "You may stop: at any time." in description and "smiling" in description

    user.go_to("Simulate")
    plan = {
        "Test": "photograph",
        "Size of the effect": "-0.5",
        "Numbers of people": "8",
        "Numbers of faces": "4",
    }
    for label, text in (plan | {"People in each": "4"}).items():
        user.fill(label, text)
    user.press("Find the power")
    (power,) = rows_of(Path(user.opened.pop()).with_name("tables") / "power.csv")
    assert (power["test"], power["participants"], power["faces_per_cell"]) == ("photograph", "8", "4")
    user.press("Simulate")

    user.go_to("Results")
    user.press("Analyse")
    assert "London" in Path(user.opened.pop()).read_text(encoding="utf-8")
    table = rows_of(root / "results/tables/sdt_by_observer.csv")
    assert len({row["participant"] for row in table}) == 8
    assert {row["observer_group"] for row in table} == {"black", "London"}
    assert {row["face_group"] for row in table} == {"black", "white"}
    assert {(row["orientation"], row["photograph"]) for row in table} == {
        (orientation, photograph)
        for orientation in ("upright", "inverted")
        for photograph in ("same", "changed")
    }
    user.press("Export")
    assert user.wait() == "Exporting: done" and len(list(root.glob("bids/sub-*"))) == 8

    user.press("Another study")
    user.select(str(root.resolve()))
    user.go_to("Simulated")
    assert len(user.rows()) == 8


def test_long_work_shows_its_progress_and_a_cancel_leaves_the_old_faces(sit_at, study):
    def files():
        return {file: file.stat().st_mtime_ns for file in (study / "stimuli").rglob("*") if file.is_file()}

    before, user = files(), sit_at(study)
    user.console.pages["Faces"].command("Drawing", "stimuli generate", "--per-group=999")
    bar = user.console.job.bar
    user.until(lambda: 0 < bar.value() < bar.maximum())
    assert bar.isVisible() and bar.text().endswith(f"of {bar.maximum()}") and not user.console.close()
    codes = []
    user.console.job.process.finished.connect(lambda code, _: codes.append(code))
    user.press("Cancel")
    assert user.wait() == "Drawing: cancelled" and codes == [130]  # it stopped by itself, and was not killed
    assert files() == before and not list(study.glob("stimuli/.*"))


def test_a_commands_error_is_shown_as_its_message(sit_at, study):
    user = sit_at(study)
    user.go_to("Faces")
    user.fill("Photographs", str(study / "protocols"))
    user.fill("File-name pattern", "{group}/{face}")
    user.press("Prepare")
    assert user.wait() == "Preparing faces-masked: there is a problem"
    assert user.console.job.output.toPlainText().endswith("holds no JPEG, PNG, TIFF or BMP images.")


def test_a_pilot_is_started_interrupted_and_resumed(desk, sit_at, study, monkeypatch):
    monkeypatch.setenv("DISPLAY", desk.name)

    def stop_at_first_page(times):
        def pages():
            return sum(event["event"] in ("instructions", "notice") for event in files.events)

        user.until(lambda: files.exists and pages() == times)
        assert (
            not user.button("Start pilot session").isEnabled()
            and not user.console.job.cancel_button.isVisible()
        )
        desk.close_window()
        assert user.wait() == "pilot001's recognition session: interrupted"

    files, user = Record(study, "recognition", "pilot001", "pilot"), sit_at(study)
    user.go_to("Pilot")
    assert "PILOT" in user.words and not user.button("Start pilot session").isEnabled()
    user.fill("Observer group", "B")
    user.press("Start pilot session")
    stop_at_first_page(1)
    assert user.rows()["pilot001"][1:3] == ["B", "interrupted"] and "can be resumed" in user.words
    assert (
        user.field("Participant ID").text() == "pilot002" and not user.field("Observer group").currentText()
    )
    user.select("pilot001")
    user.press("Resume")
    stop_at_first_page(2)
    assert any(event["event"] == "resume" for event in files.events)


def test_buttons_suit_the_session_and_act_on_it(sit_at, tmp_path):
    study = small_study(tmp_path / "my study")
    record(study, "recognition", "001")
    time.sleep(0.01)
    unfinished = register(study, "recognition", "020")
    run(unfinished, crash_at(5))
    user = sit_at(study)
    assert states(user) == [("020", "interrupted"), ("001", "finished")] and enabled(user) == []
    user.select("001")
    assert enabled(user) == ["Add note", "Correct", "Withdraw"]

    user.select("020")
    user.press("Add note", save(user, Note="<b>late</b>"))
    user.press("Correct", save(user, Participant_ID="002", Observer_group="B"))
    assert user.rows()["002"][:2] == ["recognition", "B"] and user.rows()["002"][-1] == "<b>late</b>"
    for answer, state in ("No", "interrupted"), ("Yes", "abandoned"):
        user.press("Abandon", lambda answer=answer: user.press(answer))
        assert Session(unfinished.folder, unfinished.id).state == state
    user.press("Withdraw", lambda: user.press("Yes"))
    assert states(user) == [("002", "withdrawn"), ("001", "finished")]


def test_each_session_is_counted_in_the_cell_that_names_its_condition(sit_at, tmp_path):
    study = small_study(tmp_path / "my study")
    sessions = [record(study, "recognition", group=group) for group in "AAAB"]
    run(open_ := register(study, "recognition", group="B"), crash_at(5))
    table = sit_at(study).console.pages["Sessions"].conditions
    cells = {
        (table.horizontalHeaderItem(column).text(), table.verticalHeaderItem(row).text()): text
        for row in range(table.rowCount())
        for column in range(table.columnCount())
        if (text := table.item(row, column).text()) != "0"
    }
    assert table.rowCount() == 12 and len(cells) == 5
    for session in *sessions, open_:
        row = rows_of(session.file(".csv"))[0]
        label = f"list {row['list']}, block order {row['block_order']}"
        assert cells[row["observer_group"], label] == ("0 + 1" if session is open_ else "1")


def test_those_who_are_due_are_listed_and_an_early_visit_is_asked_about(sit_at, tmp_path, monkeypatch):
    visits = {
        "day1": {"protocols": ["memory/study"]},
        "day2": {"protocols": ["memory/test"], "after_hours": [20, 28]},
    }
    root = study_with_visits(tmp_path / "study", {"memory": ("recognition", {})}, visits=visits, site="perth")
    come(root, "day1")
    user, commands = sit_at(root), []
    user.go_to("Sessions")
    page = user.console.pages["Sessions"]
    monkeypatch.setattr(page.job, "start", lambda title, arguments, *rest: commands.append(arguments[2:]))
    assert [page.due.people.topLevelItem(0).text(n) for n in range(4)] == [
        "perth-001",
        "A",
        "day2",
        "not yet",
    ]
    page.due.people.select(0)
    user.press("Start their visit", lambda: user.press("No"))
    user.press("Start their visit", lambda: user.press("Yes"))
    user.fill("Observer group", "B")
    user.press("Start real session")
    assert commands == [
        ["--participant=perth-001", "--resume", "--yes", "--", "day2"],
        ["--participant=perth-002", "--group=B", "--", "day1"],
    ]
    user.press("Give up on them", lambda: user.press("Yes"))
    assert page.due.people.topLevelItemCount() == 0


def test_a_faulty_protocol_or_a_used_id_cannot_be_started(sit_at, tmp_path):
    study = small_study(tmp_path / "my study")
    user = sit_at(study)
    record(study, "recognition", "001")
    user.fill("Observer group", "A")
    with pytest.raises(FacespaceError, match="already has"):
        user.press("Start real session")
    edit(study / "protocols/naming.yaml", set_sise=3)
    user.fill("Protocol", "naming")
    assert not user.button("Start real session").isEnabled() and "Did you mean 'set_size'" in user.words


def test_a_change_in_mid_study_needs_an_amendment_and_a_new_name_for_a_group_does_not(sit_at, tmp_path):
    study = small_study(tmp_path / "my study")
    record(study, "recognition", "001")
    user = sit_at(study)
    user.go_to("Design")
    user.press("Rename a group…", save(user, Group="A", New_name="Asian"))
    user.go_to("Sessions")
    user.fill("Observer group", "Asian")
    assert user.button("Start real session").isEnabled() and user.rows()["001"][1] == "Asian"

    user.go_to("Design")
    user.select("recognition")
    user.press("Edit…", save(user, Study_duration="4"))
    user.go_to("Sessions")
    assert not user.button("Start real session").isEnabled() and "study_duration" in user.words
    user.press("Amend…", save(user, Reason_for_the_change="too hard"))
    assert user.button("Start real session").isEnabled()


def test_a_form_keeps_what_was_typed_until_it_will_do(sit_at, study):
    def in_dialog():
        for label, text in {"Screen": "1", "Window": "1024 x 768", "Width cm": "wide"}.items():
            user.fill(label, text)
        user.press("Save")
        assert "'wide' is not a number" in user.words and load_booth() == {}
        save(user, Width_cm="52.5")()

    shared, user = (study / "study.yaml").read_bytes(), sit_at(study)
    user.go_to("Check")
    user.press("Change…", in_dialog)
    assert load_booth() == {"screen": 1, "window": (1024, 768), "width_cm": 52.5}
    assert (study / "study.yaml").read_bytes() == shared


def test_saving_a_form_that_was_not_changed_changes_nothing(sit_at, tmp_path):
    study = small_study(tmp_path / "my study")
    files = Study.open(study).protocol_files
    before, user = [file.read_bytes() for file in files.values()], sit_at(study)
    user.go_to("Design")
    for name in files:
        user.select(name)
        user.press("Edit…", save(user))
    assert [file.read_bytes() for file in files.values()] == before


def test_a_factor_is_changed_and_removed_and_keeps_what_its_form_cannot_show(sit_at, tmp_path):
    def change():
        user.press("Add a level")
        user.press("Add a setting")
        for label, text in {"Setting 3": "Retention", "Level 3": "slow", "Retention 3": "soon"}.items():
            user.fill(label, text)
        user.press("Save")
        assert "'soon' is not a number" in user.words
        user.click(user.field("Remove level 2"))
        save(user, Retention_2="30", Factor="pacing")()

    study = small_study(tmp_path / "my study")
    practice = {"trials": 2, "before": "a", "after": "b"}
    levels = {"plain": {}, "helped": {"practice": practice, "pace": "self"}}
    edit(file := study / "protocols/recognition.yaml", between={"help": levels})
    before, user = file.read_bytes(), sit_at(study)
    user.go_to("Design")
    user.select("recognition")
    user.press("Change the factor…", save(user))
    assert file.read_bytes() == before
    user.press("Change the factor…", change)
    between = Study.open(study).protocol("recognition").model_dump()["between"]
    assert between == {"pacing": {"helped": levels["helped"], "slow": {"retention": 30}}}
    user.press("Remove the factor", lambda: user.press("Yes"))
    assert Study.open(study).protocol("recognition").factors == {} and "pacing" not in user.rows()


def test_a_broken_study_is_named_and_another_can_be_chosen(sit_at, study):
    edit(study / "study.yaml", seed="many")
    user = sit_at(study)
    assert "cannot be opened" in user.words and "seed" in user.words and user.button("Open another folder…")
