"""The face space: its map, its fit, and the density of each group's cluster."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageDraw

from ...face_space.observer_group import ObserverGroup
from ...published import byatt2004 as paper
from ...results import Result
from ...wording import bounded, observers_named
from ..blocks import BesidePaper, Block, Plot, Table, Text
from ..figures import GREY, OTHER, OWN, changed, face_looks, legend, panels, wrapped_panels
from .shared import own_rows, tests_table

CANVAS, THUMBNAIL = 800, (60, 80)  # pixels of a panel, and of a face in it


def draw_space(result: Result) -> Iterator[Block]:
    observers, scree = result.details, own_rows(result, "mds_stress")
    fit = observers.space.fit
    dimensions = fit.coordinates.shape[1]
    quality = (
        f"In {dimensions} dimensions, stress-1 = {bounded(fit.stress, 3)} and RSQ = {bounded(fit.rsq, 3)}."
    )
    yield Text(quality)
    published = (
        f"The paper has {bounded(paper.STRESS)} and {bounded(paper.RSQ, 3)} in {paper.DIMENSIONS}, of "
        "which the first separated the groups. Its average faces were off the centres of their groups."
    )
    yield BesidePaper(2004, Text(f"{quality} {published}"))
    yield from tests_table(
        result, "mds_tests", "Mean distance within and between face groups.", paper.DISTANCE_TESTS
    )
    if "mds_density" in result.tables:
        caption = "Own-own less other-other distance for these very faces, with raters resampled."
        yield Table(own_rows(result, "mds_density"), caption, source="mds_density")
    first, *later = [
        (max(0, second - 1), second) for second in sorted({*range(1, dimensions, 2), dimensions - 1})
    ]
    caption = (
        f"The face space of {observers_named(observers.name)}. Faces that were rated more alike lie closer."
    )
    yield Plot(f"face_space_{observers.name}", partial(_map, observers, [first]), caption, main=True)
    if later:
        caption = "Where each face lies on the other dimensions. Each panel has its own scale."
        yield Plot(f"face_space_later_{observers.name}", partial(_map, observers, later), caption)
    if "mds_averages" in result.tables:
        caption = "How central each average face is in its group (rank 1 is most)."
        yield Table(own_rows(result, "mds_averages"), caption, source="mds_averages")
    caption = (
        "Left: stress by number of dimensions, with the solution used as a square. Right: the Shepard "
        "plot, a point for each pair. A line of a few long steps would show a degenerate solution."
    )
    yield Plot(f"mds_fit_{observers.name}", partial(_fit_figure, observers, scree), caption)
    yield Table(scree, "Fit by number of dimensions.", digits=3, folded=True, source="mds_stress")


def _fit_figure(observers: ObserverGroup, scree: pd.DataFrame) -> Figure:
    fit = observers.space.fit
    figure, (stress, shepard) = panels(2, size=(3.4, 2.2))
    stress.plot(scree["dimensions"], scree["stress"], "o-", color=GREY)
    stress.plot(observers.space.options.dimensions, fit.stress, "s", color=OTHER, markersize=6)
    stress.set(xlabel="Dimensions", ylabel="Stress-1", ylim=(0, None))
    stress.xaxis.set_major_locator(MaxNLocator(integer=True))
    similarities = observers.ratings.top - fit.dissimilarities
    shepard.plot(
        similarities, fit.distances, ".", color=OWN, markersize=2, rasterized=len(similarities) > 2000
    )
    shepard.plot(similarities, fit.disparities, color=OTHER, linewidth=1)
    shepard.set(xlabel="Mean similarity rating", ylabel="Distance")
    return figure


def _map(observers: ObserverGroup, planes: Sequence[tuple[int, int]]) -> Figure:
    """With the faces themselves as the points, where their images are at hand."""
    points, groups = observers.space.fit.coordinates.to_numpy(), observers.ratings.groups
    looks, thumbnails = face_looks(groups, observers.own), _thumbnails(observers)
    figure, panes = wrapped_panels(len(planes), 2, size=(3.35, 3.45))
    for axes, plane in zip(panes, planes, strict=True):
        shown = points[:, plane]
        middle, reach = (shown.max(axis=0) + shown.min(axis=0)) / 2, 0.58 * np.ptp(shown, axis=0).max() + 1e-6
        low, high = middle - reach, middle + reach
        for group, look in looks.items():
            axes.plot(*shown[groups == group].T, **changed(look, linestyle=""), zorder=1)
        if thumbnails:
            _paste(axes, thumbnails, shown, low, high)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        axes.set(xlabel=f"Dimension {plane[0] + 1}", ylabel=f"Dimension {plane[1] + 1}")
    legend(figure, panes[:1])
    return figure


def _thumbnails(observers: ObserverGroup) -> list[Image.Image]:
    """Each face in an oval of its group's colour."""
    face_set, groups = observers.data.face_sets.get("similarity"), observers.ratings.groups
    if face_set is None or not all(face_set.has(str(face)) for face in groups.index):
        return []
    looks, thumbnails = face_looks(groups, observers.own), []
    large = (2 * THUMBNAIL[0], 2 * THUMBNAIL[1])  # drawn large and reduced, for smooth edges
    oval = Image.new("L", large)
    ImageDraw.Draw(oval).ellipse((0, 0, large[0] - 1, large[1] - 1), fill=255)
    for face, group in zip(groups.index, groups, strict=True):
        image = face_set.image(face)
        margin = np.array(image.size) * 0.09
        image = image.resize(large, box=(*margin, *(image.size - margin))).convert("RGBA")
        ImageDraw.Draw(image).ellipse(
            (0, 0, large[0] - 1, large[1] - 1), outline=looks[group]["color"], width=9
        )
        image.putalpha(oval)
        thumbnails.append(image.reduce(2))
    return thumbnails


def _paste(
    axes: Axes, thumbnails: list[Image.Image], points: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """All the faces as one image, which is far quicker to save than one for each."""
    canvas = Image.new("RGB", (CANVAS, CANVAS), "white")
    for thumbnail, (x, y) in zip(thumbnails, (points - low) / (high - low) * CANVAS, strict=True):
        canvas.paste(
            thumbnail, (round(x - THUMBNAIL[0] / 2), round(CANVAS - y - THUMBNAIL[1] / 2)), thumbnail
        )
    axes.imshow(canvas, extent=(low[0], high[0], low[1], high[1]), interpolation="none", zorder=2)
