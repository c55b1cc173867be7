"""Tables of variables, checked and standardised for the multivariate analyses."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..protocols.errors import listing
from .dataset import CannotAnalyseError

Variables = pd.DataFrame | pd.Series | ArrayLike


def as_variables(variables: Variables) -> pd.DataFrame:
    """A row a case and a column a variable. An array's are numbered from 0."""
    if isinstance(variables, pd.DataFrame):
        return variables
    return variables.to_frame() if isinstance(variables, pd.Series) else pd.DataFrame(np.asarray(variables))


def finite_values(table: pd.DataFrame) -> np.ndarray:
    """The table's numbers, or a message that names the column that has something else."""
    if table.empty:
        raise CannotAnalyseError("The table is empty. Give a row a face and a column a variable.")
    try:
        values = table.to_numpy(float)
    except (TypeError, ValueError):
        values = table.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    if (wrong := ~np.isfinite(values)).any():
        column = wrong.any(axis=0).argmax()
        raise CannotAnalyseError(
            f"'{table.columns[int(column)]}' is missing or not a number in rows "
            f"{listing(table.index[wrong[:, column]])}. Leave out those rows, or that variable."
        )
    return values


def constant(values: np.ndarray) -> np.ndarray:
    """Which columns vary by no more than rounding error."""
    return np.ptp(values, axis=0) <= 1e-12 * np.abs(values).max(axis=0)


def z_scores(table: pd.DataFrame) -> np.ndarray:
    """Each column with mean 0 and SD 1 (n - 1 in the denominator)."""
    values = finite_values(table)
    if (flat := constant(values)).any():
        raise CannotAnalyseError(
            f"Every face has the same value of {listing(table.columns[flat])}. Leave out what does not vary."
        )
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def require_faces(faces: int, least: int, variables: int) -> None:
    if faces < least:
        raise CannotAnalyseError(
            f"Too few faces: {variables} variables need at least {least} with complete data, not {faces}. "
            "Add faces, or use fewer variables."
        )
