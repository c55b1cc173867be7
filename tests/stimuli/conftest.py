import numpy as np
import pytest
from PIL import Image

from facespace.protocols.image_formats import PRESETS, ImageFormat
from facespace.stimuli.synthetic.head import draw_face
from facespace.stimuli.synthetic.parameters import draw_traits

STUDIO = ImageFormat(width=340, height=420, eye_row=190, eye_distance=84)


@pytest.fixture
def photograph(tmp_path):
    """Saves drawn person `number` under tmp_path/photos, with a template unless told otherwise."""

    def save(name, number, smiling=False, template=True):
        traits = draw_traits(np.random.default_rng(number), number % 2, 2, "male")
        grey, points = draw_face(traits, smiling, STUDIO, number)
        path = tmp_path / "photos" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(grey).save(path)
        if template:
            np.savetxt(path.with_suffix(".tem"), points, "%.2f", header=str(len(points)), comments="")
        return path

    return save


@pytest.fixture
def no_finder(monkeypatch):
    monkeypatch.setattr("facespace.stimuli.photographs.face_mesh.installed", lambda: False)


@pytest.fixture
def two_men(monkeypatch):
    """A generated 2004 set has two men in each group, in place of 21."""
    monkeypatch.setitem(PRESETS, "2004", PRESETS["2004"].model_copy(update={"average_of": 2}))
