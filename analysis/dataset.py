"""What the stages are given: the checked trials of the included sessions, and their context."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..common.errors import CannotAnalyseError
from ..common.seeds import stream
from ..protocols.analysis_options import AnalysisOptions
from ..stimuli.faceset import FaceSet

T = TypeVar("T")
Levels = Mapping[str, Sequence[str]]  # by factor, in order


@dataclass(frozen=True, eq=False)
class Dataset:
    """`trials` has a table for each task that has data, without practice or interrupted trials.

    Every table has the text columns `participant`, `observer_group`, `own_group` (that observer group's
    own face groups, as `own_groups` reads them; empty when unknown), `protocol` and `phase`, and the numbers
    `block`, `trial` and `rt`. Absent text is empty and absent numbers are NaN. A participant has one session
    in a table, or one at each level of a factor such as the visit.

    - recognition: test trials, of one protocol. `face`, `face_group`, `studied` (bool), `said_old` (1, 0,
      or NaN if unanswered), `response` (1 = certain old up to `scale_max`; NaN for old/new answers),
      `list`, `block_order` (text).
    - rating: `face`, `face_group`, `question`, `response`, `scale_min`, `scale_max` (0 and 1 for yes/no).
    - similarity: one protocol. `left_face`, `right_face`, `left_group`, `right_group`, `response` (high is
      similar), `scale_min`, `scale_max`.
    - naming: all phases, of one protocol. `face`, `face_group`, `cycle`, `name`, `response`, `chosen_face`
      (empty if unanswered), `correct` (1, 0, or NaN where nothing was asked).
    - any other task: the columns of its declaration, and `said_old` if its answers have two sides.
    """

    trials: Mapping[str, pd.DataFrame]
    face_sets: Mapping[str, FaceSet] = field(default_factory=dict)  # by task, where the images are at hand
    # A row an answer: participant, protocol, item (such as contact_now_A), response (a number), label.
    questionnaire: pd.DataFrame = field(default_factory=pd.DataFrame)
    options: AnalysisOptions = field(default_factory=AnalysisOptions)
    seed: int = 0
    simulated: bool = False
    # By task, each factor's levels in order. A factor is a text column of that task's trials.
    factors: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    _shared: dict[Callable, Any] = field(default_factory=dict, init=False, repr=False)

    def shared(self, make: Callable[["Dataset"], T]) -> T:
        """What `make` gives for these data, worked out once however many stages ask."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return self._shared[make]

    def task(self, task: str) -> pd.DataFrame:
        if task not in self.trials:
            raise CannotAnalyseError(f"There are no {task} sessions.")
        return self.trials[task]

    def factors_of(self, task: str) -> Mapping[str, tuple[str, ...]]:
        return self.factors.get(task, {})

    def protocol(self, task: str) -> str:
        """The name of the task's protocol, or the names of those that are analysed together."""
        names = self.trials.get(task, {}).get("protocol")
        return "" if names is None else " + ".join(sorted(names.unique()))

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each use, so that no result depends on which stages ran before."""
        return stream(self.seed, purpose)
