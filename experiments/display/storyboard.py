"""The screens of a trial as pictures, painted as a session paints them but with no window."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from PIL import Image

from ...protocols.display import Display
from ...stimuli.faceset import FaceSet
from ..steps import Form, Progress, Step, Trial, View
from .layout import lay_out
from .text_panels import BACKGROUND

SCREEN = 1920, 1080
MOST_OF_A_PHASE = 4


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
    return {
        name: [Frame(words, painted(view)) for words, view in _views(trial)]
        for trials in examples.values()
        for name, trial in sorted(trials.items())[:MOST_OF_A_PHASE]
    }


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
        yield f"{trial.duration:g} s" + " at most" * (not fixed), shown
        yield from [] if fixed else [("until the answer, if none came", between)]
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
