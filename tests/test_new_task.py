"""The recipe for a new task, run as the manual gives it, from a package outside facespace."""

import re
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from support_runner import crash_at, register, run

from facespace.analysis import analyze
from facespace.protocols.shipped_protocols import SHIPPED
from facespace.protocols.tasks import all_tasks
from support import edit, facespace, rows_of

ROOT = Path(__file__).parents[1]
RECIPE = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/adding-a-task.md").read_text("utf-8")))


@pytest.fixture
def study(study, tmp_path, monkeypatch):
    """The package is laid out as pip would install it."""
    (info := tmp_path / "site/sorting-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: sorting\nVersion: 1.0\n")
    ((group, entries),) = tomllib.loads(RECIPE["toml"])["project"]["entry-points"].items()
    (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, entries.items())]))
    (info.parent / "sorting.py").write_text(RECIPE["python"], encoding="utf-8")
    shared = (SHIPPED / "common.yaml").read_text(encoding="utf-8")
    (study / "protocols/sorting.yaml").write_text(RECIPE["yaml"] + shared, encoding="utf-8")
    monkeypatch.syspath_prepend(info.parent)
    all_tasks.cache_clear()
    yield study
    all_tasks.cache_clear()
    sys.modules.pop("sorting", None)


def test_it_is_checked_simulated_screened_and_analysed(study):
    assert "sorting: 40 trials" in facespace("check", cwd=study).stdout
    facespace("simulate", "sorting", "--n", 8, cwd=study)
    facespace("simulate", "sorting", "--n", 1, "--responder", "random", cwd=study)
    edit(study / "study.yaml", quality={"exclude": ["chance"]})
    assert "(sim009): not above chance" in facespace("analyze", cwd=study).stderr
    trials = pd.concat(map(pd.read_csv, sorted(study.glob("data/simulated/*.csv"))[:8]))
    assert (trials["correct"] == (trials["response"] == trials["right_key"])).all()
    (finding,) = rows_of(study / "results/tables/findings.csv")
    assert float(finding["estimate"]) == pytest.approx(trials["correct"].mean() - 0.5)
    assert (finding["protocol"], finding["verdict"]) == ("sorting", "supported")
    page = (study / "results/report.html").read_text(encoding="utf-8")
    assert finding["text"] in page and "sorting_by_observer.csv" in page and "Participants sorted 40" in page
    facespace("export", "bids", cwd=study)
    assert "The key for the face's group." in (study / "bids/task-sorting_beh.json").read_text("utf-8")


def test_it_is_resumed_and_its_mistakes_are_named(study):
    session = register(study, "sorting")
    assert (run(session, crash_at(9)), run(session, resuming=True)) == ("crash", "end")
    assert [row["interrupted"] for row in rows_of(session.file(".csv"))] == [*"0" * 9, "1", *"0" * 30]
    assert list(analyze(study).tables["sorting_by_observer"]["trials"]) == [39]
    edit(study / "protocols/sorting.yaml", qestion="Which?")
    assert "Did you mean 'question'" in facespace("check", cwd=study, check=False).stderr


def test_only_a_tasks_own_modules_and_the_analyses_name_it():
    names, theirs = "|".join(all_tasks()), re.compile(r"tasks|responders|^analysis/(?!screening/)\w+/")
    files = (
        file.relative_to(ROOT)
        for package in ("cli", "data", "experiments", "protocols", "analysis")
        for file in (ROOT / package).rglob("*.py")
    )
    naming = [file for file in files if re.search(rf'"({names})"', (ROOT / file).read_text("utf-8"))]
    assert naming and [file for file in naming if not theirs.search(file.as_posix())] == []


def test_every_folder_of_the_source_is_installed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders = {file.parent for top in settings["package-dir"].values() for file in (ROOT / top).rglob("*.py")}
    assert {".".join(["facespace", *folder.relative_to(ROOT).parts]) for folder in folders} == {
        *settings["packages"]
    }
