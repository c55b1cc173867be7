"""Signal detection as a probit mixed model, with observers and faces crossed (DeCarlo, 2011)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, joined
from ..dataset import Dataset, Levels
from ..results import Result
from ..stats.basic import TTest
from ..wording import apa, interval, number, observers_named
from .comparisons import TRIAL_ORDER, Comparison, for_each, names_faces
from .crossed_probit import RandomEffects, fit_probit

FEWEST = 5  # people, and faces in a group: variances cannot be estimated from fewer
MOST_CELLS = 16  # combinations of the factors' levels


@dataclass(frozen=True)
class MixedModel:
    d_prime: TTest  # the mean for the two face groups
    advantage: TTest
    spreads: dict[str, float]  # the SD of each random effect
    by_factor: dict[str, TTest]  # how the two change with the factors' levels
    pooled_over: list[str]  # the factors that it could not take


def fit_mixed_model(trials: pd.DataFrame, own: str, factors: Levels | None = None) -> MixedModel:
    """Fit said_old ~ old * own * factors + (1 + old + old:own || participant) + (1 + old || face).

    The link is probit, and `old` and `own` are coded -.5 and .5, so `old` is d' and `old:own` the
    own-group advantage. Each later level of a factor is set against its first, with the others averaged.
    People and faces also have slopes for the factors that vary within them. Tests are Wald's, with one df
    fewer than the people or the faces, whichever are fewer.
    """
    trials = trials.dropna(subset="said_old").sort_values([*TRIAL_ORDER, *(factors or ())])
    _check(trials)
    taken, pooled_over = _estimable(trials, factors or {})
    person, face = (
        trials.groupby(keys).ngroup().to_numpy() for keys in ("participant", ["face_group", "face"])
    )
    old, is_own = trials["studied"].to_numpy() - 0.5, (trials["face_group"] == own).to_numpy() - 0.5
    basic = {"criterion": np.ones(len(old)), "d′": old, "face group": is_own, "advantage": old * is_own}
    codes = _codes(trials, taken)
    fixed = {" x ".join((name, *term)): basic[name] * codes[term] for term in codes for name in basic}

    def slopes(unit: np.ndarray, of_single: list[str], of_several: list[str]) -> list[str]:
        """For the terms whose every part varies within a unit."""
        within = {term[0] for term in codes if len(term) == 1 and _varies(codes[term], unit)}
        return [
            " x ".join((name, *term))
            for term in codes
            if within.issuperset(term)
            for name in (of_single if len(term) < 2 else of_several)
        ]

    by_person = slopes(person, ["criterion", "d′", "advantage"], ["d′", "advantage"])
    by_face = slopes(face, ["criterion", "d′"] if _varies(old, face) else ["criterion"], [])
    fit = fit_probit(
        trials["said_old"].to_numpy() == 1,
        np.column_stack([*fixed.values()]),
        RandomEffects(person, np.column_stack([fixed[name] for name in by_person])),
        RandomEffects(face, np.column_stack([fixed[name] for name in by_face])),
    )
    between = prod(len(taken[name]) for name in taken if not _varies(pd.factorize(trials[name])[0], person))
    df = float(max(1, min(person.max() + 1 - between, face.max())))
    tests = {
        name: TTest(float(value), float(error), df)
        for name, value, error in zip(fixed, fit.coefficients, fit.errors, strict=True)
        if name.startswith(("d′", "advantage"))
    }
    names = [*(f"people: {name}" for name in by_person), *(f"faces: {name}" for name in by_face)]
    spreads = dict(zip(names, np.concatenate(fit.sds).tolist(), strict=True))
    return MixedModel(tests.pop("d′"), tests.pop("advantage"), spreads, tests, pooled_over)


def _check(trials: pd.DataFrame) -> None:
    if not names_faces(trials):
        raise CannotAnalyseError("The mixed model needs the face of every trial, in a column 'face'.")
    sizes = trials.drop_duplicates(["face_group", "face"]).value_counts("face_group")
    people, fewest = len(trials["participant"].unique()), min(sizes)
    if min(people, fewest) < FEWEST:
        raise CannotAnalyseError(
            f"The mixed model needs {FEWEST} people and {FEWEST} faces a group, not {people} and {fewest}."
        )
    if len(trials.drop_duplicates(["face_group", "studied", "said_old"])) < 8:
        raise CannotAnalyseError(
            "A hit or false-alarm rate is 0 or 1 for everyone, so the mixed model has no finite estimate."
        )


def _estimable(trials: pd.DataFrame, factors: Levels) -> tuple[Levels, list[str]]:
    """Factors are taken in turn while every cell has hits, misses, false alarms and correct rejections."""
    taken, pooled_over = {}, []
    for name, levels in factors.items():
        met = {*trials[name].unique()}
        if len(met) > 1:
            tried = taken | {name: [level for level in levels if level in met]}
            cells = prod(map(len, tried.values()))
            filled = len(trials.drop_duplicates(["face_group", "studied", "said_old", *tried])) == 8 * cells
            if filled and "" not in met and cells <= MOST_CELLS:
                taken = tried
            else:
                pooled_over.append(name)
    return taken, pooled_over


def _codes(trials: pd.DataFrame, factors: Levels) -> dict[tuple[str, ...], np.ndarray]:
    """A predictor for each later level, and their products across factors. Two levels are -.5 and .5."""
    by_factor = [
        {
            f"{name} ({level} less {levels[0]})": (trials[name] == level).to_numpy() - 1 / len(levels)
            for level in levels[1:]
        }
        for name, levels in factors.items()
    ]
    return {
        term: np.prod(
            [np.ones(len(trials)), *(each[name] for each, name in zip(some, term, strict=True))], axis=0
        )
        for size in range(len(factors) + 1)
        for some in combinations(by_factor, size)
        for term in product(*some)
    }


def _varies(values: np.ndarray, unit: np.ndarray) -> bool:
    one = np.zeros(unit.max() + 1)
    one[unit] = values
    return bool((values != one[unit]).any())


def mixed_model_stage(title: str, data: Dataset, comparisons: Sequence[Comparison]) -> Result:
    if not data.options.recognition.mixed_model:
        raise CannotAnalyseError("It is turned off by analysis.recognition.mixed_model in study.yaml.")
    factors = data.factors_of("recognition")
    models, cautions = for_each(comparisons, lambda c: fit_mixed_model(c.trials, c.own, factors))
    cautions += [
        f"For {observers_named(c.observer_group)}, the model pools over {joined(model.pooled_over)}. It "
        f"takes at most {MOST_CELLS} combinations of levels, and each needs right and wrong answers to old "
        "and new faces."
        for c, model in models.items()
        if model.pooled_over
    ]
    effects = pd.DataFrame(
        {**c.row(), "effect": name, "estimate": test.difference, "SE": test.se, **test.row()}
        for c, model in models.items()
        for name, test in ({"mean d′": model.d_prime, "advantage": model.advantage} | model.by_factor).items()
    ).drop(columns=["difference", "effect_size"])
    spreads = pd.DataFrame({**c.row(), **model.spreads} for c, model in models.items())
    choice = (
        "Old/new answers were also fitted by a probit mixed model (DeCarlo, 2011; Laplace approximation) for "
        "each observer group and other face group, with crossed, uncorrelated random effects: criterion, d′ "
        "and advantage by participant, and criterion and, where faces were both old and new, d′ by face."
    )
    if any(model.by_factor for model in models.values()):
        choice += (
            " The factors and their interactions were fixed effects, and had random slopes where they varied "
            "within participants or faces."
        )
    tables = {"mixed_model": effects, "mixed_model_spreads": spreads}
    sentences = [
        f"In {observers_named(c.observer_group)}, the mixed model put {what} at {number(test.difference)}, "
        f"{interval(test)}, {apa(test)}."
        for c, model in models.items()
        for what, test in {
            f"d′ for own-group faces less that for {c.other} faces": model.advantage,
            **{f"the term {name}": test for name, test in model.by_factor.items()},
        }.items()
    ]
    return Result(title, tables, [], cautions, sentences, [choice], drawing="mixed model")
