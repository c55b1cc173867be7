"""Replicates and resamples on all cores, or on a cluster. Results depend on the seed alone."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from .errors import FacespaceError
from .progress import with_progress

T = TypeVar("T")
R = TypeVar("R")
Job = Callable[[np.random.Generator], T]
Streams = list[np.random.Generator]

# In seconds.
START_UP = 2.0  # for local workers to start and import what they need
HANDING_OVER = 0.1  # to give a job to those that are running
CONNECT_WITHIN = 10

MOST_THREADS = 16  # more would wait for Python's lock, and each holds its own arrays

_pool: ContextVar["_Cores | _Cluster | None"] = ContextVar("pool", default=None)


def repeat(
    job: Job[T], times: int, rng: np.random.Generator, label: str, batch: int = 25, threads: bool = False
) -> list[T]:
    """Run `job` with a random stream of its own each time: here, or inside `workers` on those.

    `threads`, which take no time to start, suit a job that spends its time on large arrays.

    >>> len(set(repeat(lambda rng: rng.random(), 30, np.random.default_rng(1), "Drawing")))
    30
    """
    streams = rng.spawn(times)
    batches = [streams[start : start + batch] for start in range(0, times, batch)]
    pool = _pool.get()
    with threadpool_limits(1):  # one BLAS thread everywhere, since the order of a sum changes its last digits
        if threads and isinstance(pool, _Cores):
            done = on_all_cores(partial(_run, job), batches, label)
        else:
            done = pool.run(job, batches) if pool else (_run(job, streams) for streams in batches)
            done = list(with_progress(done, label, len(batches)))
    return [result for results in done for result in results]


@contextmanager
def workers(scheduler: str | None = None) -> Iterator[None]:
    """Within this, `repeat` uses all cores, or the Dask cluster whose scheduler is at that address."""
    pool = _Cluster(scheduler) if scheduler else _Cores()
    token = _pool.set(pool)
    try:
        yield
    finally:
        _pool.reset(token)
        if isinstance(pool, _Cluster):
            pool.client.close()


def _run(job: Job[T], streams: Streams) -> list[T]:
    return [job(stream) for stream in streams]


def _run_elsewhere(job: Job[T], streams: Streams) -> list[T]:
    with threadpool_limits(1):
        return _run(job, streams)


class _Cores:
    """Times a first batch here, and hands the rest to workers only if that will be quicker."""

    def __init__(self) -> None:
        self.overhead = START_UP

    def run(self, job: Job[T], batches: list[Streams]) -> Iterator[list[T]]:
        start, cores, rest = time.process_time(), os.cpu_count() or 1, batches[1:]
        yield from (_run(job, streams) for streams in batches[:1])
        saving = (time.process_time() - start) * (len(rest) - math.ceil(len(rest) / cores))
        if saving > self.overhead:
            from joblib import Parallel, delayed  # slow to import

            self.overhead = HANDING_OVER  # joblib keeps its workers
            parallel: Any = Parallel(cores, return_as="generator")
            yield from parallel(delayed(_run_elsewhere)(job, streams) for streams in rest)
        else:
            yield from (_run(job, streams) for streams in rest)


class _Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise FacespaceError(
                "--scheduler needs Dask. Install facespace with the extra [cluster]."
            ) from error
        try:
            self.client = Client(address, timeout=CONNECT_WITHIN, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FacespaceError(
                f"No Dask scheduler answers at '{address}'. Give the address that 'dask scheduler' prints, "
                "or leave out --scheduler to use this computer."
            ) from error
        if not self.client.nthreads():
            self.client.close()
            raise FacespaceError(f"The scheduler at '{address}' has no workers. Run 'dask worker {address}'.")

    def run(self, job: Job[T], batches: list[Streams]) -> Iterable[list[T]]:
        futures = self.client.map(_run_elsewhere, [job] * len(batches), batches, pure=False)
        return (future.result() for future in futures)


def on_all_cores(job: Callable[[T], R], items: Sequence[T], label: str) -> list[R]:
    """Threads suffice, since Pillow and NumPy do the work."""
    threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        return list(with_progress(threads.map(job, items), label, len(items)))
    finally:
        threads.shutdown(cancel_futures=True)
