"""The analysis by cell, which is the same for every task: trials and a measure in, a result out."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...common.errors import CannotAnalyseError
from ...protocols.tasks.base import Protocol
from ..dataset import Dataset
from ..results import Result, filled, stacked
from ..screening.tidy import SITE
from ..wording import joined, label
from .effects import Tested
from .layout import FACE_GROUP, OBSERVER_GROUP, Levels, sort_into_cells
from .measures import Measure
from .outliers import FASTEST, MOST_SDS

MOST_FACTORS = 5
MOST_PLOTTED = 12  # combinations of levels in one plot
_CHOICE = (
    "Each factor's effect, and each interaction with the other factors, face group (own or other) and "
    "observer group, was tested over both people and faces, with all cells weighing equally. Effects of "
    "several df had Box's (1954) correction. Classical analyses of variance over people are given beside "
    "them. These tests are two-sided, and are not corrected for their number."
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
    tested, people, plots, used, choices = Tested(), [], [], {}, []
    for trials, measure in measured:
        varied = _varied(trials, data.factors_of(task))
        used |= varied
        levelled = (trials[list(varied)] != "").all(axis=1)
        if not levelled.all():
            tested.cautions.append(
                f"{(~levelled).sum()} trials have no level of {' or '.join(varied)}, and are left out here."
            )
            trials = trials.loc[levelled]
        levels_each = trials.groupby("participant")[list(varied)].nunique().max() if varied else {}
        within = {name: varied[name] for name in varied if levels_each[name] > 1}
        between = {name: varied[name] for name in varied if name not in within}
        try:
            if len(varied) > MOST_FACTORS or trials.empty:
                raise CannotAnalyseError(f"it needs at most {MOST_FACTORS}, and trials with a level of each")
            tested.add(trials, measure, within, between, overall=aside)
            if not (varied or tested.findings or aside):
                continue
            scores = _by_observer(trials, measure, within, between)
        except CannotAnalyseError as error:
            return [
                Result(
                    f"{title} by cell",
                    lacks=f"The factors {joined(varied or [FACE_GROUP])} cannot be analysed: {error}.",
                )
            ]
        if scores["value"].isna().all():
            tested.cautions.append(
                f"Nobody has enough answers in any cell for a score in {label(measure.name)}."
            )
            continue
        people.append((measure, scores, varied))
        kinds = [
            f"{joined(some)} {kind} people"
            for kind, some in (("within", within), ("between", between))
            if some
        ]
        choices += [f"In the {task} task, the analysis took {' and '.join(kinds)}.", _CHOICE] * bool(varied)
        choices += [measure.choice] * bool(measure.choice)
        plots += [Means(measure, some, _means(scores, some)) for some in _plotted(varied)]
        if scores["trials"].median() < measure.fewest_trials:
            tested.cautions.append(
                f"With under {measure.fewest_trials} trials in a cell, each person's {label(measure.name)} "
                "is pulled towards 0, and so are these means and differences. The pooled scores are not."
            )
    if not people:
        return [Result(f"{title} by cell", lacks=tested.cautions[-1])] if used else []
    tables = filled(
        cell_means=stacked(({"measure": m.name}, _means(scores, some)) for m, scores, some in people),
        factor_tests=tested.effects,
        advantage_by_level=tested.differences,
        cells_by_observer=stacked(
            ({"measure": m.name}, scores.drop(columns="own_group")) for m, scores, _ in people
        ),
    )
    owns = pd.concat([scores for _, scores, _ in people]).groupby(OBSERVER_GROUP)["own_group"].first()
    names = joined(name.replace("_", " ") for name in used or [FACE_GROUP])
    return [
        Result(
            f"{title} by {names}",
            tables,
            tested.findings,
            [*dict.fromkeys(tested.cautions)],
            tested.apa,
            [*dict.fromkeys(choices)],
            drawing="cells",
            details=Plotted(task, plots, {str(name): own for name, own in owns.items()}, not aside),
        )
    ]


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
