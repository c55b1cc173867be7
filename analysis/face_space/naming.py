"""The analysis of the naming task: learning, confusions, and the GCM."""

from collections.abc import Iterator

import pandas as pd

from ...common.errors import if_possible
from ...protocols.analysis_options import AnalysisOptions
from ...protocols.tasks.base import Protocol
from ..dataset import Dataset
from ..factors.measures import accuracy
from ..factors.pooling import noting_pooled
from ..factors.response_times import response_time_stages
from ..factors.stage import cell_stages, planned_tests
from ..findings import Finding, no_basis
from ..group_interaction import Side
from ..representations.stage import model_stages
from ..results import Headline, Result, filled, stacked
from ..stats.contrasts import BOTH, Contrast
from ..wording import label
from .confusions import Confusions, learning_curves, naming_advantages, naming_contrasts
from .observer_group import ObserverGroup, between_groups, for_each_group, group_headlines, observer_groups
from .prediction import gcm_stage
from .sentences import contrasts_table, hits_finding, in_words, rate_text


def stages(data: Dataset) -> list[Result]:
    identification = [
        *for_each_group("Identification", identification_stage, data, "naming"),
        *between_groups("Identification: observer groups compared", data, "naming", _sides, predicted=1),
    ]
    predicted = for_each_group("Predicting identification (GCM)", gcm_stage, data, "naming")
    return [
        *noting_pooled(identification, data, "naming"),
        *_by_cell(data),
        *noting_pooled(predicted, data, "naming", "similarity"),
        *model_stages(data, "naming"),
    ]


def planned(protocol: Protocol, options: AnalysisOptions) -> Iterator[str]:
    yield (
        "For each observer group, the hit rate in the test will be compared between own-group faces and each "
        "other face group, over both people and faces, two-sided at alpha = .05. Own-group faces are "
        "predicted to be named better."
    )
    yield from planned_tests(protocol, "the hit rate")


def _by_cell(data: Dataset) -> list[Result]:
    """Of the test, in the observer groups that were not guessing."""
    tests = [
        each.trials["naming"].query("phase == 'test' and chosen_face != ''")
        for each in data.shared(observer_groups)
        if "naming" in each.trials and if_possible(lambda each=each: not each.confusions.doubt)
    ]
    if not tests:
        return []
    trials = pd.concat(tests, ignore_index=True)
    return [
        *cell_stages("Identification", data, "naming", trials, accuracy(name="hit_rate")),
        *response_time_stages("Identification", data, "naming", trials, trials["correct"] == 1),
    ]


def _by_person(observers: ObserverGroup) -> pd.DataFrame:
    """At each combination of any factors' levels. Every name stays a possible answer."""
    trials, factors = observers.trials["naming"], list(observers.data.factors_of("naming"))
    if not factors:
        return observers.confusions.by_person()
    answered = trials.query("phase == 'test' and chosen_face != ''")
    return stacked(
        (
            dict(zip(factors, map(str, levels), strict=True)),
            Confusions.from_trials(
                trials.assign(chosen_face=rows["chosen_face"]).fillna({"chosen_face": ""})
            ).by_person(),
        )
        for levels, rows in answered.groupby(factors)
    )


def headlines(data: Dataset) -> list[Headline]:
    def leading(observers: ObserverGroup) -> Iterator[Contrast]:
        for other in observers.others(observers.confusions.groups):
            yield naming_contrasts(observers.confusions, observers.own, other)[0]

    return group_headlines(data, "naming", "naming hit rate", leading)


def _sides(observers: ObserverGroup) -> Iterator[Side]:
    confusions, own, groups = observers.confusions, observers.own, observers.confusions.groups
    for other in observers.others(groups):
        effects = naming_advantages(confusions.counts, groups == own, groups == other)["hit_rate"]
        finding = _advantage(naming_contrasts(confusions, own, other)[0], confusions)
        yield Side(observers.name, own, other, effects, groups.index, finding)


def _advantage(hits: Contrast, confusions: Confusions) -> Finding:
    if confusions.doubt:
        return no_basis("own_group_advantage", confusions.doubt, measure="hit_rate")
    return hits_finding("own_group_advantage", "Own-group", hits)


def identification_stage(title: str, observers: ObserverGroup) -> Result:
    confusions, own = observers.confusions, observers.own
    groups, by_face = confusions.groups, confusions.by_face()
    contrasts, findings, sentences = [], [], []
    for other in observers.others(groups):
        tests = naming_contrasts(confusions, own, other)
        if not tests[0].defined:
            continue
        contrasts += tests
        findings.append(_advantage(tests[0], confusions))
        for each in (test for test in tests if test.over == BOTH and not confusions.doubt):
            first, second = (rate_text(each.measure, value) for value in (each.first, each.second))
            sentences.append(
                f"In naming, mean {label(each.measure)}: {first} for {own} faces and {second} for "
                f"{other} faces ({in_words(each)})."
            )
    cells = confusions.matrix.rename_axis(columns="chosen_face").stack().reset_index()
    counts = confusions.counts.sum(axis=0).ravel().astype(int)
    tables = filled(
        identification_tests=contrasts_table(contrasts),
        learning_curves=learning_curves(observers.trials["naming"]),
        confusions=cells.rename(columns={0: "proportion"}).assign(count=counts),
        identification_by_face=pd.concat([groups.rename("face_group"), by_face], axis=1).reset_index(),
        identification_by_observer=_by_person(observers),
    )
    choice = (
        "Naming confusions were taken from answered test trials and averaged over people. Tests over people "
        "and faces used a jackknife that left out each face both as a stimulus and as an answer (Clarke, "
        "1957)."
    )
    cautions = observers.cautions(groups)
    return Result(title, tables, findings, cautions, sentences, [choice], drawing="naming", details=observers)
