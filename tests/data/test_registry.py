"""IDs, slots, corrections and withdrawals, in one booth and in several."""

import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support_runner import Crash, Sitter, crash_at, record, register, run, small_study

from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.identifiers import valid_id
from facespace.data.recording.registry import Registry, recover_backups
from facespace.data.recording.session import Session
from facespace.experiments.session.overview import study_overview
from facespace.protocols.study import Study
from support import facespace, rows_of, why

BOOTH = """
import contextlib, sys, pathlib
from facespace.data.recording import registry
from facespace.experiments.session.prepare import Setup
from facespace.protocols.study import Study
registry.sessions_in = lambda *_: []  # as on a share whose listings are stale
study = Study.open(pathlib.Path(sys.argv[1]))
setup = Setup.load(study, "recognition")
print(flush=True); input()
for _ in range(10):
    with registry.Registry.editing(study, "real") as listed, contextlib.ExitStack() as held:
        listed.add(setup.header(listed, None, "A", {}), held)
"""


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path / "my study")


def test_eight_booths_at_once_get_different_ids_and_a_balanced_design(study):
    options = {
        "cwd": Path(__file__).parents[1] / "helpers",
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
    }
    booths = [subprocess.Popen([sys.executable, "-c", BOOTH, study], **options) for _ in range(8)]
    for booth in booths:
        booth.stdout.readline()
    for booth in booths:
        booth.stdin.write(b"\n")
        booth.stdin.flush()
    for booth in booths:
        booth.communicate()
    sessions = Registry(Study.open(study), "real").sessions
    assert len({session.participant for session in sessions}) == len(sessions) == 80
    assert sorted(session.header.slot for session in sessions) == list(range(80))
    cells = Counter(
        (session.header.plan[0]["list"], session.header.plan[0]["block_order"]) for session in sessions
    )
    assert len(cells) == 12 and set(cells.values()) == {6, 7}


def test_a_vanished_study_folder_is_not_made_anew(study):
    opened = Study.open(study)
    study.rename(study.with_name("away"))
    with pytest.raises(FileNotFoundError), Registry.editing(opened, "real"):
        pass
    assert not study.exists()


def test_two_consoles_are_offered_different_ids(study):
    with Registry.editing(Study.open(study), "real") as registry:
        first, second = registry.reserve_id(), registry.reserve_id()
    assert (first[0], second[0]) == ("001", "002")


def test_slots_count_within_a_group_and_a_kind(study):
    order = [("A", "real"), ("A", "pilot"), ("B", "real"), ("A", "simulated"), ("A", "real")]
    assert [register(study, "recognition", None, *each).header.slot for each in order] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("protocol", "participant", "group", "message"),
    [
        ("recognition", "P007", "A", "already has a recognition session"),
        ("recognition", "p7", "A", "already has a recognition session"),
        ("typicality", "P007", "A", "has done recognition, which typicality excludes"),
        ("naming", "P007", "B", "on record as 'P007' in group A"),
    ],
)
def test_an_id_that_may_not_begin_is_refused_before_any_window(study, protocol, participant, group, message):
    record(study, "recognition", "P007")
    before = {file: file.read_bytes() for file in study.glob("data/real/*.*[vnl]")}
    done = facespace("run", protocol, "--participant", participant, "--group", group, cwd=study, check=False)
    assert done.returncode == 1 and message in done.stderr
    assert before == {file: file.read_bytes() for file in study.glob("data/real/*.*[vnl]")}


@pytest.mark.parametrize("typed", ["", "../x", "=1+1", "a b", "a~b", "x" * 33])
def test_ids_are_safe_as_file_names(typed):
    with pytest.raises(FacespaceError, match="will not do"):
        valid_id(typed)


def test_one_session_is_never_resumed_twice(study):
    session = register(study, "recognition", "1")
    with session.hold():
        assert Session(session.folder, session.id).state == "running"
        done = facespace("run", "recognition", "--participant", "1", "--resume", cwd=study, check=False)
    assert "is running now" in done.stderr
    assert Session(session.folder, session.id).state == "interrupted"


def test_changed_stimuli_and_a_damaged_header_stop_a_resume_and_keep_the_data(study):
    session = register(study, "recognition", "1")
    run(session, crash_at(6))
    trials, face = session.file(".csv").read_bytes(), session.header.plan[0]["face"]
    images = sorted(study.glob(f"stimuli/faces-1994/{face}*.png"))
    images[0].write_bytes(images[0].read_bytes() + b" ")
    resume = ("run", "recognition", "--participant", "1", "--resume")
    assert f"images of {face} have changed" in facespace(*resume, cwd=study, check=False).stderr
    session.file(".json").write_text('{"format_ver')
    assert "is missing or damaged" in facespace(*resume, cwd=study, check=False).stderr
    assert "damaged" in facespace("status", cwd=study).stdout
    assert session.file(".csv").read_bytes() == trials


def test_an_abandoned_slot_is_given_out_again(study):
    for participant in "123":
        register(study, "recognition", participant)
    facespace("abandon", "recognition", "--participant", "2", cwd=study)
    assert [register(study, "recognition").header.slot for _ in range(2)] == [1, 3]
    (fill,) = study_overview(Study.open(study), "real").fills
    assert fill.under_way == (1, 1, 1, 1, *[0] * 8)


