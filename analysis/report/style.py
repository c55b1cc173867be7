"""One look for figures, and one way to write numbers."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which survives colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
OWN, OTHER = COLOURS[:2]
GREY = "#6b7280"

# In force while sections are built and saved.
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "facespace",
    "text.parse_math": False,  # a user's $ is a dollar sign
}


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (3.2, 2.8)
) -> tuple[Figure, np.ndarray]:
    """A figure and its axes, row by row. `size` is that of one panel, in inches."""
    width, height = size[0] * columns, size[1] * rows
    figure = Figure((width, height))
    # Fixed margins in inches: a layout engine would draw everything twice.
    margins = {
        "left": 0.7 / width,
        "right": 1 - 0.15 / width,
        "bottom": 0.55 / height,
        "top": 1 - 0.35 / height,
    }
    gaps = {"wspace": 0.8 / (size[0] - 0.8), "hspace": 0.9 / (size[1] - 0.9)}
    return figure, figure.subplots(rows, columns, squeeze=False, gridspec_kw=margins | gaps).ravel()


def number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−") if math.isfinite(value) else "undefined"


def bounded(value: float, digits: int = 2) -> str:
    """A number that cannot pass 1, such as r, without its leading zero."""
    return number(value, digits).replace("0.", ".", 1) if abs(value) < 1 else number(value, digits)


def p_value(p: float) -> str:
    """As in a sentence: `p = .031` or `p < .001`."""
    return "p < .001" if p < 0.001 else "p > .999" if p > 0.999 else f"p = {bounded(p, 3)}"
