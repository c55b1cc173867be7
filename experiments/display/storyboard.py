"""The screens of a trial as pictures, painted as a session paints them but with no window."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from PIL import Image, ImageChops

from ...protocols.display import Display
from ...stimuli.faceset import FaceSet
from ..steps import Form, Progress, Step, Trial, View
from .layout import lay_out
from .text_panels import BACKGROUND

SCREEN = 1920, 1080
MOST_OF_A_PHASE = 4
_MARGIN = 30


class Frame(NamedTuple):
    words: str
    picture: Image.Image


def storyboard(
    steps: list[Step], factors: Mapping[str, object], faces: FaceSet, display: Display
) -> dict[str, list[Frame]]:
    """The first trial of each phase at each level of the `factors`, under their names."""
    layout = lay_out(display, SCREEN, SCREEN[0], faces, steps, [])

    def painted(view: View) -> Image.Image:
        screen, scene = Image.new("RGB", SCREEN, BACKGROUND), layout.scene(view)
        for (face, label, rotation), left, top in scene.faces:
            screen.paste(layout.framed(faces.image(face, label), rotation), (left, top))
        for picture, left, top in map(layout.painter.paint, scene.panels):
            screen.paste(picture, (left, top))
        return screen

    examples: dict[str, dict[str, Trial]] = {}
    for trial in (step for step in steps if isinstance(step, Trial) and step.rows[0]["phase"] != "practice"):
        phase = trial.rows[0]["phase"]
        name = ", ".join([phase.replace("_", " "), *(trial.rows[0][factor] for factor in factors)])
        examples.setdefault(phase, {}).setdefault(name, trial)
    frames = {
        name: [Frame(words, painted(view)) for words, view in _views(trial)]
        for trials in examples.values()
        for name, trial in sorted(trials.items())[:MOST_OF_A_PHASE]
    }
    used = _in_use([frame.picture for row in frames.values() for frame in row])
    return {
        name: [Frame(words, picture.crop(used)) for words, picture in row] for name, row in frames.items()
    }


def _in_use(screens: list[Image.Image]) -> tuple[int, int, int, int]:
    """The middle of the screen, as far as anything is ever shown in it. Words are small enough in print."""
    blank = Image.new("RGB", SCREEN, BACKGROUND)
    boxes = [box for screen in screens if (box := ImageChops.difference(screen, blank).getbbox())]
    side = min(SCREEN[0] // 4, *(min(left, SCREEN[0] - right) for left, _, right, _ in boxes)) - _MARGIN
    top, bottom = min(box[1] for box in boxes) - _MARGIN, max(box[3] for box in boxes) + _MARGIN
    return max(side, 0), max(top, 0), SCREEN[0] - max(side, 0), min(bottom, SCREEN[1])


def _views(trial: Trial) -> Iterator[tuple[str, View]]:
    shown, between = trial.view(Progress()), trial.view(Progress(), face=False)
    if trial.fixation:
        yield f"{trial.fixation:g} s", between._replace(cross=True)
    if trial.preview:
        yield f"{trial.preview.duration:g} s", trial.opening
        yield from [(f"{trial.preview.blank:g} s", between)] if trial.preview.blank else []
    fixed = not trial.asks or trial.response_gap is not None
    if trial.duration is None:
        yield "until the answer", shown
    else:
        yield "until the answer, at most " * (not fixed) + f"{trial.duration:g} s", shown
    if trial.feedback_duration and trial.judge:
        key, judged = next(iter(trial.judge.items()))
        marked = shown._replace(chosen=(key,), feedback=judged.feedback, right=judged.right)
        yield f"feedback, {trial.feedback_duration:g} s", marked
    if trial.blank:
        yield f"{trial.blank:g} s", between


def texts_read(steps: Iterable[Step]) -> list[str]:
    """Each page and form once, with the answers that it offers."""
    texts = (
        step.text.strip()
        + (
            f" ({'; '.join(each.label for each in step.ask.options)})"
            if isinstance(step, Form) and step.ask
            else ""
        )
        for step in steps
        if not isinstance(step, Trial)
    )
    return [*dict.fromkeys(texts)]
