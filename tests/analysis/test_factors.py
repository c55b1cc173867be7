"""The analysis by cell: its tests, what it says, and response times."""

import pickle
import re

import factorial_studies as studies
import numpy as np
import pandas as pd
import pytest
from factorial_studies import TWO_BY_TWO_BY_TWO, Plan
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import log_ndtr
from support_results import found

from facespace.analysis.dataset import Dataset
from facespace.analysis.factors.layout import Layout
from facespace.analysis.factors.measures import Measure, Score, accuracy, detection, mean_of
from facespace.analysis.factors.outliers import outliers
from facespace.analysis.factors.response_times import response_time_stages
from facespace.analysis.factors.sentences import noting_their_number
from facespace.analysis.factors.stage import cell_stages
from facespace.analysis.findings import Finding, Verdict
from facespace.analysis.pipeline import tables_of
from facespace.analysis.recognition.comparisons import compare
from facespace.analysis.recognition.crossed_probit import RandomEffects, fit_probit
from facespace.analysis.recognition.mixed_model import fit_mixed_model
from facespace.analysis.recognition.stages import stages
from facespace.analysis.report.blocks import Table
from facespace.analysis.report.cells import draw_cells
from facespace.analysis.stats.contrasts import Effects, over_people_and_faces
from facespace.analysis.stats.factorial import over_both, over_people_only, summarise, weights

RATING = Measure("typicality", [Score("typicality", mean_of("response"))], predicted=0)
STEADY = Plan(person_sd=0.05, face_sd=0.05, people=16, faces=64)


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def analysed(trials, levels, measure=None):
    data = Dataset({"task": trials}, factors={"task": levels})
    return cell_stages("Test", data, "task", trials, measure or detection(trials))


def verdicts(results):
    return {(each.finding, each.factor): each.verdict for result in results for each in result.findings}


def anova(results):
    tests = results[0].tables["factor_tests"].query("over == 'people' and score == measure")
    return tests.set_index("effect")[["df_effect", "df_error", "F", "p"]]


def test_over_people_a_two_by_two_by_two_design_matches_aov():
    """aov(d ~ advice * view * face_group + Error(participant / (view * face_group))), with d′ from R too."""
    trials = studies.recognition(TWO_BY_TWO_BY_TWO, np.random.default_rng(17))
    in_r = {
        "view": (11.4555272, 0.0026675192),
        "advice": (12.657167, 0.0017621447),
        "face_group": (11.875003878, 0.0023035883),
        "view x advice": (0.4631589, 0.5032515383),
        "view x face_group": (0.00044676324, 0.98332709),
        "advice x face_group": (0.096917552, 0.7584913553),
        "view x advice x face_group": (0.44182032848, 0.51315298),
    }
    ours = anova(analysed(trials, TWO_BY_TWO_BY_TWO.levels))
    assert list(ours.index) == list(in_r)
    assert ours.to_numpy() == approx(np.array([(1, 22, *each) for each in in_r.values()]), rel=1e-6)


def test_the_mixed_model_of_that_design_matches_lme4():
    """The call of glmer is in benchmarks/factors.py."""
    trials = studies.recognition(TWO_BY_TWO_BY_TWO, np.random.default_rng(17))
    model = fit_mixed_model(trials, "A", TWO_BY_TWO_BY_TWO.levels)
    tests = [model.d_prime, model.advantage, *model.by_factor.values()]
    effects = [1.411, 0.457, -0.533, -0.041, 0.486, 0.152, -0.213, -0.650]
    errors = [0.081, 0.162, 0.148, 0.321, 0.121, 0.241, 0.276, 0.603]
    assert [test.difference for test in tests] == approx(effects, abs=0.03)
    assert [test.se for test in tests] == approx(errors, abs=0.03)
    assert list(model.by_factor)[1] == "advantage x view (v1 less v0)"


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_the_mixed_model_is_at_the_top_of_the_laplace_likelihood(seed):
    """That likelihood is worked out here with dense matrices."""
    rng = np.random.default_rng(seed)
    person, face = np.indices((6, 8)).reshape(2, -1).repeat(3, axis=1)
    fixed = np.column_stack([np.ones(len(face)), rng.choice([-0.5, 0.5], len(face))])
    z = np.hstack([np.eye(6)[person], np.eye(6)[person] * fixed[:, 1:], np.eye(8)[face]])
    sign = np.sign(rng.normal(fixed @ [0.2, 1] + z @ rng.normal(0, 0.5, 20)))

    def laplace(parameters):
        scaled, effects = z * np.repeat(parameters[2:], [6, 6, 8]), np.zeros(20)
        for _ in range(12):
            x = sign * (fixed @ parameters[:2] + scaled @ effects)
            hazard = np.exp(-(x**2) / 2 - log_ndtr(x)) / np.sqrt(2 * np.pi)
            information = np.eye(20) + scaled.T * (hazard * (x + hazard)) @ scaled
            effects += np.linalg.solve(information, scaled.T @ (sign * hazard) - effects)
        return log_ndtr(x).sum() - effects @ effects / 2 - np.linalg.slogdet(information)[1] / 2

    fit = fit_probit(sign > 0, fixed, RandomEffects(person, fixed), RandomEffects(face, fixed[:, :1]))
    best = np.concatenate([fit.coefficients, *fit.sds])
    assert fit.log_likelihood == approx(laplace(best), abs=1e-3)
    assert (
        max(laplace(best + step) for step in 0.03 * np.vstack([np.eye(5), -np.eye(5)]))
        < laplace(best) + 0.005
    )


