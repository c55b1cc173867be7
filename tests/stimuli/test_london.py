"""The Face Research Lab London Set (DeBruine & Jones, 2017). Its templates are the truth."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from facespace.protocols.image_formats import EQUATED, PRESETS, with_options
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.images import ImageError, read_colour, read_grey
from facespace.stimuli.photographs.cutting import cut
from facespace.stimuli.photographs.face_mesh import Finder
from facespace.stimuli.photographs.landmarks import locate, read_template
from facespace.stimuli.photographs.prepare import prepare_set
from facespace.stimuli.processing.align import align, eye_distance, in_view
from facespace.stimuli.processing.image_statistics import measure_images

LATE, MASKED = PRESETS["2004"], PRESETS["masked"]
EDGE = [109, 110, 111, *range(125, 134), 114, 113, 112, *range(144, 133, -1)]  # of the face
EARS_AND_CHIN = slice(115, 134)  # in the 189-point template


@pytest.fixture(scope="module")
def london(reference):
    return reference / "london"


@pytest.fixture(scope="module")
def finder():
    pytest.importorskip("cv2", reason="the finder needs the system's GL libraries", exc_type=ImportError)
    return Finder()


@pytest.fixture(scope="module")
def prepared(london, finder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("london") / "set"
    prepare_set(london, folder, LATE, london / "london_info.csv")
    return FaceSet.load(folder)


def test_every_photograph_is_used(london, prepared):
    assert (~prepared.manifest["average"]).sum() == len(list(london.glob("*/*.jpg"))) == 147


@pytest.fixture(scope="module")
def landmarks(london, finder):
    """Each neutral photograph, with its template's landmarks and the finder's."""
    return {
        photo: (read_template(photo.with_suffix(".tem")), finder.find(read_grey(photo)))
        for photo in sorted(london.glob("neutral_front/*.jpg"))
    }


@pytest.fixture(scope="module")
def some(prepared):
    """Four people of each group and sex."""
    return prepared.faces.query("~average").groupby(["group", "sex"]).head(4)


def test_found_eyes_are_near_the_templates_in_each_group(prepared, landmarks):
    errors = {
        photo.name[:3]: np.hypot(*(found[:2] - truth[:2]).T).mean() / eye_distance(truth)
        for photo, (truth, found) in landmarks.items()
    }
    by_group = pd.Series(errors).groupby(prepared.faces["group"]).mean()
    assert len(by_group) == 3
    assert by_group.max() <= 0.025


def test_masks_follow_the_template_alike_in_each_group_and_show_no_backdrop(landmarks, some):
    overlaps = {}
    for photo, (truth, found) in landmarks.items():
        if photo.name[:3] not in some.index:
            continue
        scale = MASKED.eye_distance / eye_distance(truth)
        corner = np.rint(truth[:2].mean(axis=0) - np.divide((230, 210), scale))  # a little beyond the frame
        part = read_colour(photo).crop((*corner, *(corner + np.divide((460, 570), scale))))
        pixels, points, beyond = align(part, np.vstack([truth, found]) - corner, scale, MASKED)
        ImageDraw.Draw(polygon := Image.new("1", (400, 500))).polygon(points[EDGE].ravel().tolist(), 1)
        face = np.asarray(polygon)
        pale_grey = (pixels.min(axis=2) > 170) & (np.ptp(pixels, axis=2) < 15)  # the wall, and the T-shirts
        assert pale_grey[~face].any()
        for source, own in ("template", points[:189]), ("finder", points[189:]):
            shown = cut(pixels, own, MASKED)[0].opacity > 0
            assert not (shown & (beyond | (pale_grey & ~face))).any(), photo.name
            overlaps[photo.name[:3], source] = (shown & face)[176:].sum() / (shown | face)[176:].sum()
    by_group = pd.Series(overlaps).unstack().groupby(some["group"]).mean()
    # Each pixel by which the edge lies further in costs about 0.011, and the mask's own margin is 6.
    assert by_group.shape == (3, 2) and by_group.min(axis=None) > 0.88
    spread = by_group.max() - by_group.min()
    assert spread["template"] < 0.011 and spread["finder"] < 0.033


def test_equating_brings_the_groups_faces_within_a_hundredth(london, some, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for face in some.groupby(["group", "sex"]).head(2).index:
        for file in london.glob(f"neutral_front/{face}_*"):
            shutil.copy(file, photos)
    prepare_set(photos, tmp_path / "set", with_options(MASKED, EQUATED), london / "london_info.csv")
    faces = FaceSet.load(tmp_path / "set")
    tones = {face: np.asarray(faces.grey(face))[faces.face_pixels(face)].mean() for face in faces.faces.index}
    means = pd.Series(tones).groupby(faces.faces["group"]).mean()
    assert len(means) == 3 and means.max() / means.min() < 1.01


def test_every_image_is_in_the_2004_format(prepared):
    oval = in_view(LATE)
    for face, expression in prepared.manifest[["face", "expression"]].values:
        image = np.asarray(prepared.image(face, expression))
        assert image[oval].mean() == pytest.approx(128, abs=0.5)
        assert (image[~oval] == 128).all()
        assert np.isin(image[oval], (0, 255)).mean() < 0.005


def test_groups_have_the_same_contrast(prepared):
    images = measure_images(prepared).query("~average and expression == 'neutral'")
    for sexes in ["male"], ["female"], ["male", "female"]:
        means = images[images["sex"].isin(sexes)].groupby("group")[["contrast", "inner_contrast"]].mean()
        assert (means.max() / means.min() < 1.1).all(), sexes


def test_ears_and_chin_are_in_the_oval(london):
    for template in london.glob("neutral_front/*.tem"):
        points = read_template(template)
        moved = align(Image.new("L", (9, 9)), points, LATE.eye_distance / eye_distance(points), LATE)[1]
        x, y = np.rint(moved[EARS_AND_CHIN]).astype(int).T
        assert in_view(LATE)[y, x].all(), template.name


@pytest.mark.parametrize("expression", ["neutral", "smiling"])
def test_a_morphed_mouth_is_sharper_than_a_plain_mean(prepared, expression):
    men = prepared.faces.query("group == 'white' and sex == 'male' and ~average").index
    plain = prepared.pixels(men, expression).mean(axis=0)
    morphed = prepared.pixels(["white-male-average"], expression)[0].astype(float)
    edges = [np.abs(np.diff(image[245:295, 115:185], axis=0)).mean() for image in (morphed, plain)]
    assert edges[0] > 1.5 * edges[1]


def test_implausible_finds_are_refused(london, finder):
    photos = [read_grey(path).reduce(2) for path in sorted(london.glob("*/*.jpg"))[::10]]
    for photo in photos:
        for angle in (90, 180):
            with pytest.raises(ImageError):
                locate(photo.rotate(angle), None, None, finder)
    with pytest.raises(ImageError, match="more than one face"):
        finder.find(Image.fromarray(np.hstack(photos[:2])))
    with pytest.raises(ImageError, match="no face"):
        finder.find(Image.new("L", (400, 400), 200))
