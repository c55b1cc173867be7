"""Factors in a lab's own tables and in import maps. None is pooled over or dropped in silence."""

import factorial_studies as studies
import numpy as np
import pandas as pd
import pytest
from factorial_studies import Plan
from other_programs import MAP, as_csv, import_, refusal

from facespace.analysis import analyze
from facespace.analysis.screening.load import load_batch
from facespace.common.errors import FacespaceError
from facespace.data.loading.not_imported import note_not_imported
from support import facespace

PLAN = Plan(between={}, effects={"view": 2}, people=8, faces=24)
TRIALS = studies.recognition(PLAN, np.random.default_rng(1)).astype({"studied": int, "response": int})
TRIALS = TRIALS[["participant", "observer_group", "face", "face_group", "studied", "response", "view"]]
TRIALS = TRIALS.assign(task="recognition")


def loaded(folder, *tables, factors=()):
    for number, table in enumerate(tables):
        table.to_csv(folder / f"{number}.csv", index=False)
    return load_batch([folder], None, factors=factors)


def factors_in(batch):
    assert not [status.reason for status in batch.statuses if status.reason]
    return batch.dataset().factors_of("recognition")


def test_a_column_is_named_as_pooled_over_until_it_is_a_factor(tmp_path):
    assert "To analyse by it, add --factor view." in loaded(tmp_path, TRIALS).pooled_over[0]
    done = facespace("analyze", "0.csv", "--factor", "View", cwd=tmp_path)
    assert "looks like a factor" not in done.stderr
    table = pd.read_csv(tmp_path / "results/tables/sdt_by_observer.csv")
    hits = TRIALS.query("studied == 1 and response <= 3").groupby("view").size()
    assert table.groupby("view")["hits"].sum().to_dict() == hits.to_dict()
    findings = pd.read_csv(tmp_path / "results/tables/findings.csv").set_index("finding")
    assert findings.loc["factor_effect", ["factor", "verdict"]].tolist() == ["view", "supported"]


@pytest.mark.parametrize("name", ["condition", "Condition", "visit"])
def test_some_columns_are_always_factors(tmp_path, name):
    batch = loaded(tmp_path, TRIALS.rename(columns={"view": name}))
    assert factors_in(batch) == {name.lower(): ("v0", "v1")} and not batch.pooled_over


@pytest.mark.parametrize("name", ["expression", "session", "confidence"])
def test_a_column_whose_name_facespace_knows_is_not_passed_over(tmp_path, name):
    assert (
        f"'{name}' looks like a factor"
        in loaded(tmp_path, TRIALS.rename(columns={"view": name})).pooled_over[0]
    )


def test_levels_have_one_spelling_and_their_stated_or_natural_order(tmp_path):
    spelt = np.resize(["2000 ms", "500 MS", "500 ms", "none", "NA"], len(TRIALS))
    assert factors_in(loaded(tmp_path, TRIALS.assign(condition=spelt))) == {
        "condition": ("500 ms", "2000 ms", "none")
    }
    stated = TRIALS.assign(view=TRIALS["view"].map({"v0": "0.5", "v1": "NA"}), factors="view: NA, 0.50")
    assert factors_in(loaded(tmp_path, stated)) == {"view": ("NA", "0.50")}


def test_a_face_may_come_at_each_level_and_each_level_in_its_own_file(tmp_path):
    levels = [
        TRIALS.assign(view=level, trial=TRIALS.groupby("participant").cumcount()) for level in ("a", "b")
    ]
    for tables in [pd.concat(levels)], levels:
        batch = loaded(tmp_path, *tables, factors=["view"])
        assert factors_in(batch) == {"view": ("a", "b")}
        assert len(batch.dataset().task("recognition")) == 2 * len(TRIALS)


def test_sites_are_a_factor_only_where_there_are_several(tmp_path):
    assert factors_in(loaded(tmp_path, TRIALS.assign(site="perth"))) == {}
    sites = np.where(TRIALS["participant"] < "p3", "perth", "")
    assert factors_in(loaded(tmp_path, TRIALS.assign(site=sites))) == {"site": ("perth", "unnamed")}