def test_over_people_factors_of_three_levels_match_aov():
    plan = Plan({"view": 3}, {"advice": 3}, {"view": 0.3}, 4, 12)
    in_r = [(2, 18, 4.28625314), (2, 9, 1.6071711), (1, 9, 0.22552623), (4, 18, 0.66701593)]
    in_r += [(2, 18, 7.9623786), (2, 9, 0.57734714), (4, 18, 0.6717233)]
    ours = anova(analysed(studies.ratings(plan, np.random.default_rng(17)), plan.levels, RATING))
    assert ours.to_numpy()[:, :3] == approx(np.array(in_r), rel=1e-6)


@given(st.integers(0, 2**32), st.integers(2, 9), st.integers(2, 9))
def test_one_df_is_the_test_over_people_and_faces_or_a_t_test(seed, first, second):
    rng, contrast = np.random.default_rng(seed), weights([2], [True])
    groups = [
        (rng.normal(size=(n, 2)), rng.normal(size=(n, 2, 7)) + rng.normal(size=(2, 7)))
        for n in (first, second)
    ]
    summaries = [summarise(*group) for group in groups]
    one, two = (Effects(values[:, 1] - values[:, 0], parts[:, 1] - parts[:, 0]) for values, parts in groups)
    ours, expected = over_both(summaries, contrast, contrast).as_t, over_people_and_faces(two, one)
    assert (ours.difference, ours.se, ours.df) == approx((expected.difference, expected.se, expected.df))
    assert over_people_only(summaries, contrast, contrast).p == approx(
        stats.ttest_ind(two.values, one.values)[1]
    )


def test_the_df_of_a_cell_test_are_those_of_the_classical_quasi_f(rng):
    """Satterthwaite's, from the mean squares of a table of people by faces."""
    scores = rng.normal(size=(9, 1)) + rng.normal(size=12) + rng.normal(size=(9, 12))
    parts = (scores - scores.mean(axis=1, keepdims=True)) / np.sqrt(12 * 11)
    people, faces = 12 * scores.mean(axis=1).var(ddof=1), 9 * scores.mean(axis=0).var(ddof=1)
    residual = (scores.var() * 108 - 8 * people - 11 * faces) / 88
    one = np.ones((1, 1))
    test = over_both([summarise(scores.mean(axis=1)[:, None], parts[:, None])], one, one)
    assert test.se**2 == approx((people + faces - residual) / 108)
    assert test.df2 == approx((people + faces - residual) ** 2 / (people**2 / 8 + faces**2 / (12 - 2)))


@given(st.integers(0, 2**32), st.permutations(range(3)))
def test_neither_the_order_of_levels_nor_a_batch_of_replicates_changes_a_test(seed, order):
    rng, between, within = np.random.default_rng(seed), weights([2], [True]), weights([3], [True])
    groups = [
        (rng.normal(size=(4, n, 3)), rng.normal(size=(4, n, 3, 5)) + rng.normal(size=(3, 5))) for n in (4, 6)
    ]
    for test in over_both, over_people_only:
        together = test([summarise(*group) for group in groups], between, within)
        last = test(
            [summarise(values[-1][:, order], parts[-1][:, order]) for values, parts in groups],
            between,
            within,
        )
        assert together.p[-1] == approx(last.p) and np.isnan(last.estimate)


