"""The section on face space: the MDS solution, its fit, and the density of each group's cluster."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageDraw

from ..comparisons import FACES, bootstrap_interval
from ..face_space import centrality, distance_comparisons, separation, stress_by_dimensions
from ..similarity import DENSITY, OTHER_CLUSTER, OWN_CLUSTER
from .blocks import Block, Caution, Plot, Section, Table, Text
from .cohort import Cohort, cluster_results, conclusion, tests_table
from .style import GREY, OTHER, OWN, bounded, number, panels

PAPER = {
    (DENSITY, FACES): "2.1, 1.5; t(42) = 3.93",
    (OWN_CLUSTER, FACES): "2.1, 4.4; t(42) = 13.29",
    (OTHER_CLUSTER, FACES): "1.5, 4.4; t(42) = 22.19",
}
CANVAS, THUMBNAIL = 800, (54, 72)  # pixels of a panel, and of a face in it


def mds_section(title: str, cohort: Cohort) -> Section:
    space, groups = cohort.space, cohort.ratings.groups
    fit, choices = space.fit, space.choices
    quality = f"stress-1 = {bounded(fit.stress, 3)}, RSQ = {bounded(fit.rsq, 3)}"
    results = [f"The mean ratings were scaled in {choices.dimensions} dimensions ({quality})."]
    comparisons, findings, intervals = [], [], []
    for other in cohort.others(groups):
        tests, resampled = distance_comparisons(space, cohort.resampled_spaces, cohort.own, other)
        comparisons += tests
        results += cluster_results("distance", cohort.own, tests)
        both = tests[0]
        packed = conclusion(both, "denser than", "less dense than", "not reliably more or less dense than")
        values = f"{number(both.second)} against {number(both.first)}"
        if both.defined:
            findings.append(f"{other} faces were {packed} own-group faces (mean distance {values}).")
        if np.isfinite(ends := bootstrap_interval(both.test.difference, resampled)).all():
            intervals.append((other, both.test.difference, *ends))
    between = separation(fit.coordinates, groups)
    scree = stress_by_dimensions(space)
    coordinates = fit.coordinates.add_prefix("dimension_").join(centrality(fit.coordinates, groups))
    blocks: list[Block] = [
        Text(
            f"In {choices.dimensions} dimensions, {quality}; the paper has .03 and .994 in 6. "
            f"Dimension {between.idxmax()} separates the face groups most: {between.max():.0%} of its "
            f"variance lies between them. In the paper, dimension 1 did. {cohort.beside_paper}"
        ),
        *_cautions(cohort),
        *tests_table("mds_tests", comparisons, "Mean distance within and between face groups.", PAPER),
    ]
    if intervals:
        frame = pd.DataFrame(intervals, columns=["other_group", "difference", "ci_low", "ci_high"])
        caption = "Own-own less other-other distance for these very faces, with raters resampled."
        blocks.append(Table("mds_density", frame, caption))
    blocks += [
        _map(cohort),
        *_averages(cohort),
        _fit_plot(cohort, scree),
        Table("mds_stress", scree, "Fit by number of dimensions.", digits=3, folded=True),
        Table("mds_coordinates", coordinates.reset_index()),
    ]
    choice = (
        f"Mean similarities were scaled by {choices.level} Euclidean MDS in {choices.dimensions} dimensions"
        f"{' with primary ties' * (choices.level == 'ordinal')}, minimising {choices.loss} from "
        f"{choices.starts} starts. The solution was turned to its principal axes and scaled to a mean "
        "squared coordinate of 1."
    )
    return Section(title, blocks, findings, results, [choice])


def _cautions(cohort: Cohort) -> list[Block]:
    used, asked, fit = cohort.space.choices, cohort.data.choices.face_space, cohort.space.fit
    faces = len(fit.coordinates)
    cautions = {
        f"{faces} faces cannot support {asked.dimensions} dimensions, so {used.dimensions} are used.": (
            used.dimensions < asked.dimensions
        ),
        "With no more than 4 faces for each dimension, even random ratings give a low stress.": (
            faces <= 4 * used.dimensions
        ),
        "The ordinal solution was degenerate: clumps of points, or too few distinct ratings, gave a stress "
        "near 0 that fixes no distances. The interval level is used in its place.": used.level != asked.level,
        "This solution is degenerate: its points have collapsed into clumps. Its stress is no sign of a good "
        "fit. Try analysis.face_space.level: ratio.": fit.degenerate,
        "The fit did not converge. Try more starts or fewer dimensions under analysis.face_space.": (
            not fit.converged
        ),
    }
    return [Caution(text) for text, applies in cautions.items() if applies]


def _averages(cohort: Cohort) -> list[Block]:
    if (face_set := cohort.data.face_sets.get("similarity")) is None:
        return []
    table = centrality(cohort.space.fit.coordinates, cohort.ratings.groups)
    table = table.loc[table.index.isin(face_set.faces.query("average").index)]
    caption = "How central each average face is in its group (rank 1 is most). The paper's were off centre."
    return [Table("mds_averages", table.reset_index(), caption)] if len(table) else []


def _fit_plot(cohort: Cohort, scree: pd.DataFrame) -> Plot:
    fit = cohort.space.fit
    figure, (stress, shepard) = panels(2, size=(3.9, 2.9))
    stress.plot(scree["dimensions"], scree["stress"], "o-", color=GREY)
    stress.plot(cohort.space.choices.dimensions, fit.stress, "o", color=OTHER)
    stress.set(xlabel="Dimensions", ylabel="Stress-1", ylim=(0, None))
    stress.xaxis.set_major_locator(MaxNLocator(integer=True))
    similarities = cohort.ratings.top - fit.dissimilarities
    shepard.plot(
        similarities, fit.distances, ".", color=OWN, markersize=2, rasterized=len(similarities) > 2000
    )
    shepard.plot(similarities, fit.disparities, color=OTHER, linewidth=1)
    shepard.set(xlabel="Mean similarity rating", ylabel="Distance")
    caption = (
        "Left: stress by number of dimensions, with the solution used in orange. Right: the Shepard plot, a "
        "point for each pair. A line of a few long steps would show a degenerate solution."
    )
    return Plot(f"mds_fit_{cohort.name}", figure, caption)


def _map(cohort: Cohort) -> Plot:
    """The paper's Figure 3, with the faces themselves as the points where their images are at hand."""
    points, groups = cohort.space.fit.coordinates.to_numpy(), cohort.ratings.groups
    colours, thumbnails = cohort.colours(groups), _thumbnails(cohort)
    dimensions = points.shape[1]
    planes = [(max(0, second - 1), second) for second in sorted({*range(1, dimensions, 2), dimensions - 1})]
    columns = min(2, len(planes))
    figure, panes = panels(columns, -(-len(planes) // columns), size=(4.9, 4.9))
    for axes, plane in zip(panes, planes, strict=False):
        shown = points[:, plane]
        middle, reach = (shown.max(axis=0) + shown.min(axis=0)) / 2, 0.57 * np.ptp(shown, axis=0).max() + 1e-6
        low, high = middle - reach, middle + reach
        for group, colour in colours.items():
            axes.plot(*shown[groups == group].T, "o", color=colour, label=cohort.label(group), zorder=1)
        if thumbnails:
            _paste(axes, thumbnails, shown, low, high)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        axes.set(xlabel=f"Dimension {plane[0] + 1}", ylabel=f"Dimension {plane[1] + 1}")
    for axes in panes[len(planes) :]:
        axes.remove()
    panes[0].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    caption = (
        "Where each face lies on each dimension, as in the paper's Figure 3. Each panel has its own scale."
    )
    return Plot(f"face_space_{cohort.name}", figure, caption)


def _thumbnails(cohort: Cohort) -> list[Image.Image]:
    """Each face in an oval of its group's colour."""
    face_set, groups = cohort.data.face_sets.get("similarity"), cohort.ratings.groups
    if face_set is None or not all(face_set.has(str(face)) for face in groups.index):
        return []
    colours, thumbnails = cohort.colours(groups), []
    large = (2 * THUMBNAIL[0], 2 * THUMBNAIL[1])  # drawn large and reduced, for smooth edges
    oval = Image.new("L", large)
    ImageDraw.Draw(oval).ellipse((0, 0, large[0] - 1, large[1] - 1), fill=255)
    for face, group in zip(groups.index, groups, strict=True):
        image = face_set.image(face)
        margin = np.array(image.size) * 0.09
        image = image.resize(large, box=(*margin, *(image.size - margin))).convert("RGBA")
        ImageDraw.Draw(image).ellipse((0, 0, large[0] - 1, large[1] - 1), outline=colours[group], width=6)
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
