"""A simulated responder at the keys and the mouse, with a real window or with none."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ..display.interface import CLOSE, Cue, Flip, Screen
from ..steps import Press, View

READING = 0.5  # seconds on each page


class NoScreen:
    """Shows nothing, on a clock that jumps to whatever is waited for."""

    lead = backlog = 0.0

    def __init__(self) -> None:
        self._now = 0.0

    def now(self) -> float:
        return self._now

    def pages(self, text: str) -> list[str]:
        return [text]

    def prepare(self, view: View) -> None:
        pass

    def show(self, view: View, at: float | None = None, lasting: float = inf) -> Flip:
        self._now = max(self._now, at or 0)
        return Flip(self._now, self._now, 0)

    def whole_frames(self, seconds: float) -> float:
        return seconds

    def next_press(self, until: float, cue: Cue | None) -> Press | None:
        self._now = max(self._now, until)


class SimulatedInput:
    """A screen on which given answers are pressed, each after its response time."""

    def __init__(
        self,
        screen: Screen,
        responses: Sequence[object],
        rts: Sequence[float | None],
        rng: np.random.Generator,
    ) -> None:
        self._screen, self._responses, self._rts, self._rng = screen, responses, rts, rng
        self.now, self.prepare, self.show, self.pages = screen.now, screen.prepare, screen.show, screen.pages
        self.whole_frames, self.lead, self.backlog = screen.whole_frames, screen.lead, screen.backlog

    def next_press(self, until: float, cue: Cue | None) -> Press | None:
        planned = self._planned(cue, until) if cue else None
        if planned and planned.time > until:
            planned = None
        while press := self._screen.next_press(planned.time if planned else until, None):
            if press.key in ("escape", CLOSE):  # whoever is watching can stop it
                return Press(CLOSE, press.time)
        return planned

    def _planned(self, cue: Cue, until: float) -> Press | None:
        if cue.ask is None or cue.row is None:
            # It agrees, goes on, and answers a questionnaire's choices at random.
            return Press(cue.keys[self._rng.integers(len(cue.keys)) if cue.ask else 0], cue.since + READING)
        response, rt = self._responses[cue.row], self._rts[cue.row]
        if isinstance(response, tuple):  # an answer, and that to its follow-up
            response = response[bool(cue.ask.column)]
        for option in cue.ask.options:
            if option.response == response and rt is not None:
                return Press(option.key, cue.since + rt, cue.ask.by_mouse)
        if until == inf:
            raise RuntimeError(f"The responder has no answer to trial {cue.row + 1}, which waits for one.")
        return None