def test_with_no_factor_a_cell_test_is_the_usual_test_of_the_advantage(rng):
    trials = studies.recognition(Plan({}, {}, face_sd=0.6, people=30), rng)
    (usual,), _ = compare(trials)
    layout = Layout.of(trials, detection(trials), {"face_group": ["B", "A"]}, {"observer_group": ["A"]})
    ours, expected = (
        layout.effect(["face_group"]).agreeing["d_prime"].as_t,
        usual.contrasts["d_prime"][0].test,
    )
    assert ours.difference == approx(expected.difference) and ours.se == approx(expected.se, rel=0.02)


@pytest.mark.parametrize("sign", [1, -1])
def test_planted_effects_come_back_with_their_signs(rng, sign):
    effects = {"view": -0.8 * sign, "own": 0.6 * sign, "view x own": -1.2 * sign, "advice x observers": 1.4}
    plan = STEADY._replace(effects=effects, observers="AB", old_sd=1)
    results = analysed(studies.recognition(plan, rng), plan.levels)
    for name, factor, size in [
        ("factor_effect", "view", effects["view"]),
        ("factor_by_face_group", "view", effects["view x own"]),
        ("factor_by_observer_group", "advice", 1.4),
    ]:
        finding = found(results, name, factor=factor)
        assert finding.verdict == "supported" and "depended on" in finding.text
        assert finding.estimate == approx(0.85 * size, abs=0.35)  # the faces' own spread counts as noise
    quoted = results[0].tables["factor_tests"].query("effect == 'view' and score == 'd_prime'").iloc[0]
    effect = found(results, "factor_effect", factor="view")
    assert max(-effect.ci_low, effect.ci_high) == approx(max(-quoted["ci_low"], quoted["ci_high"]), abs=0.01)
    way = "lower" if sign > 0 else "higher"
    assert (
        f"advantage in d′ depended on view, and was {way} for v1"
        in found(results, "factor_by_face_group", factor="view").text
    )
    first = found(results, "advantage_at_level", observer_group="B", factor="view: v0")
    assert first.verdict == ("supported" if sign > 0 else "opposite")
    assert ("was higher than" if sign > 0 else "was lower than") in first.text
    absent = found(results, "factor_by_both_groups", factor="view")
    assert absent.verdict == "not shown" and "did not reliably depend" in absent.text


def test_false_claims_are_rare_where_each_face_keeps_its_level(rng):
    scenario = "ratings, three levels that keep their faces"
    assert pd.DataFrame(studies.false_claims(scenario, rng) for _ in range(60)).mean(axis=None) < 0.08


@pytest.mark.parametrize("ratings", [True, False])
def test_an_interaction_in_bias_is_not_claimed_for_memory(rng, ratings):
    plan = STEADY._replace(between={}, laxer={"view x own": 2}, people=100, faces=96, person_sd=0, face_sd=0)
    results = analysed(studies.recognition(plan, rng, ratings), plan.levels)
    assert anova(results).loc["view x face_group", "p"] < 0.01
    assert found(results, "factor_by_face_group").verdict == "not shown"


def test_an_interaction_of_the_scale_alone_is_not_claimed(rng):
    plan = STEADY._replace(between={}, effects={"view": 1.6, "own": 1}, people=60)
    results = analysed(studies.naming(plan, rng), plan.levels, accuracy())
    assert anova(results).loc["view x face_group", "p"] < 0.001
    effect = found(results, "factor_effect")
    assert effect.ci_high - effect.ci_low < 0.15 and 0 < effect.ci_low < effect.estimate < effect.ci_high < 1
    finding = found(results, "factor_by_face_group")
    assert finding.verdict == "not shown" and "may come of the scale" in finding.text


@pytest.mark.parametrize("task", ["naming", "recognition"])
def test_a_cell_at_the_ceiling_does_not_escape_the_check_of_the_scale(rng, task):
    plan = Plan(between={}, people=6, faces=16)
    trials = getattr(studies, task)(plan, rng)
    perfect = (trials["view"] == "v1") & (trials["face_group"] == "A")
    if task == "naming":
        trials, measure = trials.assign(correct=trials["correct"].mask(perfect, 1)), accuracy()
    else:
        trials["response"] = trials["response"].mask(perfect, 6 - 5 * trials["studied"])
        trials["said_old"] = 1.0 * (trials["response"] <= 3)
        measure = detection(trials)
    assert (
        "the weaker of 2 tests" in found(analysed(trials, plan.levels, measure), "factor_by_face_group").text
    )


