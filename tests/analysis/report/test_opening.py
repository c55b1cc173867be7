"""What the first screen says, which comparisons are made, and the tables for other programs."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recognition_data import trials

from facespace.analysis.findings import Finding, Verdict
from facespace.analysis.report.layout.papers import following
from facespace.analysis.report.layout.parts import LEADING, Part, Stage, opening_findings, parts_of
from facespace.analysis.results import Result
from facespace.protocols.shipped_protocols import shipped_protocol, shipped_protocols
from facespace.protocols.study import Study
from support import edit, facespace


def stage(protocol, *findings):
    return Stage(Result("Stage", findings=findings, protocol=protocol), [])


def finding(name="own_group_advantage", verdict=Verdict.SUPPORTED, text="", **about):
    return Finding(finding=name, verdict=verdict, text=text, **about)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([*LEADING[:5], "axes"]), st.booleans())))
def test_the_opening_has_whole_questions_and_without_factors_never_chooses_by_verdict(made):
    def chosen(flip):
        verdicts = Verdict.SUPPORTED, Verdict.NOT_SHOWN
        stages = (
            stage(protocol, finding(name, verdicts[found ^ flip], str(place), protocol=protocol))
            for place, (protocol, name, found) in enumerate(made)
        )
        return [int(each.text) for each in opening_findings(parts_of(stages))]

    places = chosen(False)
    assert (
        sorted(places) == sorted(chosen(True))
        and len(places) == len(set(places)) <= 6
        and bool(places) == bool(made)
    )
    questions = {made[place][:2] for place in places}
    whole = [place for place, each in enumerate(made) if each[:2] in questions]
    assert sorted(places) == (whole if len(questions) > 1 else whole[:6])


def test_a_reliable_effect_of_a_factor_is_not_crowded_out():
    factors = "a", "b", "c", "a x b"
    none = [
        *(finding("factor_by_face_group", Verdict.NOT_SHOWN, factor=name) for name in factors),
        *(finding(verdict=Verdict.NOT_SHOWN, observer_group=name) for name in "ABC"),
        *(finding("factor_effect", Verdict.NOT_SHOWN, factor=name) for name in "ab"),
    ]
    chosen = opening_findings(parts_of([stage("", *none, finding("factor_effect", factor="c"))]))
    assert [(each.finding, each.factor) for each in chosen if each.factor] == [
        *(("factor_by_face_group", name) for name in "abc"),
        ("factor_effect", "c"),
    ]
    assert len(chosen) == 6


def test_every_observer_group_is_in_the_opening():
    findings = [finding(observer_group=group) for group in "AAABBBCCC"]
    chosen = opening_findings(parts_of([stage("", *findings)]))
    assert sorted(each.observer_group for each in chosen) == [*"AABBCC"]


def test_a_factors_interaction_opens_and_speed_does_not():
    plain, speed = finding(), finding("factor_by_face_group", measure="rt")
    interaction = finding("factor_by_face_group")
    parts = parts_of([stage("naming", plain, speed), stage("inversion", interaction)])
    assert [id(each) for each in opening_findings(parts)] == [id(interaction), id(plain)]


@pytest.mark.parametrize(
    ("words", "rest"),
    [
        ("They did better", ": d′ 1.56 against 1.29; p = .002. C differs too."),
        ("Own faces were named better", " (59.4% against 38.1% hits)."),
        ("A faces (own group): ratings were related", " (r = .42)."),
        ("They cross over: it is higher for each group's own faces.", ""),
        ("There is no crossover.", " This pools over orientation."),
    ],
)
def test_a_findings_plain_words_end_where_its_numbers_begin(words, rest):
    assert Part("", []).gist(finding(text=words + rest)) == (words, rest)


@pytest.mark.parametrize(
    ("before", "test", "after"),
    [
        (
            "It is better: d′ 1.56 against 1.29",
            "; over people only, t(41) = 4.16, p < .001",
            ". C differs too.",
        ),
        (
            "It is: 0.17 and 0.09",
            " (difference −0.08, 95% CI [−0.77, 0.33]; over people, t(9) = 0.4, p = .711)",
            ".",
        ),
        (
            "It is not: .70 and .61",
            "; over people and faces, p = .178",
            ". A t test finds one, t(9) = 3, p = .01.",
        ),
        ("They were named better (59.4% against 38.1% hits)", "", ". This pools over delay."),
    ],
)
def test_the_opening_leaves_out_the_test_and_keeps_the_limits(before, test, after):
    assert "".join(Part("", []).gist(finding(text=before + test + after), with_test=False)) == before + after


def test_a_finding_names_its_observers_where_there_are_several():
    first, second = (finding(text="Own faces were named better.", observer_group=name) for name in "AB")
    assert Part("", [stage("", first, second)]).gist(second)[0].startswith("B observers: Own")
    assert Part("", [stage("", first)]).gist(first)[0].startswith("Own")


def test_only_counts_times_and_words_may_differ_from_a_paper():
    years = {name: following(shipped_protocol(name), "AB") for name in shipped_protocols()}
    assert (years["typicality"], years["naming"]) == ((1994, []), (2004, []))
    paper = shipped_protocol("recognition")
    german = paper.model_copy(update={"question": "Gesehen?", "labels": tuple("abcdef"), "retention": 60})
    assert following(german, "AB") == (1994, ["retention is 60 and not 300"])
    changes = {"rotation": 180, "labels": ("old", "new"), "pace": "self", "within": {"f": {"a": {}, "b": {}}}}
    assert not any(following(paper.model_copy(update={name: changes[name]}), "AB") for name in changes)
    assert not following(paper, "ABC")


def words_of(folder):
    page = (folder / "results/report.html").read_text(encoding="utf-8")
    return html.unescape(re.sub(r"(?s)<style.*?</style>|<.*?>", "", page))


def test_the_papers_are_named_only_where_they_are_followed_and_the_notice_stands_once(study):
    edit(study / "protocols/recognition.yaml", faces_per_cell=8)
    edit(study / "study.yaml", title="The other-race effect in face memory")
    facespace("simulate", "recognition", "--n", 4, "--group", "A", cwd=study)
    facespace("analyze", cwd=study)
    followed = words_of(study)
    assert "Beside the papers" in followed and "faces_per_cell is 8 and not 60" in followed
    assert followed.count("not replication") == 1 and "A study of A and B faces" in followed
    edit(study / "protocols/recognition.yaml", rotation=180)
    facespace("simulate", "recognition", "--n", 4, "--group", "A", cwd=study)
    facespace("analyze", cwd=study)
    assert Study.open(study).protocol("recognition").rotation == 180
    assert not re.findall(r"O'Toole|1994:|[Tt]he paper|\brace\b", words_of(study))


@pytest.mark.parametrize(("advantage", "verdict"), [(1.5, "supported"), (-1.5, "opposite"), (0, "not shown")])
def test_a_labs_own_table_opens_with_its_verdict_and_its_limit(tmp_path, advantage, verdict):
    table = trials(np.random.default_rng(1), 8, 40, "young", "<old>", advantage=advantage, face_sd=0.2)
    given = table[["participant", "observer_group", "face", "face_group", "studied", "response"]]
    given.assign(task="recognition").to_csv(tmp_path / "lab.csv", index=False)
    facespace("analyze", "lab.csv", cwd=tmp_path)
    page = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    opening = page.partition('class="opening"')[2].partition("<h2")[0]
    assert re.findall(r'class="verdict [^"]*">([^<]*)', opening) == [verdict]
    assert "may be harder for everyone" in opening and "<old>" not in page
    words = words_of(tmp_path)
    assert "Each did 40 trials, of which 20 showed a studied face." in words
    assert "20 <old> faces and 20 young faces" in words and "later than planned" not in words

    tidy = pd.read_csv(tmp_path / "results/tables/trials_recognition.csv").merge(
        table, on=["participant", "face"]
    )
    assert len(tidy) == 320 and tidy["own_face"].tolist() == (tidy["face_group_y"] == "young").tolist()
    assert tidy["said_old_x"].tolist() == (tidy["response_y"] <= 3).tolist()
    entries = pd.read_csv(tmp_path / "results/tables/dictionary.csv", keep_default_na=False)
    files = (file for file in (tmp_path / "results/tables").iterdir() if file.stem != "dictionary")
    columns = {(file.stem, column) for file in files for column in pd.read_csv(file, nrows=0)}
    assert columns == {*zip(entries["table"], entries["column"], strict=True)} and all(entries["meaning"])
