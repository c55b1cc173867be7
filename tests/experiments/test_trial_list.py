"""Fixed lists of trials. These are invented, and copy no published test."""

from pathlib import Path

import pandas as pd
import pytest
from support_lineups import give_list
from support_runner import Sitter, record, register, run

from facespace.analysis import analyze
from facespace.common.errors import FacespaceError
from facespace.experiments.session.prepare import Setup
from facespace.protocols.study import Study
from facespace.protocols.tasks import task_named
from support import facespace, rows_of

MEMORY = """\
Phase;Block;Face 1;Face 2;Face 3;Image;Answer;Duration;Instructions;Notes
study;learning;A-001;;;neutral;;1,5;Learn this person.;first view
study;;A-001;;;day2;;;;
;;A-002;a-001;A-003;neutral;2;;Pick the person ({keys}).;
study;review;A-001;B-001;;;;20;Look again.;
test;hard;A-001;A-004;;day2;1;4;;
test;;B-002;B-003;B-001;day2;3;;;
"""


def load(study, task):
    return Setup.load(Study.open(study), task)


def test_learning_views_and_blocks_run_as_listed_from_the_record_alone(lineup_study):
    give_list(lineup_study, "choice", MEMORY, confidence=None, retention=0)
    session, sitter = (
        register(lineup_study, "choice"),
        Sitter(lambda _, cue: "1" if cue and cue.ask else None),
    )
    (lineup_study / "list.csv").unlink()
    assert run(session, sitter) == "end"
    seen = [view.text or " ".join(f"{p.face}/{p.image}" for p in view.faces) for _, view in sitter.views]
    assert [each for each in seen if each][:-1] == [
        *("Learn this person.", "A-001/neutral", "A-001/day2"),
        *("Pick the person (1, 2, 3).", "A-002/neutral A-001/neutral A-003/neutral"),
        *("Look again.", "A-001/neutral B-001/neutral"),
        *("A-001/day2 A-004/day2", "B-002/day2 B-003/day2 B-001/day2"),
    ]
    rows = pd.read_csv(session.file(".csv"))
    assert rows.loc[rows["phase"] == "study", "duration"].tolist() == [1.5, 1, 20]
    blocks = analyze(lineup_study).tables["choice_by_block"]
    assert blocks[["block", "block_name", "alternatives", "correct"]].to_numpy().tolist() == [
        [1, "learning", 3, 0],
        [3, "hard", 2, 1],
        [3, "hard", 3, 0],
    ]
    method = " ".join(task_named("choice").method(session.header.settings, session.header.plan, "faces"))
    assert "3 trials (learning: 1; hard: 2)" in method and "for 1 s, for 1.5 s or for 20 s" in method


def test_the_list_is_design_but_its_instructions_are_not(lineup_study):
    give_list(lineup_study, "choice", MEMORY)
    record(lineup_study, "choice")
    give_list(lineup_study, "choice", MEMORY.replace("Look again", "Study them"))
    load(lineup_study, "choice").check_real()
    give_list(lineup_study, "choice", MEMORY.replace("day2;1;4", "day2;1;5"))
    with pytest.raises(FacespaceError, match=r"trial_list.5.duration was 4 and is now 5"):
        load(lineup_study, "choice").check_real()


