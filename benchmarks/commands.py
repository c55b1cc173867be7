"""The commands as users call them: wall time from start to exit, on all cores."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
from harness import Result
from PIL import Image

from support import COMMAND

MAP = (
    "task: recognition\n"
    "keep: {phase: test}\n"
    "columns: {participant: participant, face_group: face_group, studied: studied, response: response}"
)


def measure(rng, against=None):
    """With another version, the two take turns. That one makes the study, since ours opens its files."""
    seed = rng.integers(10**6)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours"), Path(folder, "theirs")
        ours.mkdir()
        theirs.mkdir()

        def both(*arguments, size="", inside="study", tries=1, faster=None, within=None):
            versions = [(COMMAND, ours), *[([against], theirs)] * bool(against)]
            turns = [
                [run(command, home / inside, *arguments) for command, home in versions] for _ in range(tries)
            ]
            result, *other = (min(some, key=lambda each: each.seconds) for some in zip(*turns, strict=True))
            result.size = size
            if within:
                result.target, result.met = f"{within:g} s", result.seconds <= within
            if other:
                result.peer, result.peer_seconds = "the other version", other[0].seconds
                if faster:
                    result.target, result.met = (
                        f"{faster:g} x",
                        result.peer_seconds >= faster * result.seconds,
                    )
            return result

        yield both("--help", inside="", tries=3, within=0.3)
        run(COMMAND, ours, "demo", "warm")  # the first run compiles the code and lists the fonts
        yield both("demo", inside="", size="152 sessions", within=15)
        yield both("init", "study", "--seed", seed, inside="", size="408 images")
        yield both("simulate", size="152 sessions")
        study = ours / "study"
        if against:
            shutil.rmtree(study)
            shutil.copytree(theirs / "study", study)
        yield both("check", size="408 images", tries=5, faster=2)
        yield both("analyze", size="152 sessions", tries=2, faster=1.5)
        yield both("status", size="152 sessions", tries=2, within=1)
        yield both("export", "bids", size="152 sessions")
        yield imported(study)
        yield run(COMMAND, study, "describe", size="408 images")
        for template in "inversion", "training":
            yield run(COMMAND, ours, "init", template, "--template", template, size=f"template {template}")
        yield from at_ten_times(shutil.copytree(study, ours / "large"))
        for task in "recognition", "similarity", "naming":
            yield both("power", task, size="the default designs", faster=4)
        yield run(COMMAND, ours / "inversion", "power", "recognition", size="template inversion")


def at_ten_times(study):
    large = partial(run, COMMAND, study, size="1,520 sessions")
    yield [large("simulate", size="152 more, to 1,520") for _ in range(9)][-1]
    yield from (large("status"), large("analyze"), large("export", "bids"), imported(study))
    for manifest in study.glob("stimuli/*/manifest.csv"):
        multiply_faces(manifest)
    yield from (large(command, size="4,080 images") for command in ("check", "describe"))


def imported(study):
    (study / "map.yaml").write_text(MAP)
    files = sorted(study.glob("data/simulated/*~recognition~*.csv"))
    out = f"imported-{len(files)}"
    return run(
        COMMAND, study, "import", *files, "--map", "map.yaml", "--out", out, size=f"{len(files)} files"
    )


def multiply_faces(manifest):
    """Nine more of each, which differ in one pixel, so that they are not refused as copies."""
    rows = pd.read_csv(manifest, dtype=str)
    people = rows[rows["average"] != "1"]
    copies = [
        people.assign(face=f"{n}x" + people["face"], file=f"{n}x" + people["file"]) for n in range(1, 10)
    ]
    for file in people["file"]:
        with Image.open(manifest.parent / file) as image:
            for n in range(1, 10):
                image.putpixel((0, 0), (image.getpixel((0, 0)) + 1) % 256)
                image.save(manifest.parent / f"{n}x{file}", compress_level=1)
    pd.concat([rows, *copies]).to_csv(manifest, index=False)


def run(command, folder, *arguments, size=""):
    start, before, memory, ended = time.perf_counter(), os.times(), [0], threading.Event()
    process = psutil.Popen([*command, *map(str, arguments)], cwd=folder, stdout=subprocess.DEVNULL)

    def watch():
        while not ended.wait(0.1):
            with suppress(psutil.Error):  # forked copies share most of their pages, which PSS counts once
                used = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
                memory.append(sum(getattr(each, "pss", each.rss) for each in used))

    threading.Thread(target=watch, daemon=True).start()
    failed, seconds = process.wait(), time.perf_counter() - start
    ended.set()
    if failed:
        raise RuntimeError(f"facespace {arguments[0]} failed")
    processor = sum(os.times()[2:4]) - sum(before[2:4])
    name = " ".join(str(word) for word in arguments[: 2 if arguments[0] in ("export", "power") else 1])
    return Result(f"`{name}`", size, seconds, max(memory) / 2**20 or None, f"{processor:.2g} s of CPU")
