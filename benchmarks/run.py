"""Time every command and public function beside its peers: python benchmarks/run.py [PART ...] [--seed S]"""

import argparse
import importlib
import os
import platform
import secrets
import sys
from pathlib import Path

import numpy as np

PARTS = (
    "commands",
    "claims",
    "reading",
    "window",
    "stimuli",
    "recognition",
    "factors",
    "structure",
    "face_space",
    "models",
    "simulation",
)
HEADINGS = ("Work", "Size", "Time", "Peak MB", "Peer", "Its time", "Ratio", "Fit", "Target")


def duration(seconds):
    if seconds is None:
        return ""
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def cells(result):
    megabytes = "" if result.megabytes is None else f"{result.megabytes:.{int(result.megabytes < 10)}f}"
    ratio = f"{result.peer_seconds / result.seconds:.1f} x" if result.peer_seconds and result.seconds else ""
    target = (
        result.target
        + {True: ": met", False: ": **missed**", None: ""}[None if result.met is None else bool(result.met)]
    )
    times = duration(result.seconds), megabytes, result.peer, duration(result.peer_seconds), ratio
    return result.work, result.size, *times, result.fit, target


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--against", metavar="PROGRAM", help="another version's facespace, for `commands`")
    arguments = parser.parse_args()
    sys.path.append(
        str(Path(__file__).parents[1] / "tests/helpers")
    )  # for its synthetic studies and its virtual desk
    print(
        f"Seed {arguments.seed}; {os.cpu_count()} cores; {platform.machine()}; Python "
        f"{platform.python_version()}"
    )
    for part in arguments.parts or PARTS:
        print(f"\n### {part}\n\n| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}")
        options = {"against": arguments.against} if part == "commands" else {}
        for result in importlib.import_module(part).measure(np.random.default_rng(arguments.seed), **options):
            print(f"| {' | '.join(cells(result))} |", flush=True)


if __name__ == "__main__":
    main()
