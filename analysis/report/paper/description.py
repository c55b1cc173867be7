"""A study before any data, for a preregistration or an ethics board."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ....data.results_folder import DESCRIPTION, replace_output
from ....protocols.study import StudySettings
from ..blocks import Plot, Section, Table, Text
from ..figures import PAGE, in_words
from ..layout.opening import GENERATED, chosen_title
from ..layout.saving import all_pictures
from ..page import files_beside, rendered
from .manuscript import references_section
from .method import planned_sections
from .recorded import Procedure
from .word import word_file

WORD_FILE = "description.docx"
_GAP, _HEADING, _WORDS = 0.08, 0.2, 0.2  # inches

Storyboard = Mapping[str, Sequence[tuple[str, Image.Image]]]  # each trial's screens, and how long they last


class Planned(NamedTuple):
    procedure: Procedure
    summary: str
    storyboard: Storyboard
    texts: Sequence[str]  # all that a participant reads between trials


def write_description(settings: StudySettings, protocols: Sequence[Planned], folder: Path) -> Path:
    plots = [
        Plot(
            f"screens_{each.procedure.name}",
            partial(_figure, each.storyboard),
            f"The screens of the {each.procedure.name} protocol. Each row is one trial, from left to "
            f"right, without the empty edges of the screen. A session has {each.summary}.",
        )
        for each in protocols
    ]
    method, *planned = planned_sections(settings, [each.procedure for each in protocols])
    read = [
        Text(text, "" if place else in_words(each.procedure.name))
        for each in protocols
        for place, text in enumerate(each.texts)
    ]
    sections = [
        method,
        *planned,
        references_section([method, *planned]),
        Section("What participants read", read),
    ]
    title = chosen_title(settings.title, settings.face_groups)
    notices = [
        "This is a plan, made from the study's settings. The Method is in the past tense, as a paper has it."
    ]
    notices += [GENERATED] * any(each.procedure.generated for each in protocols)
    saved = all_pictures(plots)
    numbers: dict[Plot | Table, str] = {plot: f"Figure {number}" for number, plot in enumerate(plots, 1)}
    shown = [method, Section("Screens", plots), *sections[1:]]
    page = rendered("base.html", {}, saved, title=title, banners=notices, sections=shown, numbers=numbers)
    document = word_file(title, notices, sections, numbers, saved)
    replace_output(folder, files_beside({}, saved) | {DESCRIPTION: page, WORD_FILE: document})
    return folder / DESCRIPTION


def _figure(storyboard: Storyboard) -> Figure:
    across = max(3, *map(len, storyboard.values()))
    width = (PAGE - _GAP) / across - _GAP
    _, first = next(iter(storyboard.values()))[0]
    height = width * first.height / first.width
    row = _HEADING + height + _WORDS
    figure = Figure((PAGE, row * len(storyboard)))
    axes = figure.add_axes((0, 0, 1, 1))
    for place, (name, frames) in enumerate(storyboard.items()):
        top = place * row + _HEADING
        axes.text(_GAP, top - 0.04, name[0].upper() + name[1:], weight="bold", va="bottom")
        for column, (words, picture) in enumerate(frames):
            left = _GAP + column * (width + _GAP)
            extent = left, left + width, top + height, top
            axes.imshow(np.asarray(picture), extent=extent, interpolation="none")
            axes.text(
                left + width / 2,
                top + height + 0.03,
                words,
                ha="center",
                va="top",
                size=7,
            )
    axes.set(xlim=(0, PAGE), ylim=(row * len(storyboard), 0))
    axes.set_axis_off()
    return figure
