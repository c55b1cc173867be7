"""A lab in which things happen at random, beside a plain record of what is true."""

import os
import random
import re
import shutil
import time
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from support_runner import at_rows, crash, merge, resave, sit, small_study

from facespace.analysis.pipeline import analyse_batch
from facespace.analysis.report.page import write_page
from facespace.analysis.report.participants import participants_section
from facespace.analysis.screening.load import load_batch
from facespace.experiments.session.amend import DesignChangedError
from facespace.protocols.study import Study
from facespace.stimuli.study_faces import sharing_face_sets
from support import edit, facespace, rows_of, why

ROWS = {"recognition": 12, "similarity": 15}
FIRST_ANSWER = {"recognition": 4, "similarity": 0}
EDITS = [{"blank": 1}, {"blank": 2}, {"question": "Well?"}, {"question": "And?"}]


@dataclass(eq=False)
class Sitting:
    id: str
    participant: str
    protocol: str
    design: tuple
    sent: dict = field(default_factory=dict)
    state: str = "interrupted"
    withdrawn: bool = False

    @property
    def note(self):
        return f"remark {self.id[-8:][::-1]}"


class Lab:
    def __init__(self, folder, seed):
        self.folder, self.rng, self.names = folder, random.Random(seed), count()
        self.root = small_study(folder / "study")
        edit(
            self.root / "study.yaml",
            analysis={"recognition": {"mixed_model": False}, "identification": {"resamples": 0}},
        )
        for name in {*Study.open(self.root).protocol_files} - {*ROWS}:
            (self.root / f"protocols/{name}.yaml").unlink()
        self.settings = {name: {} for name in ROWS}
        self.together = {name: [] for name in ROWS}  # the sets of designs that amendments have joined
        self.sittings, self.named, self.done = [], set(), []

    def step(self):
        weights = {
            self.run: 3,
            self.kill: 3,
            self.resume: 5,
            self.resave: 2,
            self.move: 1,
            self.copy: 3,
            self.merge: 1,
        }
        weights |= {
            self.edit: 2,
            self.amend: 10,
            self.correct: 1,
            self.abandon: 1,
            self.withdraw: 2,
            self.analyze: 1,
        }
        while not (action := self.rng.choices([*weights], [*weights.values()])[0])():
            pass  # it had nothing to act on
        self.done.append(action.__name__)
        self.check()

    # What happens.

    def run(self, killed=False, root=None):
        protocol, root = self.rng.choice([*ROWS]), root or self.root
        design, earlier = self._design(protocol), self._holding_slots(protocol)
        amended = any(design in joined for joined in self.together[protocol])
        allowed = not earlier or amended or design in {each.design for each in earlier}
        before, sitter = (
            {file.name for file in root.glob("data/real/*.json")},
            self._sitter(protocol, 0, killed, root),
        )
        in_study = root == self.root
        try:
            sit(root, protocol, sitter=sitter)
        except DesignChangedError:
            assert not allowed
            return True
        assert allowed
        (name,) = {file.name for file in (self.root if in_study else root).glob("data/real/*.json")} - before
        name = name.removesuffix(".json")
        state = "interrupted" if killed else "finished"
        self.sittings.append(Sitting(name, name.partition("~")[0], protocol, design, sitter.sent, state))
        self._command("note", self.sittings[-1], self.sittings[-1].note, root=self.root if in_study else root)
        return True

    def kill(self):
        return self.run(killed=True)

    def resume(self):
        if each := self._any(state="interrupted"):
            row = max(each.sent, default=FIRST_ANSWER[each.protocol] - 1) + 2
            killed = self.rng.random() < 0.3 and row < ROWS[each.protocol] - 1
            sitter = self._sitter(each.protocol, row + 1, killed, self.root)
            ended = sit(
                self.root, each.protocol, each.participant, sitter=sitter, resuming=True, session_id=each.id
            )
            assert not each.sent.keys() & sitter.sent.keys()
            each.sent, each.state = each.sent | sitter.sent, "finished" if ended else "interrupted"
        return each

    def resave(self):
        files = sorted(self.root.glob("data/real/*.csv"))
        form = self.rng.choice([(",", "utf-8"), (",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
        return files and not resave(self.rng.choice(files), *form)

    def move(self):
        moved = self.root.rename(self.folder / f"drive {next(self.names)}")
        self.named, self.root = {moved / file.relative_to(self.root) for file in self.named}, moved
        return True

    def copy(self):
        source = self.root / self.rng.choice(["data/real", "results/tables"])
        target = self.root / self.rng.choice(["data", "old", "results"]) / f"copy {next(self.names)}"
        if source.exists() and self.rng.random() < 0.6:
            return shutil.copytree(source, target)
        if files := sorted(source.glob("*~*")):
            target.parent.mkdir(exist_ok=True)
            file = self.rng.choice(files)
            return shutil.copy(file, target.with_suffix(file.suffix))

    def merge(self):
        """Two booths each run someone in a copy of their own, and so give out the same ID."""
        booth = shutil.copytree(self.root, self.folder / f"booth {next(self.names)}")
        before = len(self.sittings)
        self.run(root=booth)
        theirs, self.sittings = self.sittings[before:], self.sittings[:before]
        self.run()
        merge(booth, self.root)
        shutil.rmtree(booth)
        self.sittings += theirs
        return True

    def edit(self):
        protocol = self.rng.choice([*ROWS])
        self.settings[protocol] |= self.rng.choice(EDITS)
        edit(self.root / f"protocols/{protocol}.yaml", **self.settings[protocol])
        return True

    def amend(self):
        protocol = self.rng.choice([*ROWS])
        design, earlier = self._design(protocol), [each.design for each in self._holding_slots(protocol)]
        if others := [each for each in earlier if each != design]:
            facespace("amend", protocol, "--reason", "It was meant", cwd=self.root)
            self.together[protocol].append({design, *(others if design in earlier else others[-1:])})
        return others

    def correct(self):
        if each := self._any():
            self._command("correct", each, "--to", participant := f"p{next(self.names)}")
            each.participant = participant
        return each

    def abandon(self):
        if each := self._any(state="interrupted"):
            self._command("abandon", each)
            each.state = "abandoned"
        return each

    def withdraw(self):
        if each := self._any():
            command = "withdraw", "--participant", each.participant, "--yes"
            done = facespace(*command, cwd=self.root, check=False)
            assert bool(done.returncode) == bool(self._namesakes(each)), done.stderr
            if done.returncode:
                done = facespace(*command, "--session", each.id, cwd=self.root)
            each.withdrawn = True
            named = re.search(r"also in (.*): remove them by hand", done.stdout)
            self.named |= {*map(Path, named[1].split(", "))} if named else set()
            self._check_tables(each)
        return each

    def analyze(self):
        """With the tables and the page, and without the figures, which take most of the time."""
        batch = load_batch([], Study.open(self.root))
        if batch.included:
            analysis = analyse_batch(
                replace(batch, samples=[s for s in batch.samples if s.task == "recognition"])
            )
            page = [participants_section(analysis.participants, batch)]
            write_page(self.root / "results/report.html", "Lab", page, analysis.tables)
        return batch.included

    # What must hold.

    def check(self):
        batch = load_batch([], Study.open(self.root))
        for each in self.sittings:
            statuses = [status for status in batch.statuses if status.session_id == each.id]
            if each.withdrawn:
                assert not statuses
                self._check_nothing_left(each)
            else:
                self._check_counted(each, statuses, batch)
        designs = {each.id: each.design for each in self.sittings}
        for protocol in ROWS:
            samples = [sample for sample in batch.samples if sample.protocols == [protocol]]
            for sample in samples:
                found = {designs[status.session_id] for status in sample.included}
                assert found <= self._pooled_with(protocol, min(found))
            stored = [designs[status.session_id] for sample in samples for status in sample.included]
            assert len(samples) <= len(set(stored))

    def _check_counted(self, each, statuses, batch):
        kept = [status for status in statuses if why(status) != "copy"]
        assert len(kept) == 1, [(status.label, status.reason) for status in statuses]
        (status,), namesakes = kept, self._namesakes(each)
        rows = batch.trials.loc[batch.trials["session"] == status.number]
        assert {
            int(n) - 1: key for n, key in zip(rows["trial"], rows["key"], strict=True) if key
        } == each.sent
        assert status.participant == each.participant
        true_reasons = {
            "": each.state == "finished" and len(rows) == ROWS[each.protocol],
            "unfinished": each.state != "finished",
            "clash": any(other.protocol == each.protocol and not other.withdrawn for other in namesakes),
            "withdrawn": any(other.withdrawn for other in namesakes) and "not this session" in status.reason,
        }
        assert true_reasons.get(why(status)), status.reason

    def _check_nothing_left(self, each):
        marks = [
            mark.encode(encoding) for mark in (each.id, each.note) for encoding in ("utf-8", "utf-16-le")
        ]
        for file in (*self.root.glob("[dor]*/**/*"), *Path(os.environ["FACESPACE_SPOOL"]).rglob("*")):
            if file.is_file() and file not in self.named and not file.name.startswith("withdrawn"):
                assert each.id not in file.name and not any(mark in file.read_bytes() for mark in marks), file

    def _check_tables(self, each):
        for file in set(self.root.glob("[dor]*/**/sdt_by_observer.csv")) - self.named:
            assert not {row["participant"] for row in rows_of(file)} & {
                each.participant,
                each.id.partition("~")[0],
            }

    def _sitter(self, protocol, first_row, killed, root):
        rows = range(max(first_row, FIRST_ANSWER[protocol] + 1), ROWS[protocol])
        accident = self.rng.choice([None, self.resave, self.move]) if root == self.root else None

        def happen():
            time.sleep(0.03)  # for the row before to reach the study folder
            accident()

        actions = {self.rng.choice(rows): happen} if accident and rows else {}
        return at_rows(
            actions | ({self.rng.choice(rows[:-1] or rows): crash} if killed else {}), self.rng.random()
        )

    def _command(self, name, each, *more, root=None):
        options = "--participant", each.participant, "--session", each.id
        facespace(name, each.protocol, *more, *options, cwd=root or self.root)

    def _design(self, protocol):
        return tuple(sorted(self.settings[protocol].items()))

    def _pooled_with(self, protocol, design):
        pooled = {design}
        for _ in self.together[protocol]:
            pooled = pooled.union(*(joined for joined in self.together[protocol] if joined & pooled))
        return pooled

    def _holding_slots(self, protocol):
        return [
            each
            for each in self.sittings
            if each.protocol == protocol and not each.withdrawn and each.state != "abandoned"
        ]

    def _namesakes(self, each):
        return [
            other for other in self.sittings if other is not each and other.participant == each.participant
        ]

    def _any(self, state=None):
        fitting = [each for each in self.sittings if not each.withdrawn and state in (None, each.state)]
        return self.rng.choice(fitting) if fitting else None


def live_through(folder, seed, steps):
    lab = Lab(folder, seed)
    try:
        with sharing_face_sets():  # no step changes them
            for _ in range(steps):
                lab.step()
    except BaseException as error:
        error.add_note(f"Seed {seed}, after: {', '.join(lab.done)}")
        raise
    return lab.done
