"""The page on which a lab looks over a face set before anyone is tested."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from ...stimuli.faceset import FaceSet
from ...stimuli.processing.image_statistics import IMAGE_MEASURES, confounds, group_means, measure_images
from ...stimuli.provenance import method_sentences
from .blocks import Block, Caution, Plot, Section, Table, Text
from .figures import legend, look, wrapped, wrapped_panels
from .page import write_page

SHEET_INCHES, SHEET_PIXELS = 9.2, 1380
LABEL_PIXELS = 28


def write_review(faces: FaceSet) -> tuple[Path, list[str]]:
    """Write review.html in the set's folder. Gives it, and the differences between groups to look at."""
    faces.check()
    images, file, notes = measure_images(faces), faces.folder / "review.html", faces.folder / "notes.txt"
    photographs = images[~images["average"]]
    label = _leading_label(photographs["expression"])
    people = photographs[photographs["expression"] == label]
    means = group_means(people)
    sections = [_comparison(people, means, label, faces)] if len(people) else []
    sections.append(Section("How the set was made", [Text(" ".join(method_sentences(faces)))]))
    if notes.is_file():
        lines = notes.read_text(encoding="utf-8", errors="replace").splitlines()
        sections.append(Section("Notes from preparation", [Text(line) for line in lines]))
    if images["average"].any():
        sheet = partial(_sheet, faces, images[images["average"]], 4)
        sections.append(Section("Averages", [Plot("averages", sheet, "Eyes and mouths should be sharp.")]))
    sections += [_group_section(faces, str(group), rows) for group, rows in photographs.groupby("group")]
    tables = {"groups": means, "images": images} if len(people) else {}
    banners = ["These faces are generated. They suit demos and pilots, and depict no real group."]
    write_page(file, f"Face set {faces.folder.name}", sections, tables, banners if faces.generated else ())
    return file, confounds(people)


def _leading_label(labels: pd.Series) -> str:
    """Neutral, or in a set with no such photographs, the commonest label."""
    return "neutral" if labels.empty or (labels == "neutral").any() else str(labels.mode()[0])


def _comparison(people: pd.DataFrame, means: pd.DataFrame, label: str, faces: FaceSet) -> Section:
    headings = {column: heading for column, (heading, _) in IMAGE_MEASURES.items() if column in people}
    cells = people.groupby(["sex", "group"])
    cautions = confounds(people)
    if cautions:
        finding = "The groups differ in simple image properties, which could pass for an effect of group."
    elif cells.size().groupby("sex").size().max() > 1:
        finding = "No measure's group means differ by more than 10% (5% for sizes)."
    else:
        finding = "There are no two groups of one sex to compare."
    used = faces.image_format
    region = "the face's own pixels" if used and used.mask else "what is in view"
    counted = "the inner face" if used and not used.mask else "those pixels"
    blocks: list[Block] = [
        *map(Caution, cautions),
        Table(means, f"Means over the {label} photographs, without the averages.", digits=1),
        Plot("measures", partial(_strips, people, headings), "A dot is a face, and a bar is a mean."),
        Text(
            f"Luminance is the mean grey level (0 to 255) of {region}, and contrast is its standard "
            f"deviation. The greys in use are the fewest that cover nine tenths of {counted}: a face with "
            "fewer shows less of its shading. The inner face runs from brows to mouth. Face size is the root "
            "mean square distance of the landmarks from their centre, in pixels. Clipped pixels are pure "
            "black or white."
        ),
    ]
    return Section("The groups compared", blocks, [finding])


def _strips(people: pd.DataFrame, headings: dict[str, str]) -> Figure:
    figure, axes = wrapped_panels(len(headings), 4, (1.75, 1.9))
    groups, sexes = sorted(set(people["group"])), sorted(set(people["sex"]))
    ticks = groups
    if len("".join(groups)) > 14:
        ticks = [str(number) for number in range(1, len(groups) + 1)]
        figure.supxlabel(
            wrapped("; ".join(map(" = ".join, zip(ticks, groups, strict=True))), 6), size="medium"
        )
    for axis, (column, heading) in zip(axes, headings.items(), strict=True):
        for (group, sex), rows in people.groupby(["group", "sex"]):
            turn, width = sexes.index(sex), 0.7 / len(sexes)
            x = groups.index(group) - 0.35 + width * (turn + np.linspace(0.15, 0.85, len(rows) + 2))
            dots = look(turn, str(sex)) | {"linestyle": "", "alpha": 0.5, "markersize": 2}
            axis.plot(x[1:-1], rows[column], **dots)
            axis.plot(x[[0, -1]], [rows[column].mean()] * 2, color="black")
        middle = people[column].mean()
        axis.update_datalim([(0, 0.9 * middle), (0, 1.1 * middle)])  # so that a trifle looks like one
        axis.set_title(heading)
        axis.set_xticks(range(len(groups)), ticks)
        axis.locator_params("y", nbins=4)
    legend(figure, axes[:1])
    return figure


def _group_section(faces: FaceSet, group: str, rows: pd.DataFrame) -> Section:
    marks = " Each cross should sit on a pupil." if faces.image_format else ""
    plots = [
        Plot(f"{group}-{label}", partial(_sheet, faces, same, 8), f"{len(same)} {label} photographs.{marks}")
        for label, same in rows.sort_values("sex", kind="stable").groupby("expression")
    ]
    return Section(f"Group {group}", plots)


def _sheet(faces: FaceSet, rows: pd.DataFrame, across: int) -> Figure:
    """Labelled images in rows, with a cross where alignment put each pupil."""
    images = [faces.image(face, label) for face, label in rows[["face", "expression"]].values]
    width = SHEET_PIXELS // across
    scale = (width - 4) / images[0].width
    height = round(images[0].height * scale) + LABEL_PIXELS
    sheet = Image.new("RGB", (SHEET_PIXELS, height * -(-len(images) // across)), "white")
    figure = Figure((SHEET_INCHES, SHEET_INCHES * sheet.height / SHEET_PIXELS))
    axis, eyes = figure.add_axes((0, 0, 1, 1)), []
    for place, (image, (_, row)) in enumerate(zip(images, rows.iterrows(), strict=True)):
        left, top = place % across * width, place // across * height
        sheet.paste(ImageOps.scale(image, scale), (left, top))
        label = f"{row['face']}, {row['expression'] if row['average'] else row['sex']}".rstrip(", ")
        axis.text(left + width / 2, top + height - 12, label, ha="center")
        eyes += list((_pupils(faces, row) + 0.5) * scale - 0.5 + (left, top))
    axis.imshow(sheet, interpolation="none")
    axis.plot(*np.reshape(eyes, (-1, 2)).T, "+", color="#00e5ff", markersize=4, markeredgewidth=0.6)
    axis.set_axis_off()
    return figure


def _pupils(faces: FaceSet, row: pd.Series) -> np.ndarray:
    if row["average"] or not faces.image_format or "eye_distance" not in row:
        return np.empty((0, 2))
    if (points := faces.landmarks(row["face"], row["expression"])) is not None:
        return points[:2]
    return np.add(faces.image_format.eye_midpoint, np.outer([-0.5, 0.5], [row["eye_distance"], 0]))
