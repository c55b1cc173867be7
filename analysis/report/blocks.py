"""What a report is made of. All text is plain: the page escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Text:
    text: str
    lead: str = ""  # a heading that runs into the paragraph


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """The index is not shown. Columns called `p`, or ending in `_p`, show as p values."""

    frame: pd.DataFrame
    caption: str
    marked: pd.DataFrame | None = None  # of the frame's shape: true cells are bold
    digits: int = 2
    folded: bool = False  # behind a click, for detail that few will read
    source: str = ""  # the table in tables/ that has its numbers, if `frame` is not that table itself
    main: bool = False  # in view under the main figure, and in the Word file


@dataclass(frozen=True, eq=False)
class Plot:
    """Shown, and saved in figures/ under its name."""

    name: str
    figure: "Callable[[], Figure]"  # called only when it is saved, in the report's style
    caption: str
    main: bool = False  # first in its protocol's part, and in the Word file


@dataclass(frozen=True, eq=False)
class BesidePaper:
    """A comparison with the paper of that year. It is shown only for a study that follows its design."""

    year: Literal[1994, 2004]
    block: Text | Table | Plot


Block = Text | Caution | Table | Plot | BesidePaper


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = ()
    findings: Sequence[str] = ()  # one or two plain sentences for the top of the report
    lacks: str | None = None  # why the stage did not run
