"""Most tests read a report's words and tables. For those, figures are made but not drawn."""

import io

import pytest
from PIL import Image

from facespace.analysis.report.layout import saving
from facespace.common import forks


def blank(figure, formats, dpi):
    Image.new("RGB", (1, 1)).save(png := io.BytesIO(), "png")
    return {each: png.getvalue() if each == "png" else b'<svg width="72pt"/>' for each in formats}


@pytest.fixture(autouse=True)
def _quick_reports(request, monkeypatch):
    if "drawn" not in request.fixturenames:
        monkeypatch.setattr(saving, "in_formats", blank)
        monkeypatch.setattr(forks, "free_cores", lambda: 1)


@pytest.fixture
def drawn():
    """Ask for this to have figures drawn, and on several cores, as users have them."""
