"""Memory is claimed where it differs, and not where only bias, counts or unanswered trials do."""

import numpy as np
import pandas as pd
import pytest
from null_recognition import SCENARIOS, Truth, claims, false_claims, shares, trials
from null_studies import QUICK
from pytest import approx
from support_results import found, words

from facespace.analysis.dataset import Dataset
from facespace.analysis.pipeline import run_stages, tables_of
from facespace.analysis.screening.flow import headline_table


@pytest.fixture
def rng():
    return np.random.default_rng(1994)


def analysed(table):
    return run_stages(Dataset({"recognition": table}, options=QUICK), ["recognition"])


@pytest.mark.parametrize(
    ("scenario", "ratings"),
    [
        *((name, True) for name in SCENARIOS if name not in ("plain", "true-effect", "response-bias")),
        *((name, False) for name in ("response-bias", "unequal-counts", "unanswered")),
    ],
    ids=str,
)
def test_false_claims_are_rare(rng, scenario, ratings):
    """The quick part of benchmarks/claims.py. At a rate of 5%, 30 studies give 5 claims once in 64 tries."""
    assert shares(SCENARIOS[scenario], rng, 30, ratings)[false_claims(scenario)].max() < 5 / 30


def test_a_true_effect_is_mostly_found(rng):
    power = shares(SCENARIOS["true-effect"], rng, 30, verdicts=["supported"])
    assert power["own_group_advantage"] > 0.55 and power["group_interaction"] > 0.7


@pytest.mark.parametrize("ratings", [True, False])
@pytest.mark.parametrize(
    ("advantage", "verdict", "sentences"),
    [
        (0.9, "supported", ["faces better than B", "score higher with A", "observers cross over"]),
        (-0.9, "opposite", ["faces worse than B", "score lower with A", "the opposite of an own-group"]),
        (0, "not shown", ["no reliable difference", "no reliable interaction", "no reliable crossover"]),
    ],
)
def test_every_sentence_follows_the_truth(rng, ratings, advantage, verdict, sentences):
    findings = claims(Truth(advantage=(advantage, advantage)), rng, ratings)
    for name, sentence in zip(false_claims("plain"), sentences, strict=True):
        finding = findings[name]
        assert finding.verdict == verdict and sentence in finding.text
        assert finding.measure == ("roc_area" if ratings else "d_prime")
        assert (finding.ci_low * finding.ci_high > 0) == (finding.p < 0.05) == (advantage != 0)


def test_one_groups_advantage_is_an_interaction_and_no_crossover(rng):
    results = analysed(trials(SCENARIOS["one-group-only"], rng))
    assert found(results, "group_interaction").verdict == "supported"
    assert found(results, "crossover").verdict == "not shown"
    assert "cross over" not in words(results)


@pytest.mark.parametrize(
    ("laxer", "sentence"), [(0.5, "were readier"), (-0.5, "less ready"), (0, "no reliable")]
)
def test_bias_is_a_finding_of_its_own(rng, laxer, sentence):
    finding = claims(Truth(laxer=laxer), rng)["response_bias"]
    assert sentence in finding.text and finding.verdict == ("supported" if laxer else "not shown")


@pytest.mark.parametrize("old_sd", [1.25, 1.4])
def test_without_ratings_the_finding_says_when_d_prime_cannot_tell(rng, old_sd):
    """Differences among faces and people widen old faces' evidence further, to about 1.34 and 1.46."""
    findings = claims(
        Truth(people=(100, 100), faces=(400, 400), laxer=0.8, old_sd=old_sd), rng, ratings=False
    )
    for name in ("own_group_advantage", "group_interaction"):
        assert findings[name].verdict == "no basis" and "d′ cannot tell" in findings[name].text
    assert findings["crossover"].verdict == "no basis"


def test_unanswered_trials_are_counted_and_cannot_make_a_finding(rng):
    table = trials(Truth(people=(80, 0), faces=(400, 400), doubt=(0, 0.4)), rng)
    results = analysed(table)
    counted = tables_of(results)["recognition_unanswered"].set_index(["face_group", "studied"])["unanswered"]
    assert counted["A"].sum() == 0
    assert counted["B", True] == table.query("studied")["response"].isna().sum()
    assert (tables_of(results)["recognition_leading_tests"]["p"] < 0.001).any()
    finding = found(results, "own_group_advantage")
    assert finding.verdict == "not shown" and "depends on whether unanswered" in finding.text


def test_with_one_trial_a_cell_the_pooled_d_prime_is_quoted():
    old_answers = {("A", True): 17, ("A", False): 3, ("B", True): 14, ("B", False): 6}
    table = pd.DataFrame(
        [(str(n), *cell, 1.0 * (n < count)) for cell, count in old_answers.items() for n in range(20)],
        columns=["participant", "face_group", "studied", "said_old"],
    ).assign(
        observer_group="A", own_group="A", face="", response=np.nan, scale_max=np.nan, list="", block_order=""
    )
    results = analysed(table)
    assert "pooled d′ 1.93 against 0.99" in found(results, "own_group_advantage").text
    pooled = tables_of(results)["sdt_pooled"]
    assert list(pooled["d_prime"]) == approx([1.9348, 0.9944], abs=1e-4)
    assert pooled.eval("0 < ci_low < d_prime < ci_high").all()
    # With one trial a person, the pooled counts are all that there is to analyse.
    results = analysed(table.assign(participant=table.index.astype(str)))
    alone = tables_of(results)["sdt_pooled"]
    assert "None of the A observers answered old and new" in words(results)
    # By the delta method, the SE of z(.833) - z(.167) is 0.47, and t(39) is 2.02.
    assert alone["ci_high"][0] - alone["d_prime"][0] == approx(2.02 * 0.47, rel=0.1)


def test_a_reversed_scale_gives_no_finding_and_names_the_mend(rng):
    table = trials(Truth(people=(8, 8), advantage=(1, 1)), rng)
    turned = table["observer_group"] == "B"
    table.loc[turned, ["response", "said_old"]] = [7, 1] - table.loc[turned, ["response", "said_old"]]
    findings = [each for result in analysed(table) for each in result.findings if "B" in each.observer_group]
    assert [(each.verdict, "reversed: true" in each.text) for each in findings] == [("no basis", True)]
    assert set(headline_table(Dataset({"recognition": table}))["observer_group"]) == {"A"}
