"""One person's visits, in which accidents happen at random."""

import os
import random
from pathlib import Path

from support_runner import Crash, Sitter, come, study_with_visits

from facespace.analysis.screening.load import load_batch
from facespace.data.recording.attendance import attendances
from facespace.data.recording.registry import Registry, recover_backups
from facespace.protocols.study import Study
from support import facespace, rows_of

CONSENT = {"text": "Will you take part?", "agree": "yes", "decline": "no", "declined": "Goodbye."}
PROTOCOLS = {
    "memory": ("recognition", {"consent": CONSENT, "list_pairs": 1, "retention": 0}),
    "pairs": ("similarity", {"faces_per_group": 2, "averages": False}),
}
VISITS = {"day1": {"protocols": ["pairs", "memory/study"]}, "day2": {"protocols": ["pairs", "memory/test"]}}


class Visitor:
    def __init__(self, folder, seed):
        self.rng, self.participant, self.done = random.Random(seed), "0", []
        self.root = study_with_visits(folder / "study", PROTOCOLS, visits=VISITS)

    def attendance(self):
        recover_backups(study := Study.open(self.root))
        return next(iter(attendances(study.settings, Registry(study, "real").sessions)), None)

    def come(self):
        """Whether there was a visit to come to."""
        if (attendance := self.attendance()) and not attendance.visit:
            return False
        accidents = {self.rng.randrange(40): each for each in (self.kill, self.move, self.correct)}
        looks = iter(range(10**6))
        sitter = Sitter(lambda sitter, cue: accidents.get(next(looks), lambda: None)())
        visit = attendance.visit if attendance else "day1"
        come(self.root, visit, self.participant, "A", sitter, resuming=bool(attendance))
        return True

    def kill(self):
        self.done.append("kill")
        raise Crash

    def move(self):
        self.done.append("move")
        self.root = self.root.rename(self.root.with_name(f"drive {len(self.done)}"))

    def correct(self):
        self.done.append("correct")
        earlier, self.participant = self.participant, str(len(self.done))
        options = "--participant", earlier, "--session", "day1", "--to", self.participant
        facespace("correct", "pairs", *options, cwd=self.root)

    def check(self):
        """Every session is whole and is theirs, and nothing is left on this computer."""
        sessions, cut = self.attendance().sessions, 0
        for session in sessions:
            rows = rows_of(session.file(".csv"))
            shown = [
                [row.get("face") or row["left_face"] for row in each] for each in (rows, session.header.plan)
            ]
            assert shown[0] == shown[1]
            cut += sum(row["interrupted"] == "1" for row in rows)
        assert cut <= self.done.count("kill") and sum(each.has("consent") for each in sessions) == 1
        included = load_batch([], Study.open(self.root)).included
        assert [status.participant for status in included] == [self.participant] * 3
        assert not any(Path(os.environ["FACESPACE_SPOOL"]).rglob("*~*"))


def live_through_visits(folder, seed):
    visitor = Visitor(folder, seed)
    try:
        while visitor.come():
            assert len(visitor.done) < 100
        visitor.check()
    except BaseException as error:
        error.add_note(f"Seed {seed}, after: {', '.join(visitor.done)}")
        raise
    return visitor.done
