"""The page on which a lab looks over a face set before anyone is tested."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import ImageOps

from ...protocols.image_formats import ImageFormat
from ...stimuli.faceset import FaceSet
from ...stimuli.processing.image_statistics import (
    IMAGE_MEASURES,
    confounds,
    format_of,
    group_means,
    measure_images,
)
from .blocks import Block, Caution, Plot, Section, Table, Text
from .figures import COLOURS, STYLE, panels
from .page import write_page

PAGE_INCHES = 9.2
PAGE_PIXELS = round(PAGE_INCHES * STYLE["savefig.dpi"])


def write_review(faces: FaceSet) -> tuple[Path, list[str]]:
    """Write review.html in the set's folder. Gives it, and the differences between groups to look at."""
    faces.check()
    images, image_format, file = measure_images(faces), format_of(faces), faces.folder / "review.html"
    people = images[~images["average"] & (images["expression"] == "neutral")]
    means = group_means(people)
    tables = {"groups": means, "images": images} if len(people) else {}
    notes = faces.folder / "notes.txt"
    with rc_context(STYLE):
        sections = [_comparison(people, means)] if len(people) else []
        if notes.is_file():
            lines = notes.read_text(encoding="utf-8", errors="replace").splitlines()
            sections.append(Section("Notes from preparation", [Text(line) for line in lines]))
        if images["average"].any():
            sheet = _sheet(faces, images[images["average"]], None, 4)
            sections.append(
                Section("Averages", [Plot("averages", sheet, "Eyes and mouths should be sharp.")])
            )
        for group, rows in images[~images["average"]].groupby("group"):
            sections.append(_group_section(faces, str(group), rows, image_format))
    banners = ["These faces are generated. They suit demos and pilots, and depict no real group."]
    write_page(file, f"Face set {faces.folder.name}", sections, tables, banners if faces.generated else ())
    return file, confounds(people)


def _comparison(people: pd.DataFrame, means: pd.DataFrame) -> Section:
    headings = {column: heading for column, (heading, _) in IMAGE_MEASURES.items() if column in people}
    cells = people.groupby(["sex", "group"])
    cautions = confounds(people)
    if cautions:
        finding = "The groups differ in simple image properties, which could pass for an effect of group."
    elif cells.size().groupby("sex").size().max() > 1:
        finding = "No measure's group means differ by more than 10% (5% for sizes)."
    else:
        finding = "There are no two groups of one sex to compare."
    blocks: list[Block] = [
        *map(Caution, cautions),
        Table(
            means,
            "Means over the neutral faces, without the averages.",
            digits=1,
        ),
        Plot("measures", _strips(people, headings), "A dot is a face, and a bar is a mean."),
        Text(
            "Luminance is the mean grey level (0 to 255) of what is in view, and contrast is its standard "
            "deviation. The inner face runs from brows to mouth. Face size is the root mean square distance "
            "of the landmarks from their centre, in pixels. Clipped pixels are pure black or white."
        ),
    ]
    return Section("The groups compared", blocks, [finding])


def _strips(people: pd.DataFrame, headings: dict[str, str]) -> Figure:
    figure, axes = panels(3, -(-len(headings) // 3), (3.1, 2.5))
    groups, sexes = sorted(set(people["group"])), sorted(set(people["sex"]))
    for axis, (column, heading) in zip(axes, headings.items(), strict=False):
        for (group, sex), rows in people.groupby(["group", "sex"]):
            turn, width = sexes.index(sex), 0.7 / len(sexes)
            x = groups.index(group) - 0.35 + width * (turn + np.linspace(0.15, 0.85, len(rows) + 2))
            colour = COLOURS[turn % len(COLOURS)]
            axis.plot(x[1:-1], rows[column], ".", color=colour, alpha=0.5, markersize=4, label=sex)
            axis.plot(x[[0, -1]], [rows[column].mean()] * 2, color="black")
        middle = people[column].mean()
        axis.update_datalim([(0, 0.9 * middle), (0, 1.1 * middle)])  # so that a trifle looks like one
        axis.set(title=heading, xticks=range(len(groups)), xticklabels=groups)
    for axis in axes[len(headings) :]:
        axis.remove()
    handles, labels = axes[0].get_legend_handles_labels()
    if legend := dict(zip(labels, handles, strict=True)):
        axes[0].legend(legend.values(), legend.keys(), ncols=2)
    return figure


def _group_section(
    faces: FaceSet, group: str, rows: pd.DataFrame, image_format: ImageFormat | None
) -> Section:
    marks = " Each cross should sit on a pupil." if image_format else ""
    plots = [
        Plot(f"{group}-{shown}", _sheet(faces, same, image_format, 8), f"{len(same)} {shown} faces.{marks}")
        for shown, same in rows.sort_values("sex", kind="stable").groupby("expression")
    ]
    return Section(f"Group {group}", plots)


def _sheet(faces: FaceSet, rows: pd.DataFrame, image_format: ImageFormat | None, across: int) -> Figure:
    """Labelled images in rows. With a format, crosses mark where alignment put the eyes."""
    images = [faces.grey(face, shown) for face, shown in rows[["face", "expression"]].values]
    width = PAGE_PIXELS // across
    scale = (width - 4) / images[0].width
    height = round(images[0].height * scale) + 28
    sheet = np.full((height * -(-len(images) // across), PAGE_PIXELS), 255, np.uint8)
    figure = Figure((PAGE_INCHES, PAGE_INCHES * len(sheet) / PAGE_PIXELS))
    axis, eyes = figure.add_axes((0, 0, 1, 1)), []
    for place, (image, (_, row)) in enumerate(zip(images, rows.iterrows(), strict=True)):
        left, top, small = place % across * width, place // across * height, ImageOps.scale(image, scale)
        sheet[top : top + small.height, left : left + small.width] = np.asarray(small)
        label = f"{row['face']}, {row['expression'] if row['average'] else row['sex']}".rstrip(", ")
        axis.text(left + width / 2, top + height - 12, label, ha="center", fontsize=8)
        if image_format and "eye_distance" in row:
            pupils = np.add(image_format.eye_midpoint, np.outer([-0.5, 0.5], [row["eye_distance"], 0]))
            eyes += list((pupils + 0.5) * scale - 0.5 + (left, top))
    axis.imshow(sheet, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
    axis.plot(*np.reshape(eyes, (-1, 2)).T, "+", color="#00e5ff", markersize=4, markeredgewidth=0.6)
    axis.set_axis_off()
    return figure
