"""Windows is told that the session draws in the monitor's own pixels."""

import ctypes
import subprocess
import sys
from unittest.mock import Mock

import pytest

from facespace.experiments.display import desktop, psychopy_window

ASK_WINDOWS = """
import ctypes
from facespace.experiments.display.desktop import monitor
monitor(0)
ctypes.windll.shcore.GetProcessDpiAwareness(None, ctypes.byref(awareness := ctypes.c_int()))
print(awareness.value)
"""

if sys.platform == "win32":

    def test_windows_itself_says_that_it_will_not_stretch_the_picture():
        assert subprocess.check_output([sys.executable, "-P", "-c", ASK_WINDOWS], text=True).strip() == "2"


def test_awareness_is_declared_before_psychopy_is_imported(monkeypatch):
    windows = Mock()
    monkeypatch.setattr(ctypes, "windll", windows, raising=False)
    monkeypatch.setattr(desktop, "sys", Mock(platform="win32"))
    monkeypatch.setitem(sys.modules, "psychopy.logging", None)  # so that the import fails
    with pytest.raises(ValueError, match="No window can be opened"):
        psychopy_window._import_psychopy()
    windows.shcore.SetProcessDpiAwareness.assert_called_once_with(2)  # PROCESS_PER_MONITOR_DPI_AWARE
