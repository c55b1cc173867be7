"""People across tasks, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support_runner import merge, sit, study_with_visits

from facespace.analysis.people.across_tasks import across_tasks
from facespace.analysis.people.correlations import within_cells
from facespace.analysis.screening.load import load_batch
from facespace.analysis.stats.basic import Correlation
from facespace.protocols.study import Study

PEOPLE, FACES = 200, 40


def tables_of(batch):
    return across_tasks(batch, [(task, batch.dataset()) for task in batch.dataset().trials]).tables


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A trait of SD 0.5 drives memory and liking. One site gives higher ratings of trust and liking."""
    rng, folder = np.random.default_rng(1), tmp_path_factory.mktemp("people")
    trait, site = rng.normal(0, 0.5, PEOPLE), np.arange(PEOPLE) % 2
    who, face = np.divmod(np.arange(PEOPLE * FACES), FACES)
    rows = pd.DataFrame({"participant": [f"p{n:03}" for n in who], "observer_group": "A", "site": site[who]})
    rows = rows.assign(face=[f"f{n}" for n in face], face_group=np.where(face < FACES / 2, "A", "B"))
    felt = (face % 2 - 0.5) * (1.5 + trait[who]) + rng.normal(size=len(who))
    memory = rows.assign(task="recognition", studied=face % 2, response=np.where(felt > 0, "old", "new"))
    memory.to_csv(folder / "memory.csv", index=False)
    means = {"liking": trait + 3 * site, "trust": rng.normal(0, 0.5, PEOPLE) + 3 * site}
    ratings = pd.concat(
        rows.assign(
            task="rating", question=question, response=(20 + mean[who] + rng.normal(0, 2, len(who))).round()
        )
        for question, mean in means.items()
    )
    ratings.assign(protocol=ratings["question"]).to_csv(folder / "ratings.csv", index=False)
    return memory, ratings, tables_of(load_batch([folder], None))


def test_each_persons_measures_are_those_of_their_trials(lab):
    memory, ratings, tables = lab
    people = tables["people"].set_index("participant")

    def z_rates(trials):
        said = (trials["response"] == "old").groupby([trials["participant"], trials["studied"]])
        return ((said.sum() + 0.5) / (said.size() + 1)).unstack().apply(stats.norm.ppf)

    def d_prime(trials):
        return z_rates(trials) @ [-1, 1]

    own, other = (d_prime(rows) for _, rows in memory.groupby("face_group"))
    liking = ratings.query("question == 'liking'").groupby("participant")["response"].mean()
    assert people["recognition_d_prime"].to_dict() == pytest.approx(d_prime(memory).to_dict())
    assert people["recognition_d_prime_own_less_other"].to_dict() == pytest.approx((own - other).to_dict())
    assert people["recognition_criterion"].to_dict() == pytest.approx(
        (-z_rates(memory).mean(axis=1)).to_dict()
    )
    assert people["liking_mean"].to_dict() == pytest.approx(liking.to_dict())


def test_correlations_are_within_sites_and_stand_beside_the_true_reliabilities(lab):
    people, found = lab[2]["people"], lab[2]["people_correlations"].set_index(["first", "second"])
    pair = ["recognition_d_prime", "liking_mean"]
    residuals = people[pair] - people.groupby("site")[pair].transform("mean")
    real = found.loc[tuple(pair)]
    assert real["r"] == pytest.approx(residuals.corr().iloc[0, 1]) and real["holm_p"] < 0.001
    assert real["second_reliability"] == pytest.approx(0.25 / (0.25 + (4 + 1 / 12) / FACES), abs=0.07)
    assert people["liking_mean"].corr(people["trust_mean"]) > 0.8
    assert found.loc[("liking_mean", "trust_mean"), "p"] > 0.05
    reliability = lab[2]["people_reliability"].set_index("measure")["reliability"]
    assert (
        abs(reliability["recognition_d_prime_own_less_other"]) < 0.2
    )  # nobody has an advantage of their own
    assert ("recognition_d_prime", "recognition_criterion") not in found.index


def test_with_no_relation_one_correlation_in_twenty_is_significant():
    rng, cell = np.random.default_rng(2), np.arange(12) % 4
    x, y = rng.normal(size=(2, 4000, 12)) + 5 * cell
    p = [Correlation(r, n).p for r, n in zip(*within_cells(x, y, cell), strict=True)]
    assert np.mean(np.less(p, 0.05)) == pytest.approx(0.05, abs=0.012)


def test_answers_join_the_row_and_two_people_with_one_id_do_not(tmp_path):
    items = [
        {"id": "sex", "text": "Sex?", "labels": ["female", "male"]},
        {"id": "mood", "text": "Mood?", "labels": [*"ab"]},
    ]
    protocols = {"memory": ("recognition", {"questionnaire": items}), "names": ("naming", {})}
    here, there = (study_with_visits(tmp_path / name, protocols) for name in ("here", "there"))
    sit(here, "memory", "1"), sit(here, "names", "1"), sit(here, "memory", "2"), sit(there, "names", "2")
    merge(there, here)
    people = tables_of(load_batch([], Study.open(here)))["people"]
    filled = people[["memory_d_prime", "names_accuracy"]].notna().sum(axis=1)
    assert [*zip(people["participant"], filled, strict=True)] == [("1", 2), ("2", 1), ("2", 1)]
    assert people.loc[0, ["sex", "mood"]].tolist() == ["female", 1]
