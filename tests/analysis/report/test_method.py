"""The Method text, of a study that was run and of one that is planned, and its Word file."""

import json
import math
from itertools import dropwhile
from types import SimpleNamespace
from typing import get_args

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support_runner import Sitter, crash_at, record, register, run

from facespace.analysis.report.blocks import Section, Table, Text
from facespace.analysis.report.paper.materials import visual_angle
from facespace.analysis.report.paper.method import method_section
from facespace.analysis.report.paper.people import exclusion_rules, head_count
from facespace.analysis.report.paper.text import styled
from facespace.analysis.report.paper.word import word_file
from facespace.analysis.screening.load import load_batch
from facespace.data.recording.registry import add_event
from facespace.data.results_folder import remove_outputs
from facespace.experiments.display.storyboard import storyboard
from facespace.experiments.session.prepare import Setup
from facespace.protocols.display import Display
from facespace.protocols.study import Check, QualityRules, Study
from support import edit, facespace


def method(study):
    """Each heading's text."""
    texts, lead = {}, ""
    for block in method_section(load_batch([], Study.open(study)), []).blocks:
        texts[lead] = f"{texts.get(lead := block.lead or lead, '')} {block.text}"
    return texts


PROCEDURES = {
    "recognition": (
        {"study_duration": 1.25, "study_blank": 0.75, "retention": 7, "duration": 2.5, "blank": 1.75},
        "studied 4 computer-generated faces of groups A and B in random order,",
        "for 1.25 s each with 0.75 s between.",
        "“Did you see this face in the first part?”, and the answer “certain old”,",
        "Faces to be judged were shown for 2.5 s, with 1.75 s between",
    ),
    "memorability": (
        {"pace": "self", "duration": 9, "blank": 0.5},
        "8 computer-generated faces of groups A and B",
        "“very hard”",
        "shown until the answer, for at most 9 s, with 0.5 s between",
    ),
    "similarity": ({}, "15 pairs of", "relatively dissimilar"),
    "naming": (
        {"training_2": {"cycles": 2, "instructions": "Again."}, "test": {"cycles": 3, "instructions": "Go."}},
        "names for 4 computer-generated faces of groups A and B from smiling photographs",
        "(4, 8, 4 trials), and then named the neutral photographs in 12 trials",
    ),
}


@pytest.mark.parametrize("protocol", PROCEDURES)
def test_the_procedure_is_the_one_that_was_run(study, protocol):
    changes, *sentences = PROCEDURES[protocol]
    edit(study / "protocols" / f"{protocol}.yaml", **changes)
    record(study, protocol)
    edit(study / "protocols" / f"{protocol}.yaml", blank=60)  # the record holds, and not today's file
    text = method(study)["Procedure"]
    assert "had 1 participant of observer group A" in text
    assert [sentence for sentence in sentences if sentence not in text] == []


def test_participants_stimuli_and_apparatus_come_from_the_records(study):
    sessions = [record(study, "recognition") for _ in range(4)]
    run(register(study, "recognition"), crash_at(5))
    edit(study / "study.yaml", exclusions=[{"participant": sessions[3].participant, "reason": "fire alarm"}])
    unasked = method(study)
    assert "[To add: the participants' age and sex" in unasked["Participants"]
    assert unasked["Apparatus"].strip().startswith("[To add:")

    booth = {
        "size": [1920, 1080],
        "face_size": [302, 450],
        "refresh_hz": 59.95,
        "distance_cm": 57,
        "width_cm": 48,
    }
    for session, age, sex in zip(sessions, (20, 22, 27, 80), ("female", "female", "", "male"), strict=True):
        add_event(session, "answer", item="age", response=age, label=str(age))
        add_event(
            session, "answer", item="sex", response=1 if sex else None, label=sex or "prefer not to say"
        )
        header = json.loads(session.file(".json").read_text(encoding="utf-8"))
        session.file(".json").write_text(json.dumps(header | {"display": booth}), encoding="utf-8")
    rows = pd.read_csv(file := sessions[0].file(".csv"), dtype=str, keep_default_na=False)
    rows.loc[0, ["duration", "dropped_frames"]] = "2.036", "2"
    rows.to_csv(file, index=False)
    told = method(study)
    # The ages' squares about 23 are 9 + 1 + 16, and the root of 26 / 2 is 3.6.
    assert (
        "age was 20 to 27 years (M = 23.0, SD = 3.6); sex was “female” for 2, and not given by 1."
        in (told["Participants"])
    )
    assert "left out (unfinished)" in told["Participants"] and "left out (fire alarm)" in told["Participants"]
    assert "4 A faces (2 female, 2 male) and 4 B faces" in told["Stimuli"] and "151 x 225" in told["Stimuli"]
    # At 57 cm a centimetre is a degree, and there are 40 pixels in each.
    assert "at 60 Hz, and images filled 302 × 450 of them, which is 7.6° × 11.3°" in told["Apparatus"]
    # One of 3 x 12 presentations was 36 ms too long.
    assert "Over 36 timed presentations" in told["Apparatus"]
    assert "M = 1.0 ms (SD = 6.0, at most 36.0)" in told["Apparatus"]
    assert "dropped in 1 of" in told["Apparatus"]


