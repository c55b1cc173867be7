"""Replicates and resamples on all cores. Results depend on the seed alone, never on the workers."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

T = TypeVar("T")


def repeat(
    job: Callable[[np.random.Generator], T], times: int, rng: np.random.Generator, label: str, batch: int = 25
) -> list[T]:
    """Run `job` with a random stream of its own each time, wherever joblib is configured to run."""
    streams = rng.spawn(times)
    batches = [streams[start : start + batch] for start in range(0, times, batch)]
    done = Parallel(return_as="generator")(delayed(_run)(job, streams) for streams in batches)
    console = Console(stderr=True)
    shown = track(done, label, len(batches), console=console, transient=True, disable=not console.is_terminal)
    return [result for results in shown for result in results or ()]


def _run(job: Callable[[np.random.Generator], T], streams: list[np.random.Generator]) -> list[T]:
    return [job(stream) for stream in streams]
