"""The commands as users call them: wall time from start to exit, on all cores."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import Result
from PIL import Image

from facespace.protocols.image_formats import ImageFormat
from facespace.stimuli.synthetic.head import draw_face
from facespace.stimuli.synthetic.parameters import draw_traits
from support import COMMAND

MAP = (
    "task: recognition\n"
    "keep: {phase: test}\n"
    "columns: {participant: participant, face_group: face_group, studied: studied, response: response}"
)
STUDIO = ImageFormat(width=1350, height=1350, eye_row=620, eye_distance=210, colour=True)


def measure(rng, against=None):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from at_the_papers_size(folder, rng, against)
        study = folder / "0" / "study"
        yield from on_faces(study, rng, 100)
        yield from templates(folder)
        yield from with_more_sessions(study)
        yield from with_more_faces(study)
        yield from on_faces(study, rng, 1000)


def at_the_papers_size(folder, rng, against=None):
    """With another version, the two take turns. That one makes the study, since ours opens its files."""
    versions = {folder / "0": COMMAND} | ({folder / "1": [against]} if against else {})
    for home, command in versions.items():
        home.mkdir()
        run(command, home, "demo", "warm")  # the first run compiles the code and lists the fonts

    def both(*arguments, size="", inside="study", tries=1):
        turns = [
            [run(command, home / inside, *arguments, size=size) for home, command in versions.items()]
            for _ in range(tries)
        ]
        result, *other = (
            sorted(some, key=lambda each: each.seconds)[tries // 2] for some in zip(*turns, strict=True)
        )
        return replace(result, peer="the other version", peer_seconds=other[0].seconds) if other else result

    yield both("--help", inside="", tries=5)
    yield both("demo", inside="", size="152 sessions")
    yield both("init", "study", "--seed", rng.integers(10**6), inside="", size="408 images")
    yield both("simulate", size="152 sessions")
    study = folder / "0" / "study"
    if against:
        shutil.rmtree(study)
        shutil.copytree(folder / "1" / "study", study)
    yield both("check", size="408 images", tries=9)
    yield both("analyze", size="152 sessions", tries=3)
    yield run(COMMAND, study, "analyze", size="152 sessions", memory=True)
    yield both("status", size="152 sessions", tries=3)
    yield both("export", "bids", size="152 sessions")
    yield imported(study)
    yield run(COMMAND, study, "describe", size="408 images")
    yield run(COMMAND, study, "stimuli", "review", "faces-1994", size="320 images")
    for task in "recognition", "similarity", "naming":
        yield both("power", task, size="the default designs")


def templates(folder):
    for template in "inversion", "training":
        yield run(COMMAND, folder, "init", template, "--template", template, size=f"template {template}")
    yield run(COMMAND, folder / "inversion", "power", "recognition", size="template inversion")


def on_faces(study, rng, count):
    photograph(rng, count, photos := study.parent / f"photos-{count}")
    for name, *options in ("2004",), ("masked", "--equate"):
        options += ["--format", name, "--name", f"{name}-{count}", "--pattern", "{group}/{face}"]
        size = f"{count} photographs of 1350 x 1350 with templates, as {name}"
        yield run(COMMAND, study, "stimuli", "prepare", photos, *options, size=size)
        shutil.rmtree(study / "stimuli" / f"{name}-{count}")


def with_more_sessions(study):
    large = partial(run, COMMAND, study, size="1,520 sessions")
    yield [large("simulate", size="152 more, to 1,520") for _ in range(9)][-1]
    yield from (large("status"), large("analyze", memory=True), large("export", "bids"), imported(study))


def with_more_faces(study):
    for manifest in study.glob("stimuli/*/manifest.csv"):
        multiply_faces(manifest)
    yield from (run(COMMAND, study, command, size="4,044 images") for command in ("check", "describe"))
    yield run(COMMAND, study, "stimuli", "review", "faces-1994", size="3,200 images")


def photograph(rng, count, folder):
    for number in range(count):
        pixels, points = draw_face(draw_traits(rng, 0, 2, "male"), False, STUDIO, number)
        file = folder / "AB"[number % 2] / f"{number}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(file, quality=90)
        np.savetxt(file.with_suffix(".tem"), points, header=str(len(points)), comments="")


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


def run(command, folder, *arguments, size="", memory=False):
    """To watch the `memory` slows a command a little."""
    start, before, peaks, ended = time.perf_counter(), os.times(), [0], threading.Event()
    process = psutil.Popen([*command, *map(str, arguments)], cwd=folder, stdout=subprocess.DEVNULL)

    def watch():
        while memory and not ended.wait(0.1):
            with suppress(psutil.Error):  # forked copies share most of their pages, which PSS counts once
                used = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
                peaks.append(sum(getattr(each, "pss", each.rss) for each in used))

    threading.Thread(target=watch, daemon=True).start()
    failed, seconds = process.wait(), time.perf_counter() - start
    ended.set()
    if failed:
        raise RuntimeError(f"facespace {arguments[0]} failed")
    processor = sum(os.times()[2:4]) - sum(before[2:4])
    name = " ".join(
        str(word) for word in arguments[: 2 if arguments[0] in ("export", "power", "stimuli") else 1]
    )
    return Result(f"`{name}`", size, seconds, max(peaks) / 2**20 or None, f"{processor:.2g} s of CPU")
