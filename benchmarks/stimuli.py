"""Drawing, aligning, equating and averaging faces."""

import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from harness import Result, peak_megabytes, timed
from PIL import Image

from facespace.protocols.image_formats import EQUATED, PRESETS, ImageFormat
from facespace.stimuli.photographs.prepare import prepare_set
from facespace.stimuli.processing.average import average_face, frame_points
from facespace.stimuli.synthetic.generate import generate_sets
from facespace.stimuli.synthetic.head import draw_face
from facespace.stimuli.synthetic.parameters import draw_traits

LATE = PRESETS["2004"]
STUDIO = ImageFormat(width=1350, height=1350, eye_row=620, eye_distance=210, colour=True)


def drawn(rng, count, style):
    return [draw_face(draw_traits(rng, 0, 2, "male"), False, style, number) for number in range(count)]


def scikit_average(images, landmarks):
    from skimage.transform import PiecewiseAffineTransform, warp

    shapes = np.stack([np.vstack([points, frame_points(*images[0].shape)]) for points in landmarks])
    warps = (PiecewiseAffineTransform.from_estimate(shapes.mean(axis=0), shape) for shape in shapes)
    warped = (
        warp(image, to, order=1, mode="edge", preserve_range=True)
        for image, to in zip(images, warps, strict=True)
    )
    return sum(warped) / len(images)


def average(rng, count):
    images, landmarks = zip(*drawn(rng, count, LATE), strict=True)
    work = partial(average_face, images, np.stack(landmarks))
    seconds, ours = timed(work)
    result = Result(
        "Morphed average", f"{count} faces, {len(landmarks[0])} landmarks", seconds, peak_megabytes(work)
    )
    if find_spec("skimage"):
        scikit_average(images[:1], landmarks[:1])  # so that its imports are not timed
        result.peer_seconds, theirs = timed(partial(scikit_average, images, landmarks), repeats=1)
        gap = np.abs(ours - theirs).max()
        result.peer, result.fit = "scikit-image", f"at most {gap:.3f} grey levels from the peer"
        result.target, result.met = (
            "20 x, within 1 grey level",
            bool(result.peer_seconds >= 20 * seconds and gap <= 1),
        )
    return result


def photograph(rng, count, folder):
    for number, (pixels, points) in enumerate(drawn(rng, count, STUDIO)):
        file = folder / "photos" / "AB"[number % 2] / f"{number}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(file, quality=90)
        np.savetxt(file.with_suffix(".tem"), points, header=str(len(points)), comments="")


def prepare(rng, count, folder):
    photograph(rng, count, folder)
    work = partial(prepare_set, folder / "photos", folder / "set", LATE, patterns=["{group}/{face}"])
    size = f"{count} photographs of 1350 x 1350, with templates"
    return Result("Preparing a 2004 set", size, timed(work, repeats=1)[0], peak_megabytes(work))


def prepare_masked(rng, count, folder):
    photograph(rng, count, folder)
    equated = PRESETS["masked"].model_copy(update=EQUATED)
    work = partial(prepare_set, folder / "photos", folder / "set", equated, patterns=["{group}/{face}"])
    start = time.perf_counter()
    processor, size = timed(work, repeats=1)[0], f"{count} photographs of 1350 x 1350, with templates"
    seconds = time.perf_counter() - start  # the wait, since the work is shared among the cores
    result = Result(
        "Preparing a masked set, equated", size, seconds, peak_megabytes(work), f"{processor:.3g} s of CPU"
    )
    result.target, result.met = "under 10 s", seconds < 10
    return result


def generate(per_group, folder):
    work = partial(generate_sets, folder, ["A", "B"], 1, per_group)
    return Result(
        "Generating both sets", f"{per_group} faces a group", timed(work, repeats=1)[0], peak_megabytes(work)
    )


def measure(rng):
    with tempfile.TemporaryDirectory() as folder:
        yield prepare_masked(rng, 100, Path(folder))
    for times in (1, 10):
        yield average(rng, 21 * times)
        with tempfile.TemporaryDirectory() as folder:
            yield prepare(rng, 42 * times, Path(folder))
            yield generate(160 * times, Path(folder))
