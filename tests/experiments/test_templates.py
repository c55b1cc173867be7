"""The designs that a study can start from, used as a lab uses them."""

import numpy as np
import pytest
from PIL import Image
from support_participant import Participant

from facespace.analysis import analyze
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
