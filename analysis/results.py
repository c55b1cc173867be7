"""What a stage of the analysis gives. The report only draws it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..common.errors import CannotAnalyseError
from .findings import Finding
from .stats.contrasts import Contrast


@dataclass(frozen=True, eq=False)
class Result:
    title: str
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # each is saved as tables/NAME.csv
    findings: Sequence[Finding] = ()
    cautions: Sequence[str] = ()
    apa: Sequence[str] = ()  # sentences for a paper's results section
    choices: Sequence[str] = ()  # those in force, as sentences for its Method
    lacks: str | None = None  # why the stage did not run
    protocol: str = ""  # the pipeline fills these two in
    one_of_several: bool = False  # whether the stage ran on other protocols too
    drawing: str = ""  # which of the report's drawings shows it. With none, its tables are shown as they are
    details: Any = None  # what that drawing needs besides the tables


class Headline(NamedTuple):
    """A task's leading test of own against other faces, for one observer group."""

    observer_group: str
    own: str
    people: int
    contrast: Contrast
    about: str = ""  # what is compared, where the measure does not say

    @property
    def comparison(self) -> str:
        return f"{self.about}: " * bool(self.about) + f"{self.own} against {self.contrast.other_group}"


def attempt(title: str, stage: Callable[..., Result], *arguments: Any) -> Result:
    """The result of `stage(title, *arguments)`, or one that says what the stage lacks."""
    try:
        return stage(title, *arguments)
    except CannotAnalyseError as error:
        return Result(title, lacks=str(error))


def stacked(parts: Iterable[tuple[Mapping[str, str], pd.DataFrame]]) -> pd.DataFrame:
    """Tables one under another, each with its keys as the first columns."""
    if not (parts := list(parts)):
        return pd.DataFrame()
    keys, frames = zip(*parts, strict=True)
    repeated = pd.DataFrame(keys).iloc[np.repeat(range(len(keys)), [*map(len, frames)])]
    return pd.concat([repeated.reset_index(drop=True), pd.concat(frames, ignore_index=True)], axis=1)


def filled(**tables: pd.DataFrame | list[dict[str, Any]]) -> dict[str, pd.DataFrame]:
    """Those of the tables that have rows."""
    return {name: pd.DataFrame(table) for name, table in tables.items() if len(table)}
