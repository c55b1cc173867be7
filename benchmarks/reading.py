"""Reading and checking many session files, beside readers that check nothing."""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pyarrow as pa
from harness import Result, timed
from pyarrow import csv

from facespace.analysis.screening.load import load_batch
from facespace.experiments.new_study import create_study
from facespace.experiments.session.prepare import Setup
from facespace.experiments.simulation.sessions import Simulator

# In a process of its own, since most of the memory is Arrow's, which tracemalloc cannot see.
MEMORY = """
import sys, pathlib, psutil, threading, time
from facespace.analysis.screening.load import load_batch
used = [psutil.Process().memory_info().rss]
work = threading.Thread(target=load_batch, args=([pathlib.Path(sys.argv[1])], None))
work.start()
while work.is_alive():
    used.append(psutil.Process().memory_info().rss)
    time.sleep(0.002)
print((max(used) - used[0]) / 2**20)
"""


def measure(rng, counts=(150, 1500, 15000)):
    with tempfile.TemporaryDirectory() as folder:
        study = create_study(Path(folder) / "study", seed=int(rng.integers(10**6)))
        sessions = list(Simulator(study).run(Setup.load(study, "recognition"), {"A": 50}))
        originals = [(session.participant, session.file(".csv").read_text()) for session in sessions]
        (pile := Path(folder) / "pile").mkdir()
        files = []
        for count in counts:
            for number in range(len(files), count):
                participant, text = originals[number % len(originals)]
                files.append(pile / f"p{number}.csv")
                files[-1].write_text(text.replace(participant, f"p{number}"))
            yield from _compare(pile, files)


def _compare(pile, files):
    size, repeats = f"{len(files):,} sessions", max(1, min(9, 4500 // len(files)))
    seconds, included = timed(lambda: len(load_batch([pile], None).included), repeats)
    megabytes = float(subprocess.check_output([sys.executable, "-P", "-c", MEMORY, pile]))
    for name, read in _readers().items():
        peer, _ = timed(lambda read=read: len(read(files)), repeats)
        yield Result("read and check", size, seconds, megabytes, f"{included:,} included", name, peer)


def _readers():
    one_thread = csv.ReadOptions(use_threads=False)
    readers = {
        "pandas, unchecked": lambda files: pd.concat(map(pd.read_csv, files)),
        "pyarrow, unchecked": lambda files: pa.concat_tables([csv.read_csv(f, one_thread) for f in files]),
    }
    if find_spec("polars"):
        os.environ["POLARS_MAX_THREADS"] = "1"  # or the time of its idle threads would count against it
        import polars as pl

        readers["polars, unchecked"] = lambda files: pl.scan_csv(files, infer_schema_length=360).collect()
    return readers
