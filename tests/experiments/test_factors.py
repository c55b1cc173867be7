"""Factorial designs, proved balanced by a checker that counts rows and knows nothing of the dealing."""

from collections import Counter
from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support_runner import Sitter, register, sit, small_study

from facespace.common.errors import FacespaceError
from facespace.common.settings import YamlFile
from facespace.experiments import tasks
from facespace.experiments.session.prepare import Setup
from facespace.experiments.steps import Page, Press, Progress, Trial
from facespace.experiments.tasks.counterbalancing import Assignment
from facespace.protocols.design import design_settings
from facespace.protocols.factors import format_factors, parse_factors
from facespace.protocols.shipped_protocols import SHIPPED, protocol_text
from facespace.protocols.study import Study, read_protocol
from facespace.protocols.tasks import task_named
from facespace.protocols.tasks.method import design_sentences
from facespace.stimuli.manifest import Identity
from support import edit

GROUPS = ("A", "B")
FACES = {f"{group}{n}": Identity(group, "male", False) for group in "ABC" for n in range(60)}
INVERSION = {"orientation": {"upright": None, "inverted": {"rotation": 180}}}


def protocol(name, **changes):
    values = YamlFile(SHIPPED, protocol_text(name, short=True)).values | {"sexes": []} | changes
    values |= {"averages": False} if "averages" in values else {}
    return read_protocol(YamlFile(SHIPPED / "mine.yaml", yaml.safe_dump(values, sort_keys=False)))


def plan(design, slot=0, seed=0, groups=GROUPS, **more):
    return tasks.plan(
        design, FACES, Assignment(groups, seed, slot, np.random.default_rng([seed, slot]), **more)
    )


def steps(design, slot=0):
    return tasks.script(design, plan(design, slot), "A", GROUPS)


def trials(design, slot=0):
    return [step for step in steps(design, slot) if isinstance(step, Trial)]


@st.composite
def designs(draw, name):
    """Up to three factors of two or three levels, each between, mixed or blocked."""
    kinds = ["between", "within"] + ["blocked"] * (name != "naming")
    shape = draw(st.lists(st.tuples(st.sampled_from(kinds), st.integers(2, 3)), min_size=1, max_size=3))
    changes = {"within": {}, "between": {}, "blocked": []}
    for factor, setting, (kind, count) in zip("pqr", ("rotation", "fixation", "blank"), shape, strict=False):
        levels = {f"{factor}{n}": {setting: n} for n in range(count)}
        changes["between" if kind == "between" else "within"][factor] = levels
        changes["blocked"] += [factor] * (kind == "blocked")
    cells = prod(map(len, changes["within"].values()))
    if name in ("recognition", "memorability"):
        changes |= {"order": draw(st.sampled_from(["blocked", "mixed"])), "faces_per_cell": 2 * cells}
        changes |= {"list_pairs": 1} if name == "recognition" else {"share_among": draw(st.integers(1, 2))}
    elif name == "similarity":
        changes |= {"faces_per_group": 4, "share_among": draw(st.integers(1, 2))}
    else:
        changes |= {"faces_per_group": cells, "names": [f"n{n}" for n in range(60)]}
    if name != "naming":
        changes["counterbalance_keys"] = draw(st.booleans())
    return protocol(name, **changes)


def even(rows, *columns, of):
    """Every combination of the columns' values occurs, and each as often as any other."""
    counts = Counter(tuple(row[column] for column in columns) for row in rows)
    assert len(counts) == of and len(set(counts.values())) == 1, (columns, counts)


def whole_round(design, seed, turn):
    size, phase = tasks.conditions(design, GROUPS), task_named(design.task).phases[0]
    return [
        [row for row in plan(design, slot, seed) if row["phase"] == phase]
        for slot in range(turn * size, (turn + 1) * size)
    ]


def small(design):
    return tasks.conditions(design, GROUPS) <= 150


