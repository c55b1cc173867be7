"""The runner's rules, on a virtual clock."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from support_runner import Crash, Sitter, crash_at, record, register, run

from facespace.analysis.screening.load import load_batch
from facespace.data.recording.registry import add_event
from facespace.data.recording.session import Session, now
from facespace.experiments.steps import Press
from facespace.protocols.shipped_protocols import shipped_protocols
from facespace.protocols.study import Study
from support import edit, rows_of

EXTRAS = {
    "consent": {"text": "Agree?", "agree": "yes", "decline": "no", "declined": "Goodbye"},
    "practice": {"trials": 2, "before": "Practice", "after": "For real"},
    "questionnaire": [
        {"id": "age", "text": "Age?"},
        {"id": "contact_now_{group}", "text": "Contact with {group}?", "labels": ["none", "some"]},
    ],
    "debrief": "This is why",
}


def events(session, name):
    return [event for event in Session(session.folder, session.id).events if event["event"] == name]


def rows(session):
    return rows_of(session.file(".csv"))


def test_a_fixed_pace_keeps_time_and_answers_count_until_100_ms_before_the_next_face(study):
    edit(study / "protocols/recognition.yaml", duration=5, blank=5, retention=300)
    delays = {4: 9.89, 5: 9.91, 6: 4.0}

    def act(sitter, cue):
        return Press("2", cue.since + delays[cue.row]) if cue and cue.row in delays else None

    session = register(study, "recognition")
    assert run(session, Sitter(act)) == "end"
    test = rows(session)[4:8]
    assert [(row["response"], row["rt"]) for row in test[:3]] == [("2", "9.89"), ("", ""), ("2", "4.0")]
    assert [float(row["onset"]) - float(test[0]["onset"]) for row in test] == pytest.approx([0, 10, 20, 30])
    assert {row["duration"] for row in test} == {"5.0"}
    last_studied = rows(session)[3]
    delay = float(test[0]["onset"]) - float(last_studied["onset"]) - float(last_studied["duration"])
    assert events(session, "trials")[1]["delay"] == pytest.approx(delay) and 300 < delay < 303


def test_a_reversed_scale_and_yes_no_are_stored_so_that_high_is_more(study):
    questions = [
        {"id": "distinct", "text": "?", "labels": ["very", "fairly", "not"], "reversed": True},
        {"id": "known", "text": "?", "labels": ["yes", "no"], "yes_no": True},
    ]
    edit(study / "protocols/typicality.yaml", questions=questions, faces_per_cell=6)
    stored = {(row["question"], row["key"], row["response"]) for row in rows(record(study, "typicality"))}
    assert stored == {
        ("distinct", "1", "3"),
        ("distinct", "2", "2"),
        ("distinct", "3", "1"),
        ("known", "1", "1"),
        ("known", "2", "0"),
    }


def test_a_name_stays_for_its_minimum_and_feedback_gives_the_right_one(study):
    early = iter([0.4])

    def act(sitter, cue):
        if cue and cue.row == 0 and (delay := next(early, None)):
            return Press("", sitter.now() + delay, click=True)

    session, sitter = register(study, "naming"), Sitter(act)
    run(session, sitter)
    recorded = rows(session)
    assert recorded[0]["rt"] == "1.5"
    faces = {row["name"]: row["face"] for row in recorded}
    asked = [row for row in recorded if row["response"]]
    assert all(row["chosen_face"] == faces[row["response"]] for row in asked)
    assert {(row["correct"], row["response"] == row["name"]) for row in asked} == {("1", True), ("0", False)}
    told = [
        f"{'Right' if r['correct'] == '1' else 'No'}, this is {r['name']}."
        for r in asked
        if r["phase"] != "test"
    ]
    assert [view.feedback for _, view in sitter.views if view.feedback] == told


def test_consent_questionnaire_and_debrief(study):
    edit(study / "protocols/recognition.yaml", **EXTRAS)
    typed = iter(["2", "9", "backspace", "4", "return"])
    session = register(study, "recognition")
    sitter = Sitter(lambda sitter, cue: next(typed) if cue and "return" in cue.keys else None)
    run(session, sitter)
    answers = [(event["item"], event["response"], event["label"]) for event in events(session, "answer")]
    assert answers == [("age", 24, "24"), ("contact_now_A", 1, "none"), ("contact_now_B", 1, "none")]
    pages = [view.text for _, view in sitter.views if view.text]
    assert pages[:2] == ["Agree?", "Practice"] and pages[-2] == "This is why" and "Contact with B?" in pages


def test_declining_stores_no_answers_and_frees_the_slot(study):
    edit(study / "protocols/recognition.yaml", **EXTRAS)
    session = register(study, "recognition")
    assert run(session, Sitter(lambda sitter, cue: "2" if cue and "2" in cue.keys else None)) == "declined"
    assert not rows(session) and not events(session, "answer")
    assert register(study, "recognition").header.slot == session.header.slot


@pytest.mark.parametrize(("protocol", "interrupted"), [("recognition", ["6"]), ("similarity", [])])
def test_escape_pauses_and_never_shows_a_timed_face_twice(study, protocol, interrupted):
    escapes = iter(["escape"])
    session = register(study, protocol)
    sitter = Sitter(lambda sitter, cue: next(escapes, None) if cue and cue.row == 5 else None)
    assert run(session, sitter) == "end"
    assert [row["trial"] for row in rows(session) if row["interrupted"] == "1"] == interrupted
    assert len(rows(session)) == len(session.header.plan) and len(events(session, "pause")) == 1
    assert sum(bool(row["gap"]) for row in rows(session)) == 1


@pytest.mark.parametrize("protocol", shipped_protocols())
def test_crashes_anywhere_lose_at_most_the_trial_under_way(study, protocol):
    edit(study / "protocols" / f"{protocol}.yaml", **EXTRAS)
    for seed in range(6):
        rng = random.Random(seed)

        def act(sitter, cue, rng=rng):
            if rng.random() < 0.06:
                raise Crash

        session, sitters = register(study, protocol), []
        while not events(session, "end"):
            sitters.append(Sitter(act, seed))
            run(session, sitters[-1], resuming=len(sitters) > 1)
        recorded, plan = rows(session), session.header.plan
        assert [{key: row[key] for key in planned} for row, planned in zip(recorded, plan, strict=True)] == [
            {key: str(value) for key, value in planned.items()} for planned in plan
        ]
        per_trial = 2 if protocol in ("familiarity", "memorability") else 1
        assert sum(row["interrupted"] == "1" for row in recorded) <= per_trial * (len(sitters) - 1)
        asked = Counter(row for sitter in sitters for row in sitter.sent)
        assert set(asked.values()) == {1}
        sent = {row: key for sitter in sitters for row, key in sitter.sent.items()}
        assert all(
            row["key"] == sent.get(n, "") for n, row in enumerate(recorded) if row["interrupted"] == "0"
        )
        assert len(events(session, "answer")) == 3 and len(events(session, "consent")) == 1


def test_a_crash_on_a_page_costs_no_trial(study):
    def act(sitter, cue):
        if sitter.views[-1][1].text and "memory test." in sitter.views[-1][1].text:
            raise Crash

    session = register(study, "recognition")
    assert run(session, Sitter(act)) == "crash"
    run(session, resuming=True)
    assert {row["interrupted"] for row in rows(session)} == {"0"}


def test_resuming_repeats_the_instructions_and_records_the_gap(study, monkeypatch):
    session = register(study, "recognition")
    run(session, crash_at(6))
    monkeypatch.setattr("facespace.experiments.session.runner.now", lambda: now() + timedelta(hours=1))
    sitter = Sitter()
    run(session, sitter, resuming=True)
    settings = session.header.settings
    keys = ", ".join(f"{point} = {label}" for point, label in enumerate(settings.labels, start=1))
    instructions = settings.test_instructions.replace("{keys}", keys)
    assert [view.text for _, view in sitter.views[:2]] == [settings.texts.resumed, instructions]
    assert [row["interrupted"] for row in rows(session)] == [*"000000100000"]
    assert 3500 < events(session, "resume")[0]["gap"] < float(rows(session)[7]["gap"]) < 3700


def test_a_torn_last_line_is_dropped_and_its_trial_marked(study):
    session = register(study, "recognition")
    run(session, crash_at(6))
    session.file(".csv").write_bytes(session.file(".csv").read_bytes()[:-30])
    with session.file(".jsonl").open("ab") as stream:
        stream.write(b'{"time": "2027')
    run(session, resuming=True)
    assert [row["interrupted"] for row in rows(session)] == [*"000001000000"]
    assert events(session, "resume") and events(session, "end")


def test_a_refusal_is_no_point_on_the_scale_and_an_impossible_number_is_asked_again(study):
    items = [
        {"id": "age", "text": "Age?"},
        {"id": "years", "text": "Years abroad?", "range": [2, 50]},
        {"id": "contact", "text": "?", "labels": ["none", "much", "Prefer not to say"]},
        {"id": "travel", "text": "?", "labels": ["keine Angabe", "nie", "oft"], "missing": ["keine Angabe"]},
        {"id": "work", "text": "?", "labels": ["keine Angabe", "nie", "oft"], "missing": ["keine Angabe"]},
    ]
    edit(study / "protocols/recognition.yaml", questionnaire=items)
    keys = iter([*"340", "return", *"34", "return", "1", "return", *"50", "return", *"313"])
    session = register(study, "recognition")
    sitter = Sitter(lambda sitter, cue: next(keys) if cue and "1" in cue.keys else None)
    run(session, sitter)
    assert [event["response"] for event in events(session, "answer")] == [34, 50, None, None, 2]
    assert "_   (1 – 120)" in [view.footer for _, view in sitter.views]


def test_the_first_releases_refusals_and_impossible_ages_are_read_as_missing(study):
    session = record(study, "recognition")
    for item, response, label in ("age", 340, "340"), ("contact", 6, "prefer not to say"), ("AGE", 34, "34"):
        add_event(session, "answer", item=item, response=response, label=label)
    answers = load_batch([], Study.open(study)).dataset().questionnaire
    assert list(answers["response"].fillna(0)) == [0, 0, 34]


def test_a_clock_that_is_behind_does_not_lengthen_the_break(study, monkeypatch):
    edit(study / "protocols/recognition.yaml", retention=20)

    def act(sitter, cue):
        if sitter.views[-1][1].footer == "0:10":
            raise Crash

    session, sitter = register(study, "recognition"), Sitter()
    assert run(session, Sitter(act)) == "crash"
    monkeypatch.setattr("facespace.experiments.session.runner.now", lambda: now() - timedelta(hours=1))
    run(session, sitter, resuming=True)
    counted = [view.footer for _, view in sitter.views if ":" in view.footer]
    assert counted == [f"0:{left:02}" for left in range(20, 0, -1)]
    onsets = [float(row["onset"]) for row in rows(session)]
    assert onsets == sorted(onsets) and events(session, "clock_behind")[0]["seconds"] > 3600


def test_an_answer_is_marked_and_the_face_is_taken_away_in_good_time(study):
    class Slow(Sitter):
        lead = 0.02  # it must be asked this long before a view is due

    session, sitter = register(study, "memorability"), Slow()
    run(session, sitter)
    assert {row["duration"] for row in rows(session)} == {"2.5"}
    first_face = [view.chosen for _, view in sitter.views if view.faces][:4]
    assert first_face == [(), (sitter.sent[0],), (sitter.sent[0], sitter.sent[1]), ()]
