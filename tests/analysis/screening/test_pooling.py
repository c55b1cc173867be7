"""Changes in mid-study are refused when they are made. Nothing is pooled or dropped by guess."""

import json
import re
import shutil
from datetime import timedelta
from itertools import product
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support_runner import at_rows, come, crash, record, register, run, sit, small_study, study_with_visits

from facespace.analysis import analyze
from facespace.analysis.report.paper.method import method_section
from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.recording.session import now
from facespace.experiments.session.overview import condition_labels, study_overview
from facespace.experiments.session.prepare import Setup
from facespace.protocols.study import Study
from support import edit, facespace, rows_of, why

PROTOCOL = "protocols/recognition.yaml"


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path / "my study")


def samples(study, *paths):
    return {sample.name: len(sample.included) for sample in load_batch(paths, Study.open(study)).samples}


def method(study):
    return " ".join(block.text for block in method_section(load_batch([], Study.open(study)), []).blocks)


def sort_files_alone(study):
    table = pd.read_csv(file := study / "stimuli/faces-1994/manifest.csv")
    table.assign(file=sorted(table["file"], reverse=True)).to_csv(file, index=False)


def copy_protocol(study, name, source="recognition", **changes):
    edit(Path(shutil.copy(study / f"protocols/{source}.yaml", study / f"protocols/{name}.yaml")), **changes)


CHANGES = {
    'labels was ["certain old"': lambda study: edit(study / PROTOCOL, labels=[*"fedcba"]),
    "seed in study.yaml was 7 and is now 12": lambda study: edit(study / "study.yaml", seed=12),
    "have other images": sort_files_alone,
    "response_gap was 0.1 and is now 0.15": lambda study: edit(study / PROTOCOL, response_gap=0.15),
}


@pytest.mark.parametrize("words", CHANGES)
def test_a_change_is_refused_until_it_is_amended(study, words):
    edit(study / PROTOCOL, faces_per_cell=4)  # every face is used
    first = record(study, "recognition")
    CHANGES[words](study)
    said = facespace("run", "recognition", "--group", "A", cwd=study, check=False).stderr
    assert words in said and "facespace amend recognition --reason" in said and "under a new name" in said
    assert words in facespace("amend", "recognition", "--reason", "A reviewer asked.", cwd=study).stdout
    assert sit(study, "recognition").session.header.design != first.header.design
    assert samples(study) == {"recognition": 2}
    assert words in method(study) and "after 1 session had begun" in method(study)
    assert "The reason was: A reviewer asked." in method(study)
    edit(study / PROTOCOL, blank=3)
    with pytest.raises(FacespaceError, match=r"blank was 1.5 and is now 3"):
        sit(study, "recognition")


@pytest.mark.parametrize("words", CHANGES)
def test_stored_designs_are_analysed_side_by_side_with_or_without_their_json(study, tmp_path, words):
    record(study, "recognition"), record(study, "recognition")
    CHANGES[words](study)
    record(study, "recognition")
    expected = {"recognition (design 1)": 2, "recognition (design 2)": 1}
    assert samples(study) == expected
    bare = shutil.copytree(study / "data/real", tmp_path / "bare", ignore=shutil.ignore_patterns("*.json*"))
    assert sorted(samples(study, bare).values()) == [1, 2]
    facespace("amend", "recognition", "--reason", "It makes no difference", cwd=study)
    assert samples(study) == {"recognition": 3}


def test_the_first_releases_sessions_are_told_apart_by_their_json(tmp_path):
    study = shutil.copytree(Path(__file__).parents[2] / "fixtures/format-1-study", tmp_path / "study")
    header = json.loads((file := next(study.glob("data/real/002~*.json"))).read_bytes())
    header["protocol"]["labels"].reverse()
    file.write_text(json.dumps(header))
    split = {name: size for name, size in samples(study).items() if name.startswith("recognition")}
    assert split == {"recognition (design 1)": 2, "recognition (design 2)": 1}
    assert sit(study, "recognition").ending == "end"  # the study goes on


def test_another_scale_is_never_pooled(study):
    record(study, "recognition")
    edit(study / PROTOCOL, labels=[*"abcd"])
    assert (
        "cannot be pooled"
        in facespace("amend", "recognition", "--reason", "x", cwd=study, check=False).stderr
    )
    edit(study / "study.yaml", quality={"pool_designs": True})
    sit(study, "recognition")
    edit(study / PROTOCOL, blank=3)
    sit(study, "recognition")
    assert samples(study) == {"recognition (design 1)": 1, "recognition (design 2)": 2}


