"""A generated face: a lit relief of the head, with features and hair painted on."""

import numpy as np

from ...protocols.image_formats import ImageFormat
from .canvas import Blob, Canvas, arch, bell, mirrored
from .features import brow, eye, mouth, mouth_row
from .marks import Mark
from .parameters import Traits, hue
from .sitting import PLAIN, Light, Sitting, turned

BACKDROP = 0.8


def draw_face(
    face: Traits,
    smiling: bool,
    image_format: ImageFormat,
    texture: int,
    mark: Mark | None = None,
    sitting: Sitting = PLAIN,
) -> tuple[np.ndarray, np.ndarray]:
    """Pixels and landmarks, already aligned. `texture` seeds the person's hairs, skin and faint moles."""
    rng = np.random.default_rng(texture)
    canvas, smile = Canvas.blank(image_format, BACKDROP), face["smile"] * smiling
    grain = rng.standard_normal(512, np.float32)
    hair = None if image_format.mask in ("outline", "oval") else _back_hair(canvas, face, grain)
    depth = _head_depth(canvas.x, canvas.y, face, smile)
    points = [np.array([[-0.5, 0], [0.5, 0]]), _neck(canvas, face, smile)]
    points += [_ear(canvas, face, side) for side in (-1, 1)]
    canvas.paint(
        canvas.inside(depth), _skin(canvas, face, depth, smile, sitting.light, rng), hue(face, "skin")
    )
    points += [_nose(canvas, face, smile), mouth(canvas, face, smile), _outline(face, smile)]
    for side in (-1, 1):
        points += [eye(canvas, face, side, smile), brow(canvas, face, side, grain)]
    if hair:
        _front_hair(canvas, face, *hair)
    if mark:
        mark.paint(canvas, face)
    landmarks = np.vstack([*points, _hair_points(face)])
    if sitting.turn:
        canvas, landmarks = turned(canvas, landmarks, face, sitting.turn)
    return canvas.pixels(), landmarks * image_format.eye_distance + image_format.eye_midpoint


