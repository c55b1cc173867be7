"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

StudyFolder = Annotated[Path, typer.Option("--study", help="The study folder.", show_default="this folder")]
HERE = Path()
Scheduler = Annotated[
    str | None, typer.Option(help="Address of a Dask scheduler to run on.", metavar="ADDRESS")
]
