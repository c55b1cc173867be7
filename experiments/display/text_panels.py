"""Words and buttons as pictures, so that a whole panel costs one draw call."""

import unicodedata
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from PIL import Image, ImageDraw

from ...common.errors import FacespaceError
from .typeface import LINE, Line, Typeface

BACKGROUND = (128, 128, 128)  # the grey around the 2004 oval
INK, FAINT_INK = (8, 8, 8), (56, 56, 56)
FILLS = {
    "point": (205, 205, 205),
    "button": (222, 222, 222),
    "letter": (178, 178, 178),
    "track": (150, 150, 150),
    "bar": (60, 60, 60),
    "chosen": (150, 200, 255),
    "right": (140, 230, 140),
    "cross": INK,
    "lit": (255, 226, 110),
}
SMALLEST = 0.58  # of its planned size, below which text is refused as illegible
SMALLEST_TO_SPARE_A_PAGE = 0.8


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    text: str
    size: int
    style: str
    key: str = ""
    mark: str = ""

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.left < self.width and 0 <= y - self.top < self.height


Panel = tuple[Box, ...]


class Painter:
    def __init__(self, font: str | None = None) -> None:
        self._typeface = Typeface(font)
        self._fit = lru_cache(1024)(self._largest_fit)

    def fit(self, box: Box) -> tuple[int, int]:
        """The largest size, up to the planned one, at which the text fits, and its number of lines."""
        return self._fit(box._replace(left=0, top=0, key="", mark=""))

    def _largest_fit(self, box: Box) -> tuple[int, int]:
        self._typeface.check(_composed(box.text))
        for size in range(max(box.size, 1), int(box.size * SMALLEST), -1):
            lines = self._lines(box, size)
            if len(lines) * size * LINE <= box.height and max(line.width for line in lines) <= _room(box):
                return size, len(lines)
        raise FacespaceError(
            f"'{box.text[:60]}' is too long to be legible in its place on the screen. Shorten it."
        )

    def pages(self, box: Box) -> list[str]:
        """The text in parts that each fit the box. A part ends with a paragraph if that fills half of it."""
        smallest = max(round(box.size * SMALLEST_TO_SPARE_A_PAGE), 1)
        if len(self._lines(box, smallest)) * smallest * LINE <= box.height:
            return [box.text]
        text, most = _composed(box.text), int(box.height / (max(box.size, 1) * LINE))
        starts = [line.start for line in self._lines(box, max(box.size, 1))]
        pages = []
        while starts := [*dropwhile(lambda start: not text[start:].partition("\n")[0].strip(), starts)]:
            if len(starts) <= most:
                return [*pages, text[starts[0] :].rstrip()]
            end = next((n for n in range(most, most // 2, -1) if text[starts[n] - 1] == "\n"), most)
            pages.append(text[starts[0] : starts[end]].rstrip())
            starts = starts[end:]
        return pages or [""]

    def _lines(self, box: Box, size: int) -> list[Line]:
        return self._typeface.lines(_composed(box.text), size, _room(box), split_words=box.style == "prose")

    def paint(self, panel: Panel) -> tuple[Image.Image, int, int]:
        """The panel's picture, and its top left corner."""
        left, top = min(box.left for box in panel), min(box.top for box in panel)
        right, bottom = max(box.left + box.width for box in panel), max(box.top + box.height for box in panel)
        picture = Image.new("RGB", (right - left, bottom - top), BACKGROUND)
        draw = ImageDraw.Draw(picture)
        for box in panel:
            x, y = box.left - left, box.top - top
            if fill := FILLS.get(box.mark or box.style):
                rim = box.size // 7 * (box.mark == "right")  # for those who cannot tell it by its colour
                corners = x, y, x + box.width - 1, y + box.height - 1
                draw.rounded_rectangle(corners, box.size // 4, fill, INK, rim)
            if box.text:
                self._write(picture, box, x, y)
        return picture, left, top

    def _write(self, picture: Image.Image, box: Box, x: int, y: int) -> None:
        size, lines = self.fit(box)
        spare, prose = box.height - size * LINE * lines, box.style == "prose"
        above = min(spare / 2, box.size / 4) if box.style == "point" else spare / 2
        mask = self._typeface.mask(
            _composed(box.text), size, _room(box), prose, centred=not prose or lines <= 2
        )
        corner = x + (box.width - mask.width) // 2, y + round(above - size * LINE)
        picture.paste(FAINT_INK if box.style == "faint" else INK, corner, mask)


def _room(box: Box) -> int:
    return box.width - box.size // 3


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
