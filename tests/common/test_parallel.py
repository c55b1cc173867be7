import os
import socket

import numpy as np
import pytest

from facespace.common import parallel
from facespace.common.errors import FacespaceError
from facespace.common.parallel import repeat, workers


def draws(batch=25):
    """The numbers drawn, and the processes that drew them."""
    results = repeat(lambda rng: (rng.random(), os.getpid()), 60, np.random.default_rng(1), "Drawing", batch)
    return [number for number, _ in results], {process for _, process in results}


def test_each_job_has_its_own_stream_whatever_the_batch():
    expected = [stream.random() for stream in np.random.default_rng(1).spawn(60)]
    assert draws(1)[0] == draws(7)[0] == expected


def test_quick_work_starts_no_workers():
    with workers():
        assert draws()[1] == {os.getpid()}


def test_slow_work_moves_to_other_cores_and_gives_the_same_numbers(monkeypatch):
    monkeypatch.setattr(parallel, "START_UP", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    with workers():
        numbers, processes = draws(5)
    assert processes - {os.getpid()}
    assert (numbers, {os.getpid()}) == draws()


def test_threads_give_the_same_numbers():
    with workers():
        numbers = repeat(lambda rng: rng.random(), 60, np.random.default_rng(1), "Drawing", 1, threads=True)
    assert numbers == draws()[0]


def test_a_wrong_address_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_WITHIN", 0.2)
    with socket.socket() as held:  # bound but not listening, so that the port is ours and nothing answers
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with (
            pytest.raises(FacespaceError, match=f"No Dask scheduler answers at '{address}'"),
            workers(address),
        ):
            draws()
