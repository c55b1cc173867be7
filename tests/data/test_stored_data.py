"""What earlier releases stored keeps opening. The fixtures never change: they stand for labs' disks."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest
from support_runner import Calendar, come, record, register, run

from facespace.analysis import analyze
from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.columns import TIMING
from facespace.data.recording.design import Design
from facespace.data.recording.registry import Registry
from facespace.data.recording.session import FORMAT_VERSION, now, sessions_in
from facespace.experiments.session.prepare import Setup
from facespace.experiments.tasks import script
from facespace.protocols.study import Study
from support import edit, facespace, rows_of

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def old_study(tmp_path):
    return shutil.copytree(FIXTURES / "format-1-study", tmp_path / "study")


def test_sessions_in_format_1_still_open_whole():
    folder = FIXTURES / "format-1"
    for session in sessions_in(folder):
        header = session.header
        assert session.state == "finished" and session.trials_done == len(header.plan)
        assert script(header.settings, header.plan, header.own_group, header.face_groups)
        assert Design.recorded(header, None).settings["blank"] == header.protocol["blank"]
    data = load_batch([folder], None).dataset()
    assert {task: len(table) for task, table in data.trials.items()} == {
        "recognition": 8,
        "rating": 16,
        "similarity": 15,
        "naming": 16,
    }
    for file in folder.glob("*.csv"):
        written = pd.read_csv(file).query("phase != 'study'")
        read = data.task(written["task"].iloc[0])
        assert list(read["response"].replace("", None).dropna()) == list(written["response"].dropna())
        assert list(read["rt"]) == pytest.approx(list(written["rt"]))
    assert list(data.questionnaire["label"]) == ["none"]


def test_a_study_of_the_first_release_goes_on_as_one_sample(old_study, monkeypatch):
    stored = {file: file.read_bytes() for file in old_study.glob("data/real/*")}
    assert facespace("check", cwd=old_study).stdout.endswith("All is in order.\n")
    earlier = Registry(Study.open(old_study), "real").sessions
    for session in (session for session in earlier if session.state == "interrupted"):
        soon = session.header.started + timedelta(minutes=2)
        monkeypatch.setattr("facespace.experiments.session.runner.now", lambda soon=soon: soon)
        assert run(session, resuming=True) == "end"
    slots = {}
    for protocol, design in {session.protocol: session.header.design for session in earlier}.items():
        newcomer = record(old_study, protocol)
        slots[protocol] = newcomer.header.slot
        assert {row["design"] for row in rows_of(newcomer.file(".csv"))} == {design}
    assert slots == {"recognition": 3, "similarity": 2} | dict.fromkeys(
        ["typicality", "familiarity", "memorability", "naming"], 1
    )
    assert all(file.read_bytes().startswith(content) for file, content in stored.items())
    tables = analyze(old_study).tables
    assert list(tables["sessions"]["included"]) == [True] * 16
    assert tables["sample"].set_index(["protocol", "observer_group"])["people"].to_dict() == {
        **{(name, "A"): 2 for name in ("typicality", "familiarity", "memorability", "naming")},
        **{("recognition", "A"): 4, ("recognition", "B"): 1, ("similarity", "A"): 3},
    }


def test_the_first_releases_plans_are_still_made_from_its_seeds(old_study):
    study = Study.open(old_study)
    for session in Registry(study, "real").sessions:
        header, setup = session.header, Setup.load(study, session.protocol)
        implied = {"expression": "neutral", "rotation": 0}
        implied |= {"study_image": "neutral"} if header.protocol["task"] == "recognition" else {}
        assert setup.plan(header.slot, header.seed) == [implied | row for row in header.plan]
        assert Design.recorded(header, study.settings).changes_to(setup.design) == []


@pytest.mark.parametrize(
    ("file", "changes"),
    [("protocols/recognition.yaml", {"labels": [*"fedcba"]}), ("study.yaml", {"seed": 8})],
)
def test_a_changed_design_does_not_take_the_old_fingerprint(old_study, file, changes):
    (old,) = {row["design"] for row in rows_of(next(old_study.glob("data/real/001~recognition*.csv")))}
    edit(old_study / file, **changes)
    study = Study.open(old_study)
    assert Setup.load(study, "recognition").fingerprint(Registry(study, "real")) != old


def test_a_session_resumes_with_the_columns_that_it_began_with(old_study, monkeypatch):
    monkeypatch.setattr("facespace.data.columns.TIMING", (*TIMING, "added_later"))
    session = Registry(Study.open(old_study), "real").find("010", "similarity")
    before = list(rows_of(session.file(".csv"))[0])
    assert run(session, resuming=True) == "end"
    assert [list(row) for row in rows_of(session.file(".csv"))] == [before] * 15
    assert "added_later" in rows_of(record(old_study, "similarity").file(".csv"))[0]


def test_sessions_and_ledgers_in_format_2_still_open_whole(old_study):
    """They were added to the study of format 1, after its response_gap had been changed and amended."""
    shutil.copytree(FIXTURES / "format-2", old_study / "data/real", dirs_exist_ok=True)
    edit(old_study / "protocols/recognition.yaml", response_gap=0.15)
    assert run(Registry(Study.open(old_study), "real").find("016", "similarity"), resuming=True) == "end"
    Setup.load(Study.open(old_study), "recognition").check_real()
    samples = {sample.name: len(sample.included) for sample in load_batch([], Study.open(old_study)).samples}
    assert (samples["recognition"], samples["similarity"]) == (4, 2)
    with pytest.raises(FacespaceError, match="has withdrawn"):
        register(old_study, "naming", "012")


def test_a_study_in_format_3_opens_whole_and_its_visits_go_on(tmp_path, monkeypatch):
    """It has a factor, a site, and a test on a second day, for which one person is still waiting."""
    root = shutil.copytree(FIXTURES / "format-3", tmp_path / "study")
    shutil.copytree(FIXTURES / "format-1-study/stimuli", root / "stimuli")
    done, waiting = Registry(Study.open(root), "real").sessions
    assert (done.state, waiting.state) == ("finished", "waiting")
    Calendar(monkeypatch).hours = 24 + (waiting.header.started - now()) / timedelta(hours=1)
    come(root, "day2", "perth-002", None, confirm=pytest.fail)
    newcomer = come(root, "day1").last.session
    assert (newcomer.participant, newcomer.header.slot) == ("perth-003", 1)
    assert newcomer.header.design == done.header.design
    batch = load_batch([], Study.open(root))
    assert [(s.site, s.own_group, s.flags) for s in batch.included] == [
        ("perth", "A", []),
        ("perth", "A + B", []),
    ]
    assert [status.delay / 3600 for status in batch.included] == pytest.approx([24, 24], abs=0.1)
    assert batch.dataset().factors_of("recognition") == {"orientation": ("inverted", "upright")}
    written = pd.read_csv(done.file(".csv")).query("phase == 'test'")
    read = batch.dataset().task("recognition").query("participant == 'perth-001'")
    assert (
        read[["orientation", "response"]].values.tolist()
        == written[["orientation", "response"]].values.tolist()
    )


def test_a_later_format_is_refused(study):
    session = register(study, "recognition", "1")
    header = json.loads(session.file(".json").read_bytes())
    session.file(".json").write_text(json.dumps(header | {"format_version": FORMAT_VERSION + 1}))
    done = facespace("run", "recognition", "--participant", "1", "--resume", cwd=study, check=False)
    assert "comes from a later facespace" in done.stderr
