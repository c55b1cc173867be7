"""People's visits, through the checks, the runner and the record that `facespace run` uses."""

import shutil

import pandas as pd
import pytest
from support_runner import Calendar, Crash, Sitter, come, crash, crash_at, merge, sit, study_with_visits

from facespace.analysis.people.visits import visit_sentences
from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.recording.registry import Registry
from facespace.experiments.session.overview import study_overview
from facespace.protocols.study import Study
from support import edit, facespace, rows_of, why

CONSENT = {"text": "Will you take part?", "agree": "yes", "decline": "no", "declined": "Goodbye."}
TOMORROW = {"after_hours": [20, 28]}


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch)


@pytest.fixture
def training(tmp_path):
    test = "recognition", {"list_pairs": 1, "consent": CONSENT, "debrief": "It was about training."}
    groups = {"between": {"feedback": {"brief": {}, "long": {"feedback_duration": 2}}}, "faces_per_group": 2}
    return study_with_visits(
        tmp_path / "study",
        {"pretest": test, "training": ("naming", groups), "posttest": test},
        visits={
            "day1": {"protocols": ["pretest", "training"], "finished": "Until tomorrow."},
            "day2": {"protocols": ["training", "posttest"]} | TOMORROW,
        },
        compare={"time": {"early": "pretest", "late": "posttest"}},
    )


@pytest.fixture
def delay(tmp_path):
    return study_with_visits(
        tmp_path / "study",
        {"recognition": ("recognition", {})},
        visits={
            "day1": {"protocols": ["recognition/study"]},
            "day2": {"protocols": ["recognition/test"]} | TOMORROW,
        },
    )


def trials(root):
    return pd.concat(pd.read_csv(file, dtype=str) for file in root.glob("data/real/*.csv"))


def due(root):
    return {
        each.participant: (each.visit, each.state) for each in study_overview(Study.open(root), "real").due
    }


def statuses(root):
    return load_batch([], Study.open(root)).statuses


def pages(sitter):
    return [view.text for _, view in sitter.views if view.text]


def refuse(question):
    raise FacespaceError(question)


def test_two_days_have_one_consent_one_level_the_same_names_and_new_faces(training, calendar):
    first, second = Sitter(), Sitter()
    assert "day2 is due from" in str(come(training, "day1", sitter=first))
    for _ in range(3):
        come(training, "day1")
    edit(training / "protocols/training.yaml", names=[*"UVWXYZ"])
    calendar.hours = 24
    assert "It was their last" in str(come(training, "day2", "1", None, second, confirm=refuse))
    for participant in "4", "3", "2":
        come(training, "day2", participant, None)

    assert pages(first)[0] == CONSENT["text"] and pages(first).count(CONSENT["text"]) == 1
    assert CONSENT["text"] not in pages(second) and "It was about training." not in pages(first)
    assert pages(first)[-1] == "Until tomorrow." and not any(
        "That is the end" in page for page in pages(first)
    )
    assert pages(second)[-2] == "It was about training." and "That is the end" in pages(second)[-1]
    rows = trials(training)
    assert rows.groupby("participant")["feedback"].agg(set).tolist() == [{"brief"}, {"long"}] * 2
    faces = rows.groupby(["participant", "protocol"])["face"].agg(frozenset).unstack()
    assert not any(before & after for before, after in zip(faces["pretest"], faces["posttest"], strict=True))
    assert faces["pretest"].tolist() == faces["posttest"].tolist()[::-1]  # each set is first for each level
    days = rows.query("protocol == 'training'").groupby(["participant", "visit"])
    names = days.apply(lambda day: set(zip(day["face"], day["name"], strict=True))).unstack()
    assert (names["day1"] == names["day2"]).all() and len({*map(frozenset, names["day1"])}) > 1
    orders = days["face"].agg(tuple).unstack()
    assert (orders["day1"] != orders["day2"]).all()

    batch = load_batch([], Study.open(training))
    assert len(batch.included) == 16 and not any(status.flags for status in batch.included)
    assert {task: dict(factors) for task, factors in batch.dataset().factors.items()} == {
        "recognition": {"feedback": ("brief", "long"), "time": ("early", "late")},
        "naming": {"feedback": ("brief", "long"), "visit": ("day1", "day2")},
    }
    assert not Registry(Study.open(training), "real").is_ambiguous("001")


