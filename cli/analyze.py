"""Commands that read data: analyze, import and export."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..common.errors import FacespaceError
from ..common.forks import side_by_side
from .options import HERE, Pilot, Scheduler, Simulated

if TYPE_CHECKING:
    from ..analysis.screening.load import Batch
    from ..protocols.study import Study

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...", help="The files or folders to read.", show_default="the study's data"
    ),
]
AnyStudy = Annotated[
    Path | None, typer.Option("--study", help="The study folder.", metavar="DIR", show_default="this folder")
]
Protocols = Annotated[
    list[str] | None,
    typer.Option("--protocol", help="Analyse only this protocol. May be repeated.", metavar="PROTOCOL"),
]
MOST_LISTED = 12

export = typer.Typer(help="Write the data in a standard format.", no_args_is_help=True)


def _out(usual: str) -> Any:
    return typer.Option(help="The folder to write to.", metavar="DIR", show_default=usual)


def analyze(
    paths: Paths = None,
    out: Annotated[Path | None, _out("results")] = None,
    simulated: Simulated = False,
    pilot: Pilot = False,
    protocol: Protocols = None,
    factor: Annotated[
        list[str] | None,
        typer.Option(
            help="Compare the levels in this column of your own table. May be repeated.", metavar="COLUMN"
        ),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Stop, and write nothing, if a table cannot be used.")
    ] = False,
    scheduler: Scheduler = None,
    study: AnyStudy = None,
) -> None:
    """Analyse sessions, and write the report and tables."""
    from ..analysis.screening.selection import kind_asked
    from ..protocols.study import Study

    report(
        paths or [],
        Study.find(study, paths or []),
        kind_asked(simulated, pilot),
        protocol or [],
        out,
        strict,
        scheduler,
        factor or [],
    )


def report(
    paths: Sequence[Path],
    study: "Study | None",
    kind: str | None,
    protocols: Sequence[str] = (),
    out: Path | None = None,
    strict: bool = False,
    scheduler: str | None = None,
    factors: Sequence[str] = (),
) -> None:
    from ..analysis.screening.load import load_batch

    batch, _ = side_by_side([partial(load_batch, paths, study, kind, protocols, factors), _import_the_rest])
    _tell_problems(batch)
    batch.check(strict)

    from ..analysis.findings import Verdict
    from ..analysis.pipeline import analyse_batch
    from ..analysis.report.build import write_report

    out = out or (study.results if study else HERE / "results")
    page = (out / "report.html").resolve()
    if not batch.included and page.exists():
        raise FacespaceError(f"No {batch.kind} session could be analysed. {page} is from an earlier run.")
    analysis = analyse_batch(batch, scheduler, forking=True)
    write_report(analysis, out)
    if not batch.included:
        raise FacespaceError(f"No {batch.kind} session could be analysed. {page} gives the reasons.")
    if analysis.findings and all(finding.verdict == Verdict.NO_BASIS for finding in analysis.findings):
        print(analysis.findings[0].text)
    elif not any(result.apa for result in analysis.results):
        print("These data allow no statistical test. The report says what each stage lacks.")
    print(f"{batch.kind.capitalize()} sessions analysed: {len(batch.included)}. The report is {page}")


def _import_the_rest() -> None:
    """It takes as long as reading the papers' samples does."""
    from ..analysis.report.catalogue import declared
    from ..protocols.tasks import all_tasks

    declared("DRAWINGS")
    for task in all_tasks().values():
        task.module("analysis")


def _tell_problems(batch: "Batch") -> None:
    from ..data.loading.inclusion import Exclusion

    left_out = [
        status
        for status in batch.statuses
        if status.reason and status.exclusion not in (Exclusion.KIND, Exclusion.PROTOCOL)
    ]
    left_out.sort(key=lambda status: status.exclusion != Exclusion.UNREADABLE)
    lines = [f"Left out {a.label}{f' ({a.participant})' * bool(a.participant)}: {a.reason}" for a in left_out]
    if len(lines) > MOST_LISTED:
        lines[MOST_LISTED:] = [f"... and {len(lines) - MOST_LISTED} more, listed in tables/sessions.csv."]
    for line in lines + batch.cautions + batch.pooled_over:
        typer.echo(line, err=True)


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The other program's files.")],
    map_: Annotated[
        str | None,
        typer.Option(
            "--map",
            help="The YAML file that says which column is which, or the ready map builder or jspsych.",
            metavar="MAP",
            show_default="draft one, and import nothing",
        ),
    ] = None,
    out: Annotated[Path | None, _out("data/imported, or imported outside a study")] = None,
    study: AnyStudy = None,
) -> None:
    """Turn other programs' tables into facespace's columns."""
    if map_ is None:
        return _draft(files)

    from ..data.importing.convert import import_files
    from ..protocols.study import Study

    if out is None:
        opened = Study.find(study, files)
        out = opened.data / "imported" if opened else HERE / "imported"
    for imported in import_files(files, map_, out):
        print(*imported.lines(), sep="\n")


def _draft(files: Sequence[Path]) -> None:
    from ..data.importing.drafting import draft_map

    draft = draft_map(files, HERE)
    print(draft.text)
    print(f"Nothing was imported yet. This draft is in {draft.file.resolve()}")
    if draft.items:
        print(f"The table to fill in is {draft.items.resolve()}")
    print(f'Check and confirm the draft, and then run the same command with --map "{draft.file}"')


@export.command()
def bids(
    paths: Paths = None,
    out: Annotated[Path | None, _out("bids")] = None,
    simulated: Simulated = False,
    pilot: Pilot = False,
    study: AnyStudy = None,
) -> None:
    """Write the sessions that are analysed in BIDS, a layout that data archives accept."""
    from ..analysis.bids import write_bids
    from ..analysis.screening.load import load_batch
    from ..analysis.screening.selection import kind_asked
    from ..protocols.study import Study

    opened = Study.find(study, paths or [])
    batch = load_batch(paths or [], opened, kind_asked(simulated, pilot))
    _tell_problems(batch)
    batch.check()
    out = out or (opened.root if opened else HERE) / "bids"
    write_bids(batch, out)
    print(f"{batch.kind.capitalize()} sessions exported: {len(batch.included)}. They are in {out.resolve()}")
