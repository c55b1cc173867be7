import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms
from support_runner import record

from facespace.data.recording.session import sessions_in
from facespace.experiments.session.prepare import Setup
from facespace.protocols.study import Study
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.images import ImageError, read_colour, read_grey
from facespace.stimuli.study_faces import load_face_set, sharing_face_sets

ORANGE = (200, 120, 40)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SWAPPED = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")  # red for blue


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_a_colour_profile_is_honoured(tmp_path, name):
    for profile, expected in (None, ORANGE), (SRGB, ORANGE), (SWAPPED, ORANGE[::-1]):
        Image.new("RGB", (8, 8), ORANGE).save(tmp_path / name, icc_profile=profile)
        assert read_colour(tmp_path / name).getpixel((4, 4)) == pytest.approx(expected, abs=2)
    assert read_grey(tmp_path / name).getpixel((4, 4)) == pytest.approx(
        135, abs=1
    )  # as the first release read it


def test_a_profile_keeps_transparency_and_a_damaged_one_is_named(tmp_path):
    Image.fromarray(np.uint8([[[*ORANGE, 0], [*ORANGE, 255]]])).save(
        file := tmp_path / "a.png", icc_profile=SWAPPED
    )
    assert np.asarray(read_colour(file))[0] == pytest.approx(np.array([(128,) * 3, ORANGE[::-1]]), abs=1)
    Image.new("RGB", (8, 8), ORANGE).save(file, icc_profile=b"not a profile")
    with pytest.raises(ImageError, match="colour profile"):
        read_colour(file)


def test_a_hand_made_set_is_in_colour_if_any_image_is(tmp_path):
    (tmp_path / "manifest.csv").write_text("face,group,file\na,A,a.png\nb,A,b.png\n")
    Image.new("L", (4, 6), 90).save(tmp_path / "a.png")
    Image.new("RGB", (4, 6), (70, 70, 70)).save(tmp_path / "b.png")
    assert not FaceSet.load(tmp_path).colour
    Image.new("RGB", (4, 6), ORANGE).save(tmp_path / "b.png")
    faces = FaceSet.load(tmp_path)
    assert [faces.image(face).getpixel((0, 0)) for face in "ab"] == [(90, 90, 90), ORANGE]
    assert faces.pixels("ab")[:, 0, 0].tolist() == [90, 135]


@pytest.fixture
def begun_in_grey(tmp_path):
    """The first release's study, as it would be had its faces been made by hand, in colour."""
    root = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1-study", tmp_path / "study")
    (root / "stimuli/faces-1994/format.yaml").unlink()
    hashes = {}
    for file in root.glob("stimuli/faces-1994/*.png"):
        old, grey = hashlib.sha256(file.read_bytes()).hexdigest(), Image.open(file).copy()
        Image.merge("RGB", [grey, grey, grey.point(lambda level: level // 2)]).save(file)
        hashes[old] = hashlib.sha256(file.read_bytes()).hexdigest()
    for file in root.glob("data/real/*.json"):
        header = json.loads(file.read_text("utf-8"))
        for by_face in header["stimulus_hashes"].values():
            by_face |= {face: hashes.get(digest, digest) for face, digest in by_face.items()}
        file.write_text(json.dumps(header), "utf-8")
    return root


def test_a_study_that_began_in_grey_goes_on_in_grey_as_one_sample(begun_in_grey):
    setup = Setup.load(Study.open(begun_in_grey), "typicality")
    setup.check_real()
    assert setup.faces.image("A001").mode == "L"
    record(begun_in_grey, "typicality")
    sample = [s.header for s in sessions_in(begun_in_grey / "data/real") if s.protocol == "typicality"]
    assert len(sample) == 2 and sample[0].design == sample[1].design
    assert not Setup.load(Study.open(begun_in_grey), "typicality").faces.colour


def test_a_study_that_begins_in_colour_stays_in_colour_and_is_another_design(begun_in_grey):
    in_grey = Setup.load(Study.open(begun_in_grey), "typicality").design
    shutil.rmtree(begun_in_grey / "data/real")
    record(begun_in_grey, "typicality")
    setup = Setup.load(Study.open(begun_in_grey), "typicality")
    setup.check_real()
    assert setup.faces.image("A001").mode == "RGB"
    assert in_grey.changes_to(setup.design)


def test_a_shared_set_is_decoded_once(begun_in_grey, monkeypatch):
    study, read = Study.open(begun_in_grey), []
    monkeypatch.setattr(
        "facespace.stimuli.faceset.read_grey", lambda path: read.append(path) or read_grey(path)
    )
    with sharing_face_sets():
        for _ in range(2):
            load_face_set(study, "faces-1994").check()
            load_face_set(study, "faces-1994").image("A001")
    assert len(read) == len(set(read)) == 16
    assert load_face_set(study, "faces-1994") is not load_face_set(study, "faces-1994")
