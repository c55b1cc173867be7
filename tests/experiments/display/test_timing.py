"""Durations in frames, from the real runner on modelled swap chains. The model knows what was truly shown."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support_runner import register, run
from swap_chain import ModelScreen, UnsyncedScreen

from facespace.experiments.session.schedule import Schedule
from facespace.experiments.session.trial import TrialRun
from facespace.experiments.steps import Picture, Press, Trial, View, scale
from support import edit, rows_of

# 50 ms and 3 s, to the nearest frame.
FRAMES = {60: (3, 180), 120: (6, 360), 144: (7, 432), 240: (12, 720)}
ASKS = (scale("Seen?", ["yes", "no"]),)


def present(screen, count, duration, blank=0.25, asks=()):
    """The rows of so many trials, and for each face the refreshes on which it truly came and went."""
    schedule, rows = Schedule(screen), []
    schedule.hold(screen.show(View()), 1)
    for number in range(count):
        trial = Trial(({},), (Picture(str(number)),), blank, asks, duration=duration, response_gap=0)
        TrialRun(schedule, trial, number).run(lambda done: rows.extend(done.rows()), None)
    return rows, true_frames(screen)


def true_frames(screen):
    changes = [next(same) for _, same in groupby(screen.shown, lambda each: bool(each[0] and each[0].faces))]
    return np.reshape([frame for _, frame in changes[1:]], (-1, 2))


@pytest.mark.parametrize("queue", [0, 1])
@pytest.mark.parametrize("hertz", FRAMES)
@pytest.mark.parametrize("which", [0, 1], ids=["50ms", "3s"])
def test_a_thousand_trials_have_their_frames_and_every_dropped_one_is_recorded(hertz, queue, which):
    screen, planned = ModelScreen(hertz, queue, jitter=0.0003, seed=hertz + queue), FRAMES[hertz][which]
    rows, frames = present(screen, 1000, (0.05, 3)[which])
    assert set(frames[:, 1] - frames[:, 0]) == {planned}
    assert set(np.diff(frames[:, 0])) == {planned + hertz // 4}
    assert {row["dropped_frames"] for row in rows} == {0}
    assert {round(row["duration"] * hertz) for row in rows} == {planned}

    screen, missed = ModelScreen(hertz, queue, jitter=0.0003, seed=which), []

    def miss_some_changes():
        if screen.drawn == screen.shown[-1][0] or not (missed or screen.drawn.faces):
            return 0
        missed.append(screen.rng.choices([0, 1, 2, 5], [85, 10, 4, 1])[0])
        return missed[-1]

    screen.frames_missed = miss_some_changes
    rows, frames = present(screen, 1000, (0.05, 3)[which])
    at_onset, at_offset = np.reshape(missed, (1000, 2)).T
    assert [row["dropped_frames"] for row in rows] == list(at_onset + at_offset) and sum(missed) > 300
    assert list(frames[:, 1] - frames[:, 0]) == list(planned + at_offset)
    assert [round(row["duration"] * hertz) for row in rows] == list(planned + at_offset)


@given(
    st.sampled_from([59.94, 60, 75, 120, 144, 165, 240]),
    st.integers(0, 2),
    st.sampled_from([1, 2, 3, 4, 100, 1000]),
    st.sampled_from([1, 2, 3, 30]),
    st.integers(0, 999),
)
def test_any_number_of_frames_is_kept_down_to_one(hertz, queue, face, blank, seed):
    screen = ModelScreen(hertz, queue, jitter=0.0002, seed=seed)
    assert screen.refresh.queue == queue and screen.refresh.hertz == pytest.approx(hertz, rel=1e-4)
    rows, frames = present(screen, 20, face / hertz, blank / hertz)
    assert set(frames[:, 1] - frames[:, 0]) == {face} and set(frames[1:, 0] - frames[:-1, 1]) == {blank}
    assert {row["dropped_frames"] for row in rows} == {0}


@pytest.mark.parametrize("queue", [0, 1, 2])
@pytest.mark.parametrize("hertz", [60, 240])
def test_an_answer_at_any_moment_changes_no_duration_and_is_timed_from_the_true_onset(hertz, queue):
    screen, delays, pressed = ModelScreen(hertz, queue), np.linspace(0.01, 0.44, 200), {}

    def answer(until, cue):
        due = cue.since + delays[cue.row] if cue else np.inf
        screen.wait(min(due, until))
        return Press("1", pressed.setdefault(cue.row, due)) if due <= until else None

    screen.next_press = answer
    rows, frames = present(screen, len(delays), 0.25, asks=ASKS)
    assert set(np.diff(frames.ravel())) == {hertz // 4}
    errors = [row["rt"] - (pressed[n] - frames[n, 0] / hertz) for n, row in enumerate(rows)]
    assert abs(np.mean(errors)) < 0.0002 and np.std(errors) < 0.0004


@pytest.mark.parametrize("queue", [0, 1])
def test_a_stalled_program_is_recorded_in_the_sessions_own_file(study, queue):
    edit(study / "protocols/recognition.yaml", study_duration=0.05, duration=0.05, blank=0.5, response_gap=0)
    screen, session = ModelScreen(120, queue), register(study, "recognition")
    draw, slow = screen.draw, [(Picture(session.header.plan[2]["face"]),)]

    def stall_once(view):
        draw(view)
        if view.faces in slow:
            slow.clear()
            screen.time += screen.lead + 2.5 / 120  # to the middle of the third frame after it was due

    screen.draw = stall_once
    assert run(session, screen) == "end"
    assert [row["dropped_frames"] for row in rows_of(session.file(".csv"))] == [*"003000000000"]
    assert set(np.diff(true_frames(screen)).ravel()) == {6}


def test_the_refresh_is_found_through_stalls_and_late_returns():
    class Busy(ModelScreen):
        def flip(self):
            self.time += self.rng.choices([0, 0.01, 0.1], [96, 3, 1])[0]
            super().flip()
            self.time += self.rng.choices([0, 0.002], [95, 5])[0]
            return self.time

    found = [Busy(240, seed % 2, seed=seed).refresh for seed in range(30)]
    assert [refresh.hertz for refresh in found] == pytest.approx([240] * 30, rel=2e-4)
    assert [refresh.queue for refresh in found] == [0, 1] * 15


@pytest.mark.parametrize("variable", [False, True])
def test_a_steady_screen_that_does_not_sync_follows_the_clock_and_claims_no_frames(variable):
    screen = UnsyncedScreen(0.007, variable)
    assert screen.refresh.hertz is None
    rows, _ = present(screen, 50, 0.123)
    assert {row["dropped_frames"] for row in rows} == {None}
    assert [row["duration"] for row in rows] == pytest.approx([0.123] * 50, abs=0.001)
    late = screen.show(View(), screen.now() - 0.21)
    assert late.dropped in (12, 13) and late.anchor == late.time
