"""Random sequences of a lab's accidents. tests/stress/many_lab_days.py runs as many as are wanted."""

import pytest
from lab_days import live_through
from visit_days import live_through_visits


@pytest.mark.parametrize("seed", range(10))
def test_nothing_is_lost_left_behind_or_pooled_unasked(tmp_path, seed):
    assert len(live_through(tmp_path, seed, steps=12)) == 12


@pytest.mark.parametrize("seed", range(3))
def test_a_persons_visits_end_whole_whatever_happens(tmp_path, seed):
    assert live_through_visits(tmp_path, seed)
