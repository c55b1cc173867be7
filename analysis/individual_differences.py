"""How far people differ in their own-group advantage, and what goes with the differences."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from .dataset import CannotAnalyseError
from .inference import Correlation, FTest, one_way_anova
from .recognition import TRIAL_ORDER, Answers, Comparison, answer_grid
from .signal_detection import Correction, d_prime

SPLITS = 500


def split_half(
    comparison: Comparison, rng: np.random.Generator, correction: Correction = "log-linear"
) -> dict[str, Correlation]:
    """The mean correlation between halves over random splits, for `own` d', `other` d' and the `advantage`.

    Parsons, Kruijt & Fox (2019). Each split is of the faces, and the same for everyone: splitting each
    person's trials apart would count the differences between faces as noise, though all share them.
    """
    people = len(comparison.own_scores)
    if people < 4:
        raise CannotAnalyseError(f"Reliability needs at least 4 people, and there are {people}.")
    # Where the faces have no names, the shuffle deals each person's trials to columns at random.
    trials = comparison.trials.sort_values(TRIAL_ORDER).sample(frac=1, random_state=rng)
    answers = answer_grid(trials, comparison.own)
    strata = 2 * answers.own + answers.studied[0]
    ranks = (strata + rng.random((SPLITS, len(strata)))).argsort().argsort()
    own, other = (
        np.array([_d_primes(answers, faces & (ranks % 2 == half), correction) for half in (0, 1)])
        for faces in (answers.own, ~answers.own)
    )
    scores = {"own": own, "other": other, "advantage": own - other}
    return {name: Correlation(_mean_correlation(halves), people) for name, halves in scores.items()}


def _d_primes(answers: Answers, chosen: np.ndarray, correction: Correction) -> np.ndarray:
    """Splits x people, from the faces chosen in each split."""
    yes, answered, old = answers.said_old == 1, ~np.isnan(answers.said_old), answers.studied
    hits, olds, false_alarms, news = (
        chosen.astype(float) @ cell.T for cell in (yes & old, answered & old, yes & ~old, answered & ~old)
    )
    return d_prime(hits, olds, false_alarms, news, correction)


def _mean_correlation(halves: np.ndarray) -> float:
    """For 2 halves x splits x people. A split counts where 4 people have both scores, and they vary."""
    whole = np.isfinite(halves).all(axis=0)
    halves, people = np.where(whole, halves, 0), whole.sum(axis=1)
    centred = whole * (halves - halves.sum(axis=2, keepdims=True) / np.maximum(people, 1)[:, None])
    squares, products = (centred**2).sum(axis=2), centred.prod(axis=0).sum(axis=1)
    usable = (people > 3) & (squares > 1e-12).all(axis=0)
    if not usable.any():
        raise CannotAnalyseError("Reliability needs more trials, and people whose scores differ.")
    return float((products[usable] / np.sqrt(squares.prod(axis=0)[usable])).mean().clip(-1, 1))


def spearman_brown(r: float) -> float:
    """The reliability of a whole from that of its halves: 2r / (1 + |r|), which keeps within -1 and 1.

    >>> round(spearman_brown(0.6), 2)
    0.75
    """
    return r / (0.5 + abs(r) / 2)


def contact(
    comparison: Comparison, questionnaire: pd.DataFrame, face_groups: Collection[str]
) -> dict[str, pd.DataFrame]:
    """For each `contact...` item, the `contact` and `advantage` of those who answered it.

    An item whose name ends in a face group counts only where that is the comparison's other group.
    """
    if questionnaire.empty:
        return {}
    asked = questionnaire.loc[questionnaire["item"].str.startswith("contact")]
    found = {}
    for item, answers in asked.groupby("item"):
        about = max(
            (group for group in face_groups if str(item).endswith(f"_{group}")), key=len, default=None
        )
        given = answers.groupby("participant")["response"].mean()
        pairs = pd.DataFrame({"contact": given, "advantage": comparison.advantages}).dropna()
        if about in (comparison.other, None) and len(pairs):
            found[str(item)] = pairs
    return found


def order_effects(comparison: Comparison) -> dict[tuple[str, str], FTest]:
    """Whether mean d' and the advantage depend on `list` or `block_order`, where that can be tested."""
    design = comparison.trials.drop_duplicates("participant").set_index("participant").sort_index()
    overall = (comparison.own_scores["d_prime"] + comparison.other_scores["d_prime"]) / 2
    found = {}
    for factor in ("list", "block_order"):
        levels = design.loc[design[factor] != "", factor]
        for name, scores in (("mean d′", overall), ("advantage", comparison.advantages)):
            with suppress(CannotAnalyseError):
                found[factor, name] = one_way_anova(scores[levels.index], levels)
    return found
