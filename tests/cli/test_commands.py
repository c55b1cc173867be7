"""The commands, end to end."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
from support_runner import record

from facespace.data.recording.session import sessions_in
from facespace.data.tables import read_table
from support import COMMAND, edit, facespace, rows_of


def tables_in(folder):
    return {file.name: file.read_bytes() for file in (folder / "tables").iterdir()}


def test_the_demo_runs_every_stage_without_a_display_and_again_gives_the_same_tables(tmp_path):
    headless = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    done = subprocess.run([*COMMAND, "demo"], cwd=tmp_path, env=headless, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    results = tmp_path / "demo/results"
    first, page = tables_in(results), (results / "report.html").read_text(encoding="utf-8")
    assert [int(row["people"]) for row in rows_of(results / "tables/sample.csv")] == [
        20,
        20,
        30,
        26,
        9,
        22,
        25,
    ]
    assert "calibration, not replication" in page and "computer-generated" in page
    assert "Not computed" not in page
    assert not re.search(r'src="(?!data:)', page)
    assert all((results / unquote(link)).exists() for link in re.findall(r'href="([^#"]+)"', page))
    assert len(re.sub(r"(?s)<style.*?</style>|<.*?>", " ", page.partition("<figure")[0]).split()) < 200
    assert all(row["meaning"] and row["a_row_is"] for row in rows_of(results / "tables/dictionary.csv"))
    assert not re.search(r"\bnan\b", re.sub(r'src="[^"]*"', "", page))
    facespace("demo", cwd=tmp_path)
    assert tables_in(results) == first


def test_init_and_demo_leave_a_folder_with_other_things_in_it_alone(study):
    for command in "init", "demo":
        assert "already holds" in facespace(command, study, cwd=study, check=False).stderr


def test_check_gives_counts_and_durations(full_study, study):
    said = facespace("check", cwd=full_study.root).stdout
    # 120 x (3 + 5) + 300 + 240 x (5 + 5) = 3,660 s
    assert (
        "recognition: 360 trials (120 study, 240 test), about 61 min" in said
        and "similarity: 946 trials" in said
    )
    seconds = re.findall(r"about (\d+) s", facespace("check", cwd=study).stdout)
    assert len(seconds) == 6 and max(map(int, seconds)) < 60


def test_check_names_every_protocols_problem_at_once(study):
    edit(study / "protocols/recognition.yaml", faces_per_cell=100)
    edit(study / "protocols/naming.yaml", excludes=["similarty"])
    edit(study / "protocols/similarity.yaml", stimuli="faces-2005")
    said = facespace("check", cwd=study, check=False).stderr
    assert (
        "Lower faces_per_cell" in said
        and "Did you mean 'similarity'" in said
        and "Did you mean 'faces-2004'" in said
    )


def test_without_a_display_run_says_so_and_records_nothing(study):
    headless = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [*COMMAND, "run", "recognition", "--participant", "007", "--group", "A"]
    if sys.platform != "linux":
        pytest.skip("only on Linux can the display be taken away")
    done = subprocess.run(command, cwd=study, env=headless, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: No window can be opened")
    assert not sessions_in(study / "data/real")


def test_help_loads_nothing_heavy():
    code = (
        "import sys, facespace.cli; print({'numpy', 'pandas', 'pydantic', 'psychopy', 'PyQt6'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True).strip() == "set()"


def test_a_seed_repeats_a_simulation(study, tmp_path):
    answers = []
    for seed in 1, 1, 2:
        shutil.rmtree(study / "data")
        facespace("simulate", "naming", "--n", 3, "--seed", seed, cwd=study)
        answers.append(
            [[row["response"] for row in rows_of(file)] for file in sorted(study.glob("data/*/*.csv"))]
        )
    assert answers[0] == answers[1] != answers[2] and len(answers[0]) == 3


def test_users_text_stays_text(tmp_path):
    script, formula = "<script>alert(1)</script>", "=1+1"
    lines = ["participant,observer_group,task,face,face_group,studied,response"]
    for person, participant in enumerate([script, formula, "@x"]):
        for face in range(16):
            group = [formula, "$a/../b$"][face % 2]
            answer = f"{face // 8},{(face + person) % 6 + 1}"
            lines.append(f"{participant},{formula},recognition,{script}{face},{group},{answer}")
    (tmp_path / "-in.csv").write_text("\n".join(lines))
    facespace("analyze", "./-in.csv", cwd=tmp_path)
    page = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    for file in (tmp_path / "results/tables").iterdir():
        cells = [cell for row in rows_of(file) for cell in (*row, *row.values())]
        assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)], file
    assert set(read_table(tmp_path / "results/tables/sdt_by_observer.csv")["participant"]) == {
        script,
        formula,
        "@x",
    }


def test_strict_fails_on_an_unreadable_file_and_exclusions_show_both_ways(study):
    facespace("simulate", "recognition", "--n", 4, "--group", "A", cwd=study)
    edit(study / "study.yaml", exclusions=[{"participant": "sim002", "reason": "fell asleep"}])
    (study / "data/broken.xlsx").write_bytes(b"not a workbook")
    assert facespace("analyze", "--strict", cwd=study, check=False).returncode == 1
    assert not (study / "results").exists()
    assert "broken.xlsx" in facespace("analyze", cwd=study).stderr
    sessions = rows_of(study / "results/tables/sessions.csv")
    assert [row["included"] for row in sessions] == ["False", "True", "False", "True", "True"]
    assert sessions[2]["reason"] == "fell asleep"
    both = {row["sample"]: row["people"] for row in rows_of(study / "results/tables/exclusions.csv")}
    report = (study / "results/report.html").read_bytes()
    assert "from an earlier run" in facespace("analyze", "--pilot", cwd=study, check=False).stderr
    assert (study / "results/report.html").read_bytes() == report
    assert both == {"as analysed": "3", "with the excluded put back": "4"}


def test_bids_is_valid_and_holds_no_dates_machines_or_notes(study):
    questionnaire = [{"id": "sex", "text": "?", "labels": ["prefer not to say", "male"]}]
    for name in "recognition", "familiarity", "similarity", "naming":
        edit(study / "protocols" / f"{name}.yaml", questionnaire=questionnaire)
    people = {"recognition": "a-1", "familiarity": "a.1", "similarity": "é", "naming": "a-1"}
    sessions = [record(study, name, participant) for name, participant in people.items()]
    facespace("note", "naming", "lives next door", "--participant", "a-1", cwd=study)
    facespace("export", "bids", cwd=study)
    validator = [Path(sysconfig.get_path("scripts")) / "bids-validator-deno", study / "bids", "--json"]
    done = subprocess.run(
        validator, env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"}, capture_output=True, text=True
    )
    issues = json.loads(done.stdout)["issues"]["issues"]
    assert [issue for issue in issues if issue["severity"] == "error"] == [] and done.returncode == 0
    everything = "".join(
        file.read_text(encoding="utf-8") for file in (study / "bids").rglob("*.*") if file.is_file()
    )
    header = sessions[0].header
    for private in (
        f"{header.started:%Y-%m}",
        header.software["system"],
        "next door",
        str(study),
        "stim_file",
        ".png",
    ):
        assert private not in everything
    exported = pd.read_csv(study / "bids/sub-a1/beh/sub-a1_task-recognition_beh.tsv", sep="\t")
    original = pd.read_csv(sessions[0].file(".csv"))
    assert exported["response"].equals(original["response"]) and exported["response_time"].equals(
        original["rt"]
    )
    assert len(rows_of(study / "bids/participants.tsv")) == 3
