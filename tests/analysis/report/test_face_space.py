"""The report's sections on the 2004 study, on full, tiny and awkward data."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from study_2004 import study
from support_results import blocks, make_figures, words, write

from facespace.analysis.dataset import Dataset
from facespace.analysis.pipeline import run_stages, tables_of
from facespace.analysis.report.blocks import Caution, Plot
from facespace.analysis.report.layout.dictionary import dictionary
from facespace.analysis.screening.flow import headline_table
from facespace.stimuli.faceset import FaceSet

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sections(data):
    return run_stages(data, ["similarity", "naming"])


def small(**options):
    return study(**{"faces": 8, "raters": 6, "namers": 6, "dimensions": 3, "starts": 1} | options)


def changed(data, **edits):
    return replace(
        data, trials={task: edits.get(task, lambda same: same)(rows) for task, rows in data.trials.items()}
    )


@pytest.fixture(scope="module")
def full():
    data = study(seed=1, starts=1)
    return data, sections(data)


def test_the_papers_tests_match_scipy_on_the_raw_trials(full):
    data, built = full
    saved = tables_of(built)
    test = data.trials["naming"].query("phase == 'test'")
    hits = saved["identification_tests"].query("measure == 'hit_rate'").set_index("over")["t"]
    faces, people = (test.groupby(["face_group", unit])["correct"].mean() for unit in ("face", "participant"))
    assert hits["faces"] == pytest.approx(stats.ttest_ind(faces["A"], faces["B"]).statistic)
    assert hits["people"] == pytest.approx(stats.ttest_rel(people["A"], people["B"]).statistic)
    within = data.trials["similarity"].query("left_group == right_group")
    within = within.melt(["left_group", "response"], ["left_face", "right_face"])
    means = within.groupby(["left_group", "value"])["response"].mean()
    density = saved["similarity_tests"].query("over == 'faces'").iloc[0]
    assert (density["t"], density["df"]) == pytest.approx(
        (stats.ttest_ind(means["A"], means["B"]).statistic, 42)
    )


def test_a_full_study_has_every_part_and_the_headline_repeats_its_tests(full, tmp_path):
    data, built = full
    saved = tables_of(built)
    assert [section.lacks for section in built] == [None] * 5
    assert not blocks(built, Caution)
    assert saved["gcm_fits"]["faces"].tolist() == ["all", "A", "B"]
    assert saved["gcm_race_feature"]["dimension"].tolist() == [1]
    assert saved["mds_stress"]["stress"].diff().dropna().lt(0).tolist() == [True] * 7
    assert saved["gcm_intervals"].eval("ci_low <= estimate < ci_high").all()
    leading = [saved[name].iloc[0] for name in ("similarity_tests", "identification_tests")]
    assert headline_table(data)[["own", "other", "p"]].to_numpy().tolist() == [
        row[["first", "second", "p"]].tolist() for row in leading
    ]
    write(built, tmp_path / "report.html")
    assert len(list((tmp_path / "figures").iterdir())) == 6


def test_each_face_is_drawn_at_its_own_coordinates(tmp_path):
    faces = [f"{group}{n:02}" for group in "AB" for n in range(8)]
    manifest = pd.DataFrame({"face": faces, "sex": "male", "expression": "neutral"})
    manifest = manifest.assign(group=[face[0] for face in faces], file=[f"{face}.png" for face in faces])
    for shade, file in enumerate(manifest["file"]):
        Image.new("L", (30, 40), 10 * shade).save(tmp_path / file)
    face_set = FaceSet(tmp_path, manifest.assign(average=manifest["face"].str.endswith("07")))
    built = sections(replace(small(namers=0), face_sets={"similarity": face_set}))
    assert tables_of(built)["mds_averages"]["face"].tolist() == ["A07", "B07"]
    picture = (
        next(plot for plot in blocks(built, Plot) if plot.name == "face_space_A").figure().axes[0].images[0]
    )
    (left, right, bottom, top), pixels = picture.get_extent(), picture.get_array()
    x, y = tables_of(built)["mds_coordinates"].iloc[-1][
        ["dimension_1", "dimension_2"]
    ]  # drawn last, so on top
    row, column = (top - y) / (top - bottom), (x - left) / (right - left)
    assert pixels[int(row * len(pixels)), int(column * len(pixels)), 0] == 150


@pytest.fixture(scope="module")
def several_groups():
    data = small(groups="ABC", observers="AB")
    return data, sections(data)


def test_the_dictionary_explains_every_table_and_column(several_groups):
    entries = dictionary(tables_of(several_groups[1]), factors=(), questions=())
    assert "indscal_tests" in set(entries["table"])
    assert entries.query("a_row_is == '' or meaning == ''")[["table", "column"]].to_numpy().tolist() == []


def test_row_order_does_not_matter(full):
    data, built = full

    def shuffle(rows):
        return rows.sample(frac=1, random_state=1)

    other = tables_of(sections(changed(data, similarity=shuffle, naming=shuffle)))
    for name, frame in tables_of(built).items():
        pd.testing.assert_frame_equal(other[name], frame)


def test_three_face_groups_and_two_observer_groups(several_groups):
    data, built = several_groups
    assert [section.lacks for section in built] == [None] * 11
    compared = tables_of(built)["gcm_tests"][["observer_group", "other_group"]].drop_duplicates()
    assert compared.sum(axis=1).tolist() == ["AB", "AC", "BA", "BC"]
    assert len(tables_of(built)["indscal_tests"]) == 3
    assert len(headline_table(data)) == 8
    assert len({plot.name for plot in blocks(built, Plot)}) == len(blocks(built, Plot)) == 12


@pytest.mark.parametrize(("faces", "people"), [(1, 2), (2, 1), (2, 3), (3, 1), (4, 2)])
def test_tiny_studies_give_what_they_can_and_no_nan(faces, people):
    data = small(faces=faces, raters=people, namers=people, dimensions=6)
    built = sections(data)
    assert built[0].lacks is built[3].lacks is None
    assert not re.search(r"\b(nan|undefined)\b", words(built))
    make_figures(built)
    for name, frame in tables_of(built).items():
        assert not name.endswith("_tests") or frame["p"].notna().all()
    assert headline_table(data)["p"].notna().all() == (faces > 2 and people > 1)


def test_raters_who_share_the_pairs():
    data = changed(small(faces=12, raters=24), similarity=lambda rows: rows.sample(frac=0.15, random_state=1))
    built = sections(data)
    assert [section.lacks for section in built] == [None] * 5
    assert re.search(r"Nobody rated \d+ of the 276 pairs", words(built))
    assert 0.2 < tables_of(built)["similarity_reliability"]["alpha"].item() < 0.8


def test_faces_that_differ_between_the_tasks_are_named():
    built = sections(changed(small(), naming=lambda rows: rows.replace("A03", "A99")))
    assert "Rated but not named, and so left out: A03." in words(built)
    assert "gave their names: A99." in words(built)
    assert built[-1].lacks is None


def test_perfect_naming_and_one_key_ratings_say_what_is_wrong():
    perfect = changed(small(), naming=lambda rows: rows.assign(chosen_face=rows["face"], correct=1.0))
    said = words(sections(perfect))
    assert "no errors for the GCM to explain" in said
    assert "the same for every person" in said and "too few" not in said
    flat = changed(small(), similarity=lambda rows: rows.assign(response=4.0))
    assert "same mean rating" in sections(flat)[1].lacks


def test_an_unknown_own_group_and_unanswered_faces():
    def spoil(rows):
        return rows.assign(own_group="")

    def skip(rows):
        return rows.assign(chosen_face=np.where(rows["face"] == "B01", "", rows["chosen_face"]))

    data = changed(small(), similarity=spoil, naming=spoil)
    assert "observer_groups in study.yaml" in words(sections(data))
    assert headline_table(data).empty
    built = sections(changed(small(), naming=skip))
    assert [section.lacks for section in built] == [None] * 5
    assert len(tables_of(built)["identification_tests"]) == 9


def test_absent_tasks_are_named():
    assert all(section.lacks for section in sections(Dataset({})))
    assert headline_table(Dataset({})).empty
    *_, naming, gcm = sections(small(raters=0))
    assert naming.lacks is None
    assert "no similarity sessions" in gcm.lacks
