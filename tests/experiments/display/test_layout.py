"""Screens fit and are legible."""

from itertools import combinations
from types import SimpleNamespace

import pytest
from PIL import Image

from facespace.common.errors import FacespaceError
from facespace.experiments.alphabet import alphabet, alphabetical, initial
from facespace.experiments.display.layout import Layout, face_size, lay_out, views_of
from facespace.experiments.display.text_panels import Painter
from facespace.experiments.session.prepare import Setup
from facespace.experiments.steps import Ask, Option, Picture, Progress, Trial, View, scale
from facespace.protocols.display import Display
from facespace.protocols.shipped_protocols import shipped_protocols

SCREENS = [(1280, 720), (1280, 1024), (1366, 768), (1920, 1080), (2560, 1600), (3440, 1440), (3840, 2160)]


def check_scene(layout, scene):
    boxes, (width, height) = [b for panel in scene.panels for b in panel if b.style != "bar"], layout.screen
    assert all(layout.painter.fit(box)[0] >= 15 for box in boxes if box.text)
    areas = [box[:4] for box in boxes] + [(left, top, *layout.face) for _, left, top in scene.faces]
    assert all(x >= 0 and y >= 0 and x + w <= width and y + h <= height for x, y, w, h in areas)
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(areas, 2):
        assert x + w <= x2 or x2 + w2 <= x or y + h <= y2 or y2 + h2 <= y


@pytest.mark.parametrize("name", shipped_protocols())
def test_every_screen_fits_without_overlap_from_720p_to_4k(full_study, name):
    setup, painter = Setup.load(full_study, name), Painter()
    steps = setup.example_steps()
    trials = {step.asks: step.view(Progress()) for step in steps if isinstance(step, Trial)}
    views = {*list(trials.values())[-3:], *(view for view in views_of(steps, setup.protocol) if view.text)}
    image = (300, 400) if "2004" in setup.protocol.stimuli else (151, 225)
    for width, height in SCREENS:
        layout = Layout((width, height), face_size(image, (width, height), Display(), width), steps, painter)
        assert layout.face[0] % image[0] == 0
        for scene in map(layout.scene, views):
            check_scene(layout, scene)


@pytest.mark.parametrize("image", [(151, 225), (400, 500)])
@pytest.mark.parametrize("count", range(2, 9))
def test_a_lineup_with_a_follow_up_fits_and_each_face_is_its_own_button(image, count):
    options = tuple(Option(str(place), "", place) for place in range(count))
    asks = Ask("Who?", options, by_mouse=True, on_faces=True), scale("Sure?", "abc")._replace(column="sure")
    trial = Trial(({},), tuple(Picture(option.key) for option in options), 0, asks)
    faces = SimpleNamespace(hashes=[()], image=lambda: Image.new("L", image))
    for screen in SCREENS[::3]:
        layout = lay_out(Display(), screen, screen[0], faces, [trial], [])
        check_scene(layout, scene := layout.scene(trial.opening))
        assert layout.face[0] / layout.face[1] == pytest.approx(image[0] / image[1], abs=0.005)
        assert layout.face[0] % image[0] == 0 or layout.face[0] < image[0]
        assert [*scene.faces] == sorted(scene.faces, key=lambda placed: placed[:0:-1])  # in reading order
        for picture, left, top in scene.faces:
            assert [box.key for box in scene.buttons if box.holds(left + 9, top + 9)] == [picture.face]


def test_size_in_degrees():
    # At 57.29 cm, 10 degrees span 10.024 cm, which is 401 px at 40 px a cm.
    display = Display(face_degrees=10, distance_cm=57.29, width_cm=48)
    assert face_size((151, 225), (1280, 720), display, 1920) == (269, 401)


@pytest.mark.parametrize(
    ("view", "message"), [(View("", "word " * 200), "too long"), (View("请记住"), "cannot show")]
)
def test_text_that_cannot_be_shown_is_refused(view, message):
    with pytest.raises(FacespaceError, match=message):
        Layout((1280, 720), (0, 0), (), Painter()).check([view])


def test_accents_do_not_move_names_in_the_alphabet():
    assert alphabetical(["Zoe", "Émile", "Eric", "Øystein", "adam"]) == [
        "adam",
        "Émile",
        "Eric",
        "Øystein",
        "Zoe",
    ]
    assert initial("Łukasz") == "L" and len(alphabet(["Émile"])) == 26
    assert alphabet(["Иван", "Борис"]) == ["Б", "И"]
