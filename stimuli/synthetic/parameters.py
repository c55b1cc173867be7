"""The numbers that make a generated face, and how they vary.

Lengths are in distances between the pupils, from their midpoint and downwards. Tones run from 0 to 1.
"""

import numpy as np

from .canvas import Hue

# name: mean, SD, and in SDs the shift of male faces (female faces go the other way) and of a group.
# Groups differ in proportions alone: not in skin, hair, eyelids, lips or breadth of nose.
TRAITS = {
    "width": (1.1, 0.042, 0.3, 0.8),
    "chin": (1.84, 0.06, 0.6, -1.1),
    "jaw": (2.45, 0.28, 0.8, 0.9),
    "chin_shape": (2.0, 0.2, 0.6, -0.6),
    "crown": (1.56, 0.045, 0.2, 0),
    "cheek": (1.0, 0.35, -0.4, -0.6),
    "ear_out": (0.15, 0.03, 0.3, -0.7),
    "ear_length": (0.42, 0.035, 0.3, 0),
    "eye_width": (0.225, 0.014, -0.2, 0),
    "eye_open": (0.094, 0.011, -0.5, 0),
    "eye_tilt": (0.03, 0.05, -0.3, 0),
    "lid": (0.045, 0.014, -0.4, 0),
    "socket": (1.1, 0.3, 0.4, 0),
    "iris": (0.27, 0.1, 0, 0),
    "brow_height": (0.27, 0.032, -0.7, 1.1),
    "brow_arch": (0.055, 0.022, -0.6, 0.9),
    "brow_slope": (0.0, 0.065, 0, 0),
    "brow_thickness": (0.043, 0.009, 1.0, 0),
    "brow_gap": (0.17, 0.03, -0.3, 0),
    "nose_length": (0.72, 0.042, 0.3, 0),
    "nose_width": (0.275, 0.028, 0.6, 0),
    "nose_tip": (0.11, 0.014, 0.3, 0),
    "nose_bridge": (1.0, 0.22, 0.3, 0),
    "nose_bend": (0.0, 0.012, 0, 0),
    "mouth_drop": (0.34, 0.018, 0.3, 0.6),  # a share of the way from nose to chin
    "mouth_width": (0.40, 0.035, 0.3, 0.9),
    "mouth_curve": (0.008, 0.015, -0.2, 0),
    "mouth_skew": (0.0, 0.018, 0, 0),
    "upper_lip": (0.098, 0.02, -0.5, 0),
    "lower_lip": (0.145, 0.025, -0.4, 0),
    "lip_tone": (0.76, 0.045, 0.6, 0),
    "smile": (1.0, 0.16, 0, 0),
    "lines": (0.5, 0.3, 0.3, 0),
    "stubble": (0.0, 0.09, 1.1, 0),
    "skin": (0.69, 0.04, -0.2, 0),
    "hair_tone": (0.24, 0.085, 0, 0),
    "hair_volume": (0.16, 0.04, -0.7, 0),
    "hair_length": (0.6, 0.25, -2.6, 0),
    "hair_wave": (0.0, 1.0, 0, 0),
    "hairline": (1.08, 0.1, 0.4, 0),
    "temples": (3.0, 0.45, 1.5, 0),
    "parting": (0.0, 0.32, 0, 0),
    "fringe": (0.07, 0.16, -0.5, 0),
}
# name: mean and SD, the same in every group and sex
COLOURING = {
    "skin_red": (0.2, 0.015),
    "skin_blue": (-0.23, 0.025),
    "hair_red": (0.25, 0.1),
    "iris_red": (0.12, 0.2),
}
LIMIT = 2.3  # SDs: beyond this a face looks deformed

Traits = dict[str, float]


def draw_traits(rng: np.random.Generator, group: int, groups: int, sex: str) -> Traits:
    """One person. The groups' means lie on a circle, and every group has the same spread."""
    mean, sd, by_sex, by_group = np.array(list(TRAITS.values())).T
    angle = 2 * np.pi * group / groups
    sideways = (-1) ** np.cumsum(by_group != 0)
    shift = by_group * (np.cos(angle) + sideways * np.sin(angle)) + by_sex * (1 if sex == "male" else -1)
    values = mean + sd * (shift + rng.standard_normal(len(mean)).clip(-LIMIT, LIMIT))
    return dict(zip(TRAITS, values.tolist(), strict=True))


def draw_colouring(rng: np.random.Generator) -> Traits:
    return {
        name: mean + sd * float(np.clip(rng.normal(), -LIMIT, LIMIT))
        for name, (mean, sd) in COLOURING.items()
    }


def hue(face: Traits, part: str) -> Hue:
    """Of the skin, lips, hair or iris. A face with no colouring of its own has the mean."""
    values = {name: face.get(name, mean) for name, (mean, _) in COLOURING.items()}
    if part in ("skin", "lips"):
        return values["skin_red"] + 0.14 * (part == "lips"), values["skin_blue"] + 0.08 * (part == "lips")
    return values[f"{part}_red"], -1.3 * values[f"{part}_red"]
