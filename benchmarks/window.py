"""The window under Xvfb: the error of response times, the cost of a frame, and a long session."""

import multiprocessing
import os
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import Result

from facespace.cli.options import psychopy_window
from facespace.experiments.new_study import create_study
from facespace.experiments.session.prepare import Setup
from facespace.experiments.session.start import Material, window
from facespace.experiments.steps import Progress, Trial
from support import COMMAND, Record, edit, open_desk, wait_for

EVENTS = 200
SPAWN = multiprocessing.get_context("spawn")
# Xvfb has no refresh, so here each picture is made to take the next free sixtieth of a second.
AT_60_HZ = """
import math
from facespace.cli import main
from facespace.experiments.display.psychopy_window import PsychoPyScreen

frames, real_flip = [0, 0], PsychoPyScreen.flip

def flip(screen):
    frames.append(max(math.ceil(screen.now() * 60), frames[-1] + 1))
    real_flip(screen)
    screen.wait(frames[-1 - {queue}] / 60)
    return screen.now()

PsychoPyScreen.flip = flip
main()
"""
SCREENS = {
    "no sync": COMMAND,
    "emulated 60 Hz": [*COMMAND[:2], "-c", AT_60_HZ.format(queue=0)],
    "emulated 60 Hz, queued": [*COMMAND[:2], "-c", AT_60_HZ.format(queue=1)],
}


def measure(rng):
    if not shutil.which("Xvfb"):
        return
    with tempfile.TemporaryDirectory() as folder, open_desk() as desk:
        desk.environment |= {"FACESPACE_SPOOL": folder, "FACESPACE_BOOTH": f"{folder}/booth.yaml"}
        study = create_study(Path(folder) / "study", seed=int(rng.integers(10**6)))
        with ProcessPoolExecutor(1, SPAWN) as apart:  # PsychoPy keeps the first display that it meets
            yield from apart.submit(_in_a_window, study, desk.name, int(rng.integers(10**6))).result()
        yield from _long_session(desk, study.root)


def _in_a_window(study, display, seed):
    os.environ["DISPLAY"] = display
    setup = Setup.load(study, "naming")
    steps = setup.example_steps()
    view = [step for step in steps if isinstance(step, Trial)][-1].view(Progress())
    with window(study, psychopy_window(windowed=False)) as screen:
        Material(setup.protocol, setup.faces, steps).load(screen)
        screen.show(view)
        return [
            _response_times(screen, False, seed),
            _response_times(screen, True, seed),
            _frame(screen, view),
        ]


def _inject(click, seed):
    """Instant taps at random moments, and when each was sent."""
    from Xlib import X, display
    from Xlib.ext.xtest import fake_input

    server, times = display.Display(), []
    kinds, code = ((X.ButtonPress, X.ButtonRelease), 1) if click else ((X.KeyPress, X.KeyRelease), 10)
    for pause in np.random.default_rng(seed).uniform(0.02, 0.06, EVENTS):
        time.sleep(pause)
        for kind in kinds:
            fake_input(server, kind, code)
        times.append(time.time())
        server.flush()
    server.sync()
    return times


def _response_times(screen, click, seed):
    offset, caught = time.time() - screen.now(), []
    with ProcessPoolExecutor(1, SPAWN) as hand:
        sent = hand.submit(_inject, click, seed)
        while (press := screen.next_press(screen.now() + 0.5, None)) or not sent.done():
            caught += [press.time + offset] if press else []
    errors = 1000 * (np.array(caught) - sent.result())  # fails unless every event was caught
    fit, limit = f"error {errors.mean():.2f} ms, SD {errors.std():.2f} ms", 1 if click else 0.5
    work = f"response time, {'clicks' if click else 'keys'}"
    return Result(work, f"{EVENTS} taps", fit=fit, target=f"SD {limit} ms", met=errors.std() <= limit)


def _frame(screen, view):
    from psychopy import visual

    width, height = screen.size
    buttons = [
        visual.ButtonStim(
            screen.window,
            box.text,
            units="pix",
            pos=(box.left + (box.width - width) / 2, (height - box.height) / 2 - box.top),
            size=(box.width, box.height),
            letterHeight=box.size * 0.7,
            padding=0,
        )
        for box in screen.layout.scene(view).buttons
    ]

    def theirs():
        screen.draw(view._replace(asks=()))
        for button in buttons:
            button.draw()
        screen.flip()

    def cost(frame):
        return float(np.median(np.diff([(frame(), time.perf_counter())[1] for _ in range(40)])))

    ours, peer = cost(lambda: screen.show(view)), cost(theirs)
    size = f"{len(buttons)} buttons and a face"
    return Result(
        "a frame", size, ours, peer="ButtonStim", peer_seconds=peer, target="5 x", met=peer >= 5 * ours
    )


def _long_session(desk, study):
    """A fixed pace shows any drift, and the 946 pairs any growth in memory."""
    edit(
        study / "protocols/typicality.yaml",
        faces_per_cell=80,
        duration=0.1,
        blank=0.1,
        response_gap=0.05,
        break_every=0,
    )
    for participant, (screen, command) in enumerate(SCREENS.items()):
        rows, _ = _run(desk, study, "typicality", str(participant), command)
        block = rows[rows["block"] == 1]
        late = 1000 * (block["onset"] - block["onset"].iloc[0] - 0.2 * np.arange(len(block)))
        error = 1000 * (rows["duration"] - 0.1)
        drift = late.iloc[-20:].median() - late.iloc[:20].median()
        fit = (
            f"drift {drift:z.2f} ms; durations off by {error.mean():z.2f} ms, SD {error.std():.2f} ms; "
            f"{rows['dropped_frames'].sum():.0f} frames dropped"
        )
        size = f"{len(block)} trials on end"
        yield Result(f"a fixed pace, {screen}", size, fit=fit, target="no drift", met=abs(drift) < 5)

    edit(study / "protocols/similarity.yaml", blank=0.06)
    rows, memory = _run(desk, study, "similarity", "9")
    blanks = 1000 * ((rows["onset"] - (rows["onset"] + rows["duration"]).shift()) - 0.06)
    growth, change = memory[-1] - memory[100], blanks.iloc[-100:].median() - blanks.iloc[1:101].median()
    fit = f"memory {growth:+.1f} MB from trial 100 to the last; blanks change by {change:z.2f} ms"
    met = growth < 0.02 * memory[100] and abs(change) < 2
    yield Result(
        "a long session", f"{len(rows)} pairs", megabytes=max(memory), fit=fit, target="flat", met=met
    )


def _run(desk, study, protocol, participant, command=COMMAND):
    """The rows, and the memory in use at each."""
    process = desk.start(
        "run", protocol, "--participant", participant, "--group", "A", cwd=study, command=command
    )
    file, memory = Record(study, protocol, participant).file(".csv"), []
    wait_for(file.exists)
    with suppress(psutil.Error):
        while process.poll() is None:
            desk.xdotool("key", "space", "3")
            memory += [psutil.Process(process.pid).memory_info().rss / 2**20] * (
                file.read_bytes().count(b"\n") - 1 - len(memory)
            )
            time.sleep(0.05)
    return pd.read_csv(file), memory
