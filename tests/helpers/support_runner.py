"""People's sessions without a window: the real runner and record, on a clock that jumps."""

import csv
import io
import os
import random
import re
import shutil
import sys
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from facespace.data.recording.registry import Registry
from facespace.data.recording.session import Session
from facespace.data.recording.writer import SafeSessionWriter
from facespace.experiments.session.prepare import Setup
from facespace.experiments.session.runner import Runner
from facespace.experiments.session.start import begin, resume
from facespace.experiments.simulation.simulated_input import NoScreen
from facespace.experiments.steps import Press
from facespace.experiments.visits.sitting import attend
from facespace.protocols.shipped_protocols import protocol_text
from facespace.protocols.study import Study
from support import edit


class Crash(BaseException):
    pass


class Sitter(NoScreen):
    """Answers at random after half a second. `act(sitter, cue)` may give a key or a Press instead."""

    def __init__(self, act=lambda sitter, cue: None, seed=0):
        super().__init__()
        self.act, self.rng = act, random.Random(seed)
        self.views, self.sent = [], {}

    def show(self, view, *when):
        flip = super().show(view, *when)
        self.views.append((flip.time, view))
        return flip

    def load(self, *session):
        return {}

    def close(self):
        pass

    def next_press(self, until, cue):
        press = self.act(self, cue)
        if isinstance(press, str):
            press = Press(press, self.now())
        elif press is None and cue and cue.row is not None:
            press = Press(self.rng.choice(cue.ask.options).key, cue.since + 0.5, cue.ask.by_mouse)
        elif press is None and cue:
            press = Press(cue.keys[0], cue.since + 0.5)
        if not press or press.time > until:
            return super().next_press(until, cue)
        super().next_press(press.time, cue)
        if cue and cue.row is not None:
            self.sent[cue.row] = press.key
        return press


def register(root, protocol, participant=None, group="A", kind="real"):
    study = Study.open(root)
    setup = Setup.load(study, protocol)
    with Registry.editing(study, kind) as registry, ExitStack() as held:
        return registry.add(setup.header(registry, participant, group, {}), held)


def run(session, sitter=None, resuming=False):
    writer = SafeSessionWriter(Session(session.folder, session.id))
    try:
        return Runner(sitter or Sitter(), writer, resuming).run()
    except Crash:
        return "crash"
    finally:
        writer.close()


def record(root, protocol, participant=None, group="A", kind="real", seed=0):
    """A whole session."""
    session = register(root, protocol, participant, group, kind)
    run(session, Sitter(seed=seed))
    return Session(session.folder, session.id)


def crash_at(row):
    def act(sitter, cue):
        if cue and cue.row == row:
            raise Crash

    return Sitter(act)


def sit(root, protocol, participant=None, group="A", sitter=None, resuming=False, session_id=None):
    """As `facespace run` does it, with all its checks. A crash is a kill, after which nothing is tidied."""
    study, sitter = Study.open(root), sitter or Sitter()
    with _killed_by_a_crash():
        if resuming:
            return resume(study, protocol, participant, None, "real", lambda display: sitter, session_id)
        return begin(study, protocol, participant, group, "real", lambda display: sitter)


def come(root, visit, participant=None, group="A", sitter=None, resuming=False, confirm=None):
    """The same for a visit."""
    sitter = sitter or Sitter()
    with _killed_by_a_crash():
        return attend(
            Study.open(root), visit, participant, group, "real", lambda _: sitter, confirm, resuming
        )


@contextmanager
def _killed_by_a_crash():
    close = SafeSessionWriter.close

    def unless_killed(writer):
        return writer._copier.shutdown() if isinstance(sys.exception(), Crash) else close(writer)

    with patch.object(SafeSessionWriter, "close", unless_killed), suppress(Crash):
        yield


class Calendar:
    """Moves the time of day that records and visits go by."""

    def __init__(self, monkeypatch):
        self.hours, calendar = 0, self

        class Later(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + timedelta(hours=calendar.hours)

        monkeypatch.setattr("facespace.data.recording.session.datetime", Later)


def resave(file, separator=",", encoding="utf-8"):
    """As a spreadsheet saves a CSV: CRLF, no leading zeros, and numbers in its own style."""
    text = file.read_bytes().decode("utf-16" if file.read_bytes()[:1] == b"\xff" else "utf-8-sig")
    point = "," if separator == ";" else "."
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(
        [
            f"{float(cell):.10g}".replace(".", point) if re.fullmatch(r"\d+(\.\d+)?", cell) else cell
            for cell in row
        ]
        for row in csv.reader(io.StringIO(text), delimiter=re.search("[,;\t]", text)[0])
    )
    file.write_bytes(saved.getvalue().encode(encoding))


def at_rows(actions, seed=0):
    """A sitter who has something happen when each of these rows is asked."""

    def act(sitter, cue):
        if cue and (action := actions.pop(cue.row, None)):
            action()

    return Sitter(act, seed)


def crash():
    raise Crash


def merge(source, target):
    """Copy one booth's sessions into another's folder. Where a file differs, keep both."""
    for file in source.glob("data/real/[!.]*"):
        copy = target / "data/real" / file.name
        while copy.exists() and copy.read_bytes() != file.read_bytes():
            copy = copy.with_stem(f"{copy.stem} (2)")
        shutil.copy(file, copy)


def lock_file(monkeypatch, file):
    """As on Windows while Excel has it open: it can be neither deleted nor moved nor replaced."""
    for name in "unlink", "replace", "rename":
        real = getattr(os, name)

        def refuse(*paths, change=real, **options):
            if file in map(Path, paths):
                raise PermissionError(13, "It is being used by another process", str(file))
            change(*paths, **options)

        monkeypatch.setattr(os, name, refuse)


def small_study(root):
    """The short protocols with 22 faces in all, which is quick to check and to copy."""
    stored = Path(__file__).parents[1] / "fixtures/format-1-study"
    shutil.copytree(stored, root, ignore=shutil.ignore_patterns("real", "recognition.yaml"))
    (root / "protocols/recognition.yaml").write_text(
        protocol_text("recognition", short=True), encoding="utf-8"
    )
    return root


def study_with_visits(root, protocols, **settings):
    """A small study. `protocols` has, by name, the short protocol that each copies and its changes."""
    small_study(root)
    for file in root.glob("protocols/*"):
        file.unlink()
    for name, (shipped, changes) in protocols.items():
        (file := root / f"protocols/{name}.yaml").write_text(
            protocol_text(shipped, short=True), encoding="utf-8"
        )
        edit(file, **{"excludes": []} | changes)
    edit(root / "study.yaml", **settings)
    return root