def _half(face: Traits, smile: float, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The head's outline is |x / width| ^ power + fall = 1. This gives power and fall for each row."""
    down = (y / (face["chin"] + 0.04 * smile)).clip(0)
    fall = down ** (face["jaw"] + 0.2 * smile) + (-y / face["crown"]).clip(0) ** 2.6
    return 2 + (face["chin_shape"] - 2.15) * down, fall


def _head_depth(x: np.ndarray, y: np.ndarray, face: Traits, smile: float) -> np.ndarray:
    """Near the outline, about the distance inside it."""
    power, fall = _half(face, smile, y)
    return 0.5 * (1 - fall - (abs(x) / face["width"] + 1e-3) ** power)


def _outline(face: Traits, smile: float) -> np.ndarray:
    y = (face["chin"] + 0.04 * smile) * np.array([-0.2, 0, 0.2, 0.4, 0.55, 0.7, 0.82, 0.92, 0.98, 1])
    power, fall = _half(face, smile, y)
    x = face["width"] * (1 - fall).clip(0) ** (1 / power)
    return np.hstack([[x, y], [-x, y]]).T


def _relief(face: Traits, smile: float) -> list[Blob]:
    nose, bend, row = face["nose_length"], face["nose_bend"], mouth_row(face)
    bridge, tip = face["nose_bridge"], face["nose_tip"]
    return [
        (0, -0.3, 0.75, 0.16, 0.035 * face["socket"]),
        (0, nose * 0.2, 0.1, nose * 0.4, 0.06 * bridge),
        (bend, nose * 0.58, 0.125, nose * 0.3, 0.075 + 0.04 * bridge),
        (bend, nose - 0.12, tip * 1.15, tip, 0.125),
        (0, row - 0.05, 0.45, 0.28, 0.07),
        (0, row - 0.19, 0.04, 0.09, -0.01),
        (0, face["chin"] - 0.24, 0.3, 0.19, 0.075),
        *mirrored(
            (0.43, -0.03, 0.29, 0.19, -0.085 * face["socket"] - 0.02),
            (0.5, 0, 0.19, 0.12, 0.055),
            (0.62, 0.48 - 0.05 * smile, 0.32, 0.28, 0.045 * face["cheek"] + 0.055 * smile),
            (0.76, row - 0.1, 0.22, 0.3, -0.045 * (1.5 - face["cheek"])),
            (face["nose_width"] * (1 + 0.1 * smile) - 0.08, nose - 0.085, 0.075, 0.085, 0.065),
        ),
    ]


def _skin(
    canvas: Canvas, face: Traits, depth: np.ndarray, smile: float, light: Light, rng: np.random.Generator
) -> np.ndarray:
    height = 0.95 * np.sqrt((depth + 0.04).clip(0)) + canvas.blobs(_relief(face, smile))
    down, across = np.gradient(height, canvas.pixel)
    lit = (light[2] - light[0] * across - light[1] * down) / np.sqrt(1 + across**2 + down**2)
    row, nose = mouth_row(face), face["nose_length"]
    moles = rng.uniform((-0.9, -0.7, 0.015, -0.8), (0.9, 1.5, 0.028, 0.45), (4, 4))
    mottle = rng.uniform((-1, -1, 0.05, -0.03), (1, 1.8, 0.2, 0.03), (60, 4))
    stubble = max(face["stubble"], 0)
    shadows = canvas.blobs(
        [
            *((x, y, size, size, max(strength, 0)) for x, y, size, strength in moles),
            *((x, y, size, size, strength) for x, y, size, strength in mottle),
            (0.02, nose + 0.04, 0.2, 0.06, 0.16),
            (0, row - 0.17, 0.38, 0.09, 1.2 * stubble),
            (0, face["chin"] - 0.1, 0.55, 0.33, 1.3 * stubble),
            *mirrored(
                (0.27, -0.03, 0.13, 0.16, 0.14 * face["socket"]),
                (0.55, -0.02, 0.3, 0.17, 0.09 * face["socket"]),
                (0.75, row + 0.1, 0.27, 0.45, stubble),
            ),
        ]
    )
    lit = lit.clip(0)
    shadows += (0.035 + 0.25 * shadows) * (rng.random(shadows.shape, np.float32) - 0.5)  # pores and stubble
    return (face["skin"] * (0.36 + 0.72 * lit) + 0.07 * bell(1 - lit, 0.03)) * (1 - shadows)


def _nose(canvas: Canvas, face: Traits, smile: float) -> np.ndarray:
    """Nostrils, and the creases around them and down to the mouth."""
    width, row = face["nose_width"] * (1 + 0.1 * smile), face["nose_length"]
    part = canvas.around(face["nose_bend"], row, 0.85, 0.75)
    x, y = abs(part.x), part.y
    part.darken(0.68 * bell(x - 0.5 * width, 0.058) * bell(y + 0.2 * (x - 0.5 * width) + 0.012, 0.026))
    wing = np.hypot(x - width + 0.1, (y + 0.085) * 0.95)
    part.darken(0.27 * bell(wing - 0.1, 0.02) * part.inside(x - width + 0.075 + 0.35 * y, 0.1))
    drop = mouth_row(face) - row + 0.2
    along = ((y + 0.13) / drop).clip(0, 1.6)
    corner = face["mouth_width"] * (1 + 0.22 * smile) + 0.1
    off = x - width - (corner - width) * along * (2 - along)
    strength = 0.07 * max(face["lines"], 0) + 0.15 * smile
    part.darken(strength * arch((along - 0.62) / 0.62) * bell(off, 0.03 + 0.05 * part.inside(off)))
    around = [
        (side * a, b) for side in (-1, 1) for a, b in ((width, -0.08), (width / 2, 0), (0.13, -row / 2))
    ]
    return np.array([*around, (0, -0.12), (0, 0.03)]) + np.array([face["nose_bend"], row])


def _ear(canvas: Canvas, face: Traits, side: int) -> np.ndarray:
    out, length = face["ear_out"], face["ear_length"]
    part = canvas.around(side * (face["width"] - 0.03), 0.3, 0.35, length + 0.05)
    radius = np.hypot((side * part.x + 0.2 * part.y) / (out + 0.02), part.y / length)
    folds = 0.8 - 0.25 * bell(radius - 0.66, 0.13) * part.inside(0.2 - part.y, 0.2) - 0.35 * bell(radius, 0.4)
    under_hair = min(max(face["hair_length"] - 0.5, 0) * 2, 1)
    part.paint(part.inside((1 - radius) * out) * (1 - under_hair), face["skin"] * folds, hue(face, "skin"))
    x = face["width"] + np.array([0.06, out, out - 0.04, -0.08])
    return np.column_stack([side * x, 0.3 + length * np.array([-1, -0.5, 0.2, 1])])


def _neck(canvas: Canvas, face: Traits, smile: float) -> np.ndarray:
    part, width = canvas.around(0, 2, 1.3, 1), face["width"] * (0.42 + 0.11 * face["jaw"])
    half = width + 0.6 * (part.y + 0.3).clip(0) ** 2
    below_jaw = _head_depth(part.x, part.y + 2, face, smile)
    tone = face["skin"] * (0.56 + 0.3 * arch(part.x / half + 0.15)) * (1 - 0.36 * bell(below_jaw, 0.25))
    part.paint(part.inside(half - abs(part.x)), tone, hue(face, "skin"))
    return np.array([(side * x, y) for side in (-1, 1) for x, y in ((width, 1.7), (width + 0.1, 2.1))])


def _back_hair(canvas: Canvas, face: Traits, grain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Paint the mass of hair behind the head. Gives the hair's tone everywhere, and where that mass lies."""
    x, y = canvas.x, canvas.y
    from_x, from_y = x - face["parting"], y + face["crown"] - 0.1
    reach = np.sqrt(from_x**2 + from_y**2)
    # Strands leave the parting and bend down around the head.
    flow = np.arctan2(abs(from_x), from_y + 0.45 * from_x**2 + 0.25) + 0.3 * abs(from_x) + 2 * (from_x > 0)
    flow += 0.016 * face["hair_wave"] * np.sin(9 * reach + 5 * flow)
    strands = np.interp(np.arange(4096) / 8, np.arange(512), grain)
    strands = (0.6 * strands + 0.7 * np.interp(np.arange(4096) / 36, np.arange(512), grain)).astype(
        np.float32
    )
    strand = strands.take((flow * 480).astype(np.int32), mode="wrap")
    volume = face["hair_volume"]
    radius = np.sqrt(
        (x / (face["width"] + 0.8 * volume)) ** 2
        + ((-y - 0.2) / (face["crown"] - 0.2 + volume)).clip(0) ** 2.3
    )
    sheen = 0.85 + 0.55 * bell(radius - 0.8, 0.13) * bell(y + 1.2, 0.8) - 0.1 * x
    tone = (face["hair_tone"] + 0.03) * sheen * (1 + 0.17 * strand)
    length = max(face["hair_length"], 0.2) + 1.6 * max(face["hair_length"] - 0.5, 0)
    taper = 0.8 * volume * (1 - (length + 0.2 - y) / 1.2).clip(0) ** 2.5 * (1 + 8 * (y - length).clip(0))
    cover = canvas.inside(1 - radius - taper + 0.008 * strand, 0.025)
    canvas.paint(cover, tone * (1 - 0.45 * canvas.inside(y - 0.3, 1) * bell(x, 1.1)), hue(face, "hair"))
    return tone, cover


def _hairline(face: Traits, x: np.ndarray) -> np.ndarray:
    swept = max(face["fringe"], 0) * 1.3 * (1 - bell(x - face["parting"], 0.5))
    dome = (1 - abs(x / (face["width"] - 0.07)) ** face["temples"]).clip(0) ** 0.5
    return 0.15 - (face["hairline"] + 0.15 - swept) * dome


def _front_hair(canvas: Canvas, face: Traits, hair: np.ndarray, cover: np.ndarray) -> None:
    wisps = hair / (face["hair_tone"] + 0.03) - 1
    into = np.maximum(
        _hairline(face, canvas.x) - canvas.y,
        np.minimum(abs(canvas.x) - (face["width"] - 0.07), max(face["hair_length"], 0.2) - canvas.y),
    )
    canvas.darken(0.22 * bell(into, 0.12) * cover * canvas.inside(-canvas.y, 0.4))
    canvas.paint(canvas.inside(into - 0.09 * wisps, 0.06) * cover, hair, hue(face, "hair"))


def _hair_points(face: Traits) -> np.ndarray:
    x, angle = (face["width"] - 0.07) * np.linspace(-0.85, 0.85, 7), np.linspace(0.2, np.pi - 0.2, 7)
    across, up = face["width"] + 0.8 * face["hair_volume"], face["crown"] - 0.2 + face["hair_volume"]
    return np.hstack([[x, _hairline(face, x)], [across * np.cos(angle), -0.2 - up * np.sin(angle)]]).T
