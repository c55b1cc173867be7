"""A figure as files: SVG for the page and for editing, and PDF and PNG for a journal."""

import gc
import io
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ....common import forks
from ..blocks import Plot
from ..figures import GREY, STYLE
from .png import png
from .recording import recorded

DPI = 300
FORMATS = ("svg", "pdf", "png")
_FIGURES_A_CORE = 2  # one would not repay the loading of fonts

Pictures = Mapping[Plot, Mapping[str, bytes]]  # each figure in each format


def file_name(name: str) -> str:
    """Names may hold a user's group labels."""
    return re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):02X}", name)


def all_pictures(plots: Sequence[Plot], stamp: str = "") -> Pictures:
    """Shared out among the cores."""
    count = max(1, min(forks.free_cores(), len(plots) // _FIGURES_A_CORE))
    shares = [plots[start::count] for start in range(count)]
    files = forks.side_by_side(
        [lambda share=share: [pictures(plot, stamp=stamp) for plot in share] for share in shares]
    )
    return dict(zip(chain(*shares), chain(*files), strict=True))


def pictures(
    plot: Plot, formats: Iterable[str] = FORMATS, stamp: str = "", dpi: int = DPI
) -> Mapping[str, bytes]:
    """The figure in each format. A `stamp` is written on it, and so goes wherever the figure does."""
    with rc_context(STYLE), warnings.catch_warnings():
        # No font here has the letters of some group's name. The page and the SVG take the browser's.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = plot.figure()
        if stamp:
            figure.supxlabel(stamp, x=0.995, ha="right", size=6.5, color=GREY)
        files = in_formats(figure, formats, dpi)
    del figure
    gc.collect(0)  # its cycles hold megabytes of pixels, whose memory the next figure can then use
    return files


def in_formats(figure: Figure, formats: Iterable[str], dpi: int) -> dict[str, bytes]:
    playback = recorded(figure, dpi)
    return {each: _saved(playback, each) for each in formats}


def _saved(figure: Figure, form: str) -> bytes:
    """With no date, so that the same results give the same file."""
    if form == "png":
        (canvas := FigureCanvasAgg(figure)).draw()
        return png(np.asarray(canvas.buffer_rgba()), figure.dpi)
    undated = {"Date" if form == "svg" else "CreationDate": None}
    figure.savefig(file := io.BytesIO(), format=form, dpi=figure.dpi, metadata=undated)
    return file.getvalue()