def test_sites_are_compared_only_within_an_observer_group(rng):
    plan = STEADY._replace(between={"site": 2}, effects={"site": 1}, observers="AB", people=8)
    trials = studies.recognition(plan, rng)
    assert verdicts(analysed(trials, plan.levels))["factor_effect", "site"] == "supported"
    apart = trials[(trials["site"] == "s0") == (trials["observer_group"] == "A")]
    results = analysed(apart, plan.levels)
    assert "to tell them apart" in found(results, "factor_effect", factor="site", verdict="no basis").text
    assert found(results, "factor_by_observer_group", factor="view").p > 0


def test_people_who_lack_a_cell_are_named_and_are_in_no_mean(rng):
    plan = Plan(between={}, faces=16)
    trials = studies.recognition(plan, rng)
    (result,) = analysed(trials.query("participant != 'p0' or view == 'v0'"), plan.levels)
    assert "leave out 1 person with no score in some cell (p0)" in result.cautions[0]
    assert {*result.tables["factor_tests"]["people"]} == {11}
    assert result.tables["cells_by_observer"]["participant"].nunique() == 12
    for means in result.tables["cell_means"], result.details.means[0].table:
        assert {*means["people"]} == {11}
        effect = found([result], "factor_effect").estimate
        assert means.groupby("view")["mean"].mean().diff().iloc[1] == approx(effect)
    confounded = analysed(trials.assign(view=trials["face_group"].map({"A": "v0", "B": "v1"})), plan.levels)
    assert verdicts(confounded) == {("factor_effect", "view"): "no basis"}
    alone = analysed(trials.query("participant == 'p0'"), plan.levels)
    assert verdicts(alone) == {("factor_effect", "view"): "no basis"}


def test_observers_with_no_own_group_or_several(rng):
    plan = STEADY._replace(within={}, between={}, effects={"own": 1}, observers="AB")
    trials = studies.recognition(plan, rng)
    data = Dataset({"recognition": trials.replace({"own_group": {"B": "none"}}).assign(rt=np.nan)})
    results = stages(data)
    assert found(results, "own_group_advantage").observer_group == "A"
    difference = found(results, "face_group_difference", observer_group="B")
    assert difference.verdict == "supported" and "A faces was lower than that for B faces" in difference.text
    assert found(results, "face_group_by_observer_group").verdict == "supported"

    split = trials["face_group"].mask((trials["face_group"] == "A") & (trials["face"] < "f3"), "C")
    both = trials.assign(face_group=split, own_group="A + C").query("observer_group == 'A'")
    (usual,), _ = compare(trials.query("observer_group == 'A'"))
    (result,) = analysed(both, {})
    assert found([result], "own_group_advantage", verdict="supported").estimate == approx(
        usual.advantages.mean()
    )
    assert "B faces may be harder for everyone" in result.cautions[0]


def test_a_finding_that_a_correction_for_many_tests_would_lose_says_so():
    """Holm's steps for four tests are .0125, .0167 and .025."""
    values = [0.012, 0.02, 0.024, 0.3, np.nan]
    findings = [Finding(finding="factor_effect", verdict=Verdict.SUPPORTED, text="", p=p) for p in values]
    note = " It would not be reliable after Holm's correction for the 4 tests."
    assert [each.text for each in noting_their_number(findings, "tests")] == ["", note, note, "", ""]


def test_of_many_findings_the_true_one_stands_and_those_of_chance_are_qualified():
    plan = Plan({"view": 2, "delay": 2}, {"advice": 2}, {"view": 2}, 8, 16, "AB")
    results = [
        analysed(studies.ratings(plan, np.random.default_rng(seed)), plan.levels, RATING)[0]
        for seed in range(3)
    ]
    claims = [each for result in results for each in result.findings if each.finding.startswith("factor_")]
    true = [each for each in claims if (each.finding, each.factor) == ("factor_effect", "view")]
    false = [each for each in claims if each.verdict == "supported" and each not in true]
    assert all(each.verdict == "supported" and "Holm" not in each.text for each in true)
    assert false and all("for the 28 tests of factors in typicality." in each.text for each in false)
    assert false[0].text in " ".join(sentence for result in results for sentence in result.apa)


def test_a_factor_of_the_study_phase_shares_the_new_faces(rng):
    plan = STEADY._replace(between={}, effects={"view": 1}, people=12)
    trials = studies.recognition(plan, rng)
    trials["view"] = trials["view"].where(trials["studied"], "foil")
    results = stages(
        Dataset({"recognition": trials}, factors={"recognition": {"view": ("v0", "v1", "foil")}})
    )
    assert found(results, "factor_effect", measure="d_prime").verdict == "supported"
    rows = tables_of(results)["sdt_by_observer"]
    assert {*rows["view"]} == {"v0", "v1"} and (rows["false_alarms"] + rows["correct_rejections"] == 32).all()
    assert found(results, "own_group_advantage").text.endswith("This pools over view.")
    assert any("the model pools over view" in each for result in results for each in result.cautions)


