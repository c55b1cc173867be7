import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.stats import ttest_ind
from study_1994 import dataset, population
from support_results import blocks

from facespace.analysis.dataset import Dataset
from facespace.analysis.models.pca import congruence
from facespace.analysis.network.recall import cosine_stage, recall_stage
from facespace.analysis.network.stages import network_stages
from facespace.analysis.pipeline import run_stages, tables_of
from facespace.analysis.published import otoole1994 as paper
from facespace.analysis.ratings.axes import Solution, name_axes, published_loadings, solve
from facespace.analysis.ratings.by_face import face_table, face_tables, rating_scores, reliability
from facespace.analysis.ratings.canonical import canonical_sets
from facespace.analysis.ratings.components import components_stage
from facespace.analysis.report.blocks import Caution, Plot, Section, Table, Text
from facespace.analysis.report.page import write_page
from facespace.protocols.analysis_options import AnalysisOptions, NetworkOptions, StructureOptions
from facespace.stimuli.faceset import FaceSet


def noise_set(folder, faces):
    """Small random images for a table of faces."""
    rng = np.random.default_rng(0)
    manifest = faces.reset_index(names="face").assign(expression="neutral", source="photograph")
    manifest["sex"] = np.resize(["female", "male"], len(faces))
    manifest["file"] = [f"{n}.png" for n in range(len(faces))]
    for file in manifest["file"]:
        Image.fromarray(rng.integers(0, 256, (24, 16), dtype=np.uint8)).save(folder / file)
    return {"recognition": FaceSet(folder, manifest.to_dict("list"))}


def sections(data):
    return run_stages(data, ["rating"])


def said(found):
    return " ".join(
        [*(note for each in found for note in each.cautions), *(each.lacks or "" for each in found)]
        + [finding.text for each in found for finding in each.findings]
    )


def choosing(**options):
    return AnalysisOptions(structure=StructureOptions(**options))


@pytest.fixture(scope="module", autouse=True)
def _few_histories():
    """The network's effects are measured in test_network.py."""
    with patch("facespace.analysis.network.effects.DRAWS", 2):
        yield


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    faces = population({"A": 160, "B": 160})
    face_sets = noise_set(tmp_path_factory.mktemp("faces"), faces.faces)
    return dataset(population({"A": 120, "B": 120}), face_sets=face_sets)


@pytest.fixture(scope="module")
def report(study):
    return sections(study)


def test_every_table_and_figure_of_the_paper_is_there(report):
    assert [section.lacks for section in report] == [None] * 7
    sources = [block.source for block in blocks(report, Table)]
    assert "structure_means" in sources  # Table 2
    # Tables 3 and 4 have a half for each face group, as do Tables 5, 6 and 7.
    halves = "structure_correlations", "pca_loadings", "network_pca_loadings"
    assert [sources.count(name) for name in halves] == [2, 2, 6]
    assert {"network_eigenvectors", "network_recalls"} <= {plot.name for plot in blocks(report, Plot)}
    saved = tables_of(report)
    assert [name for name, frame in saved.items() if frame.isna().any(axis=None)] == ["structure_tests"]
    assert saved["structure_tests"].drop(columns="effect_size").notna().all(axis=None)
    assert len(saved["canonical_tests"].query("pair == 1")) == 4
    assert (saved["network_by_face"]["learned_by"] != saved["network_by_face"]["recalled_by"]).all()


def test_results_do_not_depend_on_the_order_of_rows(study, report):
    face_set = study.face_sets["recognition"]
    shuffled = replace(
        study,
        trials={task: trials.sample(frac=1, random_state=0) for task, trials in study.trials.items()},
        face_sets={"recognition": replace(face_set, columns=face_set.manifest[::-1].to_dict("list"))},
    )
    again = tables_of(sections(shuffled))
    for name, frame in tables_of(report).items():
        pd.testing.assert_frame_equal(again[name], frame)