def test_files_practice_levels_and_shuffling(lineup_study):
    files = pd.read_csv(lineup_study / "stimuli/faces-masked/manifest.csv").set_index(["face", "expression"])[
        "file"
    ]
    pairs = [(one, two) for one in ("A-001", "A-002", "B-001") for two in ("A-001", "A-002", "B-001")]
    lines = [
        f"test,{'easy' if n < 5 else 'hard'},{files[one, 'neutral']},{files[two, 'day2']},"
        f"{'Same' if one == two else 'different'},{'UP' if n % 2 else 'down'}"
        for n, (one, two) in enumerate(pairs)
    ]
    text = "\n".join(["phase,block,face1,face2,answer,way", *lines, "practice,,A-003,A-004,different,up", ""])
    settings = {"within": {"way": {"up": {}, "down": {"rotation": 180}}}, "shuffle_list": True}
    give_list(
        lineup_study, "matching", text, practice={"trials": 1, "before": "Try.", "after": "Go."}, **settings
    )
    facespace("simulate", "matching", "--n", 2, "--group", "A", cwd=lineup_study)
    orders = set()
    for rows in map(rows_of, lineup_study.glob("data/simulated/*.csv")):
        assert [row["block_name"] for row in rows] == ["", *["easy"] * 5, *["hard"] * 4]
        found = {(*row["shown_faces"].split(" | "), row["same"], row["rotation"]) for row in rows[1:]}
        assert found == {(a, b, str(int(a == b)), "0" if n % 2 else "180") for n, (a, b) in enumerate(pairs)}
        assert {row["shown_images"] for row in rows[1:]} == {"neutral | day2"}
        orders.add(tuple(row["shown_faces"] for row in rows))
    assert len(orders) == 2
    assert "a trial_list fixes" in facespace("power", "matching", cwd=lineup_study, check=False).stderr


def test_the_manuals_list_runs_from_a_workbook(lineup_study):
    page = (Path(__file__).parents[2] / "docs/choice-and-matching.md").read_text(encoding="utf-8")
    give_list(
        lineup_study, "choice", page.partition("```csv\n")[2].partition("```")[0], trial_list="list.xlsx"
    )
    pd.read_csv(lineup_study / "list.csv").to_excel(lineup_study / "list.xlsx", index=False)
    tested = [row for row in load(lineup_study, "choice").example_plan if row["phase"] == "test"]
    assert [(row["face"], row["target_place"]) for row in tested] == [("A-001", 2), ("A-002", 3)]


def test_one_image_may_hold_a_whole_lineup(lineup_study):
    give_list(lineup_study, "choice", "face_1,answer,alternatives\nA-001,3,3.0\nA-002,1,4\n", confidence=None)
    facespace("simulate", "choice", "--n", 1, "--group", "A", cwd=lineup_study)
    (rows,) = map(rows_of, lineup_study.glob("data/simulated/*.csv"))
    assert [(row["alternatives"], row["target_place"]) for row in rows] == [("3", "3"), ("4", "1")]
    assert all(row["correct"] == str(int(row["response"] == row["target_place"])) for row in rows)


@pytest.mark.parametrize(
    ("task", "text", "message"),
    [
        ("choice", "face,answer\nA-001,1", "no column face_1"),
        ("choice", "face_1,face_2,answer\nA-001,A-0O2,1", "row 2: 'A-0O2' is neither.*Did you mean 'A-002'"),
        ("choice", "face_1,face_2,answer\nA-001,A-002,3", "row 2: answer '3' is not the target's place"),
        ("choice", "face_1,face_2,answer\nA-001,A-002,1\nA-001,A-002,", "row 3: answer is blank"),
        ("choice", "face_1,face_2,face_3,answer\nA-001,,A-002,1", "leave no gap"),
        ("choice", "face_1,face_9,answer\nA-001,A-002,1", "places run from 1 to 8"),
        ("choice", "face_1,answer\nA-001,1", "needs 2 to 8 faces"),
        ("choice", "face_1,face_2,answer,image\nA-001,A-002,1,side", "'A-001' has no photograph 'side'"),
        ("choice", "face_1,face_2,answer,duration\nA-001,A-002,1,3000", "must be in seconds"),
        ("choice", "face_1,face_2,answer,durration\nA-001,A-002,1,3", "Call it duration"),
        ("choice", "face_1,face_2,answer,phase\nA-001,A-002,1,study", "asks nothing"),
        ("choice", "face_1,phase\nA-001,study", "no test trial"),
        ("choice", "face_1,face_2,answer,phase\nA-001,A-002,1,\nA-003,,,practice", "Practice needs both"),
        ("matching", "face_1,face_2,answer\nA-001,A-002,1", "neither same nor different"),
        ("matching", "face_1,face_2,answer\nA-001,A-001,different", "both photographs are of 'A-001'"),
    ],
)
def test_a_mistake_is_named(lineup_study, task, text, message):
    give_list(lineup_study, task, f"{text}\n")
    with pytest.raises(FacespaceError, match=message):
        load(lineup_study, task)
