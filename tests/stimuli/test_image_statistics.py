"""Measures of images whose values are known by hand."""

import numpy as np
import pytest
from PIL import Image

from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.processing.image_statistics import confounds, group_means, measure_images


def test_two_greys_in_equal_parts_have_their_midpoint_and_half_their_gap(tmp_path):
    greys = {"a1": (0, 200), "a2": (80, 120), "b1": (51, 171), "b2": (51, 171)}
    for face, pair in greys.items():
        Image.fromarray(np.tile(np.uint8(pair), (10, 5))).save(tmp_path / f"{face}.png")
    rows = [f"{face},{face[0].upper()},{face}.png" for face in greys]
    (tmp_path / "manifest.csv").write_text("\n".join(["face,group,file", *rows]))
    images = measure_images(FaceSet.load(tmp_path))
    found = images[["luminance", "contrast", "clipped", "grey_levels"]].to_numpy()
    assert found == pytest.approx(np.array([[100, 100, 50, 2], [100, 20, 0, 2], *[[111, 60, 0, 2]] * 2]))
    assert group_means(images)[["Luminance", "Contrast"]].to_numpy().tolist() == [[100, 60], [111, 60]]
    assert confounds(images) == ["Luminance differs between groups by over 10%: 111 in B against 100 in A."]
    assert confounds(images.replace({"luminance": {111: 109}})) == []
