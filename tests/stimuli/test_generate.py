import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facespace.protocols.image_formats import PRESETS
from facespace.protocols.study import Study
from facespace.stimuli.faceset import FaceSet
from facespace.stimuli.processing.align import in_view
from facespace.stimuli.processing.image_statistics import measure_images
from facespace.stimuli.synthetic.generate import SETS, generate_set, generate_sets
from facespace.stimuli.synthetic.head import draw_face
from facespace.stimuli.synthetic.marks import KINDS, Mark
from facespace.stimuli.synthetic.parameters import TRAITS, draw_traits
from facespace.stimuli.synthetic.study_sets import draw_masked_set, draw_papers_sets


@pytest.fixture(scope="module")
def sets(full_study):
    return [FaceSet.load(full_study.stimuli / name) for name in SETS]


def test_the_1994_set(sets):
    faces = sets[0]
    assert faces.generated
    assert faces.faces.groupby(["group", "sex"]).size().tolist() == [80] * 4
    pixels = faces.pixels(faces.faces.index)
    assert pixels.shape == (320, 225, 151)
    assert not (pixels % 17).any()
    assert faces.problems() == []


def test_the_2004_set(sets):
    faces, oval = sets[1], in_view(PRESETS["2004"])
    assert faces.manifest.groupby(["group", "expression", "average"]).size().tolist() == [21, 1] * 4
    assert set(faces.faces["sex"]) == {"male"}
    for expression in ("neutral", "smiling"):
        pixels = faces.pixels(faces.faces.index, expression)
        assert pixels[:, oval].mean(axis=1) == pytest.approx(128, abs=0.5)
        assert (pixels[:, ~oval] == 128).all()
    images = measure_images(faces)
    contrast = images.groupby("group")["contrast"].mean()
    assert images["clipped"].max() < 0.5
    assert contrast.max() / contrast.min() < 1.1


def test_a_smile_is_nearest_to_its_own_neutral_face(sets):
    people = sets[1].faces.query("~average").index
    neutral, smiling = (
        sets[1].pixels(people, shown)[:, ::2, ::2].reshape(42, -1) for shown in ("neutral", "smiling")
    )
    assert (np.corrcoef(smiling, neutral)[:42, 42:].argmax(axis=1) == np.arange(42)).all()
    assert (neutral != smiling).any(axis=1).all()


def test_the_seed_alone_fixes_each_face(full_study, sets, two_men, tmp_path):
    def hashes(faces):
        return {digest for (face, _), digest in faces.hashes.items() if "average" not in face}

    drawn = {}
    for spare in 0, 1:
        generate_sets(tmp_path / str(spare), ["A", "b/é"], full_study.settings.seed, per_group=2, spare=spare)
        drawn[spare] = [FaceSet.load(tmp_path / str(spare) / name) for name in SETS]
    assert all(hashes(few) < hashes(many) for few, many in zip(drawn[1], sets, strict=True))
    assert drawn[0][1].hashes.items() < drawn[1][1].hashes.items()  # a spare face is in no average
    assert [len(faces.faces) for faces in drawn[1]] == [4, 8]


@pytest.mark.parametrize("groups", [2, 3])
def test_groups_differ_in_mean_shape_alone(groups):
    rng, spread = np.random.default_rng(0), np.array([sd for _, sd, *_ in TRAITS.values()])
    z = np.array(
        [[list(draw_traits(rng, g, groups, "male").values()) for _ in range(1000)] for g in range(groups)]
    )
    z /= spread
    apart = z.mean(axis=1) - np.roll(z.mean(axis=1), 1, axis=0)
    assert np.linalg.norm(apart, axis=1).min() > 3
    assert np.abs(apart[:, [list(TRAITS).index(name) for name in ("skin", "hair_tone")]]).max() < 0.2
    assert z.std(axis=1) == pytest.approx(1, abs=0.1)


def test_the_first_landmarks_are_the_pupils():
    traits = draw_traits(np.random.default_rng(0), 0, 2, "female")
    grey, points = draw_face(traits, False, PRESETS["2004"], 0)
    for x, y in np.rint(points[:2]).astype(int):
        assert grey[y + 1, x] < 40 < 130 < grey[y, x + 10]


def test_a_quarter_of_faces_have_a_feature_and_all_have_landmarks(sets):
    marked = (sets[0].manifest["feature"] != "").groupby(sets[0].manifest["group"]).mean()
    assert marked.tolist() == pytest.approx([0.25, 0.25], abs=0.1)  # three standard errors
    assert sets[0].landmarks("A001")[:2].tolist() == [[48, 104], [102, 104]]
    assert sets[1].landmarks("A-male-average", "smiling").shape == sets[0].landmarks("A001").shape


@pytest.mark.parametrize("kind", KINDS)
def test_a_feature_is_small_and_strong(kind):
    for number, rng in enumerate(np.random.default_rng(0).spawn(3)):
        traits, mark = draw_traits(rng, 0, 2, ("male", "female")[number % 2]), Mark(kind, 1, *rng.random(3))
        plain, marked = (
            draw_face(traits, False, PRESETS["1994"], 0, each)[0].astype(int) for each in (None, mark)
        )
        assert (abs(marked - plain) > 50).sum() >= 25 and (marked != plain).mean() < 0.025


def test_an_earlier_studys_faces_are_drawn_again_as_they_were(two_men, tmp_path):
    study = Study.open(
        shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1-study", tmp_path / "study")
    )
    pixels = np.array(Image.open(file := study.stimuli / "faces-2004/A-m01_neutral.png"))
    pixels[200, 150] += 1  # as another computer's arithmetic does
    Image.fromarray(pixels).save(file)
    early, late = (FaceSet.load(study.stimuli / name) for name in SETS)
    hashes, pixels = late.hashes, early.pixels(early.faces.index)
    shutil.rmtree(early.folder)
    draw_papers_sets(study, study.settings.seed, per_group=8, spare=0, keep_old=False)
    now_early, now_late = (FaceSet.load(study.stimuli / name) for name in SETS)
    assert (now_early.pixels(early.faces.index) != pixels).mean() < 1e-4
    assert all(now_late.hashes[key] == digest for key, digest in hashes.items() if "average" not in key[0])


def test_a_masked_set_has_each_person_under_each_label_and_can_be_added_to(tmp_path):
    (tmp_path / "study.yaml").write_text("title: T\nseed: 1\nface_groups: [A, B]\nobserver_groups: {A: A}\n")
    generate_set(folder := tmp_path / "stimuli/masked", ["A", "B"], 1, per_cell=1, labels=["neutral", "Day2"])
    before = FaceSet.load(folder).hashes
    shutil.copytree(folder, tmp_path / "stimuli/copy", ignore=shutil.ignore_patterns("*.png"))
    draw_masked_set(Study.open(tmp_path), "copy", 1, 4, ["left"], grey=False, keep_old=False)
    faces = FaceSet.load(tmp_path / "stimuli/copy")
    assert before.items() < faces.hashes.items() and faces.colour and faces.problems() == []
    assert faces.manifest.groupby(["group", "sex", "expression"]).size().tolist() == [2] * 12
    people = faces.faces.index
    neutral, later = (faces.pixels(people, label).astype(int) for label in ("neutral", "day2"))
    assert abs(neutral - later).mean(axis=(1, 2)).min() > 1
    nose = [faces.landmarks("A-001", label)[20, 0] for label in ("left", "neutral")]
    assert nose[0] < nose[1] - 10