def test_a_correction_reaches_the_analysis_and_leaves_the_rows_alone(study):
    session = record(study, "recognition", "71")
    trials = session.file(".csv").read_bytes()
    facespace("correct", "recognition", "--participant", "71", "--to", "017", "--group", "b", cwd=study)
    facespace("note", "recognition", "typed in haste", "--participant", "017", cwd=study)
    assert "017  recognition  B      finished  12/12" in (said := facespace("status", cwd=study).stdout)
    assert "typed in haste" in said and session.file(".csv").read_bytes() == trials
    for paths, opened in ([], Study.open(study)), ([session.file(".csv")], None):
        table = load_batch(paths, opened).dataset().task("recognition")
        assert {*zip(table["participant"], table["observer_group"], table["own_group"], strict=True)} == {
            ("017", "B", "B")
        }
    notes = " ".join(load_batch([], Study.open(study)).statuses[0].notes)
    assert "the lab added 1 note" in notes and "haste" not in notes


def test_a_group_is_corrected_in_all_of_a_persons_sessions(study):
    record(study, "recognition", "1"), record(study, "similarity", "1")
    facespace("correct", "recognition", "--participant", 1, "--group", "B", cwd=study)
    assert [session.observer_group for session in Registry(Study.open(study), "real").sessions] == ["B", "B"]


def test_withdrawal_deletes_the_data_and_results_and_keeps_strays_out(study, tmp_path):
    gone, _ = record(study, "recognition", "001"), record(study, "recognition", "002", seed=1)
    stray = shutil.copy(gone.file(".csv"), tmp_path / "stray.csv")
    shutil.copy(stray, study / "data" / "a renamed copy.csv")
    facespace("export", "bids", cwd=study)
    facespace("analyze", cwd=study)
    assert facespace("withdraw", "--participant", "001", cwd=study, input="n\n", check=False).returncode == 1
    assert gone.file(".csv").exists()
    facespace("withdraw", "--participant", "001", cwd=study, input="y\n")
    files = [
        file
        for folder in ("data", "results", "bids")
        for file in (study / folder).rglob("*")
        if file.is_file()
    ]
    assert [f.name for f in files if gone.id.encode() in f.read_bytes() or "sub-001" in str(f)] == [
        "withdrawn.jsonl"
    ]
    assert not (study / "results/report.html").exists()
    batch = load_batch([stray, study / "data"], Study.open(study))
    assert [(a.participant, why(a)) for a in batch.statuses if a.reason] == [("001", "withdrawn")]
    with pytest.raises(FacespaceError, match="has withdrawn"):
        register(study, "naming", "1")
    newcomer = register(study, "recognition")
    assert (newcomer.participant, newcomer.header.slot) == ("003", 0)


def test_withdrawal_names_a_file_that_holds_others_too(study):
    merged = "".join(
        record(study, "recognition", participant).file(".csv").read_text() for participant in "12"
    )
    (study / "data/all.csv").write_text(merged)
    assert (
        "all.csv: remove them by hand" in facespace("withdraw", "--participant", 1, "--yes", cwd=study).stdout
    )
    assert (study / "data/all.csv").read_text() == merged


@pytest.mark.parametrize("returns", [True, False])
def test_when_the_folder_vanishes_the_participant_carries_on(study, spool, returns):
    session, away = register(study, "similarity"), study.with_name("away")

    def act(sitter, cue):
        if cue and cue.row == 3:
            study.rename(away)
        if cue and cue.row == 9 and returns:
            away.rename(study)

    sitter = Sitter(act)
    assert run(session, sitter) == "end"
    if not returns:
        assert not study.exists() and len(rows_of(next(spool.rglob("*.csv")))) == 15
        away.rename(study)
        recover_backups(Study.open(study))
    assert [row["key"] for row in rows_of(session.file(".csv"))] == list(sitter.sent.values())
    assert Session(session.folder, session.id).state == "finished"
    assert not list(spool.rglob("*.*"))


def test_local_rows_of_a_session_resumed_elsewhere_are_kept_beside_it(study, monkeypatch, tmp_path):
    session, away = register(study, "similarity"), study.with_name("away")

    def act(sitter, cue):
        if cue and cue.row == 3:
            study.rename(away)
        if cue and cue.row == 9:
            raise Crash

    run(session, Sitter(act))
    away.rename(study)
    with monkeypatch.context() as other_booth:
        other_booth.setenv("FACESPACE_SPOOL", str(tmp_path / "other"))
        run(session, resuming=True)
    batch = load_batch([], Study.open(study))
    assert sorted((status.rows, why(status)) for status in batch.statuses) == [
        (9, "clash"),
        (15, "clash"),
    ]


def test_a_session_is_found_by_its_protocol(study):
    sessions = {name: register(study, name, "1").id for name in ("recognition", "naming")}
    register(study, "similarity", "2")
    registry = Registry(Study.open(study), "real")
    assert {name: registry.find("1", name).id for name in sessions} == sessions
    with pytest.raises(FacespaceError, match=r"no real similarity session. Those who have: 2\."):
        registry.find("1", "similarity")
