"""A stand-in participant, who looks at the screen and answers with real keys and clicks."""

import random
import signal
import time
from functools import partial

from PIL import Image

from facespace.data.recording.session import Session
from facespace.experiments.display.layout import Layout
from facespace.experiments.display.text_panels import BACKGROUND, Painter
from facespace.experiments.steps import Progress, Trial
from facespace.experiments.tasks import script
from facespace.stimuli.faceset import FaceSet
from support import Record, edit

QUICK = {
    "recognition": {
        "pace": "self",
        "study_duration": 0.3,
        "study_blank": 0.05,
        "retention": 0.5,
        "duration": 60,
    },
    "memorability": {"pace": "self", "duration": 60},
    "similarity": {},
    "naming": {
        "training_1": {"cycles": 2, "instructions": "Learn."},
        "study_minimum": 0,
        "feedback_duration": 0.05,
    },
}


def make_quick(study):
    for name, changes in QUICK.items():
        edit(study / "protocols" / f"{name}.yaml", blank=0.05, **changes)


class Participant:
    """Answers a trial only once the screen is, pixel for pixel, its PNGs and panels in their places."""

    def __init__(self, desk, study, protocol, participant="007", seed=0):
        self.desk, self.study, self.protocol, self.id = desk, study, protocol, participant
        self.record, self.rng = Record(study, protocol, participant), random.Random(seed)
        self.sent = {}  # keys, by row
        self.followed_up = {}  # the column and the response, by row
        self.seen = {}  # the run in which each row's trial was on the screen
        self._expected = None, b""  # the view last looked for, and its pixels
        self.shown_again, self.runs, self.trials = [], 0, None

    def sit_down(self, command=None):
        """A `command` is started from cold, as a technician's is."""
        self.runs += 1
        start = partial(self.desk.start, command=command) if command else self.desk.start_warm
        option = "--resume" if self.record.exists else "--group=A"
        self.process = start("run", self.protocol, "--participant", self.id, option, cwd=self.study)

    def _read_plan(self):
        file = self.record.file(".json")
        header = self.header = Session(file.parent, file.stem).header
        steps = script(header.settings, header.plan, header.own_group, header.face_groups)
        self.faces, self.painter = FaceSet.load(self.study / "stimuli" / header.settings.stimuli), Painter()
        self.layout = Layout(self.desk.size, tuple(header.display["face_size"]), steps, self.painter)
        self.trials, row = {}, 0
        for trial in (step for step in steps if isinstance(step, Trial)):
            self.trials[row] = trial
            row += len(trial.rows)

    def picture(self, view):
        picture, scene = Image.new("RGB", self.desk.size, BACKGROUND), self.layout.scene(view)
        for face, left, top in scene.faces:
            picture.paste(Image.open(self.faces.path(*face[:2])).rotate(-face.rotation), (left, top))
        for panel, left, top in map(self.painter.paint, scene.panels):
            picture.paste(panel, (left, top))
        return picture

    def view(self, row, chosen=()):
        return self.trials[row].view(Progress())._replace(chosen=chosen)

    def sees(self, view):
        if self._expected[0] != view:
            self._expected = view, self.picture(view).tobytes()
        return self.desk.screenshot().tobytes() == self._expected[1]

    def centre(self, view, key):
        box = next(box for box in self.layout.scene(view).buttons if box.key == key)
        return box.left + box.width // 2, box.top + box.height // 2

    def next_trial(self, stop=lambda: False):
        """Go through any pages, and give the row of the trial on the screen. None once it is over."""
        deadline = time.monotonic() + 90
        while self.process.poll() is None and not stop():
            assert time.monotonic() < deadline, f"nothing to answer after row {len(self.record.rows)}"
            if not self.record.exists:
                time.sleep(0.02)
                continue
            if self.trials is None:
                self._read_plan()
            row, events = len(self.record.rows), self.record.events
            if row in self.trials and self.seen.get(row) != self.runs and self.sees(self.view(row)):
                self.shown_again += [row] * (row in self.seen)
                self.seen[row] = self.runs
                time.sleep(0.06)
                return row
            if events and events[-1]["event"] != "trials":
                self.desk.key("space")
            time.sleep(0.02)
        assert self.record.exists or self.process.poll() is None, self.process.communicate()[0]
        return None

    def answer(self, row):
        for offset, ask in enumerate(self.trials[row].asks):
            key, _, response = self.rng.choice(ask.options)
            if ask.column:
                self.followed_up[row + self.trials[row].row_of(offset)] = ask.column, str(response)
            else:
                self.sent[row + offset] = key
            if ask.by_mouse:
                self.desk.click(*self.centre(self.view(row), key))
            else:
                self.desk.key(key)

    def play(self, stop=lambda: False):
        while (row := self.next_trial(stop)) is not None:
            self.answer(row)

    def finish(self):
        self.play()
        said = self.process.communicate()[0]
        assert self.process.returncode == 0, said
        return said

    def play_and_kill(self, stop):
        """Whether the kill came before the end."""
        self.play(stop)
        self.process.send_signal(self.rng.choice([signal.SIGKILL, signal.SIGTERM]))
        said = self.process.communicate()[0]
        assert self.process.returncode <= 0 and "Traceback" not in said, said
        return self.process.returncode < 0

    @property
    def finished(self):
        return self.record.exists and any(event["event"] == "end" for event in self.record.events)

    def check_record(self, kills=0):
        """One row for each planned trial, as planned, holding what was sent."""
        rows, plan = self.record.rows, self.header.plan
        assert [row["trial"] for row in rows] == [str(number + 1) for number in range(len(plan))]
        for row, planned in zip(rows, plan, strict=True):
            columns = planned.keys() - {"pictures"}
            assert {name: row[name] for name in columns} == {name: str(planned[name]) for name in columns}
        assert not self.shown_again
        cut = [start for start in self.trials if rows[start]["interrupted"] == "1"]
        assert len(cut) <= kills
        for start in cut:  # a trial that the next one followed was complete
            following = start + len(self.trials[start].rows)
            assert start not in self.seen or self.seen.get(following) != self.seen[start]
        kept = {number: row["key"] for number, row in enumerate(rows) if row["interrupted"] == "0"}
        assert kept == {number: self.sent.get(number, "") for number in kept}
        for number, (column, response) in self.followed_up.items():
            assert number not in kept or rows[number][column] == response
