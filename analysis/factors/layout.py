"""One measure's trials laid out as groups of people by cells, ready for a test of any effect."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError
from ...data.columns import FACE_GROUP
from ..dataset import Levels
from ..stats.basic import Estimate, TTest, jointly
from ..stats.contrasts import BOTH, FEWEST_FACES
from ..stats.factorial import EffectTest, Summary, over_both, over_people_only, summarise, weights
from ..wording import factors_named
from .cells import Cells
from .measures import Measure

UNPOOLED = "people (variances not pooled)"
MOST_CELLS = 256  # of one person


class Effect(NamedTuple):
    """One main effect or interaction, with a test on each score."""

    levels: Levels  # of the factors that are tested, in the order of the axes of `means`
    means: np.ndarray  # of the first score, averaged over the other factors
    people: int
    over: str
    agreeing: dict[str, EffectTest]  # the scores that must agree, as far as they could be tested
    also: dict[str, EffectTest]
    classical: dict[str, EffectTest]  # over people alone, for each score that is a person's own

    @property
    def test(self) -> TTest | Estimate:
        """It is as weak as its weakest score."""
        first, *others = self.agreeing.values()
        if self.means.size == 2 ** len(self.levels):
            return jointly(first.as_t, *(_in_units_of(first.as_t, each.as_t) for each in others))
        return Estimate(p=float(np.max([each.p for each in (first, *others)])))


@dataclass(frozen=True, eq=False)
class Layout:
    measure: Measure
    within: Levels
    between: Levels
    groups: dict[tuple[str, ...], list[Summary]]  # by the levels of `between`; a summary for each score
    over: str
    incomplete: list[str]  # the people who lack a cell
    alone: list[str]  # those who have nobody else in their group

    @classmethod
    def of(cls, trials: pd.DataFrame, measure: Measure, within: Levels, between: Levels) -> Self:
        everyone = sort_into_cells(trials, within, measure.faces)
        complete = np.isfinite(measure.scores[0].function(everyone).values.sum(axis=1))
        if not complete.any():
            raise CannotAnalyseError(f"nobody has a score at every combination of {factors_named(within)}")
        over = BOTH if _samples_faces(trials, measure.faces) else UNPOOLED
        firsts = np.unique(everyone.person, return_index=True)[1]
        members: dict[tuple[str, ...], list[int]] = {}
        for person, key in enumerate(trials[list(between)].iloc[firsts].itertuples(index=False, name=None)):
            members.setdefault(key, []).extend([person] * bool(complete[person]))
        groups = {
            key: _summaries(everyone.of_people(people), measure, over == BOTH)
            for key, people in members.items()
            if len(people) > 1
        }
        names = trials["participant"].to_numpy()[firsts]
        alone = [names[people[0]] for people in members.values() if len(people) == 1]
        return cls(measure, within, between, groups, over, names[~complete].tolist(), alone)

    def effect(self, tested: Collection[str], at: Levels | None = None) -> Effect:
        """The interaction of the `tested` factors, within the levels that `at` names."""
        at = at or {}
        levels, groups = self._crossed([name for name in self.between if name in tested], at)
        shape = [len(groups) // math.prod(map(len, levels.values())), *map(len, levels.values())]
        between = weights(shape, [False, *[True] * len(levels)])

        chosen = {name: at.get(name, every) for name, every in self.within.items()}
        places = np.ix_(*([self.within[name].index(level) for level in chosen[name]] for name in chosen))
        sizes = [*map(len, self.within.values())]
        cells = np.arange(math.prod(sizes)).reshape(sizes)[places]
        within = (
            weights(cells.shape, [name in tested for name in chosen])
            @ np.eye(math.prod(sizes))[cells.ravel()]
        )

        scores = (*self.measure.scores, *self.measure.also)
        by_score = {score.name: summaries for score, *summaries in zip(scores, *groups, strict=True)}
        tests = {name: over_both(each, between, within) for name, each in by_score.items()}
        also = {score.name: tests.pop(score.name) for score in self.measure.also}
        quoted = scores[0].name
        means = np.array([group.means[cells] for group in by_score[quoted]]).reshape(*shape, *cells.shape)
        others = [axis for axis, name in enumerate(chosen, len(shape)) if name not in tested]
        return Effect(
            {**levels, **{name: chosen[name] for name in chosen if name in tested}},
            means.mean(axis=(0, *others)),
            sum(int(group.people) for group in by_score[quoted]),
            self.over,
            {name: test for name, test in tests.items() if name == quoted or np.isfinite(test.p)},
            also,
            {name: over_people_only(by_score[name], between, within) for name in (quoted, *also)},
        )

    def _crossed(self, tested: Sequence[str], at: Levels) -> tuple[Levels, list[list[Summary]]]:
        """Groups are compared only with those that are alike in the other factors."""
        strata: dict[tuple[str, ...], dict[tuple[str, ...], list[Summary]]] = {}
        for key, summaries in self.groups.items():
            named = dict(zip(self.between, key, strict=True))
            if all(level in at.get(name, [level]) for name, level in named.items()):
                levels = tuple(named.pop(name) for name in tested)
                strata.setdefault(tuple(named.values()), {})[levels] = summaries
        if not strata:
            raise CannotAnalyseError("a test needs two people of one group who have a score in every cell")
        met = [
            set(each) for each in zip(*(key for stratum in strata.values() for key in stratum), strict=True)
        ]
        present = {
            name: [level for level in self.between[name] if level in some]
            for name, some in zip(tested, met, strict=True)
        }
        for name in (name for name in tested if len(present[name]) < 2):
            raise CannotAnalyseError(f"only one level of {factors_named([name])} has two people or more")
        wanted = list(product(*present.values()))
        whole = [stratum for stratum in strata.values() if len(stratum) == len(wanted)]
        if not whole:
            raise CannotAnalyseError(
                f"too few combinations of {factors_named(self.between)} have two people or more to tell "
                "them apart"
            )
        return present, [stratum[levels] for stratum in whole for levels in wanted]


def _in_units_of(quoted: TTest, other: TTest) -> TTest:
    """With the same t and p. A weaker test then stretches the joint interval towards 0, and only that way."""
    se = quoted.se * abs(quoted.t / other.t) if abs(other.t) > abs(quoted.t) else quoted.se
    return TTest(other.t * se, se, other.df)


def sort_into_cells(trials: pd.DataFrame, within: Levels, faces: Sequence[str]) -> Cells:
    """People are in the order in which they first appear. Every trial must be at one of the levels."""
    sizes = [*map(len, within.values())]
    if math.prod(sizes) > MOST_CELLS:
        raise CannotAnalyseError(f"{factors_named(within)} make over {MOST_CELLS} cells for each person")
    codes = [pd.Index(levels).get_indexer(pd.Index(trials[name])) for name, levels in within.items()]
    person, people = pd.factorize(trials["participant"])
    face, names = pd.factorize(pd.concat([trials[column] for column in faces]))
    shape = len(people), math.prod(sizes), len(names)
    numbers = {
        str(name): each.to_numpy(float) for name, each in trials.select_dtypes(["number", bool]).items()
    }
    return Cells(numbers, person, np.ravel_multi_index(codes, sizes), face.reshape(len(faces), -1), shape)


def _summaries(cells: Cells, measure: Measure, faces_sampled: bool) -> list[Summary]:
    scored = (score.function(cells) for score in (*measure.scores, *measure.also))
    return [summarise(values, cells.by_face(parts * faces_sampled)) for values, parts in scored]


def _samples_faces(trials: pd.DataFrame, faces: Sequence[str]) -> bool:
    shown = pd.concat([trials[[FACE_GROUP, name]].set_axis([FACE_GROUP, "face"], axis=1) for name in faces])
    shown = shown.drop_duplicates()
    return bool((shown["face"] != "").all() and shown.value_counts(FACE_GROUP).min() >= FEWEST_FACES)
