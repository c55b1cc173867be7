"""The designs that a study can start from, used as a lab uses them."""

import numpy as np
import pytest
from PIL import Image
from planted import OTHER, OWN, assert_given_back, choice_accuracy, measured_effects
from support_participant import Participant
from support_power import WITHIN, design_of, observer_with, protocol_with

from facespace.analysis import analyze
from facespace.experiments.simulation.power import simulate_outcomes
from facespace.protocols.templates import all_templates
from support import edit, facespace

# Each template's factor, and what its observer.yaml adds to d' at the second level, for own and other faces.
PLANTED = {
    "inversion": ("orientation", -0.85, -0.4),
    "changed-photograph": ("photograph", -0.4, -0.4),
    "individuation": ("encoding", 0, 0.45),
}


@pytest.mark.parametrize("template", PLANTED)
def test_a_template_passes_check_and_gives_back_its_planted_effects(template, tmp_path):
    factor, own, other = PLANTED[template]
    facespace("init", "--template", template, "--seed", 3, ".", cwd=tmp_path)
    said = facespace("check", cwd=tmp_path).stdout
    assert "round is 8 people" in said and "All is in order" in said
    facespace("simulate", "recognition", cwd=tmp_path)
    findings = analyze(tmp_path).tables["findings"]
    findings = findings[(findings["factor"] == factor) & (findings["measure"] == "d_prime")].set_index(
        "finding"
    )
    for name, planted in ("factor_effect", (own + other) / 2), ("factor_by_face_group", own - other):
        found = findings.loc[name]
        # Half as wide again as the 95% interval, since the log-linear correction shrinks a d' of few trials.
        assert found["estimate"] == pytest.approx(planted, abs=0.75 * (found["ci_high"] - found["ci_low"]))
    asked = "factor_effect" if own == other else "factor_by_face_group"  # which its sample is sized for
    assert findings.loc[asked, "verdict"] == "supported"
    assert (findings.loc["factor_by_face_group", "verdict"] == "supported") == (own != other)


@pytest.mark.parametrize(
    ("template", "about", "expected"),
    [
        (
            "choice",
            "measure == 'accuracy'",
            {"group_interaction": 2 * (choice_accuracy(OWN[0], 3) - choice_accuracy(OTHER[0], 3))},
        ),
        (
            "matching",  # its first level is the one that adds to d'
            "measure == 'd_prime' and factor == 'presentation'",
            {name: -size for name, size in measured_effects(0.7, 0.7, trials=16).items()},
        ),
    ],
    ids=["choice", "matching"],
)
def test_choice_and_matching_pass_check_and_give_back_their_effects(template, about, expected, tmp_path):
    facespace("init", "--template", template, "--seed", 3, ".", cwd=tmp_path)
    assert "All is in order" in facespace("check", cwd=tmp_path).stdout
    facespace("simulate", "--n", 24, cwd=tmp_path)
    assert_given_back(analyze(tmp_path).tables["findings"].query(about), expected)


def test_on_average_a_planted_effect_is_measured_as_derived():
    """With 16 trials of a kind, the correction of rates turns the training template's 0.45 into 0.436."""
    protocol = protocol_with(
        "recognition", faces_per_cell=32, sexes=["female", "male"], pace="self", within=WITHIN
    )
    design, tests = design_of(protocol, [40])
    tests = [test for test in tests if test.factors in (("orientation",), ("orientation", "face_group"))]
    observer = observer_with({"orientation": {"inverted": {"d_prime": 0.2, "other": {"d_prime": 0.5}}}})
    found = simulate_outcomes(design, tests, observer, 400, np.random.default_rng(0))[:, :, 0, 0]
    errors = found.mean(axis=0) - [*measured_effects(0.2, 0.7, trials=16).values()]
    assert (abs(errors) < 4 * found.std(axis=0) / 400**0.5).all()


def test_an_unknown_template_is_refused_with_the_list_and_leaves_nothing(tmp_path):
    said = facespace("init", "--template", "upside-down", "new", cwd=tmp_path, check=False).stderr
    assert all(f"{name}: " in said for name in all_templates()) and not (tmp_path / "new").exists()


def test_inversion_in_a_real_window_with_the_labs_keys_and_a_kill(desk, tmp_path):
    facespace("init", "--template", "inversion", "--short", ".", cwd=tmp_path)
    changes = {"sexes": [], "labels": ["old", "new"], "keys": ["f", "j"], "counterbalance_keys": True}
    timing = {"study_duration": 0.3, "fixation": 0.1, "blank": 0.05, "study_blank": 0.05, "duration": 60}
    edit(tmp_path / "protocols/recognition.yaml", **changes, **timing, retention=0)
    person = Participant(desk, tmp_path, "recognition", seed=1)
    person.sit_down()
    person.play_and_kill(stop=lambda: len(person.sent) == 2)
    person.sit_down()
    levels = set()
    while (row := person.next_trial()) is not None:
        trial = person.trials[row]
        ((shown, left, top),) = person.layout.scene(person.view(row)).faces
        png = np.asarray(Image.open(person.faces.path(shown.face)))
        seen = np.asarray(desk.screenshot())[top : top + png.shape[0], left : left + png.shape[1]]
        levels.add(level := trial.rows[0]["orientation"])
        assert (seen == (png[::-1, ::-1] if level == "inverted" else png)).all()
        person.answer(row)
    person.finish()
    person.check_record(kills=1)
    assert levels == {"upright", "inverted"} and {*person.sent.values()} == {"f", "j"}
    assert {row["factors"].partition(":")[0] for row in person.record.rows} == {"orientation"}
