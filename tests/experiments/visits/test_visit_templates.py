"""The templates that have visits, used as a lab uses them."""

import pytest
from planted import assert_given_back, measured_effects
from scipy import stats
from support_participant import Participant

from facespace.analysis import analyze
from support import edit, facespace


@pytest.mark.parametrize(
    ("template", "people", "factor", "own", "other"),
    [("delay", 16, "delay", -0.5, -0.5), ("training", 40, "time", 0.2, 0.7)],
)
def test_a_template_passes_check_and_gives_back_its_planted_effects(
    tmp_path, template, people, factor, own, other
):
    facespace("init", "--template", template, "--seed", 3, ".", cwd=tmp_path)
    assert "All is in order" in facespace("check", cwd=tmp_path).stdout
    facespace("simulate", "--n", people, cwd=tmp_path)
    tables = analyze(tmp_path).tables
    findings = tables["findings"].query("factor == @factor and measure == 'd_prime'")
    assert_given_back(findings, measured_effects(own, other, trials=16))
    assert findings.query("finding == 'factor_effect'")["verdict"].item() == "supported"
    if template == "training":  # names that are known from the first day help on the second
        days = (tables["people"][f"training_{day}_accuracy"] for day in ("day2", "day1"))
        assert stats.ttest_rel(*days, alternative="greater").pvalue < 0.001


def test_two_days_in_a_real_window_with_a_kill(desk, tmp_path):
    facespace("init", "--template", "delay", "--short", ".", cwd=tmp_path)
    timing = {"study_duration": 0.2, "fixation": 0, "blank": 0.05, "study_blank": 0.05, "duration": 60}
    for file in tmp_path.glob("protocols/*"):
        edit(file, sexes=[], retention=0, **timing)
    first, second = (Participant(desk, tmp_path, name) for name in ("immediate", "delayed"))

    def come(person, visit, *options):
        person.runs += 1
        person.process = desk.start_warm(
            "run", visit, "--participant=007", "--group=A", *options, cwd=tmp_path
        )

    come(first, "day1")
    first.play(stop=lambda: second.record.exists)
    second.process, second.runs = first.process, 1
    assert "day2 is due from" in second.finish()
    come(second, "day2", "--yes")
    assert second.play_and_kill(stop=lambda: len(second.sent) == 2)
    come(second, "day2", "--resume")
    assert "It was their last" in second.finish()
    first.check_record()
    second.check_record(kills=1)
    assert [row["visit"] for row in second.record.rows] == ["day1"] * 2 + ["day2"] * 4
    assert "day2 was early" in facespace("status", cwd=tmp_path).stdout
