"""The PsychoPy window, keyboard and mouse. No other module imports PsychoPy."""

import gc
import sys
import time
from collections import OrderedDict, deque
from collections.abc import Hashable
from math import inf
from typing import Any

import numpy as np
from PIL import Image

from ...common.errors import FacespaceError
from ...protocols.display import Display
from ...stimuli.faceset import FaceSet
from ..steps import Picture, Press, Step, View
from .desktop import has_focus, use_physical_pixels
from .focus import Focus
from .interface import CLOSE, PAUSING, Cue, Flip
from .layout import Layout, lay_out
from .refresh import TimedScreen
from .text_panels import BACKGROUND, Box, Painter

POLL = 0.0003  # seconds between looks at the keys and the mouse
X11_DESTROYED = 17
KEPT = 40  # pictures on the graphics card
DEAF_AFTER = 1.0  # seconds within which a key that the window saw must come from the keyboard too
MEND_KEYBOARD = (
    "On a Mac, allow the terminal under System Settings > Privacy & Security > Input Monitoring. "
    "Elsewhere, plug the keyboard in and start again."
)


def _import_psychopy() -> Any:
    use_physical_pixels()
    arguments, sys.argv = sys.argv, sys.argv[:1]  # PsychoPy would read them as its own
    try:
        import psychopy.logging

        psychopy.logging.console.setLevel(psychopy.logging.CRITICAL)
        import psychopy.core
        import psychopy.hardware.keyboard
        import psychopy.visual
    except Exception as error:  # each platform has its own way of lacking a display
        raise FacespaceError(
            f"No window can be opened ({error}). Run this on a computer with a screen."
        ) from error
    finally:
        sys.argv = arguments
    return psychopy


