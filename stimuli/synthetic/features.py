"""A generated face's eyes, brows and mouth. Each is painted on the skin and gives its landmarks."""

import numpy as np

from .canvas import Canvas, arch, bell
from .parameters import Traits, hue

ALONG = np.linspace(-1, 1, 7)


def _outline(x: np.ndarray, *curves: np.ndarray) -> np.ndarray:
    return np.array([np.concatenate([x] * len(curves)), np.concatenate(curves)]).T


def eye(canvas: Canvas, face: Traits, side: int, smile: float) -> np.ndarray:
    width, height = face["eye_width"], face["eye_open"]

    def lids(along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        corners = 0.016 - face["eye_tilt"] * width * along
        upper = corners - height * (1 - 0.1 * smile) * arch(along) ** 0.85 * (1 - 0.18 * along)
        return upper, corners + height * (0.68 - 0.3 * smile) * arch(along) * (1 + 0.25 * along)

    part = canvas.around(side * 0.5, 0, 0.36, 0.26)
    along, y = side * part.x / width, part.y
    upper, lower = lids(along)
    reach = arch(along / 1.3)
    part.darken(0.33 * reach * bell(y - upper + face["lid"], 0.016))
    part.darken(reach * (0.06 + 0.06 * face["lines"] + 0.1 * smile) * bell(y - lower - 0.075, 0.025))
    radius = np.hypot(part.x, y)
    ball = 0.84 * (1 - 0.42 * along**2).clip(0.5)
    iris = face["iris"] * (1 + 3 * y) * (1 - 0.55 * bell(radius - 0.095, 0.02))
    ball = ball + part.inside(0.095 - radius) * (iris - ball)
    ball *= (1 - 0.85 * part.inside(0.036 - radius)) * (1 - 0.5 * bell(y - upper, 0.045))
    ball += 0.7 * bell(np.hypot(part.x + 0.022, y + 0.022), 0.016)
    opening = part.inside(np.minimum(y - upper, lower - y)) * part.inside(width * (1 - abs(along)))
    part.paint(opening, ball, (0.04, -0.04))
    part.dye(opening * (radius > 0.04) * (radius < 0.095), hue(face, "iris"))
    lashes = arch((along - 0.1) / 1.15) ** 0.5
    part.darken(0.82 * lashes * bell(y - upper + 0.004, 0.2 * height))
    part.darken(0.3 * lashes * bell(y - lower - 0.004, 0.013))
    return _outline(side * (0.5 + width * ALONG), *lids(ALONG))


def brow(canvas: Canvas, face: Traits, side: int, grain: np.ndarray) -> np.ndarray:
    half, thickness = (0.88 - face["brow_gap"]) / 2, face["brow_thickness"]
    x, y = side * (face["brow_gap"] + half), -face["brow_height"]

    def spine(along: np.ndarray) -> np.ndarray:
        return face["brow_slope"] * half * along + face["brow_arch"] * (along**2 + 0.6 * along**3 - 0.7)

    part = canvas.around(x, y, half + 0.08, 0.25)
    along = side * part.x / half
    off = part.y - spine(along)
    depth = thickness * arch(along / 1.12) ** 0.4 * (1 - 0.3 * along) - abs(off)
    hairs = grain.take(((along + 4 * off) * 22).astype(int), mode="wrap")
    cover = part.inside(depth, 0.04) * arch(along / 1.15) ** 0.5 * (0.85 + 0.1 * hairs).clip(0, 1)
    part.paint(cover, 0.05 + 0.55 * face["hair_tone"], hue(face, "hair"))
    return _outline(x + side * half * ALONG, y + spine(ALONG) - thickness, y + spine(ALONG) + thickness)


def mouth_row(face: Traits) -> float:
    return face["nose_length"] + face["mouth_drop"] * (face["chin"] - face["nose_length"])


def mouth(canvas: Canvas, face: Traits, smile: float) -> np.ndarray:
    width, row = face["mouth_width"] * (1 + 0.22 * smile), mouth_row(face)

    def edges(along: np.ndarray) -> tuple[np.ndarray, ...]:
        """The top of the upper lip, the two edges of the opening, and the foot of the lower lip."""
        full = arch(along)
        seam = face["mouth_skew"] * along * width - (face["mouth_curve"] + 0.065 * smile) * along**2
        seam = seam - 0.045 * smile + 0.014 * (1 - smile) * (bell(along, 0.2) - bell(abs(along) - 0.35, 0.25))
        gape = seam + 0.15 * smile * full**0.8
        top = seam - face["upper_lip"] * (1 - 0.35 * smile) * (full - 0.22 * bell(along, 0.15))
        return top, seam, gape, gape + face["lower_lip"] * (1 - 0.22 * smile) * full**0.8

    part = canvas.around(0, row, width + 0.15, 0.5)
    along, y = part.x / width, part.y
    top, seam, gape, foot = edges(along)
    ends = part.inside(width * (1 - abs(along)), 0.03)
    part.darken(0.2 * arch(along / 0.8) * bell(y - foot - 0.035, 0.055))
    part.darken(-0.07 * arch(along) * bell(y - top + 0.015, 0.02))
    lips = part.inside(np.minimum(y - top, foot - y), 0.02) * ends
    shine = 0.3 * bell(along + 0.1, 0.5) * bell(y - 0.58 * gape - 0.42 * foot, 0.035)
    part.darken(lips * (1 - face["lip_tone"] * (0.84 + 0.16 * part.inside(y - seam) + shine)))
    part.dye(lips, hue(face, "lips"))
    if smile:
        gaps = bell(np.sin(np.pi * 3.6 * np.arcsin(along.clip(-1, 1) * 0.95)), 0.28)
        teeth = 0.88 * arch(along / 0.93) ** 0.6 * (1 - 0.2 * gaps) * part.inside(seam + 0.115 - y, 0.01)
        part.paint(part.inside(np.minimum(y - seam, gape - y)) * ends, np.maximum(teeth, 0.1), (0.06, -0.1))
    part.darken((0.62 - 0.3 * smile) * ends * bell(y - seam, 0.015))
    part.darken(0.25 * bell(abs(along) - 1, 0.12) * bell(y - seam, 0.04))
    return _outline(width * ALONG, *(row + edge for edge in edges(ALONG)))
