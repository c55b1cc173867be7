"""How one photograph of a generated person differs from another: the light, the pose and the day."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .canvas import Canvas, bell
from .parameters import TRAITS, Traits

Light = tuple[float, float, float]  # the way to the lamp: right, down, and towards the camera

TURN, WOBBLE = 25, 5  # degrees: of a head that is labelled as turned, and the SD of any pose
# What changes from day to day, with its SD as a share of the SD between people.
CHANGING = {"eye_open": 0.6, "brow_height": 0.4, "brow_arch": 0.4, "mouth_curve": 1.0, "mouth_width": 0.3}
CHANGING |= {"lip_tone": 0.6, "stubble": 0.5, "skin": 0.8, "lines": 0.6, "hairline": 0.6}


@dataclass(frozen=True)
class Sitting:
    light: Light = (-0.25, -0.42, 0.87)  # above the camera and a little to its left
    turn: float = 0  # degrees, towards the right of the image
    changes: Traits = field(default_factory=dict)

    @classmethod
    def draw(cls, rng: np.random.Generator, label: str) -> Self:
        if label == "neutral":
            return cls()
        words = re.findall("[a-z]+", label)
        turn = TURN * (("right" in words) - ("left" in words)) + WOBBLE * float(np.clip(rng.normal(), -2, 2))
        right, down = rng.uniform((-0.55, -0.55), (0.55, -0.1)).tolist()
        changes = {name: share * TRAITS[name][1] * float(rng.normal()) for name, share in CHANGING.items()}
        return cls((right, down, (1 - right**2 - down**2) ** 0.5), turn, changes)

    def applied_to(self, face: Traits) -> Traits:
        return face | {name: face[name] + change for name, change in self.changes.items()}


PLAIN = Sitting()


def turned(canvas: Canvas, points: np.ndarray, face: Traits, degrees: float) -> tuple[Canvas, np.ndarray]:
    """The head seen from one side. Each point moves sideways by how far it stands out towards the camera."""
    cos, sin = float(np.cos(np.radians(degrees))), float(np.sin(np.radians(degrees)))

    def moved(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        nose = 0.22 * bell(x, 0.3) * bell(y - face["nose_length"] + 0.12, 0.35)
        return x * cos + (0.75 * bell(x / face["width"], 0.85) - 0.15 + nose) * sin

    x, columns = canvas.x[0], np.arange(canvas.x.size)
    # What has turned out of sight is hidden by what lies before it.
    places = np.maximum.accumulate(moved(canvas.x, canvas.y), axis=1)
    source = np.array([np.interp(x, row, columns) for row in places], np.float32).clip(0, len(x) - 1.001)
    left = source.astype(np.intp)
    share, left = source - left.astype(np.float32), left + len(x) * np.arange(len(source))[:, None]

    def resampled(plane: np.ndarray) -> np.ndarray:
        return plane.take(left) * (1 - share) + plane.take(left + 1) * share

    tint = None if canvas.tint is None else np.stack([resampled(plane) for plane in canvas.tint])
    landmarks = np.column_stack([moved(*points.T), points[:, 1]])
    return replace(canvas, tone=resampled(canvas.tone), tint=tint), landmarks
