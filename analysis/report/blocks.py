"""What a report is made of. All text is plain: the page escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from ..dataset import CannotAnalyseError


@dataclass(frozen=True)
class Text:
    text: str
    lead: str = ""  # a heading that runs into the paragraph


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """Saved unrounded as tables/NAME.csv if named, and shown if captioned. The index is not used.

    `shown` stands in for `frame` on the page, and `marked` has its shape: true cells are bold.
    Columns called `p`, or ending in `_p`, show as p values.
    """

    name: str | None
    frame: pd.DataFrame
    caption: str | None = None
    shown: pd.DataFrame | None = None
    marked: pd.DataFrame | None = None
    digits: int = 2
    folded: bool = False  # behind a click, for detail that few will read


@dataclass(frozen=True, eq=False)
class Plot:
    """Shown, and saved as figures/NAME.svg."""

    name: str
    figure: Figure
    caption: str


Block = Text | Caution | Table | Plot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = ()
    findings: Sequence[str] = ()  # one or two plain sentences for the top of the report
    results: Sequence[str] = ()  # APA-style sentences to paste into a paper
    choices: Sequence[str] = ()  # the choices in force, as sentences for the methods paragraph
    lacks: str | None = None  # why the stage did not run


def attempt(title: str, build: Callable[[], Section]) -> Section:
    """The section, or one that says what its stage lacks."""
    try:
        return build()
    except CannotAnalyseError as error:
        return Section(title, lacks=str(error))