def test_wording_and_unused_faces_change_nothing(study):
    record(study, "similarity"), record(study, "similarity")
    edit(study / "protocols/similarity.yaml", instructions="Compare them.", break_every=5)
    folder = study / "stimuli/faces-2004"
    shutil.copy(study / "stimuli/faces-2004/A-m01_neutral.png", folder / "extra.png")
    Image.open(folder / "extra.png").rotate(5).save(folder / "extra.png")
    with (folder / "manifest.csv").open("a") as manifest:
        manifest.write("extra,A,male,neutral,extra.png,0,generated,,\n")
    sit(study, "similarity")
    batch = load_batch([], Study.open(study))
    assert samples(study) == {"similarity": 3} and batch.dataset().face_sets["similarity"].folder == folder
    assert (
        "nothing needs amending"
        in facespace("amend", "similarity", "--reason", "x", cwd=study, check=False).stderr
    )


def test_protocols_are_analysed_side_by_side_unless_they_are_pooled(study):
    copy_protocol(study, "individuate", study_instructions="Look for what sets each face apart.")
    copy_protocol(study, "brief", duration=1)
    people = {"recognition": 3, "individuate": 2, "brief": 2}
    for seed, name in enumerate(name for name, count in people.items() for _ in range(count)):
        record(study, name, seed=seed)
    facespace("analyze", cwd=study)
    tables = {file.stem: pd.read_csv(file) for file in study.glob("results/tables/*")}
    of_the_study = {"flow", "provenance", "people", "dictionary"}
    assert {name for name, table in tables.items() if "protocol" not in table} == of_the_study
    assert tables["sdt_by_observer"].groupby("protocol")["participant"].nunique().to_dict() == people
    alone = analyze(study, protocol="brief").tables["recognition_tests"]
    assert list(tables["recognition_tests"].query("protocol == 'brief'")["own"]) == pytest.approx(
        list(alone["own"])
    )
    assert len(list(study.glob("results/figures/recognition_d_prime*.svg"))) == 3
    edit(study / "study.yaml", pool=[["recognition", "individuate"], ["brief", "breif"]])
    assert samples(study) == {"brief": 2, "individuate + recognition": 5}
    assert "pooled with those of individuate" in method(study)
    assert "pools 'breif'" in " ".join(load_batch([], Study.open(study)).cautions)


def test_ratings_of_one_question_are_kept_apart_and_each_is_joined_with_the_rest(study):
    copy_protocol(study, "typicality-de", "typicality", instructions="Bitte urteilen Sie.")
    for seed, name in enumerate(["typicality", "typicality-de", "memorability"]):
        record(study, name, seed=seed)
    table = analyze(study).tables["structure_by_face"]
    assert {*table["protocol"]} == {"memorability + typicality", "memorability + typicality-de"}
    german = {
        row["face"]: float(row["response"]) for row in rows_of(next(study.glob("data/real/*-de~*.csv")))
    }
    assert table[table["protocol"].str.endswith("-de")].set_index("face")["typicality"].to_dict() == german


def test_another_programs_table_is_not_pooled_with_recorded_sessions_by_its_name(study):
    record(study, "recognition")
    (study / "data/theirs.csv").write_text(
        "participant,task,face_group,studied,response\nx,recognition,A,1,1\n"
    )
    assert list(samples(study).values()) == [1, 1]


@pytest.mark.parametrize("manifest_too", [False, True])
def test_a_renamed_group_goes_on_as_one_sample(study, manifest_too):
    edit(
        study / PROTOCOL, questionnaire=[{"id": "contact_{group}", "text": "{group}?", "labels": ["a", "b"]}]
    )
    first = record(study, "recognition")
    edit(study / "study.yaml", face_groups=["White", "B"], observer_groups={"White": "White"})
    if manifest_too:
        table = pd.read_csv(file := study / "stimuli/faces-1994/manifest.csv")
        table.replace({"group": {"A": "White"}}).to_csv(file, index=False)
        with pytest.raises(FacespaceError, match="renamed"):
            sit(study, "recognition", group="White")
    edit(study / "study.yaml", renamed={"A": "White"})
    second = sit(study, "recognition", group="White").session
    assert second.header.slot == 1 and second.header.design == first.header.design
    assert samples(study) == {"recognition": 2} and "groups White and B" in method(study)
    data = load_batch([], Study.open(study)).dataset()
    trials = data.task("recognition")
    assert {*trials["face_group"]} == {"White", "B"} and {*trials["observer_group"]} == {
        *trials["own_group"]
    } == {"White"}
    assert {*trials["block_order"]} == {"White > B", "B > White"} and trials["face"].nunique() == 8
    assert {*data.questionnaire["item"]} == {"contact_White", "contact_B"}


def test_an_observer_group_under_a_new_name_is_noticed(study):
    record(study, "recognition")
    edit(study / "study.yaml", observer_groups={"Perth": "A", "B": "B"})
    with pytest.raises(FacespaceError, match=re.escape("add 'renamed: {A: Perth}'")):
        sit(study, "recognition", group="Perth")


