"""The one runner: it takes a person, or a simulated responder, through the steps of any task."""

from contextlib import suppress
from itertools import zip_longest
from math import ceil, inf

from ...data.recording.session import now
from ...data.recording.writer import SessionWriter
from ..display.interface import ESCAPE, Cue, Screen
from ..display.layout import paged, pause_page
from ..steps import Ask, Countdown, Form, Page, Step, Trial, View
from ..tasks import CONSENT, script
from .resume import Position, before_test, position
from .schedule import PausedError, Schedule, StoppedError
from .trial import TrialRun

QUIT_KEYS = ("q", "a")  # keys are named by place, and AZERTY has its Q where QWERTY has A
LEAD_IN = (0.25, 1.0)  # the shortest and the longest blank between a page and a trial, in seconds
FAREWELL = 10.0  # the longest that the last page stays


class Runner:
    def __init__(
        self, screen: Screen, writer: SessionWriter, resuming: bool = False, waited: float | None = None
    ) -> None:
        """`waited` is a simulation's seconds since the last trial. A person's are on the clock."""
        header = writer.session.header
        self._screen, self._schedule, self._writer = screen, Schedule(screen), writer
        self._protocol = header.settings
        self._steps = script(header.settings, header.plan, header.own_group, header.face_groups)
        self._start = screen.now()
        self._last_seen = self._start  # when the previous trial's face went
        self._phase: str | None = None  # the previous trial's
        self._between_trials = True  # whether the record says that no trial is on the screen
        self._after_gap = resuming
        if resuming:
            self._take_up(position(self._steps, writer), waited)

    def _take_up(self, position: Position, waited: float | None) -> None:
        elapsed = (now() - self._writer.session.header.started).total_seconds()
        elapsed = elapsed if waited is None else position.last_seen + waited
        # With a clock that is behind, the gap cannot be known, and counts as none.
        self._start -= max(elapsed, position.last_seen)
        if elapsed < position.last_seen:
            self._writer.add_event("clock_behind", seconds=round(position.last_seen - elapsed, 3))
        welcome = [] if self._writer.session.is_waiting else [Page(self._protocol.texts.resumed, "notice")]
        self._steps = [*welcome, *position.steps]
        self._last_seen, self._phase = self._start + position.last_seen, position.phase
        gap = round(self._screen.now() - self._last_seen, 3)
        self._writer.add_event("resume", gap=gap, trial=position.next_row + 1, interrupted=len(position.cut))
        self._writer.add_rows([row | {"interrupted": 1} for row in position.cut])

    def run(self, until_test: bool = False, farewell: str | None = None) -> str:
        """Run to the end, or until stopped. Gives the last event: end, waiting, declined, quit or closed.

        `farewell` takes the place of the protocol's last page. If it is blank, there is none.
        """
        steps = before_test(self._steps, self._protocol) if until_test else self._steps
        try:
            for step, upcoming in zip_longest(steps, steps[1:]):
                while not self._attempt(step, upcoming):
                    pass
        except StoppedError as stop:
            self._leave_trials(ending := stop.args[0])
            if ending == "declined" and self._protocol.consent:
                self._farewell(self._protocol.consent.declined)
            return ending
        if until_test:
            self._leave_trials("waiting")
        else:
            self._writer.add_event("end")
        if text := self._protocol.texts.finished if farewell is None else farewell:
            self._farewell(text)
        return "waiting" if until_test else "end"

    def _attempt(self, step: Step, upcoming: Step | None) -> bool:
        """Whether the step is over. After a pause it may need another go."""
        written = self._writer.rows_written
        try:
            match step:
                case Trial():
                    if self._between_trials:
                        self._enter_trials(step)
                    TrialRun(self._schedule, step, written).run(self._save, upcoming)
                case Page():
                    self._leave_trials(step.kind)
                    self._choose(View(step.text, self._protocol.texts.go_on), ("space",))
                case Countdown():
                    self._leave_trials("break")
                    self._count_down(step)
                case Form():
                    self._leave_trials("form")
                    self._form(step)
        except PausedError as pause:
            self._pause(pause.args[0])
            return self._writer.rows_written > written
        return True

    def _enter_trials(self, trial: Trial) -> None:
        due = self._schedule.hold(self._screen.show(View()), min(max(trial.blank, LEAD_IN[0]), LEAD_IN[1]))
        self._screen.prepare(trial.opening)
        # The trials are announced late, so that a crash in the blank seldom costs one.
        self._schedule.press(due - LEAD_IN[0])
        phase = trial.rows[0]["phase"]
        delay = round(due - self._last_seen, 3) if self._phase not in (phase, None) else None
        self._writer.add_event("trials", trial=self._writer.rows_written + 1, phase=phase, delay=delay)
        self._between_trials = False

    def _leave_trials(self, event: str, **details: str) -> None:
        self._writer.add_event(event, trial=self._writer.rows_written + 1, **details)
        self._between_trials = True

    def _save(self, trial_run: TrialRun) -> None:
        onset, rows = trial_run.onset.time, trial_run.rows()
        gap = round(onset - self._last_seen, 3) if self._after_gap and self._phase else None
        self._writer.add_rows([row | {"onset": round(onset - self._start, 5), "gap": gap} for row in rows])
        self._last_seen, self._phase, self._after_gap = trial_run.offset.time, rows[0]["phase"], False

    def _pause(self, reason: str) -> None:
        self._schedule.due, self._after_gap = None, True
        reasons = set()
        while True:
            if reason not in reasons:
                reasons.add(reason)
                self._leave_trials("pause", reason=reason)
            page = pause_page(self._protocol.texts, needs_click=reasons != {ESCAPE})
            try:
                if self._choose(page, ("space", *QUIT_KEYS)) == "space":
                    return
                raise StoppedError("quit")
            except PausedError as pause:
                reason = pause.args[0]

    def _farewell(self, text: str) -> None:
        with suppress(PausedError, StoppedError):
            self._choose(View(text), ("space",), within=FAREWELL)

    def _choose(self, view: View, keys: tuple[str, ...], ask: Ask | None = None, within: float = inf) -> str:
        """The key that leaves a text's last page. Backspace turns a page back."""
        pages, number = self._pages(view), 0
        while True:
            last = number == len(pages) - 1
            shown = self._schedule.show_when_due(pages[number]).time
            leaving = (keys if last else ("space",)) + ("backspace",) * (number > 0)
            cue = Cue(shown, ask if last else None, keys=leaving)
            key = self._schedule.key(cue, shown + within if last else inf)
            if last and key != "backspace":
                return key
            number += -1 if key == "backspace" else 1

    def _pages(self, view: View) -> list[View]:
        return paged(view, self._screen.pages(view.text or ""), self._protocol.texts.go_on)

    def _last_page(self, text: str) -> str | None:
        """Go through a text's other pages, where the last one changes as it is shown."""
        *earlier, last = self._pages(View(text))
        for page in earlier:
            self._choose(page, ("space",))
        return last.text

    def _count_down(self, step: Countdown) -> None:
        text, end = self._last_page(step.text), self._last_seen + step.seconds
        left = ceil(end - (self._schedule.due or self._screen.now()))
        while left > 0:
            self._schedule.show_when_due(View(text, f"{left // 60}:{left % 60:02}"))
            left = min(left, ceil(end - self._screen.now())) - 1
            self._schedule.press(end - left)

    def _form(self, form: Form) -> None:
        if form.ask:
            options = {option.key: option for option in form.ask.options}
            view = View(form.text, self._protocol.texts.choose, asks=(form.ask,))
            _, label, response = options[
                self._choose(view, (*options,), None if form.item == CONSENT else form.ask)
            ]
        else:
            label = self._type_number(form)
            response = int(label) if label else None
        if form.item != CONSENT:
            self._writer.add_event("answer", item=form.item, response=response, label=label)
        elif response:
            self._writer.add_event("consent")
        else:
            raise StoppedError("declined")

    def _type_number(self, form: Form) -> str:
        """Enter takes nothing, or a number within the limits. For any other it shows the limits."""
        text = self._last_page(form.text)
        shown = self._schedule.show_when_due(View(text, "_")).time
        typed, cue = "", Cue(shown, keys=("return", "backspace", *"0123456789"))
        low, high = form.limits or (0, inf)
        while (key := self._schedule.key(cue, inf)) != "return" or (typed and not low <= int(typed) <= high):
            typed = "" if key == "return" else typed[:-1] if key == "backspace" else (typed + key)[:6]
            self._screen.show(View(text, f"_   ({low} – {high})" if key == "return" else typed + "_"))
        return typed
