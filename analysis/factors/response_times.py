"""Response times on correct trials, for any task."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.columns import FACE_GROUP, OBSERVER_GROUP
from ..dataset import Dataset
from ..results import Result
from .measures import Measure, Score, mean_of
from .outliers import RULE, outliers
from .stage import by_cell

_LIKELY_MILLISECONDS = 100  # as a median
TIME = Measure(
    "rt",
    [Score("rt", mean_of("rt")), Score("log_rt", mean_of("log_rt"))],
    predicted=0,
    finding="response_time_difference",
    digits=3,
    unit=" s",
)


def response_time_stages(
    title: str,
    data: Dataset,
    task: str,
    trials: pd.DataFrame,
    correct: pd.Series | None = None,
    faces: Sequence[str] = ("face",),
) -> list[Result]:
    """Where no answer is right or wrong, as in ratings, leave out `correct`: every timed answer counts.

    There is no result where no such trial was timed.
    """
    title, factors = f"{title}: response times", data.factors_of(task)
    which = "answered" if correct is None else "correct"
    timed = trials.reindex(columns=["rt"])["rt"].notna() & (True if correct is None else correct)
    if not timed.any():
        return []
    who = ["participant", OBSERVER_GROUP, FACE_GROUP, *factors]
    trials = without_outliers(trials.loc[timed, [*who, "own_group", *faces, "rt"]], list(factors))
    kept, measure = trials["rt"], replace(TIME, faces=faces)
    by_observer = trials.groupby(who)["rt"].agg(
        trials="size", kept="count", mean_rt="mean", median_rt="median"
    )
    share = f"{kept.isna().mean():.1%}"
    lost = f"The limits on response times removed {share} of the {which} trials of the {task} task."
    return [
        replace(
            result,
            tables={**result.tables, "rt_by_observer": by_observer.reset_index()} if result.tables else {},
            cautions=[*result.cautions, *_cautions(kept)],
            choices=[*result.choices, f"Response times were taken from {which} trials. {RULE}", lost],
        )
        for result in by_cell(title, data, task, [(trials, measure)], aside=True)
    ]


def without_outliers(trials: pd.DataFrame, factors: Sequence[str]) -> pd.DataFrame:
    """With `log_rt`. An outlier's times are NaN."""
    kept = trials["rt"].where(~outliers(trials, ["participant", FACE_GROUP, *factors]))
    return trials.assign(rt=kept, log_rt=np.log(kept))


def _cautions(times: pd.Series) -> Iterable[str]:
    if times.median() > _LIKELY_MILLISECONDS:
        yield (
            f"The median of the column 'rt' is {times.median():.0f}, which is read as seconds. If it is in "
            "milliseconds, import the table with 'multiply: 0.001' for rt."
        )
