import numpy as np
import pandas as pd
import pytest
import recognition_data
import support_results
from pytest import approx
from recognition_data import trials

from facespace.analysis.dataset import Dataset
from facespace.analysis.pipeline import run_stages, tables_of
from facespace.analysis.screening.flow import headline_table
from facespace.protocols.analysis_options import AnalysisOptions, RecognitionOptions

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
QUICK = AnalysisOptions(recognition=RecognitionOptions(mixed_model=False))


def report(table, options=QUICK, figures=False, **context):
    """The results' words, and their tables."""
    results = run_stages(Dataset({"recognition": table}, options=options, **context), ["recognition"])
    if figures:
        support_results.make_figures(results)
    return support_results.words(results), tables_of(results)


@pytest.fixture(scope="module")
def both_groups():
    rng = np.random.default_rng(0)
    first = trials(rng, 12, 80, advantage=1.2, face_sd=0.2)
    return pd.concat([first, trials(rng, 9, 80, "B", "A", advantage=1.2, face_sd=0.2)], ignore_index=True)


def test_a_full_design_runs_every_section(both_groups, tmp_path):
    people = both_groups["participant"].unique()
    answers = pd.DataFrame({"participant": people, "item": "contact_now_B", "response": np.arange(21) % 5})
    found = run_stages(
        Dataset({"recognition": both_groups}, questionnaire=answers, simulated=True), ["recognition"]
    )
    assert [section.lacks for section in found] == [None] * 7
    page = support_results.write(found, tmp_path / "report.html")
    for words in (
        "faces better than B",
        "faces better than A",
        "observers cross over",
        "r(10)",
    ):
        assert words in page
    assert "cannot tell" not in page and "Ratings 1 to 3 of 6 counted as old" in found[0].choices[0]
    shared = {"observer_group", "face_group", "hits", "misses", "false_alarms", "correct_rejections"}
    shared |= {"d_prime", "criterion", "a_prime"}
    for name, key, rows in (("observer", "participant", 42), ("face", "face", 160)):
        table = pd.read_csv(tmp_path / f"tables/sdt_by_{name}.csv")
        assert {key, *shared} <= set(table)
        assert len(table) == rows


@pytest.mark.parametrize("named", [True, False])
def test_the_order_of_rows_changes_nothing(both_groups, named):
    table = both_groups if named else both_groups.assign(face="")
    words, tables = report(table, AnalysisOptions())
    shuffled_words, shuffled_tables = report(table.sample(frac=1, random_state=1), AnalysisOptions())
    assert words == shuffled_words
    for name, frame in tables.items():
        pd.testing.assert_frame_equal(frame, shuffled_tables[name])


def test_wright_has_no_d_prime_by_face_and_one_observer_group(reference):
    words, tables = report(recognition_data.wright(reference))
    assert "d′ by face is undefined" in words
    assert "cannot tell an own-group advantage from a harder face set" in words
    assert "needs confidence ratings" in words
    assert set(tables["sdt_by_face"]["note"].str[:9]) == {"undefined"}


def test_an_unknown_own_group_still_gets_its_tables(both_groups):
    table = both_groups.assign(own_group="", observer_group="")
    words, tables = report(table)
    assert "own face group of observers with no group is unknown" in words
    assert {"sdt_by_observer", "sdt_by_face", "sdt_means", "roc_by_observer"} <= set(tables)
    assert headline_table(Dataset({"recognition": table})).empty


def test_headline_and_tables_follow_the_rate_correction(both_groups):
    means = []
    for correction in ("log-linear", "half-count"):
        options = AnalysisOptions(
            recognition=RecognitionOptions(rate_correction=correction, mixed_model=False)
        )
        row = headline_table(Dataset({"recognition": both_groups}, options=options)).iloc[2]
        tables = report(both_groups, options)[1]
        scores = (
            tables["sdt_by_observer"].query("observer_group == 'B'").groupby("face_group")["d_prime"].mean()
        )
        test = tables["recognition_tests"].query("observer_group == 'B'").iloc[0]
        assert list(row[:3]) == ["B", "B against A", 9]
        assert list(row[3:]) == approx([scores["B"], scores["A"], scores["B"] - scores["A"], test["p"]])
        means.append(row["own"])
    assert means[0] < means[1]


@pytest.mark.parametrize(
    ("first", "second", "faces", "missing", "kind"),
    [
        (1, 1, 4, 0, "as given"),
        (6, 3, 24, 0.3, "as given"),
        (5, 2, 8, 0.9, "as given"),
        (6, 2, 24, 0, "one key"),
        (2, 3, 4, 0.3, "one key"),
        (1, 1, 8, 0.9, "one key"),
        (5, 3, 24, 0, "perfect"),
        (4, 1, 8, 0.3, "perfect"),
        (3, 2, 4, 0.9, "perfect"),
        (2, 2, 8, 0, "no names"),
        (6, 1, 4, 0.3, "no names"),
        (4, 3, 24, 0.9, "no names"),
    ],
)
def test_tiny_and_odd_samples_give_words_and_no_empty_table(first, second, faces, missing, kind):
    """Each kind of answers meets each share of missing ones, and each number of faces."""
    rng = np.random.default_rng(first)
    table = pd.concat([trials(rng, first, faces), trials(rng, second, faces, "B", "A")], ignore_index=True)
    changes = {
        "one key": {"said_old": 1.0, "response": 1.0},
        "perfect": {"said_old": 1.0 * table["studied"], "response": 6.0 - 5 * table["studied"]},
        "no names": {"face": ""},
    }
    table = table.assign(**changes.get(kind, {}))
    table.loc[rng.random(len(table)) < missing, ["said_old", "response"]] = np.nan
    words, tables = report(table, AnalysisOptions(), figures=True)
    assert "nan" not in words
    assert "= undefined" not in words
    assert "[undefined" not in words
    for name, frame in tables.items():
        assert frame.select_dtypes("number").notna().any(axis=None), name