def test_a_days_delay_is_one_session_that_is_neither_interrupted_nor_late(delay, calendar):
    come(delay, "day1", "7")
    assert set(trials(delay)["phase"]) == {"study"} and due(delay) == {"7": ("day2", "not yet")}
    assert "waiting" in facespace("status", cwd=delay).stdout and why(statuses(delay)[0]) == "unfinished"
    calendar.hours = 27
    assert due(delay) == {"7": ("day2", "due now")}
    assert come(delay, "day2", "7", None, confirm=refuse).ending == "end"
    rows, (status,) = trials(delay), statuses(delay)
    assert rows.groupby("visit")["phase"].agg(set).to_dict() == {"day1": {"study"}, "day2": {"test"}}
    assert set(rows["interrupted"]) == {"0"} and rows["gap"].isna().all()
    assert (status.reason, status.flags, due(delay)) == ("", [], {})
    assert status.delay == pytest.approx(27 * 3600, abs=120)


@pytest.mark.parametrize(
    ("hours", "timing", "left_out"), [(2, "early", ""), (28.5, "late", ""), (50, "late", "delay")]
)
def test_a_visit_outside_its_hours_is_confirmed_and_recorded(delay, calendar, hours, timing, left_out):
    come(delay, "day1", "7")
    calendar.hours = hours
    with pytest.raises(FacespaceError, match=f"7 is {timing} for day2") as asked:
        come(delay, "day2", "7", confirm=refuse)
    assert ("may be left out" in str(asked.value)) == bool(left_out)
    assert set(trials(delay)["phase"]) == {"study"}
    come(delay, "day2", "7", confirm=print)
    batch = load_batch([], Study.open(delay))
    assert batch.statuses[0].flags == [f"day2 was {timing}: {hours:.1f} hours after the visit before"]
    assert why(batch.statuses[0]) == left_out and f"; 1 came {timing}." in " ".join(visit_sentences(batch))
    edit(delay / "study.yaml", quality={"exclude": ["off_hours"]})
    assert why(statuses(delay)[0]) == (left_out or "quality")


def test_the_command_does_not_run_an_early_visit_unasked(delay):
    come(delay, "day1", "7")
    for answer in "", "n\n":
        done = facespace("run", "day2", "--participant", "7", cwd=delay, check=False, input=answer)
        assert done.returncode == 1 and "7 is early for day2" in done.stdout and "--yes" in done.stderr


def crash_at_view(number):
    def act(sitter, cue):
        if len(sitter.views) >= number:
            raise Crash

    return Sitter(act)


@pytest.mark.parametrize("views", [9, 31])
def test_a_visit_that_is_killed_again_and_again_resumes_to_a_whole_record(tmp_path, calendar, views):
    root = study_with_visits(
        tmp_path / "study",
        {"first": ("recognition", {"consent": CONSENT, "retention": 0}), "second": ("recognition", {})},
        visits={
            "day1": {"protocols": ["first", "second/study"]},
            "day2": {"protocols": ["second/test"]} | TOMORROW,
        },
    )
    kills = 0
    for visit in "day1", "day2":
        while due(root).get("7", ("day1",) * (not kills))[:1] == (visit,):
            assert kills < 20
            kills += not come(root, visit, "7", "A", crash_at_view(views), bool(kills), refuse)
            calendar.hours += 0.05
        calendar.hours += 24
    sessions = Registry(Study.open(root), "real").sessions
    assert kills and [session.state for session in sessions] == ["finished"] * 2
    for session in sessions:
        assert [row["face"] for row in rows_of(session.file(".csv"))] == [
            r["face"] for r in session.header.plan
        ]
    assert (trials(root)["interrupted"] == "1").sum() <= kills
    assert [event["event"] for session in sessions for event in session.events].count("consent") == 1
    assert [(status.reason, status.flags) for status in statuses(root)] == [("", [])] * 2


def test_a_test_that_is_killed_and_taken_up_days_later_is_late(delay, calendar):
    come(delay, "day1", "7")
    calendar.hours = 24
    come(delay, "day2", "7", sitter=crash_at(6))
    calendar.hours = 70
    with pytest.raises(FacespaceError, match="late for day2"):
        come(delay, "day2", "7", resuming=True, confirm=refuse)
    come(delay, "day2", "7", resuming=True)
    assert why(statuses(delay)[0]) == "delay"


@pytest.fixture
def filled(tmp_path):
    """One visit, in which another task fills the time from study to test."""
    return study_with_visits(
        tmp_path / "study",
        {"memory": ("recognition", {"consent": CONSENT}), "filler": ("similarity", {"faces_per_group": 2})},
        visits={"day1": {"protocols": ["memory/study", "filler", "memory/test"]}},
    )


