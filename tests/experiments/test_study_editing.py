import shutil
from pathlib import Path

import pytest
from support_lineups import NO_FACTORS, change, give_list
from support_runner import small_study, study_with_visits

from facespace.common.errors import FacespaceError
from facespace.experiments import new_study
from facespace.experiments import protocol_editing as editing
from facespace.experiments.fitting_counts import fitting_counts
from facespace.experiments.protocol_editing import Factor, Level
from facespace.experiments.session.prepare import Setup
from facespace.experiments.study_editing import rename_group, set_groups
from facespace.experiments.visits.course import Course
from facespace.protocols.shipped_protocols import SHIPPED
from facespace.protocols.simulation_parameters import study_observer
from facespace.protocols.study import Study
from facespace.stimuli.study_faces import sharing_face_sets
from support import edit


def test_the_count_that_fits_leaves_faces_for_practice_and_is_even(study):
    # The set has 80 faces in each of 4 cells. Practice takes 1 from each, and 79 cannot be halved.
    practice = {"trials": 4, "before": "a", "after": "b"}
    edit(study / "protocols/recognition.yaml", faces_per_cell=100, practice=practice)
    assert fitting_counts(Study.open(study)) == {"recognition": {"faces_per_cell": 78}}
    # Half are studied, and both halves are dealt to seven levels.
    edit(study / "protocols/recognition.yaml", within={"f": {level: {} for level in "abcdefg"}})
    assert fitting_counts(Study.open(study)) == {"recognition": {"faces_per_cell": 70}}


def test_tests_in_the_visits_share_a_set_evenly_and_others_take_all_of_it(tmp_path):
    # The set has 4 faces in each cell, and a face that was met in one test cannot be new in the other.
    protocols = {name: ("recognition", {"faces_per_cell": 24}) for name in ("before", "after", "alone")}
    protocols["rated"] = (
        "similarity",
        {"stimuli": "faces-1994", "sexes": [], "averages": False, "faces_per_group": 21},
    )
    visits = {"day1": {"protocols": ["before"]}, "day2": {"protocols": ["after", "rated"]}}
    study = Study.open(study_with_visits(tmp_path / "study", protocols, visits=visits))
    counts = {name: number for name, count in fitting_counts(study).items() for number in count.values()}
    assert counts == {"before": 2, "after": 2, "alone": 4, "rated": 8}


def test_a_trial_list_has_no_count_to_fit(lineup_study):
    give_list(
        lineup_study, "matching", "face_1,face_2,image_1,image_2,answer\nA-001,A-001,neutral,day2,same\n"
    )
    change(lineup_study, "choice", faces_per_cell=40, alternatives=2, **NO_FACTORS)
    study = Study.open(lineup_study)
    assert Setup.load(study, "matching") and fitting_counts(study) == {"choice": {"faces_per_cell": 4}}


def test_simulated_effects_follow_a_factor_and_a_group_to_new_names(tmp_path):
    def effects():
        return {
            (*at.items(),): each.d_prime for at, each in study_observer(Study.open(root)).stated_effects()
        }

    root = small_study(tmp_path / "study")
    edit(root / "protocols/recognition.yaml", between={"f": {"a": {}, "b": {}, "c": {}}})
    stated = {"f": {"a": {"d_prime": 1}, "c": {"d_prime": 3}}, "f x face_group": {"b x A": {"d_prime": 2}}}
    edit(Path(shutil.copy(SHIPPED / "observer.yaml", root)), effects=stated)
    swapped = [Level("b", {}, was="a"), Level("a", {}, was="b"), Level("c", {})]  # this c is a new level
    editing.change_factor(Study.open(root), "recognition", "f", Factor("f", "between", swapped))
    assert effects() == {(("f", "b"),): 1, (("f", "a"), ("face_group", "A")): 2}
    renamed = editing.factors_of(Study.open(root), "recognition")["f"]._replace(name="g")
    editing.change_factor(Study.open(root), "recognition", "f", renamed)
    rename_group(Study.open(root), "A", "X")
    assert effects() == {(("g", "b"),): 1, (("g", "a"), ("face_group", "X")): 2}
    editing.change_factor(Study.open(root), "recognition", "g", None)
    assert effects() == {}