def test_the_replacement_of_a_session_that_is_left_out_gets_its_slot(study):
    sessions = [record(study, "recognition", seed=seed) for seed in range(4)]
    pd.read_csv(file := sessions[2].file(".csv"), dtype=str).assign(response="").to_csv(file, index=False)
    edit(
        study / "study.yaml",
        quality={"exclude": ["missing"]},
        exclusions=[{"participant": "1", "reason": "ill"}],
    )
    opened = Study.open(study)
    (fill,) = study_overview(opened, "real").fills
    assert fill.finished[:4] == (0, 1, 0, 1) and "left out: ill" in facespace("status", cwd=study).stdout
    assert condition_labels(Setup.load(opened, "recognition"))[:2] == [
        "list 1, block order A > B",
        "list 2, block order B > A",
    ]
    assert [sit(study, "recognition").session.header.slot for _ in range(3)] == [0, 2, 4]


@pytest.mark.parametrize(("protocol", "row"), [("recognition", 4), ("recognition", 7), ("naming", 9)])
@pytest.mark.parametrize("hours", [0.5, 72])
def test_a_memory_test_that_comes_days_late_is_left_out(study, monkeypatch, protocol, row, hours):
    record(study, protocol)
    run(late := register(study, protocol), at_rows({row: crash}))
    monkeypatch.setattr("facespace.experiments.session.runner.now", lambda: now() + timedelta(hours=hours))
    run(late, resuming=True)
    for paths in [], [shutil.copy(late.file(".csv"), study / "bare.csv")]:
        status = load_batch([*map(Path, paths)], Study.open(study)).statuses[-1]
        assert why(status) == ("delay" if hours > 1 else "") and ("3.0 days" in status.reason) == (hours > 1)
    edit(study / "study.yaml", quality={"max_delay": 10**6})
    assert samples(study) == {protocol: 2}
    if (protocol, row, hours) == ("recognition", 4, 72):  # 3 s of rest, 0.5 s of reading and a blank of 1 s
        assert re.search(r"As measured, the test began [45] s to 3.0 days after the last face", method(study))


def test_a_planned_delay_and_a_late_rating_are_kept(study, monkeypatch):
    edit(study / PROTOCOL, retention=7000)
    record(study, "recognition")
    run(late := register(study, "typicality"), at_rows({3: crash}))
    monkeypatch.setattr("facespace.experiments.session.runner.now", lambda: now() + timedelta(days=3))
    run(late, resuming=True)
    assert samples(study) == {"recognition": 1, "typicality": 1}


def test_a_column_that_looks_like_a_factor_is_named_and_can_be_split_on(tmp_path):
    table = pd.DataFrame(
        product("12", "AB", [0, 1], ["upright", "inverted"], "ab"),
        columns=["participant", "face_group", "studied", "orientation", "copy"],
    )
    right = table["orientation"] == "upright"
    table = table.assign(task="recognition", response=np.where(table["studied"] == right, "old", "new"))
    table = table.drop(columns="copy").assign(lab="Perth", stamp=range(32))
    table.to_csv(tmp_path / "in.csv", index=False)
    said = facespace("analyze", "in.csv", cwd=tmp_path).stderr
    assert re.findall(r"The column '(\w+)' looks like a factor \((.*?)\)", said) == [
        ("orientation", "inverted, upright")
    ]
    page = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert "looks like a factor" in page.partition("<h2")[0]
    table.rename(columns={"orientation": "protocol"}).to_csv(tmp_path / "in.csv", index=False)
    d_prime = analyze(tmp_path / "in.csv").tables["sdt_by_observer"].groupby("protocol")["d_prime"].mean()
    z = NormalDist().inv_cdf(2.5 / 3)  # 2 of 2, with the log-linear correction
    assert d_prime.to_dict() == pytest.approx({"upright": 2 * z, "inverted": -2 * z})


def test_a_site_that_is_named_midway_is_no_factor(study):
    sit(study, "recognition")
    edit(study / "study.yaml", site="perth")
    sit(study, "recognition")
    assert not load_batch([], Study.open(study)).dataset().factors_of("recognition")
    edit(study / "study.yaml", site="leeds")
    sit(study, "recognition")
    levels = load_batch([], Study.open(study)).dataset().factors_of("recognition")
    assert levels == {"site": ("leeds", "perth", "unnamed")}


def test_a_pretest_from_before_the_visits_gets_its_persons_level_and_site(tmp_path):
    test = "recognition", {}
    training = "naming", {"between": {"feedback": {"brief": {}, "long": {"feedback_duration": 2}}}}
    study = study_with_visits(tmp_path / "study", {"pretest": test, "training": training, "posttest": test})
    sit(study, "pretest")
    visits = {"day1": {"protocols": ["pretest"]}, "day2": {"protocols": ["training", "posttest"]}}
    compare = {"time": {"early": "pretest", "late": "posttest"}}
    edit(study / "study.yaml", visits=visits, compare=compare, site="perth")
    come(study, "day2", "001", None)
    trials = load_batch([], Study.open(study)).dataset().task("recognition")
    assert {*trials["time"]} == {"early", "late"} and {*trials["feedback"]} == {"brief"}
    assert "site" not in trials
