"""What the drawings of similarity and naming share."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...results import Result
from ...wording import LABELS, label
from ..blocks import BesidePaper, Block, Table
from ..figures import GREY, face_looks, wrapped

PERCENTAGES = ("hit_rate", "false_alarm_rate")


def own_rows(result: Result, name: str) -> pd.DataFrame:
    """A table without the observer group, which the section's title gives."""
    return result.tables[name].drop(columns="observer_group")


def tests_table(
    result: Result, name: str, caption: str, paper: Mapping[tuple[str, str], str]
) -> Iterator[Block]:
    """The tests that could be made, and those that the `paper` has for the same measure and sample."""
    if name not in result.tables:
        return
    frame = own_rows(result, name)
    measures: list[str] = frame["measure"].tolist()
    shown = frame.drop(columns="effect_size").assign(
        measure=[label(each) + "\xa0%" * (each in PERCENTAGES) for each in measures],
        paper=[
            paper.get(key, "").replace(" = ", "\xa0=\xa0")
            for key in zip(measures, frame["over"], strict=True)
        ],
    )
    shown.loc[frame["measure"].isin(PERCENTAGES), ["first", "second", "difference", "ci_low", "ci_high"]] *= (
        100
    )
    if len(set(frame["other_group"])) == 1:
        shown = shown.drop(columns="other_group")
    if measures[0] in LABELS:
        shown = shown.rename(columns={"first": "own", "second": "other"})
    note = (
        " Trust the tests over both. Those over faces take each face's value as independent of the rest, and "
        "those over people hold only for these very faces, so both find effects too easily."
    )
    yield Table(shown.drop(columns="paper"), caption + note, source=name)
    beside = shown.loc[shown["paper"] != ""].drop(columns=["difference", "ci_low", "ci_high"])
    if len(beside):
        yield BesidePaper(
            2004, Table(beside, f"{caption} The paper's t is shown without its sign.", source=name)
        )


def draw_matrix(
    axes: Axes, matrix: pd.DataFrame, groups: pd.Series, own: str, meaning: str, **style: object
) -> None:
    """A faces x faces table as a picture, in blocks by face group. `meaning` labels its colour bar."""
    members = {group: groups.loc[groups == group].index for group in face_looks(groups, own)}
    order = [face for faces in members.values() for face in faces]
    image = axes.imshow(
        matrix.loc[order, order].to_numpy(), cmap="Blues", interpolation="none", aspect="auto"
    )
    image.set(**style)
    sizes = np.array([len(faces) for faces in members.values()])
    edges = sizes.cumsum() - 0.5
    for edge in edges[:-1]:
        axes.axhline(edge, color=GREY, linewidth=0.6)
        axes.axvline(edge, color=GREY, linewidth=0.6)
    across = down = [wrapped(group, 0.9) for group in members]
    if max(len(line) for name in down for line in name.splitlines()) * len(members) > 22:
        across = [str(number) for number in range(1, len(members) + 1)]
        down = [wrapped(f"{number}. {group}", 1.2) for number, group in zip(across, members, strict=True)]
    axes.set_xticks(edges - sizes / 2, across)
    axes.set_yticks(edges - sizes / 2, down)
    axes.spines[:].set(visible=True, color=GREY)
    axes.figure.colorbar(image, ax=axes, shrink=0.8, label=meaning)
