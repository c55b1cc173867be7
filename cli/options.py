"""Options that several commands share."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..experiments.display.interface import OpenWindow

StudyFolder = Annotated[
    Path, typer.Option("--study", help="The study folder.", metavar="DIR", show_default="this folder")
]
HERE = Path()
Scheduler = Annotated[
    str | None,
    typer.Option(help="Share the slowest work among the computers of this Dask cluster.", metavar="ADDRESS"),
]
Participant = Annotated[str, typer.Option("--participant", help="The participant's ID.", metavar="ID")]
ProtocolName = Annotated[
    str, typer.Argument(help="A protocol of the study, such as recognition.", metavar="PROTOCOL")
]
Group = Annotated[str | None, typer.Option("--group", help="The observer group.", metavar="GROUP")]
Pilot = Annotated[
    bool, typer.Option("--pilot", help="Work with pilot sessions, which are kept apart from real ones.")
]
Simulated = Annotated[
    bool, typer.Option("--simulated", help="Take the simulated sessions, even if there are real ones.")
]
Windowed = Annotated[bool, typer.Option("--windowed", help="Use a window, not the full screen.")]


def psychopy_window(windowed: bool) -> "OpenWindow":
    from ..experiments.display.psychopy_window import PsychoPyScreen

    return partial(PsychoPyScreen, windowed=windowed)
