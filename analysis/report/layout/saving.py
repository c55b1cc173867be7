"""A figure as files: SVG for the page and for editing, and PDF and PNG for a journal."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..blocks import Plot
from ..figures import GREY, STYLE
from .recording import DPI, recorded

FORMATS = ("svg", "pdf", "png")


def file_name(name: str) -> str:
    """Names may hold a user's group labels."""
    return re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):02X}", name)


def pictures(plot: Plot, formats: Iterable[str] = FORMATS, stamp: str = "") -> Mapping[str, bytes]:
    """The figure in each format. A `stamp` is written on it, and so goes wherever the figure does."""
    if isinstance(plot.figure, Mapping):
        return plot.figure
    with rc_context(STYLE), warnings.catch_warnings():
        # No font here has the letters of some group's name. The page and the SVG take the browser's.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = plot.figure()
        if stamp:
            figure.supxlabel(stamp, x=0.995, ha="right", size=6.5, color=GREY)
        return in_formats(figure, formats)


def in_formats(figure: Figure, formats: Iterable[str]) -> dict[str, bytes]:
    playback = recorded(figure)
    return {each: _saved(playback, each) for each in formats}


def _saved(figure: Figure, form: str) -> bytes:
    """With no date, so that the same results give the same file."""
    file = io.BytesIO()
    if form == "png":  # without transparency, which journals refuse
        figure.set_dpi(DPI)
        (canvas := FigureCanvasAgg(figure)).draw()
        picture = Image.frombuffer(
            "RGBX", canvas.get_width_height(), np.asarray(canvas.buffer_rgba()), "raw", "RGBX", 0, 1
        )
        picture.convert("RGB").save(file, form, dpi=(DPI, DPI), compress_level=1)
    else:
        figure.savefig(
            file, format=form, dpi=DPI, metadata={"Date" if form == "svg" else "CreationDate": None}
        )
    return file.getvalue()
