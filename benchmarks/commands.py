"""The commands as users call them: wall time from start to exit, on all cores."""

import subprocess
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from harness import Result

from support import COMMAND

MAP = (
    "task: recognition\n"
    "keep: {phase: test}\n"
    "columns: {participant: participant, face_group: face_group, studied: studied, response: response}"
)


def run_with(command, folder, *arguments, size="", within=None):
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*command, *map(str, arguments)], cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"facespace {arguments[0]} failed")
    name = " ".join(str(word) for word in arguments[: 2 if arguments[0] in ("export", "power") else 1])
    result = Result(f"`{name}`", size, seconds, peak / 2**20)
    if within:
        result.target, result.met = f"{within:.3g} s", seconds <= within
    return result


def measure(rng, against=None):
    """With another version, the two take turns at each command, on studies that have the same seed."""
    seed = rng.integers(10**6)
    theirs = _commands([against], seed) if against else None
    for result in _commands(COMMAND, seed):
        if theirs:
            result.peer, result.peer_seconds = "the other version", next(theirs).seconds
        yield result


def _commands(command, seed):
    run = partial(run_with, command)
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder) / "study"
        yield min((run(folder, "--help", within=0.3) for _ in range(3)), key=lambda result: result.seconds)
        yield run(folder, "demo", size="152 sessions", within=15)
        yield run(folder, "init", study, "--seed", seed, size="408 images")
        yield run(study, "check", size="6 protocols")
        for task in "recognition", "similarity", "naming":
            yield run(study, "power", task, size="the default designs")
        (study / "map.yaml").write_text(MAP)

        def on_sessions(size, limits):
            files = sorted(study.glob("data/simulated/*~recognition~*.csv"))
            yield run(study, "status", size=size, within=limits.get("`status`"))
            yield run(study, "analyze", size=size, within=limits.get("`analyze`"))
            yield run(study, "export", "bids", size=size, within=limits.get("`export bids`"))
            yield run(
                study, "import", *files, "--map", "map.yaml", "--out", "imported", size=f"{len(files)} files"
            )

        small = [
            run(study, "simulate", size="152 sessions"),
            *on_sessions("152 sessions", {"`status`": 1, "`analyze`": 15}),
        ]
        yield from small
        rounds = [run(study, "simulate", size="152 more, to 1,520") for _ in range(9)]
        yield rounds[-1]
        yield from on_sessions("1,520 sessions", {result.work: 10 * result.seconds for result in small})