@pytest.mark.parametrize("name", ["recognition", "memorability", "naming", "similarity"])
@settings(max_examples=20)
@given(data=st.data(), seed=st.integers(0, 2**32), turn=st.integers(0, 3))
def test_any_design_is_balanced_over_people_and_over_faces(name, data, seed, turn):
    design = data.draw(designs(name).filter(small))
    within, between = ([*factors] for factors in (design.within, design.between))
    w, b = (prod(len(design.factors[factor]) for factor in factors) for factors in (within, between))
    people = whole_round(design, seed, turn)
    old, sides = (["studied"], 2) if name == "recognition" else ([], 1)
    for row in (row for rows in people for row in rows if name == "similarity"):
        row["face"] = frozenset((row["left_face"], row["right_face"]))
        row["face_group"] = frozenset((row["left_group"], row["right_group"]))

    for rows in people:
        even(rows, *between, of=1)
        cell_of = {(row["face"], *(row[factor] for factor in within)) for row in rows}
        assert len(cell_of) == len({row["face"] for row in rows})  # one person meets a face in one cell
        if name == "similarity":  # pairs seldom divide evenly, so a cell may have one more of a kind
            counts = Counter((row["face_group"], *(row[factor] for factor in within)) for row in rows)
            for kind in {row["face_group"] for row in rows}:
                each = [counts[(kind, *cell)] for cell in product(*design.within.values())]
                assert max(each) - min(each) <= 1
        else:
            even(rows, "face_group", *old, *within, of=2 * sides * w)

    everyone = [row for rows in people for row in rows]
    keys = ["keys_reversed"] * (design.key_orders - 1)
    faces = len({row["face"] for row in everyone})
    even(everyone, "face", *old, *within, *between, *keys, of=faces * sides * w * b * design.key_orders)
    if getattr(design, "order", "") == "blocked":
        even([rows[0] for rows in people], "block_order", *between, *keys, of=2 * b * design.key_orders)
    if design.blocked and name != "similarity":
        blocks = prod(len(design.within[factor]) for factor in design.blocked)
        places = []
        for rows in people:
            met = [tuple(row[factor] for factor in design.blocked) for row in rows]
            assert sum(one != other for one, other in pairwise(met)) == blocks - 1
            order = [*dict.fromkeys(met)]
            places += [row | {"place": order.index(cell)} for row, cell in zip(rows, met, strict=True)]
        even(places, "face", "place", *design.blocked, *between, of=faces * blocks * blocks * b)


def test_a_studied_face_keeps_its_level_from_study_to_test_and_takes_its_settings():
    photograph = {
        "same": {},
        "changed": {"study_image": "Smile", "study_duration": 0.25, "study_rotation": 0},
    }
    design = protocol("recognition", faces_per_cell=8, within=INVERSION | {"photograph": photograph})
    shown = trials(design)
    tested = {trial.rows[0]["face"]: trial for trial in shown if trial.asks}
    for trial in (trial for trial in shown if not trial.asks):
        row, later = trial.rows[0], tested[trial.rows[0]["face"]]
        assert [later.rows[0][factor] for factor in design.factors] == [
            row[factor] for factor in design.factors
        ]
        turned = 180 * (row["orientation"] == "inverted")
        at_study = ("smiling", 0, 0.25) if row["photograph"] == "changed" else ("neutral", turned, 2)
        assert (*trial.faces[0][1:], trial.duration) == at_study
        assert later.faces[0][1:] == ("neutral", turned)


def test_neighbours_differ_so_that_half_a_round_is_nearly_balanced():
    design = protocol("recognition", faces_per_cell=4, within=INVERSION, blocked=["orientation"])
    first = [next(row for row in plan(design, slot) if row["phase"] == "test") for slot in range(2)]
    assert all(first[0][column] != first[1][column] for column in ("orientation", "list", "face_group"))


def test_each_block_and_each_person_reads_the_instructions_of_their_level():
    design = protocol(
        "recognition",
        faces_per_cell=4,
        within={"task_set": {"plain": {}, "judge": {"test_instructions": "Judge."}}},
        blocked=["task_set"],
        between={"encoding": {"control": {}, "individuate": {"study_instructions": "Individuate."}}},
    )
    for slot in range(4):
        told = None
        for step in steps(design, slot):
            told = step.text if isinstance(step, Page) and step.kind == "instructions" else told
            if isinstance(step, Trial) and step.asks:
                assert (told == "Judge.") == (step.rows[0]["task_set"] == "judge")
            elif isinstance(step, Trial):
                assert (
                    (told == "Individuate.") == (step.rows[0]["encoding"] == "individuate") == bool(slot % 2)
                )


def test_reversed_keys_change_places_and_not_meanings():
    design = protocol("recognition", labels=["old", "new"], keys=["F", "j"], counterbalance_keys=True)
    offered = [trials(design, slot)[-1].asks[0].options for slot in range(2)]
    assert offered == [(("f", "old", 1), ("j", "new", 2)), (("f", "new", 2), ("j", "old", 1))]
    assert any("F = new, J = old" in step.text for step in steps(design, 1) if isinstance(step, Page))


