"""The `facespace` command. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from ..common.errors import FacespaceError, explain
from ..common.native import reuse_freed_memory
from ..common.progress import obey_console
from . import analyze, describe, power, run, sessions, stimuli, study
from .arguments import expand_paths_of
from .console import start

app = typer.Typer(
    help="Run and analyse experiments on the other-race effect in face memory.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _tell_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"facespace {version('facespace')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_tell_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in (
    *(study.demo, study.init, study.check, describe.describe),
    *(start.console, run.run, run.simulate, sessions.status),
    *(sessions.note, sessions.correct, sessions.abandon, sessions.withdraw, sessions.amend),
    *(analyze.analyze, power.power),
):
    app.command()(command)
app.command("import")(analyze.import_)
app.add_typer(analyze.export, name="export")
app.add_typer(stimuli.app, name="stimuli")
expand_paths_of(app)


def main() -> None:
    # Commands share their work among the cores themselves, and BLAS's idle threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it searches every installed package for them
    gc.set_threshold(400_000)  # imports and plans make many objects and no garbage, so 700 only costs time
    atexit.register(gc.freeze)  # spares a last walk over all of pandas and matplotlib
    reuse_freed_memory()
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="replace")  # pyright: ignore[reportAttributeAccessIssue]
    obey_console()
    try:
        app(prog_name="facespace", windows_expand_args=False)
    except (FacespaceError, OSError) as error:
        sys.exit(f"Error: {explain(error)}")
