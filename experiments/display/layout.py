"""Where everything in a view goes on a screen of a given size, in pixels from the top left."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from math import ceil, cos, radians, sin, tan
from typing import NamedTuple

from PIL import Image

from ...common.errors import FacespaceError
from ...protocols.display import Display
from ...protocols.tasks.base import Protocol, Texts
from ...stimuli.faceset import FaceSet
from ..alphabet import alphabet, initial
from ..steps import INITIAL, Ask, Form, Picture, Step, Trial, View
from .text_panels import BACKGROUND, Box, Painter, Panel
from .typeface import right_to_left

# Lengths below are for a screen of 1280 x 720, and grow with the screen.
WIDTH, HEIGHT = 1280, 720
MARGIN, GAP = 8, 6
QUESTION, POINT, NAME, LETTER, BAR = 40, 80, 38, 28, 6
CROSS, STROKE = 28, 4
APART, TAG = 40, 96  # the room between faces, and the width of the button under one
PAGE, SHORT_PAGE = 550, 130
NAMES_IN_A_ROW = 11
FACE_SHARE = 0.58  # of the height, at most, when faces are enlarged to suit the screen
LEAST_HEIGHT = 200  # pixels. No face is shrunk below it unasked
SHRINKING = 0.97

Size = tuple[int, int]


class Scene(NamedTuple):
    faces: tuple[tuple[Picture, int, int], ...]  # each with the top left corner of its frame
    panels: tuple[Panel, ...]  # each is painted once, and drawn as one picture
    buttons: tuple[Box, ...]


def face_size(image: Size, screen: Size, display: Display, monitor_width: int) -> Size:
    if display.face_degrees and display.distance_cm and display.width_cm:
        height_cm = 2 * display.distance_cm * tan(radians(display.face_degrees) / 2)
        factor = height_cm * monitor_width / display.width_cm / image[1]
    else:
        factor = display.scale or max(
            1, int(min(FACE_SHARE * screen[1] / image[1], 0.45 * screen[0] / image[0]))
        )
    return max(round(image[0] * factor), 1), max(round(image[1] * factor), 1)


class Layout:
    """Faces keep one place all through a session, as near the centre as the tallest controls allow."""

    def __init__(self, screen: Size, face: Size, steps: Iterable[Step], painter: Painter) -> None:
        self.screen, self.face, self.painter = screen, face, painter
        self._unit = min(screen[0] / WIDTH, screen[1] / HEIGHT)
        self._controls = cache(self._place_controls)
        trials = [step for step in steps if isinstance(step, Trial)]
        shown = [each.faces for trial in trials for each in (trial, trial.preview) if each]
        turned = [_turned(face, rotation) for rotation in {0, *(p.rotation for s in shown for p in s)}]
        self.frame = face = max(size[0] for size in turned), max(size[1] for size in turned)
        panels = {asks for trial in trials for asks in trial.panels}
        controls = max(self._height(asks) for asks in panels | {()})
        most = max(map(len, shown), default=1)
        one_row = most <= 2 or self._width(most, self._px(GAP)) <= screen[0]
        self._abreast = most if one_row else ceil(most / 2)
        self._apart = self._px(APART)
        if self._abreast > 2:
            room = (screen[0] - self._abreast * face[0]) // (self._abreast + 1)
            self._apart = min(self._apart, max(room, self._px(GAP)))
        tagged = any(ask.on_faces for asks in panels for ask in asks)
        self._pitch = face[1] + (self._px(NAME + 2 * GAP) if tagged else 0 if one_row else self._px(GAP))
        self._tall = self._pitch * (1 if one_row else 2)
        needed = self._width(self._abreast, self._apart), self._tall + controls + self._px(2 * MARGIN)
        if needed[0] > screen[0] or needed[1] > screen[1]:
            questions = _questions(trials)
            fewer = (
                f"Ask fewer than {questions} questions about each face, show them 'one_at_a_time', or make"
                if questions > 1
                else "Make"
            )
            raise FacespaceError(
                f"Faces of {face[0]} x {face[1]} pixels and the answers below them need {needed[0]} x "
                f"{needed[1]}, but the window has {screen[0]} x {screen[1]}. {fewer} faces smaller with "
                "'scale' or 'face_degrees', under 'display' in study.yaml or in this booth's settings."
            )
        self._top = min((screen[1] - self._tall) // 2, (screen[1] - needed[1]) // 2 + self._px(MARGIN))

    def _width(self, abreast: int, apart: int) -> int:
        return abreast * (self.frame[0] + apart) - apart

    def _places(self, count: int) -> list[tuple[int, int]]:
        """The top left corners of so many faces, in reading order. Each row is centred."""
        rows = [count] if count <= self._abreast else [ceil(count / 2), count // 2]
        top = self._top + (self._tall - len(rows) * self._pitch) // 2
        return [
            (left + place * (self.frame[0] + self._apart), top + row * self._pitch)
            for row, abreast in enumerate(rows)
            for left in [(self.screen[0] - self._width(abreast, self._apart)) // 2]
            for place in range(abreast)
        ]

    def check(self, views: Iterable[View]) -> None:
        """Refuse text that cannot be shown whole and legibly."""
        panels = (
            panel
            for view in dict.fromkeys(views)
            for text in ([None] if view.text is None else self.pages(view.text))
            for panel in self.scene(view._replace(text=text)).panels
        )
        for box in chain(*dict.fromkeys(panels)):
            self.painter.fit(box)

    def pages(self, text: str) -> list[str]:
        return self.painter.pages(self._prose(text, 0, PAGE))

    def framed(self, image: Image.Image, rotation: float) -> Image.Image:
        """A photograph as it is shown: at the faces' size, and turned within the frame that all share."""
        whole = self.face[0] % image.width == 0  # then every pixel stays as it is in the file
        image = image.resize(self.face, Image.Resampling.NEAREST if whole else Image.Resampling.LANCZOS)
        image = image.convert("RGB").rotate(-rotation, Image.Resampling.BICUBIC, True, fillcolor=BACKGROUND)
        frame = Image.new("RGB", self.frame, BACKGROUND)
        frame.paste(image, ((frame.width - image.width) // 2, (frame.height - image.height) // 2))
        return frame

    def scene(self, view: View) -> Scene:
        if view.text is not None:
            return self._page(view)
        places = self._places(len(view.faces))
        faces = tuple((face, *place) for face, place in zip(view.faces, places, strict=True))
        panels, buttons, top = [self._cross()] if view.cross else [], [], self._top + self._tall
        for index, ask in enumerate(view.asks):
            current = len(view.asks) > 1 and index == len(view.chosen)
            pointer = "◄" if right_to_left(ask.text) else "►"
            words = view.feedback or (f"{pointer}  {ask.text}" if current else ask.text)
            style = "faint" if len(view.asks) > 1 and not current else "text"
            panels.append((self._box(words, 0, top, 1200, QUESTION, 26 if view.feedback else 22, style),))
            controls = self._controls(ask, top + self._px(QUESTION))
            # A panel is opaque, and one for all the tags would hide a second row of faces.
            panels += [(box,) for box in controls] if ask.on_faces else [controls]
            panels += [(box,) for box in _marked(controls, view, index)]
            if ask.by_mouse:
                buttons += [*self._face_areas(ask), *controls] if ask.on_faces else controls
            top += self._height((ask,))
        if view.progress is not None:
            track = self._box("", 0, self.screen[1] - self._px(MARGIN + BAR), 400, BAR, 0, "track")
            panels += [
                (track,),
                (track._replace(width=max(round(track.width * view.progress), 1), style="bar"),),
            ]
        return Scene(faces, tuple(panels), tuple(buttons))

    def _cross(self) -> Panel:
        middle = self._places(1)[0][1] + self.frame[1] // 2
        return tuple(
            self._box("", 0, middle - self._px(height / 2), width, height, 0, "cross")
            for width, height in ((CROSS, STROKE), (STROKE, CROSS))
        )

    def _page(self, view: View) -> Scene:
        text = view.text or ""
        short = len(text) < 120 and "\n" not in text  # which keeps its answers close
        height = SHORT_PAGE if short else PAGE
        top = (self.screen[1] - self._px(height + 140)) // 2
        panels: list[Panel] = [(self._prose(text, top, height),)]
        top += self._px(height + 2 * GAP)
        for ask in view.asks:
            panels.append(self._controls(ask, top))
            top += self._px(POINT)
        if view.footer:
            panels.append((self._box(view.footer, 0, top, 980, 50, 22, "text"),))
        return Scene((), tuple(panels), ())

    def _prose(self, text: str, top: int, height: int) -> Box:
        return self._box(text, 0, top, 980, height, 27, "prose")

    def _height(self, asks: tuple[Ask, ...]) -> int:
        return sum(self._px(QUESTION + _controls_height(ask)) for ask in asks)

    def _face_areas(self, ask: Ask) -> Iterator[Box]:
        for option, place in zip(ask.options, self._places(len(ask.options)), strict=True):
            yield Box(*place, *self.frame, "", 0, "face", option.key)

    def _tag(self, face: Box) -> Box:
        width, top = min(self._px(TAG), face.width), face.top + face.height + self._px(GAP)
        left = face.left + (face.width - width) // 2
        return Box(left, top, width, self._px(NAME), face.key.upper(), self._px(22), "button", face.key)

    def _place_controls(self, ask: Ask, top: int) -> Panel:
        if ask.on_faces:
            return tuple(map(self._tag, self._face_areas(ask)))
        if not ask.by_mouse:
            points = [(option.key, f"{option.key.upper()}\n{option.label}") for option in ask.options]
            sentences = any(len(option.label) > 40 for option in ask.options)  # as a consent's may be
            widest = 600 if sentences else 200 if len(points) < 5 else 165
            return tuple(self._row(points, top, widest, POINT, 19, "point"))
        names = [(option.key, option.label) for option in ask.options]
        abreast = ceil(len(names) / _rows(ask))
        boxes = []
        for start in range(0, len(names), abreast):
            boxes += self._row(names[start : start + abreast], top, 220, NAME, 22, "button", abreast)
            top += self._px(NAME + GAP)
        if ask.initials:
            letters = [(INITIAL + letter, letter) for letter in alphabet(label for _, label in names)]
            boxes += self._row(letters, top + self._px(GAP), 36, LETTER, 17, "letter")
        return tuple(boxes)

    def _row(
        self,
        items: list[tuple[str, str]],
        top: int,
        widest: int,
        height: int,
        size: int,
        style: str,
        abreast: int = 0,
    ) -> Iterator[Box]:
        abreast = abreast or len(items)
        pitch = min(widest + GAP, (self.screen[0] / self._unit - 2 * MARGIN) / abreast)
        for place, (key, text) in enumerate(items):
            centre = (place - (abreast - 1) / 2) * pitch
            yield self._box(text, centre, top, pitch - GAP, height, size, style)._replace(key=key)

    def _box(
        self, text: str, centre: float, top: int, width: float, height: int, size: int, style: str
    ) -> Box:
        left = self.screen[0] // 2 + self._px(centre - width / 2)
        return Box(left, top, self._px(width), self._px(height), text, self._px(size), style)

    def _px(self, length: float) -> int:
        return round(length * self._unit)


def lay_out(
    display: Display, screen: Size, monitor_width: int, faces: FaceSet, steps: list[Step], views: list[View]
) -> Layout:
    """A layout in which every face and text of a session is known to fit."""
    image = faces.image(*next(iter(faces.hashes))).size
    size, painter = face_size(image, screen, display, monitor_width), Painter(display.font)
    stated = display.scale or display.face_degrees
    if stated or not any(map(_is_lineup, steps)):
        layout = Layout(screen, size, steps, painter)
    else:
        layout = _largest_fit(screen, [*_shrinking(image, size)], steps, painter)
    layout.check(views)
    return layout


def _is_lineup(step: Step) -> bool:
    """Images are made to be shown alone or in pairs, so only these may be shrunk unasked."""
    return isinstance(step, Trial) and (len(step.faces) > 2 or any(ask.on_faces for ask in step.asks))


def _shrinking(image: Size, size: Size) -> Iterator[Size]:
    """From `size` down: by whole factors, which keep every pixel, and only then by resampling."""
    yield from ((image[0] * factor, image[1] * factor) for factor in range(size[0] // image[0], 0, -1))
    factor = 1.0
    while image[1] * (factor := factor * SHRINKING) >= LEAST_HEIGHT:
        yield round(image[0] * factor), round(image[1] * factor)


def _largest_fit(screen: Size, sizes: list[Size], steps: list[Step], painter: Painter) -> Layout:
    for size in sizes[:-1]:
        with suppress(FacespaceError):
            return Layout(screen, size, steps, painter)
    return Layout(screen, sizes[-1], steps, painter)


def _questions(trials: Iterable[Trial]) -> int:
    """The most that share the screen, follow-ups aside."""
    return max((sum(not ask.column for ask in asks) for t in trials for asks in t.panels), default=0)


def _turned(size: Size, rotation: float) -> Size:
    along, across = abs(cos(radians(rotation))), abs(sin(radians(rotation)))
    return round(size[0] * along + size[1] * across), round(size[0] * across + size[1] * along)


def _rows(ask: Ask) -> int:
    return ceil(len(ask.options) / NAMES_IN_A_ROW)


def _controls_height(ask: Ask) -> int:
    if ask.on_faces:
        return 0
    if not ask.by_mouse:
        return POINT + 2 * GAP
    return _rows(ask) * (NAME + GAP) + (LETTER + GAP if ask.initials else 0)


def _marked(controls: Panel, view: View, index: int) -> Iterator[Box]:
    for box in controls:
        if index < len(view.chosen):
            if box.key == view.chosen[index]:
                yield box._replace(mark="chosen")
            elif box.key == view.right:
                yield box._replace(mark="right")
        elif view.initial and initial(box.text) == view.initial:
            yield box._replace(mark="lit")


def pause_page(texts: Texts, needs_click: bool) -> View:
    return View(f"{texts.focus_lost}\n\n{texts.paused}" if needs_click else texts.paused)


def paged(view: View, pages: list[str], go_on: str) -> list[View]:
    """A view for each page of a text. The last has the view's own answers and footer."""
    earlier = [View(text, f"{go_on}  ({n}/{len(pages)})") for n, text in enumerate(pages[:-1], start=1)]
    return [*earlier, view._replace(text=pages[-1])]


def views_of(steps: Iterable[Step], protocol: Protocol) -> Iterator[View]:
    """Every view with words of its own, for checking before a session that they all fit."""
    texts = protocol.texts
    farewells = (texts.finished, protocol.consent.declined) if protocol.consent else (texts.finished,)
    yield from (View(text, texts.go_on) for text in (texts.paused, texts.resumed, *farewells))
    yield View("", texts.choose)
    yield View("", f"{texts.go_on}  (10/10)")
    yield pause_page(texts, needs_click=True)
    for step in steps:
        if not isinstance(step, Trial):
            yield View(step.text, asks=(step.ask,) if isinstance(step, Form) and step.ask else ())
            continue
        yield from (View(asks=asks, chosen=("",) * n) for asks in step.panels for n in range(len(asks)))
        if step.judge and step.feedback_duration:
            feedback = {judgement.feedback for judgement in step.judge.values()}
            yield from (View(asks=step.asks, feedback=words) for words in feedback)
