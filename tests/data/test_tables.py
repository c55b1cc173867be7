import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace.common.errors import FacespaceError
from facespace.data.formats.sheet import MAX_MEGABYTES
from facespace.data.results_folder import replace_output
from facespace.data.tables import numbers, read_table, table_bytes

texts = st.text("=+-@'\",;\n<>é7a", min_size=1, max_size=6).map(str.strip).filter(bool)


def read(text, required=("a", "b")):
    return read_table(Path("t.csv"), required, text if isinstance(text, bytes) else text.encode())


@given(st.lists(texts, min_size=1, max_size=5))
def test_text_never_opens_as_a_formula_and_reads_back_unchanged(cells):
    written = table_bytes(pd.DataFrame({"a": cells, "b": -1.5}))
    as_a_spreadsheet_sees_it = pd.read_csv(io.BytesIO(written), dtype=str)
    assert not as_a_spreadsheet_sees_it["a"].str.match("[=+@-]").any()
    table = read(written)
    assert list(table["a"]) == cells and set(numbers(table, "b")) == {-1.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,c\n1,2\n", "no column b"),
        ("a,b,A\n1,2,3\n", "row 1: column a is there twice"),
        ("a,b\n1,2\n1,2,5\n", "row 3: more cells"),
        ('a,b\n1,"2\n3,4\n', "not a readable table"),
        ("title\n\na,b\n1,fast\n", "row 4: b 'fast' is not a number"),
        ('a,b\n1,"1,234"\n2,987\n', "could be a decimal or thousands"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(FacespaceError, match=message):
        numbers(read(text), "b")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as stream:
        stream.truncate(MAX_MEGABYTES * 2**20 + 1)
    with pytest.raises(FacespaceError, match="limit of 500 MB"):
        read_table(tmp_path / "big.csv")


def test_new_results_replace_old_ones_and_nothing_else(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    replace_output(tmp_path, {"report.html": b"", "tables/old.csv": b"1"})
    replace_output(tmp_path, {"report.html": b"", "tables/new.csv": b"2"})
    assert sorted(file.name for file in tmp_path.rglob("[!.]*.*")) == ["mine.txt", "new.csv", "report.html"]
    with pytest.raises(FacespaceError, match="not written by facespace"):
        replace_output(tmp_path, {"report.html": b"", "mine.txt": b""})
    with pytest.raises(FacespaceError, match="holds other output"):
        replace_output(tmp_path, {"participants.tsv": b""})
