"""Each stage claims what its data can carry, and otherwise gives the true cause."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import study_1994
import study_2004
from hypothesis import given
from hypothesis import strategies as st
from null_studies import QUICK, dataset, rates, study_of_1994, study_of_2004
from pytest import approx
from scipy import stats
from support_results import found, words

from facespace.analysis import canonical_correlation, fit_gcm, fit_mds
from facespace.analysis.models.canonical import first_in_subsets
from facespace.analysis.pipeline import run_stages, tables_of
from facespace.analysis.published.references import SOURCES, cited_in
from facespace.analysis.ratings.canonical import canonical_stage
from facespace.analysis.ratings.relations import jackknifed_difference
from facespace.analysis.stats.basic import TTest, agreement, cronbach_alpha, jointly
from facespace.analysis.stats.contrasts import (
    Effects,
    mean_differences,
    over_faces,
    over_people_and_faces,
    over_resamples,
)
from facespace.analysis.wording import interval, p_value
from facespace.common.errors import FacespaceError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeds = st.integers(0, 2**32)
STRUCTURE = "axes", "structure_difference", "canonical_difference"
MODEL = "space_predicts_naming", "predicted_advantage", "race_feature"


@pytest.fixture
def rng():
    return np.random.default_rng(2004)


def named(results, *names):
    return [finding for result in results for finding in result.findings if finding.finding in names]


def no_basis(results, names, cause):
    findings = named(results, *names)
    assert {each.finding for each in findings} == set(names)
    assert [each.text for each in findings if each.verdict != "no basis" or cause not in each.text] == []


def with_trials(data, **trials):
    return replace(data, trials={**data.trials, **trials})


@pytest.mark.parametrize("responder", ["random", "no-effect"])
@pytest.mark.parametrize(("study", "faces"), [(study_of_1994, 40), (study_of_2004, 10)])
def test_false_findings_are_rare(rng, study, faces, responder):
    """The quick part of benchmarks/claims.py."""
    made = rates(study, responder, rng, 5, raters=3, faces=faces)
    assert np.average(made["share"], weights=made["chances"]) < 0.08
    assert made["share"].max() < 0.5


@pytest.mark.parametrize(
    ("responder", "raters", "faces", "cause"),
    [
        ("random", 20, 60, "do not reliably agree"),
        ("no-effect", 1, 60, "one rater"),
        ("no-effect", 20, 6, "too few"),
    ],
)
def test_structure_needs_faces_and_raters_who_agree(rng, responder, raters, faces, cause):
    results = run_stages(study_of_1994(responder, rng, raters, 2 * faces), ["rating"])
    no_basis(results, STRUCTURE[: 2 if cause == "too few" else 3], cause)
    assert tables_of(results)["pca_axes"]["axis"].str.fullmatch(r"axis \d").all()
    assert "pca_findings" not in tables_of(results) and "rotated components" not in words(results)


def test_reliable_ratings_that_are_unrelated_have_no_axes():
    data = study_1994.dataset(
        study_1994.population({"A": 80}), 0, questions={"trust": 7, "age": 7, "mood": 7}
    )
    no_basis(run_stages(replace(data, options=QUICK), ["rating"]), ["axes"], "not reliably correlated")


@pytest.mark.parametrize(("own", "verdict"), [("A", "supported"), ("B", "opposite")])
def test_differences_in_structure_reverse_with_the_truth(own, verdict):
    data = study_1994.dataset(study_1994.population({"A": 600, "B": 600}), 40, 12, options=QUICK)
    data = with_trials(data, **{task: rows.assign(own_group=own) for task, rows in data.trials.items()})
    results = run_stages(data, ["rating"])
    findings = named(results, *STRUCTURE[1:])
    assert [each.verdict for each in findings] == [verdict] * 4
    higher = [re.search("is (higher|lower) for own", each.text)[1] == "higher" for each in findings]
    assert higher == [(own == "A") == paper for paper in (True, False, True, False)]
    assert "typicality opposes memorability" in found(results, "structure_relation").text
    assert "indictab" not in words(results) and "criterion" in set(tables_of(results)["pca_axes"]["axis"])


def test_canonical_correlations_are_compared_at_one_number_of_faces(rng):
    """With the same truth, chance alone would put the smaller group's well above the larger's."""
    gaps = []
    for seed in range(4):
        faces = study_1994.population({"A": 50, "B": 400}, seed)
        faces = replace(faces, parameters=faces.parameters.without_effect())
        tables = canonical_stage("", study_1994.dataset(faces, 20, 6, rng=rng)).tables
        first = tables["canonical_tests"].query("pair == 1 and not repetition_as_rating")["r"].to_numpy()
        gaps += [
            row - first
            for row in tables.get("canonical_differences", pd.DataFrame()).filter(["own", "other"]).to_numpy()
        ]
    smaller, larger = np.mean(gaps, axis=0)
    assert smaller == approx(0) and larger > 0.1


@pytest.mark.parametrize(
    ("task", "measure", "way"),
    [("naming", "hit_rate", 1), ("similarity", "similarity", -1), ("rating", "typicality", -1)],
)
@pytest.mark.parametrize("truth", ["both", "reversed", "one"])
def test_observer_groups_are_compared_in_every_task(rng, task, measure, way, truth):
    faces = study_2004.draw_population(rng, 200 if task == "rating" else 40)
    neutral = replace(faces, parameters=faces.parameters.without_effect())

    def answers(faces, own):
        if task == "rating":
            return study_1994.dataset(faces, 0, 20, {measure: 4}, own, rng).trials[task]
        return getattr(study_2004, f"{task}_trials")(faces, rng, 12, own)

    tables = [answers(faces, "A"), answers(neutral if truth == "one" else faces, "B")]
    if truth == "reversed":
        tables = [rows.assign(own_group=own) for rows, own in zip(tables, "BA", strict=True)]
    data = dataset({task: tables}, "default", rng)
    unresampled = {"face_space": {"dimensions": 1, "starts": 1}, "identification": {"resamples": 0}}
    options = QUICK.model_validate(QUICK.model_dump() | unresampled)
    results = run_stages(replace(data, options=options), [task])
    interaction, crossover = (
        found(results, name, measure=measure) for name in ("group_interaction", "crossover")
    )
    verdict = (
        "opposite" if truth == "reversed" and task != "rating" else "supported"
    )  # ratings predict nothing
    assert (interaction.verdict, crossover.verdict) == (verdict, "not shown" if truth == "one" else verdict)
    assert np.sign(interaction.estimate) == (-way if truth == "reversed" else way)


def test_random_ratings_give_no_space_and_random_names_no_model(rng):
    real, random = (study_of_2004(responder, rng, 8, 8, faces=10) for responder in ("no-effect", "random"))
    results = run_stages(
        with_trials(real, similarity=random.trials["similarity"].query("observer_group == 'B'")),
        ["similarity"],
    )
    no_basis(
        results, ["other_group_density", "separating_dimension", "dimension_weights"], "do not reliably agree"
    )
    assert "stress" not in words(results).replace("mds_stress", "")
    results = run_stages(with_trials(real, naming=random.trials["naming"]), ["naming"])
    no_basis(results, [*MODEL, "own_group_advantage"], "not reliably above chance")
    assert not tables_of(results)["gcm_fits"]["converged"].any()


def test_errors_that_ignore_the_distances_give_no_weights(rng):
    data = study_2004.study(faces=10, raters=8, namers=8, dimensions=3, starts=1)
    naming = data.trials["naming"]
    guesses = naming.groupby("face_group")["face"].transform(rng.permutation)
    naming = naming.assign(chosen_face=naming["face"].where(naming["correct"] == 1, guesses))
    results = run_stages(with_trials(data, naming=naming), ["naming"])
    assert found(results, MODEL[0]).verdict == "not shown"
    no_basis(results, MODEL[1:], "do not reliably follow the distances")
    assert found(run_stages(data, ["naming"]), MODEL[0]).verdict == "supported"


def test_a_dimension_separates_only_groups_that_are_apart():
    data = study_2004.study(faces=16, raters=6, namers=0, groups="A", dimensions=3, starts=1)
    no_basis(run_stages(data, ["similarity"]), ["separating_dimension"], "only one face group")
    rows = data.trials["similarity"]
    split = {f"{side}_group": np.where(rows[f"{side}_face"] < "A08", "A", "B") for side in ("left", "right")}
    results = run_stages(with_trials(data, similarity=rows.assign(**split)), ["similarity"])
    assert found(results, "separating_dimension").verdict == "not shown"


def test_the_gcm_does_not_converge_on_guesses(rng):
    fits = [fit_gcm(rng.normal(size=(20, 3)), rng.multinomial(60, [0.05] * 20, 20)) for _ in range(40)]
    assert sum(fit.converged for fit in fits) <= 4


def test_mds_refuses_similarities_and_distrusts_ties(rng):
    points = rng.normal(size=(8, 2))
    similarities = 7 - np.linalg.norm(points[:, None] - points, axis=2)
    with pytest.raises(FacespaceError, match=r"these are similarities.*7 - similarities"):
        fit_mds(similarities, 2)
    assert fit_mds(7 - similarities, 2, "ratio").stress < 1e-5
    assert fit_mds(1 - np.eye(8), 2).degenerate


@given(seeds)
def test_agreement_is_the_test_of_alpha(seed):
    scores = np.random.default_rng(seed).normal(size=(12, 4))
    assert agreement(scores).p == approx(stats.f.sf(1 / (1 - cronbach_alpha(scores)), 11, 33))


@given(seeds)
def test_the_canonical_jackknife_equals_leaving_out_each_face(seed):
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(10, 5)))
    rest = [table.drop(index=face) for face in (0, 9)]
    expected = [canonical_correlation(each[[0, 1]], each[[2, 3, 4]]).correlations[1] for each in rest]
    assert first_in_subsets(table[[0, 1]], table[[2, 3, 4]], ~np.eye(10, dtype=bool))[[0, 9]] == approx(
        expected
    )


def test_three_raters_at_random_are_rarely_found_to_differ(rng):
    """Satterthwaite's df alone would give 7.5%."""
    first = np.arange(60) < 30
    tests = [over_people_and_faces(mean_differences(each, first)) for each in rng.normal(size=(3000, 3, 60))]
    assert np.mean([test.p < 0.05 for test in tests]) < 0.06