@pytest.mark.parametrize(
    ("factor", "said"),
    [("veiw", "Did you mean 'view'"), ("face_group", "another use"), ("protocol", "under compare")],
)
def test_a_factor_that_cannot_be_is_refused(tmp_path, factor, said):
    with pytest.raises(FacespaceError, match=said):
        loaded(tmp_path, TRIALS, factors=[factor])


@pytest.mark.parametrize(
    ("task", "make", "table"),
    [
        ("rating", studies.ratings, "cells_by_observer"),
        ("similarity", studies.similarity, "cells_by_observer"),
        ("naming", studies.naming, "identification_by_observer"),
    ],
)
def test_every_task_is_analysed_by_its_factors_and_says_what_it_pools(tmp_path, task, make, table):
    rng = np.random.default_rng(1)
    trials = make(PLAN._replace(people=10, faces=4 if task == "similarity" else 8), rng).assign(task=task)
    if task == "naming":
        trials["response"] = trials["face"].where(
            trials["correct"] == 1, trials["face"].shift(fill_value="f1")
        )
        trials["name"] = trials["face"]
    slower = 1 + (trials["view"] == "v1")
    trials.assign(rt=slower * rng.uniform(1, 1.5, len(trials))).to_csv(tmp_path / "trials.csv", index=False)
    (tmp_path / "study.yaml").write_text(
        "title: T\nseed: 1\nface_groups: [A, B]\nobserver_groups: {A: A}\n"
        "analysis: {identification: {resamples: 0}}"
    )
    analysis = analyze(tmp_path / "trials.csv", study=tmp_path, factor="view")
    effects = analysis.tables["findings"].query("finding == 'factor_effect'")
    assert list(effects["verdict"]) == ["supported"] * 2 and (effects["estimate"] > 0).all()
    assert {*analysis.tables[table]["view"]} == {*analysis.tables["rt_by_observer"]["view"]} == {"v0", "v1"}
    others = [each for each in analysis.results if each.drawing != "cells" and each.tables and each.findings]
    said = [" ".join([*each.cautions, *(finding.text for finding in each.findings)]) for each in others]
    assert said and all("pools over view." in each or "levels of view (v0, v1)" in each for each in said)


def test_an_import_names_what_it_drops_but_not_what_says_nothing_new(tmp_path):
    extra = TRIALS.assign(
        mask=np.where(TRIALS["participant"] < "p3", "none", "surgical"),
        right_key=TRIALS["studied"].map({0: "j", 1: "f"}),
        address=TRIALS["participant"] + "@example.org",
    )
    files = {f"{name}.csv": as_csv(rows) for name, rows in extra.groupby("participant")}
    said = import_(tmp_path, files, MAP.replace("{value: white}", "observer_group")).stdout
    assert "looks like a factor: view, mask. " in said and "Nothing was left out" not in said.splitlines()[-2]
    assert "looks like a factor: view, mask. " in load_batch([tmp_path / "imported"], None).pooled_over[0]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("factors: [View]", {"view": ("v0", "v1")}),
        ("factors: {pose: {column: view, values: {v1: side, v0: front}}}", {"pose": ("side", "front")}),
    ],
)
def test_a_map_gives_factors(tmp_path, lines, expected):
    assert "looks like" not in import_(tmp_path, {"data.csv": as_csv(TRIALS)}, MAP + lines).stdout
    assert factors_in(load_batch([tmp_path / "imported"], None)) == expected


def test_a_dropped_column_is_named_until_it_is_imported(tmp_path):
    table = TRIALS.drop(columns="view")
    note_not_imported(tmp_path, ["View", "mask"], [])
    note_not_imported(tmp_path, [], ["view"])
    batch = loaded(tmp_path, table)
    assert "looks like a factor: mask. " in batch.pooled_over[0] and len(batch.statuses) == PLAN.people
    note_not_imported(tmp_path, [], ["Mask"])
    assert not loaded(tmp_path, table).pooled_over


def test_a_map_with_an_impossible_factor_is_refused(tmp_path):
    assert "no column pose" in refusal(tmp_path, {"data.csv": as_csv(TRIALS)}, MAP + "factors: [pose]")
    assert "another use" in refusal(tmp_path, {"data.csv": as_csv(TRIALS)}, MAP + "factors: {rt: view}")
