"""The Results section, and the references that the text cites."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ....common.errors import joined
from ...published.references import cited_in
from ..blocks import Plot, Section, Table, Text
from ..layout.parts import Part, Stage
from .text import paragraphs


def results_section(parts: Sequence[Part], numbers: Mapping[Plot | Table, str]) -> Section:
    return Section(
        "Results", [text for part in parts for stage in part.in_order for text in _told(stage, numbers)]
    )


def _told(stage: Stage, numbers: Mapping[Plot | Table, str]) -> Iterator[Text]:
    """A stage that has no sentences for a paper is told by its findings."""
    result = stage.result
    if sentences := [*(result.apa or dict.fromkeys(finding.text for finding in result.findings))]:
        sentences += [f"See {joined(numbers[each] for each in stage.main)}."] if stage.main else []
        sentences += [f"[To consider: {caution}]" for caution in result.cautions]
        yield from paragraphs(sentences, result.title)


def references_section(sections: Iterable[Section]) -> Section:
    texts = (block.text for section in sections for block in section.blocks if isinstance(block, Text))
    return Section("References", [*map(Text, cited_in(" ".join(texts)))])
