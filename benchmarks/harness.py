"""What the benchmarks share. Each module has `measure(rng)`, which yields `Result`s."""

import time
import tracemalloc
from dataclasses import dataclass

from threadpoolctl import threadpool_limits


@dataclass
class Result:
    work: str
    size: str
    seconds: float | None = None
    megabytes: float | None = None
    fit: str = ""  # the fit or accuracy reached, ours and the peer's
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""  # in words, such as "4 x"
    met: bool | None = None


def timed(work, repeats=5):
    """The least CPU time on one thread, and the last result."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            result = work()
            times.append(time.process_time() - start)
    return min(times), result


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20
