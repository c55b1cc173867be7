"""Any pile of files gives the right numbers, and a status of each file."""

import csv
import io
import json
import shutil
from contextlib import nullcontext

import pandas as pd
import pytest
from support_forms import as_text, change, saved_forms
from support_runner import crash_at, record, register, run, small_study

from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.experiments.session.prepare import Setup
from facespace.experiments.simulation.sessions import Simulator
from facespace.protocols.study import Study
from support import edit, facespace, rows_of, why


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path / "my study")


def load(*paths, study=None, **options):
    return load_batch(paths, study and Study.open(study), **options)


def stages(batch):
    return sorted(why(status) for status in batch.statuses)


def rows_in(session):
    return list(csv.reader(io.StringIO(session.file(".csv").read_text(encoding="utf-8"))))


def test_saved_forms_give_the_clean_result_and_count_as_copies(study, tmp_path):
    edit(study / "study.yaml", observer_groups={"Zürich": "A"})
    protocols = "recognition", "familiarity", "similarity", "naming"
    sessions = {name: record(study, name, f"00{7 - n}", "Zürich") for n, name in enumerate(protocols)}
    clean = load(*(session.file(".csv") for session in sessions.values())).dataset().trials
    pile = tmp_path / "pile"
    for name, session in sessions.items():
        for form, content in saved_forms(rows_in(session)):
            (pile / form).mkdir(parents=True, exist_ok=True)
            (pile / form / f"{name}.{'xlsx' if form == 'xlsx' else 'csv'}").write_bytes(content)
    forms = list(pile.iterdir())
    for form in forms:
        tables = load(form).dataset().trials
        assert len(tables) == len(protocols), form.name
        for task, table in tables.items():
            pd.testing.assert_frame_equal(table, clean[task], obj=f"{task}, {form.name}")
    assert stages(load(pile, study / "data")) == [""] * 4 + ["copy"] * 4 * len(forms)


def test_labels_that_a_spreadsheet_changed_join_their_originals(tmp_path):
    head = "participant,task,face,face_group,studied,response\n"
    (tmp_path / "a.csv").write_text(head + "a,recognition,001,White,1,2\na,recognition,002,Black,0,5\n")
    (tmp_path / "b.csv").write_text(
        head + "b,Recognition,1,white ,TRUE,3.0\nb,Recognition,2,BLACK,FALSE,NEW\n"
    )
    table = load(tmp_path).dataset().task("recognition")
    assert list(table["face"]) == ["001", "002"] * 2 and table["face_group"].nunique() == 2
    assert list(table["said_old"]) == [1, 0, 1, 0] and list(table["studied"]) == [True, False] * 2


@pytest.mark.parametrize("cut", [1, 2, 3, 5, 40, 120])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_half_written_last_line_costs_that_line_only(study, cut, ending):
    file = record(study, "recognition").file(".csv")
    file.write_bytes(file.read_bytes()[:-cut].replace(b"\n", ending))
    (status,) = (batch := load(file)).statuses
    assert (status.rows, status.reason) == ((12, "") if cut == 1 else (11, "unfinished: 11 of 12 trials"))
    with pytest.raises(FacespaceError, match=r"left out \(unfinished") if cut > 1 else nullcontext():
        batch.require("recognition")


def test_one_bad_file_never_stops_the_batch(study):
    good, bad = record(study, "recognition", "1"), record(study, "recognition", "2")
    rows = rows_in(bad)
    rows[6][rows[0].index("response")] = "7"
    bad.file(".csv").write_text(as_text(rows))
    litter = {
        "noise.csv": bytes(range(256)) * 9,
        "empty.csv": b"",
        "x.xlsx": b"PK",
        "notes.docx": b"",
        "._1.csv": b"0",
    }
    for name, content in litter.items():
        (study / "data" / name).write_bytes(content)
    batch = load(study=study)
    reasons = {status.file.name: status.reason for status in batch.statuses}
    assert [status.file for status in batch.included] == [good.file(".csv")]
    assert reasons[bad.file(".csv").name] == "row 7: response '7' is off the scale of 1 to 6"
    assert len(reasons) == 6 and len(batch.faulty) == 4


