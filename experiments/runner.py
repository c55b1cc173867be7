"""The one runner: it takes a person, or a simulated responder, through the steps of any task."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, inf
from typing import NamedTuple, Protocol

from ..data.columns import Row
from ..data.journal import Journal
from ..data.sessions import now
from .resuming import Position, position
from .steps import Ask, Countdown, Form, Page, Press, Progress, Step, Trial, View
from .tasks import CONSENT, script

CLOSE = "close"  # the key that a closed window reports
QUIT_KEYS = ("q", "a")  # keys are named by place, and AZERTY has its Q where QWERTY has A
LEAD_IN = 1.0  # the longest blank between a page and a trial, in seconds
FAREWELL = 10.0  # the longest that the last page stays


class Flip(NamedTuple):
    time: float  # when the view appeared, as measured
    anchor: float  # the time to count on from, so that small delays do not add up
    dropped: int


class Cue(NamedTuple):
    """What the runner is waiting for. A person sees it on the screen, and a responder is told."""

    since: float
    ask: Ask | None = None
    row: int | None = None
    keys: tuple[str, ...] = ()  # those that leave a page


class Screen(Protocol):
    lead: float  # `show` must be called this long before a view is due

    def now(self) -> float: ...
    def prepare(self, view: View) -> None: ...
    def show(self, view: View, at: float | None = None) -> Flip: ...
    def whole_frames(self, seconds: float) -> float: ...
    def next_press(self, until: float, cue: Cue | None) -> Press | None: ...


class _StoppedError(Exception):
    """The session ends here, and may be resumed. The argument is the event to record."""


class _EscapeError(Exception):
    pass


@dataclass
class _Showing:
    """One trial as it has gone so far."""

    onset: Flip
    offset: Flip | None = None
    progress: Progress = Progress()  # noqa: RUF009 (a tuple)


class Runner:
    def __init__(self, screen: Screen, journal: Journal, resuming: bool = False) -> None:
        header = journal.session.header
        self._screen, self._journal, self._protocol = screen, journal, header.settings
        self._steps = script(header.settings, header.plan, header.own_group, header.face_groups)
        self._start = screen.now() - ((now() - header.started).total_seconds() if resuming else 0)
        self._due: float | None = None  # when the next step is to appear, if a trial is running out
        self._between_trials = False  # whether the record says that no trial is on the screen
        self._last_seen = self._start  # when the previous trial's face went
        self._phase: str | None = None
        self._after_gap = False
        if resuming:
            self._take_up(position(self._steps, journal))

    def _take_up(self, position: Position) -> None:
        self._steps = [Page(self._protocol.texts.resumed, "notice"), *position.steps]
        self._last_seen, self._phase = self._start + position.last_seen, position.phase
        self._after_gap = self._between_trials = True
        gap = round(self._screen.now() - self._last_seen, 3)
        self._journal.add_event("resume", gap=gap, trial=position.next_row + 1, interrupted=len(position.cut))
        self._journal.add_rows([row | {"interrupted": 1} for row in position.cut])

    def run(self) -> str:
        """Run to the end, or until stopped. Gives the last event: end, declined, quit or closed."""
        try:
            for step, upcoming in zip(self._steps, [*self._steps[1:], None], strict=True):
                while not self._attempt(step, upcoming):
                    pass
            self._journal.add_event("end")
            self._farewell(self._protocol.texts.finished)
        except _StoppedError as stop:
            self._journal.add_event(outcome := stop.args[0], trial=self._journal.rows_written + 1)
            if outcome == "declined" and self._protocol.consent:
                self._farewell(self._protocol.consent.declined)
            return outcome
        return "end"

    def _attempt(self, step: Step, upcoming: Step | None) -> bool:
        """Whether the step is over. After a pause it may need another go."""
        written = self._journal.rows_written
        try:
            if isinstance(step, Trial):
                self._trial(step, upcoming)
            else:
                self._interlude(step)
        except _EscapeError:
            self._pause()
            return self._journal.rows_written > written
        return True

    def _pause(self) -> None:
        self._due, self._after_gap = None, True
        self._leave_trials("pause")
        while True:
            with suppress(_EscapeError):
                if self._choose(View(self._protocol.texts.paused), ("space", *QUIT_KEYS)) == "space":
                    return
                raise _StoppedError("quit")

    def _farewell(self, text: str) -> None:
        with suppress(_EscapeError, _StoppedError):
            self._choose(View(text), ("space",), FAREWELL)

    def _leave_trials(self, event: str) -> None:
        self._journal.add_event(event, trial=self._journal.rows_written + 1)
        self._between_trials = True

    def _press(self, until: float, cue: Cue | None = None) -> Press | None:
        """The next press made since the cue. One made earlier, such as a held key, answers nothing."""
        while press := self._screen.next_press(until, cue):
            if press.key == CLOSE and not press.click:
                raise _StoppedError("closed")
            if press.key == "escape" and not press.click:
                raise _EscapeError
            if cue and press.time >= cue.since:
                return press
        return None

    def _show_when_due(self, view: View) -> Flip:
        due, self._due = self._due, None
        if due is not None:
            self._screen.prepare(view)
            self._press(due - self._screen.lead)
        return self._screen.show(view, due)

    def _choose(self, view: View, keys: tuple[str, ...], within: float = inf) -> str | None:
        shown = self._show_when_due(view).time
        cue = Cue(shown, keys=keys)
        while (press := self._press(shown + within, cue)) and (press.click or press.key not in keys):
            pass
        return press and press.key

    def _interlude(self, step: Page | Countdown | Form) -> None:
        if isinstance(step, Page):
            self._leave_trials(step.kind)
            self._choose(View(step.text, self._protocol.texts.go_on), ("space",))
        elif isinstance(step, Countdown):
            self._leave_trials("break")
            self._count_down(step)
        else:
            self._leave_trials("form")
            self._form(step)

    def _count_down(self, step: Countdown) -> None:
        end = self._last_seen + step.seconds
        left = ceil(end - (self._due or self._screen.now()))
        while left > 0:
            self._show_when_due(View(step.text, f"{left // 60}:{left % 60:02}"))
            left = min(left - 1, ceil(end - self._screen.now()) - 1)
            self._press(end - left)

    def _form(self, form: Form) -> None:
        if form.ask:
            options = {option.key: option for option in form.ask.options}
            _, label, response = options[self._choose(View(form.text, asks=(form.ask,)), (*options,)) or ""]
        else:
            label, keys = "", ("return", "backspace", *"0123456789")
            while (key := self._choose(View(form.text, label + "_"), keys)) != "return":
                label = label[:-1] if key == "backspace" else f"{label}{key}"[:6]
            response = int(label) if label else None
        if form.item != CONSENT:
            self._journal.add_event("answer", item=form.item, response=response, label=label)
        elif response:
            self._journal.add_event("consent")
        else:
            raise _StoppedError("declined")

    def _trial(self, trial: Trial, upcoming: Step | None) -> None:
        screen = self._screen
        if self._between_trials:
            self._enter_trials(trial)
        showing = _Showing(self._show_when_due(trial.view(Progress())))
        try:
            self._collect(trial, showing, upcoming)
        except (_EscapeError, _StoppedError):
            showing.offset = showing.offset or screen.show(View())
            # A timed face is never shown twice. Other trials lose nothing by starting again.
            if trial.duration:
                self._record(trial, showing, cut=not (trial.asks and showing.progress.answers))
            raise
        if trial.duration and trial.response_gap is not None:
            self._record(trial, showing)
            self._due = showing.onset.anchor + sum(map(screen.whole_frames, (trial.duration, trial.blank)))
        else:
            self._end_at_answer(trial, showing)

    def _enter_trials(self, trial: Trial) -> None:
        blank = self._screen.show(View())
        self._screen.prepare(trial.view(Progress()))
        self._due = blank.anchor + self._screen.whole_frames(min(max(trial.blank, 0.25), LEAD_IN))
        self._press(self._due - 0.2)  # announced late, so that a crash in the blank seldom costs a trial
        phase = trial.rows[0]["phase"]
        delay = round(self._due - self._last_seen, 3) if self._phase not in (phase, None) else None
        self._journal.add_event("trials", trial=self._journal.rows_written + 1, phase=phase, delay=delay)
        self._between_trials, self._phase = False, phase

    def _collect(self, trial: Trial, showing: _Showing, upcoming: Step | None) -> None:
        """Take answers, and the face away when its time is up, until nothing more can happen."""
        screen, onset = self._screen, showing.onset
        face_off = onset.anchor + screen.whole_frames(trial.duration) if trial.duration else inf
        fixed = trial.response_gap is not None
        closes = face_off + max(trial.blank - (trial.response_gap or 0), 0) if fixed else inf
        while True:
            answers = showing.progress.answers
            waiting = len(answers) < len(trial.asks)
            if not waiting and (showing.offset or not fixed):
                return
            since = answers[-1].time if answers else onset.time + trial.minimum
            cue = (
                Cue(since, trial.asks[len(answers)], self._journal.rows_written + len(answers))
                if waiting
                else None
            )
            press = self._press(closes if showing.offset else face_off - screen.lead, cue)
            if press:
                before, showing.progress = showing.progress, trial.react(showing.progress, press)
                ends = not fixed and len(showing.progress.answers) == len(trial.asks)
                # Marking an answer must not make the screen late for a change that is nearly due.
                next_change = face_off + trial.blank if showing.offset else face_off
                if showing.progress != before and not ends and screen.now() + 3 * screen.lead < next_change:
                    screen.show(trial.view(showing.progress, face=not showing.offset))
            elif showing.offset:
                return
            else:
                showing.offset = screen.show(trial.view(showing.progress, face=False), face_off)
                if isinstance(upcoming, Trial):
                    screen.prepare(upcoming.view(Progress()))

    def _end_at_answer(self, trial: Trial, showing: _Showing) -> None:
        screen, view = self._screen, trial.view(showing.progress, face=False)
        if trial.judge and trial.feedback_duration:
            words = trial.judge(showing.progress.answers[0].option)[1]
            showing.offset = screen.show(view._replace(faces=trial.faces, feedback=words))
            self._record(trial, showing)
            self._due = showing.offset.anchor + screen.whole_frames(trial.feedback_duration)
            blank = self._show_when_due(view._replace(chosen=(), initial=""))
        else:
            blank = screen.show(view)
            showing.offset = showing.offset or blank
            self._record(trial, showing)
        self._due = blank.anchor + screen.whole_frames(trial.blank)

    def _record(self, trial: Trial, showing: _Showing, cut: bool = False) -> None:
        onset, offset = showing.onset, showing.offset or showing.onset
        timing = {
            "onset": round(onset.time - self._start, 5),
            "duration": round(offset.time - onset.time, 5),
            "planned_duration": trial.duration if trial.response_gap is not None else None,
            "dropped_frames": onset.dropped + offset.dropped,
            "gap": round(onset.time - self._last_seen, 3) if self._after_gap and self._seen_any else None,
            "interrupted": int(cut),
        }
        self._journal.add_rows([row | timing for row in _answered(trial, showing)])
        self._last_seen, self._after_gap = offset.time, False

    @property
    def _seen_any(self) -> bool:
        return self._last_seen > self._start


def _answered(trial: Trial, showing: _Showing) -> Sequence[Row]:
    rows, since = list(trial.rows), showing.onset.time
    for index, (option, time) in enumerate(showing.progress.answers):
        rows[index] = rows[index] | {
            "key": option.key,
            "response": option.response,
            "rt": round(time - since, 5),
        }
        if trial.judge:
            rows[index] |= trial.judge(option)[0]
        since = time
    return rows
