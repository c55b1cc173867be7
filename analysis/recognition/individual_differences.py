"""How far people differ in their own-group advantage, and what goes with the differences."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError
from ..dataset import Dataset
from ..findings import Claim, Finding, Verdict, stated, tested
from ..models.signal_detection import Correction, d_prime
from ..results import Result, filled
from ..stats.basic import Correlation, Estimate, correlation, spearman_brown
from ..wording import apa, bounded, contact_in_words, interval, observers_named
from .answers import Answers, answer_grid
from .comparisons import TRIAL_ORDER, Comparison, for_each

SPLITS = 500
RELIABLE = 0.7
_SCORES = {"own": "own d′", "other": "other d′", "advantage": "advantage"}


def people_stage(title: str, data: Dataset, comparisons: Sequence[Comparison]) -> Result:
    correction = data.options.recognition.rate_correction
    halves, cautions = for_each(
        comparisons, lambda c: split_half(c, data.rng(f"split-half {c.row()}"), correction)
    )
    groups = set(data.task("recognition")["face_group"].unique())
    asked = [(c, *found) for c in comparisons for found in contact(c, data.questionnaire, groups).items()]
    enough = [(c, item, pairs) for c, item, pairs in asked if len(pairs) > 3 and pairs.nunique().min() > 1]
    related = [(c, item, correlation(pairs["contact"], pairs["advantage"])) for c, item, pairs in enough]
    tables = filled(
        recognition_reliability=[
            {**c.row(), "measure": _SCORES[score], "people": half.n}
            | dict(zip(("reliability", "ci_low", "ci_high"), _stepped_up(half), strict=True))
            for c, found in halves.items()
            for score, half in found.items()
        ],
        recognition_contact=[{**c.row(), "item": item, **test.row()} for c, item, test in related],
    )
    on_contact = [_contact_finding(*each) for each in related]
    return Result(
        title,
        tables,
        [*(_reliability_finding(c, found["advantage"]) for c, found in halves.items()), *on_contact],
        cautions,
        [finding.text for finding in on_contact],
        [
            f"Split-half reliability is the mean of {SPLITS} random splits, with the "
            "Spearman–Brown correction (Parsons et al., 2019)."
        ],
        drawing="people",
        details=(bool(asked), enough),
    )


def _stepped_up(half: Correlation) -> list[float]:
    """The whole test's reliability, and the ends of its interval."""
    return [spearman_brown(r) for r in (half.r, *half.ci)]


def _reliability_finding(c: Comparison, half: Correlation) -> Finding:
    r, low, high = _stepped_up(half)
    text = (
        f"Among {observers_named(c.observer_group)}, a person's advantage over {c.other} faces has a "
        f"split-half reliability of {bounded(r)}, 95% CI [{bounded(low)}, {bounded(high)}]"
        + (": too low to rank people by." if r < RELIABLE else ".")
    )
    verdict = Verdict.SUPPORTED if r >= RELIABLE and low > 0 else Verdict.NOT_SHOWN
    return stated(
        "reliable_advantage", text, verdict, Estimate(r, (low, high)), observer_group=c.observer_group
    )


def _contact_finding(c: Comparison, item: str, test: Correlation) -> Finding:
    claim = Claim(
        f"In {observers_named(c.observer_group)}, the advantage in d′ over {c.other} faces",
        "rises with",
        "falls with",
        "has no reliable relation to",
        "cannot be related to",
        f" {contact_in_words(item, c.other)}: {apa(test)}, {interval(test)}.",
    )
    return tested("contact", test, claim, -1, observer_group=c.observer_group, measure=item)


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
