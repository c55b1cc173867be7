"""One trial on the screen: its timing, its answers and its rows."""

from collections.abc import Callable
from math import inf

from ...protocols.tasks.declaration import Row
from ..display.interface import Cue, Flip
from ..steps import Preview, Progress, Step, Trial, View
from .schedule import PausedError, Schedule, StoppedError


class TrialRun:
    """Making one puts the trial on the screen. `first_row` is its place in the plan."""

    def __init__(self, schedule: Schedule, trial: Trial, first_row: int) -> None:
        self._schedule, self._screen = schedule, schedule.screen
        self._trial, self._first_row = trial, first_row
        self._fixed_pace = trial.response_gap is not None
        self._progress, self._cut = Progress(), False
        if trial.fixation:
            cross = trial.view(self._progress, face=False)._replace(cross=True)
            schedule.hold(schedule.show_when_due(cross, trial.fixation), trial.fixation)
        lasting = trial.preview.duration if trial.preview else trial.duration or inf
        self.onset = self.offset = schedule.show_when_due(trial.opening, lasting)
        self._previewed: tuple[Flip, Flip] | None = None  # when those faces came and went
        self._face_is_up = True

    def run(self, save: Callable[["TrialRun"], None], upcoming: Step | None) -> None:
        """`save` is called as soon as the rows are known, and never when a change of screen is due."""
        trial = self._trial
        try:
            if trial.preview:
                self._follow(trial.preview)
            self._collect(upcoming)
        except (PausedError, StoppedError):
            self._change_to(View())
            # A timed face is never shown twice. Other trials lose nothing by starting again.
            if trial.duration or trial.preview:
                self._cut = not self._progress.answers
                save(self)
            raise
        if self._fixed_pace:
            save(self)
            self._schedule.hold(self.onset, trial.duration or 0, trial.blank)
            return
        blank = trial.view(self._progress, face=False)
        if trial.judge and trial.feedback_duration:
            _, words, right = trial.judge[self._progress.answers[0].option.key]
            feedback = self._change_to(
                blank._replace(faces=trial.faces, feedback=words, right=right), trial.feedback_duration
            )
            save(self)
            self._schedule.hold(feedback, trial.feedback_duration)
            cleared = self._schedule.show_when_due(blank._replace(chosen=()), trial.blank)
            self._schedule.hold(cleared, trial.blank)
        else:
            self._schedule.hold(self._change_to(blank, trial.blank), trial.blank)
            save(self)

    def _follow(self, preview: Preview) -> None:
        """Go on from the preview to the faces that are asked about."""
        schedule, trial, came, went = self._schedule, self._trial, self.onset, None
        schedule.hold(came, preview.duration)
        if preview.blank:
            went = schedule.show_when_due(trial.view(self._progress, face=False), preview.blank)
            self.offset, self._face_is_up = went, False
            schedule.hold(went, preview.blank)
        self.onset = self.offset = schedule.show_when_due(trial.view(self._progress), trial.duration or inf)
        self._previewed, self._face_is_up = (came, went or self.onset), True

    def _change_to(self, view: View, lasting: float = inf, at: float | None = None) -> Flip:
        """Show a view that ends the face's measured duration, if nothing has yet."""
        flip = self._screen.show(view, at, lasting)
        if self._face_is_up:
            self.offset, self._face_is_up = flip, False
        return flip

    def _collect(self, upcoming: Step | None) -> None:
        """Take answers, and the face away when its time is up, until nothing more can happen."""
        screen, trial = self._screen, self._trial
        face_off = self.onset.anchor + screen.whole_frames(trial.duration) if trial.duration else inf
        gap = max(trial.response_gap or 0, 2 * screen.lead)  # time to save the row and draw the next
        closes = face_off + max(trial.blank - gap, 0) if self._fixed_pace else inf
        while (cue := self._cue()) or (self._fixed_pace and self._face_is_up):
            if press := self._schedule.press(face_off - screen.lead if self._face_is_up else closes, cue):
                before, self._progress = self._progress, trial.react(self._progress, press)
                # Marking an answer must not make the screen late for a change that is nearly due.
                change = face_off if self._face_is_up else closes
                stays = (
                    self._fixed_pace or self._cue()
                ) and screen.now() + 3 * screen.lead + screen.backlog < change
                if self._progress != before and stays:
                    screen.show(trial.view(self._progress, self._face_is_up))
            elif self._face_is_up:
                self._change_to(trial.view(self._progress, face=False), trial.blank, face_off)
                if isinstance(upcoming, Trial):
                    screen.prepare(upcoming.opening)
            else:
                return

    def _cue(self) -> Cue | None:
        answers, asks = self._progress.answers, self._trial.asks
        if len(answers) == len(asks):
            return None
        since = answers[-1].time if answers else self.onset.time + self._trial.minimum
        return Cue(since, asks[len(answers)], self._first_row + self._trial.row_of(len(answers)))

    def rows(self) -> list[Row]:
        trial, since = self._trial, self.onset.time
        flips = [self.onset, self.offset, *(flip for flip in self._previewed or () if flip is not self.onset)]
        counts = [flip.dropped for flip in flips if flip.dropped is not None]
        timing = {
            "duration": round(self.offset.time - self.onset.time, 5),
            "planned_duration": trial.duration if self._fixed_pace else None,
            "dropped_frames": sum(counts) if counts else None,
            "interrupted": int(self._cut),
        }
        if self._previewed:
            timing["preview_duration"] = round(self._previewed[1].time - self._previewed[0].time, 5)
        rows = [row | timing for row in trial.rows]
        for place, (option, time) in enumerate(self._progress.answers):
            row, rt, since = rows[trial.row_of(place)], round(time - since, 5), time
            if column := trial.asks[place].column:
                row |= {column: option.response, f"{column}_rt": rt}
            else:
                row |= {"key": option.key, "response": option.response, "rt": rt}
                row |= trial.judge[option.key].columns if trial.judge else {}
        return rows