def test_a_cut_short_copy_counts_once_and_an_edited_one_is_a_clash(study, tmp_path):
    rows = rows_in(record(study, "recognition"))
    (tmp_path / "cut.csv").write_text(as_text(rows[:8]))
    (tmp_path / "edited.csv").write_text(as_text(change(rows, "response", lambda cell: cell and "1")))
    assert [status.rows for status in load(tmp_path / "cut.csv", study).included] == [12]
    assert stages(load(tmp_path / "edited.csv", study)) == ["clash", "clash"]


def test_two_sessions_under_one_id_are_left_out_until_one_is_excluded(study, tmp_path):
    other = shutil.copytree(study, tmp_path / "other")
    record(study, "recognition", "007")
    second = record(other, "recognition", "7", seed=1)
    shutil.copy(second.file(".csv"), study / "data")
    assert stages(load(study=study)) == ["clash", "clash"]
    edit(study / "study.yaml", exclusions=[{"participant": "7", "session": second.id, "reason": "second go"}])
    assert sorted(status.reason for status in load(study=study).statuses) == ["", "second go"]


def test_of_simulated_designs_the_latest_is_analysed(study):
    facespace("simulate", "similarity", "--n", 3, cwd=study)
    edit(study / "protocols/similarity.yaml", faces_per_group=1)
    facespace("simulate", "similarity", "--n", 1, cwd=study)
    assert [status.rows for status in load(study=study).included] == [6]


def test_one_persons_questions_may_be_in_separate_files(tmp_path):
    for question in "ab":
        (tmp_path / f"{question}.csv").write_text(f"{RATINGS}\n1,rating,f,A,{question},3")
    assert list(load(tmp_path).dataset().task("rating")["question"]) == ["a", "b"]


def test_kinds_are_never_pooled(study):
    for kind in "simulated", "pilot", "real":
        record(study, "recognition", kind=kind)
        assert [status.kind for status in load(study=study).included] == [kind]
    assert [status.kind for status in load(study=study, kind="pilot").included] == ["pilot"]


def test_an_interrupted_study_face_is_not_scored_at_test(study):
    session = register(study, "recognition")
    run(session, crash_at(4))
    rows = rows_in(session)[:3]  # as if the crash had come during the third study face
    session.file(".csv").write_text(as_text(rows))
    session.file(".jsonl").write_text('{"event": "trials", "trial": 1}\n')
    run(session, resuming=True)
    cut = rows_of(session.file(".csv"))[2]
    scored = load(study=study).dataset().task("recognition")
    assert cut["interrupted"] == "1" and len(scored) == 7 and cut["face"] not in set(scored["face"])


@pytest.mark.parametrize("points", [2, 4])
def test_a_shorter_scale_must_be_stated(tmp_path, points):
    head, rows = (
        "participant,task,face_group,studied,response",
        [f"1,recognition,A,1,{n % points + 1}" for n in range(40)],
    )
    (tmp_path / "s.csv").write_text("\n".join([head, *rows]))
    assert f"answers stop at {points}" in load(tmp_path).statuses[0].reason
    (tmp_path / "s.csv").write_text("\n".join([f"{head},scale_max", *(f"{row},{points}" for row in rows)]))
    assert load(tmp_path).dataset().task("recognition")["said_old"].mean() == 0.5


def test_a_stray_row_is_reported_and_changes_nothing_else(study):
    file = record(study, "recognition", kind="pilot").file(".csv")
    file.write_text(file.read_text() + "Total,,,,78\n")
    assert [(status.kind, why(status)) for status in load(file).statuses] == [
        ("pilot", ""),
        ("real", "unreadable"),
    ]


RATINGS = "participant,task,face,face_group,question,response"


