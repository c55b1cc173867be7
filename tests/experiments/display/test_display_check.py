"""Each fault of a computer fails the display check."""

from dataclasses import replace

import numpy as np
import pytest
from swap_chain import ModelScreen, UnsyncedScreen

from facespace.experiments.display.check import DisplayCheck, Timing, measure_timing
from facespace.experiments.display.refresh import Refresh

STEADY = Timing(Refresh(1 / 60), jitter=0.0005, dropped=0.01, errors=np.zeros(20), mistimed=0)
GOOD = DisplayCheck((1280, 720), STEADY, key=True, click=True)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"key": False}, "no key press arrived"),
        ({"click": False}, "no click arrived"),
        ({"size": (1279, 720)}, "smaller than 1280 x 720"),
        ({"size": (1280, 719)}, "smaller than 1280 x 720"),
        ({"timing": STEADY._replace(jitter=0.003)}, "frames come unevenly"),
        ({"timing": STEADY._replace(dropped=0.03)}, "too many frames are dropped"),
        ({"timing": STEADY._replace(mistimed=1)}, "1 of 20 durations are out"),
    ],
)
def test_a_fault_is_named_and_fails(fault, words):
    assert GOOD.will_do and str(GOOD).endswith("This computer will do.")
    found = replace(GOOD, **fault)
    assert not found.will_do and len(found.faults) == 1
    assert f"will not do as it is: {found.faults[0]}" in str(found) and words in found.faults[0]


@pytest.mark.parametrize("queue", [0, 1, 2])
@pytest.mark.parametrize("hertz", [60, 120, 144, 240])
def test_a_screen_that_keeps_its_frames_passes(hertz, queue):
    assert measure_timing(ModelScreen(hertz, queue)).faults == []


def test_a_screen_that_does_not_sync_fails():
    assert "does not sync" in measure_timing(UnsyncedScreen(0.004)).faults[0]


@pytest.mark.parametrize("queue", [0, 1])
def test_a_screen_that_is_steady_under_load_but_late_after_a_rest_fails(queue):
    screen = ModelScreen(60, queue)
    screen.frames_missed = lambda: int(screen.time * 60 > screen.shown[-1][1] + 1)
    (fault,) = measure_timing(screen).faults
    assert "of 40 durations are out" in fault


def test_a_screen_that_begins_to_queue_after_it_was_measured_fails():
    screen = ModelScreen(60, queue=0)
    screen.queue = 1
    assert "durations are out" in measure_timing(screen).faults[0]
