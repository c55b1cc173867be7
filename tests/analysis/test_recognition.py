"""The own-group advantage, the mixed model and the differences between people."""

import numpy as np
import pandas as pd
import pytest
import recognition_data
from pytest import approx
from recognition_data import trials

from facespace.analysis.recognition.by_face import order_effects
from facespace.analysis.recognition.comparisons import compare, interactions
from facespace.analysis.recognition.individual_differences import contact, split_half
from facespace.analysis.recognition.mixed_model import fit_mixed_model
from facespace.analysis.stats.basic import spearman_brown
from facespace.common.errors import CannotAnalyseError


@pytest.fixture
def rng():
    return np.random.default_rng(1994)


def only(table):
    (comparison,), _ = compare(table)
    return comparison


@pytest.mark.parametrize(
    ("study", "means", "t", "df"),
    [("singmann", (1.558553, 1.287058), 4.1558, 41), ("wright", (1.535435, 0.940911), 7.1404, 49)],
)
def test_real_data_match_r(reference, study, means, t, df):
    comparison = only(getattr(recognition_data, study)(reference))
    assert comparison.means() == approx(means, abs=1e-6)
    test = comparison.contrasts["d_prime"][-1].test
    assert (test.t, test.df) == approx((t, df), abs=1e-4)


@pytest.mark.parametrize(
    ("study", "own", "effects", "errors"),
    [
        ("singmann", "german", (1.554, 0.356), (0.104, 0.095)),
        ("wright", "White", (1.557, 0.718), (0.214, 0.410)),
    ],
)
def test_mixed_model_matches_lme4_in_silence(reference, capfd, study, own, effects, errors):
    """Singmann: (1 + old | id) + (1 + old | stim). Wright: (1 + old + old:own || partno) + (1 | face)."""
    model = fit_mixed_model(getattr(recognition_data, study)(reference), own)
    assert (model.d_prime.difference, model.advantage.difference) == approx(effects, abs=0.03)
    assert (model.d_prime.se, model.advantage.se) == approx(errors, rel=0.1)
    assert capfd.readouterr() == ("", "")


def test_mixed_model_names_each_spread_rightly(rng):
    model = fit_mixed_model(trials(rng, 40, 120, face_sd=1, person_sd=1.5), "A")
    truth = {"people: criterion": 0.3, "faces: criterion": 0.7, "people: d′": 0.3, "people: advantage": 1.5}
    assert model.spreads == approx(truth | {"faces: d′": 1}, rel=0.3)


def test_mixed_model_refuses_what_has_no_estimate(rng):
    table = trials(rng, 6, 24)
    with pytest.raises(CannotAnalyseError, match="0 or 1 for everyone"):
        fit_mixed_model(table.assign(said_old=table["studied"].astype(float)), "A")
    with pytest.raises(CannotAnalyseError, match="needs 5 people"):
        fit_mixed_model(trials(rng, 4, 24), "A")


def test_the_interaction_is_the_sum_of_the_advantages_and_a_harder_set_gives_none(rng):
    first = trials(rng, 26, advantage=0.8, face_sd=0)
    for second_advantage, crosses in ((0.8, True), (-0.8, False)):
        second = trials(rng, 9, group="B", other="A", advantage=second_advantage, face_sd=0)
        comparisons, _ = compare(pd.concat([second, first]))
        (pair,) = interactions(comparisons)
        both, by_people = pair.in_d_prime.values()
        assert both.difference == approx(sum(c.advantages.mean() for c in comparisons))
        assert by_people.difference == approx(both.difference)
        assert (both.p < 0.05) == (pair.leading.p < 0.05) == crosses
        assert by_people.df == 33


def test_each_other_group_is_compared_with_the_own_one(rng):
    two = trials(rng, 6, 40)
    third = trials(rng, 6, 40, other="C").query("face_group == 'C'")
    comparisons, lacking = compare(pd.concat([two, third]))
    assert ([c.other for c in comparisons], lacking) == (["B", "C"], [])
    assert comparisons[0].contrasts == only(two).contrasts


def test_a_person_with_no_d_prime_for_one_group_is_left_out_of_both_means(rng):
    table = trials(rng, 6, 40)
    table.loc[table.eval("participant == 'A0' and face_group == 'B' and studied"), "said_old"] = np.nan
    rest = only(table.query("participant != 'A0'"))
    assert (only(table).means(), only(table).contrasts) == (rest.means(), rest.contrasts)


def test_without_face_names_the_paired_test_is_the_same(rng):
    table = trials(rng, 6, 40)
    named, (unnamed,) = (only(t).contrasts["d_prime"] for t in (table, table.assign(face="")))
    assert unnamed.over == "people"
    assert unnamed.test.t == approx(named[-1].test.t)


def test_a_face_answered_twice_counts_as_one_face(rng):
    table = trials(rng, 30, 120)
    once, twice = (only(t).contrasts["hit_rate"][0].test for t in (table, pd.concat([table, table])))
    assert twice.se == approx(once.se, rel=0.02)


@pytest.mark.parametrize("person_sd", [0, 0.7])
@pytest.mark.parametrize("named", [True, False])
def test_split_half_estimates_the_correlation_with_a_second_session(rng, person_sd, named):
    long = trials(rng, 400, 240, person_sd=person_sd, face_sd=0.8 * named, lists=1)
    first = long["face"].str[1:].astype(int) < 60
    session, retest = (only(long[rows] if named else long[rows].assign(face="")) for rows in (first, ~first))
    reliability = spearman_brown(split_half(session, rng)["advantage"].r)
    assert reliability == approx(session.advantages.corr(retest.advantages), abs=0.12)


def test_contact_is_that_with_the_other_group_matched_by_participant(rng):
    comparison = only(trials(rng, 6, 40))
    answers = comparison.advantages[::-1].rename("response").reset_index()
    items = ["contact_now_A", "contact_now_B", "contact_now_far_B", "contact_years", "age"]
    found = contact(comparison, pd.concat(answers.assign(item=item) for item in items), ["A", "B", "far_B"])
    assert list(found) == ["contact_now_B", "contact_years"]
    assert list(found["contact_now_B"]["contact"]) == list(found["contact_now_B"]["advantage"])


def test_an_effect_of_block_order_is_found(rng):
    table = trials(rng, 24, face_sd=0)
    tired = table.eval("block_order == '1' and face_group == 'B'")
    table.loc[tired, "said_old"] = rng.integers(0, 2, tired.sum())
    tests = order_effects(only(table))
    assert tests["block_order", "advantage"].p < 0.001
    assert tests["list", "advantage"].df_between == 5


def test_few_faces_have_no_more_df_than_their_four_rates_leave(rng):
    comparison = only(trials(rng, 200, 12, face_sd=0))
    *over_both, over_people = comparison.leading, *comparison.contrasts["d_prime"]
    assert [each.test.df for each in over_both] == [12 - 4] * 2 and over_people.test.df == 199
