"""The analysis by cell, which is the same for every task: trials and a measure in, a result out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...common.errors import CannotAnalyseError, joined
from ...data.columns import FACE_GROUP, OBSERVER_GROUP
from ...protocols.tasks.base import Protocol
from ..dataset import Dataset, Levels
from ..results import Result, filled, stacked
from ..screening.tidy import SITE
from ..wording import factors_named, label
from .effects import Tests
from .layout import sort_into_cells
from .measures import Measure
from .outliers import FASTEST, MOST_SDS

MOST_FACTORS = 5
MOST_PLOTTED = 12  # combinations of levels in one plot
_CHOICE = (
    "Each factor's effect, and each interaction with the other factors, face group (own or other) and "
    "observer group, was tested over both people and faces, with all cells weighing equally. Effects of "
    "several df had Box's (1954) correction. Classical analyses of variance over people are given beside "
    "them. These tests are two-sided, and are not corrected for their number. A result that would "
    "not be reliable after Holm's (1979) correction says so."
)


class Means(NamedTuple):
    """What one interaction plot shows."""

    measure: Measure
    factors: Levels
    table: pd.DataFrame  # a row for each observer group, face group and combination of the levels


class Plotted(NamedTuple):
    task: str
    means: list[Means]
    own_groups: Mapping[str, str]  # as stored, by observer group
    leading: bool  # whether it answers the study's question


class _Analysed(NamedTuple):
    measure: Measure
    factors: Levels
    tests: Tests
    scores: pd.DataFrame  # by person and cell

    def means(self, factors: Levels) -> pd.DataFrame:
        """Of the people who are in the tests, so that the text, the table and the plot agree."""
        return _means(self.scores.loc[~self.scores["participant"].isin(self.tests.incomplete)], factors)

    def plots(self) -> Iterator[Means]:
        """A result may be sent to another process, and the scores' functions cannot go with it."""
        named = replace(self.measure, scores=(), also=())
        return (Means(named, some, self.means(some)) for some in _plotted(self.factors))

    def cautions(self) -> Iterator[str]:
        yield from self.tests.cautions
        if self.scores["trials"].median() < (fewest := self.measure.fewest_trials):
            yield (
                f"With under {fewest} trials in a cell, each person's {label(self.measure.name)} is pulled "
                "towards 0, and so are these means and differences. The pooled scores are not."
            )

    def choices(self, task: str) -> Iterator[str]:
        kinds = {"within": self.tests.within, "between": self.tests.between}
        if taken := " and ".join(f"{joined(some)} {kind} people" for kind, some in kinds.items() if some):
            yield from (f"In the {task} task, the analysis took {taken}.", _CHOICE)
        if self.measure.choice:
            yield self.measure.choice


def cell_stages(title: str, data: Dataset, task: str, trials: pd.DataFrame, measure: Measure) -> list[Result]:
    """No result where there is no factor, and every observer group has one own face group."""
    return by_cell(title, data, task, [(trials, measure)])


def by_cell(
    title: str,
    data: Dataset,
    task: str,
    measured: Iterable[tuple[pd.DataFrame, Measure]],
    aside: bool = False,
) -> list[Result]:
    """One result for several measures, each with its own trials.

    A measure that is an `aside`, as response time is, has no other stage. So face groups are always compared.
    """
    analysed: list[_Analysed] = []
    cautions, used = [], {}
    for trials, measure in measured:
        used |= (factors := _varied(trials, data.factors_of(task)))
        levelled = (trials[list(factors)] != "").all(axis=1)
        if unlevelled := (~levelled).sum():
            cautions.append(
                f"{unlevelled} trials have no level of {' or '.join(factors)}, and are left out here."
            )
        try:
            one = _analyse(trials.loc[levelled] if unlevelled else trials, measure, factors, aside)
        except CannotAnalyseError as error:
            why = f"The factors {joined(factors or [FACE_GROUP])} cannot be analysed: {error}."
            return [Result(f"{title} by cell", lacks=why)]
        if one and one.scores["value"].isna().all():
            cautions.append(f"Nobody has enough answers in any cell for a score in {label(measure.name)}.")
        elif one:
            analysed.append(one)
            cautions += one.cautions()
    if not analysed:
        return [Result(f"{title} by cell", lacks=cautions[-1])] if used else []
    plots = [plot for one in analysed for plot in one.plots()]
    owns = pd.concat([one.scores for one in analysed]).groupby(OBSERVER_GROUP)["own_group"].first()
    return [
        Result(
            f"{title} by {factors_named(used or [FACE_GROUP])}",
            _tables(analysed),
            [finding for one in analysed for finding in one.tests.findings],
            [*dict.fromkeys(cautions)],
            [sentence for one in analysed for sentence in one.tests.apa],
            [*dict.fromkeys(choice for one in analysed for choice in one.choices(task))],
            drawing="cells",
            details=Plotted(task, plots, {str(name): own for name, own in owns.items()}, not aside),
        )
    ]


