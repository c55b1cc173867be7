"""What the stages give for a dataset, and what the report makes of it."""

from facespace.analysis.pipeline import tables_of
from facespace.analysis.report.blocks import BesidePaper, Caution, Plot, Text
from facespace.analysis.report.build import draw
from facespace.analysis.report.page import write_page


def blocks(results, kind):
    every = (block for result in results for block in draw(result).blocks)
    unwrapped = (each.block if isinstance(each, BesidePaper) else each for each in every)
    return [block for block in unwrapped if isinstance(block, kind)]


def words(results):
    """Every sentence of the findings, the text for a paper, the cautions and what is lacking."""
    said = [finding.text for result in results for finding in result.findings]
    said += [text for result in results for text in (*result.apa, result.lacks or "")]
    return " ".join([*said, *(block.text for block in blocks(results, Text | Caution))])


def make_figures(results):
    """To see that odd data do not break them. They are not drawn."""
    return [plot.figure() for plot in blocks(results, Plot)]


def write(results, file):
    write_page(file, "Test", [*map(draw, results)], tables_of(results))
    return file.read_text(encoding="utf-8")


def found(results, name, **about):
    """The one finding of this name that fits."""
    every = (finding for result in results for finding in result.findings if finding.finding == name)
    (finding,) = (each for each in every if about.items() <= vars(each).items())
    return finding
