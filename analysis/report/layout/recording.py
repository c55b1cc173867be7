"""A figure that is drawn once, and then played back into each format.

Most of the time of saving a figure goes into placing its ticks and text, which all formats share.
"""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureCanvasBase, GraphicsContextBase, RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedPath
from PIL import Image

from .png import png

_POINTS = 72  # in an inch. Strokes are recorded in points, from the bottom left

Stroke = Callable[[RendererBase, GraphicsContextBase, Affine2D], None]


def recorded(figure: Figure, dpi: int) -> Figure:
    """A figure that looks the same, and is quick to save at this resolution."""
    width, height = figure.get_size_inches()
    recorder, playback = (
        _Recorder(width * _POINTS, height * _POINTS, dpi / _POINTS),
        Figure((width, height), dpi),
    )
    figure.set_dpi(_POINTS)
    renderer = MixedModeRenderer(figure, width, height, dpi, recorder)
    FigureCanvasBase(figure).get_renderer = lambda: renderer  # pyright: ignore[reportAttributeAccessIssue]
    figure.draw(renderer)  # pyright: ignore[reportArgumentType]
    playback.add_artist(_Playback(recorder.strokes))
    return playback


class _Recorder(RendererBase):
    def __init__(self, width: float, height: float, magnification: float) -> None:
        super().__init__()
        self.width, self.height, self._magnification = width, height, magnification
        self.strokes: list[tuple[GraphicsContextBase, Stroke]] = []

    def _keep(self, gc: GraphicsContextBase, stroke: Callable[..., None], *arguments: Any) -> None:
        (copy := GraphicsContextBase()).copy_properties(gc)
        if box := gc.get_clip_rectangle():
            copy.set_clip_rectangle(box.frozen())
        self.strokes.append((copy, partial(stroke, *arguments)))

    def draw_path(self, gc: Any, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        self._keep(gc, _path, path, transform.frozen(), rgbFace)

    def draw_markers(
        self, gc: Any, marker_path: Path, marker_trans: Any, path: Path, trans: Any, rgbFace: Any = None
    ) -> None:
        self._keep(gc, _markers, marker_path, marker_trans.frozen(), path, trans.frozen(), rgbFace)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        self._keep(gc, _text, (x, y), (s, prop, angle, ismath, mtext))

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        if transform is None:
            self._keep(gc, _image, (x, y), np.array(im))
        else:
            ends = np.add(transform.transform([(0, 0), (1, 1)]), (x, y))
            self._keep(gc, _image, *_at_full_resolution(im, ends, self._magnification))

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def get_image_magnification(self) -> float:
        return self._magnification

    def option_scale_image(self) -> bool:
        return True  # Pillow resizes many times as fast as matplotlib


class _Playback(Artist):
    def __init__(self, strokes: list[tuple[GraphicsContextBase, Stroke]]) -> None:
        super().__init__()
        self._strokes = strokes

    def draw(self, renderer: RendererBase) -> None:
        scale = Affine2D().scale(renderer.points_to_pixels(1.0))  # pyright: ignore[reportArgumentType]
        for look, stroke in self._strokes:
            (gc := renderer.new_gc()).copy_properties(look)
            if box := look.get_clip_rectangle():
                gc.set_clip_rectangle(Bbox(scale.transform(box.get_points())))
            path, transform = cast(tuple[Path | None, Transform | None], look.get_clip_path())
            if path is not None and transform is not None:
                gc.set_clip_path(TransformedPath(path, transform + scale))
            stroke(renderer, gc, scale)
            gc.restore()


def _path(path: Path, transform: Transform, fill: Any, renderer: Any, gc: Any, scale: Affine2D) -> None:
    renderer.draw_path(gc, path, transform + scale, fill)


def _markers(
    marker: Path,
    size: Transform,
    places: Path,
    placing: Transform,
    fill: Any,
    renderer: Any,
    gc: Any,
    scale: Affine2D,
) -> None:
    renderer.draw_markers(gc, marker, size + scale, places, placing + scale, fill)


def _text(place: tuple[float, float], text: tuple, renderer: Any, gc: Any, scale: Affine2D) -> None:
    x, y = scale.transform(place)
    renderer.draw_text(gc, x, renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y, *text)


def _image(corner: tuple[float, float], pixels: np.ndarray, renderer: Any, gc: Any, scale: Affine2D) -> None:
    x, y = scale.transform(corner)
    if hasattr(renderer, "writer"):  # SVG's, which comes wrapped, so its type does not tell
        _embed(renderer, x, y, pixels)
    else:
        renderer.draw_image(gc, x, y, pixels)


def _embed(svg: RendererSVG, x: float, y: float, pixels: np.ndarray) -> None:
    """In place of the renderer's own way, whose compression took a fifth of the time of all figures."""
    height, width = np.multiply(pixels.shape[:2], _POINTS / svg.image_dpi)
    box = {"x": x, "y": svg.height - y - height, "width": width, "height": height}
    address = "data:image/png;base64," + b64encode(png(pixels[::-1], svg.image_dpi, opaque=False)).decode()
    svg.writer.element("image", attrib={name: f"{box[name]:.3f}" for name in box} | {"xlink:href": address})


def _at_full_resolution(
    pixels: np.ndarray, ends: np.ndarray, magnification: float
) -> tuple[np.ndarray, np.ndarray]:
    """The bottom left corner and the pixels of an image whose first and last pixels lie at the `ends`."""
    across, up = ((ends[1] - ends[0]) * magnification).round().astype(int)
    turned = Image.fromarray(pixels[:: np.sign(up) or 1, :: np.sign(across) or 1])
    cells = abs(across) > 3 * turned.width  # of a matrix, which must keep their edges
    resampling = Image.Resampling.NEAREST if cells else Image.Resampling.BILINEAR
    return ends.min(axis=0), np.array(turned.resize((abs(across) or 1, abs(up) or 1), resampling))
