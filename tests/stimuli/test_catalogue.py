import pytest
from openpyxl import Workbook

from facespace.common.errors import FacespaceError
from facespace.stimuli.photographs.catalogue import Photographs, catalogue


@pytest.fixture
def identify(tmp_path):
    def run(files, table=None, patterns=()):
        for file in files:
            (tmp_path / "photos" / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "photos" / file).touch()
        if isinstance(table, str):
            (tmp_path / "people.csv").write_text(table, encoding="utf-8")
            table = tmp_path / "people.csv"
        rows, notes = catalogue(Photographs(tmp_path / "photos"), table, patterns, ())
        return rows[["face", "group", "sex", "expression"]].agg(" ".join, axis=1).tolist(), " ".join(notes)

    return run


def test_chicago_names(identify):
    files = [
        "WF-036/CFD-WF-036-030-HC.jpg",
        "WF-036/CFD-WF-036-023-N.jpg",
        "CFD-BM-036-003-N.jpg",
        "logo.png",
    ]
    rows, notes = identify(files, patterns=["CFD-{group:1}{sex:1}-{number}-*-{expression}"])
    assert rows == ["BM-036 B male neutral", "WF-036 W female neutral", "WF-036 W female smiling"]
    assert "logo.png" in notes


def test_karolinska_names(identify):
    files = [f"european/AF01/{name}.JPG" for name in ("AF01NES", "AF01HAS", "AF01NEHL", "BF01NES")]
    rows, _ = identify(files, patterns=["{group}/*/A{sex:1}{number:2}{expression:2}S.JPG"])
    assert rows == [
        "european-AF01 european female neutral",
        "european-AF01 european female smiling",
    ]


def test_a_table_matches_the_start_of_names_even_without_its_zeros(identify):
    files = [
        "neutral/007_03.jpg",
        "smiling/007_08.jpg",
        "neutral/070_03.jpg",
        "neutral/._007_03.jpg",
        "Thumbs.db",
    ]
    rows, notes = identify(
        [*files, "neutral/700_03.jpg"], "ID,Gender,Ethnicity\n7,F,White\n70,m,white\n8,m,x\n"
    )
    assert rows == ["007 White female neutral", "007 White female smiling", "070 White male neutral"]
    assert "left out: neutral/700_03.jpg." in notes
    assert "no photograph: 8." in notes


def test_a_workbook_names_files_with_accents_spelt_either_way(identify, tmp_path):
    book = Workbook()
    for row in (["Our faces"], ["File", "Group", "Face", "Expression"], ["ren\u00e9 1", "A", 12, "Happy"]):
        book.active.append(row)
    book.save(tmp_path / "people.xlsx")
    assert identify(["Rene\u0301 1.JPG"], tmp_path / "people.xlsx") == (["12 A  smiling"], "")


@pytest.mark.parametrize(
    ("table", "patterns", "message"),
    [
        (None, [], "Say who is in each photograph"),
        (None, ["{gruop}/{face}"], "Did you mean 'group'"),
        (None, ["{face}{face}"], "each field once"),
        (None, ["x{face}"], "No photograph"),
        ("face,group\n1,A\n01,B\n", [], "row 3: face '01' is listed twice"),
        ("file,group\n1.jpg,A\n", [], "row 2: file '1.jpg' fits several"),
        ("face,race,ethnicity\n1,A,B\n", [], "could each be the group"),
        ("face,sex\n1,F\n", [], "no column group"),
        ("face,group,note\n2,A,x\n1,A", [], "may be cut short"),
        ("who,group\n1,A\n", [], "no column face or file"),
    ],
)
def test_mistakes_are_explained(identify, table, patterns, message):
    with pytest.raises(FacespaceError, match=message):
        identify(["a/1.jpg", "b/1.jpg"], table, patterns)