def test_twenty_questions_come_one_at_a_time():
    questions = [{"id": f"trait{n}", "text": f"Trait {n}?", "labels": ["low", "high"]} for n in range(20)]
    trial = trials(protocol("memorability", questions=questions, one_at_a_time=True))[0]
    progress = Progress()
    for number in range(20):
        assert [ask.text for ask in trial.view(progress).asks] == [f"Trait {number}?"]
        assert trial.view(progress).chosen == ()
        progress = trial.react(progress, Press("2", number))
    assert trial.view(progress).chosen == ("2",)


def test_listed_faces_are_the_ones_used_and_met_ones_never_are():
    listed = ("A7", "A9", "B1", "B30")
    assert {row["face"] for row in plan(protocol("recognition", faces=listed))} == {*listed}
    first = {row["face"] for row in plan(protocol("recognition"))}
    second = {row["face"] for row in plan(protocol("recognition"), met=frozenset(first))}
    assert len(second) == 4 and not first & second
    with pytest.raises(FacespaceError, match="faces lists 3 in 'A'"):
        plan(protocol("recognition", faces=(*listed, "A1")))
    with pytest.raises(FacespaceError, match="faces lists C1, which sexes or"):
        plan(protocol("recognition", faces=(*listed, "C1")))


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        (
            "recognition",
            {"faces_per_cell": 6},
            "is 6, and 2 levels of orientation need a multiple of 4.*4 or 8",
        ),
        ("memorability", {"faces_per_cell": 6, "share_among": 2}, "multiple of 4"),
        ("naming", {"faces_per_group": 3}, "faces_per_group is 3"),
    ],
)
def test_a_design_that_cannot_be_balanced_is_named(name, changes, message):
    with pytest.raises(FacespaceError, match=f"cannot be balanced.*{message}"):
        plan(protocol(name, within=INVERSION, **changes))


def varying(kind, **overrides):
    return {kind: {"mine": {"one": {}, "two": overrides}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (varying("within", retention=5), r"line \d+, within.mine.two.retention: this cannot vary within"),
        (varying("within", study_instructions="Look."), "List the factor under blocked"),
        (varying("between", labels=["old", "new"]), "between.mine.two.labels: this cannot vary"),
        (varying("between", stimuli="other"), "this cannot vary"),
        (varying("within", rotaton=180), "no such setting. Did you mean 'rotation'"),
        (varying("within", duration="1,5"), r"line \d+, within.mine.two.duration: '1,5' is not a number"),
        (varying("between", faces_per_cell=3), "between.mine.two.faces_per_cell: half of each cell"),
        (varying("between", rotation=90) | {"within": INVERSION}, "both set rotation"),
        (varying("between") | varying("within"), "also a within factor"),
        ({"within": {"mine": {"alone": {}}}}, "two levels or more"),
        ({"within": {"mine": {"a, b": {}, "c": {}}}}, "no comma"),
        ({"within": {"My factor": {"a": {}, "b": {}}}}, "becomes a column"),
        ({"within": INVERSION, "blocked": ["orientaton"]}, "Did you mean 'orientation'"),
        ({"within": {f: {str(n): {} for n in range(5)} for f in "pqr"}}, "125 cells"),
        ({"keys": ["f", "j"]}, "2 keys for 6 labels"),
        ({"keys": ["f", "escape"], "labels": ["old", "new"]}, "'escape' is no key"),
    ],
)
def test_a_mistake_in_a_factor_is_named(changes, message):
    with pytest.raises(FacespaceError, match=message):
        protocol("recognition", **changes)


def test_a_design_survives_its_record_and_whatever_a_factor_varies_is_design():
    changes = varying("between", training_1={"instructions": "Look."}) | {"within": INVERSION}
    design = protocol("naming", **changes)
    assert design.at({"mine": "two"}).training_1.cycles == design.training_1.cycles
    assert type(design).model_validate(design.model_dump(mode="json")) == design
    reworded = protocol("naming", **changes, training_1={"cycles": 1, "instructions": "Learn."})
    differing = {
        key for key, value in design_settings(design).items() if design_settings(reworded)[key] != value
    }
    assert differing == {"between.mine.one.training_1"}
    assert parse_factors(format_factors(design.factors)) == design.factors