@pytest.mark.parametrize(
    ("head", "rows", "reason"),
    [
        (
            "participant,task,face,face_group,studied,response",
            ["1,recognition,f,A,1,2", "1,recognition,f,A,1,5"],
            "there twice",
        ),
        (
            RATINGS,
            [*(f"1,rating,f{n},A,q,{n % 4 + 1}" for n in range(20)), "1,rating,g,A,q,99"],
            "row 22: response '99' is far",
        ),
        (f"{RATINGS},scale_max", ["1,rating,f,A,q,9,7"], "row 2: response '9' is off the scale"),
        (
            RATINGS,
            ["1,rating,f,A,q,yes", "1,rating,g,A,q,2"],
            "row 3: response '2' is off the scale of 0 to 1",
        ),
        (
            "participant,task,face,face_group,name,response",
            ["1,naming,f,A,Al,Al", "1,naming,g,A,Al,Al"],
            "another face too",
        ),
        (
            "participant,task,face,face_group,chosen_face,correct,response",
            ["1,naming,f,A,g,1,Al"],
            "correct '1' disagrees",
        ),
    ],
)
def test_a_table_that_would_give_a_wrong_number_is_left_out(tmp_path, head, rows, reason):
    (tmp_path / "t.csv").write_text("\n".join([head, *rows]))
    (status,) = load(tmp_path).statuses
    assert reason in status.reason


def test_a_two_point_scale_is_noticed_across_short_files(tmp_path):
    for person in "123":
        rows = [f"{person},recognition,A,1,{n % 2 + 1}" for n in range(16)]
        (tmp_path / f"{person}.csv").write_text(
            "\n".join(["participant,task,face_group,studied,response", *rows])
        )
    assert stages(load(tmp_path)) == ["unreadable"] * 3


def test_faces_that_one_session_tells_apart_stay_apart(tmp_path):
    (tmp_path / "s.csv").write_text(
        "participant,task,left_face,right_face,left_group,right_group,response\np,similarity,01,1,A,A,3"
    )
    assert load(tmp_path).dataset().task("similarity").loc[0, ["left_face", "right_face"]].tolist() == [
        "01",
        "1",
    ]


@pytest.mark.parametrize("column", ["observer_group", "face_group"])
def test_a_copy_with_other_groups_is_no_copy(study, column):
    rows = rows_in(record(study, "recognition"))
    (study / "data/fixed.csv").write_text(as_text(change(rows, column, {"A": "B", "B": "A"}.get)))
    assert stages(load(study=study)) == ["clash", "clash"]


def test_excluding_a_file_excludes_its_copies(study):
    shutil.copy(record(study, "recognition").file(".csv"), study / "data/again.csv")
    edit(
        study / "study.yaml",
        exclusions=[{"participant": "1", "session": "data/again.csv", "reason": "alarm"}],
    )
    assert stages(load(study=study)) == ["copy", "manual"]


def test_a_session_without_its_csv_and_a_damaged_event_are_accounted_for(study):
    lost, kept = record(study, "recognition"), record(study, "recognition")
    for suffix in ".csv", ".json":
        lost.file(suffix).unlink()
    kept.file(".jsonl").write_text('{"event": "answer"}\n[1]\n')
    batch = load(study=study)
    assert [status.file for status in batch.faulty] == [lost.file(".jsonl")]
    assert batch.dataset().questionnaire.empty and len(batch.included) == 1


def test_a_naming_table_needs_only_the_names(tmp_path):
    (tmp_path / "n.csv").write_text(
        "participant,task,face,face_group,name,response\n1,naming,f,A,Al,Bo\n1,naming,g,B,Bo,bo\n"
    )
    table = load(tmp_path).dataset().task("naming")
    assert list(table["chosen_face"]) == ["g", "g"] and list(table["correct"]) == [0, 1]


def test_timing_faults_long_gaps_and_missing_answers_flag_and_exclude_when_asked(study):
    faults = {"duration": "2.2", "dropped_frames": "5", "gap": "1000", "response": ""}
    for column, value in faults.items():
        session = record(study, "recognition", column.replace("_", "-"))
        session.file(".csv").write_text(
            as_text(change(rows_in(session), column, lambda cell, value=value: value))
        )
    assert {status.participant: status.flags for status in load(study=study).included} == {
        "duration": ["100% of the trials had timing faults"],
        "dropped-frames": ["100% of the trials had timing faults"],
        "gap": ["taken up again after 17 min"],
        "response": ["100% of the answers are missing"],
    }
    edit(study / "study.yaml", quality={"exclude": ["timing", "long_gap"]})
    assert [status.participant for status in load(study=study).included] == ["response"]


