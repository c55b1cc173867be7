import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from facespace.common.errors import FacespaceError
from facespace.protocols.image_formats import PRESETS
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.photographs.catalogue import Photographs
from facespace.stimuli.photographs.landmarks import read_eyes
from facespace.stimuli.photographs.prepare import prepare_set

pytestmark = pytest.mark.usefixtures("no_finder")
EYES = "file,left_x,left_y,right_x,right_y\n"


@pytest.fixture
def prepare(tmp_path):
    def run(preset="1994", eyes=None, skip_bad=False, **changes):
        if eyes:
            (tmp_path / "eyes.csv").write_text(EYES + eyes)
        style, patterns = PRESETS[preset].model_copy(update=changes), ["{group}/{sex:1}{number:1}*"]
        notes = prepare_set(
            tmp_path / "photos",
            tmp_path / "set",
            style,
            None,
            patterns,
            eyes and tmp_path / "eyes.csv",
            (),
            skip_bad,
        )
        return FaceSet.load(tmp_path / "set"), "\n".join(notes)

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_averages_keep_the_sexes_apart_unless_asked(photograph, prepare, tmp_path):
    for number, name in enumerate(["A/m1", "A/m2", "A/f1", "A/f2", "B/m1"]):
        photograph(f"{name}.png", number)
    before = contents(tmp_path / "photos")
    faces, notes = prepare("2004")
    assert faces.faces.query("average")["sex"].to_dict() == {
        "A-female-average": "female",
        "A-male-average": "male",
    }
    assert "No neutral B-male-average" in notes
    assert "No smiling photograph of: A-f1, A-f2, A-m1, A-m2, B-m1." in notes
    assert prepare("2004", averages="by_group")[0].faces.query("average").index.tolist() == ["A-average"]
    assert contents(tmp_path / "photos") == before


def test_an_average_is_of_the_faces_that_a_task_takes(photograph, prepare, tmp_path):
    for number in (2, 3, 4):
        photograph(f"A/m{number}.png", number)
        photograph(f"A/m{number} smiling.png", number, smiling=True)
    photograph("A/m1.png", 1)
    among_others = prepare("2004", average_of=2)[0].hashes
    for file in tmp_path.glob("photos/A/m[14]*"):
        file.unlink()
    assert prepare("2004")[0].hashes.items() < among_others.items()


def test_the_border_does_not_bleed_into_an_average(photograph, prepare):
    for number, name in enumerate(["A/m1", "A/m2", "B/m1", "B/m2"]):
        photograph(f"{name}.png", number)
    light, dark = (prepare("2004", border=border)[0].pixels(["A-male-average"]) for border in (255, 0))
    assert (light == dark).sum() == pytest.approx(60_000, rel=0.005)
    assert set(light[light != dark]) == {255}


def test_every_fault_is_in_one_list_and_the_old_set_stays(photograph, prepare, tmp_path):
    photograph("A/m1.png", 1)
    prepare()
    before = contents(tmp_path / "set")
    photograph("A/m2.jpg", 2).write_bytes(b"not an image")
    Image.open(photograph("A/m3.png", 3)).resize((680, 840)).save(photograph("B/m4.jpg", 3))
    photograph("A/m5.png", 5, template=False)
    photograph("A/m6.png", 6).with_suffix(".tem").write_text("189\n1 2\n")
    photograph("A/m7.png", 7).with_suffix(".tem").write_text("2\n211 190\n127 190\n")
    photograph("A/m8.png", 8)
    photograph("A/m8 again.png", 9)
    with pytest.raises(FacespaceError) as raised:
        prepare("2004")
    for expected in (
        "A/m2.jpg is damaged",
        "A/m3.png, B/m4.jpg: each holds the same picture",
        "A/m5.png has no landmarks",
        "A/m6.png has a damaged template",
        "A/m7.png cannot be aligned: the eyes in its template are swapped",
        "A/m8 again.png, A/m8.png: each has the face and expression of another",
        "No smiling photograph",
    ):
        assert expected in str(raised.value)
    assert contents(tmp_path / "set") == before
    faces, notes = prepare(skip_bad=True)
    assert faces.faces.index.tolist() == ["A-m1"]
    assert "Left out: A/m2.jpg is damaged" in notes


def test_a_failure_while_writing_leaves_the_old_set(photograph, prepare, tmp_path, monkeypatch):
    photograph("A/m1.png", 1)
    prepare()
    before = contents(tmp_path)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("facespace.stimuli.photographs.prepare.write_table", full_disk)
    with pytest.raises(FacespaceError, match="No space left"):
        prepare("2004")
    assert contents(tmp_path) == before


def test_a_hand_correction_wins_over_a_template(photograph, prepare, tmp_path):
    photograph("A/m1.png", 1)
    photograph("A/m2.png", 2)
    photograph("A/m3.png", 3, template=False)
    plain = prepare(skip_bad=True)[0].pixels(["A-m1"])[0]
    # The template has the eyes on row 190. Ten pixels of the image are 10 x 84 / 54 of the photograph.
    faces, _ = prepare(eyes="m1,127.5,205.56,211.5,205.56\nm2,,,,\nA/m3.png,127,190,211,190\n")
    assert np.abs(faces.pixels(["A-m1"])[0, :-10].astype(int) - plain[10:]).mean() < 0.5
    assert pd.read_csv(tmp_path / "set" / "eyes-used.csv")["found_by"].tolist() == [
        "table",
        "template",
        "table",
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("m9,1,2,3,4", "row 2: file 'm9' is not among the photographs"),
        ("m1,1,2,,4", "needs all four"),
        ("m1,left,2,3,4", "is not a number"),
        ("m1,211,190,127,190", "swapped"),
        ("m1,127,190,911,190", "outside its 340 x 420"),
        ("m1,0.4,0.5,0.6,0.5", "pixels apart"),
        ("m1,190,127,190,211", "tilted"),
    ],
)
def test_wrong_eyes_are_explained(photograph, prepare, row, message):
    photograph("A/m1.png", 1)
    with pytest.raises(FacespaceError, match=message):
        prepare(eyes=row + "\n")


def test_sizes_can_be_left_unequal(photograph, prepare):
    for number in (1, 2, 3):
        photograph(f"A/m{number}.png", number)
    faces, _ = prepare(eyes="m3,119,190,224,190\n", equate_size=False)
    assert faces.manifest["eye_distance"].astype(float).tolist() == [54, 54, 54 * 105 / 84]


def test_photographs_inside_the_set_are_never_replaced(photograph, tmp_path):
    shutil.copytree(photograph("A/m1.png", 1).parent, tmp_path / "set" / "A")
    with pytest.raises(FacespaceError, match="overlap"):
        prepare_set(tmp_path / "set" / "A", tmp_path / "set", PRESETS["1994"], patterns=["{group}/{face}"])


def test_a_correction_in_a_short_last_row_is_not_passed_over(photograph, tmp_path):
    photos, eyes = Photographs(photograph("m1.png", 1).parent), tmp_path / "eyes.csv"
    eyes.write_text(typed := EYES.replace("\n", ",found_by\n") + "m1,127,190,211,190")
    with pytest.raises(FacespaceError, match="may be cut short"):
        read_eyes(eyes, photos)
    eyes.write_text(typed + "\n")
    assert read_eyes(eyes, photos)["m1.png"].tolist() == [[127, 190], [211, 190]]
