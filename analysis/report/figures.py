"""One look for figures: a journal's, at the width of its column or page, and readable in grey."""

import re
from collections.abc import Iterable, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

from ..wording import label

COLUMN, PAGE = 85 / 25.4, 175 / 25.4  # inches

# The colour-blind can tell these apart, and the first two differ in lightness as well.
COLOURS = ("#004488", "#E08214", "#009E73", "#AA4499", "#000000", "#56B4E9")
MARKERS = "os^DvP"
LINES = ("-", "--", ":", "-.")
OWN, OTHER = COLOURS[:2]
GREY = "#6b7280"
_MOST_PIXELS = 160  # across a face

Look = dict[str, Any]  # keywords for `Axes.plot` and `Axes.errorbar`


def _fonts() -> list[str]:
    """Arial or its like, as journals ask, and then what this computer has for the letters that it lacks."""
    choices = (
        ("Arial", "Liberation Sans", "Helvetica"),
        ("DejaVu Sans",),
        ("Microsoft YaHei", "Arial Unicode MS", "Noto Sans CJK JP", "WenQuanYi Zen Hei"),
        ("Malgun Gothic",),
        ("Nirmala UI",),
    )
    here = set(fontManager.get_font_names())
    return [*(name for names in choices for name in [*filter(here.__contains__, names)][:1]), "sans-serif"]


# In force while figures are made and saved.
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,  # or each title is measured again and again
    "axes.titlesize": 8.5,
    "font.family": _fonts(),
    "font.size": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "pdf.compression": 1,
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


def wrapped_panels(
    count: int, most_across: int, size: tuple[float, float] = (3.2, 2.6)
) -> tuple[Figure, np.ndarray]:
    """So many panels, on as many rows as they need."""
    columns = min(count, most_across)
    figure, axes = panels(columns, -(-count // columns), size)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def person_lines(axes: Axes, scores: ArrayLike) -> None:
    """A grey line for each row, drawn as one line with gaps, which is far quicker."""
    lines = np.pad(np.asarray(scores, float), ((0, 0), (0, 1)), constant_values=np.nan)
    axes.plot(np.indices(lines.shape)[1].ravel(), lines.ravel(), ".-", color=GREY, alpha=0.3, lw=0.6, ms=3)


def look(place: int, name: str = "") -> Look:
    """The colour, marker and line of the first, second... series, so that none rests on colour alone."""
    colour, marker, line = (each[place % len(each)] for each in (COLOURS, MARKERS, LINES))
    return {"color": colour, "marker": marker, "linestyle": line, "label": name}


def face_looks(groups: Iterable[str], own: str = "") -> dict[str, Look]:
    """A look for each face group. The observers' own is first, and always has the same look."""
    ordered = sorted(set(groups), key=lambda group: (group != own, group))
    first = 0 if own in ordered or not own else 1
    return {group: look(place, faces_named(group, own)) for place, group in enumerate(ordered, first)}


def changed(series: Look, **changes: Any) -> Look:
    return series | changes


def faces_named(group: str, own: str = "") -> str:
    """
    >>> faces_named("Black", own="Black"), faces_named("own", own="own")
    ('Black faces (own group)', 'own faces')
    """
    return f"{group} faces" + " (own group)" * (group == own and group.casefold() != "own")


def in_words(name: str) -> str:
    """A column's name as the label of an axis.

    >>> in_words("false_alarm_rate"), in_words("d_prime"), in_words("study_time")
    ('False-alarm rate', 'd′', 'Study time')
    """
    words = label(name).replace("_", " ")
    return words[0].upper() + words[1:] if re.match("[a-z]{2}", words) else words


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
        across = max(1, int(width / (0.55 + min(max(map(len, entries)) / 16, COLUMN - 0.6))))
        names = [wrapped(name, width / across - 0.55) for name in entries]
        figure.legend(entries.values(), names, loc="outside upper center", ncols=across)
        lines = sum(name.count("\n") + 1.3 for name in names) / min(across, len(names))
        figure.set_figheight(figure.get_figheight() + 0.13 * (lines - 1.3))  # the panels keep their room


def mosaic(images: Sequence[Sequence[np.ndarray]], rows: Sequence[str], columns: Sequence[str]) -> Figure:
    """Rows of images, in grey or in colour and with levels from 0 to 255, drawn as one picture."""
    step = -(-images[0][0].shape[1] // _MOST_PIXELS)
    framed = [[_framed(image[::step, ::step]) for image in row] for row in images]
    height, width = framed[0][0].shape[:2]
    whole, left = COLUMN if len(columns) < 7 else PAGE, min(0.8, 0.12 + max(map(len, rows)) / 18)
    face = min((whole - left - 0.05) / len(columns), 0.8)
    headings = [wrapped(text, face) for text in columns]
    top, bottom = 0.08 + 0.12 * max(text.count("\n") + 1 for text in headings), 0.18
    across, down = face * len(columns), face * len(rows) * height / width
    figure = Figure((whole, tall := down + top + bottom))
    axes = figure.add_axes((left / whole, bottom / tall, across / whole, down / tall))
    picture = np.vstack([np.hstack(row) for row in framed])
    axes.imshow(picture, interpolation="none", extent=(0, across, down, 0))
    axes.set_axis_off()
    for row, text in enumerate(rows):
        words = wrapped(text.replace("/", "/ "), left - 0.1).replace("/ ", "/")
        axes.text(-0.06, down * (row + 0.5) / len(rows), words, ha="right", va="center", size=7)
    for column, text in enumerate(headings):
        axes.text(face * (column + 0.5), -0.04, text, ha="center", va="bottom", size=6.5)
    return figure


def _framed(image: np.ndarray) -> np.ndarray:
    colour = np.broadcast_to(np.atleast_3d(image), (*image.shape[:2], 3)).astype(np.uint8)
    return np.pad(colour, ((2, 2), (2, 2), (0, 0)), constant_values=255)


def stretched(image: np.ndarray) -> np.ndarray:
    """From black at its least value to white at its greatest."""
    return np.interp(image, (image.min(), image.max()), (0, 255))
