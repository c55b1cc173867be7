import io
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image
from support_lineups import make_study

from facespace.analysis import pipeline
from facespace.analysis.report.layout import saving
from facespace.cli import analyze
from facespace.common import forks
from facespace.experiments.new_study import create_study
from facespace.protocols.shipped_protocols import protocol_text, shipped_protocols
from facespace.protocols.study import Study
from support import open_desk

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's real data, which is not part of the project."""
    folder = os.environ.get("FACESPACE_REFERENCE_DATA")
    if not folder:
        pytest.skip("FACESPACE_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def spool(tmp_path_factory, monkeypatch):
    """Keeps running sessions' local copies out of the user's own folders."""
    folder = tmp_path_factory.mktemp("spool")
    monkeypatch.setenv("FACESPACE_SPOOL", str(folder))
    return folder


@pytest.fixture(autouse=True)
def _booth(tmp_path_factory, monkeypatch):
    """Keeps this computer's own screen settings out of the tests, and safe from them."""
    monkeypatch.setenv("FACESPACE_BOOTH", str(tmp_path_factory.mktemp("booth") / "booth.yaml"))


@pytest.fixture(scope="session")
def _new_study(tmp_path_factory):
    return create_study(tmp_path_factory.mktemp("template") / "study", seed=11).root


@pytest.fixture(scope="session")
def full_study(_new_study):
    """A study as `init` makes it, for tests that change nothing."""
    return Study.open(_new_study)


@pytest.fixture
def study(_new_study, tmp_path):
    """The folder of a new study with the short protocols."""
    root = shutil.copytree(_new_study, tmp_path / "my study")
    for name in shipped_protocols():
        (root / "protocols" / f"{name}.yaml").write_text(protocol_text(name, short=True), encoding="utf-8")
    return root


@pytest.fixture(scope="session")
def _lineup_study(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("lineups") / "study")


@pytest.fixture
def lineup_study(_lineup_study, tmp_path):
    """The folder of a small colour study, with the protocols choice and matching."""
    return shutil.copytree(_lineup_study, tmp_path / "lineups")


@pytest.fixture
def desk(spool, _booth):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("this test opens a window, which needs Xvfb and xdotool (Linux)")
    with open_desk() as desk:
        yield desk


def blank(figure, formats, dpi):
    Image.new("RGB", (1, 1)).save(png := io.BytesIO(), "png")
    return {each: png.getvalue() if each == "png" else b'<svg width="72pt"/>' for each in formats}


def as_if_sent(jobs, inherited=()):
    """Results must survive the way back from a copy of the process."""
    return [forks.unpickled(forks.pickled(job(), inherited), inherited) for job in jobs[:-1]] + [jobs[-1]()]


@pytest.fixture(autouse=True)
def _quick_reports(request, monkeypatch):
    """Most tests read a report's words and tables. For those, figures are made but not drawn."""
    if "drawn" not in request.fixturenames:
        monkeypatch.setattr(saving, "in_formats", blank)
        monkeypatch.setattr(forks, "free_cores", lambda: 1)
        for module in pipeline, analyze:
            monkeypatch.setattr(module, "side_by_side", as_if_sent)


@pytest.fixture
def drawn():
    """Ask for this to have figures drawn, and on several cores, as users have them."""


def pytest_collection_modifyitems(items):
    """Tests in real windows come last, when CI's other jobs are over, since some of them time keys."""
    items.sort(key=lambda item: "desk" in item.fixturenames)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nIn CI, a skipped test is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
