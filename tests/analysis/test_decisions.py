"""Choice and matching, from labs' own tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, ttest_rel

from facespace.analysis import analyze
from facespace.analysis.screening.load import load_batch
from support import facespace

JIN = """
task: matching
columns:
  participant: Participant
  trial: Trial
  face_group: {value: all}
  same: {column: SameDifferent, values: {S: 1, D: 0}}
  response: {column: thisResponse, values: {S: same, D: different}}
  rt: reactionTime
factors:
  cued_half: CuedHalf
  congruency: Congruency
  alignment: Alignment
"""


def people_and_faces(observers=("A",), people=12, faces=30):
    levels = [observers, range(people), ["A", "B"], range(faces)]
    table = pd.MultiIndex.from_product(levels, names=["observer_group", "participant", "face_group", "face"])
    table = table.to_frame(index=False).astype(str)
    return table.assign(
        participant=table["observer_group"] + table["participant"], face=table["face_group"] + table["face"]
    )


def answered(task, own, other, seed=1, **design):
    """Each answer is right with one chance for own faces, and with another for the rest."""
    table, rng = people_and_faces(**design), np.random.default_rng(seed)
    right = rng.random(len(table)) < np.where(table["observer_group"] == table["face_group"], own, other)
    if task == "choice":
        return table.assign(task=task, correct=right.astype(int))
    same = np.arange(len(table)) % 2 == 0
    return table.assign(
        task=task, same=same.astype(int), response=np.where(same == right, "same", "different")
    )


@pytest.fixture
def saved(tmp_path):
    def save(table):
        table.to_csv(tmp_path / "trials.csv", index=False)
        return tmp_path / "trials.csv"

    return save


def finding(analysis, name):
    return analysis.tables["findings"].query(f"finding == '{name}'").iloc[0]


def test_jin_by_a_map_alone(reference, tmp_path):
    """The values are those of NumPy and SciPy, for Jin and colleagues' Experiment 1."""
    (tmp_path / "map.yaml").write_text(JIN)
    facespace("import", reference / "matching/jin_composite.csv", "--map", "map.yaml", cwd=tmp_path)
    tables = analyze(tmp_path / "imported", strict=True).tables
    means = tables["matching_by_observer"].groupby(["cued_half", "congruency", "alignment"])["d_prime"].mean()
    assert [means["T", "C", "A"], means["B", "I", "M"]] == pytest.approx([2.272391, 0.470817], abs=1e-6)
    tests = tables["factor_tests"].query("score == 'd_prime' and over == 'people'").set_index("effect")
    expected = {"cued_half": 8.2517, "congruency": 91.9701, "alignment": 2.7195}
    expected |= {"congruency x alignment": 32.4423, "cued_half x congruency x alignment": 15.6669}
    assert tests.loc[[*expected], "F"].to_dict() == pytest.approx(expected, abs=1e-4)
    assert {*tests["df_error"]} == {31}


@pytest.mark.parametrize("task", ["choice", "matching"])
@pytest.mark.parametrize(
    ("own", "other", "verdict", "words"),
    [
        (0.85, 0.65, "supported", "better than"),
        (0.65, 0.85, "opposite", "worse than"),
        (0.75, 0.75, "not shown", "no reliable difference"),
        (0.15, 0.35, "no basis", "below chance"),
    ],
)
def test_the_finding_follows_the_data(saved, task, own, other, verdict, words):
    analysis = analyze(saved(answered(task, own, other, observers=("A", "B"))))
    found = finding(analysis, "own_group_advantage")
    assert found["verdict"] == verdict and words in found["text"]
    if verdict != "no basis":
        assert finding(analysis, "crossover")["verdict"] == verdict
        interaction = finding(analysis, "group_interaction")
        assert interaction["verdict"] == verdict
        assert task != "choice" or interaction["ci_high"] - interaction["ci_low"] < 0.3  # in accuracy


def test_choices_are_scored_and_tested_as_by_hand(saved):
    table = answered("choice", 0.8, 0.6)
    tables = analyze(saved(table)).tables
    shares = table.groupby(["participant", "face_group"])["correct"].mean()
    scores = tables["choice_by_observer"].set_index(["participant", "face_group"])
    assert scores["accuracy"].to_dict() == pytest.approx(shares.to_dict())
    assert scores["d_prime"].to_numpy() == pytest.approx(2**0.5 * norm.ppf(scores["accuracy"]), abs=1e-5)
    by_people = tables["choice_tests"].query("over == 'people'")["t"].item()
    assert by_people == pytest.approx(ttest_rel(*shares.unstack().to_numpy().T).statistic)