class PsychoPyScreen(TimedScreen):
    def __init__(self, display: Display, windowed: bool) -> None:
        self._psychopy = psychopy = _import_psychopy()
        from pyglet.gl import glFinish

        self._finish_drawing = glFinish
        self._display, painter = display, Painter(display.font)
        self.window = psychopy.visual.Window(
            size=display.window,
            fullscr=not windowed,
            screen=display.screen,
            units="norm",
            color=BACKGROUND,
            colorSpace="rgb255",
            title="facespace",
            checkTiming=False,
            autoLog=False,
        )
        width, height = self.window.frameBufferSize
        self.size = int(width), int(height)
        # A HiDPI window counts the mouse in points, and draws in pixels.
        self._density = self.size[0] / self.window.winHandle.width
        self.layout = Layout(self.size, (0, 0), (), painter)  # for pages, until a session is loaded
        self._keyboard = self._open_keyboard()
        self._presses: deque[Press] = deque()
        self._focus = Focus(self.now, self._presses.append)
        self._view, self._exposed, self._uses_mouse = View(), False, True
        self._went_down: dict[int, float] = {}
        self._window_saw_key: float | None = None
        self._flipping_since: float | None = None
        self._buttons: tuple[Box, ...] = ()
        self._pictures: OrderedDict[Hashable, Any] = OrderedDict()
        self.window.winHandle.push_handlers(
            self._focus,
            on_mouse_press=self._on_click,
            on_key_press=self._on_key,
            on_close=self._on_close,
            on_expose=self._on_expose,
        )
        self._destroyed = False
        if sys.platform == "linux":  # X11 can destroy a window without asking, which pyglet does not report
            self.window.winHandle._event_handlers[X11_DESTROYED] = self._on_destroy
        self.measure_refresh()

    def _open_keyboard(self) -> Any:
        from psychopy.hardware.exceptions import ManagedDeviceError

        try:
            keyboard = self._psychopy.hardware.keyboard.Keyboard(backend="ptb")
        except ManagedDeviceError as error:  # which is no Exception
            self.window.close()
            raise FacespaceError(f"The keyboard cannot be read. {MEND_KEYBOARD}") from error
        keyboard.device.muteOutsidePsychopy = False  # Focus does that, alike on every system
        keyboard.start()  # PsychoPy hands back the keyboard that an earlier window stopped
        return keyboard

    def load(self, faces: FaceSet, steps: list[Step], views: list[View]) -> dict[str, Any]:
        """Lay a session out, refusing what does not fit. Gives the facts of the display, for the record."""
        # Read now, since the study folder may vanish during the session.
        self._pictures.clear()  # of an earlier session in this window
        self._images = {shown: faces.image(*shown) for shown in faces.hashes}
        monitor = round(self.window.winHandle.screen.width * self._density)
        self.layout = lay_out(self._display, self.size, monitor, faces, steps, views)
        self._uses_mouse = any(ask.by_mouse for view in views for ask in view.asks)
        self.begin()
        return {
            "size": self.size,
            "face_size": self.layout.face,
            "refresh_hz": self.refresh.hertz,
            "queued_frames": self.refresh.queue,
            **self._display.model_dump(),
        }

    def begin(self) -> None:
        """From here on, timing and the focus count."""
        self._psychopy.core.rush(True)
        gc.collect()
        gc.set_threshold(700)  # Python's own, since a rarer collection would be a longer one
        gc.freeze()  # or a collection would walk all of PsychoPy in the middle of a trial
        # While a window opens the focus comes and goes. Only where it ends up matters.
        self._poll()
        for press in [press for press in self._presses if press.key in PAUSING]:
            self._presses.remove(press)
        if not self._destroyed and not has_focus(self.window.winHandle):
            self._focus.on_deactivate()

    def close(self) -> None:
        self._psychopy.core.rush(False)
        self._keyboard.stop()
        if not self._destroyed:
            self._pictures.clear()
            self.window.close()

    def now(self) -> float:
        return self._psychopy.logging.defaultClock.getTime()  # the clock of key times

    def flip(self) -> float:
        # A click made while the flip waits belongs to the view before.
        self._flipping_since = self._flipping_since or self.now()
        self.window.flip()
        return self.now()

    def pages(self, text: str) -> list[str]:
        return self.layout.pages(text)

    def prepare(self, view: View) -> list[Any]:
        scene = self.layout.scene(view)
        faces = [self._picture(face, self._face) for face in scene.faces]
        panels = [self._picture(panel, self.layout.painter.paint) for panel in scene.panels]
        patch = [self._picture(bool(view.faces), self._patch)] if self._display.photodiode else []
        return faces + panels + patch

    def draw(self, view: View) -> None:
        for picture in self.prepare(view):
            picture.draw()

    def show(self, view: View, at: float | None = None, lasting: float = inf) -> Flip:
        from pyglet.gl import GLException

        self._view, self._exposed, flip = view, False, Flip(self.now(), self.now(), 0)
        try:
            if not self._destroyed:
                flip = super().show(view, at, lasting)
        except GLException:  # drawing can find the window gone before the news of it comes
            self._poll()
            if not self._destroyed:
                raise
        self._poll()
        self._buttons, self._flipping_since = self.layout.scene(view).buttons, None
        return flip

    def next_press(self, until: float, cue: Cue | None) -> Press | None:
        while True:
            late = self.now() >= until
            self._poll()
            if self._presses and self._presses[0].time <= until:
                return self._presses.popleft()
            if late:
                return None
            if self._exposed and self._view.text is not None:  # not every system keeps a covered picture
                self.show(self._view)
            time.sleep(POLL)

    def wait(self, until: float) -> None:
        self._finish_drawing()  # or the drawing would be done in the flip, and make it late
        while (left := until - self.now()) > 0:
            if left > 0.002:  # a sleep can overrun, so the last moments are spent awake
                self._poll()
                time.sleep(POLL)

    def _poll(self) -> None:
        # One mode lacks keys still held, and the other lacks taps over between two looks.
        keys = self._keyboard.getKeys(waitRelease=False) + self._keyboard.getKeys(waitRelease=True)
        self.window.winHandle.dispatch_events()  # second, so that a loss of focus is known before its keys
        pointer = self._uses_mouse or bool(self._focus.losses)
        if not self._destroyed and self.window.mouseVisible != pointer:
            self.window.mouseVisible = pointer
        for key in sorted(keys, key=lambda key: key.tDown):
            if key.tDown > self._went_down.get(key.code, -inf):  # a key comes again when let go
                self._went_down[key.code] = key.tDown
                if self._focus.held_since(key.tDown):
                    name = key.name.removeprefix("num_").replace("enter", "return")
                    self._presses.append(Press(name, key.tDown))
        if not self._went_down and self._window_saw_key and self.now() > self._window_saw_key + DEAF_AFTER:
            raise FacespaceError(
                "Keys reach the window but not PsychoPy's keyboard, so answers would be lost. "
                + MEND_KEYBOARD
            )

    def _on_click(self, x: int, y: int, button: int, modifiers: int) -> bool:
        if self._focus.losses:
            self.window.winHandle.activate()  # not every desktop gives the focus at a click
        place = x * self._density, self.size[1] - y * self._density
        key = next((box.key for box in self._buttons if box.holds(*place)), "")
        self._presses.append(Press(key, self._flipping_since or self.now(), click=True))
        return True

    def _on_key(self, symbol: int, modifiers: int) -> bool:
        self._focus.on_activate()  # a key that reaches the window proves it
        self._window_saw_key = self._window_saw_key or self.now()
        return True  # handled: pyglet would close the window on Escape

    def _on_expose(self) -> None:
        self._exposed = True

    def _on_close(self) -> bool:
        self._presses.append(Press(CLOSE, self.now()))
        return True

    def _on_destroy(self, event: object) -> None:
        self._destroyed = self._on_close()

    def _face(self, placed: tuple[Picture, int, int]) -> tuple[Image.Image, int, int]:
        (face, label, rotation), left, top = placed
        return self.layout.framed(self._images[face, label], rotation), left, top

    def _patch(self, lit: bool) -> tuple[Image.Image, int, int]:
        side = self.size[1] // 14
        return Image.new("RGB", (side, side), "white" if lit else "black"), 0, 0

    def _picture(self, key: Hashable, paint: Any) -> Any:
        """The stimulus for a picture. Stimuli are reused, since making new ones grows memory."""
        if key in self._pictures:
            self._pictures.move_to_end(key)
            return self._pictures[key]
        if len(self._pictures) < KEPT:
            stimulus = self._psychopy.visual.ImageStim(self.window, interpolate=False, autoLog=False)
        else:
            stimulus = self._pictures.popitem(last=False)[1]
        image, left, top = paint(key)
        stimulus.image = image
        # Edges on pixel boundaries, or an image of odd size would be resampled.
        centre = left + (image.width - self.size[0]) / 2, (self.size[1] - image.height) / 2 - top
        half = np.divide(self.size, 2)  # PsychoPy's pixels are not the screen's on every HiDPI display
        stimulus.size, stimulus.pos = image.size / half, centre / half
        self._pictures[key] = stimulus
        return stimulus
