"""The whole report: every result, drawn."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from matplotlib import rc_context

from ..pipeline import Analysis
from ..results import Result
from ..screening.load import Batch
from .blocks import BesidePaper, Caution, Plot, Section, Table
from .catalogue import declared
from .figures import STYLE
from .methods_text import methods_section
from .page import write_page
from .participants import participants_section
from .references import references_section


def write_report(analysis: Analysis, folder: Path) -> None:
    batch = analysis.batch
    sections = [
        *map(draw, analysis.results),
        participants_section(analysis.participants, batch),
        methods_section(batch, analysis.results),
        references_section(analysis.results),
        draw(analysis.provenance),
    ]
    title = batch.study.settings.title if batch.study else "facespace report"
    write_page(folder / "report.html", title, sections, analysis.tables, list(_banners(batch)))


def draw(result: Result) -> Section:
    drawing = declared("DRAWINGS").get(result.drawing, _plain_tables)
    with rc_context(STYLE):
        blocks = [*map(Caution, result.cautions), *drawing(result)]
    blocks = [each.block if isinstance(each, BesidePaper) else each for each in blocks]
    ending = f"_{result.protocol}" * result.one_of_several  # each sample's figures have files of their own
    blocks = [replace(each, name=each.name + ending) if isinstance(each, Plot) else each for each in blocks]
    return Section(result.title, blocks, [finding.text for finding in result.findings], result.lacks)


def _plain_tables(result: Result) -> Iterator[Table]:
    return (Table(table, f"{name}.csv", folded=len(table) > 15) for name, table in result.tables.items())


def _banners(batch: Batch) -> Iterator[str]:
    yield from batch.pooled_over
    if batch.kind == "simulated":
        yield (
            "Simulated data. No person gave these answers. The responders were tuned to the papers' "
            "results, so agreement with the papers shows calibration, not replication."
        )
    elif batch.kind == "pilot":
        yield "Pilot sessions. They are not part of the study's sample."
    shown = batch.trials.loc[batch.trials["generated_faces"] == 1, "session"]
    if shown.isin([status.number for status in batch.included]).any():
        yield (
            "The faces were computer-generated. Their groups differ in mean shape and depict no real "
            "ethnic group."
        )
