"""Most tests read a report's words and tables. For those, figures are made but not drawn."""

import io

import pytest
from PIL import Image

from facespace.analysis import pipeline
from facespace.analysis.report.layout import saving
from facespace.cli import analyze
from facespace.common import forks


def blank(figure, formats, dpi):
    Image.new("RGB", (1, 1)).save(png := io.BytesIO(), "png")
    return {each: png.getvalue() if each == "png" else b'<svg width="72pt"/>' for each in formats}


def as_if_sent(jobs, inherited=()):
    """Results must survive the way back from a copy of the process."""
    return [forks.unpickled(forks.pickled(job(), inherited), inherited) for job in jobs[:-1]] + [jobs[-1]()]


@pytest.fixture(autouse=True)
def _quick_reports(request, monkeypatch):
    if "drawn" not in request.fixturenames:
        monkeypatch.setattr(saving, "in_formats", blank)
        monkeypatch.setattr(forks, "free_cores", lambda: 1)
        for module in pipeline, analyze:
            monkeypatch.setattr(module, "side_by_side", as_if_sent)


@pytest.fixture
def drawn():
    """Ask for this to have figures drawn, and on several cores, as users have them."""
