"""What the benchmarks share. Each module has `measure(rng)`, which yields `Result`s."""

import shutil
import subprocess
import tempfile
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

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


def in_r(script, table, *arguments):
    """The numbers that an R script prints; None without R or its packages. `table` writes its input."""
    if not (rscript := shutil.which("Rscript")):
        return None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.R").write_text(script)
        table(Path(folder, "input"))
        done = subprocess.run(
            [rscript, "run.R", "input", *map(str, arguments)], cwd=folder, capture_output=True
        )
    return None if done.returncode else [float(word) for word in done.stdout.split()]


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20
