"""`check` finds what would stop `run`, before anyone is waiting."""

import subprocess
import sys

import pytest
from PIL import Image

from facespace.protocols.display import save_booth
from support import COMMAND, edit, facespace

QUESTIONS = [{"id": f"q{number}", "text": "How so?", "labels": ["little", "much"]} for number in range(4)]


def check(study, *options):
    done = facespace("check", *options, cwd=study, check=False)
    return done.returncode, done.stdout + done.stderr


def test_a_long_consent_passes_since_it_gets_pages(study):
    agree = "I have read and understood the information above, I have had the chance to ask questions about "
    agree += "it, I am over 18, and I freely agree to take part in this study"
    consent = {"text": "Participation is voluntary throughout. " * 100, "agree": agree, "decline": "no"}
    edit(study / "protocols/recognition.yaml", consent=consent | {"declined": "Goodbye"})
    code, said = check(study, "recognition", "--screen", "1280x720")
    assert code == 0 and "Checked for a screen of 1280 x 720." in said and "All is in order." in said


def test_one_check_names_every_protocols_problem(study):
    edit(study / "protocols/typicality.yaml", questions=QUESTIONS)
    edit(study / "protocols/recognition.yaml", test_instructions="この顔を見ましたか")
    edit(study / "protocols/similarity.yaml", question="How alike are they? " * 30)
    code, said = check(study, "--screen", "1920x1080")
    assert code == 1 and "All is in order" not in said
    assert "typicality: Faces of 302 x 450 pixels" in said and "fewer than 4 questions" in said
    assert "recognition: The font DejaVu Sans cannot show" in said
    assert "similarity: 'How alike are they?" in said


def test_the_stated_screen_the_window_and_the_booths_settings_decide_what_fits(study):
    for file in (study / "stimuli").glob("*1994*/**/*.png"):
        Image.open(file).resize((604, 900), Image.Resampling.NEAREST).save(file, compress_level=1)
    code, said = check(study, "recognition", "--screen", "1366x768")
    assert code == 1 and "Faces of 604 x 900 pixels" in said and "the window has 1366 x 768" in said
    assert check(study, "recognition", "--screen", "2560x1440")[0] == 0
    assert (
        "the window has 1280 x 720" in check(study, "recognition", "--screen", "2560x1440", "--windowed")[1]
    )
    save_booth({"scale": 0.5})
    assert check(study, "recognition", "--screen", "1366x768")[0] == 0


def test_what_stops_only_a_real_session_is_found_too(study):
    consent = {"text": "Put the wording that your ethics board approved here.", "declined": "Goodbye"}
    edit(study / "protocols/similarity.yaml", consent=consent | {"agree": "yes", "decline": "no"})
    (study / "data/real").touch()  # so no folder can be made there
    code, said = check(study, "similarity", "--screen", "1280x720")
    assert code == 1 and "real cannot be written to" in said and "Write it in" in said


def test_each_missing_image_is_named_once(study):
    gone = sorted((study / "stimuli/faces-1994").glob("*.png"))[:2]
    for file in gone:
        file.unlink()
    code, said = check(study, "--screen", "1280x720")
    assert code == 1 and [said.count(file.name) for file in gone] == [1, 1]


def test_the_papers_protocols_are_checked_without_pandas(study):
    """Its import would add a third to the wait."""
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "check", "--screen", "1280x720"]
    imported = subprocess.run(command, cwd=study, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imported and "pandas" not in imported


def test_a_missing_font_is_named_once(study):
    edit(study / "study.yaml", display={"font": "No Such Font"})
    code, said = check(study, "--screen", "1280x720")
    assert code == 1 and said.count("No Such Font") == 1


@pytest.mark.parametrize("typed", ["1920", "0x0", "1920x1080x24", ""])
def test_a_screen_size_that_is_none_is_refused(study, typed):
    assert check(study, "--screen", typed) == (
        1,
        f"Error: --screen takes a size in pixels, such as 1920x1080, and not '{typed}'.",
    )


def test_this_computers_own_screen_is_found_and_run_agrees(desk, study):
    save_booth({"scale": 2})
    checked, refused = (
        desk.start_warm(*command, cwd=study).communicate()[0]
        for command in (["check", "naming"], ["run", "naming", "--group", "A"])
    )
    assert "Checked for a screen of 1280 x 720." in checked
    assert refused.startswith("Error: Faces of 600 x 800") and refused.removeprefix("Error: ") in checked
    del desk.environment["DISPLAY"]
    assert (
        "1920 x 1080, since this computer has none"
        in desk.start_warm("check", "naming", cwd=study).communicate()[0]
    )
