"""The page on which a lab looks over a face set before anyone is tested."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import ImageOps

from ...protocols.formats import Format
from ...stimuli.faceset import FaceSet
from ...stimuli.measures import format_of, measure_images
from .blocks import Block, Caution, Plot, Section, Table, Text
from .page import write_page
from .style import COLOURS, STYLE, panels

# column: heading, and the percentage by which groups' means may differ without a caution
MEASURES = {
    "luminance": ("Luminance", 10),
    "contrast": ("Contrast", 10),
    "face_size": ("Face size", 5),
    "inner_luminance": ("Inner-face luminance", 10),
    "inner_contrast": ("Inner-face contrast", 10),
    "eye_distance": ("Eye distance", 5),
}
PAGE_INCHES = 9.2
PAGE_PIXELS = round(PAGE_INCHES * STYLE["savefig.dpi"])


def write_review(faces: FaceSet) -> tuple[Path, list[str]]:
    """Write review.html in the set's folder. Gives it, and the differences between groups to look at."""
    faces.check()
    images, style, file = measure_images(faces), format_of(faces), faces.folder / "review.html"
    people = images[~images["average"] & (images["expression"] == "neutral")]
    notes = faces.folder / "notes.txt"
    with rc_context(STYLE):
        sections = [_comparison(people, images)] if len(people) else []
        if notes.is_file():
            lines = notes.read_text(encoding="utf-8", errors="replace").splitlines()
            sections.append(Section("Notes from preparation", [Text(line) for line in lines]))
        if images["average"].any():
            sheet = _sheet(faces, images[images["average"]], None, 4)
            sections.append(
                Section("Averages", [Plot("averages", sheet, "Eyes and mouths should be sharp.")])
            )
        for group, rows in images[~images["average"]].groupby("group"):
            sections.append(_group_section(faces, str(group), rows, style))
    banners = ["These faces are generated. They suit demos and pilots, and depict no real group."]
    write_page(file, f"Face set {faces.folder.name}", sections, banners if faces.generated else ())
    return file, confounds(people)


def confounds(people: pd.DataFrame) -> list[str]:
    """The measures on which groups' means differ, within either sex, since a task may use one alone."""
    found = []
    for column, (heading, limit) in MEASURES.items():
        gaps = []
        for sex, rows in people.groupby("sex") if column in people else ():
            means = rows.groupby("group")[column].mean().dropna()
            for (lower, low), (higher, high) in combinations(means.sort_values().items(), 2):
                if high > low * (1 + limit / 100):
                    gaps.append(
                        f"{high:.0f} in {higher} against {low:.0f} in {lower}" + (f" ({sex})" if sex else "")
                    )
        if gaps:
            found.append(f"{heading} differs between groups by over {limit}%: {'; '.join(gaps)}.")
    return found


def _comparison(people: pd.DataFrame, images: pd.DataFrame) -> Section:
    headings = {column: heading for column, (heading, _) in MEASURES.items() if column in people}
    cells = people.groupby(["sex", "group"])
    means = cells[[*headings, "clipped"]].mean().rename(columns=headings | {"clipped": "Clipped, %"})
    means.insert(0, "Faces", cells.size())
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
            "groups",
            means.reset_index(names=["Sex", "Group"]),
            "Means over the neutral faces, without the averages.",
            digits=1,
        ),
        Plot("measures", _strips(people, headings), "A dot is a face, and a bar is a mean."),
        Text(
            "Luminance is the mean grey level (0 to 255) of what is in view, and contrast is its standard "
            "deviation. The inner face runs from brows to mouth. Face size is the root mean square distance "
            "of the landmarks from their centre, in pixels. Clipped pixels are pure black or white."
        ),
        Table("images", images),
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


def _group_section(faces: FaceSet, group: str, rows: pd.DataFrame, style: Format | None) -> Section:
    marks = " Each cross should sit on a pupil." if style else ""
    plots = [
        Plot(f"{group}-{shown}", _sheet(faces, same, style, 8), f"{len(same)} {shown} faces.{marks}")
        for shown, same in rows.sort_values("sex", kind="stable").groupby("expression")
    ]
    return Section(f"Group {group}", plots)


def _sheet(faces: FaceSet, rows: pd.DataFrame, style: Format | None, across: int) -> Figure:
    """Labelled images in rows. With a format, crosses mark where alignment put the eyes."""
    images = [faces.image(face, shown) for face, shown in rows[["face", "expression"]].values]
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
        if style and "eye_distance" in row:
            pupils = np.add(style.eye_midpoint, np.outer([-0.5, 0.5], [row["eye_distance"], 0]))
            eyes += list((pupils + 0.5) * scale - 0.5 + (left, top))
    axis.imshow(sheet, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
    axis.plot(*np.reshape(eyes, (-1, 2)).T, "+", color="#00e5ff", markersize=4, markeredgewidth=0.6)
    axis.set_axis_off()
    return figure
