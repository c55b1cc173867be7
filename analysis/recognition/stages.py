"""The analysis of the recognition task."""

from collections.abc import Iterator

from ...protocols.analysis_options import AnalysisOptions
from ...protocols.tasks.base import Protocol
from ..dataset import Dataset
from ..factors.measures import detection
from ..factors.pooling import noting_pooled
from ..factors.response_times import response_time_stages
from ..factors.stage import cell_stages, planned_tests
from ..representations.stage import model_stages
from ..results import Headline, Result, attempt
from ..wording import label
from .answers import sharing_new_faces
from .by_face import faces_stage, order_stage
from .chance import below_chance
from .comparisons import Comparison, compare
from .confidence import confidence_stage, roc_stage
from .individual_differences import people_stage
from .mixed_model import mixed_model_stage
from .own_group import advantage_stage


def stages(data: Dataset) -> list[Result]:
    if "recognition" not in data.trials:
        return [Result("Recognition", lacks="There are no recognition sessions.")]
    comparisons, lacking = data.shared(_compare)
    believed = _not_below_chance(data)
    details = {
        "Recognition by face": faces_stage,
        "Lists and block order": order_stage,
        "ROC curves": roc_stage,
        "Accuracy by confidence": confidence_stage,
    }
    advantage, people, *rest = noting_pooled(
        [
            attempt("Recognition", advantage_stage, data, comparisons, lacking),
            attempt("Differences between people", people_stage, data, believed),
            *(attempt(title, stage, data, believed) for title, stage in details.items()),
        ],
        data,
        "recognition",
    )
    mixed = attempt("Mixed model of recognition", mixed_model_stage, data, believed)
    return [advantage, *_by_cell(data), *rest, mixed, people, *model_stages(data, "recognition")]


def planned(protocol: Protocol, options: AnalysisOptions) -> Iterator[str]:
    yield (
        "For each observer group, memory for own-group faces will be compared with that for each other face "
        "group, over both people and faces, two-sided at alpha = .05. Own-group faces are predicted to be "
        "recognised better."
    )
    yield (
        "With confidence ratings, a difference will be claimed only if both the observed and the fitted area "
        "under the ROC show it. With old/new answers, the measure will be d′. C will measure bias."
    )
    yield from planned_tests(protocol, "d′")


def _by_cell(data: Dataset) -> list[Result]:
    trials = data.task("recognition")
    trials = trials.loc[~trials["observer_group"].isin(list(data.shared(below_chance)))]
    if trials.empty:
        return []
    measure = detection(trials, data.options.recognition.rate_correction)
    shared = sharing_new_faces(trials, data.factors_of("recognition"))
    correct = trials["said_old"] == trials["studied"]
    return [
        *cell_stages("Recognition", data, "recognition", shared, measure),
        *response_time_stages("Recognition", data, "recognition", trials, correct),
    ]


def headlines(data: Dataset) -> list[Headline]:
    """d', in which a pilot's effect is measured, and then the leading test where that has another measure."""
    found = []
    for c in _not_below_chance(data):
        leading, who = c.leading, (c.observer_group, c.own, c.people)
        if leading.measure == "d_prime":
            found.append(Headline(*who, leading))
        else:
            found += [
                Headline(*who, c.contrasts["d_prime"][0]),
                Headline(*who, leading, label(leading.measure)),
            ]
    return found


def _not_below_chance(data: Dataset) -> list[Comparison]:
    return [c for c in data.shared(_compare)[0] if c.observer_group not in data.shared(below_chance)]


def _compare(data: Dataset) -> tuple[list[Comparison], list[str]]:
    return compare(data.task("recognition"), data.options.recognition.rate_correction)
