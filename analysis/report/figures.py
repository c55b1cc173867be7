"""One look for figures: a journal's, at the width of its column or page, and readable in grey."""

from collections.abc import Iterable, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ..wording import label

COLUMN, PAGE = 85 / 25.4, 175 / 25.4  # inches

# The colour-blind can tell these apart, and the first two differ in lightness as well.
COLOURS = ("#004488", "#E08214", "#009E73", "#AA4499", "#000000", "#56B4E9")
MARKERS = "os^DvP"
LINES = ("-", "--", ":", "-.")
OWN, OTHER = COLOURS[:2]
GREY = "#6b7280"
_FACE_WIDTH = 1.0  # inches
_MOST_PIXELS = 160  # across a face

Look = dict[str, Any]  # keywords for `Axes.plot` and `Axes.errorbar`

# In force while figures are made and saved.
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8.5,
    "font.size": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "facespace",
    "text.parse_math": False,  # a user's $ is a dollar sign
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
}


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (3.2, 2.6)
) -> tuple[Figure, np.ndarray]:
    """A figure and its axes, row by row. `size` is about that of one panel, in inches.

    The figure is as wide as a column or a page, and its margins are fitted to its labels when it is saved.
    """
    asked = size[0] * columns
    width = COLUMN if asked < (COLUMN + PAGE) / 2 else PAGE
    figure = Figure((width, rows * size[1] * np.clip(width / asked, 0.75, 1)), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).ravel()


def look(place: int, name: str = "") -> Look:
    """The colour, marker and line of the first, second... series, so that none rests on colour alone."""
    colour, marker, line = (each[place % len(each)] for each in (COLOURS, MARKERS, LINES))
    return {"color": colour, "marker": marker, "linestyle": line, "label": name}


def face_looks(groups: Iterable[str], own: str = "") -> dict[str, Look]:
    """A look for each face group. The observers' own is first, and always has the same look."""
    ordered = sorted(set(groups), key=lambda group: (group != own, group))
    first = 0 if own in ordered or not own else 1
    return {group: look(place, faces_named(group, own)) for place, group in enumerate(ordered, first)}


def faces_named(group: str, own: str = "") -> str:
    """>>> faces_named("Black", own="Black"), faces_named("own", own="own")
    ('Black faces (own group)', 'own faces')
    """
    return f"{group} faces" + " (own group)" * (group == own and group.casefold() != "own")


def in_words(name: str) -> str:
    """A column's name as the label of an axis.

    >>> in_words("false_alarm_rate"), in_words("d_prime"), in_words("study_time")
    ('False-alarm rate', 'd′', 'Study time')
    """
    words = label(name).replace("_", " ")
    return words[0].upper() + words[1:] if words[:2].isascii() and words[:2].isalpha() else words


def wrapped(text: str, inches: float) -> str:
    """On as many lines as it takes to fit a width. Users' names for groups and levels can be long."""
    return fill(text, max(6, round(inches * 16)), break_long_words=False)


def legend(figure: Figure, axes: Iterable[Axes]) -> None:
    """One key above the panels, for all that is labelled in them. There it covers nothing."""
    entries = {
        name: handle for each in axes for handle, name in zip(*each.get_legend_handles_labels(), strict=True)
    }
    if entries:
        width = figure.get_figwidth()
        names = [wrapped(name, width - 0.6) for name in entries]
        across = max(1, int(width / (0.55 + max(map(len, entries)) / 16)))
        figure.legend(entries.values(), names, loc="outside upper center", ncols=across)


def mosaic(images: Sequence[Sequence[np.ndarray]], rows: Sequence[str], columns: Sequence[str]) -> Figure:
    """Rows of images with grey levels from 0 to 255, drawn as one picture."""
    step = -(-images[0][0].shape[1] // _MOST_PIXELS)
    framed = [[np.pad(image[::step, ::step], 2, constant_values=255) for image in row] for row in images]
    height, width = framed[0][0].shape
    across, down = _FACE_WIDTH * len(columns), _FACE_WIDTH * len(rows) * height / width
    left, top = 0.2 + 0.075 * max(map(len, rows)), 0.45
    figure = Figure((left + across + 0.1, down + top))
    axes = figure.add_axes(
        (left / figure.get_figwidth(), 0, across / figure.get_figwidth(), down / (down + top))
    )
    picture = np.block(framed).astype(np.uint8)
    axes.imshow(np.dstack([picture] * 3), interpolation="none", extent=(0, across, down, 0))
    axes.set_axis_off()
    for row, text in enumerate(rows):
        axes.text(-0.08, down * (row + 0.5) / len(rows), text, ha="right", va="center")
    for column, text in enumerate(columns):
        axes.text(_FACE_WIDTH * (column + 0.5), -0.06, text, ha="center", va="bottom")
    return figure


def stretched(image: np.ndarray) -> np.ndarray:
    """From black at its least value to white at its greatest."""
    return np.interp(image, (image.min(), image.max()), (0, 255))
