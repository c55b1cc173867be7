"""A font, and text set in it. Qt shapes every script, and joins and orders letters alike on every system."""

import os
import unicodedata
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QFont, QFontDatabase, QImage, QPainter, QRawFont, QTextLayout, QTextOption
from PyQt6.QtWidgets import QApplication

from ...common.errors import FacespaceError
from ...common.text import read_bytes

# It comes with matplotlib, so every booth has the same. It also supplies what another font lacks.
DEFAULT_FONT = Path(
    str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"))
)
MAX_MEGABYTES = 200
LINE = 1.25  # of the font's size


class Line(NamedTuple):
    start: int  # in the text
    width: float


class Typeface:
    def __init__(self, name_or_file: str | None) -> None:
        self.name = name_or_file or "DejaVu Sans"
        self._fonts = [_load(name_or_file or str(DEFAULT_FONT)), _load(str(DEFAULT_FONT))]

    def check(self, text: str) -> None:
        """Refuse letters that would be drawn as boxes, or in whatever font this computer happens to have."""
        drawn = {letter for letter in text if not letter.isspace() and unicodedata.category(letter) != "Cf"}
        if lacking := [
            letter
            for letter in drawn
            if not any(raw.supportsCharacter(ord(letter)) for _, raw in self._fonts)
        ]:
            raise FacespaceError(
                f"The font {self.name} cannot show '{''.join(sorted(lacking))[:10]}' in '{text[:40]}'. "
                "Name one that can as 'font' under 'display' in study.yaml, or in this booth's settings."
            )

    def lines(self, text: str, size: int, width: int, split_words: bool) -> list[Line]:
        lines, start = [], 0
        for paragraph in text.split("\n"):
            layout, units = self._set(paragraph, size, width, split_words), paragraph.encode("utf-16-le")
            for line in map(layout.lineAt, range(layout.lineCount())):
                before = units[: 2 * line.textStart()].decode("utf-16-le")  # Qt counts in UTF-16
                lines.append(Line(start + len(before), line.naturalTextWidth()))
            start += len(paragraph) + 1
        return lines

    def mask(self, text: str, size: int, width: int, split_words: bool, centred: bool) -> Image.Image:
        """How much ink each pixel gets. It has a spare line above and below, for tall letters."""
        layouts = [self._set(paragraph, size, width, split_words, centred) for paragraph in text.split("\n")]
        pitch, count = size * LINE, sum(layout.lineCount() for layout in layouts)
        image = QImage(width, round((count + 2) * pitch), QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        with QPainter(image) as painter:
            lines = (layout.lineAt(number) for layout in layouts for number in range(layout.lineCount()))
            for number, line in enumerate(lines, start=1):
                baseline = round((number + 0.5) * pitch + 0.35 * size)
                line.draw(painter, QPointF(0, baseline - line.ascent()))
        pixels: Any = image.constBits()
        whole = Image.frombytes("RGBA", (width, image.height()), pixels.asstring(image.sizeInBytes()))
        return whole.getchannel("A")

    def _set(
        self, paragraph: str, size: int, width: int, split_words: bool, centred: bool = False
    ) -> QTextLayout:
        font = QFont([family for family, _ in self._fonts])
        font.setStyleName(self._fonts[0][1].styleName())
        font.setPixelSize(size)
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # not the desktop's own
        aligned, directions, wraps = Qt.AlignmentFlag, Qt.LayoutDirection, QTextOption.WrapMode
        leftward = right_to_left(paragraph)
        side = aligned.AlignRight if leftward else aligned.AlignLeft
        option = QTextOption(aligned.AlignHCenter if centred else side)
        option.setTextDirection(directions.RightToLeft if leftward else directions.LeftToRight)
        option.setWrapMode(wraps.WrapAtWordBoundaryOrAnywhere if split_words else wraps.WordWrap)
        layout = QTextLayout(paragraph, font)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
        layout.endLayout()
        return layout


def right_to_left(text: str) -> bool:
    """By most of its letters, since a Hebrew or Arabic paragraph may open with a Latin word."""
    kinds = [unicodedata.bidirectional(letter) for letter in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


@cache
def _qt() -> object:
    """Qt needs an application before it has fonts. This one touches no screen."""
    os.environ.setdefault("QT_QPA_FONTDIR", str(DEFAULT_FONT.parent))  # or on Windows it warns of having none
    return QApplication.instance() or QApplication(["facespace", "-platform", "offscreen"])


@cache
def _load(name_or_file: str) -> tuple[str, QRawFont]:
    """The font's family as Qt knows it, and its letters."""
    _qt()
    data = read_bytes(_file_of(name_or_file), MAX_MEGABYTES)
    families = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFontFromData(data))
    if not families:
        raise FacespaceError(
            f"{name_or_file} is not a font. Give a .ttf, .otf or .ttc file, or a font's name."
        )
    return name_or_file if name_or_file in families else families[0], QRawFont(data, 12)


def _file_of(name_or_file: str) -> Path:
    if os.path.isfile(name_or_file):  # noqa: PTH113 (Path's can raise)
        return Path(name_or_file)
    from matplotlib import font_manager

    wanted = font_manager.FontProperties(family=[name_or_file])
    # The saved list of fonts is quick, but lacks any that were installed since it was made.
    for listing in lambda: font_manager.fontManager, font_manager.FontManager:
        with suppress(ValueError):
            return Path(listing().findfont(wanted, fallback_to_default=False))
    raise FacespaceError(
        f"The font '{name_or_file}' is not on this computer. Give a font's name or its file as 'font' "
        "under 'display' in study.yaml, or in this booth's settings."
    )