def test_the_jackknife_of_two_means_is_welchs_test(rng):
    groups = rng.normal(size=9), rng.normal(0, 3, 20)
    test = jackknifed_difference([x.mean() for x in groups], [(x.sum() - x) / (len(x) - 1) for x in groups])
    assert (test.t, test.p) == approx(tuple(stats.ttest_ind(*groups, equal_var=False)))


def test_where_faces_do_not_vary_resampling_three_people_is_students_test(rng):
    people = np.array([0.2, 1.0, 1.5])
    means = people[np.indices((3, 3, 3)).reshape(3, -1)].mean(axis=0).repeat(100)
    by_faces = over_faces("", "", people, [0, 0, 0])
    test = over_resamples(by_faces, Effects(np.zeros(1), np.zeros((1, 6))), means, 3, 3).test
    assert test.p == approx(stats.ttest_1samp(people, 0).pvalue, rel=1e-3)


@given(
    st.lists(
        st.tuples(st.floats(-1, 1).map(lambda x: round(x, 4)), st.floats(0.01, 1)), min_size=1, max_size=3
    )
)
def test_a_printed_interval_and_its_p_agree(estimates):
    test = jointly(*(TTest(difference, se, 20) for difference, se in estimates))
    low, high = (float(end.replace("−", "-")) for end in re.findall(r"−?\d+\.\d+", interval(test)))
    assert (low * high > 0) == (test.p < 0.05) == (float(p_value(test.p)[4:]) < 0.05) and low and high


def test_every_source_that_the_report_cites_is_listed_there_and_in_the_manual(request, rng):
    studies = study_of_1994("no-effect", rng, faces=40), study_of_2004("no-effect", rng, 4, 4, faces=10)
    results = [result for data in studies for result in run_stages(data, data.trials)]
    text = " ".join(choice for result in results for choice in result.choices)
    assert len(cited_in(text)) == len(set(re.findall(r"\w+\W+(?:s \()?(?:19|20)\d\d", text)))
    manual = " ".join((request.config.rootpath / "docs/references.md").read_text(encoding="utf-8").split())
    assert [each for each in SOURCES if each not in manual] == []
