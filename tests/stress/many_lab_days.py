"""Run random sequences of a lab's accidents, and check the record after each step.

PYTHONPATH=tests/helpers python tests/stress/many_lab_days.py [SEQUENCES] [FIRST_SEED]
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lab_days import live_through

from facespace.stimuli.faceset import FaceSet


def _loaded_once(load):
    """No step changes the faces, and reading them again after each would take a fifth of the time."""
    sets = {}

    def known(folder, groups=()):
        if folder.name not in sets:
            sets[folder.name] = load(folder, groups)
        return FaceSet(folder, sets[folder.name].columns)

    return known


def main(sequences=2000, first=0):
    steps = Counter()
    FaceSet.load = _loaded_once(FaceSet.load)
    for seed in range(first, first + sequences):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["FACESPACE_SPOOL"] = f"{folder}/backups"
            steps.update(live_through(Path(folder).resolve(), seed, steps=6 + seed % 5))
        if seed % 50 == 49:
            print(f"{seed + 1 - first} sequences", flush=True)
    print(f"All {sequences} sequences held. Steps: {dict(steps)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
