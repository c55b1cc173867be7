"""A spreadsheet, a moved folder, a stale listing or a locked file loses nothing."""

import re
import shutil
import time
from pathlib import Path

import pytest
from filelock import BaseFileLock
from support_runner import at_rows, crash, lock_file, merge, record, register, resave, run, sit, small_study

from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.recording.session import Session
from facespace.data.results_folder import replace_output
from facespace.experiments.session.start import begin
from facespace.protocols.study import Study
from support import edit, facespace, rows_of, why

QUESTIONNAIRE = [{"id": "contact", "text": "?", "labels": ["none", "some"]}]
SAVED_AS = [(",", "utf-8"), (",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]


def only(study, suffix=".csv"):
    (header,) = study.glob("data/real/*.json")
    return header.with_suffix(suffix)


def assert_whole(study, spool, *sitters):
    """The session is analysed once, with every answer and its questionnaire, and no backup is left."""
    batch = load_batch([], Study.open(study))
    assert {why(status) for status in batch.statuses} <= {"", "copy"} and len(batch.included) == 1
    assert [status.file for status in batch.included] == [only(study)]
    sent = {row: key for sitter in sitters for row, key in sitter.sent.items()}
    rows = rows_of(only(study))
    assert {n: row["key"] for n, row in enumerate(rows) if row["key"]} == sent and len(rows) == 15
    assert {row["participant"] for row in rows} == {"007"} and len(batch.dataset().questionnaire) == 1
    assert "finished" in facespace("status", cwd=study).stdout and not list(spool.rglob("*~*"))


@pytest.fixture
def study(tmp_path):
    study = small_study(tmp_path / "my study")
    edit(study / "protocols/similarity.yaml", questionnaire=QUESTIONNAIRE)
    return study


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_running_session_is_saved_by_a_spreadsheet(study, spool, form):
    sitter = at_rows({5: lambda: (time.sleep(0.1), resave(only(study), *form))})
    assert sit(study, "similarity", "007", sitter=sitter).kept_locally is None
    assert_whole(study, spool, sitter)


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_stopped_session_is_saved_by_a_spreadsheet_and_resumed(study, spool, form):
    first, second = at_rows({5: crash}), at_rows({})
    sit(study, "similarity", "007", sitter=first)
    facespace("status", cwd=study)
    written = only(study).read_bytes()
    resave(only(study), *form)
    sit(study, "similarity", "007", sitter=second, resuming=True)
    assert only(study).read_bytes().startswith(written)
    assert_whole(study, spool, first, second)


def test_a_session_that_the_first_release_resumed_after_a_spreadsheet_is_one_session(study):
    file = record(study, "similarity", "007").file(".csv")
    file.write_text(re.sub(r"(?m)^007,", "7,", file.read_text(), count=6))
    (status,) = load_batch([], Study.open(study)).statuses
    assert (status.participant, status.rows, status.reason) == ("007", 15, "")


@pytest.mark.parametrize(
    "change",
    [lambda lines: lines[:2] + lines[3:], lambda lines: [*lines[:3], lines[3].replace("-m0", "-x0")]],
)
def test_rows_are_not_added_to_a_file_whose_trials_were_edited(study, change):
    session = register(study, "similarity")
    run(session, at_rows({5: crash}))
    session.file(".csv").write_text(
        edited := "".join(change(session.file(".csv").read_text().splitlines(True)))
    )
    with pytest.raises(FacespaceError, match=r"row \d: .* changed by another program"):
        run(session, resuming=True)
    assert session.file(".csv").read_text() == edited


def test_an_edit_of_the_same_length_is_kept_beside_the_true_rows(study, spool):
    def alter():
        time.sleep(0.1)
        only(study).write_text(only(study).read_text().replace("007,A,", "007,B,", 1))

    sitter = at_rows({9: alter})
    sit(study, "similarity", "007", sitter=sitter)
    assert {row["observer_group"] for row in rows_of(only(study))} == {"A"}
    assert len(list(study.glob("data/real/*other version*"))) == 1


@pytest.mark.parametrize("finishes", [True, False])
def test_the_study_comes_back_under_another_path(study, spool, finishes):
    moved = study.with_name("another drive")
    sitters = [at_rows({3: lambda: study.rename(moved)} | ({} if finishes else {9: crash}))]
    sit(study, "similarity", "007", sitter=sitters[0])
    if not finishes:
        sitters.append(at_rows({}))
        sit(moved, "similarity", "007", sitter=sitters[1], resuming=True)
        assert min(sitters[1].sent) == 10
    assert_whole(moved, spool, *sitters)


def test_withdrawal_reaches_the_backup_of_a_study_that_moved(study, spool):
    moved = study.with_name("another drive")
    sit(study, "similarity", "007", sitter=at_rows({3: lambda: study.rename(moved)}))
    assert list(spool.rglob("007~*"))
    facespace("withdraw", "--participant", "007", "--yes", cwd=moved)
    assert not list(spool.rglob("007~*"))


def test_a_copy_of_the_study_does_not_take_the_originals_rows(study, spool, tmp_path):
    away = study.with_name("away")
    sit(study, "similarity", "007", sitter=(sitter := at_rows({3: lambda: study.rename(away)})))
    away.rename(study)
    facespace("status", cwd=shutil.copytree(study, tmp_path / "copy"))
    assert_whole(study, spool, sitter)


def test_a_backup_stays_while_the_file_is_open_in_another_program(study, spool, monkeypatch):
    opened = Path.open

    def locked(file, mode="r", *rest, **options):
        if file.suffix == ".csv" and file.is_relative_to(study / "data") and mode[0] != "r":
            raise PermissionError(13, "Permission denied", str(file))
        return opened(file, mode, *rest, **options)

    sitter = at_rows({4: lambda: monkeypatch.setattr(Path, "open", locked)})
    assert "open in another program" in str(sit(study, "similarity", "007", sitter=sitter))
    monkeypatch.setattr(Path, "open", opened)
    assert_whole(study, spool, sitter)


def test_a_real_session_never_asks_consent_to_the_placeholder(study):
    file = study / "protocols/recognition.yaml"
    file.write_text(
        re.sub(r"(?m)^# (consent:|  text: Put|  agree|  decline)", r"\1", file.read_text("utf-8")), "utf-8"
    )
    with pytest.raises(FacespaceError, match="lacks the wording that your ethics board approved"):
        sit(study, "recognition")
    assert not list(study.glob("data/real/*.json"))
    register(study, "recognition", "1")  # as the first release would have
    with pytest.raises(FacespaceError, match="lacks the wording"):
        sit(study, "recognition", "1", resuming=True)
    assert begin(Study.open(study), "recognition", None, "A", "pilot", lambda _: at_rows({})).ending == "end"


def test_a_folder_that_denies_access_gets_its_message_at_once(study, monkeypatch):
    def denied(file, content):
        raise PermissionError(13, "Access is denied", str(file))

    monkeypatch.setattr(Path, "write_bytes", denied)
    for command in ("run", "recognition", "--group", "A"), ("withdraw", "--participant", "1", "--yes"):
        assert "cannot be written to (Access is denied)" in facespace(*command, cwd=study, check=False).stderr


def test_a_lock_that_cannot_be_released_does_not_hide_the_outcome(study, monkeypatch):
    session, release = register(study, "similarity"), BaseFileLock.release

    def gone(lock, force=False):
        release(lock, force)
        if not force:
            raise OSError(64, "The network name is no longer available")

    with monkeypatch.context() as share:
        share.setattr(BaseFileLock, "release", gone)
        with session.hold():
            pass
        assert Session(session.folder, session.id).state == "interrupted"


@pytest.mark.parametrize("locked", ["report.html", "tables/b.csv"])
def test_earlier_results_stay_whole_when_one_cannot_be_replaced(tmp_path, monkeypatch, locked):
    def contents():
        return {
            file.relative_to(tmp_path).as_posix(): file.read_bytes() for file in tmp_path.rglob("[!.]*.*")
        }

    old, new = (
        dict.fromkeys(("report.html", f"tables/{other}.csv", "tables/b.csv"), text)
        for text, other in ((b"old", "a"), (b"new", "c"))
    )
    replace_output(tmp_path, old)
    with monkeypatch.context() as excel:
        lock_file(excel, tmp_path / locked)
        with pytest.raises(FacespaceError, match="earlier results are as they were"):
            replace_output(tmp_path, new)
    assert contents() == old
    replace_output(tmp_path, new)
    assert contents() == new


@pytest.mark.parametrize("older_has_the_name", [True, False])
@pytest.mark.parametrize("finished_there", [True, False])
def test_no_trial_is_repeated_after_keeping_both_booths_files(tmp_path, older_has_the_name, finished_there):
    here = small_study(tmp_path / "here")
    sit(here, "recognition", "007", sitter=(first := at_rows({6: crash})))
    facespace("status", cwd=here)
    there = shutil.copytree(here, tmp_path / "there")
    sit(
        there,
        "recognition",
        "007",
        sitter=(second := at_rows({} if finished_there else {9: crash})),
        resuming=True,
    )
    facespace("status", cwd=there)
    source, study = (there, here) if older_has_the_name else (here, there)
    merge(source, study)
    if finished_there:
        assert re.search("finished +12/12", facespace("status", cwd=study).stdout)
        with pytest.raises(FacespaceError, match="nothing to resume"):
            sit(study, "recognition", "007", resuming=True)
    else:
        sit(study, "recognition", "007", sitter=(third := at_rows({})), resuming=True)
        assert [*first.sent, *second.sent, *third.sent] == [4, 5, 7, 8, 10, 11]
    batch = load_batch([], Study.open(study))
    assert sorted(map(why, batch.statuses)) == ["", "copy"] and batch.included[0].rows == 12
