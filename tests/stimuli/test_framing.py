"""Expected values are from geometry, the 2004 paper's format, and SciPy's interpolation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import center_of_mass, gaussian_filter, map_coordinates

from facespace.common.errors import FacespaceError
from facespace.protocols.image_formats import PRESETS, read_format
from facespace.stimuli.processing.align import align, in_view
from facespace.stimuli.processing.average import average_face, frame_points
from facespace.stimuli.processing.mask import View, finish

EARLY, LATE = PRESETS["1994"], PRESETS["2004"]


@given(st.floats(-0.5, 0.5), st.floats(40, 200), st.floats(-30, 30))
def test_pupils_land_on_their_marks(tilt, distance, shift):
    eyes = (250 + shift, 200) + np.outer([-0.5, 0.5], [np.cos(tilt), np.sin(tilt)]) * distance
    y, x = np.ogrid[:400, :500]
    dots = sum(250 * np.exp(-((x - a) ** 2 + (y - b) ** 2) / (distance / 12) ** 2) for a, b in eyes)
    grey, points, _ = align(Image.fromarray(dots.astype(np.uint8)), eyes, 54 / distance, EARLY)
    assert points == pytest.approx(np.array([[48, 104], [102, 104]]))
    assert center_of_mass(grey[:, :75]) == pytest.approx((104, 48), abs=0.15)
    assert center_of_mass(grey[:, 75:]) == pytest.approx((104, 27), abs=0.15)


def test_stripes_too_fine_to_show_become_grey():
    stripes = Image.fromarray(np.tile(np.uint8([0, 255]), (1200, 500)))
    grey, _, beyond = align(stripes, np.array([[390.0, 560], [610, 570]]), 54 / 220.2, EARLY)
    assert not beyond.any()
    assert np.abs(grey - 127.5).max() < 3


def test_the_frame_beyond_the_photograph_is_measured_and_filled():
    grey, _, beyond = align(Image.new("L", (151, 150), 90), np.array([[48.0, 104], [102, 104]]), 1, EARLY)
    assert beyond.mean() == pytest.approx(75 / 225)
    assert (grey == 90).all()


@given(st.integers(0, 10**6), st.floats(0.3, 3))
def test_dark_and_pale_images_reach_128_without_clipping(seed, gamma):
    tones = np.random.default_rng(seed).uniform(0.2, 0.9, (400, 300)) ** gamma
    image, oval = np.asarray(finish((255 * tones).astype(np.uint8), View.unmasked(LATE), LATE)), in_view(LATE)
    assert oval.sum() == pytest.approx(60_000, rel=0.005)
    assert image[oval].mean() == pytest.approx(128, abs=0.5)
    assert (image[~oval] == 128).all()
    assert not np.isin(image, (0, 255)).any()


def test_1994_has_sixteen_even_greys_and_keeps_luminance():
    ramp = np.resize(np.arange(256, dtype=np.uint8), (225, 151))
    assert (np.asarray(finish(ramp, View.unmasked(EARLY), EARLY)) == np.rint(ramp / 17) * 17).all()


@given(st.integers(0, 10**6))
def test_average_matches_scipy_interpolation(seed):
    rng = np.random.default_rng(seed)
    images = gaussian_filter(rng.uniform(0, 255, (3, 40, 30)), (0, 1, 1))
    landmarks = rng.uniform(4, 25, (12, 2)) + rng.normal(0, 1, (3, 12, 2))
    landmarks[:, 1] = landmarks[:, 0]  # templates hold coincident points
    shapes = [np.vstack([points, frame_points(40, 30)]) for points in landmarks]
    y, x = np.mgrid[:40, :30]
    sources = [LinearNDInterpolator(np.mean(shapes, axis=0), shape)(x, y) for shape in shapes]
    warped = [
        map_coordinates(image, [at[..., 1], at[..., 0]], order=1, mode="nearest")
        for image, at in zip(images, sources, strict=True)
    ]
    assert np.abs(average_face(list(images), landmarks) - np.mean(warped, axis=0)).max() < 0.1


def test_a_format_file_changes_a_preset(tmp_path):
    (tmp_path / "mine.yaml").write_text("preset: 2004\nmean:\nborder: 0\n")
    assert read_format(str(tmp_path / "mine.yaml")) == LATE.model_copy(update={"mean": None, "border": 0})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("preset: 2004\nwidht: 200", "line 2, widht.*Did you mean 'width'"),
        ("preset: 2004\nwidth: 200", "oval does not fit"),
        ("preset: 1994\nheight: 100", "eyes fall outside"),
        ("preset: 2005", "line 1, preset: '2005' is not one of masked, 1994"),
    ],
)
def test_a_wrong_format_is_explained(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(FacespaceError, match=message):
        read_format(str(tmp_path / "mine.yaml"))