CATCHES = {
    "random": ("chance", ["recognition", "naming"]),
    "one-key": (
        "answers were",
        ["recognition", "typicality", "familiarity", "memorability", "similarity", "naming"],
    ),
    "too-fast": (
        "came within",
        ["recognition", "typicality", "familiarity", "memorability", "similarity", "naming"],
    ),
}


@pytest.mark.parametrize("responder", ["default", *CATCHES])
def test_flags_catch_careless_responders_and_spare_ordinary_ones(full_study, tmp_path, responder):
    study = Study.open(shutil.copytree(full_study.root, tmp_path / "study"))
    words, protocols = CATCHES.get(responder, ("", list(study.protocol_files)))
    simulator = Simulator(study, responder)
    people = 20 if responder in ("default", "random") else 2  # the others are all alike
    for name in protocols:
        list(simulator.run(Setup.load(study, name), {"A": people}))
    statuses = load_batch([], study).statuses
    for name in protocols:
        flagged = sum(any(words in flag for flag in a.flags) for a in statuses if a.protocol == name) / people
        assert flagged <= 0.1 if responder == "default" else flagged >= 0.9, name


def test_in_a_hard_task_only_those_who_stand_out_are_flagged_as_at_chance(study):
    """Of 100 trials, 60 right are reliably above chance, and about 10 fewer are reliably below a peer."""

    def screened(*scores):
        rows = [
            f"{person},recognition,A,{trial % 2},{'old' if (trial < right) == trial % 2 else 'new'},{level}"
            for person, (level, right) in enumerate(scores)
            for trial in range(100)
        ]
        head = "participant,task,face_group,studied,response,condition"
        (study / "hard.csv").write_text("\n".join([head, *rows]))
        statuses = load(study / "hard.csv", study=study).statuses
        return [right for (_, right), status in zip(scores, statuses, strict=True) if status.flags], statuses

    hard = [("hard", right) for right in (50, 56, 58, 62, 62, 66, 70)]
    flagged, statuses = screened(*hard, *(("easy", right) for right in (56, 80, 80, 84, 90)))
    assert flagged == [50, 56] and statuses[7].flags and not statuses[1].flags
    assert statuses[1].notes == ["not above chance: 56% right, which is usual in a task this hard"]
    assert screened(*hard[1:5])[0] == [56, 58]  # too few to say what is usual
    assert screened(*hard[:3], *hard[:3], *hard[-1:])[0] == [50, 56, 58] * 2  # most are at chance
    edit(study / "study.yaml", quality={"exclude": ["chance"]})
    assert [why(status) for status in screened(*hard)[1]] == ["quality"] * 3 + [""] * 4


def test_answers_to_labels_that_ran_from_new_to_old_are_turned(study):
    session = record(study, "recognition")
    stored = load(study=study).dataset().task("recognition")
    header = json.loads(session.file(".json").read_text(encoding="utf-8"))
    header["protocol"]["labels"].reverse()
    session.file(".json").chmod(0o644)
    session.file(".json").write_text(json.dumps(header))
    batch = load(study=study)
    turned = batch.dataset().task("recognition")
    assert list(turned["response"]) == list(7 - stored["response"])
    assert list(turned["said_old"]) == list(stored["response"] > 3)
    assert "labels that go from new to old" in batch.cautions[0]


def test_face_groups_that_differ_in_sex_get_a_caution(study):
    faces = pd.read_csv(study / "stimuli/faces-1994/manifest.csv").groupby(["group", "sex"]).head(2)

    def cautions(shown):
        table = shown.assign(participant=1, task="rating", question="q", response=1)
        table.rename(columns={"group": "face_group"}).to_csv(study / "own.csv", index=False)
        return load(study / "own.csv", study=study).cautions

    assert not cautions(faces)
    assert (
        "the women are 0 of 2 in A, 2 of 4 in B" in cautions(faces.query("group == 'B' or sex == 'male'"))[0]
    )