def when_asked(actions):
    """A sitter who has something happen after so many answers in the whole visit."""
    asked = []

    def act(sitter, cue):
        if cue and cue.row is not None and asked[-1:] != [cue.row]:
            asked.append(cue.row)
            actions.pop(len(asked) - 1, list)()

    return Sitter(act)


def vanishing(root, actions=()):
    """The folder goes at the consent page, which is before any row."""
    gone, sitter = root.with_name("gone"), when_asked(dict(actions))
    later = sitter.act

    def act(sitter, cue):
        sitter.act = later
        root.rename(gone)

    sitter.act = act
    return gone, sitter


def left_on_this_computer(spool):
    return [*spool.rglob("*~*")]


@pytest.mark.parametrize("back", ["never", "meanwhile", "after a kill"])
def test_a_visit_goes_on_while_the_study_folder_is_gone_and_loses_nothing(filled, spool, back):
    events = {"meanwhile": {3: lambda: gone.rename(filled)}, "after a kill": {3: crash}}
    gone, sitter = vanishing(filled, events.get(back, {}))
    outcome = come(filled, "day1", "1", sitter=sitter)
    root = filled if back == "meanwhile" else gone  # it may come back under another name
    assert filled.exists() == (back == "meanwhile")
    if back == "after a kill":
        outcome = come(root, "day1", "1", resuming=True)
    assert "day1 is finished" in str(outcome) and ("could not be reached" in str(outcome)) == (
        back == "never"
    )
    assert [(each.protocol, each.reason) for each in statuses(root)] == [("filler", ""), ("memory", "")]
    assert not left_on_this_computer(spool) and pages(sitter).count(CONSENT["text"]) == 1
    registry = Registry(Study.open(root), "real")
    assert [each.state for each in registry.sessions] == ["finished"] * 2 and not registry.is_ambiguous("1")
    assert len(trials(root)) == sum(each.header.planned_trials for each in registry.sessions)


def test_a_visit_that_waits_on_this_computer_goes_to_no_copy_and_is_withdrawn_too(filled, spool):
    gone, sitter = vanishing(filled, {3: crash})
    come(filled, "day1", "1", sitter=sitter)
    copy = shutil.copytree(gone.rename(filled), filled.with_name("copy"))
    facespace("status", cwd=copy)
    assert any("filler" in file.name for file in left_on_this_computer(spool))
    facespace("withdraw", "--participant", "1", "--yes", cwd=filled)
    assert not left_on_this_computer(spool) and not any(filled.glob("data/real/*~*"))
    with pytest.raises(FacespaceError, match="has withdrawn"):
        come(filled, "day1", "1", resuming=True)


def test_an_id_and_a_group_may_be_corrected_while_the_person_sits(training):
    def correct():
        facespace("correct", "pretest", "--participant", "1", "--to", "2", "--group", "B", cwd=training)

    assert "2's visit day1 is finished" in str(come(training, "day1", "1", sitter=when_asked({1: correct})))
    assert [(each.participant, each.observer_group) for each in statuses(training)] == [("2", "B")] * 2


def test_a_study_that_adds_visits_and_a_site_midway_keeps_its_people_apart(tmp_path):
    root = study_with_visits(tmp_path / "study", dict.fromkeys(["first", "second"], ("recognition", {})))
    sit(root, "first")
    edit(
        root / "study.yaml",
        site="perth",
        visits={"a": {"protocols": ["first"]}, "b": {"protocols": ["second"]}},
    )
    assert come(root, "a").attendance.participant == "perth-002"
    done = facespace("abandon", "a", "--participant", "2", cwd=root, check=False)
    assert "The next visit of 'perth-002' is b" in done.stderr
    come(root, "b", "1")
    facespace("correct", "second", "--participant", "1", "--to", "9", cwd=root)
    assert due(root) == {"perth-002": ("b", "due now")}
    facespace("withdraw", "--participant", "2", "--yes", cwd=root)
    assert [each.participant for each in statuses(root)] == ["perth-9"] * 2


def test_check_finds_a_last_page_that_cannot_be_shown(delay):
    visits = Study.open(delay).settings.model_dump(mode="json", exclude_none=True)["visits"]
    visits["day1"]["finished"] = "明天见"
    edit(delay / "study.yaml", visits=visits)
    assert "cannot show" in facespace("check", "--screen", "1920x1080", cwd=delay, check=False).stderr


