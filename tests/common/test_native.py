"""Compiled libraries load. .ci/windows runs this with no C++ runtime, under a path with an accent."""

import locale
import subprocess
import sys

import pytest


def test_the_finder_reads_its_models_silently_and_leaves_the_locale_alone():
    pytest.importorskip("cv2", reason="the finder needs the system's GL libraries", exc_type=ImportError)
    code = (
        "import locale; from facespace.stimuli.photographs.face_mesh import Finder; "
        "Finder(); print(locale.setlocale(locale.LC_CTYPE))"
    )
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert done.stdout.strip() == locale.setlocale(locale.LC_CTYPE), done.stderr
    assert done.stderr == "" or sys.platform == "win32"  # Wine may log there itself
