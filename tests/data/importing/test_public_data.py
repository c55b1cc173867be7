"""Other programs' files, by map alone. Expected values are from R 4.5.3 and from the data's authors."""

import pandas as pd
import pytest
from other_programs import confirm, mean_d_prime

from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.importing.convert import import_files
from support import facespace


@pytest.fixture
def analysed(reference, tmp_path):
    def analyse(name, *lines):
        confirm(tmp_path, [reference / "recognition" / name], *lines)
        facespace("analyze", "imported", "--strict", cwd=tmp_path)
        return lambda table: pd.read_csv(tmp_path / "results/tables" / f"{table}.csv")

    return analyse


def paired_t(tables):
    tests = tables("recognition_tests")
    return tests.query("measure == 'd_prime' and over == 'people'")["t"].item()


def test_singmann(analysed, reference):
    response = "response: {column: resp, values: {new: new, old: old, unsure: new}}"
    tables = analysed("singmann2013.csv", "observer_group: {value: german}", response)
    for unit, ours, theirs in (
        ("observer", ["participant", "face_group"], ["id", "race"]),
        ("face", ["face"], ["stim"]),
    ):
        expected = pd.read_csv(reference / f"expected/singmann2013_by_{unit}.csv").sort_values(theirs)
        found = tables(f"sdt_by_{unit}").sort_values(ours)
        assert found[["d_prime", "criterion"]].to_numpy() == pytest.approx(
            expected[["d_prime", "criterion"]].to_numpy(), abs=1e-6
        )
    assert paired_t(tables) == pytest.approx(4.1558, abs=1e-4)


def test_wright(analysed, tmp_path):
    groups = "face_group: {column: facewhite, values: {0: black, 1: white}}"
    response = "response: {column: saysold, values: {0: new, 1: old}}"
    tables = analysed("wright2003.csv", "observer_group: {value: white}", groups, response)
    assert pd.read_csv(tmp_path / "imported/wright2003.csv")["rt"][0] == 3.928
    means = tables("sdt_by_observer").groupby("face_group")["d_prime"].mean()
    assert dict(means) == pytest.approx({"white": 1.535435, "black": 0.940911}, abs=1e-6)
    assert paired_t(tables) == pytest.approx(7.1404, abs=1e-4)
    assert "by face is undefined" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


def test_kantner(analysed, reference, tmp_path):
    response = (
        "response: {column: [Response, Confidence], values: {0 1: 4, 0 2: 5, 0 3: 6, 1 1: 3, 1 2: 2, 1 3: 1}}"
    )
    tables = analysed("kantner2014.csv", "keep: {StimulusType: Face}", "studied: Stimulus", response)
    assert "StimulusType holds Face, Word" in (tmp_path / "kantner2014-map.yaml").read_text()
    found = tables("sdt_by_observer").set_index("participant").sort_index()
    source = pd.read_csv(reference / "recognition/kantner2014.csv").query("StimulusType == 'Face'")
    right = source.query("Stimulus == 1").groupby("Subj_idx")["Accuracy"].sum()
    assert list(found["hits"]) == list(right)
    source = source.assign(participant=source["Subj_idx"], face_group="all", studied=source["Stimulus"])
    assert found["d_prime"].mean() == pytest.approx(mean_d_prime(source, source["Response"])["all"])
    scale = pd.read_csv(tmp_path / "imported/kantner2014.csv")["response"]
    assert list((scale - 3.5).abs() + 0.5) == list(source["Confidence"])


def test_builder_ratings_equal_their_authors_cleaned_files(reference, tmp_path):
    files = sorted((reference / "psychopy-builder").glob("*shortexp.csv"))
    import_files(files, "builder", tmp_path)
    ratings = load_batch([tmp_path], None).dataset().task("rating")
    assert sorted(set(ratings["participant"])) == ["01", "02", "03"]
    for file in files:
        cleaned = pd.read_csv(file.with_stem(f"{file.stem}_cleaned"))
        for question, rows in ratings[ratings["participant"] == file.name[:2]].groupby("question"):
            assert [f"images/{face}.tiff" for face in rows["face"]] == list(cleaned["face_images"])
            for column in "response", "rt":
                assert list(rows[column]) == pytest.approx(
                    list(cleaned[f"{question}_slider.{column}"]), nan_ok=True
                )
    assert ratings["question"].nunique() == 5


JSPSYCH = """\
"rt","stimulus","response","trial_type","trial_index","subject_id","observer_group","phase","face_group","studied"
"800","<p>Hello,
you</p>"," ","html-keyboard-response","0","007","A","","",""
"null","img/a1.png","null","image-keyboard-response","1","007","A","study","A","true"
"1250","img/a1.png","2","image-keyboard-response","2","007","A","test","A","true"
"null","img/b1.png","null","image-keyboard-response","3","007","A","test","B","false"
"""


def test_jspsych(tmp_path):
    (tmp_path / "s.csv").write_text(JSPSYCH)
    import_files([tmp_path / "s.csv"], "jspsych", tmp_path / "out")
    table = load_batch([tmp_path / "out"], None).dataset().task("recognition").fillna(-1)
    assert table[["participant", "face", "studied", "response", "rt"]].to_numpy().tolist() == [
        ["007", "a1", True, 2, 1.25],
        ["007", "b1", False, -1, -1],
    ]
    with pytest.raises(FacespaceError, match="is taken by other data"):
        import_files([tmp_path / "s.csv"], "jspsych", tmp_path)
    assert (tmp_path / "s.csv").read_text() == JSPSYCH


def test_a_maps_own_values_and_scales_win(tmp_path):
    (tmp_path / "m.yaml").write_text("""
task: rating
columns: {participant: p, face: f, face_group: {value: A}}
scale: {min: 1, max: 7}
questions:
  contact: {response: {column: c, values: {none: 1, a: 2, A: 3}}, scale_max: {value: 3}}
""")
    (tmp_path / "s.csv").write_text("p,f,c\n1,f,None\n1,g,a\n1,h,A\n1,i,NA\n")
    import_files([tmp_path / "s.csv"], str(tmp_path / "m.yaml"), tmp_path / "out")
    table = pd.read_csv(tmp_path / "out/s.csv").fillna(0)
    assert list(table["response"]) == [1, 2, 3, 0] and set(table["scale_max"]) == {3}


def test_a_scale_that_runs_the_other_way_is_turned_and_a_stray_value_is_named(tmp_path):
    columns = "{participant: p, face_group: g, studied: {column: s, values: {y: 1, n: 0}}, response: r}"
    (tmp_path / "m.yaml").write_text(
        f"task: recognition\ncolumns: {columns}\nscale: {{min: 1, max: 6, reversed: true}}"
    )

    def run(rows):
        (tmp_path / "s.csv").write_text("p,g,s,r\n" + rows)
        return import_files([tmp_path / "s.csv"], str(tmp_path / "m.yaml"), tmp_path / "out")

    for rows, message in (
        ("1,A,y,6\n1,A,?,1\n", r"row 3: s '\?' is not among"),
        ("1,A,y,0\n", "row 2: response '0' is off"),
    ):
        with pytest.raises(FacespaceError, match=message):
            run(rows)
    run("1,A,y,6\n1,A,n,2\n")
    assert list(pd.read_csv(tmp_path / "out/s.csv")["response"]) == [1, 5]