def test_means_and_t_tests_agree_with_pandas_and_scipy(study, report):
    means = study.trials["rating"].query("question == 'typicality'").groupby("face")["response"].mean()
    assert_allclose(tables_of(report)["structure_by_face"]["typicality"], means)
    test = tables_of(report)["structure_tests"].query("variable == 'typicality' and over == 'faces'").iloc[0]
    assert_allclose([test["t"], test["p"]], tuple(ttest_ind(means[:120], means[120:])))


def test_reliability_matches_psych_on_the_london_ratings(reference):
    ratings = pd.read_csv(reference / "ratings" / "london_attractiveness.csv").query("rater_id <= 'S0022'")
    ratings.columns = ["participant", "face", "response"]
    found = reliability({("", "", ""): ratings.pivot(index="face", columns="participant")}).iloc[0]
    assert (found["raters"], found["faces"], found["alpha"]) == (22, 102, pytest.approx(0.926421, abs=1e-6))


def test_with_many_observers_the_components_are_those_the_responders_were_given():
    faces = population({"A": 500, "B": 500})
    data = dataset(faces, observers=200, raters=100, options=choosing(resamples=0))
    truth = faces.truth("A")
    for sample in face_tables(data):
        solution, given = solve(sample, data), faces.loadings(sample.own)
        given = given.loc[:, given.any()]
        assert list(solution.loadings) == list(paper.LOADINGS[not sample.own])
        assert (np.diag(congruence(solution.loadings, given).abs()) > 0.97).all()
        recovered = truth.filter(like="factor_").apply(solution.scores.corrwith)
        assert (recovered.abs().max(axis=1) > 0.9).all()


@pytest.mark.parametrize("own", [True, False])
def test_the_papers_own_tables_get_its_names_and_show_its_findings(study, own):
    published = paper.LOADINGS[not own]
    jumbled = -published.iloc[:, ::-1].set_axis(range(published.shape[1]), axis=1)
    pd.testing.assert_frame_equal(jumbled @ name_axes(jumbled), published)
    sample = face_tables(study)[not own]
    solution = Solution(
        sample, "human", published, pd.DataFrame(), np.empty((0, *published.shape)), sample.table
    )

    def holding(**changes):
        return [finding.holds for finding in published_loadings(replace(solution, **changes))]

    assert holding() == [True] * 6
    assert holding(analysis="1") == [True, True]
    assert holding(analysis="2B") == [False, False]
    # Three findings tell the face groups apart: typicality with familiarity, C with d', typicality with d'.
    assert holding(sample=replace(sample, own=not own)) == [True, True, False, True, False, False]


def test_canonical_sets_follow_the_papers_note_7(study):
    sample = face_tables(study)[0]
    ratings = {"typicality", "familiarity", "memorability", "attractiveness"}
    performance = {"d_prime", "criterion", "hit_rate", "false_alarm_rate"}
    assert [*map(set, canonical_sets(sample, moved=False))] == [ratings, performance | {"repetition"}]
    assert [*map(set, canonical_sets(sample, moved=True))] == [ratings | {"repetition"}, performance]


def test_the_papers_subset_and_added_rates_are_options(study):
    data = replace(study, options=choosing(faces_per_group=80, add_rates=True))
    for sample in face_tables(data):
        sexes = data.face_sets["recognition"].faces.loc[sample.table.index, "sex"]
        assert sexes.value_counts().tolist() == [40, 40]
        assert {"hit_rate", "false_alarm_rate"} < set(solve(sample, data).loadings.index)


def test_observer_groups_are_never_pooled():
    faces = population({"A": 40, "B": 40, "C": 40})
    first, second = dataset(faces), dataset(faces, own="C")
    both = Dataset(
        {
            task: pd.concat([first.trials[task], second.trials[task]], ignore_index=True)
            for task in first.trials
        }
    )
    together, alone = tables_of(sections(both)), components_stage("", second).tables
    theirs = together["pca_loadings"].query("observer_group == 'C'").reset_index(drop=True)
    pd.testing.assert_frame_equal(theirs, alone["pca_loadings"])
    compared = together["structure_tests"][["observer_group", "face_group", "minus_face_group"]].sum(axis=1)
    assert set(compared) == {"AAB", "AAC", "CCA", "CCB"}