def test_a_few_easy_lineups_are_no_advantage(saved):
    """Faces that are shown together rise and fall together, so they are one sample and not six."""
    table = answered("choice", 0.6, 0.6, faces=36, people=30)
    table["lineup"] = table["face_group"] + (table["face"].str[1:].astype(int) // 6).astype(str)
    table.loc[table["lineup"].isin(["A0", "A1"]), "correct"] = 1
    verdicts = [
        finding(analyze(saved(each)), "own_group_advantage")["verdict"]
        for each in (table, table.drop(columns="lineup"))
    ]
    assert verdicts == ["not shown", "supported"]


@pytest.mark.parametrize(("task", "df"), [("choice", 6), ("matching", 4)])
def test_few_lineups_that_happen_to_be_alike_give_few_df_and_two_give_no_basis(saved, task, df):
    """Satterthwaite's df would be about 29, and claim an advantage in 8% of null studies."""
    table = answered(task, 0.8, 0.7, faces=16, people=30)
    number = table["face"].str[1:].astype(int)
    tests, two = (
        analyze(saved(table.assign(lineup=table["face_group"] + (number // size).astype(str))))
        for size in (4, 8)
    )
    assert f"over people and faces, t({df})" in finding(tests, "own_group_advantage")["text"]
    assert tests.tables[f"{task}_tests"].groupby("over")["df"].max().tolist() == [29, df]
    found = finding(two, "own_group_advantage")
    assert found["verdict"] == "no basis" and "under 3 lineups" in found["text"]


def test_accuracy_is_not_compared_between_lineups_of_two_sizes(saved):
    table = answered("choice", 0.76, 0.55)
    found = finding(
        analyze(saved(table.assign(alternatives=2 + 2 * (table["face_group"] == "B")))), "own_group_advantage"
    )
    assert found["verdict"] == "no basis" and "more alternatives" in found["text"]


def test_more_alternatives_at_one_d_prime_are_no_effect_on_memory(saved):
    few, many = answered("choice", 0.76, 0.76), answered("choice", 0.552, 0.552, seed=2)  # both are d' = 1
    many = many.assign(participant=many["participant"] + "b", alternatives=4, condition="many")
    analysis = analyze(saved(pd.concat([few.assign(alternatives=2, condition="few"), many])))
    tests = analysis.tables["factor_tests"].query("effect == 'condition' and over == 'people and faces'")
    differences = tests.set_index("score")["difference"]
    assert differences[["accuracy", "pooled_d_prime"]].tolist() == pytest.approx([-0.21, 0], abs=0.1)
    assert finding(analysis, "factor_effect")["verdict"] == "not shown"


def test_a_lax_criterion_is_bias_and_ratings_count_from_certain_same(saved):
    table, rng = people_and_faces(people=20, faces=80).assign(task="matching"), np.random.default_rng(1)
    table["same"] = np.arange(len(table)) % 2
    felt = rng.normal(1.5 * (table["same"] - 0.5) + 0.6 * (table["face_group"] == "B"))
    analysis = analyze(saved(table.assign(response=6 - np.digitize(felt, [-1.2, -0.6, 0, 0.6, 1.2]))))
    assert finding(analysis, "own_group_advantage")["verdict"] == "not shown"
    assert "were readier to call two B faces the same" in finding(analysis, "response_bias")["text"]
    assert analysis.tables["matching_means"]["d_prime"].to_numpy() == pytest.approx([1.5, 1.5], abs=0.15)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("choice,correct\n2", "correct '2' must be 1 or 0"),
        ("choice,correct,alternatives\n1,1", "alternatives '1' must be a whole number"),
        ("choice,response\nf", "correct must be 1 or 0"),
        ("choice,response,target_place,correct\n1,2,1", "disagrees with response and target_place"),
        ("choice,response,target_place\n3,3", "is not among the alternatives"),
        ("matching,response,same\nsame,", "same must be 1 or 0"),
        ("matching,response,same\nold,1", "is not an answer on the scale"),
        ("matching,response,same,correct\n6,1,1", "disagrees with same and response"),
        ("matching,response,same,scale_max\n1,1,5", "neither same nor different"),
        ("matching,correct,same\n1,1", "no column response"),
    ],
)
def test_a_wrong_table_is_named(tmp_path, text, reason):
    task, columns, cells = text.replace("\n", ";").replace(",", ";", 1).split(";")
    (tmp_path / "t.csv").write_text(f"participant,task,face_group,{columns}\n1,{task},A,{cells}\n")
    assert reason in load_batch([tmp_path], None).statuses[0].reason


def test_a_choice_that_timed_out_is_unanswered_and_not_wrong(saved):
    table = answered("choice", 1, 1, people=1, faces=4).assign(response="f")
    table.loc[0, ["response", "correct"]] = "", 0
    assert analyze(saved(table)).tables["choice_by_observer"][["trials", "correct"]].sum().tolist() == [7, 7]


def test_chance_is_that_of_the_alternatives_or_of_the_pairs(saved):
    def flags(table):
        return " ".join(load_batch([saved(table)], None).statuses[0].flags)

    half = answered("choice", 0.5, 0.5, people=1)
    assert "not above chance" in flags(half) and not flags(half.assign(alternatives=4))
    mostly_same = people_and_faces(people=1).assign(task="matching", same=[1, 1, 1, 1, 0] * 12)
    assert "not above chance" in flags(mostly_same.assign(response=["different", *["same"] * 9] * 6))
    assert not flags(mostly_same.assign(response=[*["same"] * 4, "different"] * 12))
