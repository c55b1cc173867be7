"""`analyze` in Python, and the Method text."""

import html
import re

import pytest
from support_runner import record

from facespace.analysis import analyze
from facespace.analysis.report.paper.method import method_section
from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.tables import table_bytes
from facespace.protocols.study import Study
from support import edit, facespace, rows_of


def test_analyze_gives_the_commands_tables_and_writes_nothing(study):
    facespace("simulate", "recognition", "--n", 4, cwd=study)
    before = set(study.rglob("*"))
    tables = analyze(study, simulated=True, protocol="recognition").tables
    assert set(study.rglob("*")) == before
    facespace("analyze", cwd=study)
    written = {file.stem: file.read_bytes() for file in (study / "results/tables").iterdir()}
    del written["dictionary"]  # which is the report's
    assert written == {name: table_bytes(table) for name, table in tables.items()}
    page = html.unescape((study / "results/report.html").read_text(encoding="utf-8"))
    claims = rows_of(study / "results/tables/findings.csv")
    shown = re.findall(r'>([a-z ]+)</span>\n<p class="finding"><b>(.*)</b>(.*)</p>', page)
    assert {(row["verdict"], row["text"]) for row in claims} == {
        (each[0], each[1] + each[2]) for each in shown
    }
    assert {row["protocol"] for row in claims} == {"recognition"}


def test_strict_refuses_a_file_that_cannot_be_used(study):
    record(study, "recognition")
    (study / "data/broken.xlsx").write_bytes(b"not a workbook")
    with pytest.raises(FacespaceError, match=r"broken\.xlsx cannot be used"):
        analyze(study, strict=True)


METHODS = {
    "recognition": (
        {"study_duration": 1.25, "study_blank": 0.75, "retention": 7, "duration": 2.5, "blank": 1.75},
        "They studied 4 computer-generated faces of groups A and B in random order,",
        "for 1.25 s each with 0.75 s between.",
        "they judged 8 faces, half of them new, from 1 = certain old to 6 = certain new.",
        "Faces to be judged were shown for 2.5 s with 1.75 s between",
    ),
    "memorability": (
        {"pace": "self", "duration": 9, "blank": 0.5},
        "They judged 8 computer-generated faces of groups A and B",
        "for memorability (1 = very hard to 4 = very easy)",
        "shown until the answer, 9 s at most, with 0.5 s between",
    ),
    "familiarity": ({}, "for familiarity (yes or no) and repetition (yes or no)."),
    "similarity": ({}, "Each rated 15 pairs of", "from 1 = relatively dissimilar to 7 = relatively similar"),
    "naming": (
        {"training_2": {"cycles": 2, "instructions": "Again."}, "test": {"cycles": 3, "instructions": "Go."}},
        "names for 4 computer-generated faces of groups A and B from smiling photographs",
        "(4, 8, 4 trials), and then named the neutral photographs in 12 trials",
    ),
}


@pytest.mark.parametrize("protocol", METHODS)
def test_the_method_text_says_what_was_run(study, protocol):
    changes, *sentences = METHODS[protocol]
    edit(study / "protocols" / f"{protocol}.yaml", **changes)
    record(study, protocol), record(study, protocol), record(study, protocol, group="B")
    edit(study / "protocols" / f"{protocol}.yaml", blank=60)  # the record holds, and not today's file
    blocks = method_section(load_batch([], Study.open(study)), []).blocks
    (text,) = (block.text for block in blocks if block.lead == "Procedure")
    assert "had 3 participants (2 in observer group A and 1 in observer group B)" in text
    assert [sentence for sentence in sentences if sentence not in text] == []
