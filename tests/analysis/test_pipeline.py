"""`analyze` in Python."""

import html
import re

import pytest
from support_runner import record

from facespace.analysis import analyze
from facespace.common.errors import FacespaceError
from facespace.data.tables import table_bytes
from support import edit, facespace, rows_of


def test_analyze_gives_the_commands_tables_and_writes_nothing(study, drawn):
    edit(study / "study.yaml", analysis={"identification": {"resamples": 20}, "face_space": {"starts": 2}})
    for task in "recognition", "similarity":  # which the command analyses side by side
        facespace("simulate", task, "--n", 4, "--group", "A", cwd=study)
    before = set(study.rglob("*"))
    tables = analyze(study, simulated=True).tables
    assert set(study.rglob("*")) == before
    facespace("analyze", cwd=study)
    written = {file.stem: file.read_bytes() for file in (study / "results/tables").iterdir()}
    del written["dictionary"]  # which is the report's
    assert written == {name: table_bytes(table) for name, table in tables.items()}
    page = html.unescape((study / "results/report.html").read_text(encoding="utf-8"))
    claims = rows_of(study / "results/tables/findings.csv")
    parts = page.partition("<h2")[2]
    shown = re.findall(r'>([a-z ]+)</span>\n<p class="finding"><b>(.*)</b>(.*)</p>', parts)
    assert {(row["verdict"], row["text"]) for row in claims} == {
        (each[0], each[1] + each[2]) for each in shown
    }
    assert {row["protocol"] for row in claims} == {"recognition", "similarity"}


def test_strict_refuses_a_file_that_cannot_be_used(study):
    record(study, "recognition")
    (study / "data/broken.xlsx").write_bytes(b"not a workbook")
    with pytest.raises(FacespaceError, match=r"broken\.xlsx cannot be used"):
        analyze(study, strict=True)