def shared_ratings(rng, levels, noise):
    """Each round of 6 raters shares out 120 faces anew. The 20 questions have nothing in common."""
    truth, rows = rng.normal(size=(120, 20)), []
    parts = (part for _ in range(3) for part in np.split(rng.permutation(120), 6))
    for rater, (faces, level) in enumerate(zip(parts, levels, strict=True)):
        answers = truth[faces] + level + rng.normal(0, noise, (20, 20))
        columns = {"face": np.repeat(faces, 20), "question": np.tile(range(100, 120), 20)}
        rows.append(
            pd.DataFrame(columns | {"participant": rater}).astype(str).assign(response=answers.ravel())
        )
    groups = {"observer_group": "A", "own_group": "A", "face_group": "A", "scale_min": 1, "scale_max": 9}
    return Dataset({"rating": pd.concat(rows, ignore_index=True).assign(**groups)}), truth


def test_where_raters_share_the_faces_their_levels_leave_the_means_and_alpha_is_that_of_three_ratings():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=18)
    data, truth = shared_ratings(rng, levels, noise=0)
    means = face_table(data).droplevel([0, 1]).loc[[*map(str, range(120))]]
    assert_allclose(means, truth + levels.mean(), atol=1e-6)
    data, _ = shared_ratings(rng, levels, noise=3**0.5)  # the mean of three has as much noise as signal
    assert reliability(rating_scores(data))["alpha"].mean() == pytest.approx(0.5, abs=0.08)


def test_any_questions_will_do():
    questions = {"trust": 7, "face": 2, "cosine": 4, "p": 5, "<b>$x$": 4}
    saved = tables_of(sections(dataset(population({"A": 50, "B": 50}), observers=0, questions=questions)))
    assert set(saved["pca_loadings"]["variable"]) == {"trust", "face_rating", "cosine_rating", "p", "<b>$x$"}
    assert saved["pca_axes"]["axis"].str.fullmatch(r"axis \d").all()


def without(data, task, query):
    trials = data.trials[task]
    trials = trials.assign(person=trials["participant"].str.extract(r"(\d+)$").astype(int))
    return replace(data, trials={**data.trials, task: trials.query(f"not ({query})")})


def setting(data, task, column, value, where="face == face"):
    trials = data.trials[task].copy()
    trials.loc[trials.eval(where), column] = value
    return replace(data, trials={**data.trials, task: trials})


def in_both(change, data, *arguments):
    return change(change(data, "rating", *arguments), "recognition", *arguments)


WITH_NETWORK = AnalysisOptions(network=NetworkOptions(include=True))


def test_the_network_appears_with_ratings_or_when_asked(study, report):
    def shown(results):
        return [each.title for each in results if "etwork" in each.title]

    unrated = replace(study, trials={"recognition": study.trials["recognition"]})
    assert len(shown(report)) == 4
    twice = replace(study, factors={"rating": {"visit": ("one", "two")}}, options=choosing(resamples=0))
    assert ["pool" in said([each]) for each in network_stages(twice)] == [True, True, False, False]
    assert not shown(sections(unrated))
    assert not network_stages(replace(study, options=AnalysisOptions(network=NetworkOptions(include=False))))
    (lacking,) = network_stages(replace(unrated, face_sets={}, options=WITH_NETWORK))
    assert "needs the images" in lacking.lacks


