"""The analysis of the matching task, as detection: a hit is the answer "same" to a pair of one person."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from ...common.errors import CannotAnalyseError
from ...protocols.analysis_options import AnalysisOptions
from ...protocols.tasks.matching import MatchingProtocol
from ..dataset import Dataset
from ..factors.measures import detection
from ..factors.pooling import noting_pooled
from ..factors.response_times import response_time_stages
from ..factors.stage import cell_stages, planned_tests
from ..findings import Finding, direction
from ..models.signal_detection import MEASURES, Correction, detection_table
from ..recognition.answers import POOLED_D_PRIME, Score
from ..recognition.comparisons import compare
from ..recognition.memory_findings import difference_in_bias
from ..recognition.own_group import CORRECTIONS
from ..results import Headline, Result, attempt, filled
from ..stats.contrasts import Contrast
from ..wording import label, observers_named
from .own_group import (
    CELL,
    PERSON,
    Compared,
    advantage_result,
    below_chance,
    by_lineup,
    compare_each,
    stated_test,
)

TITLE, TASK = "Matching", "matching"


def stages(data: Dataset) -> list[Result]:
    if TASK not in data.trials:
        return []
    trials = data.shared(_as_detection)
    believed = by_lineup(trials[~trials["observer_group"].isin(data.shared(_below_chance))])
    first, *details = noting_pooled([attempt(TITLE, _advantage_stage, data), *_details(data)], data, TASK)
    if believed.empty:
        return [first, *details]
    measure = detection(believed, data.options.recognition.rate_correction)
    words = measure.choice.replace("old items", "same pairs").replace("new ones", "different ones")
    return [
        first,
        *cell_stages(TITLE, data, TASK, believed, replace(measure, choice=words)),
        *response_time_stages(TITLE, data, TASK, believed, believed["correct"] == 1),
        *details,
    ]


def headlines(data: Dataset) -> list[Headline]:
    """d', in which a pilot's effect is measured, and then the leading test if it has another measure."""
    found = []
    for c in data.shared(_compare_each)[0]:
        headline = partial(Headline, c.observer_group, c.own, c.people)
        if c.leading.measure == "d_prime":
            found.append(headline(c.leading))
        else:
            found += [headline(_contrast(c, "d_prime")), headline(c.leading, label(c.leading.measure))]
    return found


def planned(protocol: MatchingProtocol, options: AnalysisOptions) -> Iterator[str]:
    measure = "the area under the ROC" if len(protocol.labels) > 2 else "d′"
    yield f"The measure will be {measure}, with the answer “same” to a pair of one person as a hit."
    yield (
        "In each observer group, it will be compared between own-group faces and each other group's, by a "
        "two-sided test over people and faces at alpha = .05. It is predicted to be higher."
    )
    yield from planned_tests(protocol, "d′")


def _as_detection(data: Dataset) -> pd.DataFrame:
    """With the columns that the measures of detection take: a pair of one person stands for an old face."""
    return data.task(TASK).assign(studied=data.task(TASK)["same"] == 1)


def _scores(data: Dataset, by: Sequence[str], rows: pd.Series | slice = slice(None)) -> pd.DataFrame:
    return detection_table(data.shared(_as_detection)[rows], by, data.options.recognition.rate_correction)


def _advantage_stage(title: str, data: Dataset) -> Result:
    trials, (compared, lacking) = data.task(TASK), data.shared(_compare_each)
    people = _scores(data, [*PERSON, "face_group"])
    if people["d_prime"].isna().all():
        raise CannotAnalyseError("Nobody answered both same and different pairs of a face group.")
    biases = [*map(_bias, compared)]
    measures = ["d_prime", "criterion", *(name for name in MEASURES if name not in ("d_prime", "criterion"))]
    result = advantage_result(title, TASK, "matched", measures, people, trials, compared, [*biases, *lacking])
    choices = [
        "In matching, a hit was the answer “same” to two photographs of one person, and d′ was z(H) − z(F).",
        CORRECTIONS[data.options.recognition.rate_correction],
        f"Unanswered pairs ({trials['correct'].isna().sum()} of {len(trials)}) were left out.",
    ]
    cautions = [
        f"The {observers_named(c.observer_group)} differ in bias between {c.own} and {c.other} faces. That "
        "alone moves d′ if same pairs vary more or less than different ones. Confidence ratings would tell."
        for c in compared
        if "d_prime" in c.leading.measure and direction(_contrast(c, "criterion").test)
    ]
    return replace(
        result,
        tables={
            **result.tables,
            "matching_by_observer": _scores(data, [*PERSON, "face_group", *data.factors_of(TASK)]),
        },
        cautions=[*result.cautions, *cautions],
        apa=[*result.apa, *(finding.text for finding in biases)],
        choices=[*choices, *result.choices],
    )


def _below_chance(data: Dataset) -> dict[str, str]:
    trials = data.shared(_as_detection)
    # Hits less false alarms, which is 0 for any bias, however many of the pairs are of one person.
    share = trials["studied"].groupby(trials["participant"]).transform("mean")
    return below_chance(
        trials,
        trials["said_old"] * (trials["studied"] - share),
        "Most likely the scale is read the wrong way round: here 1 means certain same. Import the table with "
        "'reversed: true' under 'scale' in its map, and check that 'same' is 1 for a pair of one person.",
    )


def _compare_each(data: Dataset) -> tuple[list[Compared], list[Finding]]:
    by_pair = partial(_compare, data.options.recognition.rate_correction)
    return compare_each(by_lineup(data.shared(_as_detection)), by_pair, data.shared(_below_chance))


def _compare(correction: Correction, trials: pd.DataFrame, observers: str, own: str, other: str) -> Compared:
    for c in compare(trials, correction)[0]:
        contrasts = [each for each in c.scored.values() if each.measure not in MEASURES]
        contrasts += [each for tests in c.contrasts.values() for each in tests]
        scores = {
            score.measure + "_with_guesses" * score.guessing: c.answers.measured(score).effects
            for score in (*c.scored, Score(POOLED_D_PRIME))
        }
        return Compared(observers, own, other, c.people, c.faces, c.leading, contrasts, scores)
    raise CannotAnalyseError(
        f"No {observers_named(observers)} answered same and different pairs of both {own} and {other}."
    )


def _contrast(c: Compared, measure: str) -> Contrast:
    return next(each for each in c.contrasts if each.measure == measure)


def _bias(c: Compared) -> Finding:
    contrast = _contrast(c, "criterion")
    answer = f"call two {c.other} faces the same person than two of their own group"
    return difference_in_bias(c.observer_group, c.own, c.other, contrast, answer, stated_test(contrast))


def _details(data: Dataset) -> list[Result]:
    trials = data.task(TASK)

    def where(known: pd.Series, by: Sequence[str]) -> pd.DataFrame:
        return _scores(data, by, known) if known.any() else pd.DataFrame()

    rated = trials[(trials["scale_max"] > 2) & trials["response"].notna()]
    sureness = (rated["response"] - (rated["scale_max"] + 1) / 2).abs() + 0.5
    by_confidence = rated.assign(confidence=sureness).groupby([*CELL, "confidence"])["correct"]
    tables = filled(
        matching_by_block=where(trials["block_name"] != "", [*PERSON, "block", "block_name"]),
        matching_by_confidence=pd.DataFrame(
            by_confidence.agg(trials="count", correct="sum", accuracy="mean")
        ).reset_index(),
        matching_by_face=where(trials["face"] != "", ["face", *CELL]),
    )
    return [Result("Matching in detail", tables, drawing="decisions in detail")] if tables else []
