from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from facespace.cli.stimuli import app
from facespace.common.errors import FacespaceError
from facespace.stimuli.faceset import FaceSet

STUDY = "title: T\nseed: 1\nface_groups: [A, B]\nobserver_groups: {A: A}\n"
PREPARE = ("prepare", "photos", "--pattern", "{group}/{face}")
SET = Path("stimuli/faces-1994")


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch, photograph):
    monkeypatch.chdir(tmp_path)
    Path("study.yaml").write_text(STUDY)
    photograph("a/one.png", 1)
    photograph("b/two.png", 2)


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_prepare_spells_groups_as_the_study_does_and_writes_the_review():
    assert "A 1, B 1" in run(*PREPARE)
    assert "Group B" in (SET / "review.html").read_text(encoding="utf-8")


def test_a_set_that_sessions_used_is_replaced_only_on_request_and_kept(monkeypatch, photograph):
    monkeypatch.setattr("facespace.cli.stimuli._review", lambda *_: None)
    run(*PREPARE)
    old = FaceSet.load(SET).fingerprint
    photograph("b/three.png", 3)
    monkeypatch.setattr("facespace.stimuli.replacing.sessions_using", lambda *_: [Path("p01.csv")])
    with pytest.raises(FacespaceError, match=r"used by p01\.csv"):
        run(*PREPARE)
    assert FaceSet.load(SET).fingerprint == old
    run(*PREPARE, "--replace")
    assert FaceSet.load(Path(f"{SET}-old-1")).fingerprint == old != FaceSet.load(SET).fingerprint


def test_generate_spares_prepared_photographs_unless_told(two_men):
    run(*PREPARE)
    with pytest.raises(FacespaceError, match="holds prepared photographs"):
        run("generate")
    output = run("generate", "--per-group", "4", "--spare", "1", "--replace")
    assert "A 4, B 4" in output
    assert "A 3, B 3" in output


def test_a_hand_made_set_is_reviewed_and_never_overwritten():
    SET.mkdir(parents=True)
    for name, grey in (("dark", 60), ("pale", 180)):
        Image.fromarray(np.full((30, 20), grey, np.uint8)).save(SET / f"{name}.png")
    (SET / "manifest.csv").write_text("face,group,file\n1,A,dark.png\n2,<b>$x$,pale.png\n")
    output = run("review", "faces-1994")
    assert "Luminance differs between groups by over 10%: 180 in <b>$x$ against 60 in A." in output
    assert "study.yaml asks for B" in output
    assert "<b>$x$" not in (SET / "review.html").read_text(encoding="utf-8")
    with pytest.raises(FacespaceError, match="was not made by"):
        run(*PREPARE)


@pytest.mark.parametrize("name", ["..", "../data", "a\\b"])
def test_a_set_stays_inside_the_stimuli_folder(name):
    with pytest.raises(FacespaceError, match="cannot name a face set"):
        run(*PREPARE, "--name", name, "--replace")


def test_the_review_compares_the_greys_in_use():
    SET.mkdir(parents=True)
    for name, greys in ("few", [100, 156]), ("many", [100, 114, 128, 142, 156]):
        Image.fromarray(np.resize(np.uint8(greys), (30, 20))).save(SET / f"{name}.png")
    (SET / "manifest.csv").write_text("face,group,file,expression\n1,A,few.png,day1\n2,B,many.png,day1\n")
    assert "greys in use differs between groups by over 10%: 5.0 in B against 2.0 in A." in run(
        "review", "faces-1994"
    )


def test_the_masked_formats_options_reach_the_set(monkeypatch):
    monkeypatch.setattr("facespace.cli.stimuli._review", lambda *_: None)
    run(*PREPARE, "--format", "masked", "--mask", "oval", "--grey", "--equate")
    used = FaceSet.load(Path("stimuli/faces-masked")).image_format
    assert (used.mask, used.colour, used.mean, used.equate_contrast) == ("oval", False, 128, True)


def test_a_labs_own_table_in_a_set_is_not_deleted_unasked(monkeypatch):
    monkeypatch.setattr("facespace.cli.stimuli._review", lambda *_: None)
    run(*PREPARE, "--credit", "us")
    run(*PREPARE)
    (SET / "embedding.csv").touch()
    with pytest.raises(FacespaceError, match=r"holds embedding\.csv"):
        run(*PREPARE)
