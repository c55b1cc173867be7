"""Masked sets, from drawn people on a backdrop and with hair of colours that no face has."""

import colorsys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from facespace.common.errors import FacespaceError
from facespace.protocols.image_formats import EQUATED, PRESETS, ImageFormat, read_format, with_options
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.photographs.prepare import prepare_set
from facespace.stimuli.processing.image_statistics import measure_images
from facespace.stimuli.processing.luminance import retone
from facespace.stimuli.processing.mask import softened
from facespace.stimuli.provenance import method_sentences
from facespace.stimuli.synthetic.head import draw_face
from facespace.stimuli.synthetic.parameters import draw_traits
from facespace.stimuli.synthetic.sitting import Sitting

pytestmark = pytest.mark.usefixtures("no_finder")
STUDIO = ImageFormat(width=300, height=360, eye_row=170, eye_distance=70, colour=True)
HALF = {"width": 200, "height": 250, "eye_row": 88, "eye_distance": 70, "soft_edge": 3}
BACKDROP, HAIR, COLLAR = (0, 220, 0), (0, 0, 200), (0, 200, 220)
LUMA = (0.299, 0.587, 0.114)  # ITU-R BT.601


@pytest.fixture
def sit(tmp_path):
    """Saves a photograph and its template. A fringe reaches so many eye distances above the eyes."""

    def save(name, number=0, turn=0, fringe=None, shade=1.0):
        traits = draw_traits(np.random.default_rng(number), 0, 2, "male") | {"fringe": 0, "hairline": 1.1}
        pixels, points = draw_face(traits, False, STUDIO, number, sitting=Sitting(turn=turn))
        image = Image.fromarray(
            np.where((pixels == 204).all(axis=2, keepdims=True), BACKDROP, pixels * shade).astype("u1")
        )
        ImageDraw.Draw(image).rectangle((0, points[59, 1] + 1, 300, 360), COLLAR)
        if fringe:
            ImageDraw.Draw(image).rectangle((80, 80, 220, 170 - 70 * fringe), HAIR)
        (path := tmp_path / "photos" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        image.save(path)
        np.savetxt(path.with_suffix(".tem"), points, "%.2f", header=str(len(points)), comments="")
        return path

    return save


@pytest.fixture
def prepare(tmp_path):
    def run(pattern="{group}/{face}", table=None, skip_bad=False, credit="", **changes):
        style = with_options(PRESETS["masked"], HALF | changes)
        notes = prepare_set(
            tmp_path / "photos", tmp_path / "set", style, table, [pattern], skip_bad=skip_bad, credit=credit
        )
        return FaceSet.load(tmp_path / "set"), "\n".join(notes)

    return run


def count(faces, face, colour, label="neutral"):
    """The pixels that lean from grey towards a colour, however faintly they show."""
    leaning, towards = (
        np.subtract(each, np.mean(each, axis=-1, keepdims=True))
        for each in (faces.image(face, label), colour)
    )
    length = np.linalg.norm(leaning, axis=2)
    return ((length > 5) & (leaning @ towards > 0.97 * length * np.linalg.norm(towards))).sum()


def test_each_mask_leaves_out_backdrop_and_collar(sit, prepare):
    sit("A/one", fringe=0.75)
    areas = {}
    for mask, room in {"oval": {}, "outline": {}, "head": {"eye_row": 139, "eye_distance": 49}}.items():
        faces, notes = prepare(mask=mask, **room)
        assert count(faces, "one", BACKDROP) == count(faces, "one", COLLAR) == 0
        assert "Too large" not in notes
        image = np.asarray(faces.image("one"))
        assert image.shape == (250, 200, 3) and (image[0] == 128).all()
        areas[mask] = (image != 128).any(axis=2).sum() / faces.image_format.eye_distance**2
    assert count(faces, "one", HAIR) > 1000
    assert 3 < areas["oval"] < areas["outline"] < areas["head"]
    assert count(prepare(mask=None)[0], "one", BACKDROP) > 1000


def test_a_fringe_is_cut_away_or_else_named(sit, prepare):
    sit("A/bare", 1), sit("A/short", 2, fringe=0.65), sit("A/long", 3, fringe=0.25)
    faces, notes = prepare()
    tops = {
        face: np.flatnonzero((faces.pixels([face])[0] != 128).any(axis=1))[0] for face in ("bare", "short")
    }
    assert count(faces, "short", HAIR) == 0 < count(faces, "long", HAIR)
    assert 88 - tops["bare"] > 0.75 * 70 > 88 - tops["short"]
    assert "think of leaving out: A/long.png." in notes


def test_a_busy_backdrop_is_refused_for_the_whole_head_only(sit, prepare):
    pixels = np.array(Image.open(path := sit("A/one")))
    behind = (pixels == BACKDROP).all(axis=2)
    pixels[behind] = (
        np.random.default_rng(0).integers(256, size=(45, 38, 3)).repeat(8, 0).repeat(8, 1)[:, :300][behind]
    )
    Image.fromarray(pixels).save(path)
    with pytest.raises(FacespaceError, match=r"A/one\.png has no plain backdrop"):
        prepare(mask="head", eye_row=139, eye_distance=49)
    prepare()


def test_eyes_alone_give_an_oval_but_no_outline(sit, prepare):
    sit("A/one").with_suffix(".tem").write_text("2\n114.5 170\n184.5 170\n")
    with pytest.raises(FacespaceError, match=r"has no outline.*--mask oval"):
        prepare()
    faces, _ = prepare(mask="oval", colour=False)
    assert faces.image("one").mode == "L" and faces.landmarks("one") is None


def test_a_template_of_a_known_size_in_another_order_gives_no_outline(sit, prepare):
    points = np.loadtxt(template := sit("A/one").with_suffix(".tem"), skiprows=1)
    np.random.default_rng(0).shuffle(points[2:])
    np.savetxt(template, points, header=str(len(points)), comments="")
    with pytest.raises(FacespaceError, match="has no outline"):
        prepare()


def test_the_soft_edge_lies_inside_the_outline_and_has_its_width():
    half_plane = np.broadcast_to(np.arange(400) >= 100, (500, 400))
    row = softened(half_plane, with_options(PRESETS["masked"], {"soft_edge": 12}))[250, :200]
    assert not row[:103].any() and (np.diff(row.astype(int)) >= 0).all() and row[-1] == 255
    assert ((row > 0) & (row < 255)).sum() == pytest.approx(12, abs=2)


def test_equating_is_on_face_pixels_and_keeps_the_hue(sit, prepare):
    for number, (name, shade) in enumerate({"A/a1": 1, "A/a2": 0.9, "B/b1": 0.5, "B/b2": 0.4}.items()):
        sit(name, number, shade=shade)
    people = ["a1", "a2", "b1", "b2"]
    before = [*map(prepare()[0].image, people)]
    faces, _ = prepare(**EQUATED, averages="by_group")
    for face, image in zip(people, before, strict=True):
        old, new = (np.asarray(each)[faces.face_pixels(face)] for each in (image, faces.image(face)))
        assert (new @ LUMA).mean() == pytest.approx(128, abs=0.5)
        hues = [360 * colorsys.rgb_to_hsv(*each.mean(axis=0))[0] for each in (old, new)]
        assert hues[1] == pytest.approx(hues[0], abs=1)
    contrast = measure_images(faces).query("~average").groupby("group")["contrast"].mean()
    assert contrast["A"] == pytest.approx(contrast["B"], rel=0.05)
    red, _, blue = np.asarray(faces.image("A-average"))[faces.face_pixels("A-average")].mean(axis=0)
    assert red > blue + 30 and count(faces, "A-average", BACKDROP) == 0
    assert "Over the face's pixels" in method_sentences(faces)[-1]


@given(st.tuples(*[st.integers(0, 255)] * 3), st.floats(0.3, 3))
def test_a_tone_curve_sets_any_colours_grey_level_and_keeps_its_hue(colour, gamma):
    curve = np.rint(255 * np.linspace(0, 1, 256) ** gamma)
    new = retone(np.uint8([[colour]]), curve)[0, 0].astype(float)
    assert new @ LUMA == pytest.approx(
        curve[Image.new("RGB", (1, 1), colour).convert("L").getpixel((0, 0))],
        abs=1 + (new @ LUMA) / max(np.dot(colour, LUMA), 1),
    )
    # Hue is the order of the three values, and where the middle one lies between the others.
    if np.ptp(new) > 20:
        assert (new - new.min()) / np.ptp(new) == pytest.approx(
            np.subtract(colour, min(colour)) / np.ptp(colour), abs=0.06
        )


def test_a_turned_head_has_the_size_of_its_front_view(sit, prepare):
    for name, number, turn in (
        ("one_front", 1, 0),
        ("one_left", 1, -30),
        ("one_profile", 1, 65),
        ("two_front", 2, 0),
        ("two_right", 2, 30),
    ):
        sit(f"A/{name}", number, turn)
    faces, notes = prepare("{group}/{face}_{view}", skip_bad=True)
    assert "Left out: A/one_profile.png shows a head that is turned by over 50 degrees" in notes
    for face, label in ("one", "left"), ("two", "right"):
        front, turned = (np.argwhere(faces.face_pixels(face, each)) for each in ("neutral", label))
        assert turned[:, 0].max() == pytest.approx(front[:, 0].max(), abs=2)  # the chin
        assert (turned[:, 1].min() + turned[:, 1].max()) / 2 == pytest.approx(99.5, abs=2)
    assert "far eye of: A/one_left.png, A/two_right.png." in notes


def test_the_method_text_says_only_what_was_done(sit, prepare):
    sit("A/one")
    assert " ".join(method_sentences(prepare(credit="our own studio (2020).")[0])) == (
        "The stimuli were photographs of 200 x 250 pixels, shown in colour. They came from our own studio "
        "(2020). They were aligned on the pupils, which were 70 pixels apart in a front view. The pupils "
        "were located by templates."
        " Each was cut to the outline of the face, without hair, ears, neck or backdrop, and "
        "faded over 3 pixels into grey level 128. Luminance and contrast were not equated."
    )
    text = " ".join(method_sentences(prepare(colour=False, mask="oval", mean=100)[0]))
    assert "256 grey levels" in text and "an oval" in text and "mean grey level of 100" in text
    assert not any(word in text for word in ("colour", "hues", "came from", "contrast"))


def test_the_whole_head_gets_room_and_wrong_settings_are_explained(tmp_path):
    (file := tmp_path / "mine.yaml").write_text("preset: masked\nmask: head\n")
    assert read_format(str(file)).eye_distance < PRESETS["masked"].eye_distance
    file.write_text("preset: masked\ngrey_levels: 16\n")
    with pytest.raises(FacespaceError, match="grey_levels is for grey images"):
        read_format(str(file))
    with pytest.raises(FacespaceError, match="mask and oval_area each cut"):
        with_options(PRESETS["2004"], {"mask": "outline"})