def test_a_resumed_session_and_a_screen_that_does_not_sync_are_told(study):
    session = register(study, "recognition")
    run(session, crash_at(5)), run(session, resuming=True)
    header = json.loads(session.file(".json").read_text(encoding="utf-8"))
    booth = {"size": [1920, 1080], "face_size": [302, 450], "refresh_hz": None}
    session.file(".json").write_text(json.dumps(header | {"display": booth}), encoding="utf-8")
    told = method(study)
    assert (
        "1 had been stopped and resumed" in told["Participants"] and "short 1 trial," in told["Participants"]
    )
    assert "did not sync" in told["Apparatus"] and "was dropped" not in told["Apparatus"]


def test_a_window_gives_a_visual_angle_only_if_one_was_asked_for():
    window = {
        "size": [1280, 720],
        "window": [1280, 720],
        "face_size": [300, 400],
        "distance_cm": 60,
        "width_cm": 50,
    }
    assert visual_angle(window) is None
    across, down = visual_angle(window | {"face_degrees": 8})
    assert (math.tan(math.radians(across / 2)) / math.tan(math.radians(4)), down) == pytest.approx((0.75, 8))


def test_people_are_counted_once_in_each_observer_group():
    sessions = [
        SimpleNamespace(participant=who, observer_group=group)
        for who, group in zip("1123", "AAAB", strict=True)
    ]
    assert head_count(sessions) == "3 participants (2 in observer group A and 1 in observer group B)"


def test_every_check_has_its_words():
    rules = exclusion_rules(QualityRules(exclude=get_args(Check), max_missing=0.15))
    assert len(set(rules)) == len(get_args(Check)) + 1 and "over 15% of its answers are missing" in rules


def test_italics_are_apas():
    def italic(text):
        return [run for run, style in styled(text) if style == "italic"]

    assert italic("For d′ (M = 1.5, SD = 0.6), t(41) = 4.16, p < .001, and a pd = 3.") == [*"dM", "SD", *"tp"]
    source = "Hall, P. (1988). On intervals. Journal of the Royal Statistical Society B, 50, 35–45."
    assert italic(source) == ["Journal of the Royal Statistical Society B, 50"]


def test_the_word_file_keeps_a_users_text_as_text(tmp_path):
    table = Table(pd.DataFrame({"face_group": ["<w:b/> & \x0b"], "p": [0.0004]}), "Title. A note.")
    sections = [Section("Method", [Text("Before \x01[To add: a & b.]", "Participants")])]
    (tmp_path / "a.docx").write_bytes(word_file("T\x02", [], sections, {table: "Table 1"}, {}))
    document = docx.Document(str(tmp_path / "a.docx"))
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["Faces", "p"],
        ["<w:b/> & ", "< .001"],
    ]
    marked = [run.text for each in document.paragraphs for run in each.runs if run.font.highlight_color]
    assert marked == ["[To add: a & b.]"]
    assert [each.text for each in document.paragraphs[-3:]] == ["Table 1", "Title", "Note. A note."]


def test_describe_needs_no_data_and_tells_the_procedure_that_is_later_reported(study):
    edit(study / "study.yaml", quality={"exclude": ["too_fast"], "fast_rt": 0.3})
    facespace("describe", "recognition", cwd=study)
    assert not [*(study / "data").iterdir()]
    paragraphs = [each.text for each in docx.Document(str(study / "description/description.docx")).paragraphs]
    whole = " ".join(paragraphs)
    assert "come within 0.3 s" in whole and "unfinished" not in whole and "predicted to be" in whole
    assert "Please rest." in whole and "<figure>" in (study / "description/description.html").read_text(
        "utf-8"
    )
    record(study, "recognition")
    assert paragraphs[paragraphs.index("Procedure") + 1] in method(study)["Procedure"]
    assert (
        not remove_outputs(study) and (study / "description/description.docx").exists()
    )  # as at a withdrawal
    assert "Did you mean 'naming'" in facespace("describe", "namng", cwd=study, check=False).stderr


def test_the_screens_are_those_of_a_session(study):
    levels = {"orientation": {"upright": {}, "inverted": {"rotation": 180}}}
    edit(study / "protocols/recognition.yaml", within=levels, fixation=0.25, faces_per_cell=4)
    setup, sitter = Setup.load(Study.open(study), "recognition"), Sitter()
    steps = setup.example_steps()
    board = storyboard(steps, setup.protocol.within, setup.faces, Display(scale=1))
    assert [*board] == [
        f"{phase}, {level}" for phase in ("study", "test") for level in ("inverted", "upright")
    ]
    assert [frame.words for frame in board["study, inverted"]] == ["0.25 s", "2 s", "0.5 s"]
    run(register(study, "recognition"), sitter)
    times = [time for time, _ in dropwhile(lambda shown: not shown[1].cross, sitter.views)][:4]
    assert np.diff(times) == pytest.approx([0.25, 2, 0.5], abs=0.01)

    face = next(row["face"] for row in setup.example_plan if row["orientation"] == "inverted")
    screen = np.asarray(board["study, inverted"][1].picture.convert("L"))
    down, across = np.nonzero(screen != 128)
    shown = screen[down.min() : down.max() + 1, across.min() : across.max() + 1]
    assert np.array_equal(shown, setup.faces.image(face).transpose(Image.Transpose.ROTATE_180))
