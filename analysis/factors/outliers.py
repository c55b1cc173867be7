"""Which response times are left out."""

from collections.abc import Sequence

import pandas as pd

FASTEST = 0.2  # seconds; anything sooner was not an answer to the face
MOST_SDS = 3
_SD_IN_MADS = 1.4826
RULE = (
    f"Response times under {FASTEST:g} s were left out, and then those whose logarithm was more than "
    f"{MOST_SDS} robust SDs from the median of that person's cell. The SD was {_SD_IN_MADS} times the "
    "person's median absolute deviation from those medians (Leys et al., 2013). An effect on mean response "
    "time was claimed only where the mean of the logarithms showed it too."
)


def outliers(trials: pd.DataFrame, cell: Sequence[str]) -> pd.Series:
    """Each of a person's cells has its own median, so that a slow one loses no more trials than the rest."""
    logs = trials["rt"].where(trials["rt"] >= FASTEST).transform("log")
    distance = (logs - logs.groupby([trials[name] for name in cell]).transform("median")).abs()
    # The median of an odd number of trials is one of them, and says nothing of the spread.
    sd = _SD_IN_MADS * distance.where(distance > 0).groupby(trials["participant"]).transform("median")
    return logs.isna() | (distance > MOST_SDS * sd)