@pytest.mark.parametrize(
    ("name", "levels", "message"),
    [("", "ab", "a name"), ("f", "ab", "already"), ("face", "ab", "column"), ("g", "aa", "one name")],
)
def test_a_factor_that_will_not_do_changes_nothing(tmp_path, name, levels, message):
    root = small_study(tmp_path / "study")
    edit(file := root / "protocols/recognition.yaml", between={"f": {"a": {}, "b": {}}})
    before, factor = file.read_bytes(), Factor(name, "mixed", [Level(level, {}) for level in levels])
    with pytest.raises(FacespaceError, match=message):
        editing.change_factor(Study.open(root), "recognition", "", factor)
    assert file.read_bytes() == before


def test_the_visits_keep_one_consent_page_whichever_protocol_is_edited(tmp_path):
    consent = {"text": "Old.", "agree": "yes", "decline": "no", "declined": "Goodbye."}
    protocols = {"first": ("recognition", {"consent": consent}), "second": ("recognition", {})}
    visits = {"day1": {"protocols": ["first", "second"]}}
    study = Study.open(study_with_visits(tmp_path / "study", protocols, visits=visits))
    assert editing.consent_of(study, "second") == consent
    editing.change_consent(study, "second", consent | {"text": "New:\n\n# words"})
    assert Course.load(study).setups["first"].protocol.consent.text == "New:\n\n# words"
    editing.change_consent(study, "second", None)
    assert editing.consent_of(study, "first") == {}


def test_a_group_can_be_renamed_twice_and_back(study):
    for old, new, renamed in (
        ("A", "X", {"A": "X"}),
        ("X", "Y", {"A": "Y", "X": "Y"}),
        ("Y", "A", {"X": "A", "Y": "A"}),
    ):
        rename_group(Study.open(study), old, new)
        settings = Setup.load(Study.open(study), "recognition").study.settings
        assert (settings.face_groups, settings.observer_groups[new], settings.renamed) == (
            (new, "B"),
            new,
            renamed,
        )
    for taken in "a", "X":
        with pytest.raises(FacespaceError, match="name"):
            rename_group(Study.open(study), "B", taken)


def test_any_protocol_can_be_put_aside_and_brought_back(study):
    opened = Study.open(study)
    for name, file in opened.protocol_files.items():
        text = file.read_text("utf-8")
        editing.put_aside(opened, name)
        with sharing_face_sets():
            assert len([Setup.load(opened, other) for other in opened.protocol_files]) == 5
        editing.add_protocol(opened, name, editing.starting_points(opened)[f"{name} (put aside)"])
        assert file.read_text("utf-8") == text
    for name in "Naming", "../outside", "":
        with pytest.raises(FacespaceError, match="name"):
            editing.add_protocol(opened, name, text)


def test_a_study_that_is_cancelled_leaves_its_folder_empty(tmp_path, monkeypatch):
    def cancel(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(new_study, "generate_sets", cancel)
    with pytest.raises(KeyboardInterrupt):
        new_study.create_study(tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_effects_of_a_protocol_that_is_put_aside_wait_for_it(study):
    edit(study / "protocols/typicality.yaml", between={"f": {"a": {}, "b": {}}})
    stated = {
        "f": {"b": {"speed": 2}},
        "protocol": {"typicality": {"speed": 3}},
        "face_group": {"A": {"ratings": {"typicality": 0.1}}},
    }
    edit(study / "observer.yaml", effects=stated)
    before = study_observer(Study.open(study))
    editing.put_aside(Study.open(study), "typicality")
    (study / "protocols/unused/broken.yaml").write_text("task: [")
    assert study_observer(Study.open(study)) == before
    (study / "protocols/unused/typicality.yaml").unlink()
    with pytest.raises(FacespaceError, match="no protocol has the factor 'f'"):
        study_observer(Study.open(study))


def test_the_effects_of_a_group_go_with_it(study):
    stated = {"observer_group": {"A": {"speed": 2}, "B": {"speed": 3}}, "face_group": {"B": {"speed": 4}}}
    edit(study / "observer.yaml", effects=stated)
    set_groups(Study.open(study), ["A", "C"], [("A", "A")])
    assert [at for at, _ in study_observer(Study.open(study)).stated_effects()] == [{"observer_group": "A"}]