def _analyse(trials: pd.DataFrame, measure: Measure, factors: Levels, aside: bool) -> _Analysed | None:
    """None where the task's own stage has said all that there is to say."""
    if len(factors) > MOST_FACTORS or trials.empty:
        raise CannotAnalyseError(f"it needs at most {MOST_FACTORS}, and trials with a level of each")
    levels_each = trials.groupby("participant")[list(factors)].nunique().max() if factors else {}
    within = {name: factors[name] for name in factors if levels_each[name] > 1}
    between = {name: factors[name] for name in factors if name not in within}
    tests = Tests(trials, measure, within, between, overall=aside)
    if not (factors or tests.findings or aside):
        return None
    return _Analysed(measure, factors, tests, _by_observer(trials, measure, within, between))


def _tables(analysed: Sequence[_Analysed]) -> dict[str, pd.DataFrame]:
    return filled(
        cell_means=stacked(({"measure": one.measure.name}, one.means(one.factors)) for one in analysed),
        factor_tests=[row for one in analysed for row in one.tests.effects],
        advantage_by_level=[row for one in analysed for row in one.tests.differences],
        cells_by_observer=stacked(
            ({"measure": one.measure.name}, one.scores.drop(columns="own_group")) for one in analysed
        ),
    )


def planned_tests(protocol: Protocol, measure: str, timed: str = "correct") -> Iterator[str]:
    """For a description of the study, before it has data."""
    if protocol.factors:
        yield (
            f"In {measure}, the effect of {joined(protocol.factors)}, and every interaction with another "
            "factor, with face group or with observer group, will be tested over both people and faces, "
            "two-sided at alpha = .05 and without correction. Face groups will also be compared at each "
            "level."
        )
    yield (
        f"Response times on {timed} trials will be tested in the same way, without those under {FASTEST:g} s "
        f"or more than {MOST_SDS} robust SDs from the median of the person's cell, on a logarithmic scale."
    )


def _varied(trials: pd.DataFrame, factors: Levels) -> dict[str, list[str]]:
    """The factors of which these trials have several levels."""
    met = {name: set(trials[name].unique()) for name in factors}
    present = {name: [level for level in factors[name] if level in met[name]] for name in factors}
    return {name: levels for name, levels in present.items() if len(levels) > 1}


def _by_observer(trials: pd.DataFrame, measure: Measure, within: Levels, between: Levels) -> pd.DataFrame:
    """A row for each person and cell in which they had trials, with each score that is their own."""
    levels = {FACE_GROUP: sorted(trials[FACE_GROUP].unique()), **within}
    cells = sort_into_cells(trials, levels, measure.faces)
    people = trials.drop_duplicates("participant")[["participant", OBSERVER_GROUP, "own_group", *between]]
    table = people.merge(pd.DataFrame(product(*levels.values()), columns=list(levels)), how="cross")
    table["trials"] = cells.sums(np.ones(len(trials))).ravel().astype(int)
    for place, score in enumerate((measure.scores[0], *measure.also)):
        table[score.name if place else "value"] = score.function(cells).values.ravel()
    return table.loc[table["trials"] > 0]


def _means(scores: pd.DataFrame, factors: Levels) -> pd.DataFrame:
    """Over people, each of whom is first averaged over any other factors."""
    keys = [OBSERVER_GROUP, *factors, FACE_GROUP]
    ordered = scores.astype({name: pd.CategoricalDtype([*levels]) for name, levels in factors.items()})
    people = ordered.groupby([*keys, "participant"])["value"].mean().dropna()
    table = people.groupby(keys).agg(people="size", mean="mean", sd="std").reset_index()
    margin = stdtrit(table["people"] - 1, 0.975) * table["sd"] / np.sqrt(table["people"])
    table = table.assign(ci_low=table["mean"] - margin, ci_high=table["mean"] + margin)
    return table.astype(dict.fromkeys(factors, str))


def _plotted(factors: Levels) -> Iterator[Levels]:
    """All factors in one plot if they fit, and sites in their own."""
    together = {name: levels for name, levels in factors.items() if name != SITE}
    if np.prod([*map(len, together.values())]) > MOST_PLOTTED:
        together = {}
    yield from [together] * bool(together)
    yield from ({name: levels} for name, levels in factors.items() if name not in together)
