"""Checked input, and small measures, that the face-space models share."""

from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..protocols.errors import FacespaceError, listing, suggest
from .dataset import CannotAnalyseError


def check_option(name: str, value: str, allowed: Any) -> None:
    """Refuse a value that the Literal type `allowed` does not list."""
    if value not in get_args(allowed):
        raise FacespaceError(f"{name} cannot be '{value}'. {suggest(str(value), get_args(allowed))}")


def as_matrix(values: pd.DataFrame | ArrayLike, name: str) -> pd.DataFrame:
    """A table of numbers with distinct labels. An array's labels are its positions."""
    try:
        numbers = values.to_numpy(float) if isinstance(values, pd.DataFrame) else np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise FacespaceError(f"{name} must hold only numbers ({error}). Put labels in the index.") from error
    if numbers.ndim != 2 or not numbers.size:
        raise FacespaceError(f"{name} has shape {numbers.shape}. Give a table with a row for each face.")
    axes = values.axes if isinstance(values, pd.DataFrame) else []
    for axis in axes:
        if axis.has_duplicates:
            raise FacespaceError(f"{name} has {listing(axis[axis.duplicated()])} twice. Keep one.")
    index, columns = axes or (None, None)
    return pd.DataFrame(numbers, index, columns, copy=False)


def pair_values(matrix: pd.DataFrame | ArrayLike, name: str) -> tuple[pd.Index, np.ndarray]:
    """A square matrix's labels, and its value for each pair in the order of `scipy...pdist`.

    Columns are matched to rows by label. The two triangles are averaged, and either may be blank.
    """
    table = as_matrix(matrix, name)
    rows, columns = (list(map(str, axis.tolist())) for axis in table.axes)
    if odd := sorted({*rows} ^ {*columns}):
        raise FacespaceError(
            f"{name} is {len(rows)} x {len(columns)}, and has {listing(odd)} as only a row or only a column. "
            "Give a square matrix with the same labels on both sides."
        )
    values = table.to_numpy()
    if rows != columns:
        values = values[:, [columns.index(row) for row in rows]]
    if np.isinf(values).any():
        raise FacespaceError(f"{name} holds an infinite value. Leave a missing pair blank (NaN).")
    middle = (np.fmin(values, values.T) + np.fmax(values, values.T)) / 2
    return table.index, middle[~np.tri(len(rows), dtype=bool)]


def face_groups(trials: pd.DataFrame, *columns: tuple[str, str]) -> pd.Series:
    """Each face's group, in the order of the faces' names, from pairs of columns (face, group)."""
    sides = [
        trials.loc[:, list(pair)].drop_duplicates().set_axis(["face", "group"], axis=1) for pair in columns
    ]
    found = pd.concat(sides).drop_duplicates()
    if (found == "").any(axis=None):
        raise CannotAnalyseError("Some trials do not name the face or its group. Fill in those columns.")
    if len(twice := found["face"][found["face"].duplicated()]):
        raise CannotAnalyseError(
            f"Face {listing(sorted(twice))} is in two groups. Give each face its own ID."
        )
    return found.set_index("face").sort_index().loc[:, "group"]


def squared_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Over all cells. It is 0 where either does not vary."""
    first, second = first - first.mean(), second - second.mean()
    spread = np.vdot(first, first) * np.vdot(second, second)
    return float(np.vdot(first, second) ** 2 / spread) if spread > 1e-300 else 0.0


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """top / bottom, and `otherwise` where there is nothing to divide by."""
    result = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), otherwise, float)
    return np.divide(top, bottom, out=result, where=bottom > 0)