def test_the_method_text_gives_each_levels_value():
    exposure = {"exposure": {"short": {"study_duration": 0.5}, "long": {}}}
    design = protocol("recognition", faces_per_cell=4, within=exposure, between=INVERSION)
    text = " ".join(
        [*design_sentences(design), *task_named("recognition").method(design, plan(design), "faces")]
    )
    assert "Exposure (short or long) varied within participants" in text
    assert "Orientation (upright or inverted) varied between participants" in text
    assert "studied 4 faces in random order, for 0.5 s (short) or 2 s (long) each" in text
    assert "upright or upside down (inverted)" in text
    plain = " ".join(task_named("recognition").method(protocol("recognition"), plan(design), "faces"))
    assert (
        "upside down" not in plain and "fixation" not in plain and not [*design_sentences(protocol("naming"))]
    )


def test_the_cross_comes_between_the_blank_and_the_face_and_a_wrong_name_marks_the_right_one(tmp_path):
    root = small_study(tmp_path / "study")
    edit(root / "protocols/recognition.yaml", fixation=0.4, study_blank=0.5, study_duration=2)
    sit(root, "recognition", sitter=(sitter := Sitter()))
    timeline = [
        (time, "face" if view.faces else "cross" if view.cross else "blank") for time, view in sitter.views
    ]
    start = next(place for place, (_, shown) in enumerate(timeline) if shown == "cross")
    times, shown = zip(*timeline[start : start + 5], strict=True)
    assert shown == ("cross", "face", "blank", "cross", "face")
    assert np.diff(times) == pytest.approx([0.4, 2, 0.5, 0.4])

    trial = next(trial for trial in trials(protocol("naming", faces_per_group=2)) if trial.judge)
    assert {judgement.right for judgement in trial.judge.values()} == {trial.rows[0]["name"]}


def test_a_table_of_faces_as_a_spreadsheet_saves_it_and_a_factor_named_as_a_column(tmp_path):
    root = small_study(tmp_path / "study")
    faces = Setup.load(Study.open(root), "recognition").faces.faces
    chosen = faces.groupby(["group", "sex"]).tail(2).index
    lines = ["Face;Note", *(f" {face.lower()};x" for face in chosen), ";", ""]
    (root / "mine.csv").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    edit(root / "protocols/recognition.yaml", faces="mine.csv")
    header = register(root, "recognition").header
    assert {row["face"] for row in header.plan} == {*chosen} == {*header.settings.faces}
    edit(root / "protocols/recognition.yaml", faces=["A001", "A02x"])
    with pytest.raises(FacespaceError, match="faces lists A02x, which 'faces-1994' lacks"):
        Setup.load(Study.open(root), "recognition")
    edit(root / "protocols/recognition.yaml", faces=[], between={"duration": {"a": {}, "b": {}}})
    with pytest.raises(FacespaceError, match="'duration' is one already"):
        Setup.load(Study.open(root), "recognition")


def test_a_short_practice_shows_every_level():
    within = INVERSION | {"pause": {"short": {}, "long": {"blank": 9}}}
    design = protocol(
        "recognition", faces_per_cell=8, within=within, practice={"trials": 4, "before": "", "after": ""}
    )
    for slot, studied in product(range(4), (0, 1)):
        rows = [row for row in plan(design, slot) if row["phase"] == "practice" and row["studied"] == studied]
        assert all({row[factor] for row in rows} == {*levels} for factor, levels in design.factors.items())


@pytest.mark.parametrize(
    ("count", "advice"), [(54, "Make it 48 or 56"), (60, r"Make it 56\."), (70, "to 56,")]
)
def test_only_counts_that_the_set_can_fill_are_advised(count, advice):
    within = INVERSION | {"pause": {"short": {}, "long": {}}}
    with pytest.raises(FacespaceError, match=advice):
        plan(protocol("recognition", faces_per_cell=count, within=within))


def test_slips_that_would_run_are_refused_or_named(tmp_path):
    file = (root := small_study(tmp_path / "study")) / "protocols/recognition.yaml"

    def said(**changes):
        file.write_text(protocol_text("recognition", short=True), encoding="utf-8")
        edit(file, **changes)
        try:
            return " ".join(Setup.load(Study.open(root), "recognition").cautions())
        except FacespaceError as error:
            return str(error)

    assert said() == said(labels=["Old (not new)", "new"]) == said(sexes=["male"], faces_per_cell=2) == ""
    assert "labels run from new to old" in said(labels=["sure NEW", "", "", "sure old"])
    assert "no photographs with the label 'laughing'. It has neutral" in said(study_image="laughing")
    assert "women are 2 of 2 in A, 0 of 2 in B" in said(sexes=[], faces=["A001", "A003", "B002", "B004"])
    assert "only 2 scored trials" in said(sexes=[], faces_per_cell=4, within=INVERSION)
    assert "Write {keys}" in said(counterbalance_keys=True, test_instructions="Press 1 for old.")