def test_nobody_is_run_out_of_turn(training):
    come(training, "day1", "1")
    come(training, "day1", "2", sitter=crash_at(6))
    come(training, "day1", "3", sitter=Sitter(lambda sitter, cue: cue and ("2" if "2" in cue.keys else None)))
    for visit, participant, group, message in [
        ("day2", None, None, "Give the ID with --participant. Those who have yet to finish day2: 1."),
        ("day2", "9", "A", "'9' has not begun day1"),
        ("day1", "1", "A", "has finished the visit day1. Their next is day2"),
        ("day2", "1", "B", "began in group A"),
        ("day2", "2", "A", "has yet to finish day1"),
        ("day1", "2", "A", "Add --resume"),
        ("day2", "3", "A", "declined consent"),
    ]:
        with pytest.raises(FacespaceError, match=message):
            come(training, visit, participant, group)
    with pytest.raises(FacespaceError, match="facespace run day2"):
        sit(training, "posttest", "1")
    assert due(training) == {"2": ("day1", "interrupted"), "1": ("day2", "not yet")}


def test_the_slot_of_someone_who_does_not_come_back_is_given_out_again(delay, calendar):
    def slot():
        return come(delay, "day1").last.session.header.slot

    assert [slot(), slot()] == [0, 1]
    facespace("abandon", "day2", "--participant", "1", cwd=delay)
    calendar.hours = 20
    assert [slot(), slot()] == [0, 2]
    calendar.hours = 30
    assert due(delay) == {"003": ("day2", "not yet"), "004": ("day2", "not yet"), "002": ("day2", "overdue")}
    assert slot() == 1


def test_a_change_of_the_hours_is_a_change_of_design_but_one_of_the_names_is_not(training, calendar):
    come(training, "day1", "1")
    visits = {
        "one": {"protocols": ["pretest", "training"]},
        "two": {"protocols": ["training", "posttest"]} | TOMORROW,
    }
    edit(training / "study.yaml", visits=visits)
    calendar.hours = 24
    come(training, "two", "1", confirm=refuse)
    assert [status.levels for status in statuses(training) if status.task == "naming"].count(
        {"visit": "one"}
    ) == 1
    visits["two"]["after_hours"] = [40, 50]
    edit(training / "study.yaml", visits=visits)
    with pytest.raises(FacespaceError, match=r"visits was .*20 to 28 hours.* and is now .*40 to 50 hours"):
        come(training, "one", "2")


def test_a_mistyped_id_is_corrected_in_all_of_a_persons_visits(training, calendar):
    come(training, "day1", "1")
    facespace("correct", "pretest", "--participant", "1", "--to", "11", cwd=training)
    come(training, "day2", "11")
    assert {status.participant for status in statuses(training)} == {"11"}
    done = facespace("note", "training", "tired", "--participant", "11", cwd=training, check=False)
    assert "at several visits" in done.stderr
    facespace("note", "training", "tired", "--participant", "11", "--session", "day2", cwd=training)
    facespace("withdraw", "--participant", "11", "--yes", cwd=training)
    assert not any(training.glob("data/real/*~*"))


def test_two_sites_merge_with_no_clash_and_each_fills_its_own_slots(tmp_path):
    protocols, groups = (
        {"recognition": ("recognition", {})},
        {"A": "A", "both": ["A", "B"], "neither": "none"},
    )
    perth, york = (
        study_with_visits(tmp_path / site, protocols, site=site, observer_groups=groups)
        for site in ("perth", "york")
    )
    sit(perth, "recognition"), sit(perth, "recognition", "7", "both")
    sit(york, "recognition"), sit(york, "recognition"), sit(york, "recognition", "7", "neither")
    merge(york, perth)
    assert sit(perth, "recognition").session.header.slot == 1
    assert {(s.participant, s.site, s.own_group, s.reason) for s in statuses(perth)} == {
        *(
            (name, name.partition("-")[0], "A", "")
            for name in ("perth-001", "perth-008", "york-001", "york-002")
        ),
        ("perth-7", "perth", "A + B", ""),
        ("york-7", "york", "none", ""),
    }
    assert "A at york" in facespace("status", cwd=perth).stdout
    with pytest.raises(FacespaceError, match="'perth-7' already has"):
        sit(perth, "recognition", "7", "both")


def test_simulated_visits_have_the_same_people_throughout(training):
    facespace("simulate", "day1", "--n", 2, "--group", "A", cwd=training)
    facespace("simulate", "day2", "--seed", 5, cwd=training)
    sessions = Registry(Study.open(training), "simulated").sessions
    assert sorted(session.participant for session in sessions) == ["sim001"] * 4 + ["sim002"] * 4
    criteria = {(session.participant, session.header.simulation["criterion"]) for session in sessions}
    assert len(criteria) == len({criterion for _, criterion in criteria}) == 2