def test_a_slow_cell_loses_no_more_times_than_a_fast_one():
    usual = np.linspace(0.6, 1, 9)
    times = [*usual, 0.1, 9, *(4 * usual[:5]), 0.8]
    trials = pd.DataFrame({"participant": "1", "view": ["a"] * 11 + ["b"] * 6, "rt": times})
    assert trials["rt"][outliers(trials, ["participant", "view"])].tolist() == [0.1, 9, 0.8]


def test_response_times_are_of_correct_trials_without_outliers(rng):
    plan = STEADY._replace(between={}, effects={"view": -1, "own": 1})
    trials = studies.recognition(plan, rng)
    right = trials["said_old"] == trials["studied"]
    data = Dataset({"task": trials}, factors={"task": plan.levels})
    (result,) = response_time_stages(
        "Test", data, "task", trials.assign(rt=trials["rt"].where(right, 50)), right
    )
    rows = result.tables["rt_by_observer"]
    assert rows["trials"].sum() == right.sum() and 0.01 < 1 - rows["kept"].sum() / right.sum() < 0.04
    assert np.log(rows.groupby("view")["mean_rt"].mean()).diff().iloc[1] == approx(0.25, abs=0.06)
    assert found([result], "factor_effect", measure="rt", verdict="supported").estimate > 0
    assert found([result], "response_time_difference", verdict="supported").estimate < 0
    assert response_time_stages("Test", data, "task", trials.assign(rt=np.nan), right) == []


def test_the_plot_puts_each_mean_over_its_own_levels(rng):
    plan = Plan(effects={"view": 1, "advice": 2, "own": 4}, people=3, faces=8)
    trials = studies.ratings(plan, rng)
    (axis,) = next(draw_cells(*analysed(trials, plan.levels, RATING))).figure().axes
    above = {
        each.get_position()[0]: each.get_text().removeprefix("Advice: ")
        for each in axis.get_xticklabels(minor=True)
    }
    ticks = [
        (each.get_text(), above[min(above, key=lambda x: abs(x - each.get_position()[0]))])
        for each in axis.get_xticklabels()
    ]
    for group, (line, *_) in zip("AB", axis.containers, strict=True):
        means = trials[trials["face_group"] == group].groupby(["view", "advice"])["response"].mean()
        drawn = line.get_xydata()[~np.isnan(line.get_xydata()[:, 0])]
        assert drawn[:, 1] == approx(means[ticks].to_numpy())
        assert drawn[:, 0] == approx(axis.get_xticks(), abs=0.1)


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_any_ragged_study_gets_sentences_with_numbers_or_a_cause(seed):
    rng = np.random.default_rng(seed)
    within = {"view": int(rng.integers(2, 4))} if rng.random() < 0.8 else {}
    between = {name: 2 for name in ("advice", "site") if rng.random() < 0.4}
    plan = Plan(
        within, between, {}, int(rng.integers(1, 5)), int(rng.choice([2, 12])), rng.choice(["A", "AB"])
    )
    trials = studies.recognition(plan, rng, ratings=rng.random() < 0.5)
    trials = trials[rng.random(len(trials)) < rng.choice([0.6, 1])]
    trials.loc[rng.random(len(trials)) < 0.05, ["said_old", "response"]] = np.nan
    spoilt = [{}, {"face": ""}, {"own_group": "none"}, {"own_group": ""}, {"face_group": "A"}, {"rt": 1.0}]
    spoilt += [{"said_old": 1.0 * trials["studied"], "response": np.nan}]
    trials = trials.assign(**spoilt[rng.integers(len(spoilt))])
    data = Dataset({"task": trials}, factors={"task": plan.levels})
    results = [*analysed(trials, plan.levels), *response_time_stages("Test", data, "task", trials)]
    for result in pickle.loads(pickle.dumps(results)):  # as from another process
        said = " ".join([*result.apa, *result.cautions, *(each.text for each in result.findings)])
        assert not re.search(r"\b(nan|inf|undefined)\b", said), said
        assert all(np.isnan(each.p) == (each.verdict == "no basis") for each in result.findings)
        assert result.lacks or all(
            len(block.frame) for block in draw_cells(result) if isinstance(block, Table)
        )
