"""The whole report: every result, drawn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import matplotlib.backends.backend_pdf  # noqa: F401 (slow, so not left to each copy that saves figures)
import pandas as pd

from ...common.forks import side_by_side
from ...data.results_folder import replace_output
from ..pipeline import Analysis
from ..results import Result
from .blocks import BesidePaper, Block, Caution, Plot, Section, Table
from .catalogue import declared
from .layout import opening
from .layout.dictionary import dictionary
from .layout.forest import forest
from .layout.papers import comparisons
from .layout.parts import Part, Stage, opening_findings, parts_of
from .layout.saving import all_pictures
from .page import files_beside, plots_in, rendered
from .paper.manuscript import references_section, results_section
from .paper.method import method_section
from .paper.recorded import by_protocol, followed_by
from .paper.word import word_file
from .participants import participants_section, provenance_table

WORD_FILE = "manuscript.docx"
_STAMPS = {"simulated": "Simulated data", "pilot": "Pilot data"}


def write_report(analysis: Analysis, folder: Path) -> None:
    jobs = [partial(job, analysis, analysis.tables) for job in (_table_files, _page_and_figures)]
    written, drawn = side_by_side(jobs)
    replace_output(folder, written | drawn)


def _table_files(analysis: Analysis, tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    questions = {question for sample in analysis.batch.samples for question in sample.scales}
    return files_beside({**tables, "dictionary": dictionary(tables, analysis.factors, questions)}, {})


def _page_and_figures(analysis: Analysis, tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    batch, recorded = analysis.batch, by_protocol(analysis.batch)
    parts = parts_of(Stage(result, draw(result).blocks) for result in analysis.results)
    papers, summary, numbers = comparisons(parts, followed_by(recorded)), forest(parts), _numbers(parts)
    shown = [block for part in parts for stage in part.stages for block in (*stage.main, *stage.details)]
    shown += [*(block for section in papers for block in section.blocks), *filter(None, [summary])]
    saved = all_pictures([*plots_in(shown)], _STAMPS.get(batch.kind, ""))

    manuscript = [method_section(batch, analysis.results, recorded), results_section(parts, numbers)]
    manuscript = [each for each in (*manuscript, references_section(manuscript)) if each.blocks]
    of_people = [part for part in parts if not (part.protocol or part.questions)]
    title, banners = opening.title(batch), [*opening.banners(batch)]
    page = rendered(
        "report.html",
        tables,
        saved,
        title=title,
        banners=banners,
        sample=opening.sample(batch),
        overriding=batch.pooled_over,
        figure=next((plot for part in parts for plot in part.plots), None),
        opening=opening_findings(parts),
        attention=[*opening.attention(batch, manuscript)],
        forest=summary,
        parts=[part for part in parts if part not in of_people],
        of_people=of_people,
        numbers=numbers,
        papers=papers,
        participants=participants_section(analysis.participants, batch),
        manuscript=manuscript,
        word_file=WORD_FILE,
        trials=[name for name in tables if name.startswith("trials_")],
        lacking=[result for result in analysis.results if result.lacks],
        provenance=provenance_table(analysis.provenance),
    )
    document = word_file(title, banners, manuscript, numbers, saved)
    return files_beside({}, saved) | {"report.html": page, WORD_FILE: document}


def draw(result: Result) -> Section:
    drawing = declared("DRAWINGS").get(result.drawing, _plain_tables)
    blocks = [*map(Caution, result.cautions), *(_placed(block, result) for block in drawing(result))]
    return Section(result.title, blocks, [finding.text for finding in result.findings], result.lacks)


def _placed(block: Block, result: Result) -> Block:
    """Each sample's figures have files of their own, and each table knows its file."""
    match block:
        case BesidePaper():
            return replace(block, block=_placed(block.block, result))
        case Plot() if result.one_of_several:
            return replace(block, name=f"{block.name}_{result.protocol}")
        case Table(source=""):
            names = (name for name, table in result.tables.items() if table is block.frame)
            return replace(block, source=next(names, ""))
    return block


def _plain_tables(result: Result) -> Iterator[Table]:
    return (Table(table, f"{name}.csv", folded=len(table) > 15) for name, table in result.tables.items())


def _numbers(parts: Sequence[Part]) -> dict[Plot | Table, str]:
    """The main figures and tables, as the Results text and the Word file call them."""
    kinds = {
        "Table": [table for part in parts for table in part.tables],
        "Figure": [plot for part in parts for plot in part.plots],
    }
    return {block: f"{kind} {number}" for kind in kinds for number, block in enumerate(kinds[kind], 1)}
