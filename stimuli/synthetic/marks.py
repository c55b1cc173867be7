"""The small distinctive features of some generated faces, which O'Toole et al. (1994) found memorable."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .canvas import Canvas, Hue, arch
from .features import mouth_row
from .parameters import Traits, hue

SHARE = 0.25  # of faces, in every group and sex
KINDS = ("mole", "birthmark", "scar", "bushy eyebrow", "strand of hair", "odd mouth")


@dataclass(frozen=True)
class Mark:
    """`side` is -1 or 1. The other numbers run from 0 to 1, and place it within the area that suits it."""

    kind: str
    side: int
    out: float
    down: float
    slant: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self | None:
        if rng.random() >= SHARE:
            return None
        return cls(KINDS[rng.integers(len(KINDS))], int(rng.choice((-1, 1))), *rng.random(3).tolist())

    def paint(self, canvas: Canvas, face: Traits) -> None:
        cheek, slant = (0.48 + 0.2 * self.out, 0.38 + 0.5 * self.down), 2 * self.slant - 1
        brown, dark_hair = (0.4, -0.4), 0.04 + 0.3 * face["hair_tone"]
        match self.kind:
            case "mole":
                self._patch(canvas, cheek, (0.08, 0.075), slant, 0, 0.12, brown)
            case "birthmark":
                self._patch(canvas, cheek, (0.17, 0.1), 1.5 * slant, 0.25, 0.27, (0.55, -0.1))
            case "scar":
                self._patch(canvas, cheek, (0.28, 0.048), 1.3 + 0.5 * slant, 0.15, 0.95, (0.07, -0.02))
            case "bushy eyebrow":
                place = (0.44 + face["brow_gap"] / 2, -face["brow_height"] - 0.07)
                self._patch(canvas, place, (0.36, 0.105), 0.15 * slant, 0.2, dark_hair, hue(face, "hair"))
            case "strand of hair":
                place = (0.05 + 0.3 * self.out, -0.75)
                self._patch(
                    canvas, place, (0.45, 0.07), 1.57 + 0.35 * slant, 0.25, dark_hair, hue(face, "hair")
                )
            case _:  # a lip that is drawn up or down at one corner
                lift = np.sign(slant)
                place = (0.85 * face["mouth_width"], mouth_row(face) + 0.06 * lift)
                self._patch(canvas, place, (0.2, 0.07), 0.55 * lift, 0.2 * lift, 0.2, hue(face, "lips"))

    def _patch(
        self,
        canvas: Canvas,
        place: tuple[float, float],
        reach: tuple[float, float],
        angle: float,
        bend: float,
        tone: float,
        colour: Hue,
    ) -> None:
        """A bent ellipse with a ragged edge. `reach` is half its length and half its width."""
        (length, width), (cos, sin) = reach, (float(np.cos(angle)), float(np.sin(angle)))
        part = canvas.around(self.side * place[0], place[1], length + 0.1, length + 0.1)
        along = (self.side * part.x * cos + part.y * sin) / length
        across = part.y * cos - self.side * part.x * sin - bend * length * along**2
        ragged = 1 + 0.1 * np.sin(70 * length * along + 6 * self.down)
        depth = width * np.sqrt(arch(along)) * ragged - abs(across) - (abs(along) - 1).clip(0)
        part.paint(part.inside(depth - 0.005, 0.015), tone * (1 + 0.04 * np.sin(150 * across)), colour)
