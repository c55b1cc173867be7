"""Does a representation of the images predict whom people find alike, confuse and remember?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...common.errors import CannotAnalyseError, if_possible, joined
from ...protocols.own_groups import own_groups
from ..dataset import Dataset
from ..factors.pooling import noting_pooled
from ..findings import Verdict
from ..recognition.chance import below_chance
from ..results import Result, attempt, filled
from .agreement import RESAMPLES, Agreement, agreement, averaged
from .comparison import Comparison
from .images import positions, reader
from .packing import Packing, packings
from .predictions import FEWEST_FACES, PREDICTORS, Distances, Question, images_of, with_images
from .spaces import distances, represent

_PREDICTED = {
    "similarity": "Each person's similarity ratings were correlated with the distances.",
    "naming": (
        "Each person's naming errors were correlated with those of a GCM (Nosofsky, 1986) on the distances "
        "between the test images, whose one parameter was fitted to the other people."
    ),
    "recognition": (
        "Each person's hits and false alarms were correlated with the test image's mean distance to the "
        "others of its group, and with its summed similarity to the images that the person had studied "
        "(Nosofsky, 1988)."
    ),
}


def model_stages(data: Dataset, task: str) -> list[Result]:
    """Unless it is asked for, this runs only where the images are at hand and people judged or named them."""
    asked = data.options.representations
    usual = task in data.face_sets and bool({"rating", "similarity", "naming"} & {*data.trials})
    wanted = task in data.trials and (usual if asked is None else bool(asked))
    return [attempt(f"Models of the faces: {task}", comparison_stage, data, task)] if wanted else []


def comparison_stage(title: str, data: Dataset, task: str) -> Result:
    if task not in data.face_sets:
        raise CannotAnalyseError(f"It needs the images of the {task} sessions, in a study's stimuli folder.")
    every = with_images(data.task(task))
    if task == "recognition":
        every = every.loc[~every["observer_group"].isin(list(data.shared(below_chance)))]
    if not every["upright"].any():
        raise CannotAnalyseError("It needs upright faces, and answers that are not below chance.")
    names, between, cautions = _distances(data, task, every)
    if not every["upright"].all():
        cautions.append("A representation stands for the upright image, so rotated trials are left out.")
    rows, differences, findings = [], [], []
    several = len(every.loc[every["upright"], ["studied_as", "image"]].drop_duplicates()) > 1
    for keys, relation, question, found in _agreements(data, task, every, between):
        comparison = Comparison(question, names, found)
        keys |= {"relation": relation}
        rows += [keys | row for row in comparison.rows()]
        differences += [keys | row for row in comparison.difference_rows()]
        if relation == "mean":
            findings.append(
                comparison.finding(keys["observer_group"], f" ({keys['images']} images)" * several)
            )
    if not rows:
        raise CannotAnalyseError(f"It needs answers about at least {FEWEST_FACES} faces of one group.")
    packed = _packings(data, task, names, between)
    # Where the same faces were rated for similarity, that stage has said it.
    said = task == "naming" and data.face_sets.get("similarity") is data.face_sets[task]
    choices = [
        f"The images were represented as {joined(names)}, and compared by Euclidean distance.",
        _PREDICTED[task],
        "Correlations with the representations' predictions were taken within face groups, on upright "
        f"trials, and averaged over people. They were tested over people and {RESAMPLES} bootstrap samples "
        "of faces (Schütt et al., 2023), with Holm's (1979) correction. Noise ceilings are those of Nili et "
        "al. (2014).",
    ]
    tables = filled(
        model_comparison=rows,
        model_differences=differences,
        model_packing=[{"task": task} | each.row() for each in packed],
    )
    sentences = [each.text for each in findings if each.verdict != Verdict.NO_BASIS]
    result = Result(
        title, tables, findings, cautions, sentences, choices, drawing="models", details=data.simulated
    )
    (result,) = noting_pooled([result], replace(data, factors={task: _pooled(data, task, every)}), task)
    # What the images are like rests on no trials.
    packing = [] if said else [each.finding() for each in packed]
    texts = [each.text for each in packing if each.verdict != Verdict.NO_BASIS]
    return replace(result, findings=[*result.findings, *packing], apa=[*result.apa, *texts])


def _pooled(data: Dataset, task: str, every: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """The factors that still vary, once trials are upright and of one kind of photograph."""
    analysed = every.loc[every["upright"]]
    return {
        name: tuple(level for level in levels if (analysed[name] == level).any())
        for name, levels in data.factors_of(task).items()
        if analysed.groupby(["studied_as", "image"])[name].nunique().max() > 1
    }


def _distances(data: Dataset, task: str, trials: pd.DataFrame) -> tuple[list[str], Distances, list[str]]:
    """The representations that can be had, and why any that was asked for cannot."""
    asked, network = data.options.representations, data.options.network
    usual = (
        "pixels",
        "shape",
        *(f"network {first}-{last}" for first, last in (network.range_2a, network.range_2b)),
    )
    images, found, causes = images_of(trials), {}, {}
    for name in asked or usual:
        try:
            vectors = represent(name, data.face_sets[task], images, data.shared(reader))
            found[name] = distances(vectors)
        except CannotAnalyseError as error:
            causes[name] = str(error)
    if not found:
        raise CannotAnalyseError(" ".join(dict.fromkeys(causes.values())))
    cautions = [
        f"The representation '{name}' is left out. {cause}" for name, cause in causes.items() if asked
    ]
    return list(found), Distances(positions(images), np.array(list(found.values()))), cautions


def _agreements(
    data: Dataset, task: str, every: pd.DataFrame, between: Distances
) -> Iterator[tuple[dict[str, str], str, Question, Agreement]]:
    """For each observer group and kind of photograph: within each face group, and then their mean."""
    for _, trials in every.loc[every["upright"]].groupby(["observer_group", "studied_as", "image"]):
        first = trials.iloc[0]
        observers, own, studied, shown = first[["observer_group", "own_group", "studied_as", "image"]]
        images = shown if studied == shown else f"{studied} then {shown}"
        rng, found = data.rng(f"models {task} {observers} {images}"), defaultdict(dict)
        predictions = if_possible(lambda trials=trials: list(PREDICTORS[task](every, trials, between)))
        for question, group, each in predictions or ():
            found[question][group] = agreement(each, rng)
        for question, groups in found.items():
            keys = {"task": task, "observer_group": observers, "images": images}
            keys |= {"measure": question.measure, "predictor": question.predictor}
            for group, each in groups.items():
                relation = ("own" if group in own_groups(own) else "other") if own else ""
                yield keys | {"face_group": group}, relation, question, each
            yield keys | {"face_group": ""}, "mean", question, averaged(list(groups.values()))


def _packings(data: Dataset, task: str, names: list[str], between: Distances) -> list[Packing]:
    """Among the individuals, in the kind of photograph that most of them were shown in."""
    faces, images = data.face_sets[task].faces, pd.DataFrame(list(between.images), columns=["face", "kind"])
    kind = max(
        sorted(set(images["kind"])), key=lambda each: ((images["kind"] == each).sum(), each == "neutral")
    )
    shown = faces.loc[images["face"][images["kind"] == kind].to_numpy()]
    return list(packings(names, between, shown["group"][~shown["average"]], kind))