# What the report says, a table that is still made, and how the data were spoiled.
SPOILED = {
    "no correlation or component: familiarity": (
        "canonical_tests",
        lambda data: setting(data, "rating", "response", 0, "question == 'familiarity'"),
    ),
    "no face has a value: d′, C": ("pca_loadings", lambda data: in_both(without, data, "person > 0")),
    "collinear: d_prime, criterion, hit_rate": (
        "canonical_tests",
        lambda data: without(data, "recognition", "person > 1"),
    ),
    "needs d′ or C": ("pca_axes", lambda data: setting(data, "recognition", "face", "")),
    "Check the column 'face'": ("network_effects", lambda data: setting(data, "rating", "face", "")),
    "typicality for 27), which leaves 3": (
        "pca_axes",
        lambda data: without(data, "rating", "question == 'typicality' and face < 'A027'"),
    ),
    "typicality was answered on different scales": (
        "network_effects",
        lambda data: setting(data, "rating", "scale_max", 7, "participant == 'typicality A000'"),
    ),
    "no rating sessions": (
        "network_sliding",
        lambda data: replace(data, trials={"recognition": data.trials["recognition"]}, options=WITH_NETWORK),
    ),
    "needs the images": ("pca_scores", lambda data: replace(data, face_sets={})),
    "image of an individual for Z": (
        "pca_scores",
        lambda data: in_both(setting, data, "face", "Z", "face == 'A001'"),
    ),
    "at least 8 with complete data, not 4": (
        "structure_means",
        lambda data: in_both(without, data, "face.str.slice(1) > '003'"),
    ),
    "Too few faces": ("structure_by_face", lambda data: in_both(without, data, "face.str.slice(1) > '000'")),
    "which leaves 0": (
        "structure_by_face",
        lambda data: without(data, "rating", "(question == 'typicality') == face.str.endswith('0')"),
    ),
    "Name it in study.yaml": ("pca_loadings", lambda data: in_both(setting, data, "own_group", "")),
    "Simulation 2B was not computed": ("network_pca_loadings", lambda data: data),
    "shrunk in proportion, to 15 A + 2 B": (
        "network_cosines",
        lambda data: replace(data, options=choosing(resamples=0)),
    ),
}


@pytest.mark.parametrize("message", SPOILED)
def test_each_stage_runs_or_says_what_it_lacks(tmp_path, message):
    faces, (still_there, spoil) = population({"A": 30, "B": 30}), SPOILED[message]
    face_sets = noise_set(tmp_path, faces.faces)
    found = sections(spoil(dataset(faces, face_sets=face_sets, options=choosing(resamples=20))))
    assert message in said(found)
    assert still_there in tables_of(found)
    assert not [name for name, frame in tables_of(found).items() if frame.empty]
    unplotted = [
        Section(
            each.title, blocks([each], Table | Text | Caution), [finding.text for finding in each.findings]
        )
        for each in found
    ]
    write_page(page := tmp_path / "results" / "report.html", "Test", unplotted, {})
    assert not re.findall(r"\b(?:nan|inf|None|undefined)\b", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("slope", "verdict", "recall", "relation"),
    [(-1, "supported", "had a lower d′", "opposes d′"), (1, "opposite", "had a higher d′", "goes with d′")],
)
def test_the_networks_findings_follow_how_memory_goes_with_the_cosine(
    study, report, slope, verdict, recall, relation
):
    cosines = tables_of(report)["network_by_face"].set_index("face")["cosine_1"]
    trials, rng = study.trials["recognition"], np.random.default_rng(0)
    memory = 1 + slope * trials["face"].map((cosines - cosines.mean()) / cosines.std())
    said_old = (trials["studied"] - 0.5) * memory + rng.normal(size=len(trials)) > 0
    data = replace(study, trials={**study.trials, "recognition": trials.assign(said_old=said_old * 1.0)})
    results = [recall_stage("", data), cosine_stage("", replace(data, options=choosing(resamples=0)))]
    about_d_prime = [
        each
        for result in results
        for each in result.findings
        if "d′" in each.text and "Simulation 2" not in each.text
    ]
    assert [each.finding for each in about_d_prime] == ["network_recall", "network_recall", "cosine_relation"]
    for finding, words in zip(about_d_prime, (recall, recall, relation), strict=True):
        assert finding.verdict == verdict and words in finding.text
