"""Wording, tables and pictures that the 1994 study's sections share."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..dataset import Dataset
from ..structure import Sample
from .blocks import Text

_LABELS = {"d_prime": "d′", "criterion": "C", "hit_rate": "hit rate", "false_alarm_rate": "false alarm rate"}
_FACE_WIDTH = 1.0  # inches
_MOST_PIXELS = 160  # across a face


def label(variable: str) -> str:
    return _LABELS.get(variable, variable)


def described(sample: Sample) -> str:
    """Such as `B faces (other group for A observers)`."""
    observers = f"{sample.observers} observers"
    if sample.own is None:
        return f"{sample.group} faces" + (f" ({observers})" if sample.observers else "")
    return f"{sample.group} faces ({'own' if sample.own else 'other'} group for {observers})"


def calibration(data: Dataset) -> list[Text]:
    text = "These responders are simulated, so agreement with the paper shows calibration, not replication."
    return [Text(text)] if data.simulated else []


def stacked(parts: Iterable[tuple[Mapping[str, str], pd.DataFrame]]) -> pd.DataFrame:
    """Tables one under another, each with its keys as the first columns."""
    frames = [frame.assign(**keys).loc[:, [*keys, *frame.columns]] for keys, frame in parts]
    return pd.concat(frames, ignore_index=True)


def mosaic(images: Sequence[Sequence[np.ndarray]], rows: Sequence[str], columns: Sequence[str]) -> Figure:
    """Rows of images with grey levels from 0 to 255, drawn as one picture."""
    step = -(-images[0][0].shape[1] // _MOST_PIXELS)
    framed = [[np.pad(image[::step, ::step], 2, constant_values=255) for image in row] for row in images]
    height, width = framed[0][0].shape
    across, down = _FACE_WIDTH * len(columns), _FACE_WIDTH * len(rows) * height / width
    left, top = 0.2 + 0.075 * max(map(len, rows)), 0.45
    figure = Figure((left + across + 0.1, down + top))
    axes = figure.add_axes(
        (left / figure.get_figwidth(), 0, across / figure.get_figwidth(), down / (down + top))
    )
    picture = np.block(framed).astype(np.uint8)
    axes.imshow(np.dstack([picture] * 3), interpolation="none", extent=(0, across, down, 0))
    axes.set_axis_off()
    for row, text in enumerate(rows):
        axes.text(-0.08, down * (row + 0.5) / len(rows), text, ha="right", va="center")
    for column, text in enumerate(columns):
        axes.text(_FACE_WIDTH * (column + 0.5), -0.06, text, ha="center", va="bottom")
    return figure


def stretched(image: np.ndarray) -> np.ndarray:
    """From black at its least value to white at its greatest."""
    return np.interp(image, (image.min(), image.max()), (0, 255))
