"""Averaging faces. Drawing and preparing them are timed as commands."""

from functools import partial
from importlib.util import find_spec

import numpy as np
from harness import Result, peak_megabytes, timed

from facespace.protocols.image_formats import PRESETS
from facespace.stimuli.processing.average import average_face, frame_points
from facespace.stimuli.synthetic.head import draw_face
from facespace.stimuli.synthetic.parameters import draw_traits

LATE = PRESETS["2004"]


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


def measure(rng):
    yield from (average(rng, count) for count in (21, 210))
