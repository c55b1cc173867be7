"""Commands that read data: analyze, import and export."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..protocols.errors import FacespaceError
from .options import HERE, Pilot, Scheduler, Simulated

if TYPE_CHECKING:
    from ..analysis.batch import Batch
    from ..protocols.study import Study

Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="Files or folders.", show_default="the study's data"),
]
AnyStudy = Annotated[
    Path | None, typer.Option("--study", help="The study folder.", show_default="this folder")
]
Out = Annotated[Path | None, typer.Option(help="The folder to write to.", metavar="DIR")]
Protocols = Annotated[
    list[str] | None, typer.Option("--protocol", help="Only this protocol. May be repeated.")
]
MOST_LISTED = 12

export = typer.Typer(help="Write the data in a standard format.", no_args_is_help=True)


def analyze(
    paths: Paths = None,
    out: Out = None,
    simulated: Simulated = False,
    pilot: Pilot = False,
    protocol: Protocols = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if any file cannot be used.")] = False,
    scheduler: Scheduler = None,
    study: AnyStudy = None,
) -> None:
    """Analyse sessions, and write the report and tables."""
    report(
        paths or [],
        _study(study, paths or []),
        _kind(simulated, pilot),
        protocol or [],
        out,
        strict,
        scheduler,
    )


def report(
    paths: Sequence[Path],
    study: "Study | None",
    kind: str | None,
    protocols: Sequence[str] = (),
    out: Path | None = None,
    strict: bool = False,
    scheduler: str | None = None,
) -> None:
    from ..analysis.batch import load_batch

    batch = load_batch(paths, study, kind, protocols)
    _tell_problems(batch)
    if strict and batch.faulty:
        raise FacespaceError("--strict is set, and the files above cannot be used. Nothing was written.")

    from ..analysis.parallel import workers
    from ..analysis.report.assemble import write_report

    out = out or (study.results if study else HERE / "results")
    page = (out / "report.html").resolve()
    if not batch.included and page.exists():
        raise FacespaceError(f"No {batch.kind} session could be analysed. {page} is from an earlier run.")
    with workers(scheduler):
        sections = write_report(batch, out)
    if not batch.included:
        raise FacespaceError(f"No {batch.kind} session could be analysed. {page} gives the reasons.")
    if not any(section.results for section in sections):
        print("These data allow no statistical test. The report says what each stage lacks.")
    print(f"{batch.kind.capitalize()} sessions analysed: {len(batch.included)}. The report is {page}")


def _tell_problems(batch: "Batch") -> None:
    if not batch.accounts:
        raise FacespaceError("No data were found. Run or simulate some sessions, or name the files to read.")
    left_out = [
        account for account in batch.accounts if account.reason and account.stage not in ("kind", "protocol")
    ]
    left_out.sort(key=lambda account: account.stage != "unreadable")
    lines = [f"Left out {a.label}{f' ({a.participant})' * bool(a.participant)}: {a.reason}" for a in left_out]
    if len(lines) > MOST_LISTED:
        lines[MOST_LISTED:] = [f"... and {len(lines) - MOST_LISTED} more, listed in tables/sessions.csv."]
    for line in lines + batch.cautions:
        typer.echo(line, err=True)


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    map_: Annotated[
        str, typer.Option("--map", help="A YAML map, or a shipped one: builder or jspsych.", metavar="MAP")
    ],
    out: Out = None,
    study: AnyStudy = None,
) -> None:
    """Turn other programs' tables into facespace's columns."""
    from ..data.importing import import_files

    if out is None:
        opened = _study(study, files)
        out = opened.data / "imported" if opened else HERE / "imported"
    for source, (target, rows) in import_files(files, map_, out).items():
        print(f"{source.name}: {rows} trials in {target}")


@export.command()
def bids(
    paths: Paths = None,
    out: Out = None,
    simulated: Simulated = False,
    pilot: Pilot = False,
    study: AnyStudy = None,
) -> None:
    """Write the included sessions as a BIDS behavioural dataset."""
    from ..analysis.batch import load_batch
    from ..analysis.bids import write_bids

    opened = _study(study, paths or [])
    batch = load_batch(paths or [], opened, _kind(simulated, pilot))
    _tell_problems(batch)
    out = out or (opened.root if opened else HERE) / "bids"
    write_bids(batch, out)
    print(f"{batch.kind.capitalize()} sessions exported: {len(batch.included)}. They are in {out.resolve()}")


def _study(named: Path | None, paths: Sequence[Path]) -> "Study | None":
    """The study named, or the one that the paths are in, or this folder's. Paths need none."""
    from ..protocols.study import Study

    if named or not paths:
        return Study.open(named or HERE)
    homes = {
        next((up for up in (p.resolve(), *p.resolve().parents) if (up / "study.yaml").is_file()), None)
        for p in paths
    }
    homes -= {None}
    if len(homes) > 1 and not (HERE / "study.yaml").is_file():
        raise FacespaceError("The paths are in several studies. Say with --study whose settings apply.")
    home = homes.pop() if len(homes) == 1 else HERE
    return Study.open(home) if home and (home / "study.yaml").is_file() else None


def _kind(simulated: bool, pilot: bool) -> str | None:
    if simulated and pilot:
        raise FacespaceError(
            "Pilot and simulated sessions are never pooled. Give one of --pilot and --simulated."
        )
    return "simulated" if simulated else "pilot" if pilot else None
